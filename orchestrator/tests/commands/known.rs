//! Failures that are known: `known:` in a catalog, and problem lists.

use crate::reports::junit_cases;
use crate::sandbox::Sandbox;

const RUN: &str = "run c.yaml --vm hotspot";

fn write_test(sandbox: &Sandbox, known: &str, action: &str) {
    sandbox.write("c.yaml", format!("tests:\n- id: t\n  known: {known}\n  steps: {action}\n"));
}

#[test]
fn a_known_failure_is_excused_only_on_its_own_terms() {
    let table = [
        ("{bug: B-1}", "{shell: exit 3}", 0, "failing", "known failure B-1"),
        ("{bug: B-1, until: 2999-01-31, signature: status 3}", "{shell: exit 3}", 0, "failing", "until 2999-01-31"),
        ("{bug: B-1, until: 2020-01-31}", "{shell: exit 3}", 1, "expired", "expired after 2020-01-31"),
        ("{bug: B-1, signature: status 3}", "{shell: exit 4}", 1, "different", "this is not its known failure B-1"),
        ("{signature: status 1}", "{shell: exit $STRESSCTL_SEED}", 1, "different", "this is not its known failure"),
        ("{bug: B-1}", "{main: Act, flags: -XX:+NoSuchFlag}", 1, "different", "this is not its known failure"),
        ("{bug: B-1, until: 2020-01-31}", "{shell: 'true'}", 0, "passing", "passes despite its known failure B-1"),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("Act.java", "class Act {}");
    for (known, action, status, state, remark) in table {
        write_test(
            &sandbox,
            known,
            &format!("{action}\n  {}", if action.contains("Act") { "source: Act.java" } else { "" }),
        );
        // The second night shows that history excuses nothing more.
        for _ in 0..2 {
            sandbox.stressctl(&format!("{RUN} --seed 1 --repeat 2 --fail-on-new")).exits(status).says(remark);
        }
        assert_eq!(sandbox.results("reports/latest").test("t")["known"]["state"], state);
        assert!(sandbox.read("reports/latest/summary.md").contains(remark), "{known}");
    }
}

#[test]
fn a_quarantined_failure_is_red_nowhere_and_stops_nothing() {
    let sandbox = Sandbox::new();
    let known = r#"{bug: B-1, when: vm.compMode == "Xint"}"#;
    sandbox.write(
        "c.yaml",
        format!(
            "tests: [{{id: t, known: {known}, steps: {{shell: 'false'}}}}, {{id: next, steps: {{shell: 'true'}}}}]"
        ),
    );
    sandbox.stressctl(&format!("{RUN} --vm-flag -Xint --fail-fast -j1 --out int")).exits(0).says("(1 known failure)");
    let results = sandbox.results("int");
    assert_eq!((results.statuses().as_str(), &results.json["counts"]["known"]), ("t:failed next:passed", &1.into()));
    assert!(junit_cases(&sandbox.read("int/junit.xml"))[0].ends_with("skipped"));
    assert!(sandbox.read("int/junit.xml").contains(r#"failures="0""#));
    assert!(sandbox.read("int/summary.md").starts_with("## ✅"));
    for (command, status) in [("merge int", 0), ("compare int int", 0), ("repro int t", 1), (RUN, 1)] {
        sandbox.stressctl(command).exits(status);
    }
    sandbox.stressctl("compare reports/latest int --fail-on-new").exits(0);
}

#[test]
fn a_mistake_in_known_is_reported_with_its_line() {
    let sandbox = Sandbox::new();
    let table = [
        ("{until: 31.01.2027}", "`31.01.2027` is not a date"),
        ("{signature: '('}", "`(` is not a regular expression"),
        ("{when: vm.nmae == 1}", "knows no `vm.nmae`"),
        ("{untill: 2027-01-31}", "did you mean `until`?"),
        ("{}", "`known` is empty"),
    ];
    for (known, cause) in table {
        write_test(&sandbox, known, "{shell: 'false'}");
        sandbox.stressctl(RUN).exits(2).says("c.yaml:3:").says(cause);
    }
}

#[test]
fn problem_lists_and_run_ignored_work_for_catalogs() {
    let sandbox = Sandbox::new();
    sandbox.write(".stressctl-root", "");
    let tests = "[{id: a}, {id: b, matrix: {n: [1, 2]}}, {id: c}, {id: d, ignore: later}, {id: e, known: {bug: 9}}]";
    sandbox.write("gc/c.yaml", format!("tests: {}", tests.replace("{id", "{steps: {shell: 'true'}, id")));
    let list = "\u{feff}# Known\r\ngc/c.yaml#a 1 generic-all\r\ngc/c/b[n=2]@hotspot 2 linux-all\r\nc 3 windows-all\r\ngone 4 generic-all\r\n";
    sandbox.write("Problems.txt", list);
    let table = [
        ("", "a:skipped b:passed b:skipped c:passed d:skipped e:passed"),
        ("--known-problems run --run-ignored", "a:passed b:passed b:passed c:passed d:passed e:passed"),
        ("--known-problems only", "a:passed b:passed e:passed"),
    ];
    for (options, statuses) in table {
        let ran = sandbox.stressctl(&format!("run gc --vm hotspot --problem-list Problems.txt {options}")).exits(0);
        ran.says("gone matches no test (known problem in Problems.txt:5 4)");
        assert_eq!(sandbox.results("reports/latest").statuses(), statuses);
    }
}
