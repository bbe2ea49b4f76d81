//! `--matrix`: the cells of a file, and what each test does in them.

use serde_json::Value;

use crate::sandbox::{Sandbox, fixture};

const MATRIX: &str = "
axes:
  vm: [vm-worker, hotspot]
  mode: {mixed: , int: -Xint}
  gc: [-XX:+UseSerialGC, -XX:+UseG1GC -Xmx99m]
exclude:
  - {vm: vm-worker, mode: int}
  - {mode: [int], gc: -XX:+UseG1GC -Xmx99m}
include:
  - {vm: hotspot, name: c1, flags: -XX:TieredStopAtLevel=1}
";

fn cells(sandbox: &Sandbox, options: &str) -> Vec<String> {
    let listed: Value =
        serde_json::from_str(&sandbox.stressctl(&format!("list --json {options}")).exits(0).stdout).unwrap();
    listed.as_array().unwrap().iter().map(|case| case["cell"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn axes_excludes_and_includes_make_the_cells() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("one", "true")]);
    sandbox.write("m.yaml", MATRIX);
    let expected = [
        "vm-worker+UseSerialGC",
        "vm-worker+UseG1GC+Xmx99m",
        "hotspot+UseSerialGC",
        "hotspot+UseG1GC+Xmx99m",
        "hotspot+int+UseSerialGC",
        "hotspot+UseSerialGC+c1",
    ];
    assert_eq!(cells(&sandbox, "c.yaml --matrix m.yaml"), expected);
    assert_eq!(cells(&sandbox, "c.yaml --matrix m.yaml --vm vm-worker=hotspot"), expected[..2]);
    sandbox.stressctl("list c.yaml --matrix m.yaml --vm other=hotspot").exits(2).says("its VMs are vm-worker, hotspot");
    sandbox.write("m.yaml", "\u{feff}axes:\r\n  mode: ['', -Xint]\r\n");
    assert_eq!(cells(&sandbox, "c.yaml --matrix m.yaml --vm hotspot"), ["hotspot", "hotspot+Xint"]);
}

#[test]
fn requires_and_conflicts_are_decided_for_each_cell_before_running() {
    let sandbox = Sandbox::new();
    sandbox.write("m.yaml", MATRIX);
    let tests = "[{id: compiled, requires: vm.compMode != \"Xint\"}, {id: g1, flags: -XX:+UseG1GC -Xmx32m}]";
    let defaults = format!("{{library: '{}', main: fixture.Act, args: echo}}", fixture("java"));
    sandbox.write("c.yaml", format!("defaults: {defaults}\ntests: {tests}"));
    let ran = sandbox.stressctl("run c.yaml --matrix m.yaml --vm hotspot --out run").exits(0);
    let before_running = ran.stderr.split("Running").next().unwrap();
    let skipped =
        "and 2 more: the cell's -XX:+UseSerialGC conflicts with the test's own -XX:+UseG1GC, so it is skipped";
    assert!(before_running.contains(skipped), "{before_running}");
    assert!(before_running.contains("the cell's -Xmx99m yields to the test's own -Xmx32m"));
    let results = sandbox.results("run");
    let compiled = "compiled:passed compiled:passed compiled:skipped compiled:passed";
    assert_eq!(results.statuses(), format!("{compiled} g1:skipped g1:passed g1:skipped g1:skipped"));
    assert_eq!(results.json["cells"][2]["axes"]["mode"], "int");
    assert!(results.tests()[3]["attempts"][0]["steps"][0]["command"].to_string().contains("TieredStopAtLevel=1"));
    sandbox.stressctl("run --resume --out run").exits(0);
}

#[test]
fn a_mistake_in_a_matrix_is_shown_at_its_line() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("one", "true")]);
    let table = [
        ("", "one YAML document"),
        ("axis: {}", "m.yaml:1:1: unknown key `axis`; did you mean `axes`?"),
        ("axes:\n  mode: []", "m.yaml:2:3: the axis `mode` has no values"),
        ("axes: {mode: [-Da\u{a0}-Db]}", "a no-break space stands between two flags"),
        ("axes: {mode: [int]}", "`int` is not a VM flag"),
        ("axes: {mode: [-Xint, -Xint]}", "two values of the axis are named `Xint`"),
        ("axes: {vm: [no/such/java]}", "a launcher or a JDK's folder"),
        ("axes: {mode: [-Xint]}\nexclude: {mod: Xint}", "m.yaml:2:11: there is no axis `mod`; did you mean `mode`?"),
        ("axes: {mode: [-Xint]}\ninclude: {mode: Xcomp}", "the axis `mode` has no value `Xcomp`"),
        ("axes: {mode: [-Xint]}\nexclude: {mode: Xint}", "leaves no cell"),
        ("axes: {a: [-Xint], b: [-Xcomp]}", "-Xcomp conflicts with -Xint in the cell vm-worker+Xint+Xcomp"),
        ("axes: {a: {off: , on: -Da}, b: {off: , on: -Db}}", "two cells with different flags are named vm-worker+on"),
    ];
    for (matrix, complaint) in table {
        sandbox.write("m.yaml", matrix);
        sandbox.stressctl("list c.yaml --matrix m.yaml").exits(2).says(complaint);
    }
}

#[test]
fn the_nightly_script_shards_merges_and_publishes_the_shipped_matrix() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("one", "true")]);
    let nightly = |arguments: &str| -> crate::sandbox::Ran {
        let mut script = sandbox.program(concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/nightly"));
        script.env("STRESSCTL", crate::sandbox::STRESSCTL).env("CATALOGS", "c.yaml");
        script.env("JDKS", "17").env("RETRIES", "2");
        script.args(arguments.split(' ')).output().unwrap().into()
    };
    for shard in 1..=2 {
        nightly(&format!("shard {shard}/2 s{shard} --vm hotspot")).exits(0);
    }
    nightly("merge s1").exits(4).says("shard 2/2 is missing");
    nightly("merge s1 s2").exits(0);
    assert!(sandbox.results("reports/latest").tests().len() > 2);
    let settings = stressctl::store::Journal::header(&sandbox.path("s1")).unwrap().settings;
    assert_eq!((settings.retries, settings.stress_time_ms), (2, Some(10_000)), "a variable, and the profile");
    nightly("--vm hotspot").exits(0);
    assert_eq!(sandbox.read("reports/index.html").matches(r#""live":false"#).count(), 3);
    nightly("hunt --rounds 1 --batch 1 --against none").exits(0).says("1 program");
    assert!(cells(&sandbox, &format!("c.yaml --matrix '{}'", fixture("../../../tests/nightly.yaml"))).len() > 10);
}
