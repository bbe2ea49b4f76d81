//! `hunt`, on real VMs and on ones that pretend and misbehave.

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::sandbox::{Results, Sandbox, fixture, wait_until};

/// One batch of three programs, under the interpreter, level 4 and level 1.
pub const HUNT: &str = "hunt --vm ./vm --against none --seed 1 --batch 3 --rounds 1 --configuration level1 \
                        --no-reduce --timeout-factor 20 --out run";

/// Among the flags of level 4 alone.
pub const AT_LEVEL4: &str = "has -XX:-UseOnStackReplacement";

/// Makes the launcher `name`, with that body for its function `fault`.
pub fn pretend(sandbox: &Sandbox, name: &str, fault: &str) {
    sandbox.write(&format!("{name}.fault"), format!("fault() {{\n{fault}\n}}\n"));
    std::os::unix::fs::symlink(fixture("vms/pretend"), sandbox.path(name)).unwrap();
}

pub fn findings(results: &Results) -> Vec<&Value> {
    results.tests().iter().filter(|test| test["id"] != "search").collect()
}

pub fn verdicts(results: &Results) -> Vec<String> {
    let show = |test: &&Value| format!("{} {}", test["status"], test["signature"]).replace('"', "");
    findings(results).iter().map(show).collect()
}

#[test]
fn sound_vms_reach_level_4_and_give_no_finding() {
    let sandbox = Sandbox::new();
    let line = "hunt --vm vm-worker --vm hotspot --seed 1 --batch 3 --rounds 1 --timeout-factor 10 --out run";
    sandbox.stressctl(line).exits(0).says("6 programs").says("6 reached level 4, 0 unstable; 0 findings");
    let results = sandbox.results("run");
    assert_eq!((results.statuses().as_str(), &results.json["complete"]), ("search:passed search:passed", &true.into()));
    assert!(results.read(&results.tests()[0]["stdout"]).contains("other-vm: 3 programs"));
    for search in results.tests() {
        assert!(results.read(&search["stdout"]).contains("stress: 3 programs"));
        assert!(search["attempts"][0]["harvest"]["novelties"].as_u64().unwrap() > 20, "its compiler tells nothing");
    }
}

#[test]
fn a_wrong_result_becomes_a_test_that_moves_with_its_run() {
    let sandbox = Sandbox::new();
    pretend(&sandbox, "vm", "if has -XX:TieredStopAtLevel=1; then sum=2; fi");
    sandbox.stressctl(HUNT).exits(1).says("3  wrong result under level1").says("0 reached level 4");
    std::fs::rename(sandbox.path("run"), sandbox.path("moved")).unwrap();
    let results = sandbox.results("moved");
    assert_eq!(verdicts(&results), ["failed wrong result under level1"; 3]);
    let finding = findings(&results)[0];
    assert_eq!(
        (&finding["reason"], &results.json["complete"]),
        (&"wrong result under level1: 2, not 1".into(), &true.into())
    );
    assert!(sandbox.read("moved/junit.xml").contains("wrong result under level1"));
    sandbox.stressctl(&format!("repro moved {}", finding["name"])).exits(1).says("2, not 1");
    sandbox.stressctl("run --rerun-failed moved").exits(2).says("moved is a hunt");
    assert!(!sandbox.read("moved/details/0.js").contains("stressctl run"), "no checkout has a finding");
}

#[test]
fn a_crash_or_a_hang_is_laid_on_its_program_and_the_rest_of_the_batch_still_runs() {
    let sandbox = Sandbox::new();
    let fault = format!(
        r##"has -Xint && echo "$1" >>"$BOX/order"
        mapfile -t order <"$BOX/order"
        if {AT_LEVEL4} && [[ $1 == "${{order[0]}}" ]]; then
            printf '#\n#  SIGSEGV\n# JRE version\n# Problematic frame:\n# J 7 %s.test3(I)J\n' "$1" >"hs_err_pid$$.log"
            kill -ABRT $$
        fi
        if {AT_LEVEL4} && [[ $1 == "${{order[2]}}" ]]; then exec sleep 600; fi"##
    );
    pretend(&sandbox, "vm", &fault);
    sandbox.stressctl(&HUNT.replace("factor 20", "factor 0.3")).exits(1);
    let results = sandbox.results("run");
    assert_eq!(verdicts(&results), ["crashed SIGSEGV in a generated program", "timeout hang under level4"]);
    assert!(results.read(&findings(&results)[0]["crash_file"]).contains("Problematic frame"));
    assert!(results.read(&results.test("search")["stdout"]).contains("level1: 1 program"));
}

