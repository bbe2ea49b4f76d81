//! Repeats, retries, reruns, shards and the small commands.

use std::collections::BTreeSet;

use crate::sandbox::{Ran, Sandbox, fixture};

const RUN: &str = "run c.yaml --vm hotspot --out out";

#[test]
fn rounds_take_successive_seeds_and_give_a_failure_rate() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("every-fifth", "echo $STRESSCTL_SEED; [ $((STRESSCTL_SEED % 5)) != 0 ]")]);
    let ran = sandbox.stressctl(&format!("{RUN} --repeat 20 --seed 1")).exits(1);
    ran.says("4 of 20 attempts failed, 20.0% (95% interval 8.1% to 41.6%)");
    let results = sandbox.results("out");
    let test = results.test("every-fifth");
    let printed = test["attempts"].as_array().unwrap().iter().map(|attempt| results.read(&attempt["stdout"]));
    assert!(printed.eq((1..=20).map(|seed| format!("{seed}\n"))));
    assert_eq!((&test["status"], &test["seed"]), (&"failed".into(), &5.into()));
    sandbox.stressctl("repro out every-fifth").exits(1).says("seed 5");
    assert_eq!(sandbox.results("out").json, results.json);
}

#[test]
fn rounds_of_one_test_run_side_by_side() {
    let sandbox = Sandbox::new();
    let meet = r#"touch "$BOX/$STRESSCTL_SEED"; until [ -e "$BOX/1" ] && [ -e "$BOX/2" ]; do sleep 0.02; done"#;
    sandbox.shell_catalog(&[("meet", meet)]);
    sandbox.stressctl(&format!("{RUN} --repeat 2 --seed 1 -j2")).exits(0);
}

#[test]
fn until_fail_ends_at_the_first_failure_or_at_its_bound() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("sixth", "[ $STRESSCTL_SEED != 6 ]")]);
    sandbox.stressctl(&format!("{RUN} --until-fail --seed 1 -j1")).exits(1).says("1 of 6 attempts failed");
    assert_eq!(sandbox.results("out").json["complete"], true);
    sandbox.stressctl("run --resume --out out").exits(1).says("1 of 6 attempts failed");
    sandbox.stressctl(&format!("{RUN}2 --until-fail --seed 1 --repeat 4")).exits(0).says("0 of 4 attempts failed");
}

#[test]
fn a_pass_on_a_retry_is_flaky() {
    let sandbox = Sandbox::new();
    let second_time = r#"[ -e "$BOX/tried" ] || { touch "$BOX/tried"; exit 1; }"#;
    sandbox.shell_catalog(&[("second-time", second_time), ("never", "false"), ("always", "true")]);
    sandbox.stressctl(&format!("{RUN} --retries 2")).exits(1);
    let results = sandbox.results("out");
    assert_eq!(results.statuses(), "second-time:flaky never:failed always:passed");
    assert!(results.tests().iter().map(|test| test["attempts"].as_array().unwrap().len()).eq([2, 3, 1]));

    std::fs::remove_file(sandbox.path("tried")).unwrap();
    sandbox.stressctl(&format!("{RUN}2 --retries 1 --fail-fast --filter 'second*'")).exits(0).says("1 flaky");
}

#[test]
fn fail_fast_and_a_budget_say_what_did_not_run() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("fails", "false"), ("sleeps", "sleep 600")]);
    sandbox.stressctl(&format!("{RUN} --fail-fast")).exits(1).says("1 failed, 1 not run");
    sandbox.stressctl(&format!("{RUN}2 --budget 500ms --filter sleeps")).exits(4).says("the time budget ran out");
    assert_eq!(sandbox.results("out2").json["complete"], false);
}

#[test]
fn a_rerun_has_the_failures_and_the_flags_of_the_original() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("good", "true"), ("bad", r#"echo $TESTVMOPTS $STRESSCTL_SEED; [ -e "$BOX/fixed" ]"#)]);
    sandbox.stressctl(&format!("{RUN} --vm-flag -Xint --seed -3")).exits(1);
    sandbox.write("fixed", "");
    sandbox.stressctl("run --rerun-failed out --vm-flag -ea --out again").exits(0);
    let results = sandbox.results("again");
    assert_eq!(results.statuses(), "bad:passed");
    assert_eq!(results.read(&results.test("bad")["stdout"]), "-Xint -ea -3\n");
    sandbox.stressctl("run --rerun-failed again").exits(2).says("no test failed");
}

