//! Exit status 0 is earned: no failure is hidden, and nothing passes by not running.

use nix::sys::signal::Signal;
use serde_json::json;

use crate::sandbox::{Sandbox, fixture, wait_until};

const RUN: &str = "run c.yaml --vm hotspot";

#[test]
fn a_failure_that_nobody_waits_for_still_fails() {
    let sandbox = Sandbox::new();
    let catalog = fixture("yaml/hidden-failures.yaml");
    sandbox.stressctl(&format!("run '{catalog}' --vm hotspot --vm vm-worker")).exits(1);
    sandbox.results("reports/latest").assert_verdicts_match_summaries();
}

#[test]
fn a_failure_whose_retry_skips_stays_a_failure() {
    let sandbox = Sandbox::new();
    let first_time = r#"{shell: '[ -e "$BOX/tried" ] || { touch "$BOX/tried"; exit 7; }'}"#;
    let test = format!("{{id: t, steps: [{first_time}, {{main: fixture.Act, args: [skip, taken]}}]}}");
    sandbox.write("c.yaml", format!("defaults: {{library: '{}'}}\ntests: {test}", fixture("java")));
    sandbox.stressctl(&format!("{RUN} --retries 3 --until-fail --out out")).exits(1).says("exit status 7");
    assert_eq!(sandbox.results("out").statuses(), "t:failed");
    assert!(sandbox.read("out/junit.xml").contains(r#"failures="1""#));
}

#[test]
fn a_run_without_a_verdict_exits_4_in_every_command() {
    let sandbox = Sandbox::new();
    let tests = "[{id: hangs, steps: {shell: sleep 600}}, {id: skipped, ignore: later, steps: {shell: 'false'}}]";
    sandbox.write("c.yaml", format!("tests: {tests}"));
    let table = [("hangs --until-fail --budget 200ms", "the time budget ran out"), ("skipped", "no test ran")];
    for (run, (options, gap)) in table.into_iter().enumerate() {
        sandbox.stressctl(&format!("{RUN} --filter {options} --out {run}")).exits(4).says(gap);
        assert!(sandbox.read(&format!("{run}/summary.md")).contains(gap));
        for command in [format!("{RUN} --filter {options}"), format!("merge {run}"), format!("compare {run} {run}")] {
            sandbox.stressctl(&command).exits(4);
            sandbox.stressctl(&format!("{command} --allow-incomplete")).exits(0);
        }
    }
}

#[test]
fn until_fail_is_green_once_every_test_has_had_a_round() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("second-round-hangs", "[ $STRESSCTL_SEED = 1 ] || sleep 600")]);
    for (rounds, status) in [("--until-fail", 0), ("--repeat 2", 4)] {
        let runner = sandbox.start(&format!("{RUN} {rounds} --seed 1 -j1 --out {status}"), "log");
        wait_until(|| sandbox.read("log").contains("PASSED"));
        runner.signal(Signal::SIGTERM).exits(130);
        sandbox.stressctl(&format!("run --resume --out {status} --budget 200ms")).exits(status);
    }
}

#[test]
fn runs_that_are_cut_short_take_turns_through_the_tests() {
    let sandbox = Sandbox::new();
    let tests = ["a", "b", "c"].map(|id| (id, format!(r#"printf {id} >>"$BOX/ran"; sleep 600"#)));
    sandbox.shell_catalog(&tests.each_ref().map(|(id, command)| (*id, command.as_str())));
    for night in 1..=4 {
        let runner = sandbox.start(&format!("{RUN} -j1 --out shards/{night}/1"), "log");
        wait_until(|| sandbox.read("ran").len() == night);
        runner.signal(Signal::SIGTERM).exits(130);
        sandbox.stressctl(&format!("merge shards/{night}/1")).exits(4);
    }
    assert_eq!(sandbox.read("ran"), "abca");
}

#[test]
fn an_empty_catalog_and_an_idle_filter_are_mistakes() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("relink", "true")]);
    let ran = sandbox.stressctl(&format!("{RUN} --filter relink --filter relnik")).exits(2);
    ran.says("no test is selected by --filter 'relnik'; did you mean `relink`?");
    for content in ["", "# soon\n", "tests:\n", "tests: []", "defaults: {tags: gc}"] {
        sandbox.write("empty.yaml", content);
        sandbox.stressctl("run . --vm hotspot").exits(2).says("empty.yaml: the catalog holds no test");
    }
    assert!(!sandbox.path("reports").exists());
}

#[test]
fn a_result_says_what_vm_worker_made_of_hotspots_flags() {
    let sandbox = Sandbox::new();
    let test = "{id: t, main: fixture.Act, args: echo, flags: -XX:+UseNUMA}";
    sandbox.write("c.yaml", format!("defaults: {{library: '{}'}}\ntests: {test}", fixture("java")));
    sandbox
        .stressctl(&format!("{RUN} --vm vm-worker --vm-flag -XX:+UseParallelGC --out out"))
        .exits(0)
        .says("StickyImmix");
    let results = sandbox.results("out");
    let notes = ["no effect on vm-worker: -XX:+UseNUMA", "-XX:+UseParallelGC ran vm-worker's StickyImmix collector"];
    assert_eq!([&results.tests()[0]["notes"], &results.tests()[1]["notes"]], [&json!([]), &json!(notes)]);
}

#[test]
fn run_and_merge_can_fail_on_new_failures_alone() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("old", "false"), ("young", r#"[ ! -e "$BOX/broken" ]"#)]);
    sandbox.stressctl(&format!("{RUN} --fail-on-new")).exits(1).says("New failures (1)");
    sandbox.stressctl(&format!("{RUN} --fail-on-new")).exits(0).says("No failure is new");
    sandbox.write("broken", "");
    sandbox.stressctl(&format!("{RUN} --fail-on-new --out shards/1")).exits(1).says("New failures (1)");
    sandbox.stressctl("merge shards/1 --fail-on-new").exits(1).says("young@hotspot");
    sandbox.stressctl(&format!("{RUN} --fail-on-new")).exits(0);
    sandbox.stressctl(RUN).exits(1);
}

#[test]
fn no_option_is_ignored_in_silence() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("t", "true")]);
    sandbox.stressctl(&format!("{RUN} --out out")).exits(0);
    let table = [
        (format!("{RUN} --forks=2"), 2, "--forks is for benchmarks"),
        (format!("{RUN} --native-path ."), 2, "--native-path is for jtreg suites"),
        (format!("{RUN} --record"), 0, "--record is for tests that run a class"),
        (format!("{RUN} --thread-factor 2"), 0, "--thread-factor is for catalogs' stress tests"),
        ("run --resume --out out --rerun-failed out".to_owned(), 2, "started without --rerun-failed"),
        ("compare out out --fail-on-slower".to_owned(), 0, "--fail-on-slower has nothing to judge"),
    ];
    for (command, status, message) in table {
        sandbox.stressctl(&command).exits(status).says(message);
    }
}
