//! `bench:`. The harness runs on both real VMs; statistics and verdicts are shown on one whose scores are scripted.

mod annotated;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, fixture};

/// `run` for the scripted catalog.
pub fn scripted(options: &str) -> String {
    format!("run '{}' --vm 'one={}' {options}", fixture("bench/scripted.yaml"), fixture("bench/scripted-vm"))
}

fn bounds(sandbox: &Sandbox, run: &str) -> Vec<Value> {
    sandbox.results(run).tests().iter().map(|test| test["bench"]["bounds"][0]["verdict"].clone()).collect()
}

#[test]
fn the_harness_follows_jmhs_stages_on_both_vms() {
    let sandbox = Sandbox::new();
    let catalog = fixture("bench/harness.yaml");
    sandbox.stressctl(&format!("run '{catalog}' --vm hotspot --vm vm-worker --out out")).exits(1).says("ms/op");
    let results = sandbox.results("out");
    results.assert_verdicts_match_summaries();
    assert!(results.tests().iter().all(|test| test["launch"] == "cold"));
    let with_id = |id: &'static str| results.tests().iter().filter(move |test| test["id"] == id);
    for test in with_id("stages") {
        let stdout = results.read(&test["stdout"]);
        let stages: Vec<_> = stdout.lines().filter_map(|line| line.strip_prefix("> ")).collect();
        let fork = format!("trial 5 MILLISECONDS unset,thread,thread,{}end,", "iteration,done,done,".repeat(3));
        assert_eq!(stages.join(",") + ",", fork.repeat(2));
        let forks = test["bench"]["forks"].as_array().unwrap();
        let lengths = |phase: &str| Vec::from_iter(forks.iter().map(|fork| fork[phase].as_array().unwrap().len()));
        assert_eq!([lengths("warmup"), lengths("measurement")], [[1, 1], [2, 2]]);
        // A sleep may take any time longer than it was asked to, so only this side is certain.
        assert!(test["bench"]["percentiles"]["0.0"].as_f64().unwrap() > 4.0, "{}", test["bench"]);
    }
    for test in with_id("throughput") {
        assert!(results.read(&test["stdout"]).contains("MILLISECONDS a=b c\n"));
        assert_eq!(test["bench"]["unit"], "ops/s");
        assert!((0.001..250.0).contains(&test["bench"]["score"].as_f64().unwrap()), "{}", test["bench"]);
    }
    assert!(with_id("throws").all(|test| test["bench"].is_null()));
}

