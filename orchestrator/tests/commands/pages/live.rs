//! A served page follows a run without the reader losing their place.

use serde_json::json;

use crate::chromium::Chromium;
use crate::nights::{serve, serve_on};
use crate::sandbox::{Sandbox, fixture, wait_until};

pub fn a_live_run_is_followed(browser: &mut Chromium) {
    let sandbox = Sandbox::new();
    let line = format!("run '{}' --vm hotspot -j1 --out reports/live", fixture("yaml/live.yaml"));
    let runner = sandbox.start(&line, "live.log");
    wait_until(|| sandbox.read("reports/live/index.html").contains(r#""finished":6,"#));
    browser.open(&format!("file://{}", sandbox.path("reports/live/index.html").display()));
    browser.sees("h1", "6 of 16 tests done, 6 failed");
    browser.sees(".notice", "has no later result");

    let (server, address) = serve(&sandbox, "");
    browser.open(&format!("http://{address}/"));
    browser.navigate_by(|browser| browser.click("td a"));
    browser.sees("section:has(table)", "first-gate");
    new_failures_leave_the_reader_in_place(browser, &sandbox);
    a_filtered_list_goes_on(browser, &sandbox);
    a_running_tests_log_grows(browser, &sandbox);

    sandbox.write("last-gate", "");
    runner.finish().exits(1);
    browser.sees(".labels", "passed");
    browser.sees("h2", "Steps");
    assert_eq!(
        browser.evaluate("[log.isConnected, log.scrollTop, String(getSelection())]"),
        json!([true, 500, "1\n2"])
    );

    assert_eq!(browser.complaints, [""; 0]);
    drop(server);
    browser.go_to("test?name=live/early[copy=1]@hotspot");
    browser.sees(".notice", "The server does not answer");
    let (_server, _) = serve_on(&sandbox, "", address.rsplit(':').next().unwrap());
    browser.sees("h2", "Reproduce");
    browser.complaints.retain(|complaint| !complaint.contains("net::ERR_"));
}

fn new_failures_leave_the_reader_in_place(browser: &mut Chromium, sandbox: &Sandbox) {
    browser.click(".group summary");
    browser.sees(".more .own", "early[copy=6]");
    browser.evaluate("document.querySelector('.more .copy').focus()");
    browser.evaluate("getSelection().selectAllChildren(document.querySelector('.group .command code'))");
    let place = "[document.activeElement.title, String(getSelection()), document.querySelector('.group .more').open]";
    let before = browser.evaluate(place);
    assert!(before[0].as_str().unwrap().contains("early[copy=5]") && before[1] != "", "{before}");
    sandbox.write("first-gate", "");
    browser.sees("h1", "14 of 16 tests done, 13 failed");
    assert_eq!(browser.evaluate(place), before, "the larger group goes below");
}

fn a_filtered_list_goes_on(browser: &mut Chromium, sandbox: &Sandbox) {
    browser.go_to("skipped");
    assert_eq!(browser.texts("h1"), ["No test was skipped"]);
    browser.go_to("tests?q=waiting");
    browser.sees(".range", "1 test");
    assert_eq!(browser.tests_listed(), "talks");
    browser.go_to("tests");
    browser.evaluate("document.getElementById('status').focus()");
    browser.press("f");
    browser.sees(".range", "13 tests");
    sandbox.write("second-gate", "");
    browser.sees(".range", "14 tests");
    assert_eq!(browser.evaluate("document.activeElement.value"), "failed (14)");
}

fn a_running_tests_log_grows(browser: &mut Chromium, sandbox: &Sandbox) {
    browser.go_to("test?name=live/talks@hotspot");
    browser.sees(".log", "3000");
    browser.sees(".labels", "running");
    browser.sees(".facts", "Started");
    assert_eq!(browser.evaluate("(log = document.querySelector('.log')).scrollTop > 500"), true, "it opens at its end");
    browser.evaluate("log.scrollTop = 500; getSelection().setBaseAndExtent(log.firstChild, 0, log.firstChild, 3)");
    sandbox.write("third-gate", "");
    browser.sees(".log", "a later line");
}
