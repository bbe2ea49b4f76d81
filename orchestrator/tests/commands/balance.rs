//! What earlier nights' times and verdicts are used for: even shards, and the tests to keep an eye on.

use serde_json::json;

use crate::sandbox::Sandbox;

const RUN: &str = "run c.yaml --vm hotspot";

/// A folder whose results say that the tests `a` to `d` took these times.
fn write_times(sandbox: &Sandbox, folder: &str, times: [u32; 4]) {
    let row = |(id, time)| json!({"name": format!("c/{id}@hotspot"), "duration_ms": time, "finished": true});
    let tests: Vec<_> = "abcd".chars().zip(times).map(row).collect();
    sandbox.write(&format!("{folder}/results.json"), json!({"tests": tests}).to_string());
}

#[test]
fn durations_balance_the_shards_and_merge_notices_another_deal() {
    let sandbox = Sandbox::new();
    sandbox.write(".stressctl-root", "");
    let tests = ["a", "b", "c", "d"].map(|id| (id, format!(r#"printf {id} >>"$BOX/ran""#)));
    sandbox.shell_catalog(&tests.each_ref().map(|(id, command)| (*id, command.as_str())));
    write_times(&sandbox, "old/one", [10, 20, 4000, 30]);
    write_times(&sandbox, "old/other", [4000, 2000, 2500, 30]);
    let run_shard = |shard: &str, times: &str, out: &str| {
        sandbox.stressctl(&format!("{RUN} -j1 --shard {shard} --durations old/{times} --out {out}")).exits(0);
    };
    run_shard("1/2", "one", "first");
    run_shard("2/2", "one", "second");
    assert_eq!(sandbox.read("ran"), "cdba");
    sandbox.stressctl("merge first second --out whole").exits(0).says("4 passed");
    sandbox.stressctl("run --resume --out whole").exits(0);
    sandbox.stressctl("run --resume --out second").exits(0);
    sandbox.stressctl("merge first").exits(4).says("shard 2/2 is missing");

    run_shard("2/2", "other", "overlaps");
    sandbox.stressctl("merge first overlaps").exits(2).says("give every shard the same --durations");
    write_times(&sandbox, "old/other", [4000, 20, 10, 3995]);
    sandbox.stressctl("run --resume --out overlaps").exits(2).says("other tests");
    run_shard("2/2", "other", "leaves-a-gap");
    sandbox.stressctl("merge first leaves-a-gap").exits(4).says("some tests are in no shard");
    sandbox.stressctl(&format!("{RUN} --durations old")).exits(2).says("--durations: cannot read");
}

#[test]
fn flaky_tests_are_ranked_over_nights_that_have_been_pruned() {
    let sandbox = Sandbox::new();
    let once = r#"[ $STRESSCTL_SEED != 1 ] || [ -e "$BOX/tried" ] || { touch "$BOX/tried"; false; }"#;
    let tests = [("once", once), ("broke", "[ $STRESSCTL_SEED != 5 ]"), ("flips", "[ $((STRESSCTL_SEED % 2)) = 0 ]")];
    sandbox.shell_catalog(&tests);
    let mut said = String::new();
    for night in 1..=12 {
        said = sandbox.stressctl(&format!("{RUN} --retries 1 --seed {night}")).exits(night % 2).stdout;
        sandbox.stressctl("prune --keep 1").exits(0);
    }
    let results = sandbox.results("reports/latest");
    let name = |id: &str| &results.test(id)["name"];
    let expected = json!([
        {"name": name("flips"), "runs": 12, "flaky": 0, "flips": 11},
        {"name": name("once"), "runs": 12, "flaky": 1, "flips": 0},
    ]);
    assert_eq!(results.json["flaky_ranking"], expected);
    for report in [said, sandbox.read("reports/latest/summary.md")] {
        assert!(report.contains("flaky in 1 of 12 runs"), "{report}");
    }
}

/// A loaded machine can only make the test slower, so that it times out in place of coming close.
#[test]
fn a_test_that_is_close_to_its_timeout_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "c.yaml",
        "tests: [{id: slow, timeout: 5s, steps: {shell: sleep 3.5}}, {id: quick, steps: {shell: 'true'}}]",
    );
    let ran = sandbox.stressctl(&format!("{RUN} --out out"));
    let results = sandbox.results("out");
    assert!(results.test("quick")["near_timeout"].is_null());
    let (slow, is_named) = (results.test("slow"), ran.stdout.contains("Close to their timeout"));
    let expected = if slow["status"] == "passed" { (json!(5000.0), true) } else { (json!(null), false) };
    assert_eq!((slow["near_timeout"]["limit_ms"].clone(), is_named), expected);
    assert_eq!(sandbox.read("out/summary.md").contains("Close to their timeout (1)"), is_named);
}
