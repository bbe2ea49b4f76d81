//! Every test sees its files as they were submitted, whatever has happened to the agent's copies.

use serde_json::json;
use walkdir::WalkDir;

use super::bed::Bed;

const READS: &str = r#"[ "$(cat "$TESTSRC/word")" = clean ] && [ ! -e "$TESTSRC/extra" ]"#;

fn awaits(file: &str) -> String {
    format!(r#"until [ -e "$BOX/{file}" ]; do sleep 0.05; done"#)
}

#[test]
fn a_later_test_does_not_see_what_an_earlier_one_wrote() {
    let bed = Bed::new();
    bed.sandbox.write("suite/word", "clean");
    let overwrites = format!(r#"{READS} && printf dirty >"$TESTSRC/word""#);
    let adds = format!(r#"{READS} && touch "$TESTSRC/extra""#);
    let removes = format!(r#"{READS} && rm -r "$TESTSRC""#);
    bed.catalog(&[("overwrites", &overwrites), ("adds", &adds), ("removes", &removes)]);
    let _agent = bed.agent("a", "-j1");
    bed.expect_exit(bed.submit("--repeat 2"), 0);
    assert!(bed.sandbox.results("run").tests().iter().all(|test| test["notes"] == json!([])));
}

#[test]
fn a_test_that_ran_beside_a_writer_runs_again_on_its_own_copy() {
    let bed = Bed::new();
    bed.sandbox.write("suite/word", "clean");
    let writer = format!(r#"{}; printf dirty >"$TESTSRC/word"; touch "$BOX/written""#, awaits("reading"));
    let reader = format!(r#"touch "$BOX/reading"; {}; {READS}"#, awaits("written"));
    bed.catalog(&[("writer", &writer), ("reader", &reader)]);
    let _agent = bed.agent("a", "-j2");
    let results = bed.conclude(bed.submit(""), 0);
    assert!(results.test("reader")["notes"].to_string().contains("since a test wrote to"));
}

#[test]
fn a_copy_that_was_damaged_while_the_agent_was_down_is_fetched_again() {
    let bed = Bed::new();
    bed.sandbox.write("suite/word", "clean");
    bed.catalog(&[("reads", READS)]);
    let agent = bed.agent("a", "-j1");
    bed.expect_exit(bed.submit_as("first", "suite/c.yaml --vm hotspot"), 0);
    drop(agent);
    let mut files = WalkDir::new(bed.sandbox.path("a.cache")).into_iter().flatten();
    std::fs::write(files.find(|file| file.file_name() == "word").unwrap().path(), "\0\0\0\0\0").unwrap();
    let _agent = bed.agent("a", "-j1");
    bed.conclude(bed.submit(""), 0);
}

#[test]
fn a_jar_travels_with_those_that_its_class_path_names() {
    let bed = Bed::new();
    bed.sandbox.write("jars/manifest", "Class-Path: named.jar\n");
    bed.sandbox.write("jars/named.jar", "needle");
    assert!(bed.sandbox.program("jar").args(["cfm", "jars/top.jar", "jars/manifest"]).status().unwrap().success());
    let finds = r#"last=$${TESTCLASSPATH##*:}; [ "$last" != "$BOX/jars/named.jar" ] && grep -q needle "$last""#;
    let test = json!({"id": "t", "library": "../jars/top.jar", "steps": {"shell": finds}});
    bed.sandbox.write("suite/c.yaml", json!({"tests": [test]}).to_string());
    let _agent = bed.agent("a", "-j1");
    bed.expect_exit(bed.submit(""), 0);
}

#[test]
fn what_a_test_reaches_beside_its_folder_travels_without_its_neighbours() {
    let bed = Bed::new();
    bed.sandbox.write("data/word", "needle");
    bed.sandbox.write("unnamed/word", "");
    let reads =
        r#"grep -q needle "$TESTSRC/../data/word" && [ "$(ls "$(dirname "$TESTSRC")" | xargs)" = "data suite" ]"#;
    bed.catalog(&[("reads", reads)]);
    let _agent = bed.agent("a", "-j1");
    bed.expect_exit(bed.submit(""), 0);
}
