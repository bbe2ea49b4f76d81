//! What the pages make of earlier nights: times, scores and builds.

use crate::chromium::Chromium;
use crate::history::{scored_nights, timed_nights};
use crate::nights::serve;

pub fn only_like_runs_are_timed_against_each_other(browser: &mut Chromium) {
    let sandbox = timed_nights();
    sandbox.stressctl("report reports/tonight").exits(0);
    browser.open(&format!("file://{}#timing", sandbox.path("reports/tonight/index.html").display()));
    browser.sees(".heading", "25 passing tests took 44.3 s, and usually 2.5 s");
    browser.sees(".range", "1–20 of 22 tests");
    browser.click("section:last-child .pager button:last-child");
    browser.sees(".range", "21–22 of 22 tests");
    let mut left_out = browser.texts(".left-out li");
    left_out.sort();
    let expected = [
        "elsewhere, for 25 tests: it differs in host",
        "flagged, for 25 tests: it differs in VM flags",
        "forked, for 25 tests: it differs in launch",
        "recorded, for 25 tests: it differs in recording",
        "stressed, for 25 tests: it differs in stress time and factors",
    ];
    assert_eq!(left_out, expected);

    for (from, to) in [(0, 10), (61_000, 61_010), (0, 70_000), (1000, 1400)] {
        browser.go_to(&format!("timing?from={from}&to={to}"));
        let mut ticks = browser.texts(".ticks span");
        let shown = ticks.clone();
        ticks.dedup();
        assert!(ticks.len() > 1 && ticks == shown, "{shown:?}");
    }
}

pub fn scores_are_plotted_over_time(browser: &mut Chromium) {
    let sandbox = scored_nights();
    sandbox.stressctl("report reports/night-12").exits(0);
    browser.open(&format!("file://{}", sandbox.path("reports/night-12/index.html").display()));
    let step = "10.0% slower since night-8, when the build changed from 17+7 (Vendor) to 17+8 (Vendor)";
    assert_eq!(browser.texts(".score-change .step"), [step]);
    assert_eq!(browser.texts(".build-change"), ["New build in one: 17+9 (Vendor), after 17+8 (Vendor)."]);
    browser.sees(".hero .build", "one: 17+9 (Vendor)");
    browser.click(".score-change a.case");
    browser.sees(".footnote", "Left out: 1 run");
    let marks = [".dot", ".area .new-build", ".area .new-host"];
    assert_eq!(marks.map(|mark| browser.texts(&format!(".trend-plot {mark}")).len()), [11, 2, 1]);
    browser.sees(".facts", "17+9 (Vendor)");
    assert_eq!(browser.texts(".column.new-build").len(), 2);

    let (_server, address) = serve(&sandbox, "");
    browser.open(&format!("http://{address}/"));
    browser.sees(".heading", "4 benchmarks, 1 with a lasting change");
    assert_eq!(browser.texts(".step"), [step]);
    browser.fits_a_phone();
    browser.navigate_by(|browser| browser.click(".step a"));
    browser.sees("h1", "scripted/base[cost=1000]@one");
    assert!(browser.evaluate("document.title").as_str().unwrap().contains("night-8"));
}