#[test]
fn scores_are_reported_as_jmh_does_and_a_bound_fails_only_when_it_is_shown_to() {
    let sandbox = Sandbox::new();
    sandbox.stressctl(&scripted("--out out")).exits(1).says("within 2 times scripted/base[cost=1000]: exceeded");
    assert_eq!(sandbox.results("out").statuses(), "base:passed grid:passed grid:failed noisy:passed");
    assert_eq!(bounds(&sandbox, "out"), [Value::Null, json!("holds"), json!("exceeded"), json!("inconclusive")]);
    assert!(sandbox.read("out/junit.xml").contains(r#"<failure type="failed" message="within 2 times"#));
    assert!(sandbox.read("out/summary.md").contains("base[cost=1000]@one` 1002 ± 3.97 us/op"));

    let jmh: Value = serde_json::from_str(&sandbox.read("out/jmh.json")).unwrap();
    let (first, metric) = (&jmh[0], &jmh[0]["primaryMetric"]);
    let fields = ["benchmark", "mode", "forks", "measurementTime"].map(|field| first[field].clone());
    assert_eq!(json!(fields), json!(["fixture.Subjects.run", "avgt", 3, "1 s"]));
    assert_eq!(first["params"], json!({"cost": "1000", "@test": "base"}));
    assert_eq!(metric["rawData"], json!([[1000.0, 1002.0], [1001.0, 1003.0], [1002.0, 1004.0]]));
    assert_eq!([&metric["score"], &metric["scorePercentiles"]["100.0"]], [1002.0, 1004.0]);
    assert!((metric["scoreConfidence"][1].as_f64().unwrap() - 1005.966).abs() < 0.01);

    sandbox.stressctl("repro out 'scripted/grid[cost=3000]'").exits(1).says(": exceeded");
    sandbox.stressctl("run --rerun-failed out --out again").exits(1);
    assert_eq!(sandbox.results("again").statuses(), "base:passed grid:failed");
}

#[test]
fn a_bound_is_judged_once_shards_are_merged_or_a_run_is_resumed() {
    let sandbox = Sandbox::new();
    sandbox.stressctl(&scripted("--shard 1/3 --out a")).exits(0);
    sandbox.stressctl(&scripted("--shard 2/3 --out b")).exits(0);
    sandbox.stressctl(&scripted("--shard 3/3 --out c")).exits(0).says("unchecked");
    sandbox.stressctl("merge a b --out part").exits(4).says("shard 3/3 is missing");
    sandbox.stressctl("merge part c --out whole").exits(1).says(": exceeded");
    sandbox.stressctl("run --resume --out part --forks 4").exits(2).says("other options for benchmarks");
    sandbox.stressctl("run --resume --out part").exits(1).says(": exceeded");
    let sorted = |run| {
        let mut verdicts = Vec::from_iter(bounds(&sandbox, run).iter().map(Value::to_string));
        verdicts.sort();
        verdicts.concat()
    };
    assert_eq!([sorted("part"), sorted("whole")], [r#""exceeded""holds""inconclusive"null"#; 2]);
}

#[test]
fn compare_tells_runs_and_cells_apart_by_their_forks() {
    let sandbox = Sandbox::new();
    let chosen = "--filter base --filter noisy";
    sandbox.stressctl(&scripted(&format!("{chosen} --out old"))).exits(0);
    let other_vm = format!("{chosen} --vm 'two={}'", fixture("bench/scripted-vm"));
    let mut slower = sandbox.command(&scripted(&format!("{other_vm} --out new")));
    assert!(slower.env("SCALE", "2").output().unwrap().status.success());
    let verdicts = |line: &str, status| {
        let json: Value = serde_json::from_str(&sandbox.stressctl(line).exits(status).stdout).unwrap();
        Value::from_iter(json["benchmarks"].as_array().unwrap().iter().map(|pair| pair["verdict"].clone()))
    };
    assert_eq!(verdicts("compare old new --json", 0), json!(["slower", "inconclusive"]));
    assert_eq!(verdicts("compare old new --json --fail-on-slower", 1), json!(["slower", "inconclusive"]));
    assert_eq!(verdicts("compare new --cells one two --json --fail-on-slower", 0), json!(["same", "inconclusive"]));
    sandbox.stressctl("compare new old --cells two one").exits(0).says("2002 us/op -> 1002 us/op: faster, at 0.500");
    sandbox.stressctl("compare new --cells one twos").exits(2).says("did you mean `two`");
    sandbox.stressctl("compare new").exits(2);

    sandbox.stressctl(&scripted("--filter base --forks 1 --param cost=1000,9000 --out single")).exits(0);
    sandbox.stressctl(&scripted("--filter base --param cost=7 --out unrelated")).exits(0);
    sandbox.stressctl("compare single unrelated --fail-on-slower").exits(4).says("has nothing to judge");
    sandbox.stressctl("compare single unrelated --fail-on-slower --allow-incomplete").exits(0);
    assert_eq!(sandbox.results("single").tests()[1]["bench"]["score"], 9001.0);
    sandbox.stressctl("compare old single").exits(0).says("an interval needs two forks");
}

#[test]
fn a_mistake_in_a_benchmark_is_named_before_anything_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("A.java", "");
    let table = [
        ("bench: {fork: 1}", "did you mean `forks`"),
        ("bench: {forks: 0}", "from 1 to 1000, found `0`"),
        ("bench: {warmup: {time: 0}}", "at least 1 ms"),
        ("bench: {mode: fast}", "avgt (average time), thrpt"),
        ("bench: {}, args: x", "takes no `args`"),
        ("bench: {}, resources: {exclusive: false}", "always exclusive"),
        ("bench: {params: {n: 1}}, matrix: {n: 2}", "also an axis"),
        ("bench: {within: {times: 2}}", "needs `of`, `at` or both"),
        ("bench: {within: {times: 2, of: bases}}", "did you mean `base`"),
        ("bench: {within: {times: 2, of: base}}", "several values of `n`"),
        ("bench: {within: {times: 2, of: base, at: {n: 3}}}", "no combination [n=3]"),
        ("bench: {mode: thrpt, within: {times: 2, of: base, at: {n: 1}}}", "not a benchmark of the same mode"),
    ];
    for (keys, cause) in table {
        let base = "{id: base, source: A.java, bench: {params: {n: [1, 2]}}}";
        sandbox.write("c.yaml", format!("tests:\n- {base}\n- {{id: t, source: A.java, {keys}}}"));
        sandbox.stressctl("list c.yaml").exits(2).says("c.yaml:3:").says(cause);
    }
    sandbox.stressctl(&scripted("--param costs=1")).exits(2).says("did you mean `cost`");
}

#[test]
fn the_sparse_code_cache_refuses_what_it_cannot_lay_out() {
    let sandbox = Sandbox::new();
    let catalog = fixture("../../../tests/yaml/bench/code-cache.yaml");
    let table = [
        ("methods=2 --param groups=3", "2 methods cannot make 3 groups"),
        ("methods=2 --param groups=2 --param region=3000000", "no power of 2"),
        ("methods=256 --param groups=2 --param region=4096", "cannot hold 128 methods"),
        ("methods=256 --param groups=256", "256 regions of 2097152 bytes need"),
    ];
    for (number, (params, cause)) in table.into_iter().enumerate() {
        sandbox.stressctl(&format!("run '{catalog}' --param {params} --out {number}")).exits(1).says(cause);
    }
}
