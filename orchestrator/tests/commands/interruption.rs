//! Runs that are stopped, killed, starved of disk or started twice, and what `--resume` makes of them.

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::sandbox::{Ran, Runner, STRESSCTL, Sandbox, wait_until};

const RUN: &str = "run c.yaml --vm hotspot -j1";

/// Starts three tests, and returns while the second waits for the file `go`. Each adds its id to the file `ran`.
fn start_and_block(sandbox: &Sandbox, options: &str) -> Runner {
    let block = r#"[ -e "$BOX/go" ] || { setsid sleep 600 & echo $! $$ >"$BOX/pids"; wait; }; echo b >>"$BOX/ran""#;
    sandbox.shell_catalog(&[("a", r#"echo a >>"$BOX/ran""#), ("b", block), ("c", r#"echo c >>"$BOX/ran""#)]);
    let runner = sandbox.start(&format!("{RUN} {options}"), "log");
    wait_until(|| sandbox.read("pids").ends_with('\n'));
    runner
}

fn assert_resumes(sandbox: &Sandbox, line: &str, folder: &str) {
    sandbox.write("go", "");
    sandbox.stressctl(line).exits(0);
    let results = sandbox.results(folder);
    assert_eq!((results.statuses().as_str(), &results.json["complete"]), ("a:passed b:passed c:passed", &true.into()));
}

#[test]
fn a_signal_stops_the_tests_and_leaves_a_partial_report() {
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
        let sandbox = Sandbox::new();
        start_and_block(&sandbox, "").signal(signal).exits(130).says("1 passed, 2 not run");
        assert!(!sandbox.has_survivors());
        let results = sandbox.results("reports/latest");
        assert_eq!(results.json["complete"], false);
        assert_eq!(results.test("b")["reason"], "not run: the run was interrupted");
        assert_resumes(&sandbox, "run --resume", "reports/latest");
        assert_eq!(sandbox.read("ran"), "a\nb\nc\n");
    }
}

#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("waits", r#"touch "$BOX/waiting"; until [ -e "$BOX/go" ]; do sleep 0.02; done"#)]);
    let runner = sandbox.spawn(sandbox.program("nohup").arg(STRESSCTL).args(RUN.split(' ')), "log");
    wait_until(|| sandbox.path("waiting").exists());
    kill(Pid::from_raw(runner.pid()), Signal::SIGHUP).unwrap();
    sandbox.write("go", "");
    runner.finish().exits(0);
}

#[test]
fn a_killed_runner_leaves_no_process_and_resumes_from_a_torn_journal() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("older", "true")]);
    sandbox.stressctl(RUN).exits(0);
    start_and_block(&sandbox, "").signal(Signal::SIGKILL);
    wait_until(|| !sandbox.has_survivors());
    assert_eq!(sandbox.results("reports/latest").json["complete"], false);

    let journal = "reports/latest/journal.jsonl";
    sandbox.write(journal, sandbox.read(journal) + r#"{"attempt":{"case":"#);
    assert_resumes(&sandbox, &format!("{RUN} --resume"), "reports/latest");
    assert_eq!(sandbox.read("ran"), "a\nb\nc\n");
}

#[test]
fn a_journal_that_is_cut_anywhere_resumes_to_a_whole_run() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("a", "true"), ("b", "true"), ("c", "true")]);
    sandbox.stressctl(&format!("{RUN} --out whole --repeat 2")).exits(0);
    let journal = sandbox.read("whole/journal.jsonl");
    let line_ends = journal.match_indices('\n').map(|(at, _)| at);
    // Alternately inside a line, and with only its newline missing.
    for cut in line_ends.enumerate().map(|(number, end)| end - (number + 1) % 2 * 9).step_by(3).chain([0]) {
        sandbox.write(&format!("{cut}/journal.jsonl"), &journal.as_bytes()[..cut]);
        assert_resumes(&sandbox, &format!("{RUN} --out {cut} --repeat 2 --resume"), &cut.to_string());
        let results = sandbox.results(&cut.to_string());
        assert!(results.tests().iter().all(|test| test["attempts"].as_array().unwrap().len() == 2), "cut at {cut}");
    }
}

