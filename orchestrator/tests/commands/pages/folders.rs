//! A page shows only its own run's files, and leads to the list of runs.

use crate::chromium::Chromium;
use crate::nights::serve;
use crate::sandbox::Sandbox;

fn open_the_test(browser: &mut Chromium) {
    browser.go_to("tests");
    browser.click("a.case");
}

pub fn a_page_keeps_to_its_run(browser: &mut Chromium) {
    let sandbox = Sandbox::new();
    let run = |night: &str, options: &str| {
        sandbox.shell_catalog(&[("tells", &format!("echo {night}"))]);
        sandbox.stressctl(&format!("run c.yaml --vm hotspot {options}")).exits(0);
    };
    let here = format!("file://{}", sandbox.path("").display());
    run("monday", "");
    let (_server, address) = serve(&sandbox, "");
    let pages = [format!("{here}reports/latest/index.html"), format!("http://{address}/latest/")];
    for (page, [night, next]) in pages.iter().zip([["monday", "tuesday"], ["tuesday", "wednesday"]]) {
        browser.open(page);
        run(next, "");
        open_the_test(browser);
        browser.sees(".log", night);
        browser.navigate_by(|browser| browser.click("section:has(.log) a"));
        browser.sees("body > pre", night);
    }

    run("thursday", "--out reused");
    browser.open(&format!("{here}reused/index.html"));
    assert_eq!(browser.texts(".up"), [""; 0]);
    std::fs::remove_dir_all(sandbox.path("reused")).unwrap();
    run("friday", "--out reused");
    open_the_test(browser);
    browser.sees(".notice", "Another run has taken this folder");
    assert_eq!(browser.texts(".log"), [""; 0]);

    sandbox.stressctl("index").exits(0);
    browser.open(&format!("{here}reports/index.html"));
    browser.navigate_by(|browser| browser.click("td a"));
    browser.sees(".up", "All runs");
    browser.navigate_by(|browser| browser.click(".up"));
    browser.sees("h1", "3 runs");
    run("saturday", "--out reports/after");
    browser.open(&format!("{here}reports/after/index.html"));
    browser.sees(".up", "All runs");
    // A browser asks for the icon of a page that is plain text.
    browser.complaints.retain(|complaint| !complaint.contains("favicon.ico"));
}
