//! Times the report of 50,000 results with ten earlier runs: writing it, opening it and filtering it.
//!
//! `scripts/bench-report` runs it. The results are copies of the stored run's, each with a log of its own.

#[path = "../tests/commands/chromium.rs"]
mod chromium;

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Instant;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde_json::json;
use stressctl::catalog::Test;
use stressctl::plan::{Case, Whole};
use stressctl::report::Report;
use stressctl::report::history::{Outcomes, RUNS_KEPT};
use stressctl::store::{Attempt, Entry, Header, Journal, Run, Status, attempt_folder};
use stressctl::vm::Cell;

use self::chromium::Chromium;

const TESTS: usize = 2500;
const CELLS: usize = 20;
const FAILING_SHARE: f64 = 0.02;
const CPUS: usize = 32;
const SAMPLES: usize = 3;

fn main() {
    let reports = tempfile::tempdir().unwrap();
    let folder = reports.path().join("tonight");
    write_run(&folder);
    write_history(&folder);
    println!("{} results, {RUNS_KEPT} earlier runs; the median of {SAMPLES}", TESTS * CELLS);

    println!("{:<24}{:>10}{:>10}", "ms", "wall", "CPU");

    let stressctl = std::env::var_os("STRESSCTL").unwrap_or(env!("CARGO_BIN_EXE_stressctl").into());
    measure("write every report", || {
        let (start, cpu_before) = (Instant::now(), children_cpu_ms());
        assert!(Command::new(&stressctl).arg("report").arg(&folder).stdout(Stdio::null()).status().unwrap().success());
        [start.elapsed().as_secs_f64() * 1000.0, children_cpu_ms() - cpu_before]
    });
    measure_page(&folder);
    println!("index.html has {} kB", folder.join("index.html").metadata().unwrap().len() / 1000);
}

fn children_cpu_ms() -> f64 {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
    (usage.user_time() + usage.system_time()).num_milliseconds() as f64
}

/// Each sample loads the page afresh, so nothing is cached. CPU time is that of the page's main thread.
fn measure_page(folder: &Path) {
    let choose = |id: &str, value: &str, event: &str| {
        let control = format!("document.getElementById('{id}')");
        format!("{control}.value = '{value}'; {control}.dispatchEvent(new Event('{event}'))")
    };
    let go_to = |view: &str| format!("location.hash = '{view}'; await new Promise((done) => (onhashchange = done))");
    let actions = [
        ("search", "#tests", choose("search", "test-12 cell-7", "input")),
        ("filter by status", "#tests", choose("status", "all failures", "change")),
        ("sort by time", "#tests", "document.getElementById('sort-time').click()".to_owned()),
        ("show the matrix", "", go_to("matrix")),
        ("show the timeline", "", go_to("timing")),
        ("show a test's log", "", go_to("test?name=area-0/test-0@cell-0") + "; await detailsOf(run.cases[0]).loading"),
    ];
    let mut browser = Chromium::start();
    browser.call("Performance.enable", json!({}));
    // Coming from another file, the page keeps its process, and so its clock of CPU time.
    std::fs::write(folder.join("blank.html"), "").unwrap();
    let [blank, page] = ["blank.html", "index.html"].map(|file| format!("file://{}", folder.join(file).display()));
    measure("open", || {
        browser.open(&blank);
        time(&mut browser, |browser| browser.open(&page))
    });
    assert!(!browser.requests.iter().any(|url| url.contains("details/")));
    for (title, view, action) in actions {
        measure(title, || {
            browser.open(&blank);
            time(&mut browser, |browser| browser.open(&format!("{page}{view}")));
            time(&mut browser, |browser| _ = browser.evaluate(&format!("(async () => {{ {action} }})()")))
        });
    }
    assert_eq!(browser.complaints, [""; 0]);
}

