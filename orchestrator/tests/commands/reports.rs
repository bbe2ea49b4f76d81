//! The files that are derived from a run, its history, `compare`, `report` and `prune`.

use quick_xml::events::Event;
use serde_json::Value;

use crate::nights::{HOSTILE_NAME, HOSTILE_OUTPUT, live_run, run_line, two_nights};
use crate::sandbox::Sandbox;

/// What Jenkins' schema allows of an element: its parents, the attributes that it must have, and those that it may.
fn allowed(element: &str) -> [&'static str; 3] {
    match element {
        "testsuites" => ["root", "", "name time tests failures errors"],
        "testsuite" => ["testsuites", "name tests failures errors", "time skipped timestamp hostname"],
        "properties" => ["testsuite", "", ""],
        "property" => ["properties", "name value", ""],
        "testcase" => ["testsuite", "name", "time classname"],
        "failure" | "error" | "skipped" => ["testcase", "", "type message"],
        "rerunFailure" | "rerunError" | "flakyFailure" | "flakyError" => ["testcase", "type", "message"],
        "stackTrace" => ["rerunFailure rerunError flakyFailure flakyError", "", ""],
        "system-out" | "system-err" => ["testsuite testcase rerunFailure rerunError flakyFailure flakyError", "", ""],
        _ => panic!("the schema has no {element}"),
    }
}

/// Checks the structure, and gives a line for each test case: its name, then its elements.
pub fn junit_cases(xml: &str) -> Vec<String> {
    assert!(!xml.contains(|c: char| c.is_control() && c != '\n' && c != '\t') && !xml.contains("]]>"));
    let (mut reader, mut open, mut cases) = (quick_xml::Reader::from_str(xml), vec!["root".to_owned()], Vec::new());
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader.read_event().unwrap() {
            Event::Start(start) => {
                let (name, parent) = (start.name().as_ref().to_owned(), open.last().unwrap().as_str());
                let [parents, required, optional] =
                    allowed(&name).map(|words| Vec::from_iter(words.split_whitespace()));
                let attributes: Vec<_> = start.attributes().map(Result::unwrap).collect();
                let keys: Vec<&str> = attributes.iter().map(|attribute| attribute.key.as_ref()).collect();
                assert!(parents.contains(&parent), "{name} in {parent}");
                assert!(required.iter().all(|key| keys.contains(key)), "{name} has {keys:?}");
                assert!(keys.iter().all(|key| required.contains(key) || optional.contains(key)), "{name} has {keys:?}");
                if name == "testcase" {
                    cases.push(quick_xml::escape::unescape(&attributes[0].value).unwrap().into_owned());
                } else if parent == "testcase" {
                    *cases.last_mut().unwrap() += &format!(" {name}");
                }
                open.push(name);
            }
            Event::End(_) => _ = open.pop(),
            Event::Eof => return cases,
            _ => {}
        }
    }
}

