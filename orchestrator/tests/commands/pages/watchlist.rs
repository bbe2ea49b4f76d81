//! What fails no run but wants attention: quarantines, near timeouts and flakiness.

use serde_json::json;

use crate::chromium::Chromium;
use crate::history::copy_night;
use crate::sandbox::Sandbox;

const CATALOG: &str = "
tests:
  - {id: broken, known: {bug: JDK-1}, steps: {shell: exit 1}}
  - {id: mended, known: {bug: JDK-2}, steps: {shell: exit 0}}
  - {id: slow, steps: {shell: exit 0}}
  - {id: wavers, steps: {shell: exit 0}}
";

pub fn a_green_run_shows_what_to_watch(browser: &mut Chromium) {
    let sandbox = Sandbox::new();
    sandbox.write("c.yaml", CATALOG);
    sandbox.stressctl("run c.yaml --vm hotspot --out model").exits(0);
    for night in 1..=4 {
        copy_night(&sandbox, &format!("night-{night}"), night, |kind, fields| {
            let case = fields["case"].as_str().unwrap_or_default().to_owned();
            if kind == "attempt" && case.contains("/slow@") {
                fields["near_timeout"] = json!({"used_ms": 9000, "limit_ms": 10_000});
            } else if kind == "attempt" && case.contains("/wavers@") && night % 2 == 1 {
                fields["status"] = json!("failed");
            }
        });
    }
    sandbox.stressctl("report reports/night-4").exits(0);
    browser.open(&format!("file://{}", sandbox.path("reports/night-4/index.html").display()));
    assert_eq!([browser.texts("h1"), browser.texts(".seal.passed")], [["3 tests passed; 1 quarantined"], ["✓"]]);
    let sections = browser.texts("section");
    let expected = [
        ["Quarantined", "broken", "known failure JDK-1"],
        ["Known failures that now pass", "mended", "JDK-2"],
        ["Close to their timeout", "slow", "9.0 s of 10.0 s (90%)"],
        ["Flakiest over all runs", "wavers", "3 flips between passing and failing in 4 runs"],
    ];
    for words in expected {
        let has_them = |text: &String| words.iter().all(|word| text.contains(word));
        assert!(sections.iter().any(has_them), "no {words:?} in {sections:?}");
    }
    browser.fits_a_phone();
    browser.go_to("tests?q=quarantined");
    assert_eq!(browser.tests_listed(), "broken");
    browser.click("a.case");
    browser.sees("p.notice", "Quarantine: known failure JDK-1");

    sandbox.stressctl("run c.yaml --vm hotspot --budget 0s --out cut").exits(4);
    browser.open(&format!("file://{}", sandbox.path("cut/index.html").display()));
    assert_eq!(browser.texts(".seal.passed"), [""; 0]);
    browser.sees(".notice", "Incomplete: the time budget ran out");
}
