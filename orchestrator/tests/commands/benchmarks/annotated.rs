//! Sources with JMH's and jcstress's annotations, as files, in folders and in catalogs.

use serde_json::{Value, json};

use crate::sandbox::{Results, Sandbox, fixture};

const BRIEFLY: &str = "--vm hotspot --forks 1 --warmup 0 --measurement 1 --measurement-time 1ms";

fn names(results: &Results) -> Vec<&str> {
    results.tests().iter().map(|test| test["name"].as_str().unwrap().trim_end_matches("@hotspot")).collect()
}

fn benchmark(class: &str, members: &str) -> String {
    format!("import org.openjdk.jmh.annotations.*;\n@State(Scope.Thread) public class {class} {{ {members} }}")
}

#[test]
fn jmhs_stages_modes_groups_and_counters_work_on_both_vms() {
    let sandbox = Sandbox::new();
    let file = fixture("annotated/jmh/sample/Features.java");
    sandbox.stressctl(&format!("run '{file}' --vm hotspot --vm vm-worker --out out")).exits(0).says("allocates 4");
    let results = sandbox.results("out");
    let with_id = |id: &str| {
        let all = Vec::from_iter(results.tests().iter().filter(|test| test["id"] == format!("sample.Features.{id}")));
        assert!(all.len() >= 2, "{id} did not run on both");
        all
    };
    for test in with_id("Stages.run") {
        let stdout = results.read(&test["stdout"]);
        let stages = Vec::from_iter(stdout.lines().filter_map(|line| line.strip_prefix("> "))).join(",");
        let call = "before,call true true,after,";
        let iterations = format!("WARMUP of 1,{call}MEASUREMENT of 2,{call}{call}");
        assert_eq!(stages, format!("shared RED é\t= SingleShotTime,dependent,{iterations}end dependent,end shared"));
    }
    let modes = with_id("Modes.sleep");
    assert_eq!(modes.len(), 8);
    for bench in modes.iter().map(|test| &test["bench"]) {
        // A sleep may take any time longer than it was asked to, so only this side is certain.
        let score = bench["score"].as_f64().unwrap();
        assert!(if bench["mode"] == "thrpt" { score <= 0.5 } else { score >= 2.0 }, "{bench}");
    }
    let secondary = |test: &Value, name: &str| {
        let all = test["bench"]["secondary"].as_array().unwrap();
        all.iter().find(|it| it["name"] == name).unwrap_or_else(|| panic!("no {name}"))["score"].as_f64().unwrap()
    };
    for test in with_id("Teams.handOver") {
        assert_eq!(
            (&test["bench"]["threads"], secondary(test, "places"), secondary(test, "half")),
            (&json!(3), 1.0, 0.5)
        );
        let sum = secondary(test, "give") + secondary(test, "take");
        assert!((sum / test["bench"]["score"].as_f64().unwrap() - 1.0).abs() < 1e-9);
    }
    assert!(with_id("Heap.allocate").iter().all(|test| secondary(test, "gc.alloc.rate.norm") > 47.9));

    let jmh: Vec<Value> = serde_json::from_str(&sandbox.read("out/jmh.json")).unwrap();
    let sampled = jmh.iter().find(|result| result["mode"] == "sample").unwrap();
    assert_eq!(sampled["benchmark"], "sample.Features.Modes.sleep");
    assert_eq!(Vec::from_iter(sampled["params"].as_object().unwrap().keys()), ["@cell"]);
    let longest = sampled["primaryMetric"]["rawDataHistogram"][0][0].as_array().unwrap().last().unwrap();
    assert_eq!(sampled["secondaryMetrics"]["p1.00"]["score"], longest[0]);
}

#[test]
fn a_benchmark_inherits_its_settings_and_brings_the_sources_that_it_names() {
    let sandbox = Sandbox::new();
    let folder = fixture("annotated/jmh");
    sandbox.stressctl(&format!("run '{folder}' --filter '*Heir*' --vm hotspot --out out")).exits(0);
    let results = sandbox.results("out");
    assert_eq!(names(&results), ["sample.Heir.inherited[size=1]", "sample.Heir.inherited[size=2048]"]);
    let steps = results.tests()[0]["attempts"][0]["steps"].as_array().unwrap();
    assert_eq!(steps.len(), 3, "one fork warms up");
    for command in ["dontinline,sample/tools/Helper.twice", "inline,sample/base/Base.inherited"] {
        assert!(
            steps[0]["command"]["args"].as_array().unwrap().contains(&json!(format!("-XX:CompileCommand={command}")))
        );
    }
    let jmh: Value = serde_json::from_str(&sandbox.read("out/jmh.json")).unwrap();
    let fields = ["mode", "forks", "warmupIterations", "measurementTime", "params", "jvmArgs"].map(|it| &jmh[1][it]);
    assert_eq!(json!(fields), json!(["avgt", 2, 1, "2 ms", {"size": "2048"}, ["-Dorder=first", "-Dlast=${yes}"]]));
}

