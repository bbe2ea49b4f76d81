//! jtreg suites. Each test in `tests/fixtures/jtreg` has the verdict that it must get as its summary.

mod command;
mod compiling;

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

#[test]
fn a_module_that_requires_testng_resolves_when_a_class_outside_it_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("suite/TEST.ROOT", "");
    sandbox.write("suite/named/module-info.java", "module named { requires org.testng; }");
    let check = r#"org.testng.Assert.assertTrue(ModuleLayer.boot().findModule("named").isPresent());"#;
    let class = format!("public class T {{ @org.testng.annotations.Test public void resolves() {{ {check} }} }}");
    sandbox.write("suite/T.java", format!("/* @test\n@build named/*\n@run testng T */ {class}"));
    sandbox.stressctl("run suite --vm hotspot --out run").exits(0);
}

#[test]
fn testng_stays_on_the_class_path_of_a_test_that_has_packages_beside_its_modules() {
    let sandbox = Sandbox::new();
    sandbox.write("suite/TEST.ROOT", "");
    sandbox.write("suite/named/module-info.java", "module named {}");
    sandbox.write("suite/plain/Helper.java", "package plain; class Helper {}");
    let check = r#"org.testng.Assert.assertTrue(ModuleLayer.boot().findModule("org.testng").isEmpty());"#;
    let class = format!("public class T {{ @org.testng.annotations.Test public void resolves() {{ {check} }} }}");
    sandbox.write("suite/T.java", format!("/* @test\n@build named/*\n@run testng T */ {class}"));
    sandbox.stressctl("run suite --vm hotspot --out run").exits(0);
}

#[track_caller]
fn check_verdicts(paths: &str, count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    let flags = "--vm-flag -Dfrom.cell=yes --vm-flag -Xmx96m --vm-flag -XX:TieredStopAtLevel=1";
    sandbox.stressctl(&format!("run {paths} --vm hotspot {flags} --out run")).exits(1);
    let results = sandbox.results("run");
    results.assert_verdicts_match_summaries();
    assert_eq!(results.tests().len(), count);
    sandbox
}

#[test]
fn programs_end_by_jtregs_protocol() {
    check_verdicts(&in_suite("/verdicts"), 21);
}

#[test]
fn tests_are_built_and_launched_as_by_jtreg() {
    check_verdicts(&in_suite(":building"), 21);
}

