//! The warm compiler only saves time.

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::sandbox::{Results, Sandbox, wait_until};

fn rejected(sandbox: &Sandbox, class: &str, before: &str, expected: &str) {
    let tags = format!("{before} @compile/fail/ref={class}.out -XDrawDiagnostics {class}.java");
    sandbox.write(&format!("suite/{class}.java"), format!("/* @test {tags} */\nclass {class} {{ Absent field; }}"));
    let column = class.len() + "class  { A".len();
    let message = format!("kindname.class, {expected}, , , (compiler.misc.location: kindname.class, {class}, null)");
    let output = format!("{class}.java:2:{column}: compiler.err.cant.resolve.location: {message}\n1 error\n");
    sandbox.write(&format!("suite/{class}.out"), output);
}

/// Of each test's last step.
fn launches(results: &Results) -> Vec<&str> {
    let last_steps =
        results.tests().iter().map(|test| test["attempts"][0]["steps"].as_array().unwrap().last().unwrap());
    last_steps.map(|step| step["launch"].as_str().unwrap()).collect()
}

#[test]
fn a_rejection_is_judged_alike_in_the_warm_compiler_and_in_a_process_of_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write("suite/TEST.ROOT", "");
    rejected(&sandbox, "Right", "", "Absent");
    rejected(&sandbox, "Wrong", "", "Other");
    sandbox.write("suite/Sound.java", "/* @test @compile/fail Sound.java */ class Sound {}");
    sandbox.write("suite/Paths.java", "/* @test @compile/fail -cp . Paths.java */ class Paths { Absent field; }");
    for (option, launch) in [("", "warm"), ("--no-fork", "cold")] {
        let ran = sandbox.stressctl(&format!("run suite --vm hotspot {option} --out {launch}"));
        ran.exits(1).says("Wrong.out at line 1").says("it passed, but has `/fail`");
        let results = sandbox.results(launch);
        assert_eq!(results.statuses(), "Paths.java:passed Right.java:passed Sound.java:failed Wrong.java:failed");
        assert_eq!(launches(&results), ["cold", launch, launch, launch]);
    }
}

#[test]
fn a_test_runs_before_the_next_is_built_and_outlives_the_warm_compiler() {
    let sandbox = Sandbox::new();
    sandbox.write("suite/TEST.ROOT", "");
    sandbox.write("suite/waits.sh", r#"touch "$BOX/waiting"; until [ -e "$BOX/go" ]; do sleep 0.05; done"#);
    rejected(&sandbox, "First", "@compile Built.java @run shell waits.sh", "Absent");
    sandbox.write("suite/Built.java", "class Built {}");
    sandbox.write("suite/later/Later.java", "/* @test @compile Later.java */ class Later {}");
    let mut command = sandbox.command("run suite --vm hotspot -j1 --out run");
    let runner = sandbox.spawn(command.env("STRESSCTL_CACHE", sandbox.path("cache")), "log");
    wait_until(|| sandbox.path("waiting").exists());
    let is_cached = |class: &str| {
        walkdir::WalkDir::new(sandbox.path("cache")).into_iter().flatten().any(|file| file.file_name() == class)
    };
    assert!(is_cached("Built.class") && !is_cached("Later.class"));

    let children = std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", runner.pid())).unwrap();
    let is_server =
        |pid: &&str| std::fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap().contains("BuildServer");
    let server = children.split_whitespace().find(is_server).expect("a warm compiler");
    kill(Pid::from_raw(server.parse().unwrap()), Signal::SIGKILL).unwrap();
    sandbox.write("go", "");
    runner.finish().exits(0);
    assert_eq!(sandbox.results("run").test("First.java")["attempts"][0]["steps"][1]["launch"], "cold");
    assert!(is_cached("Later.class"), "no new compiler was started");
}
