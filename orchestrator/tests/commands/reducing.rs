//! `reduce`, for a hunt's findings, catalogs and jtreg suites.

use nix::sys::signal::Signal;
use stressctl::process::{shell_word, text};
use stressctl::vm::JdkChoice;

use crate::benchmarks::scripted;
use crate::hunting::{AT_LEVEL4, HUNT, findings, pretend};
use crate::sandbox::{Ran, Sandbox, fixture, wait_until};

/// Fails in one way with the property `culprit`, and in another without `needed`.
const SUBJECT: &str = r#"
public class Subject {
    static int hot(int x) { return x * x + 1; }
    static int warm(int x) { return x * 3 - x / 7; }
    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) warm(hot(i));
        if (Boolean.getBoolean("culprit")) throw new IllegalStateException();
        if (!Boolean.getBoolean("needed")) throw new UnsupportedOperationException();
    }
}
"#;

/// Hunts on `./vm`, and returns the command that reduces the first finding.
fn find(sandbox: &Sandbox) -> String {
    sandbox.stressctl(&HUNT.replace("--batch 3", "--batch 1")).exits(1);
    format!("reduce run {} --out case", findings(&sandbox.results("run"))[0]["name"])
}

#[test]
fn a_finding_shrinks_to_its_cause_and_is_written_in_both_formats() {
    let sandbox = Sandbox::new();
    let fault = format!(
        r#"has -XX:+PrintCompilation && for name in first second third; do echo "  1  1  b  4  $1::$name (9 bytes)"; done
        [[ $words == *::second* || $words == *'Hunt*::*'* || $words != *compileonly* ]] || return 0
        if {AT_LEVEL4} && mentions test; then sum=2; fi"#
    );
    pretend(&sandbox, "vm", &fault);
    let ran = sandbox.stressctl(&find(&sandbox)).exits(0).says("Down to");
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    let class = ran.stdout.split("public class ").nth(1).unwrap().split(' ').next().unwrap();
    assert_eq!(ran.stdout, sandbox.read(&format!("case/jtreg/{class}.java")));
    assert!(ran.stdout.lines().count() < 25 && ran.stdout.contains("static long test"), "{}", ran.stdout);
    let flags = format!("-XX:-UseOnStackReplacement -XX:CompileCommand=compileonly,{class}::second");
    assert!(ran.stdout.contains(&format!("@run main/othervm/timeout=10 {flags} {class} 1\n")), "{}", ran.stdout);
    sandbox.stressctl("run case/catalog.yaml --vm ./vm").exits(1).says("2, not 1");
}

#[test]
fn a_stopped_reduction_keeps_its_best_case() {
    let sandbox = Sandbox::new();
    let fault = format!(
        r#"if [[ -e $BOX/reducing && $(count runs) == 20 ]]; then echo $$ >"$BOX/pids"; exec sleep 600; fi
        if {AT_LEVEL4}; then sum=2; fi"#
    );
    pretend(&sandbox, "vm", &fault);
    let line = find(&sandbox);
    sandbox.write("reducing", "");
    let runner = sandbox.start(&line, "log");
    wait_until(|| sandbox.read("pids").ends_with('\n'));
    let ran = runner.signal(Signal::SIGINT).exits(130).says("It may not be minimal");
    assert!(!sandbox.has_survivors() && sandbox.read("log").contains("Down to"));
    assert!(ran.stdout.contains("public class Hunt") && sandbox.read("case/catalog.yaml").contains("main:"));
    sandbox.stressctl(&line).exits(2).says("not an empty folder");
}

#[test]
fn a_flaky_failure_is_given_trials_and_its_first_bad_build_is_found() {
    let sandbox = Sandbox::new();
    let flaky = "if has -Dculprit && (($(count runs) % 3 == 1)); then sum=2; fi";
    let builds = [":", ":", "exit 3", ":", flaky, flaky, flaky];
    builds.iter().enumerate().for_each(|(number, fault)| pretend(&sandbox, &format!("b{number}"), fault));
    sandbox.write("Subject.java", SUBJECT);
    sandbox.write(
        "c.yaml",
        "tests: [{id: t, source: Subject.java, args: 1, flags: -Da -Db -Dculprit -Dc}, {id: u, source: Subject.java}]",
    );
    sandbox.stressctl("run c.yaml --vm ./b6 --out run").exits(1);
    let ran = sandbox.stressctl("reduce run t --builds ./b0 ./b1 ./b2 ./b3 ./b4 ./b5 ./b6").exits(0);
    ran.says("It failed 5 times of 15, so each case gets 8 trials")
        .says("# The first bad build is ./b4, and the last good one ./b3\n")
        .says("flags: [\"-Dculprit\"]\n");
    sandbox.stressctl("reduce run t --builds ./b1,./b2,./b4").exits(0).says("these fail in another way: ./b2");
    sandbox.stressctl("reduce run t --builds ./b4,./b0").exits(0).says("no first bad build: ./b0 is good");
    sandbox.stressctl("reduce run u").exits(2).says("did not fail in run");

    sandbox.write("b6.fault", "fault() { :; }");
    let ran = sandbox.stressctl("reduce run t --trials 4").exits(1).says("did not fail again in that way in 4 runs");
    assert_eq!(ran.stdout, "");
}