#[test]
fn junit_shows_verdicts_and_reruns_within_the_schema() {
    let xml = two_nights().read("reports/second/junit.xml");
    let expected = [
        "nights/steady@hotspot",
        "nights/regresses[copy=1]@hotspot failure rerunFailure system-out system-err",
        "nights/regresses[copy=2]@hotspot failure rerunFailure system-out system-err",
        "nights/long-broken@hotspot failure rerunFailure",
        "nights/mended@hotspot",
        "nights/wavers@hotspot flakyFailure",
        "nights/crashes@hotspot error rerunError",
        "nights/ignored@hotspot skipped",
        &format!("{HOSTILE_NAME} failure rerunFailure system-out"),
    ];
    assert_eq!(junit_cases(&xml), expected);
    assert!(xml.contains(r#"<testsuite name="hotspot" tests="9" failures="4" errors="1""#), "{xml}");
    assert!(xml.contains(r#"<skipped message="ignored: waits for a fix"/>"#));
    assert!(xml.contains(&*quick_xml::escape::escape(HOSTILE_OUTPUT)));
}

#[test]
fn the_summary_tells_new_from_known_and_remembers_when_the_run_is_moved() {
    let sandbox = two_nights();
    let summary = sandbox.read("reports/second/summary.md");
    let headings =
        |text: &str| text.lines().filter(|it| it.starts_with("## ") || it.starts_with("### ")).collect::<String>();
    let expected = "## ❌ 5 of 9 tests failed, 2 new### New failures (2)### Known failures (3)### Flaky (1)### Fixed (1)\
                    ### Flakiest over all runs (1)";
    assert_eq!(headings(&summary), expected);
    assert!(summary.contains("stressctl repro reports/second 'nights/regresses[copy=1]@hotspot'"), "{summary}");
    let first = sandbox.read("reports/first/summary.md");
    assert_eq!(headings(&first), "## ❌ 4 of 9 tests failed### Failures (4)### Flaky (1)");
    assert!(first.contains(&format!("- `` {HOSTILE_NAME} `` failed")));
    assert!(first.contains(&format!("````text\n{HOSTILE_OUTPUT}\n````")), "{first}");

    sandbox.stressctl("report reports/first").exits(0);
    assert_eq!(sandbox.read("reports/first/summary.md"), first, "a later run is not history");
    std::fs::rename(sandbox.path("reports/second"), sandbox.path("moved")).unwrap();
    std::fs::rename(sandbox.path("reports"), sandbox.path("archive")).unwrap();
    sandbox.stressctl("report moved").exits(0).says("moved/index.html");
    assert_eq!(headings(&sandbox.read("moved/summary.md")), expected);

    for file in ["moved/history.json", "archive/first/outcomes.json"] {
        sandbox.write(file, "damaged");
    }
    sandbox.stressctl("report moved --history archive").exits(0);
    assert_eq!(headings(&sandbox.read("moved/summary.md")), expected);
    sandbox.stressctl("report moved --history nowhere").exits(2).says("cannot read nowhere");
    sandbox.stressctl("report archive").exits(2).says("not a run folder");
}

#[test]
fn a_link_or_a_pipe_in_place_of_a_log_is_not_read() {
    let sandbox = Sandbox::new();
    sandbox.write("private", "the crown jewels");
    let swap = r#"echo a; echo b >&2; ln -sf "$BOX/private" ../stdout.log; ln -s "$BOX/private" link; exit 1"#;
    sandbox.shell_catalog(&[("swaps", swap)]);
    sandbox.stressctl("run c.yaml --vm hotspot --out run").exits(1);
    let results = sandbox.results("run");
    let log = results.folder.join(results.test("swaps")["stderr"].as_str().unwrap());
    std::fs::remove_file(&log).unwrap();
    nix::unistd::mkfifo(&log, nix::sys::stat::Mode::S_IRWXU).unwrap();
    sandbox.stressctl("report run").exits(0);
    sandbox.stressctl("merge run --out merged").exits(1);
    let found = sandbox.program("grep").args(["-rl", "crown jewels", "run", "merged"]).output().unwrap();
    assert_eq!((found.status.code(), String::from_utf8_lossy(&found.stdout)), (Some(1), "".into()));
}

#[test]
fn compare_names_what_changed_and_can_pass_known_failures() {
    let sandbox = two_nights();
    let ran = sandbox.stressctl("compare reports/first reports/second --fail-on-new").exits(1);
    ran.says("nights/regresses[copy=2]@hotspot  passed -> failed: step 2").says("2 new, 3 known, 1 flaky, 1 fixed");
    sandbox.stressctl("compare reports/second reports/second").exits(1);
    sandbox.stressctl("compare reports/second reports/second --fail-on-new").exits(0);

    sandbox.stressctl(&run_line("--filter steady --filter mended --out few")).exits(0);
    let json: Value =
        serde_json::from_str(&sandbox.stressctl("compare reports/first few --json").exits(0).stdout).unwrap();
    assert_eq!(json["fixed"][0]["name"], "nights/mended@hotspot");
    assert_eq!(json["no_longer_run"].as_array().unwrap().len(), 6);

    let journal = sandbox.read("few/journal.jsonl");
    sandbox.write("few/journal.jsonl", &journal[..journal.rfind(r#"{"attempt""#).unwrap() + 20]);
    let cut_short = sandbox.stressctl("compare reports/first few --fail-on-new").exits(4);
    cut_short.says("incomplete: the run has not finished").says("1 line of the journal could not be read");
}

#[test]
fn prune_removes_only_old_runs_that_it_can_read() {
    let sandbox = two_nights();
    sandbox.stressctl(&run_line("--filter steady")).exits(0);
    let live = live_run(&sandbox);
    sandbox.write("reports/notes/keep.txt", "mine");
    sandbox.write("reports/newer/journal.jsonl", r#"{"run": {"format": 99}}"#);
    let entries = || sandbox.path("reports").read_dir().unwrap().count();
    sandbox.stressctl("prune").exits(2);
    sandbox.stressctl("prune --older-than 30").exits(2).says("30d");
    sandbox.stressctl("prune --keep 0 --older-than 400d").exits(0);
    sandbox.stressctl("prune --keep 0 --dry-run").exits(0).says("Would remove reports/second");
    assert_eq!(entries(), 7);
    assert_eq!(sandbox.stressctl("prune --keep 3").exits(0).stdout, "Removed reports/first\n");
    assert_eq!(sandbox.stressctl("prune --keep 0").exits(0).says("skipping newer").stdout, "Removed reports/second\n");
    assert_eq!(entries(), 5, "the live run, the latest and its link, and the two strangers");
    sandbox.write("go", "");
    live.finish().exits(0);
}
