//! A cell runs on the JDK that the user named, and says truthfully which that is.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use stressctl::process::{shell_word, text};
use stressctl::vm::{Jdk, JdkChoice};

use crate::sandbox::{Ran, STRESSCTL, Sandbox, fixture};

/// `scripts/test` sets it to the folders of the JDKs to test on, between colons.
const JDKS: &str = "STRESSCTL_TEST_JDKS";

const VM_WORKER_LIBRARIES: [u32; 3] = [17, 21, 25];

fn default_jdk() -> Jdk {
    JdkChoice::default().jdk().unwrap()
}

pub fn every_jdk() -> Vec<Jdk> {
    match std::env::var_os(JDKS) {
        Some(homes) => std::env::split_paths(&homes).map(|home| Jdk::at(&home, JDKS).unwrap()).collect(),
        None => vec![default_jdk()],
    }
}

fn script(sandbox: &Sandbox, name: &str, body: &str) -> PathBuf {
    sandbox.write(name, format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(sandbox.path(name), std::fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.path(name)
}

/// A launcher of the default JDK that claims the build which the file `build` holds.
fn renamed_build(sandbox: &Sandbox, name: &str, build: &str) {
    let java = shell_word(&text(default_jdk().tool("java")));
    sandbox.write("build", build);
    let claim = r#"sed "s/java.runtime.version = .*/java.runtime.version = $(cat "$BOX/build")/""#;
    let body = format!("case $1 in -XshowSettings*) {java} \"$@\" 2>&1 | {claim} ;; *) exec {java} \"$@\" ;; esac");
    script(sandbox, name, &body);
}

fn with_java_home(sandbox: &Sandbox, home: &Path, line: &str) -> Ran {
    sandbox.command(line).env("JAVA_HOME", home).output().unwrap().into()
}

#[test]
fn a_catalog_and_a_suite_are_compiled_and_run_by_each_jdk() {
    let (sandbox, jdks) = (Sandbox::new(), every_jdk());
    let options: Vec<_> =
        jdks.iter().map(|jdk| format!("--jdk j{}={}", jdk.release(), shell_word(&text(&jdk.home)))).collect();
    let tests = shell_word(&fixture("jdks"));
    let quick = "--forks 1 --warmup 0 --measurement 1 --measurement-time 10ms";
    let line = format!("run {tests}/catalog.yaml {tests}/suite --vm hotspot {} {quick} --out run", options.join(" "));
    let ran = sandbox.stressctl(&line).exits(0);
    let results = sandbox.results("run");
    for (jdk, cell) in jdks.iter().zip(results.json["cells"].as_array().unwrap()) {
        assert_eq!(cell["name"], format!("hotspot+j{}", jdk.release()));
        assert_eq!((&cell["vm"]["build"], &cell["vm"]["debug"]), (&jdk.build.clone().into(), &"release".into()));
        for report in [&ran.stdout, &sandbox.read("run/summary.md"), &sandbox.read("run/junit.xml")] {
            assert!(report.contains(&jdk.build), "{report}");
        }
        for test in results.tests().iter().filter(|test| test["cell"] == cell["name"]) {
            let lacks_modules = test["id"] == "modules" && jdk.release() == 8;
            assert_eq!(test["status"], if lacks_modules { "skipped" } else { "passed" }, "{test:#}");
        }
        let own = results.tests().iter().find(|test| test["cell"] == cell["name"] && test["id"] == "own-compiler");
        assert_eq!(results.read(&own.unwrap()["stdout"]), format!("{}\n", jdk.build));
    }
}

#[test]
fn each_jdk_records_and_hunts() {
    for jdk in every_jdk() {
        let (sandbox, home) = (Sandbox::new(), shell_word(&text(&jdk.home)));
        let catalog = shell_word(&fixture("jdks/catalog.yaml"));
        let line = format!("run {catalog} --filter own-compiler --vm hotspot --jdk {home} --record --out run");
        sandbox.command(&line).env("SOME_VARIABLE", "kept out of recordings").output().map(Ran::from).unwrap().exits(0);
        let results = sandbox.results("run");
        let recording = &results.test("own-compiler")["recording"];
        assert!(recording["digest"]["compilations"]["count"].as_u64().unwrap() > 0, "{recording:#}");
        assert!(!results.read(&recording["files"][0]).contains("kept out of recordings"));

        sandbox.stressctl(&format!("hunt --vm hotspot --jdk {home} --rounds 1 --batch 2 --seed 1 --out hunt")).exits(0);
        assert_eq!(sandbox.results("hunt").tests()[0]["attempts"][0]["harvest"]["programs"], 2);
    }
}

#[test]
fn java_home_is_obeyed_or_refused() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("home", "echo \"$TESTJAVA\"")]);
    with_java_home(&sandbox, &sandbox.path("gone"), "run c.yaml --vm hotspot").exits(2).says("JAVA_HOME names");
    with_java_home(&sandbox, &sandbox.path("gone"), "run c.yaml").exits(2).says("JAVA_HOME names");
    for jdk in every_jdk() {
        let run = format!("run-{}", jdk.release());
        with_java_home(&sandbox, &jdk.home, &format!("run c.yaml --vm hotspot --out {run}")).exits(0);
        let results = sandbox.results(&run);
        assert_eq!(results.read(&results.test("home")["stdout"]).trim_end(), text(&jdk.home));
        if VM_WORKER_LIBRARIES.contains(&jdk.release()) {
            with_java_home(&sandbox, &jdk.home, &format!("run c.yaml --out own-{run}")).exits(0).says(&jdk.build);
        } else {
            with_java_home(&sandbox, &jdk.home, "list c.yaml").exits(0);
            with_java_home(&sandbox, &jdk.home, "run c.yaml")
                .exits(2)
                .says(&format!("does not run on the JDK {}", jdk.version));
        }
    }
}

