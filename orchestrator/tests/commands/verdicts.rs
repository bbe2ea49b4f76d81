//! What a run says of tests that pass, fail, skip and do not build.

use crate::sandbox::{Sandbox, fixture};

#[test]
fn each_fixture_gets_its_verdict() {
    let sandbox = Sandbox::new();
    let options = "--vm hotspot --seed 7 --stress-time 250ms --vm-flag -Dfrom.cell=yes";
    let ran = sandbox.stressctl(&format!("run '{}' {options}", fixture("yaml/verdicts.yaml"))).exits(1);
    ran.says("at fixture.Act.main(Act.java:").says("Slowest").says(": 8 passed, 7 failed, 2 error, 5 skipped");

    let results = sandbox.results("reports/latest");
    results.assert_verdicts_match_summaries();
    assert_eq!((&results.json["format"], &results.json["complete"]), (&1.into(), &true.into()));
    let first = results.test("arguments");
    assert_eq!(first["name"], "verdicts/arguments[size=1.10]@hotspot");
    assert_eq!(first["launch"], "cold");
    assert!(results.read(&first["stdout"]).starts_with("1.10|"));
    assert!(first["cpu_ms"].as_f64() > Some(0.0) && first["peak_memory_bytes"].as_u64() > Some(10 << 20));
    let signature = results.test("throws")["signature"].as_str().unwrap();
    assert!(signature.starts_with("java.lang.IllegalStateException at fixture.Act.main("), "{signature}");
}

#[test]
fn a_compile_error_is_one_tests_verdict_and_an_edit_is_rebuilt() {
    let sandbox = Sandbox::new();
    let program = |name: &str, body: &str| {
        let source = format!("public class {name} {{ public static void main(String[] a) {{ {body} }} }}");
        sandbox.write(&format!("{name}.java"), source);
    };
    sandbox.write("lib/Word.java", "class Word { static String get() { return \"old\"; } }");
    program("Good", "System.out.print(Word.get());");
    program("Bad", "int number = true;");
    sandbox.write("c.yaml", "tests: [{id: good, source: Good.java, library: lib}, {id: bad, source: Bad.java}]");
    sandbox.stressctl("run c.yaml --vm hotspot --out one").exits(1).says("does not compile: Bad.java:1: error:");
    let results = sandbox.results("one");
    assert_eq!([&results.test("good")["status"], &results.test("bad")["status"]], ["passed", "error"]);

    sandbox.write("lib/Word.java", "class Word { static String get() { return \"new\"; } }");
    sandbox.stressctl("run c.yaml --vm hotspot --out two --filter good").exits(0);
    let results = sandbox.results("two");
    assert_eq!(results.read(&results.test("good")["stdout"]), "new");
}
