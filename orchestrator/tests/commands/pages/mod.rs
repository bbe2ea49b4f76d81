//! The pages in a real browser, used with mouse and keyboard. One browser serves all, since it is slow to start.

mod folders;
mod frameworks;
mod history;
mod live;
mod watchlist;

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::benchmarks::scripted;
use crate::chromium::Chromium;
use crate::nights::{HOSTILE_NAME, HOSTILE_OUTPUT, serve, two_nights};
use crate::sandbox::{Sandbox, fixture};

impl Chromium {
    fn texts(&mut self, selector: &str) -> Vec<String> {
        let script = format!("[...document.querySelectorAll({})].map((it) => it.textContent)", json!(selector));
        serde_json::from_value(self.evaluate(&script)).unwrap()
    }

    /// The deadline only keeps a broken page from hanging the test.
    #[track_caller]
    fn sees(&mut self, selector: &str, text: &str) {
        let deadline = Instant::now() + Duration::from_secs(30);
        while !self.texts(selector).iter().any(|shown| shown.contains(text)) {
            assert!(
                Instant::now() < deadline,
                "no `{text}` in {:?}; {:?}",
                self.texts(selector),
                self.complaints.clone()
            );
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    #[track_caller]
    fn click(&mut self, selector: &str) {
        let find =
            format!("const it = document.querySelector({}); it.scrollIntoView({{block: 'center'}})", json!(selector));
        let corner = self.evaluate(&format!("{{ {find}; it.getClientRects()[0].toJSON() }}"));
        let [x, y] = ["x", "y"].map(|axis| corner[axis].as_f64().unwrap() + 5.0);
        for kind in ["mousePressed", "mouseReleased"] {
            self.call(
                "Input.dispatchMouseEvent",
                json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}),
            );
        }
    }

