//! Catalogs as people save them, their mistakes, and their limits.

use stressctl::catalog::Test;

use crate::sandbox::Sandbox;

const CLEAN: &str = r#"
tests:
  - {id: one, source: [T.java], main: T, tags: [a], flags: [-ea, "-Dx=a b"], args: ["1.10", "007", "no"], timeout: 90s}
  - {id: two, source: [T.java], main: T, tags: [a], flags: [-ea, "-Dx=a b"], args: ["~"], timeout: 90s}
"#;

const LIVED_IN: &str = r#"# Nightly tests
---
x-base: &base
    source: T.java   # one is enough
    flags: -ea "-Dx=a b"
    args: overridden

defaults:
    tags: a
    timeout: 90
tests:
-   <<: *base
    id: one
    args: [1.10, 007, no]
-   id: two
    <<: [*base]
    args:
      - ~
    summary:
...
---
"#;

fn load(sandbox: &Sandbox, content: impl AsRef<[u8]>) -> Result<Vec<Test>, String> {
    sandbox.write("T.java", "");
    sandbox.write("c.yaml", content);
    stressctl::plan::load(&[sandbox.path("c.yaml")], &Default::default(), &Default::default())
        .map(|loaded| loaded.tests)
        .map_err(|error| error.to_string())
}

#[test]
fn a_lived_in_file_reads_like_a_clean_one() {
    let sandbox = Sandbox::new();
    let clean = load(&sandbox, CLEAN).unwrap();
    assert_eq!(clean[0].steps[0].args, ["1.10", "007", "no"]);
    let windows = format!("\u{feff}{}", LIVED_IN.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [LIVED_IN.as_bytes(), windows.as_bytes(), &utf16] {
        assert_eq!(load(&sandbox, content).unwrap(), clean);
    }
}

#[test]
fn a_name_does_not_depend_on_how_the_path_was_typed() {
    let sandbox = Sandbox::new();
    sandbox.write("tests/yaml/mémoire vive/heap.yml", "tests: {id: t, steps: {shell: 'true'}}");
    std::os::unix::fs::symlink("tests/yaml", sandbox.path("link")).unwrap();
    for paths in [".", "tests/", "./tests/../tests/yaml", "'link/mémoire vive/heap.yml'", "tests link"] {
        assert_eq!(sandbox.stressctl(&format!("list {paths}")).exits(0).stdout, "mémoire vive/heap/t@vm-worker\n");
    }
}

#[test]
fn list_says_why_the_rest_is_left_out() {
    let sandbox = Sandbox::new();
    let tests = "[{id: a, tags: x}, {id: b, tags: x, requires: 'vm.compMode != \"Xint\"'}, {id: c}]";
    sandbox.write("yaml/c.yaml", format!("defaults: {{source: ../T.java}}\ntests: {tests}"));
    sandbox.write("T.java", "");
    let ran = sandbox.stressctl("list yaml --tags x --vm-flag -Xint").exits(0);
    let skip = "(skipped: requires vm.compMode != \"Xint\" (vm.compMode is Xint))";
    assert_eq!(ran.stdout, format!("c/a@vm-worker\nc/b@vm-worker  {skip}\n"));
    ran.says("left out: c/c@vm-worker does not match --tags");
}

#[test]
fn a_mistake_has_its_line_and_its_cause() {
    let sandbox = Sandbox::new();
    let table = [
        ("timout: 4", "unknown key `timout`; did you mean `timeout`?"),
        ("resources: {cpu: 2}", "did you mean `cpus`?"),
        ("resources: {memory: 512}", "give a unit"),
        ("id: again", "the key `id` is repeated"),
        ("library: nowhere", "the library `nowhere` cannot be found"),
        ("timeout: soon", "`soon` is not a duration"),
        ("requires: vm.compmode == 1", "did you mean `vm.compMode`?"),
        ("requires: os.processors >", "ends too early"),
        ("args: ${size}", "is not an axis"),
        ("matrix: {size: []}", "has no values"),
        ("matrix: {size: [1, 1]}", "repeats the combination"),
        ("expect: {stdout: '('}", "is not a regular expression"),
        ("flags: -Da='b", "is not closed"),
        ("env: [A]", "expected a mapping"),
        ("steps: [{main: T, shell: ls}]", "exactly one of"),
        ("args: [a, b}", "expected ',' or ']'"),
    ];
    for (line, cause) in table {
        let said = load(&sandbox, format!("tests:\n  - id: t\n    source: T.java\n    {line}\n")).unwrap_err();
        assert!(said.contains("c.yaml:4:") && said.contains(cause), "{line}: {said}");
    }
    assert!(load(&sandbox, b"tests:\n  - id: caf\xe9\n").unwrap_err().contains("c.yaml:2:12: not UTF-8"));
}

#[test]
fn every_mistake_is_reported_before_anything_runs() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("good", r#"touch "$BOX/ran""#)]);
    sandbox.write("T.java", "");
    sandbox
        .write("d.yaml", "tests:\n- {id: t, source: T.java}\n- {id: t, source: T.java}\n- {id: u, source: t.java}\n");
    let ran = sandbox.stressctl("run . --vm hotspot").exits(2);
    let ran = ran.says("d.yaml:3:8: the id `t` is repeated; it is first used on line 2");
    ran.says("d.yaml:4:19: the source `t.java` cannot be found").says("did you mean `T.java`?");
    assert!(!sandbox.path("ran").exists() && !sandbox.path("reports").exists());
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let sandbox = Sandbox::new();
    let level = |n: usize| format!("x-{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "));
    let axes: Vec<_> = (0..40).map(|axis| format!("a{axis}: [1, 2, 3, 4]")).collect();
    let long_list = format!("args: [{}]", vec!["x".repeat(1000); 100].join(","));
    let table = [
        (format!("x-0: &a0 [ha]\n{}", (1..30).map(level).collect::<String>()), "aliases expand past the limit"),
        (format!("tests: {{id: t, source: T.java, matrix: {{{}}}}}", axes.join(", ")), "limit of 100000 tests"),
        (
            format!("tests: {{id: t, source: T.java, {long_list}, matrix: {{{}}}}}", axes[..8].join(", ")),
            "limit of 256 MiB",
        ),
        ("#".repeat(17 << 20), "limit of 16 MiB"),
        (format!("tests: {}{}", "[".repeat(1 << 20), "]".repeat(1 << 20)), "128 levels"),
    ];
    for (content, cause) in table {
        let said = load(&sandbox, content).map(drop).unwrap_err();
        assert!(said.contains(cause), "{said}");
    }
}
