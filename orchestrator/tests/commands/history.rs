//! Times, scores and builds across nights. One real run is copied, with other figures, to make many.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::benchmarks::scripted;
use crate::sandbox::{Sandbox, wait_until};

/// Writes `reports/NAME`, a copy of the run `model` that began so many days later. `edit` is given each entry's kind
/// and fields.
pub fn copy_night(sandbox: &Sandbox, name: &str, day: u64, mut edit: impl FnMut(&str, &mut Value)) {
    let mut journal = String::new();
    for line in sandbox.read("model/journal.jsonl").lines() {
        let mut entry: Value = serde_json::from_str(line).unwrap();
        let (kind, fields) = entry.as_object_mut().unwrap().iter_mut().next().unwrap();
        for (_, instant) in
            fields.as_object_mut().unwrap().iter_mut().filter(|it| ["started_ms", "at_ms"].contains(&&**it.0))
        {
            *instant = json!(instant.as_u64().unwrap() + day * 24 * 3600 * 1000);
        }
        if kind == "run" {
            fields["id"] = json!(name);
        }
        edit(kind, fields);
        journal += &format!("{entry}\n");
    }
    sandbox.write(&format!("reports/{name}/journal.jsonl"), journal);
}

/// 25 tests take 100 ms in `plain`, and 5 s in five runs that each differ from it. In `tonight`, 22 of them take 2 s.
pub fn timed_nights() -> Sandbox {
    let sandbox = Sandbox::new();
    let tests = json!({"tests": [{"id": "t", "matrix": {"n": Vec::from_iter(1..=25)}, "steps": {"shell": "true"}}]});
    sandbox.write("c.yaml", tests.to_string());
    sandbox.stressctl("run c.yaml --vm hotspot --out model").exits(0);
    for (day, name) in (0..).zip(["plain", "recorded", "forked", "stressed", "elsewhere", "flagged", "tonight"]) {
        let mut attempts = 0;
        copy_night(&sandbox, name, day, |kind, fields| {
            match (kind, name) {
                ("run", "recorded") => fields["settings"]["record"] = json!(true),
                ("run", "stressed") => {
                    fields["settings"]["stress_time_ms"] = json!(1000);
                    fields["settings"]["thread_factor"] = json!(2.0);
                }
                ("run", "flagged") => fields["cells"][0]["flags"] = json!(["-Xint"]),
                ("attempt", "forked") => fields["launch"] = json!("forked"),
                ("attempt", "elsewhere") => fields["host"] = json!("another host"),
                _ => {}
            }
            if kind == "attempt" {
                attempts += 1;
                fields["duration_ms"] = json!(match name {
                    "tonight" if attempts <= 22 => 2000,
                    "tonight" | "plain" => 100,
                    _ => 5000,
                });
                // A run of over a minute, for the timeline.
                fields["started_ms"] = json!(fields["started_ms"].as_u64().unwrap() + attempts * 5000);
            }
        });
    }
    sandbox
}

/// Twelve nights. The third is recorded, the host changes in the fifth, and the build in the eighth and the last. From
/// the eighth, `base` is 10% slower.
pub fn scored_nights() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.stressctl(&scripted("--out model")).exits(1);
    for night in 1..=12 {
        copy_night(&sandbox, &format!("night-{night}"), night, |kind, fields| match kind {
            "run" => {
                let build = format!("17+{}", 7 + u8::from(night >= 8) + u8::from(night == 12));
                fields["cells"][0]["vm"]["build"] = json!(build);
                fields["cells"][0]["vm"]["vendor"] = json!("Vendor");
                fields["settings"]["record"] = json!(night == 3);
            }
            "attempt" => {
                fields["host"] = json!(if night < 5 { "old host" } else { "new host" });
                if fields["case"].as_str().unwrap().contains("/base[") {
                    let score = if night < 8 { 1000 } else { 1100 };
                    for fork in fields["bench"]["forks"].as_array_mut().unwrap() {
                        fork["measurement"] = json!([score - 1, score + 1]);
                    }
                }
            }
            _ => {}
        });
    }
    sandbox
}

fn compare(sandbox: &Sandbox, old: &str, new: &str) -> Value {
    serde_json::from_str(&sandbox.stressctl(&format!("compare reports/{old} reports/{new} --json")).stdout).unwrap()
}

#[test]
fn compare_times_only_runs_that_are_alike() {
    let sandbox = timed_nights();
    let slower = |comparison: &Value| comparison["slower"].as_array().unwrap().len();
    assert_eq!(slower(&compare(&sandbox, "plain", "tonight")), 22);
    assert_eq!(slower(&compare(&sandbox, "plain", "flagged")), 25, "flags are what one may mean to compare");
    let unlike = [
        ("recorded", json!(["recording"])),
        ("forked", json!(["launch"])),
        ("stressed", json!(["stress time", "factors"])),
        ("elsewhere", json!(["host"])),
    ];
    for (name, differences) in unlike {
        let comparison = compare(&sandbox, "plain", name);
        assert_eq!(slower(&comparison), 0);
        assert_eq!(comparison["times_not_compared"], json!({"tests": 25, "differences": differences}));
    }
    let ran = sandbox.stressctl("compare reports/plain reports/recorded").exits(0);
    ran.says("Times not compared for 25 tests: the runs differ in recording");
}

#[test]
fn scores_outlive_pruned_runs_and_a_new_build_is_named() {
    let sandbox = scored_nights();
    let ran = sandbox.stressctl("compare reports/night-7 reports/night-8");
    ran.says("Changed builds\n  one  17+7 (Vendor) -> 17+8 (Vendor)");
    assert_eq!(compare(&sandbox, "night-8", "night-9")["changed_builds"], json!([]));

    sandbox.stressctl("report reports/night-11").exits(0);
    sandbox.stressctl("prune --keep 2").exits(0);
    sandbox.stressctl("report reports/night-12").exits(0);
    let history: Value = serde_json::from_str(&sandbox.read("reports/night-12/history.json")).unwrap();
    let points = history["scores"]["series"]["scripted/base[cost=1000]@one"].as_array().unwrap();
    let scores: Vec<_> = points.iter().map(|point| point["score"].as_f64().unwrap()).collect();
    assert_eq!(scores, [[1000.0; 7].as_slice(), &[1100.0; 4]].concat());
}

#[test]
fn the_saved_reports_of_a_killed_run_have_its_failures() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("fails", "exit 1"), ("waits", "sleep 600")]);
    let runner = sandbox.start("run c.yaml --vm hotspot -j1 --out out", "log");
    let reports = || [sandbox.read("out/summary.md"), sandbox.read("out/junit.xml")];
    wait_until(|| reports()[0].contains("1 of 2 tests failed") && reports()[1].contains("<failure"));
    runner.signal(Signal::SIGKILL);
    assert!(reports()[0].contains("the run has not finished"));
}