    /// A line feed is Enter.
    fn press(&mut self, keys: &str) {
        for key in keys.chars() {
            let event = match key {
                '\n' => json!({"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13}),
                _ => json!({"type": "keyDown", "key": key, "text": key}),
            };
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    fn go_to(&mut self, fragment: &str) {
        self.evaluate(&format!(
            "new Promise((done) => {{ onhashchange = () => done(); location.hash = {}; }})",
            json!(fragment)
        ));
    }

    /// Nothing lies past the window's edge or is hidden, but for the grid, which scrolls.
    #[track_caller]
    fn fits_a_phone(&mut self) {
        self.resize(360);
        let script = "[...document.querySelectorAll('nav a, .sort, td:not(:empty), .plot span, .ticks span')]
            .filter((it) => !it.closest('.grid, details:not([open])'))
            .filter((it) => !it.checkVisibility() || it.getBoundingClientRect().right > innerWidth)
            .map((it) => it.outerHTML)";
        let view = self.evaluate("location.hash");
        assert_eq!(self.evaluate(script), json!([]), "{view}");
        assert_eq!(self.evaluate("document.documentElement.scrollWidth <= innerWidth"), true, "{view}");
        self.resize(1280);
    }

    fn tests_listed(&mut self) -> String {
        self.texts("tbody .own").join(" ")
    }
}

#[test]
fn the_pages_work_in_a_browser() {
    let (sandbox, mut browser) = (two_nights(), Chromium::start());
    std::fs::rename(sandbox.path("reports"), sandbox.path("moved")).unwrap();
    let page = format!("file://{}", sandbox.path("moved/second/index.html").display());
    browser.open(&page);
    the_overview_says_what_broke(&mut browser, &sandbox);
    a_failure_opens_with_its_logs(&mut browser);
    the_table_searches_filters_and_sorts(&mut browser, &page);
    the_way_back_leads_to_the_same_place(&mut browser);
    a_tests_text_stays_text(&mut browser);
    the_other_views_lead_to_tests(&mut browser);
    every_view_fits_a_phone_and_the_dark(&mut browser, &page);
    benchmarks_are_plotted(&mut browser);
    assert!(browser.requests.iter().all(|url| url.starts_with("file:") || url.starts_with("data:")));
    std::fs::rename(sandbox.path("moved"), sandbox.path("reports")).unwrap();
    the_server_lists_the_runs(&mut browser, &sandbox);
    watchlist::a_green_run_shows_what_to_watch(&mut browser);
    live::a_live_run_is_followed(&mut browser);
    folders::a_page_keeps_to_its_run(&mut browser);
    history::only_like_runs_are_timed_against_each_other(&mut browser);
    history::scores_are_plotted_over_time(&mut browser);
    frameworks::scores_and_outcomes_are_shown(&mut browser);
    frameworks::notes_and_methods_are_shown(&mut browser);
    assert_eq!(browser.complaints, [""; 0]);
}

fn the_overview_says_what_broke(browser: &mut Chromium, sandbox: &Sandbox) {
    assert_eq!(browser.texts("h1"), ["5 of 9 tests failed, 2 new"]);
    assert_eq!(
        browser.texts("h2"),
        ["New failures", "Known failures", "Flaky", "Fixed", "Flakiest over all runs", "About this run"]
    );
    assert_eq!(
        browser.texts("section:first-of-type .group:only-of-type .own"),
        ["regresses[copy=1]", "regresses[copy=2]"]
    );
    assert!(!browser.requests.iter().any(|url| url.contains("details/")), "logs load on demand");
    browser.call("Browser.grantPermissions", json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}));
    browser.click(".group .copy");
    browser.sees("#announcer", "Copied");
    let copied = browser.evaluate("navigator.clipboard.readText()");
    let arguments = copied.as_str().unwrap().strip_prefix("stressctl ").unwrap();
    sandbox.stressctl(arguments).exits(1).says("the heap is torn");
}

fn a_failure_opens_with_its_logs(browser: &mut Chromium) {
    browser.press("j\n");
    browser.sees(".log", "the heap is torn");
    for fact in ["9007199254740993", "Peak memory", "echo preparing", "core.txt", "2 of 2 attempts failed", "History"] {
        browser.sees("main", fact);
    }
    browser.click(".attempt");
    browser.sees(".attempt[aria-current]:first-child", "Round 1");
    assert_eq!(browser.evaluate("scrollY > 0 && document.activeElement.matches('.attempt')"), true);
    browser.go_to("test?name=nights/crashes@hotspot");
    browser.sees(".log", "registers");
}

fn the_table_searches_filters_and_sorts(browser: &mut Chromium, page: &str) {
    browser.press("/REGRESS !copy=1");
    assert_eq!(browser.tests_listed(), "regresses[copy=2]");
    let address = browser.evaluate("location.href");
    browser.open("about:blank");
    browser.open(address.as_str().unwrap());
    assert_eq!(browser.tests_listed(), "regresses[copy=2]", "the search is in the link");

    browser.open("about:blank");
    browser.open(&format!("{page}#tests?tag=gc&sort=name"));
    browser.click("#sort-name");
    assert_eq!(browser.tests_listed(), "regresses[copy=2] regresses[copy=1]");
    browser.go_to("tests");
    browser.evaluate("document.getElementById('status').focus()");
    browser.press("p");
    assert_eq!(browser.tests_listed(), "steady mended");
    browser.go_to("tests?q=nothing-has-this&page=x&sort=constructor");
    browser.sees(".empty", "No test matches");
    browser.go_to("tests?q=passed !fixed");
    assert_eq!(browser.tests_listed(), "steady", "statuses and changes are searched");
    browser.go_to("tests?status=timeout&cell=hotspot&tag=gone");
    assert_eq!(browser.texts(".chosen :checked"), ["timeout", "hotspot", "gone"], "no filter is invisible");
}

fn the_way_back_leads_to_the_same_place(browser: &mut Chromium) {
    browser.go_to("overview");
    browser.press("jjjjjjj");
    let place = "[document.activeElement.textContent, scrollY]";
    let before = browser.evaluate(place);
    assert!(before[0] == "nights/mended@hotspot" && before[1] != 0, "{before}");
    browser.press("\n");
    browser.sees("h2", "Reproduce");
    browser.evaluate("new Promise((done) => { onhashchange = () => requestAnimationFrame(done); history.back(); })");
    assert_eq!(browser.evaluate(place), before);
    browser.press("k");
    assert_eq!(browser.texts(":focus .own"), ["wavers"]);
}

fn a_tests_text_stays_text(browser: &mut Chromium) {
    browser.go_to("tests?q=hostile");
    browser.click("a.case");
    browser.sees(".log", HOSTILE_OUTPUT);
    assert_eq!(browser.texts("h1"), [HOSTILE_NAME]);
    assert_eq!(browser.texts("img, .log *"), [""; 0]);
}

fn the_other_views_lead_to_tests(browser: &mut Chromium) {
    browser.go_to("skipped");
    browser.sees(".group", "ignored: waits for a fix");
    browser.go_to("matrix?only=trouble");
    assert_eq!(browser.texts(".square").concat(), "↯✕✕✕✕≈");
    browser.click(".square");
    browser.sees("h1", "nights/crashes@hotspot");
    browser.go_to("timing");
    browser.sees("h2", "Against earlier runs");
    let pixels = "document.querySelector('canvas').getContext('2d').getImageData(0, 0, 1280, 22).data.some(Boolean)";
    assert_eq!(browser.evaluate(pixels), true);
    let last_start = browser.evaluate("run.lanes[0].bars.map((bar) => bar.start).at(-1)").as_u64().unwrap();
    browser.go_to(&format!("timing?from={last_start}"));
    browser.click("canvas");
    browser.sees("h2", "Reproduce");
}

fn every_view_fits_a_phone_and_the_dark(browser: &mut Chromium, page: &str) {
    for view in ["overview", "tests", "matrix", "skipped", "timing", "test?name=nights/regresses[copy=1]@hotspot"] {
        browser.go_to(view);
        browser.fits_a_phone();
    }
    let backgrounds = ["dark", "light"].map(|scheme| {
        browser.call(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
        );
        browser.evaluate("getComputedStyle(document.body).backgroundColor")
    });
    assert_ne!(backgrounds[0], backgrounds[1]);
    browser.click(".theme");
    browser.open("about:blank");
    browser.open(page);
    let chosen: Value = browser.evaluate("getComputedStyle(document.body).backgroundColor");
    assert_eq!(chosen, backgrounds[0], "the choice is remembered");
}

fn benchmarks_are_plotted(browser: &mut Chromium) {
    let sandbox = Sandbox::new();
    sandbox.stressctl(&scripted(&format!("--vm 'two={}' --out scores", fixture("bench/scripted-vm")))).exits(1);
    let catalog = fixture("bench/recorded.yaml");
    sandbox.stressctl(&format!("run '{catalog}' --vm hotspot --filter busy --record --out recorded")).exits(0);
    sandbox.stressctl("merge scores recorded --out out").exits(1);
    browser.open(&format!("file://{}#benchmarks", sandbox.path("out/index.html").display()));
    assert_eq!([browser.texts(".dot").len(), browser.texts(".whisker").len()], [8, 8]);
    let heights =
        "[...document.querySelectorAll('section:nth-of-type(2) .dot')].map((it) => parseInt(it.style.bottom))";
    assert_eq!(browser.evaluate(heights), json!([37, 37, 75, 75]), "1,502 and 3,002 on a scale of 4,000");
    browser.sees("td", "within 2× exceeded");
    browser.click(".dot");
    browser.sees(".heading", "1,002 ± 3.97 us/op");
    assert_eq!(browser.texts(".plot polyline").len(), 3, "a curve for each fork");
    browser.go_to("recordings?q=busy");
    browser.click("#sort-pauses");
    assert_eq!(browser.evaluate("location.hash"), "#recordings?q=busy&sort=pauses");
    browser.click("a.case");
    browser.sees("td", "fixture.Busy.churn:17");
    for view in ["benchmarks", "recordings", "test?name=scripted/grid[cost=3000]@two"] {
        browser.go_to(view);
        browser.fits_a_phone();
    }

    let costs = "cost=1000,1100,1200,1300,1400,1500,1600,1700,1800";
    sandbox
        .stressctl(&scripted(&format!(
            "--vm 'two={}' --filter base --param {costs} --forks 1 --out rows",
            fixture("bench/scripted-vm")
        )))
        .exits(0);
    browser.open(&format!("file://{}#benchmarks", sandbox.path("rows/index.html").display()));
    assert_eq!(browser.texts(".plot-rows .label").len(), 9, "labels that do not fit side by side get a row each");
    browser.sees(".footnote", "A ratio from one fork has no interval");
    browser.fits_a_phone();
}

fn the_server_lists_the_runs(browser: &mut Chromium, sandbox: &Sandbox) {
    sandbox.write("reports/newer/journal.jsonl", r#"{"run": {"format": 99}}"#);
    let (_server, address) = serve(sandbox, "");
    browser.open(&format!("http://{address}/"));
    assert_eq!(browser.texts("td a"), ["second", "first"]);
    browser.sees("td", "format 99");
    browser.fits_a_phone();
    browser.open(&format!("http://{address}/second/#test?name=nights/steady@hotspot"));
    browser.sees(".log", "all is well");
}