#[test]
fn a_program_that_is_only_slow_is_no_hang() {
    let sandbox = Sandbox::new();
    pretend(&sandbox, "vm", &format!("if {AT_LEVEL4}; then sleep 3.3; fi"));
    let line = HUNT.replace("--batch 3", "--batch 1").replace("factor 20", "factor 0.3");
    sandbox.stressctl(&line).exits(0).says("0 findings");
}

#[test]
fn what_a_rerun_does_not_confirm_is_flaky_and_an_unstable_program_is_no_finding() {
    let sandbox = Sandbox::new();
    pretend(&sandbox, "vm", &format!("if {AT_LEVEL4} && [[ $(count compiled) == 1 ]]; then sum=2; fi"));
    sandbox.stressctl(HUNT).exits(0);
    assert_eq!(verdicts(&sandbox.results("run")), ["flaky wrong result under level4"]);

    pretend(&sandbox, "restless", "sum=$(count runs)");
    let line = HUNT.replace("./vm", "./restless").replace("run", "unstable");
    sandbox.stressctl(&line).exits(0).says("3 unstable; 0 findings");
}

#[test]
fn an_interpreter_is_judged_by_another_vm() {
    let sandbox = Sandbox::new();
    pretend(&sandbox, "vm", "sum=2");
    pretend(&sandbox, "other", ":");
    sandbox.stressctl(&HUNT.replace("none", "./other")).exits(1).says("3  the interpreter disagrees with");
}

#[test]
fn an_interrupted_hunt_keeps_its_findings_and_goes_on_where_it_was() {
    let sandbox = Sandbox::new();
    let fault = format!(
        r#"if {AT_LEVEL4}; then sum=2; fi
        if has -Xint && has stressctl.Batch && [[ $(count batches) == 2 ]]; then echo $$ >"$BOX/pids"; exec sleep 600; fi"#
    );
    pretend(&sandbox, "vm", &fault);
    let runner = sandbox.start(&HUNT.replace("--batch 3 --rounds 1", "--batch 1 --rounds 3 -j1"), "log");
    wait_until(|| sandbox.read("pids").ends_with('\n'));
    runner.signal(Signal::SIGINT).exits(130).says("1 finding").says("stressctl hunt --resume");
    assert!(!sandbox.has_survivors());

    sandbox.stressctl("run --resume --out run").exits(2).says("is a hunt");
    sandbox.stressctl("hunt --resume --out run --seed 2").exits(2).says("started with other");
    sandbox.stressctl("hunt --resume --out run --fail-fast").exits(1).says("2 programs");
    sandbox.stressctl("hunt --resume --out run").exits(1).says("3 programs").says("3 findings");
    assert_eq!(sandbox.results("run").json["complete"], true);
}

#[test]
fn a_suspect_that_a_stop_leaves_unjudged_is_named() {
    let sandbox = Sandbox::new();
    let fault = format!(
        r#"if {AT_LEVEL4}; then sum=2; fi
        if ! has stressctl.Batch; then echo $$ >"$BOX/pids"; exec sleep 600; fi"#
    );
    pretend(&sandbox, "vm", &fault);
    let runner = sandbox.start(&HUNT.replace("--batch 3", "--batch 1"), "log");
    wait_until(|| sandbox.read("pids").ends_with('\n'));
    runner.signal(Signal::SIGINT).exits(130).says("0 findings; 1 suspect not judged");
    let notes = sandbox.results("run").test("search")["attempts"][0]["notes"].to_string();
    assert!(notes.contains("was not judged") && notes.contains("a wrong result"), "{notes}");
}

#[test]
fn a_vm_that_cannot_be_hunted_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox
        .stressctl("hunt --vm hotspot --vm-flag -XX:+Nonsense --batch 1 -j1")
        .exits(1)
        .says("Unrecognized VM option");
    sandbox.stressctl("hunt --vm hotspot --configuration immix").exits(2).says("immix is for vm-worker");
    sandbox.stressctl("hunt --vm ./missing").exits(2).says("--vm ./missing");
    sandbox.stressctl("hunt --resume --out nowhere").exits(2).says("no hunt to resume");
}