#[test]
#[cfg(feature = "jtreg-tests")]
fn testng_junit_and_asmtools_work() {
    let sandbox = check_verdicts(&in_suite("/tools"), 11);
    let results = sandbox.results("run");
    assert_eq!(methods(results.test("tools/Masked.java")), "asksForASkip:failed fails:failed passes:passed");
    assert_eq!(methods(results.test("tools/mixed/Mixed.java")), "seesTheLibrary:passed");
    let test = results.test("tools/Methods.java");
    assert_eq!(methods(test), "asksForASkip:failed disabled:skipped isOne:failed writesToScratch:passed");
    let is_one = &test["methods"][2];
    assert_eq!((&is_one["invocations"], &is_one["failures"]), (&3.into(), &1.into()));
    assert!(is_one["reason"].as_str().unwrap().starts_with("[2] 2: org.opentest4j.AssertionFailedError"), "{is_one}");

    let xml = sandbox.read("run/junit.xml");
    assert!(xml.contains(r#"<testcase name="suite/tools/Methods.java?isOne@hotspot" classname="suite.tools.Methods""#));
    assert!(xml.contains(r#"<skipped message="for &lt;now&gt;"/>"#));
    assert!(xml.contains(&format!(r#"<testsuites name="stressctl" tests="{}""#, xml.matches("<testcase ").count())));
}

/// `name:status` of each method, joined by spaces.
#[cfg(feature = "jtreg-tests")]
fn methods(test: &serde_json::Value) -> String {
    let show = |method: &serde_json::Value| format!("{}:{}", method["name"], method["status"]).replace('"', "");
    test["methods"].as_array().unwrap().iter().map(show).collect::<Vec<_>>().join(" ")
}

#[test]
#[cfg(feature = "jtreg-tests")]
fn a_query_runs_one_method() {
    let sandbox = Sandbox::new();
    let paths = ["/tools/Masked.java?passes", "/tools/Methods.java?isOne", "/tools/WithTestNg.java#passes?absent"];
    sandbox.stressctl(&format!("run {} --vm hotspot --out run", paths.map(in_suite).join(" "))).exits(1);
    let results = sandbox.results("run");
    assert_eq!(
        results.statuses(),
        "tools/Masked.java:passed tools/Methods.java:failed tools/WithTestNg.java#passes:failed"
    );
    assert_eq!(methods(results.test("tools/Methods.java")), "isOne:failed");
    let details = sandbox.read("run/details/0.js");
    assert!(details.contains("tools/Methods.java?isOne' --filter"), "the page's command runs every method: {details}");

    let twice = ["/tools/Masked.java?passes", "/tools/Masked.java?fails"].map(in_suite).join(" ");
    sandbox.stressctl(&format!("list {twice} --vm hotspot")).exits(2).says("is named twice");
}

#[test]
fn a_suites_own_files_are_read_as_by_jtreg() {
    let sandbox = Sandbox::new();
    let list = |options: &str| sandbox.stressctl(&format!("list suite --vm hotspot {options}"));
    one_test(&sandbox, "@library /test/lib", "");
    sandbox.write("suite/TEST.ROOT", "requiredVersion=99+1\nexternal.lib.roots=/roots");
    list("").exits(2).says("has requiredVersion=99+1, and stressctl follows jtreg 8");
    let [first, second] = ["suite/test/lib", "suite/roots/test/lib"].map(|path| sandbox.path(path));
    list("--jtreg-version 99+1").says(&format!("it was sought at {}, {}", first.display(), second.display()));

    one_test(&sandbox, "", "");
    sandbox.write("suite/TEST.ROOT", "disallowedActions=applet, main");
    list("").says("`disallowedActions` forbids `main` here");

    one_test(&sandbox, "", "");
    let release = stressctl::catalog::properties::simple_kernel_version();
    let platforms = ["linux", "Linux-x64", &format!("linux-{release}"), "windows-all,generic-all", "linux-0.1", "mac"];
    for (number, platform) in platforms.iter().enumerate() {
        sandbox.write("suite/ProblemList.txt", format!("T.java 1234567 {platform}"));
        let ran = list("").exits(0);
        assert_eq!(ran.stdout.contains("known problem"), number < 4, "{platform}");
        assert!(!ran.stderr.contains("matches nothing"), "{platform}");
    }
}

#[test]
fn a_suite_can_ask_for_more_output_and_for_preview_features() {
    let sandbox = Sandbox::new();
    let chatter = r#"System.out.print("-".repeat(1 << 20) + "NEEDLE" + "-".repeat(1 << 20));"#;
    one_test(&sandbox, "@library lib\n@build Lib\n@run main T", &format!("Lib.of(args); {chatter}"));
    sandbox.write("suite/TEST.ROOT", "maxOutputSize=3000000");
    sandbox.write("suite/lib/LIBRARY.properties", "\u{feff}enablePreview=true\r\n");
    let pattern_switch = "switch (any) { case String text -> {} default -> {} }";
    sandbox.write("suite/lib/Lib.java", format!("class Lib {{ static void of(Object any) {{ {pattern_switch} }} }}"));
    sandbox.stressctl("run suite --vm hotspot --out run").exits(0);
    let results = sandbox.results("run");
    assert!(results.read(&results.test("T.java")["stdout"]).contains("NEEDLE"));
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
        ("@run junit T word", "T.java:2: `junit` takes no argument after the class"),
        ("@compile -d . T.java", "T.java:2: `compile` chooses the class folder itself"),
        ("@run main T ${test.nativepath}", "T.java:2: `${test.nativepath}` has no value"),
        ("@library ${java.home}/lib/none.jar", "T.java:1: there is no library /"),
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
fn status_0_is_a_pass_only_after_main_has_returned() {
    let sandbox = Sandbox::new();
    let body = r#"new Thread(() -> { while (true) java.util.concurrent.locks.LockSupport.park(); }).start();
        if (args.length > 0) System.exit(0);"#;
    one_test(&sandbox, "@run main T\n*/ /* @test\n@run main T exits\n*/ /* @test\n@run main/fail T\n", body);
    for jdk in crate::jdks::every_jdk() {
        let run = format!("run-{}", jdk.release());
        sandbox.stressctl(&format!("run suite --vm hotspot --jdk '{}' --out {run}", jdk.home.display())).exits(1);
        assert_eq!(sandbox.results(&run).statuses(), "T.java#id0:passed T.java#id1:failed T.java#id2:failed");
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
    let tags = "@ignore for now\n@run main T";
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
