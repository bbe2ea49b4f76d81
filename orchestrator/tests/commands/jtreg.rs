//! jtreg suites. Each test in `tests/fixtures/jtreg` has the verdict that it must get as its summary.

use std::os::unix::fs::PermissionsExt;

use crate::sandbox::{Ran, Sandbox, fixture};

fn in_suite(path: &str) -> String {
    format!("'{}{path}'", fixture("jtreg/suite"))
}

/// The ids that `list` printed.
fn ids(ran: &Ran) -> Vec<&str> {
    ran.stdout.lines().map(|line| line.split('@').next().unwrap().strip_prefix("suite/").unwrap()).collect()
}

/// Writes a suite with one test, `T.java`.
fn one_test(sandbox: &Sandbox, tags: &str, body: &str) {
    sandbox.write("suite/TEST.ROOT", "\u{feff}requiredVersion=7+1\r\n");
    let main = format!("public static void main(String[] args) throws Exception {{ {body} }}");
    sandbox.write("suite/T.java", format!("/* @test\r\n{tags} */ public class T {{ {main} }}"));
}

#[track_caller]
fn check_verdicts(paths: &str, count: usize) {
    let sandbox = Sandbox::new();
    let flags = "--vm-flag -Dfrom.cell=yes --vm-flag -Xmx96m --vm-flag -XX:TieredStopAtLevel=1";
    sandbox.stressctl(&format!("run {paths} --vm hotspot {flags} --out run")).exits(1);
    let results = sandbox.results("run");
    results.assert_verdicts_match_summaries();
    assert_eq!(results.tests().len(), count);
}

#[test]
fn programs_end_by_jtregs_protocol() {
    check_verdicts(&in_suite("/verdicts"), 21);
}

#[test]
fn tests_are_built_and_launched_as_by_jtreg() {
    check_verdicts(&in_suite(":building"), 16);
}

#[test]
#[cfg(feature = "jtreg-tests")]
fn testng_junit_and_asmtools_work() {
    check_verdicts(&in_suite("/tools"), 7);
}

#[test]
fn paths_groups_keys_and_problem_lists_select() {
    let sandbox = Sandbox::new();
    let list = |options: &str| sandbox.stressctl(&format!("list --vm hotspot {options}"));
    let select = in_suite("/select");
    let ran = list(&select).exits(0);
    assert_eq!(ids(&ran), ["select/Keyed.java#id0", "select/Keyed.java#second", "select/Listed.java"]);
    ran.says("Listed.java@hotspot  (skipped: ignored: known problem in ProblemList.txt:2 7654321)")
        .says("Hidden.java:2: `@ignore` comes before `@test`")
        .says("ProblemList.txt:4: select/Gone.java matches nothing: there is no such test")
        .says("ProblemList.txt:5: select/Keyed.java matches nothing: the tests in that file are select/Keyed.java#id0,")
        .says("ProblemList.txt:6: select/Keyed.java#id0 matches nothing: `JDK-7654321` stands where a platform");

    assert_eq!(list(&format!("{select} --known-problems only")).stdout, "suite/select/Listed.java@hotspot\n");
    assert_eq!(
        ids(&list(&format!("{select} --tags 'long-running & bug1234567 & !headful'"))),
        ["select/Keyed.java#id0"]
    );
    assert_eq!(ids(&list(&in_suite("/select/Keyed.java#second"))), ["select/Keyed.java#second"]);
    assert_eq!(ids(&list(&in_suite(":unkeyed"))), ["select/Listed.java"]);
    list(&in_suite(":unkeyd")).exits(2).says("has no group `unkeyd`; did you mean `unkeyed`?");
    list(&in_suite("/select/Hidden.java")).exits(2).says("holds no jtreg test").says("comes before `@test`");
}

