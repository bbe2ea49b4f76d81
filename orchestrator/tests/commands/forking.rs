//! Tests that are forked from a warm vm-worker, which `cargo test --workspace` builds beside `stressctl`.

use std::collections::HashSet;

use serde_json::json;

use crate::sandbox::{Results, Sandbox, fixture};

/// Runs with forks and without. Both runs have the same folder while they run, so the tests are given the same.
fn run_both_ways(sandbox: &Sandbox, arguments: &str) -> [Results; 2] {
    [("forked", ""), ("cold", "--no-fork")].map(|(name, option)| {
        sandbox.stressctl(&format!("run {arguments} --seed 1 --out out {option}")).says("Results: out");
        std::fs::rename(sandbox.path("out"), sandbox.path(name)).unwrap();
        sandbox.results(name)
    })
}

/// Runs `steps` as one test, so in one slot. A shell step finds that slot's templates in `$templates`.
fn run_steps(sandbox: &Sandbox, steps: &[&str], options: &str) -> Results {
    let find = r#"templates=$(for pid in $(cat /proc/$PPID/task/*/children); do [ $pid = $$ ] || echo $pid; done)"#;
    let step = |text: &&str| match text.strip_prefix("java") {
        Some(flags) => json!({"main": "fixture.Inheritance", "args": "spoil", "flags": flags}),
        None => json!({"shell": format!(r#"{find}; echo $templates >>"$BOX/pids"; {text}"#)}),
    };
    let test = json!({"id": "steps", "library": fixture("java"), "steps": steps.iter().map(step).collect::<Vec<_>>()});
    sandbox.write("c.yaml", json!({"tests": [test]}).to_string());
    sandbox.stressctl(&format!("run c.yaml --out out {options}")).exits(0);
    sandbox.results("out")
}

fn template_counts(sandbox: &Sandbox) -> Vec<usize> {
    sandbox.read("pids").lines().map(|line| line.split_whitespace().count()).collect()
}

#[test]
fn a_child_sees_what_a_new_process_would() {
    let sandbox = Sandbox::new();
    let [forked, cold] = run_both_ways(&sandbox, &format!("'{}' -j1", fixture("yaml/fork.yaml")));
    assert_eq!(forked.statuses(), cold.statuses());
    for (child, new) in forked.tests().iter().zip(cold.tests()) {
        assert_eq!((&child["launch"], &new["launch"]), (&child["tags"][0], &json!("cold")), "{}", child["id"]);
        for stream in ["stdout", "stderr"] {
            let [seen, expected] = [forked.read(&child[stream]), cold.read(&new[stream])];
            seen.lines()
                .zip(expected.lines())
                .for_each(|(seen, expected)| assert_eq!(seen, expected, "{}", child["id"]));
            assert_eq!(seen, expected, "{}", child["id"]);
        }
    }
    let own = forked.read(&forked.test("childs-own")["stdout"]);
    for line in
        ["assertions: [true, false]", "direct memory: class java.lang.OutOfMemoryError", "opens: true", "OWN=é 1"]
    {
        assert!(own.lines().any(|seen| seen == line), "no `{line}` in:\n{own}");
    }
}

#[test]
fn siblings_share_no_pid_start_time_hash_or_seed() {
    let sandbox = Sandbox::new();
    let test = json!({"id": "unique", "library": fixture("java"), "main": "fixture.Inheritance", "args": "unique"});
    sandbox.write("c.yaml", json!({"tests": [test]}).to_string());
    sandbox.stressctl("run c.yaml -j1 --vm-flag -Xint --repeat 2 --out out").exits(0);
    let results = sandbox.results("out");
    let attempts = results.test("unique")["attempts"].as_array().unwrap();
    assert!(attempts.iter().all(|attempt| attempt["launch"] == "forked"));
    let printed: String = attempts.iter().map(|attempt| results.read(&attempt["stdout"])).collect();
    assert_eq!(printed.lines().collect::<HashSet<_>>().len(), 16, "{printed}");
}

#[test]
fn a_template_is_shared_and_replaced_when_it_dies() {
    let sandbox = Sandbox::new();
    let steps = ["java", "true", "java -Da=1 -Xmx64m -ea -Xbatch", "kill -9 $templates", "java", "true"];
    let results = run_steps(&sandbox, &steps, "");
    let pids = sandbox.read("pids");
    let [first, shared, replaced] = pids.lines().collect::<Vec<_>>()[..] else { panic!("{pids}") };
    assert!(first == shared && shared != replaced, "{pids}");
    assert_eq!(template_counts(&sandbox), [1, 1, 1]);
    let attempt = &results.test("steps")["attempts"][0];
    assert!(attempt["steps"].as_array().unwrap().iter().step_by(2).all(|step| step["launch"] == "forked"));
    assert_eq!(attempt["notes"], json!([]), "a template is no leak");
    assert!(!sandbox.has_survivors());
}

#[test]
fn a_slot_keeps_four_templates_and_outlasts_a_stopped_one() {
    let sandbox = Sandbox::new();
    let different = ["java -Xss2m", "java -Xss3m", "java -Xss4m", "java -Xss5m", "java -Xss6m"];
    let stop_the_newest = r#"kill -STOP $(echo "$templates" | tail -n 1)"#;
    let results =
        run_steps(&sandbox, &[&different[..], &[stop_the_newest, "java -Xss6m", "true"]].concat(), "--pin core");
    assert_eq!(template_counts(&sandbox), [4, 4]);
    assert_eq!(results.test("steps")["attempts"][0]["steps"][6]["launch"], "forked");
    assert!(!sandbox.has_survivors());
}

#[test]
fn a_child_is_supervised_like_any_process() {
    let sandbox = Sandbox::new();
    let catalog = fixture("yaml/supervision.yaml");
    sandbox.stressctl(&format!("run '{catalog}' --filter hangs --filter hoards --filter crashes --out out")).exits(1);
    let results = sandbox.results("out");
    results.assert_verdicts_match_summaries();
    assert!(results.tests().iter().all(|test| test["launch"] == "forked"));
    let dump = results.read(&results.test("hangs")["thread_dump"]);
    assert!(dump.contains("at fixture.Act.hang(") && !dump.contains(fork_protocol::OPTION), "{dump}");
    assert!(results.read(&results.test("crashes")["crash_file"]).contains("MainWrapper fixture.Act crash"));
}

#[test]
fn the_catalogs_get_the_same_verdicts_without_forking() {
    let sandbox = Sandbox::new();
    let catalogs = ["mlvm", "compiler", "gc", "runtime"]
        .map(|area| format!("'{}'", fixture(&format!("../../../tests/yaml/{area}"))));
    // A test of a ratio of times needs the machine to itself.
    let options = "-j4 --stress-time 30ms --iteration-factor 0.05 --tags '!timing'";
    let [forked, cold] = run_both_ways(&sandbox, &format!("{} {options}", catalogs.join(" ")));
    for (child, new) in forked.tests().iter().zip(cold.tests()) {
        assert_eq!(child["status"], new["status"], "{}: {} or {}", child["name"], child["reason"], new["reason"]);
    }
    let count = |launch: &str| forked.tests().iter().filter(|test| test["launch"] == launch).count();
    assert!(count("forked") > 10 * count("cold"), "most tests are forked");
}
