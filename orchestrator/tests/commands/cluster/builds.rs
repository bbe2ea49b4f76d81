//! A cell runs only on the build that was submitted, and each host judges a test's conditions for itself.

use stressctl::vm::JdkChoice;

use super::bed::{Bed, GATED};
use crate::sandbox::Ran;

const HOME: &str = r#"
public class Home {
    public static void main(String[] args) {
        System.out.println(System.getProperty("java.home"));
    }
}
"#;

const DEFINITIONS: &str = r#"
public class Host implements java.util.concurrent.Callable<java.util.Map<String, String>> {
    public java.util.Map<String, String> call() {
        return java.util.Collections.singletonMap("host", String.valueOf(System.getenv("AGENT")));
    }
}
"#;

#[test]
fn a_jdk_travels_once_to_an_agent_that_has_another_build_of_its_version() {
    let (mut bed, jdk) = (Bed::without_server(), JdkChoice::default().jdk().unwrap());
    let jlink = jdk.tool("jlink");
    Ran::from(bed.program(jlink.to_str().unwrap(), "--add-modules java.base --output fresh").output().unwrap())
        .exits(0);
    bed.sandbox.write("suite/c.yaml", "tests: [{id: home, source: Home.java}]");
    bed.sandbox.write("suite/Home.java", HOME);
    let options = format!("suite --vm hotspot --jdk fresh --compile-jdk '{}' --lease 6s", jdk.home.display());

    bed.start_server("jetstream { max_file_store: 4MB }");
    let _agent = bed.agent("a", "-j1");
    bed.submit_as("refused", &format!("{options} --patience 1s")).finish().exits(3);
    assert!(bed.sandbox.read("refused.log").contains("(a: cannot store"), "{}", bed.sandbox.read("refused.log"));

    bed.kill_server();
    bed.start_server("");
    for (run, uploads) in [("run", 1), ("again", 0)] {
        bed.submit_as(run, &options).finish().exits(0);
        let results = bed.sandbox.results(run);
        assert!(results.read(&results.test("home")["stdout"]).contains("a.cache"));
        assert_eq!(bed.sandbox.read(&format!("{run}.log")).matches("Sending").count(), uploads);
    }
}

fn write_launcher(bed: &Bed, folder: &str, remark: &str) {
    let (script, java) = (format!("{folder}/vm"), JdkChoice::default().jdk().unwrap().tool("java"));
    bed.sandbox.write(&script, format!("#!/bin/sh\n# {remark}\nexec '{}' \"$@\"\n", java.display()));
    Ran::from(bed.program("chmod", &format!("+x {script}")).output().unwrap()).exits(0);
}

#[test]
fn no_result_comes_from_a_build_that_was_replaced_during_the_run() {
    let bed = Bed::new();
    bed.catalog(&[("held", GATED)]);
    write_launcher(&bed, "theirs", "old");
    write_launcher(&bed, "submitted", "old");
    let (_upgraded, run) = (bed.agent("a", "-j1 --vm theirs/vm"), bed.submit_as("run", "suite --vm submitted/vm"));
    bed.await_starts(1);
    write_launcher(&bed, "theirs", "new");
    bed.open_gate();
    bed.await_text("a.log", "has changed since the run began");
    let _other = bed.agent("b", "-j1");
    assert_eq!(bed.conclude(run, 0).test("held")["host"], "b");
}

#[test]
fn a_launcher_is_the_agents_own_only_if_it_is_the_same() {
    let bed = Bed::new();
    bed.catalog(&[("which", r#"echo "$STRESSCTL_VM"; cat "$STRESSCTL_VM""#)]);
    for (folder, remark) in [("theirs", "old"), ("same", "old"), ("fresh", "new")] {
        write_launcher(&bed, folder, remark);
    }
    let _agent = bed.agent("a", "-j1 --vm theirs/vm");
    for (run, used, remark) in [("same", "theirs/vm\n", "# old"), ("fresh", "fresh/vm\n", "# new")] {
        bed.submit_as(&format!("{run}.run"), &format!("suite --vm {run}/vm")).finish().exits(0);
        let results = bed.sandbox.results(&format!("{run}.run"));
        let said = results.read(&results.test("which")["stdout"]);
        assert!(said.contains(used) && said.contains(remark), "{said}");
    }
}

#[test]
fn vm_worker_travels_to_an_agent_that_lacks_it() {
    let bed = Bed::new();
    bed.sandbox.write("suite/c.yaml", "tests: [{id: home, source: Home.java}]");
    bed.sandbox.write("suite/Home.java", HOME);
    let _agent = bed.agent("a", "-j1 --vm hotspot");
    let results = bed.conclude(bed.submit_as("run", "suite --no-fork"), 0);
    let program = results.test("home")["attempts"][0]["steps"][0]["command"]["program"].as_str().unwrap();
    assert!(program.contains("a.cache") && program.ends_with("/vm-worker"), "{program}");
}

/// There is one queue, so each agent is also given the other's tests.
#[test]
fn a_suites_conditions_are_judged_by_the_host_that_runs_the_test() {
    let mut bed = Bed::without_server();
    bed.start_server(&super::limits::account_with("max_consumers: 2"));
    bed.sandbox.write("suite/TEST.ROOT", "requires.extraPropDefns=../outer/Host.java\n");
    bed.sandbox.write("outer/Host.java", DEFINITIONS);
    for (file, host) in [("a1", "a"), ("a2", "a"), ("b1", "b"), ("b2", "b"), ("submitter", "null")] {
        let tags = format!("# @test\n# @requires host == \"{host}\"\n# @run shell {file}.sh\n");
        bed.sandbox.write(&format!("suite/{file}.sh"), format!("{tags}\n[ $AGENT = {host} ]\n"));
    }
    bed.sandbox.write("suite/Unbuilt.java", "/* @test\n * @requires host == \"c\" */ class Unbuilt { int }");
    let _agents = ["a", "b"].map(|name| bed.agent(name, "-j1"));
    bed.expect_exit(bed.submit_as("run", "suite --vm hotspot --lease 9s"), 0);
    assert_eq!(
        bed.sandbox.results("run").statuses(),
        "Unbuilt.java:skipped a1.sh:passed a2.sh:passed b1.sh:passed b2.sh:passed submitter.sh:skipped"
    );
}