#[test]
fn a_rerun_keeps_to_the_vm_that_is_named() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("bad", "false")]);
    sandbox.stressctl(&format!("{RUN} --vm other=hotspot --vm-flag -Xint")).exits(1);
    let listed = sandbox.stressctl("list --rerun-failed out --vm other=hotspot").exits(0);
    assert_eq!(listed.stdout.rsplit('/').next(), Some("bad@other\n"));
    assert_eq!(listed.stdout.lines().count(), 1);
    sandbox.stressctl("run --resume --out out --vm hotspot").exits(2).says("other VMs");
}

#[test]
fn a_printed_repro_runs_in_a_shell_from_a_moved_run() {
    let sandbox = Sandbox::new();
    let test = r#"{id: t, main: fixture.Act, args: [throw, "it's $HOME `x`"]}"#;
    sandbox.write("c.yaml", format!("defaults: {{library: '{}'}}\ntests: {test}", fixture("java")));
    sandbox.stressctl(&format!("{RUN} --pin core")).exits(1);
    std::fs::rename(sandbox.path("out"), sandbox.path("moved")).unwrap();
    sandbox.write("c.yaml", "");
    let line = sandbox.stressctl("repro moved t --print").exits(0).says("taskset -c").stdout;
    let ran: Ran = sandbox.program("sh").args(["-c", &line]).output().unwrap().into();
    ran.exits(1).says("IllegalStateException: it's $HOME `x`");
    sandbox.stressctl("repro moved nothing").exits(2).says("has no test `nothing`");
}

#[test]
fn shards_are_even_and_cover_everything_once() {
    let sandbox = Sandbox::new();
    sandbox.write("c.yaml", "tests: {id: t, matrix: {n: [1, 2, 3, 4, 5, 6, 7]}, steps: {shell: 'true'}}");
    let list = |options: &str| sandbox.stressctl(&format!("list c.yaml {options}")).exits(0).stdout;
    let shards = [1, 2, 3].map(|index| list(&format!("--shard {index}/3")));
    assert_eq!(shards.each_ref().map(|shard| shard.lines().count()), [3, 2, 2]);
    assert_eq!(shards.concat().lines().collect::<BTreeSet<_>>(), list("").lines().collect());
    for shard in ["2/3", "9/9"] {
        sandbox.stressctl(&format!("run c.yaml --vm hotspot --shard {shard}")).exits(0);
        assert_eq!(sandbox.results("reports/latest").json["complete"], true);
    }
}

#[test]
fn a_bad_command_exits_2_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("c.yaml", "tests: {id: t, tags: indy, steps: {shell: 'true'}}");
    let table = [
        ("c.yaml --tags indi", "no test has the tag `indi`; did you mean `indy`?"),
        ("c.yaml --tags 'indy &'", "expected a tag"),
        ("c.yaml --filter other", "no test is selected"),
        ("c.yaml --shard 3/2", "K from 1 to N"),
        ("c.yaml --timeout-factor 0", "above zero"),
        ("c.yaml --budget soon", "not a duration"),
        ("c.yaml --vm /no/such/java", "--vm /no/such/java: not"),
        ("c.yaml --out c.yaml", "is a file"),
        ("missing.yaml", "cannot read missing.yaml"),
        ("--resume", "no run to resume"),
        ("", "name a catalog"),
    ];
    for (options, cause) in table {
        sandbox.stressctl(&format!("run --vm hotspot {options}")).exits(2).says(cause);
    }
    assert!(!sandbox.path("reports").exists());
}

#[test]
fn doctor_schema_and_completions_answer() {
    let sandbox = Sandbox::new();
    sandbox.stressctl("doctor --vm hotspot").exits(0).says("Server VM").says("NUMA node");
    sandbox.stressctl("doctor --vm /bin/false").exits(2).says("cannot identify the VM /bin/false");
    sandbox.stressctl("completions zsh").exits(0).says("--rerun-failed");
    let schema: serde_json::Value = serde_json::from_str(&sandbox.stressctl("schema").exits(0).stdout).unwrap();
    assert_eq!(schema["properties"]["tests"]["anyOf"][1]["required"][0], "id");
}
