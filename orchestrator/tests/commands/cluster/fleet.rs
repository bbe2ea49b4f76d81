//! What travels, who runs what, and how agents come and go.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::bed::{Bed, GATED, send};
use crate::sandbox::wait_until;

const TRAVELLERS: &str = r#"
tests:
  - {id: java, source: Reader.java, library: ../library, flags: -Xshare:auto -XX:TieredStopAtLevel=1}
  - {id: script, steps: {shell: ../scripts/away.sh}}
  - {id: large, steps: {shell: 'seq 100000 >big; echo why >&2; ln -s /etc/passwd link; exit 1'}}
  - {id: broken, source: Broken.java}
"#;

const READER: &str = r#"
public class Reader {
    public static void main(String[] args) throws Exception {
        var data = java.nio.file.Path.of(System.getProperty("test.src"), "data", "word");
        System.out.println(shared.Greeting.text() + java.nio.file.Files.readString(data) + " from " + data);
    }
}
"#;

#[test]
fn classes_and_data_go_out_and_files_come_back() {
    let bed = Bed::new();
    let sandbox = &bed.sandbox;
    sandbox.write("suite/c.yaml", TRAVELLERS);
    sandbox.write("suite/Reader.java", READER);
    sandbox.write("suite/Broken.java", "class Broken { int }");
    sandbox.write("suite/data/word", "world");
    sandbox.write("scripts/away.sh", "echo \"$0\"");
    let greeting = "package shared; public class Greeting { public static String text() { return \"hello \"; } }";
    sandbox.write("library/shared/Greeting.java", greeting);
    let run = bed.submit("--lease 3s");
    bed.await_text("run.log", "no agent is connected");
    ["suite", "scripts", "library"].iter().for_each(|folder| std::fs::remove_dir_all(sandbox.path(folder)).unwrap());
    let _agent = bed.agent("a", "-j2");

    let results = bed.conclude(run, 1);
    assert_eq!(results.statuses(), "java:passed script:passed large:failed broken:error");
    let said = results.read(&results.test("java")["stdout"]);
    assert!(said.starts_with("hello world from ") && said.contains("a.cache"), "{said}");
    assert!(!results.test("java")["attempts"][0]["steps"].to_string().contains("stressctl-cache"));
    assert_eq!(results.read(&results.test("large")["stderr"]), "why\n");
    let scratch = results.folder.join(results.test("large")["attempts"][0]["scratch"].as_str().unwrap());
    assert_eq!(std::fs::read_to_string(scratch.join("big")).unwrap().lines().count(), 100_000);
    assert!(scratch.join("link").symlink_metadata().is_err());
    assert_eq!(bed.streams(), [""; 0]);
}

#[test]
fn a_jtreg_suite_travels_with_its_external_libraries() {
    let bed = Bed::new();
    let sandbox = &bed.sandbox;
    sandbox.write("suite/TEST.ROOT", "external.lib.roots=../outer\n");
    sandbox.write("suite/word", "world");
    sandbox.write("outer/lib/Helper.java", "public class Helper {}");
    let script = "# @test\n# @library /lib\n# @requires vm.name == \"hotspot\"\n# @build Helper\n# @run shell t.sh\n\n";
    sandbox.write("suite/deep/t.sh", format!("{script}cat \"$TESTSRC/../word\" \"$TESTROOT/word\"; env | grep ^TEST"));
    let run = bed.submit_as("run", "suite --vm hotspot --lease 3s");
    bed.await_text("run.log", "no agent is connected");
    ["suite", "outer"].iter().for_each(|folder| std::fs::remove_dir_all(sandbox.path(folder)).unwrap());
    let _agent = bed.agent("a", "-j1");
    let results = bed.conclude(run, 0);
    let said = results.read(&results.tests()[0]["stdout"]);
    assert!(said.starts_with("worldworld") && !said.contains(sandbox.path("outer").to_str().unwrap()), "{said}");
}