#[test]
fn a_named_jdk_costs_one_start_of_vm_worker() {
    let (sandbox, home) = (Sandbox::new(), default_jdk().home);
    let real = shell_word(&text(Path::new(STRESSCTL).with_file_name("vm-worker")));
    script(&sandbox, "vm-worker", &format!("echo \"$JAVA_HOME\" >>\"$BOX/starts\"; exec {real} \"$@\""));
    sandbox.shell_catalog(&[("t", "true")]);
    with_java_home(&sandbox, &home, "run c.yaml --vm ./vm-worker").exits(0);
    sandbox.stressctl(&format!("run c.yaml --vm ./vm-worker --jdk {}", shell_word(&text(&home)))).exits(0);
    assert_eq!(sandbox.read("starts"), format!("{}\n", home.display()).repeat(2));
}

#[test]
fn a_compiler_of_choice_builds_for_any_jdk_that_can_load_its_classes() {
    let (sandbox, mut jdks) = (Sandbox::new(), every_jdk());
    jdks.sort_by_key(Jdk::release);
    let [oldest, newest] = [&jdks[0], &jdks[jdks.len() - 1]].map(|jdk| shell_word(&text(&jdk.home)));
    let start = format!("run {} --filter own-compiler --vm hotspot", shell_word(&fixture("jdks/catalog.yaml")));
    let ran =
        sandbox.stressctl(&format!("{start} --jdk {newest} --compile-jdk {oldest} --out run")).says("compiled by");
    if jdks.len() > 1 {
        ran.exits(1).says(&format!("compiled for Java {}", jdks[0].release()));
        sandbox.stressctl(&format!("{start} --jdk {oldest} --compile-jdk {newest}")).exits(2).says("cannot load");
    }
}

