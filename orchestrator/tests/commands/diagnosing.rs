//! What a hunt makes of its findings, how it steers, and its corpus.

use serde_json::{Value, json};

use crate::hunting::{AT_LEVEL4, HUNT, findings, pretend, verdicts};
use crate::sandbox::{Sandbox, fixture};

const FLAGS: &str = "bool UseSuperWord = true {C2 product}\nbool DoEscapeAnalysis = true {C2 product}\n\
                     bool Inline = true {product}\nbool StressNovelty = false {C2 diagnostic}\n\
                     uint StressSeed = 0 {C2 diagnostic}\nbool PrintOptimizations = false {diagnostic}\n";

/// Its first program needs an intrinsic to fail, and the others vectorization. Without inlining none fails.
fn two_bugs(sandbox: &Sandbox) {
    let fault = format!(
        r#"[[ -e $BOX/first ]] || echo "$1" >"$BOX/first"
        has -XX:+PrintOptimizations && echo "optimized $1::test intrinsic:_abs intrinsic:_hash intrinsic:_min"
        {AT_LEVEL4} && ! has -XX:-Inline || return 0
        if [[ $1 == "$(<"$BOX/first")" ]]; then has -XX:DisableIntrinsic=_hash || sum=2; else has -XX:-UseSuperWord || sum=2; fi"#
    );
    pretend(sandbox, "vm", &fault);
    sandbox.write("vm.flags", FLAGS);
}

#[test]
fn findings_are_grouped_by_culprit_and_known_ones_are_passed_over() {
    let sandbox = Sandbox::new();
    two_bugs(&sandbox);
    sandbox
        .stressctl(HUNT)
        .exits(1)
        .says("1  wrong result, culprit _hash")
        .says("2  wrong result, culprit UseSuperWord");
    let results = sandbox.results("run");
    let culprits: Vec<_> = findings(&results).iter().map(|it| json!([it["culprit"], it["remedy"]])).collect();
    assert!(culprits.contains(&json!(["_hash", "with -XX:DisableIntrinsic=_hash"])), "{culprits:?}");

    sandbox.write("known.txt", "\u{feff}# Reported\r\n\r\n UseSuperWord \r\n");
    let line = HUNT.replace("--out run", "--out second --known known.txt");
    sandbox.stressctl(&line).exits(1).says("1 finding, and 2 known");
    assert_eq!(verdicts(&sandbox.results("second")), ["failed wrong result, culprit _hash"]);
    let line = HUNT.replace("--out run", "--out third --known run/results.json");
    sandbox.stressctl(&line).exits(0).says("0 findings, and 3 known");
    sandbox.stressctl("hunt --vm ./vm --known missing").exits(2).says("cannot read missing");
}

#[test]
fn a_failure_of_two_runs_in_three_gets_its_culprit() {
    let sandbox = Sandbox::new();
    let fault = format!("if {AT_LEVEL4} && ! has -XX:-DoEscapeAnalysis && (($(count runs) % 3)); then sum=2; fi");
    pretend(&sandbox, "vm", &fault);
    sandbox.write("vm.flags", FLAGS);
    sandbox.stressctl(&HUNT.replace("--batch 3", "--batch 1")).exits(1).says("culprit DoEscapeAnalysis");
}

#[test]
fn the_first_of_a_group_is_reduced_and_tried_on_each_build() {
    let sandbox = Sandbox::new();
    pretend(&sandbox, "vm", &format!("if {AT_LEVEL4} && mentions test; then sum=2; fi"));
    pretend(&sandbox, "mended", ":");
    let line = HUNT.replace("--no-reduce", "--vm ./mended").replace("--batch 3", "--batch 2");
    sandbox.stressctl(&line).exits(1).says("/scratch/reduced/Hunt");
    let results = sandbox.results("run");
    let all = findings(&results);
    assert!(all.len() == 2 && all.iter().all(|finding| finding.get("culprit") == Some(&Value::Null)));
    let [first] = Vec::from_iter(all.into_iter().filter(|it| it["reduced_source"].is_string()))[..] else { panic!() };
    let source = first["reduced_source"].as_str().unwrap();
    assert!(source.lines().count() < 30 && source.contains("@run main/othervm"), "{source}");
    let builds: Vec<_> =
        first["builds"].as_array().unwrap().iter().map(|it| json!([it["cell"], it["fails"]])).collect();
    assert_eq!(builds, [json!(["vm", true]), json!(["mended", false])]);
    assert!(sandbox.read("run/details/0.js").contains(&first["reduced_source"].to_string()));
}

#[test]
fn a_stress_flag_that_the_vm_lists_is_sampled_and_can_be_the_culprit() {
    let sandbox = Sandbox::new();
    pretend(&sandbox, "vm", "if has -XX:+StressNovelty && [[ $words == *-XX:StressSeed=* ]]; then sum=2; fi");
    sandbox.write("vm.flags", FLAGS);
    let line = HUNT.replace("level1", "stress").replace("--batch 3 --rounds 1", "--batch 1 --rounds 20 --fail-fast");
    sandbox.stressctl(&line).exits(1).says("wrong result, culprit StressNovelty");
}

#[test]
fn only_a_program_that_makes_the_compiler_do_something_new_gets_variants() {
    let sandbox = Sandbox::new();
    let fault = r#"has -XX:+PrintOptimizations || return 0
        echo "$1" >>"$BOX/programs"
        if [[ $(count compiled) == 3 ]]; then echo "optimized $1::test pass:Old pass:New"; fi"#;
    pretend(&sandbox, "vm", fault);
    sandbox.write("vm.flags", FLAGS);
    let line = HUNT.replace("--batch 3 --rounds 1", "--batch 4 --rounds 2 -j1");
    sandbox.stressctl(&line).exits(0).says("8 programs").says("1 variant");
    let seeds: Vec<u64> =
        sandbox.read("programs").lines().map(|class| class["Hunt".len()..].parse().unwrap()).collect();
    assert_eq!((seeds.len(), seeds[8] % hunt_program::FAMILIES), (9, seeds[2]));
}

#[test]
fn a_mutant_of_the_corpus_can_be_a_finding_and_a_file_that_does_not_compile_is_left_out() {
    let sandbox = Sandbox::new();
    pretend(&sandbox, "vm", &format!("if {AT_LEVEL4} && mentions Ledger; then sum=2; fi"));
    sandbox.write("corpus/Broken.java", "class Broken { public static void main(String[] args) { missing(); } }");
    sandbox.write("corpus/Ledger.java", std::fs::read_to_string(fixture("corpus/Ledger.java")).unwrap());
    let line = HUNT.replace("--batch 3 --rounds 1", "--batch 1 --rounds 6 -j1 --corpus corpus");
    sandbox.stressctl(&line).exits(1).says("5 mutants");
    let results = sandbox.results("run");
    assert!(findings(&results).iter().all(|it| it["summary"].as_str().unwrap().contains("corpus/Ledger.java")));
    assert_eq!(sandbox.read("run/journal.jsonl").matches("Broken.java is left out of the corpus").count(), 1);
    let reduced = sandbox.stressctl(&format!("reduce run {}", findings(&results)[0]["name"])).exits(0).stdout;
    assert!(reduced.contains("class Ledger") && !reduced.contains("balances"), "{reduced}");

    sandbox.write("clock/Clock.java", "class Clock { public static void main(String[] a) { System.nanoTime(); } }");
    sandbox.stressctl("hunt --vm ./vm --corpus clock").exits(2).says("it uses nanoTime");
}