#[test]
fn a_catalog_wins_over_the_annotations_and_the_command_line_over_both() {
    let sandbox = Sandbox::new();
    let members = r#"@Param({"1", "2"}) int n; @Benchmark @Fork(9) public void a() {} @Benchmark public void b() {}"#;
    sandbox.write("Two.java", benchmark("Two", members));
    sandbox.write("Loose.java", benchmark("Loose", "@Benchmark public void c() {}"));
    sandbox.write(
        "c.yaml",
        "tests:\n- {id: all, source: Two.java}\n\
         - {id: one, source: Two.java, bench: {method: a, mode: ss, forks: 2, measurement: 4, params: {n: 7}}}",
    );
    sandbox.write(".stressctl-root", "");
    let listed = sandbox.stressctl("list . --vm hotspot").exits(0);
    listed.says("c/all[jmh.benchmark=b,n=2]").says("c/one[n=7]").says("Loose.c").says("6 tests");
    sandbox.stressctl("run c.yaml --filter one --vm hotspot --measurement 3 --out out").exits(0);
    let results = sandbox.results("out");
    let forks = results.test("one")["bench"]["forks"].as_array().unwrap();
    assert_eq!(Vec::from_iter(forks.iter().map(|fork| fork["measurement"].as_array().unwrap().len())), [3, 3]);
    assert_eq!(forks[0]["warmup"], json!([]), "single shots have no warm-up by default");

    for (keys, cause) in [("method: bb", "did you mean `b`"), ("params: {m: 1}", "no @Param field of the benchmark")] {
        sandbox.write("c.yaml", format!("tests:\n- {{id: t, source: Two.java, bench: {{{keys}}}}}"));
        sandbox.stressctl("list c.yaml --vm hotspot").exits(2).says("c.yaml:2:").says(cause);
    }
}

