//! `stressctl.yaml`: default paths and options, profiles, and tests by name.

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox};

const PROJECT: &str = "
paths: [.]
vm: hotspot
seed: 7
vm-flag: [-Da, -Db]
fail-fast: true
profiles:
  nightly: {matrix: tests/gc.yaml, vm: [], repeat: 2, fail-fast: false}
  other: {paths: tests/other.yaml}
";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let test = |id: &str| format!("{{id: {id}, steps: {{shell: 'true'}}}}");
    sandbox.write("stressctl.yaml", PROJECT);
    sandbox.write("tests/sites.yaml", format!("tests: [{}, {}]", test("relink"), test("relink-fast")));
    sandbox.write("tests/other.yaml", format!("tests: [{}]", test("axes")));
    sandbox.write("tests/gc.yaml", "axes: {vm: [hotspot], gc: {serial: -XX:+UseSerialGC, g1: -XX:+UseG1GC}}");
    sandbox
}

fn listed(sandbox: &Sandbox, folder: &str, options: &str) -> String {
    let mut list = sandbox.command(&format!("list {options}"));
    let names = Ran::from(list.current_dir(sandbox.path(folder)).output().unwrap()).exits(0).stdout;
    Vec::from_iter(names.lines().map(|name| name.rsplit('/').next().unwrap())).join(" ")
}

#[test]
fn a_project_gives_paths_and_names_select_among_them() {
    let sandbox = project();
    for (folder, options, expected) in [
        ("", "", "axes@hotspot relink@hotspot relink-fast@hotspot"),
        ("tests", "relink", "relink@hotspot relink-fast@hotspot"),
        ("tests", "fast axes --vm mine=hotspot", "axes@mine relink-fast@mine"),
        ("tests", "other.yaml", "axes@hotspot"),
        ("tests", "--profile other", "axes@hotspot"),
        ("tests", "--profile nightly axes", "axes@hotspot+serial axes@hotspot+g1"),
    ] {
        assert_eq!(listed(&sandbox, folder, options), expected, "{options}");
    }
    sandbox.stressctl("list nosuch").exits(2).says("nosuch");
    sandbox.stressctl("list missing.yaml").exits(2).says("cannot read missing.yaml");
    sandbox.stressctl("list --no-project").exits(2).says("name a catalog");
    sandbox.stressctl("list --profile nighty").exits(2).says("did you mean `nightly`");
    sandbox.stressctl("list --bogus").exits(2).says("--bogus");
    Sandbox::new().stressctl("list . --profile nightly").exits(2).says("there is no stressctl.yaml");
}

#[test]
fn the_command_line_beats_the_profile_and_a_resumed_run_keeps_its_own() {
    let sandbox = project();
    sandbox.stressctl("run --out plain").exits(0).says("seed 7");
    assert_eq!(sandbox.results("plain").json["cells"][0]["flags"], serde_json::json!(["-Da", "-Db"]));
    sandbox.stressctl("run axes --profile nightly --seed -3 --out night").exits(0).says("seed -3");
    assert_eq!(sandbox.results("night").tests()[1]["attempts"].as_array().unwrap().len(), 2);
    sandbox.stressctl("run --resume --out night").exits(0).says("Resuming 2 tests");
}

#[test]
fn a_mistake_is_shown_with_its_line() {
    let sandbox = project();
    for (text, line, cause) in [
        ("vm: hotspot\nretrys: 1", 2, "did you mean `retries`"),
        ("profiles:\n  a:\n    budget: soon", 3, "`soon` is not a duration"),
        ("pin: socket", 1, "`socket` is none of"),
        ("seed: [1, 2]", 1, "expected one value"),
        ("record: yes", 1, "true or false"),
        ("resume: true", 1, "unknown key"),
        ("profiles: {a: {profiles: {}}}", 1, "unknown key"),
    ] {
        sandbox.write("stressctl.yaml", text);
        sandbox.stressctl("run tests").exits(2).says(&format!("stressctl.yaml:{line}:")).says(cause);
    }
    sandbox.write("stressctl.yaml", format!("\u{feff}{}", PROJECT.replace('\n', "\r\n")));
    assert_eq!(listed(&sandbox, "", "--profile other"), "axes@hotspot");
}

#[test]
fn the_schema_has_the_options_of_run() {
    let schema: Value = serde_json::from_str(&Sandbox::new().stressctl("schema project").exits(0).stdout).unwrap();
    for keys in [&schema["properties"], &schema["properties"]["profiles"]["additionalProperties"]["properties"]] {
        assert_eq!(keys["fail-fast"]["type"][0], "boolean");
        assert_eq!(keys["vm-flag"]["anyOf"][0]["type"], "array");
        assert!(keys["pin"]["enum"].to_string().contains("core") && keys["resume"].is_null());
    }
}