#[test]
fn a_malformed_tag_is_that_tests_error() {
    let sandbox = Sandbox::new();
    let table = [
        ("@libary /lib", "T.java:2: there is no tag `@libary`; did you mean `library`?"),
        ("@ignore\n@library /nowhere", "T.java:3: `@library` must come before the actions"),
        ("@library /nowhere\n@ignore", "T.java:2: there is no library `/nowhere`"),
        ("@run main T\n@run main -ea T", "T.java:3: the VM flag `-ea` needs `/othervm`"),
        ("@run main/timeout=soon T", "T.java:2: a timeout is a number of seconds"),
        ("@run driver/othervm T", "T.java:2: `driver` has no option `/othervm`"),
        ("@run main Absent", "T.java:2: no source of `Absent`"),
        ("@run main T ${test.source}", "T.java:2: `${test.source}` has no value; did you mean"),
        ("@run main T ${vm.opt.Unset}", "T.java:1: `${vm.opt.Unset}` has no value"),
        ("@run main/native T", "T.java:2: `/native` needs --native-path"),
        ("@run testng T", "T.java:2: no testng*.jar in"),
        ("@build T", "T.java:2: no action follows `@build`"),
        ("@key unheard", "T.java:2: the key `unheard` is not among"),
        ("@requires true && true", "T.java:2: in `@requires`: write `&`"),
        ("@requires vm.debug", "T.java:1: `requires` knows no `vm.debug`"),
    ];
    for (tags, cause) in table {
        one_test(&sandbox, tags, "");
        sandbox.stressctl("list . --vm hotspot --jtreg-lib .").exits(0).says("(error: /").says(cause);
    }
}

#[test]
fn a_bare_launcher_is_the_java_of_test_jdk() {
    let sandbox = Sandbox::new();
    let java = stressctl::vm::JdkChoice::default().jdk().unwrap().tool("java");
    sandbox.write("my-vm", format!("#!/bin/sh\necho \"$1\" >>\"$BOX/launches\"\nexec '{}' \"$@\"\n", java.display()));
    std::fs::set_permissions(sandbox.path("my-vm"), PermissionsExt::from_mode(0o755)).unwrap();
    let launch = r#"String jdk = System.getProperty("test.jdk");
        if (new ProcessBuilder(jdk + "/bin/java", "-version").start().waitFor() != 0) throw new Error();
        if (!new java.io.File(jdk, "bin/javac").canExecute()) throw new Error();"#;
    one_test(&sandbox, "", launch);
    sandbox.stressctl("run suite --vm ./my-vm").exits(0);
    assert_eq!(sandbox.read("launches").lines().last(), Some("-version"));
}

#[test]
fn a_suites_test_is_rebuilt_repeated_and_reproduced() {
    let sandbox = Sandbox::new();
    let tags = "@ignore for now\n@run main/native T";
    one_test(&sandbox, tags, r#"throw new Error(System.getProperty("java.library.path"));"#);
    sandbox.write("natives/libnone.so", "");
    let options = "--vm hotspot --run-ignored --native-path natives --repeat 2";
    sandbox
        .stressctl(&format!("run suite/T.java {options} --out one"))
        .exits(1)
        .says("line 3 (main T): java.lang.Error");
    let results = sandbox.results("one");
    let test = results.test("T.java");
    assert_eq!(test["name"], "suite/T.java@hotspot");
    assert!(test["reason"].as_str().unwrap().ends_with("/natives"));
    assert_eq!(test["signature"], "java.lang.Error at T.main(T.java:3)");

    let details = sandbox.read("one/details/0.js");
    let from_a_checkout = details.split(r#""rerun":"stressctl "#).nth(1).unwrap().split('"').next().unwrap();
    sandbox.stressctl(from_a_checkout).exits(1).says("line 3 (main T): java.lang.Error");

    let plain_line_passes = || {
        let line = sandbox.stressctl("repro one T.java --print").exits(0).stdout;
        sandbox.program("sh").args(["-c", &line]).output().unwrap().status.success()
    };
    assert!(!plain_line_passes());
    one_test(&sandbox, tags, "");
    assert!(plain_line_passes());
    sandbox.stressctl("run --rerun-failed one --out two").exits(0).says("1 passed");
}
