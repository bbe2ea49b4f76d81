//! What JMH, jcstress, JUnit and TestNG add to a test's page.

use serde_json::json;

use crate::chromium::Chromium;
use crate::history::copy_night;
use crate::sandbox::{Sandbox, fixture};

pub fn scores_and_outcomes_are_shown(browser: &mut Chromium) {
    let sandbox = Sandbox::new();
    let [jmh, jcstress] = ["annotated/jmh/sample/Features.java", "annotated/jcstress/Races.java"].map(fixture);
    let options =
        "--filter '*=sample]' --filter '*.Heap.*' --filter '*.Atomic' --vm hotspot --stress-time 100ms --out out";
    sandbox.stressctl(&format!("run '{jmh}' '{jcstress}' {options}")).exits(0);
    browser.open(&format!("file://{}#benchmarks", sandbox.path("out/index.html").display()));
    assert_eq!(browser.texts("h2"), ["sample.Features.Modes", "sample.Features.Heap"], "JMH's are shown by class");
    assert_eq!(browser.texts(".axis span"), ["allocate", "interrupt"]);
    browser.sees("td[data-title=Allocates]", "B/op");
    browser.fits_a_phone();
    browser.go_to("test?name=sample.Features.Modes.sleep[jmh.mode=sample]@hotspot");
    for shown in ["sampled time", "99.99th", "Secondary scores", "gc.alloc.rate.norm"] {
        browser.sees("main", shown);
    }

    browser.go_to("outcomes");
    browser.fits_a_phone();
    browser.click("a.case");
    browser.sees("td.subject", "2, 0.5, x, null");
    assert_eq!(browser.texts("td[data-title=Share]"), ["100.00%", "never", "never"]);
    let outcomes = sandbox.results("out").test("races.Races.Atomic")["outcomes"].clone();
    let placements = outcomes["placements"].as_array().unwrap().iter();
    let counts: Vec<_> = placements.map(|placement| placement["samples"].to_string()).collect();
    let shown = browser.texts("tr:first-child td.number:not(:last-child)");
    assert_eq!(Vec::from_iter(shown.iter().map(|count| count.replace(',', ""))), counts);
    browser.click(".more summary");
    browser.sees(".more dt", "4, 0");
    browser.fits_a_phone();
}

pub fn notes_and_methods_are_shown(browser: &mut Chromium) {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("suite", "exit 1")]);
    sandbox.stressctl("run c.yaml --vm hotspot --out model").exits(1);
    let method = |number: u32| {
        let (status, failures, reason) =
            if number == 12 { ("failed", 1, Some("<b>2</b>")) } else { ("passed", 0, None) };
        json!({"class": "a.Suite", "name": format!("m{number}"), "status": status, "invocations": 3,
            "failures": failures, "duration_ms": 5, "reason": reason})
    };
    copy_night(&sandbox, "methods", 0, |kind, fields| {
        if kind == "attempt" {
            fields["notes"] = json!(["no effect on vm-worker: -XX:+UseNUMA"]);
            fields["methods"] = (1..=12).map(method).collect();
        }
    });
    sandbox.stressctl("report reports/methods").exits(0);
    browser.open(&format!("file://{}", sandbox.path("reports/methods/index.html").display()));
    browser.sees("section h3", "no effect on vm-worker: -XX:+UseNUMA");
    browser.click("a.case");
    browser.sees(".stack .notice", "no effect on vm-worker");
    browser.sees(".heading", "a.Suite · 1 failed, 11 passed");
    assert_eq!(browser.texts(".method")[0], "✕failedm121 of 3 calls failed · 5 ms<b>2</b>");
    browser.click(".more summary");
    browser.sees(".method", "m11");
}