#[test]
fn a_retry_goes_to_another_host_and_the_report_names_the_bad_one() {
    let bed = Bed::new();
    bed.catalog(&[("picky", &format!("{GATED}; [ $AGENT = good ]"))]);
    let (_bad, run) = (bed.agent("bad", "-j4"), bed.submit("--retries 1"));
    bed.await_starts(1);
    let _good = bed.agent("good", "-j1");
    bed.await_text("run.log", "good has joined");
    bed.open_gate();
    run.finish().exits(0).says("It failed only on the host bad");
    let results = bed.sandbox.results("run");
    assert_eq!((results.statuses().as_str(), &results.test("picky")["failing_host"]), ("picky:flaky", &json!("bad")));
}

#[test]
fn sigterm_drains_an_agent_and_sigint_hands_its_work_back() {
    let bed = Bed::new();
    bed.catalog(&[("one", GATED), ("two", GATED), ("three", GATED)]);
    let (drained, stopped) = (bed.agent("a", "-j1 --label gpu"), bed.agent("b", "-j1"));
    let run = bed.submit("--lease 10m");
    bed.await_starts(2);
    send(&drained, Signal::SIGTERM);
    stopped.signal(Signal::SIGINT).exits(130);
    let list =
        |options: &str| bed.sandbox.stressctl(&format!("agent list --nats {} {options}", bed.url())).exits(0).stdout;
    wait_until(|| {
        let fleet: Value = serde_json::from_str(&list("--json")).unwrap();
        json!([fleet[0]["name"], fleet[0]["draining"], fleet[0]["labels"], fleet[1]])
            == json!(["a", true, ["gpu"], null])
    });
    wait_until(|| list("").contains("a     draining  1"));
    bed.open_gate();
    drained.finish().exits(0);
    let _joined = bed.agent("c", "-j1");
    let results = bed.conclude(run, 0);
    let mut hosts: Vec<_> = results.tests().iter().map(|test| test["host"].as_str().unwrap()).collect();
    hosts.sort_unstable();
    assert_eq!(hosts, ["a", "c", "c"]);
}

#[test]
fn an_agent_takes_only_what_it_can_run_and_the_rest_is_reported() {
    let bed = Bed::new();
    let tests =
        "tests: [{id: plain, steps: {shell: 'true'}}, {id: huge, resources: {cpus: 9999}, steps: {shell: 'true'}}]";
    bed.sandbox.write("suite/c.yaml", tests);
    let _lacks_the_label = bed.agent("a", "");
    bed.expect_exit(bed.submit("--label fast --lease 6s --patience 3s"), 3);
    let reason = bed.sandbox.results("run").test("plain")["reason"].to_string();
    assert!(reason.contains("not run: no agent can run 2 tests") && reason.contains("(a: lacks the label `fast`)"));
    let _has_it = bed.agent("b", "--label fast");
    bed.expect_exit(bed.submit("--resume --label fast --lease 6s"), 0);
    let results = bed.sandbox.results("run");
    assert_eq!(results.test("plain")["host"], "b");
    assert!(results.test("huge")["reason"].as_str().unwrap().starts_with("needs 9999 CPUs"));
    assert_eq!(bed.streams(), [""; 0]);
    bed.expect_exit(bed.submit("--resume --replicas 3"), 2);
    assert!(bed.sandbox.read("run.log").contains("--replicas 3 needs a cluster"));
}

