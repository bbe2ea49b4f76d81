//! `run --record`

use serde_json::Value;

use crate::sandbox::{Sandbox, fixture};

fn records_a_test_on(vm: &str) {
    let sandbox = Sandbox::new();
    sandbox.stressctl(&format!("run '{}' --vm {vm} --record --out first", fixture("bench/recorded.yaml"))).exits(1);
    sandbox.stressctl("merge first --out out").exits(1).says("recording-1.jfr was not written");
    let results = sandbox.results("out");
    assert_eq!(results.statuses(), "busy:passed halts:failed");
    assert!(results.test("halts")["recording"].is_null());

    let (test, recording) = (results.test("busy"), &results.test("busy")["recording"]);
    assert_eq!(results.read(&test["stdout"]) + &results.read(&test["stderr"]), "done\ndone\n");
    assert_eq!(recording["files"].as_array().unwrap().len(), 1, "a driver is not recorded");
    let file = results.read(&recording["files"][0]);
    assert!(file.starts_with("FLR\0") && !file.contains("open-sesame"));
    let has = |topic: &str, subject: &str, detail: &str| {
        let text = |row: &Value, field: &str| row[field].as_str().unwrap().to_owned();
        let rows = recording["digest"][topic]["top"].as_array().unwrap();
        let found =
            rows.iter().any(|row| text(row, "subject").starts_with(subject) && text(row, "detail").contains(detail));
        assert!(found, "no {subject} with {detail} in {:#}", recording["digest"][topic]);
    };
    has("compilations", "fixture.Busy.rare", "level 4");
    has("deoptimizations", "fixture.Busy.rare:10", "");
    has("pauses", "", "System.gc()");
    has("allocations", "fixture.Busy.churn:17", "long[]");
}

#[test]
fn hotspot_keeps_a_recording_that_is_summed_up() {
    records_a_test_on("hotspot");
}

#[test]
fn vm_worker_keeps_a_recording_that_is_summed_up() {
    records_a_test_on("vm-worker");
}
