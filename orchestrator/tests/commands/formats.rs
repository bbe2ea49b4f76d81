//! What a release has stored opens in every later one.
//!
//! The runs in `fixtures/runs` are never edited, and a new format adds its own. Between them they hold every kind of
//! test and attempt. Only `format-1` has kept its logs.

use std::path::PathBuf;

use serde_json::Value;
use stressctl::store::{Entry, FORMAT, Journal};

use crate::sandbox::{Sandbox, fixture};

fn stored_runs() -> Vec<PathBuf> {
    let runs: Vec<_> = std::fs::read_dir(fixture("runs")).unwrap().map(|entry| entry.unwrap().path()).collect();
    for format in 1..=FORMAT {
        assert!(runs.iter().any(|run| Journal::header(run).unwrap().format == format), "no run has format {format}");
    }
    runs
}

/// A sandbox that has the run as `run`.
fn copy_of(stored: impl AsRef<std::ffi::OsStr>) -> Sandbox {
    let sandbox = Sandbox::new();
    assert!(sandbox.program("cp").arg("-r").arg(stored).arg("run").status().unwrap().success());
    sandbox
}

fn assert_holds(whole: &Value, part: &Value, path: &str) {
    match part {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, it)| assert_holds(&whole[key], it, &format!("{path}.{key}")))
        }
        Value::Array(items) => {
            assert_eq!(whole.as_array().map(Vec::len), Some(items.len()), "{path}");
            items.iter().enumerate().for_each(|(at, it)| assert_holds(&whole[at], it, &format!("{path}[{at}]")));
        }
        _ => assert_eq!(whole, part, "{path}"),
    }
}

/// A field that has a default could be renamed, and every line would still be read.
#[test]
fn no_field_of_a_stored_journal_is_dropped() {
    for run in stored_runs() {
        for (number, line) in (1..).zip(std::fs::read_to_string(run.join("journal.jsonl")).unwrap().lines()) {
            let read = serde_json::to_value(serde_json::from_str::<Entry>(line).unwrap()).unwrap();
            assert_holds(&read, &serde_json::from_str(line).unwrap(), &format!("{}:{number}: ", run.display()));
        }
    }
}

#[test]
fn a_stored_run_is_reported_compared_and_merged_whole() {
    for run in stored_runs() {
        let sandbox = copy_of(&run);
        let mut then = sandbox.results("run").json;
        then.as_object_mut().unwrap().remove("format");
        assert_eq!(sandbox.stressctl("report run").exits(0).stderr, "");
        assert_holds(&sandbox.results("run").json, &then, &run.display().to_string());

        assert_eq!(sandbox.stressctl("merge run --out merged").exits(1).stderr, "");
        let merged = sandbox.results("merged");
        assert_eq!(merged.json["counts"], then["counts"]);
        for test in then["tests"].as_array().unwrap() {
            assert_holds(merged.tests().iter().find(|it| it["name"] == test["name"]).unwrap(), test, "merged");
        }
        assert_eq!(sandbox.stressctl("compare run merged --fail-on-new").exits(0).stderr, "");
    }
}

#[test]
fn a_stored_run_keeps_its_history_logs_and_commands() {
    let sandbox = copy_of(fixture("runs/format-1"));
    sandbox.stressctl("report run").exits(0);
    assert!(sandbox.read("run/summary.md").contains("5 of 9 tests failed, 2 new"));
    assert!(sandbox.read("run/details/0.js").contains("the heap is torn"));
    sandbox.stressctl("repro run steady --print").exits(0).says("echo all is well");
}