/// Until the next frame has been drawn.
fn time(browser: &mut Chromium, act: impl FnOnce(&mut Chromium)) -> [f64; 2] {
    let cpu_seconds = |browser: &mut Chromium| {
        let reply = browser.call("Performance.getMetrics", json!({}));
        let metric = reply["metrics"].as_array().unwrap().iter().find(|metric| metric["name"] == "ThreadTime");
        metric.unwrap()["value"].as_f64().unwrap()
    };
    let (cpu_before, start) = (cpu_seconds(browser), Instant::now());
    act(browser);
    browser.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))");
    [start.elapsed().as_secs_f64(), cpu_seconds(browser) - cpu_before].map(|seconds| seconds * 1000.0)
}

fn measure(title: &str, wall_and_cpu_ms: impl FnMut() -> [f64; 2]) {
    let mut samples: Vec<_> = std::iter::repeat_with(wall_and_cpu_ms).take(SAMPLES).collect();
    let [wall, cpu] = [0, 1].map(|clock| {
        samples.sort_by(|a, b| a[clock].total_cmp(&b[clock]));
        samples[SAMPLES / 2][clock]
    });
    println!("{title:<24}{wall:>10.0}{cpu:>10.0}");
}

fn write_run(folder: &Path) {
    let stored = Run::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/runs/format-1")).unwrap();
    let [passing, failing] = ["steady", "long-broken"].map(|id| stored.find(id).unwrap());
    let cells =
        Vec::from_iter((0..CELLS).map(|at| Cell { name: format!("cell-{at}"), ..stored.header.cells[0].clone() }));
    let header = Header::new(Default::default(), cells.clone(), Whole { count: TESTS * CELLS, ..Whole::default() });
    let (mut random, mut clocks) = (fastrand::Rng::with_seed(1), [header.started_ms; CPUS]);
    let mut entries = vec![Entry::Run(Box::new(header)), Entry::Sitting(Box::new(stored.sittings[0].clone()))];
    for number in 0..TESTS {
        let name = format!("area-{}/test-{number}", number % 40);
        entries.push(Entry::Test(Arc::new(Test { name: name.clone(), ..(*passing.case.test).clone() })));
        for cell in &cells {
            let mut attempt = if random.f64() < FAILING_SHARE { failing } else { passing }.attempts[0].clone();
            let clock = clocks.iter_mut().min().unwrap();
            (attempt.started_ms, attempt.duration_ms) = (*clock, random.u32(50..5000).into());
            *clock += attempt.duration_ms as u64;
            attempt.turn.case = Case::name_of(&name, &cell.name);
            attempt.signature =
                attempt.signature.map(|_| format!("java.lang.AssertionError at Test{}.main", number % 60));
            write_log(folder, &mut attempt);
            entries.push(Entry::Case { test: name.clone(), cell: cell.name.clone(), skip: None });
            entries.push(Entry::Attempt(Box::new(attempt)));
        }
    }
    Journal::open(folder).unwrap().append(entries).unwrap();
}

fn write_log(folder: &Path, attempt: &mut Attempt) {
    let own = attempt_folder(&attempt.turn);
    let log = "a line of output, about as long as a frame of a stack trace is\n";
    let log = log.repeat(if attempt.status == Status::Passed { 4 } else { 100 });
    (attempt.stdout, attempt.stderr) = (format!("{own}/stdout.log"), format!("{own}/stderr.log"));
    attempt.steps[0].stdout.length = log.len() as u64;
    std::fs::create_dir_all(folder.join(own)).unwrap();
    std::fs::write(folder.join(&attempt.stdout), log).unwrap();
}

/// Of an earlier run, a report reads only the journal's first line and `outcomes.json`.
fn write_history(tonight: &Path) {
    let mut run = Run::load(tonight).unwrap();
    for night in 1..=RUNS_KEPT {
        run.folder = tonight.with_file_name(format!("night-{night}"));
        run.header.id = format!("night-{night}");
        run.header.started_ms -= 24 * 3600 * 1000;
        std::fs::create_dir(&run.folder).unwrap();
        Journal::open(&run.folder).unwrap().append([Entry::Run(Box::new(run.header.clone()))]).unwrap();
        run.journal_bytes = Journal::length(&run.folder);
        Outcomes::of(&Report::new(&run, &[])).write(&run.folder).unwrap();
    }
}
