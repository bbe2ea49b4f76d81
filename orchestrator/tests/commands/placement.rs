//! Real pinning, the order of the queue, and reservations between runners. `scripts/numa-guest` covers several nodes.

use stressctl::schedule::show_list;

use crate::sandbox::{Sandbox, wait_until};

const RUN: &str = "run c.yaml --vm hotspot";

#[test]
fn a_test_gets_the_cpus_that_are_recorded_and_requires_sees_them() {
    let sandbox = Sandbox::new();
    let step = "{shell: grep Cpus_allowed_list /proc/self/status}";
    let tests = format!("[{{id: any, steps: {step}}}, {{id: pair, requires: os.processors >= 2, steps: {step}}}]");
    sandbox.write("c.yaml", format!("tests: {tests}"));
    for pin in ["none", "node", "core"] {
        sandbox.stressctl(&format!("{RUN} --pin {pin} --out {pin}")).exits(0);
        let results = sandbox.results(pin);
        let test = results.test("any");
        let cpus: Vec<usize> = serde_json::from_value(test["cpus"].clone()).unwrap();
        assert_eq!(results.read(&test["stdout"]), format!("Cpus_allowed_list:\t{}\n", show_list(&cpus)));
        assert_eq!(test["numa_node"].is_null(), pin == "none");
    }
    assert_eq!(sandbox.results("core").test("pair")["reason"], "requires os.processors >= 2 (os.processors is 1)");
}

#[test]
fn the_longest_test_of_the_last_run_starts_first() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("short", r#"echo short >>"$BOX/ran""#), ("long", r#"echo long >>"$BOX/ran""#)]);
    sandbox.stressctl(&format!("{RUN} -j1")).exits(0);
    let mut results = sandbox.results("reports/latest").json;
    results["tests"][1]["duration_ms"] = 3_600_000.into();
    sandbox.write("reports/latest/results.json", results.to_string());
    sandbox.stressctl(&format!("{RUN} -j1")).exits(0);
    assert_eq!(sandbox.read("ran"), "short\nlong\nlong\nshort\n");
}

#[test]
fn reservations_hold_between_runners_even_if_the_lock_file_is_deleted() {
    let cpus = stressctl::schedule::Topology::detect().unwrap();
    let every_cpu = format!("cpus: {}", cpus.cpu_limit);
    let mut table = vec![("exclusive: true", "", "node"), ("", "exclusive: true", "node")];
    // Under a CPU quota one runner cannot own every CPU of its mask.
    table.extend((cpus.cpu_limit == cpus.cpu_count()).then_some((every_cpu.as_str(), "", "core")));
    for (held, wanted, pin) in table {
        let sandbox = Sandbox::new();
        let hold = r#"touch "$BOX/held"; until [ -e "$BOX/go" ]; do sleep 0.02; done; rm "$BOX/held""#;
        let first = format!("{{id: first, resources: {{{held}}}, steps: {{shell: '{hold}'}}}}");
        let second = format!(r#"{{id: second, resources: {{{wanted}}}, steps: {{shell: '[ ! -e "$BOX/held" ]'}}}}"#);
        sandbox.write("c.yaml", format!("tests: [{first}, {second}]"));
        let start = |id: &str| sandbox.start(&format!("{RUN} --pin {pin} --filter {id}"), id);

        let first = start("first");
        wait_until(|| sandbox.path("held").exists());
        std::fs::remove_file(sandbox.path("host.lock")).unwrap();
        let second = start("second");
        wait_until(|| sandbox.read("second").contains("Waiting for another stressctl"));
        sandbox.write("go", "");
        first.finish().exits(0);
        second.finish().exits(0);
    }
}
