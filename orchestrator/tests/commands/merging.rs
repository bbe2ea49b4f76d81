//! `merge`: shards and cells become one run, and a gap is never green.

use crate::nights::run_line;
use crate::reports::junit_cases;
use crate::sandbox::Sandbox;

fn passing_shards(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("a", "echo one"), ("b", "echo two"), ("c", "echo three")]);
    for shard in 1..=count {
        sandbox.stressctl(&format!("run c.yaml --vm hotspot --shard {shard}/{count} --out s{shard}")).exits(0);
    }
    sandbox
}

#[test]
fn shards_merge_into_the_run_that_they_were_cut_from() {
    let sandbox = Sandbox::new();
    for (shard, out) in [("", "apart/whole"), ("--shard 1/2", "s1"), ("--shard 2/2", "s2")] {
        sandbox.stressctl(&run_line(&format!("{shard} --out {out}"))).says("Results:");
    }
    sandbox.stressctl("merge s2 s1 --out merged").exits(1).says("9 tests in");
    for shard in ["s1", "s2"] {
        std::fs::remove_dir_all(sandbox.path(shard)).unwrap();
    }
    let [whole, merged] = ["apart/whole", "merged"].map(|run| sandbox.results(run));
    assert_eq!((&merged.json["complete"], &merged.json["counts"]), (&true.into(), &whole.json["counts"]));
    assert!(merged.read(&merged.test("crashes")["crash_file"]).contains("registers"));
    assert!(sandbox.read("merged/summary.md").contains("### Failures (4)"), "its own shards are not its history");
    sandbox.stressctl("compare apart/whole merged --fail-on-new").exits(0);
    sandbox.stressctl("repro merged steady").exits(0);
}

#[test]
fn a_missing_shard_is_reported_everywhere_until_it_arrives() {
    let sandbox = passing_shards(3);
    sandbox.stressctl("merge s1 s3 --out part").exits(4).says("shard 2/3 is missing");
    let json = sandbox.results("part").json;
    assert_eq!((&json["complete"], &json["missing_shards"][0]["index"]), (&false.into(), &2.into()));
    assert_eq!(junit_cases(&sandbox.read("part/junit.xml"))[2], "every shard has reported error");
    for file in ["part/summary.md", "part/index.html"] {
        assert!(sandbox.read(file).contains("shard 2/3 is missing"));
    }
    sandbox.stressctl("compare s1 part --fail-on-new").exits(4);
    sandbox.stressctl("merge part s2").exits(0);
    assert_eq!(sandbox.results("reports/latest").statuses(), "a:passed b:passed c:passed");
    sandbox.stressctl("run --resume --out part").exits(0);
    assert_eq!(sandbox.results("part").json["complete"], true);

    let journal = sandbox.read("s1/journal.jsonl");
    sandbox.write("s1/journal.jsonl", &journal[..journal.find(r#"{"attempt""#).unwrap()]);
    sandbox.stressctl("merge s1 s2 s3 --out killed").exits(4).says("the run has not finished");
}

#[test]
fn runs_that_do_not_fit_together_are_refused() {
    let sandbox = passing_shards(2);
    let table = [
        ("--shard 1/2", "both are shard 1/2"),
        ("--shard 2/3", "were not cut alike"),
        ("--filter a", "both hold the test"),
        ("--shard 2/2 --retries 2", "different repeats, retries"),
    ];
    for (number, (options, objection)) in table.into_iter().enumerate() {
        sandbox.stressctl(&format!("run c.yaml --vm hotspot {options} --out o{number}")).exits(0);
        sandbox.stressctl(&format!("merge s1 o{number} --out merged")).exits(2).says(objection);
    }
    sandbox.stressctl("merge s1 s1 --out merged").exits(2).says("the same run");
    sandbox.stressctl("merge s1 absent --out merged").exits(2).says("absent is not a run folder");
    sandbox.stressctl("merge s1 s2 --out s1").exits(2).says("holds another run");
    assert!(!sandbox.path("merged").exists());
}

#[test]
fn runs_under_different_flags_become_cells() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("flags", "printf %s \"$TESTVMOPTS\"")]);
    sandbox.stressctl("run c.yaml --vm hotspot --out plain").exits(0);
    sandbox.stressctl("run c.yaml --vm hotspot --vm-flag -Xint --out int").exits(0);
    sandbox.stressctl("merge plain int --out both").exits(0);
    let results = sandbox.results("both");
    let cells = results.tests().iter().map(|test| (test["cell"].as_str().unwrap(), results.read(&test["stdout"])));
    assert_eq!(Vec::from_iter(cells), [("hotspot", String::new()), ("hotspot+Xint", "-Xint".to_owned())]);
    assert_eq!(results.json["complete"], true);
}
