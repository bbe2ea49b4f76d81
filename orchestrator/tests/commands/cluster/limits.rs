//! A run stays inside the server's limits, or ends by naming the one in its way.

use serde_json::json;

use super::bed::{Bed, GATED};

const SMALL_STORE: &str = "jetstream { max_file_store: 4MB }";

fn bed_with(configuration: &str) -> Bed {
    let mut bed = Bed::without_server();
    bed.start_server(configuration);
    bed
}

/// A server whose only account has these limits.
pub fn account_with(limits: &str) -> String {
    format!("accounts {{ A {{ jetstream {{ {limits} }}, users: [{{user: u, password: p}}] }} }}\nno_auth_user: u")
}

#[test]
fn a_verdict_arrives_with_the_files_that_the_store_has_room_for() {
    for configuration in [SMALL_STORE.to_owned(), account_with("max_file: 4MB")] {
        let bed = bed_with(&configuration);
        let after = |id: &str| format!(r#"until grep -q /{id}@ "$BOX/run.log"; do sleep 0.1; done"#);
        bed.catalog(&[
            ("bulky", "head -c 9000000 /dev/zero >big; echo why >&2; exit 1"),
            ("loud", &format!("{}; head -c 9000000 /dev/zero; exit 2", after("bulky"))),
            ("modest", &format!("{}; head -c 900000 /dev/zero >big; exit 3", after("loud"))),
        ]);
        let _agent = bed.agent("a", "-j3");
        let results = bed.conclude(bed.submit("--output-limit 16m"), 1);
        assert_eq!(results.statuses(), "bulky:failed loud:failed modest:failed");
        let notes = |id: &str| results.test(id)["notes"].to_string();
        assert!(notes("bulky").contains("store is full; raise") && notes("bulky").contains("`max_file"));
        assert_eq!(results.read(&results.test("bulky")["stderr"]), "why\n");
        assert!(results.test("bulky")["attempts"][0]["scratch"].is_null());
        assert!(notes("loud").contains("\"its logs could not be sent"), "{}", notes("loud"));
        assert_eq!(results.read(&results.test("loud")["stdout"]), "");
        assert_eq!(notes("modest"), "[]", "what was refused still takes room");
    }
}

#[test]
fn a_verdict_arrives_although_the_store_takes_nothing() {
    let bed = bed_with(SMALL_STORE);
    bed.catalog(&[("held", &format!("{GATED}; exit 1"))]);
    let (_agent, run) = (bed.agent("a", "-j1"), bed.submit(""));
    bed.await_starts(1);
    bed.visit(async |server| {
        server.create_stream("neighbour").await.unwrap();
        for size in [100_000, 1000, 1] {
            while server.publish("neighbour", vec![0; size].into()).await.unwrap().await.is_ok() {}
        }
    });
    bed.open_gate();
    let results = bed.conclude(run, 1);
    assert_eq!((results.statuses().as_str(), bed.sandbox.read("starts").as_str()), ("held:failed", "a\n"));
}

#[test]
fn a_limit_that_leaves_no_way_is_named_at_once() {
    let forbidden = r#"{user: u, password: p, permissions: {publish: {deny: ["$O.>"]}}}"#;
    let table = [
        (SMALL_STORE.to_owned(), "`max_file_store`", 3),
        (account_with("max_streams: 1"), "`max_streams`", 3),
        (account_with("max_consumers: 1"), "`max_consumers`", 3),
        (account_with("max_bytes_required: true"), "`max_bytes_required`", 3),
        (format!("authorization {{ users: [{forbidden}] }}\nno_auth_user: u"), "ermissions Violation", 3),
        ("max_payload: 1024".to_owned(), "`max_payload`", 2),
    ];
    for (configuration, limit, status) in table {
        let bed = bed_with(&configuration);
        bed.catalog(&[("one", "true")]);
        bed.sandbox.write("suite/data", vec![0; 5 << 20]);
        bed.expect_exit(bed.submit("--patience 1h"), status);
        assert!(bed.sandbox.read("run.log").contains(limit), "{}", bed.sandbox.read("run.log"));
        assert_eq!(bed.streams(), [""; 0]);
    }
}

#[test]
fn a_run_keeps_within_small_messages_and_batches() {
    let bed = bed_with("max_payload: 4096\njetstream { limits { max_request_batch: 2, max_ack_pending: 2 } }");
    let long = format!("seq 20000; : {}", "x".repeat(5000));
    bed.catalog(&[("long", &long), ("short", "true")]);
    let _agent = bed.agent("a", "-j4");
    bed.expect_exit(bed.submit("--repeat 4"), 0);
    let results = bed.sandbox.results("run");
    assert_eq!(results.statuses(), "long:passed short:passed");
    assert_eq!(results.read(&results.test("long")["stdout"]).lines().count(), 20_000);
}

#[test]
fn a_run_that_is_taken_off_the_server_ends_at_once() {
    let bed = Bed::new();
    bed.catalog(&[("held", GATED)]);
    let (_agent, run) = (bed.agent("a", "-j1"), bed.submit("--patience 1h"));
    bed.await_starts(1);
    let name = bed.run_name();
    bed.visit(async |server| server.delete_stream(name).await.unwrap());
    bed.expect_exit(run, 3);
    assert!(bed.sandbox.read("run.log").contains("stream not found"));
}

#[test]
fn reports_that_cannot_be_read_end_the_run() {
    let bed = Bed::new();
    bed.catalog(&[("held", GATED)]);
    let (_agent, run) = (bed.agent("a", "-j1"), bed.submit("--patience 3s"));
    bed.await_starts(1);
    let name = bed.run_name();
    bed.visit(async |server| server.delete_consumer_from_stream("reports", name).await.unwrap());
    bed.expect_exit(run, 3);
    assert!(bed.sandbox.read("run.log").contains("cannot read the reports"));
}

#[test]
fn a_thousand_kinds_of_test_share_a_few_queues() {
    let bed = bed_with("max_payload: 8192");
    let test = |number: usize| {
        let (id, cpus) = (format!("t{number}"), if number < 40 { 0 } else { 10_000 + number });
        let resources = json!({"memory": format!("{}m", 100 + number)});
        json!({"id": id, "requires": format!("os.processors > {cpus}"), "resources": resources, "steps": {"shell": GATED}})
    };
    bed.sandbox.write("suite/c.yaml", json!({"tests": Vec::from_iter((0..1100).map(test))}).to_string());
    let (_agent, run) = (bed.agent("a", "-j2"), bed.submit("--lease 6s"));
    bed.await_starts(1);
    let name = bed.run_name();
    let consumers = bed.visit(async |server| server.get_stream(name).await.unwrap().cached_info().state.consumer_count);
    assert!(consumers <= 33, "{consumers}");
    bed.open_gate();
    bed.expect_exit(run, 0);
    let counts = &bed.sandbox.results("run").json["counts"];
    assert_eq!([&counts["passed"], &counts["skipped"]], [40, 1060]);
}

#[test]
fn an_agent_that_cannot_take_jobs_says_so() {
    let bed = Bed::new();
    bed.catalog(&[("held", GATED), ("queued", "true")]);
    let (_agent, run) = (bed.agent("a", "-j1"), bed.submit("--lease 3s --patience 4s"));
    bed.await_starts(1);
    let name = bed.run_name();
    bed.visit(async |server| server.delete_consumer_from_stream("queue-0", name).await.unwrap());
    bed.open_gate();
    bed.expect_exit(run, 3);
    assert!(bed.sandbox.read("run.log").contains("(a: cannot pull a job"), "{}", bed.sandbox.read("run.log"));
}