#[test]
fn the_first_bad_commit_is_found_in_a_clone() {
    let sandbox = Sandbox::new();
    let shell = |line: &str| Ran::from(sandbox.program("sh").args(["-c", line]).output().unwrap()).exits(0).stdout;
    let (build, java) = ("sh -n vm.sh && install vm.sh vm", text(JdkChoice::default().java().unwrap()));
    shell("git init -q repo");
    for (number, is_bad) in ["false", "false", "(", "false", "true", "(", "true", "true"].iter().enumerate() {
        let launch = format!("exec {} -Xint -Dneeded=true -Dculprit={is_bad} \"$@\"", shell_word(&java));
        sandbox.write("repo/vm.sh", format!("#!/bin/sh\n{launch}\n"));
        let commit = "git -c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -q --allow-empty";
        shell(&format!("cd repo && git add vm.sh && {commit} -m c{number} && git tag c{number}"));
    }
    shell(&format!("cd repo && {build} && echo '# uncommitted' >>vm.sh"));
    sandbox.write("Subject.java", SUBJECT);
    sandbox.write("c.yaml", "tests: [{id: t, source: Subject.java}]");
    sandbox.stressctl("run c.yaml --vm repo/vm --out run").exits(1);
    let state = || shell("cd repo && git status --porcelain=v2 --branch && git for-each-ref && cat vm.sh");
    let before = state();

    let reduce = |range: &str, build: &str| {
        sandbox.stressctl(&format!("reduce run t --trials 1 --repo repo {range} --build-command {}", shell_word(build)))
    };
    let found = reduce("--good c0", build).exits(0).stdout;
    assert!(
        found.lines().any(|line| line.starts_with("# The first bad commit is ") && line.ends_with("(c4)")),
        "{found}"
    );
    let unsure = reduce("--good c1 --bad c4", &format!("{build} && [ $(git describe --tags) != c3 ]")).exits(0).stdout;
    assert!(["is among", "(c2)", "(c3)", "(c4)"].iter().all(|part| unsure.contains(part)), "{unsure}");
    reduce("--good c4", build).exits(0).says("(c4) is bad").says("There is no first bad commit");
    reduce("--good c0", "echo no compiler; false").exits(3).says("no compiler").says("(c7) cannot be tested");
    reduce("--good c9", build).exits(2).says("has no commit `c9`");
    reduce("--good c6 --bad c1", build).exits(2).says("not an ancestor");
    assert_eq!(state(), before);
}

#[test]
fn a_jtreg_test_keeps_only_the_flags_of_its_own_failure() {
    let sandbox = Sandbox::new();
    sandbox.write("suite/TEST.ROOT", "");
    let tags = "/* @test\n * @run main/othervm -Dneeded=true --add-opens java.base/java.io=ALL-UNNAMED Subject\n */";
    sandbox.write("suite/Subject.java", format!("{tags}{SUBJECT}"));
    sandbox.stressctl("run suite --vm-flag -Dculprit=true --vm-flag -Xss2m --out run").exits(1);
    let ran = sandbox.stressctl("reduce run Subject.java --out case").exits(0).says("flags: [\"-Dculprit=true\"]\n");
    assert!(ran.stdout.starts_with(['#', 't']) && !ran.stderr.contains("warning"), "{}", ran.stderr);
    sandbox.stressctl("run case/jtreg/ReducedTest.java case/catalog.yaml").exits(1).says("2 failed");
}

#[test]
fn a_catalogs_own_sources_are_found_in_both_formats() {
    let sandbox = Sandbox::new();
    sandbox.write("Main.java", "package a.b; public class Main { public static void main(String[] c) { Part.go(); } }");
    sandbox.write("Part.java", "package a.b; class Part { static void go() { throw new ArithmeticException(); } }");
    sandbox.write("c.yaml", "tests: [{id: throws, source: [Main.java, Part.java], main: a.b.Main}]");
    sandbox.stressctl("run c.yaml --vm hotspot --out out").exits(1);
    let reduced = sandbox.stressctl("reduce out throws --out case").exits(0);
    assert!(!reduced.stderr.contains("needs more work"), "{}", reduced.stderr);
    sandbox.stressctl("run case/jtreg/ReducedTest.java case/catalog.yaml --vm hotspot").exits(1).says("2 failed");
}

#[test]
fn a_written_entry_keeps_what_its_failure_needs() {
    let sandbox = Sandbox::new();
    sandbox.write("data", "${word}");
    let step = r#"{shell: 'cat "${test.src}/data" "$DATA"', expect: {stdout: '[$${}word]{14}x'}}"#;
    sandbox.write("c.yaml", format!("tests: {{id: t, env: {{DATA: '${{test.src}}/data'}}, steps: {step}}}"));
    sandbox.stressctl("run c.yaml --vm hotspot --seed 5 --stress-time 1s --out out").exits(1);
    sandbox.stressctl("reduce out t --out case").exits(0).says("# It was reduced with --seed 5 --stress-time 1000ms\n");
    sandbox.stressctl("run case/catalog.yaml --vm hotspot").exits(1).says("does not match `[${}word]{14}x`");
}

#[test]
fn a_benchmark_is_reduced_to_a_benchmark_unless_it_is_only_slow() {
    let sandbox = Sandbox::new();
    let catalog = fixture("bench/harness.yaml");
    sandbox.stressctl(&format!("run '{catalog}' --vm hotspot --vm-flag -Xint --filter malformed --out out")).exits(1);
    sandbox.stressctl("reduce out malformed --trials 1 --out case").exits(0);
    sandbox.stressctl("run case/catalog.yaml --vm hotspot").exits(1).says("cannot be `big`");
    sandbox.stressctl(&scripted("--out slow")).exits(1);
    sandbox.stressctl("reduce slow 'scripted/grid[cost=3000]'").exits(2).says("only exceeds a bound");
}