#[test]
fn a_resumed_run_keeps_no_result_of_a_test_that_has_changed() {
    let sandbox = Sandbox::new();
    let write = |body: &str, command: &str| {
        sandbox.write("T.java", format!("public class T {{ public static void main(String[] a) {{ {body} }} }}"));
        sandbox.write("s.sh", command);
        let kept = r#"{id: script, steps: {shell: s.sh}}, {id: kept, steps: {shell: 'echo >>"$BOX/ran"'}}"#;
        sandbox.write(
            "c.yaml",
            format!("tests: [{{id: a, source: T.java}}, {{id: b, steps: {{shell: {command}}}}}, {kept}]"),
        );
    };
    write("", "true");
    sandbox.stressctl(&format!("{RUN} --out out")).exits(0);
    write("throw new Error();", "false");
    sandbox.stressctl("run --resume --out out").exits(1);
    assert_eq!(sandbox.results("out").statuses(), "a:failed b:failed script:failed kept:passed");
    assert_eq!(sandbox.read("ran"), "\n");

    sandbox.stressctl("run --resume --out out --vm-flag -Xint").exits(2).says("other VMs or VM flags");
    sandbox.stressctl("run --resume --out out --repeat 3").exits(2).says("other repeats");
    sandbox.shell_catalog(&[("new", "true")]);
    sandbox.stressctl("run --resume --out out").exits(2).says("other tests");
}

#[test]
fn a_resumed_run_tries_a_test_without_sources_again_if_its_jar_has_changed() {
    let sandbox = Sandbox::new();
    sandbox.write("c.yaml", r#"tests: [{id: a, library: a.jar, steps: {shell: 'echo ran >>"$BOX/ran"'}}]"#);
    for (jar, ran) in [("old", "ran\n"), ("old", "ran\n"), ("new", "ran\nran\n")] {
        sandbox.write("a.jar", jar);
        sandbox.stressctl(&format!("{RUN} --out out --resume")).exits(0);
        assert_eq!(sandbox.read("ran"), ran);
    }
}

#[test]
fn a_folder_holds_one_run() {
    let sandbox = Sandbox::new();
    let first = start_and_block(&sandbox, "--out out");
    for options in ["", "--resume"] {
        sandbox.stressctl(&format!("{RUN} --out out {options}")).exits(2).says("another stressctl is running in out");
    }
    first.signal(Signal::SIGTERM).exits(130);
    let journal = sandbox.read("out/journal.jsonl");
    sandbox.stressctl(&format!("{RUN} --out out")).exits(2).says("holds another run");
    assert_eq!(sandbox.read("out/journal.jsonl"), journal);

    sandbox.write("newer/journal.jsonl", "{\"run\": {\"format\": 999}}\n");
    sandbox.stressctl(&format!("{RUN} --out newer --resume")).exits(2).says("from a newer stressctl");
}

/// A limit on file size fails writes as a full disk does, and needs no privilege.
#[test]
fn a_write_that_fails_ends_the_run_and_keeps_what_had_finished() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("a", r#"echo a >>"$BOX/ran""#), ("b", "head -c 900000 /dev/zero"), ("c", "true")]);
    sandbox.stressctl(&format!("{RUN} --filter c --out fills-the-cache/out")).exits(0);
    let limited = format!("ulimit -f 800; exec \"$0\" {RUN} --out out");
    let ran: Ran = sandbox.program("sh").args(["-c", &limited, STRESSCTL]).output().unwrap().into();
    ran.exits(3).says("stdout.log: File too large");
    assert_eq!(sandbox.results("out").statuses(), "a:passed b:skipped c:skipped");
    assert_resumes(&sandbox, "run --resume --out out", "out");
    assert_eq!(sandbox.read("ran"), "a\n");
}