#[test]
fn a_script_is_asked_what_it_starts_and_refused_if_it_cannot_say() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("child", "\"$TESTJAVA/bin/java\" -XshowSettings:properties -version | grep -q 99-mine")]);
    renamed_build(&sandbox, "my-vm", "99-mine");
    sandbox.stressctl("run c.yaml --vm ./my-vm --out run").exits(0).says("my-vm: 99-mine");
    let vm = &sandbox.results("run").json["cells"][0]["vm"];
    assert_eq!((&vm["kind"], &vm["home"]), (&"hotspot".into(), &text(default_jdk().home).into()));

    script(&sandbox, "silent", "exit 0");
    sandbox.stressctl("run c.yaml --vm ./silent").exits(2).says("cannot identify the VM").says("java.home");
    script(&sandbox, "broken", "echo no such library >&2; exit 127");
    sandbox.stressctl("list c.yaml --vm ./broken").exits(2).says("no such library");
    sandbox.stressctl("list c.yaml --vm ./my-vm --jdk nowhere").exits(2).says("--jdk names nowhere");
    let home = shell_word(&text(default_jdk().home));
    sandbox.stressctl(&format!("list c.yaml --vm ./my-vm --jdk {home}")).exits(2).says("has its own JDK");
}

#[test]
fn results_of_two_builds_never_share_a_cell() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("count", "echo ran >>\"$BOX/runs\"")]);
    renamed_build(&sandbox, "my-vm", "first");
    sandbox.stressctl("run c.yaml --vm ./my-vm --seed 1 --out one").exits(0);
    sandbox.stressctl("run c.yaml --vm ./my-vm --seed 1 --out two").exits(0);
    sandbox.write("build", "second");
    sandbox.stressctl("run --resume --out two").exits(0);
    assert_eq!(sandbox.read("runs").lines().count(), 3);
    assert_eq!(sandbox.results("two").json["cells"][0]["vm"]["build"], "second");

    sandbox.stressctl("merge one two --out both").exits(0);
    let cells: Vec<_> = sandbox.results("both").tests().iter().map(|test| test["cell"].to_string()).collect();
    assert!(cells[0].contains("my-vm+first") && cells[1].contains("my-vm+second"), "{cells:?}");
}

#[test]
fn a_matrix_crosses_vms_with_jdks() {
    let (sandbox, home) = (Sandbox::new(), text(default_jdk().home));
    sandbox.shell_catalog(&[("t", "true")]);
    let axes = serde_json::json!({"vm": ["hotspot", format!("whole={home}")], "jdk": {"usual": null, "other": home}});
    sandbox.write(".stressctl-root", "");
    sandbox.write("m.yaml", serde_json::json!({"axes": axes}).to_string());
    let listed = |options: &str| sandbox.stressctl(&format!("list c.yaml --matrix m.yaml {options}"));
    assert_eq!(listed("").exits(0).stdout, "c/t@hotspot\nc/t@hotspot+other\nc/t@whole\n");
    let home = shell_word(&home);
    assert_eq!(listed(&format!("--vm hotspot --jdk other={home}")).exits(0).stdout, "c/t@hotspot+other\n");
    listed(&format!("--jdk third={home}")).exits(2).says("no cell for the JDK `third`");
}

#[test]
fn a_suite_gets_what_each_release_offers() {
    let suite = shell_word(&fixture("jtreg/releases"));
    for jdk in every_jdk() {
        let (sandbox, home) = (Sandbox::new(), shell_word(&text(&jdk.home)));
        let run = |options: &str| sandbox.stressctl(&format!("run {options} --vm hotspot --jdk {home}"));
        run(&format!("{suite} --out plain"));
        let flexible = if jdk.release() >= 25 { "failed" } else { "skipped" };
        let results = sandbox.results("plain");
        let expected = format!("Flexible.java:{flexible} Internals.java:passed OnVirtual.java:skipped");
        assert_eq!(results.statuses(), expected, "{}", jdk.version);
        let reason = results.test("Flexible.java")["reason"].as_str().unwrap();
        assert!(jdk.release() < 25 || reason.ends_with("the inherited main ran"), "{reason}");

        let ran = run(&format!("{suite}/OnVirtual.java {suite}/virtual.yaml --thread-factory virtual --out virtual"));
        if jdk.release() < 21 {
            ran.exits(2).says("which has no virtual threads");
        } else {
            ran.exits(1).says("2 failed");
            sandbox.results("virtual").assert_verdicts_match_summaries();
            sandbox.shell_catalog(&[("t", "true")]);
            run("c.yaml --thread-factory virtual").exits(2).says("--thread-factory is for tests that run a class");
        }
    }
}
