//! Tests that hang, leak, flood and crash.

use crate::sandbox::{Ran, Results, Sandbox, fixture, wait_until};

fn run(sandbox: &Sandbox, options: &str) -> (Ran, Results) {
    let ran =
        sandbox.stressctl(&format!("run '{}' --vm hotspot --out out {options}", fixture("yaml/supervision.yaml")));
    let (ran, results) = (ran.exits(1), sandbox.results("out"));
    results.assert_verdicts_match_summaries();
    (ran, results)
}

#[test]
fn a_hang_leaves_a_thread_dump_and_no_process() {
    let sandbox = Sandbox::new();
    let (_, results) = run(&sandbox, "--tags hang -j2");
    let dump = results.read(&results.test("hangs")["thread_dump"]);
    assert!(dump.contains("at fixture.Act.hang("), "{dump}");
    assert!(results.read(&results.test("ignores-signals")["thread_dump"]).contains("sleep 600"));
    assert!(!sandbox.has_survivors());
}

#[test]
fn what_a_test_leaves_behind_is_killed_and_noted() {
    let sandbox = Sandbox::new();
    let (ran, results) = run(&sandbox, "--tags leak -j1");
    ran.says("leaked processes, which were killed: ");
    assert_eq!(results.read(&results.test("leaks")["stdout"]), "done\n");
    assert!(!sandbox.has_survivors());
    let log = results.folder.join(results.test("locks-its-scratch-folder")["stdout"].as_str().unwrap());
    assert!(!log.with_file_name("scratch").exists());
}

#[test]
fn a_flood_keeps_its_head_and_tail_and_is_still_searched() {
    let (sandbox, limit) = (Sandbox::new(), 64 << 10);
    let (ran, results) = run(&sandbox, "--tags flood --output-limit 64k");
    let log = results.read(&results.test("floods")["stdout"]);
    assert!(log.starts_with("head\u{fffd}") && log.ends_with("tail\u{fffd}") && log.len() < limit + 100);
    assert!(log.contains(&format!("{} bytes cut here", 500_000_014 - limit)));
    assert!(!results.read(&results.test("buries-a-line")["stdout"]).contains("\n200000\n"));
    assert!(!ran.says("of stdout was cut").stdout.contains(['\x1b', '\0']));
}

#[test]
fn a_flood_passes_through_neither_the_runners_memory_nor_the_slots() {
    let sandbox = Sandbox::new();
    let flood = r#"head -c 500000000 /dev/zero; echo $PPID >"$BOX/slot"; sleep 600"#;
    sandbox.shell_catalog(&[("flood", flood)]);
    let runner = sandbox.start("run c.yaml --vm hotspot", "log");
    wait_until(|| sandbox.read("slot").ends_with('\n'));
    for pid in [runner.pid(), sandbox.read("slot").trim().parse().unwrap()] {
        let peak_kilobytes = procfs::process::Process::new(pid).unwrap().status().unwrap().vmhwm.unwrap();
        assert!(peak_kilobytes < 64 << 10, "{peak_kilobytes} kB");
    }
}

#[test]
fn equal_crashes_share_a_signature_and_keep_their_files() {
    let sandbox = Sandbox::new();
    let (_, results) = run(&sandbox, "--tags crash");
    let [first, second, other, ..] = results.tests() else { panic!("the fixtures are missing") };
    assert_eq!(first["signature"], second["signature"]);
    assert_ne!(first["signature"], other["signature"]);
    assert_ne!(first["crash_file"], second["crash_file"]);
    assert!(results.read(&first["crash_file"]).contains("fixture.Act.crash"));
}