#[test]
fn what_cannot_run_is_refused_by_name_and_stops_no_other_benchmark() {
    let sandbox = Sandbox::new();
    let table = [
        ("Blank", "@Param int n; @Benchmark public void a() {}", "--param n=A,B"),
        ("Broken", "@Benchmark public void a() {", "reached end of file"),
        ("Fine", "@Benchmark public Object a() { return jdk.internal.misc.VM.initLevel(); }", ""),
        ("Launcher", r#"@Benchmark @Fork(jvm = "/x") public void a() {}"#, "@Fork(jvm"),
        ("Unknown", "@Benchmark @Fork(MANY) public void a() {}", "cannot find symbol"),
    ];
    for (class, members, _) in table {
        sandbox.write(&format!("all/{class}.java"), benchmark(class, members));
    }
    sandbox.write("all/Plain.java", "class Plain {}");
    sandbox.stressctl(&format!("run all {BRIEFLY} --out out")).exits(1);
    let results = sandbox.results("out");
    assert_eq!(results.statuses(), "Blank.a:error Broken:error Fine.a:passed Launcher.a:error Unknown:error");
    for (test, (_, _, cause)) in results.tests().iter().zip(table) {
        assert!(test["reason"].as_str().unwrap_or_default().contains(cause), "{}", test["reason"]);
    }
    sandbox.stressctl(&format!("run all/Blank.java --param n=4 {BRIEFLY} --out given")).exits(0).says("Blank.a[n=4]");
    sandbox.stressctl("list all/Broken.java --vm hotspot").exits(0).says("Broken.java does not compile");
    sandbox.stressctl("list all/Plain.java --vm hotspot").exits(2).says("needs an entry in a catalog");
}

#[test]
fn a_benchmark_finds_the_resources_of_its_project_and_jmhs_own() {
    let sandbox = Sandbox::new();
    let members = r#"@Param({"beside.txt", "/apart.txt", "/jmh-security.policy"}) String name;
        @Benchmark public String find() { return Loads.class.getResource(name).getPath(); }"#;
    sandbox.write("src/main/java/p/Loads.java", format!("package p;\r\n{}", benchmark("Loads", members)));
    sandbox.write("src/main/java/p/beside.txt", "");
    sandbox.write("src/main/resources/apart.txt", "");
    sandbox.stressctl(&format!("run src {BRIEFLY} --out out")).exits(0).says("3 passed");
}

#[test]
fn sources_that_were_saved_with_a_byte_order_mark_and_crlf_run_like_clean_ones() {
    let sandbox = Sandbox::new();
    let save = |name: &str, source: &str| sandbox.write(name, format!("\u{feff}{}", source.replace('\n', "\r\n")));
    let members = r#"@Param("é") String letter; @Benchmark public int a() { return Helper.check(letter); }"#;
    save("src/p/Saved.java", &format!("package p; // a comment\n{}", benchmark("Saved", members)));
    save(
        "src/p/Helper.java",
        "package p;\nclass Helper { static int check(String s) { return 1 / (s.length() % 2); } }",
    );
    save("src/Races.java", &std::fs::read_to_string(fixture("annotated/jcstress/Races.java")).unwrap());
    let chosen = "--filter 'p.Saved*' --filter '*Atomic' --stress-time 20ms";
    sandbox.stressctl(&format!("run src {chosen} {BRIEFLY} --out out")).exits(0).says("2 passed");
    assert_eq!(names(&sandbox.results("out")), ["races.Races.Atomic", "p.Saved.a[letter=é]"]);
}

#[test]
fn jcstress_tests_are_pinned_compiled_at_each_level_and_judged_on_both_vms() {
    let sandbox = Sandbox::new();
    let file = fixture("annotated/jcstress/Races.java");
    sandbox.stressctl(&format!("run '{file}' --vm hotspot --vm vm-worker --stress-time 300ms --out out")).exits(1);
    let results = sandbox.results("out");
    results.assert_verdicts_match_summaries();
    assert_eq!(results.tests().len(), 12);
    let with_id =
        |id: &'static str| results.tests().iter().filter(move |test| test["id"] == format!("races.Races.{id}"));
    for outcomes in with_id("Atomic").map(|test| &test["outcomes"]) {
        let seen = &outcomes["seen"][0];
        assert_eq!([&seen["id"], &seen["expect"]], ["2, 0.5, x, null", "acceptable"]);
        assert_eq!([&seen["count"], &outcomes["seen"][1]["count"]], [&outcomes["samples"], &json!(0)]);
        for levels in ["4, 4", "4, 1", "4, 0", "1, 4", "1, 1", "1, 0", "0, 4", "0, 1", "0, 0"] {
            assert!(seen["by_levels"][levels].as_u64() > Some(0), "no {levels} in {seen}");
        }
    }
    for outcomes in with_id("Pinned").map(|test| &test["outcomes"]) {
        for placement in outcomes["placements"].as_array().unwrap() {
            let id = format!("{}, {}", placement["cpus"][0], placement["cpus"][1]);
            let seen = outcomes["seen"].as_array().unwrap().iter().find(|seen| seen["id"] == id).expect("its CPUs");
            assert_eq!(seen["by_placement"][placement["name"].as_str().unwrap()], placement["samples"]);
        }
    }
}

#[test]
fn a_catalogs_jcstress_test_takes_its_flags_and_adds_up_its_rounds() {
    let sandbox = Sandbox::new();
    let file = fixture("annotated/jcstress/Races.java");
    sandbox.write(
        "c.yaml",
        json!({"tests": [{"id": "t", "source": file, "main": "races.Races$Atomic", "flags": "-Xint"}]}).to_string(),
    );
    sandbox.stressctl("run c.yaml --vm hotspot --repeat 2 --stress-time 20ms --out out").exits(0);
    let results = sandbox.results("out");
    let test = results.test("t");
    let of_round = |round: usize| test["attempts"][round]["outcomes"]["samples"].as_u64().unwrap();
    assert_eq!(test["outcomes"]["samples"], of_round(0) + of_round(1));
    assert_eq!(
        Vec::from_iter(test["outcomes"]["seen"][0]["by_levels"].as_object().unwrap().keys()),
        ["tiered", "0, 0"]
    );
}