#[test]
fn an_endless_run_leaves_room_for_another() {
    let bed = Bed::new();
    bed.catalog(&[("endless", r#"echo first >>"$BOX/starts"; sleep 0.05"#)]);
    let _agent = bed.agent("a", "-j2");
    let endless = bed.submit_as("endless", "suite/c.yaml --vm hotspot --until-fail");
    bed.await_starts(4);
    // It fails, which ends its run, once the other run has had a turn since it first ran.
    let waits = r#"echo second >>"$BOX/starts"; sleep 0.2; ! sed 1,/second/d "$BOX/starts" | grep -q first"#;
    let second = format!("{{id: wide, resources: {{exclusive: true}}, steps: {{shell: '{waits}'}}}}");
    bed.sandbox.write("other/c.yaml", format!("tests: [{second}]"));
    bed.expect_exit(bed.submit_as("run", "other/c.yaml --vm hotspot --until-fail --repeat 100"), 1);
    endless.signal(Signal::SIGINT).exits(130);
    let starts = bed.sandbox.read("starts");
    let shared_time = &starts[starts.find("second").unwrap()..starts.rfind("second").unwrap()];
    assert!(shared_time.contains("first"), "{starts}");
}

#[test]
fn programs_of_other_versions_refuse_each_other_by_name() {
    let bed = Bed::new();
    bed.catalog(&[("one", "true")]);
    let run = bed.submit("--lease 3s");
    bed.await_text("run.log", "Waiting");
    let subject = format!("{}.notice", bed.run_name());
    bed.visit(async |server| {
        let presence = json!({"Present": {"id": "1", "name": "elder", "version": "0.0.1", "unknown": true}});
        server.client().publish(subject, presence.to_string().into()).await.unwrap();
        let name = "stressctl-of-the-future".to_owned();
        let bucket = async_nats::jetstream::object_store::Config { bucket: name.clone(), ..Default::default() };
        let bucket = server.create_object_store(bucket).await.unwrap();
        bucket.put("manifest", &mut &br#"{"version": "99.0.0"}"#[..]).await.unwrap();
        server.create_stream(name.as_str()).await.unwrap();
    });
    bed.await_text("run.log", "Refusing the agent elder: it is stressctl 0.0.1");
    let _agent = bed.agent("a", "-j1");
    bed.await_text("a.log", "Refusing stressctl-of-the-future: it is from stressctl 99.0.0");
    assert_eq!(bed.conclude(run, 0).test("one")["host"], "a");
}

#[test]
fn scores_and_recordings_come_back() {
    let bed = Bed::new();
    let _agent = bed.agent("a", "");
    let catalog = crate::sandbox::fixture("bench/harness.yaml");
    let run = bed.submit_as("run", &format!("'{catalog}' --vm hotspot --filter throughput --measurement 3 --record"));
    let results = bed.conclude(run, 0);
    let test = results.test("throughput");
    assert_eq!(test["bench"]["forks"][0]["measurement"].as_array().unwrap().len(), 3);
    assert!(results.read(&test["recording"]["files"][0]).starts_with("FLR"));
    assert!(test["recording"]["digest"]["pauses"]["count"].is_u64());
}

#[test]
fn agents_make_a_hunts_programs_and_its_findings_come_back() {
    use crate::hunting::{AT_LEVEL4, HUNT, findings, pretend};
    let bed = Bed::new();
    pretend(&bed.sandbox, "vm", &format!("if {AT_LEVEL4} && [[ $AGENT == a ]]; then sum=2; fi"));
    let _agent = bed.agent("a", "-j2 --vm ./vm");
    let line = format!("{} --nats {}", HUNT.replace("--batch 3 --rounds 1", "--batch 1 --rounds 2"), bed.url());
    bed.sandbox.stressctl(&line).exits(1).says("2  wrong result under level4");
    let results = bed.sandbox.results("run");
    for finding in findings(&results) {
        assert_eq!(finding["host"], "a");
        assert!(results.read(&finding["stdout"]).contains("checksum 2"));
    }
}

#[test]
fn each_way_to_look_into_a_test_works_or_is_refused_by_name() {
    let bed = Bed::new();
    let source = r#"class Word { public static void main(String[] a) { System.out.print(System.getenv("WORD")); } }"#;
    bed.sandbox.write("suite/Word.java", format!("public {source}"));
    let tests = "tests: [{id: word, source: Word.java}, {id: keeps, steps: {shell: touch gc.log junk}},
                         {id: hangs, timeout: 100ms, steps: {shell: sleep 600}}]";
    bed.sandbox.write("suite/c.yaml", tests);
    for (options, refusal) in [("--live", "--live cannot"), ("--wrapper gdb", "--wrapper gdb needs this terminal")] {
        bed.expect_exit(bed.submit(options), 2);
        assert!(bed.sandbox.read("run.log").contains(refusal));
    }
    let _agent = bed.agent("a", "-j2");
    let results =
        bed.conclude(bed.submit("--wrapper 'env WORD=wrapped' --retain '*.log' --on-timeout 'echo $AGENT'"), 1);
    assert_eq!(results.read(&results.test("word")["stdout"]), "wrapped");
    assert!(results.read(&results.test("hangs")["thread_dump"]).ends_with("--on-timeout:\na\n"));
    let scratch = results.folder.join(results.test("keeps")["attempts"][0]["scratch"].as_str().unwrap());
    assert!(scratch.join("gc.log").exists() && !scratch.join("junk").exists());
}
