//! Each test gets exactly one result, whatever is killed.

use nix::sys::signal::Signal;

use super::bed::{Bed, GATED, send};
use crate::sandbox::wait_until;

const KILLS_ITS_AGENT: &str = r#"echo $AGENT >>"$BOX/starts"; sleep 0.3; kill -9 $(cat "$BOX/$AGENT.pid"); sleep 60"#;

#[test]
fn the_work_of_a_killed_agent_goes_to_another() {
    let bed = Bed::new();
    bed.catalog(&[("held", GATED), ("queued", "true")]);
    let (first, run) = (bed.agent("a", "-j1"), bed.submit("--lease 2s"));
    bed.await_starts(1);
    first.signal(Signal::SIGKILL);
    wait_until(|| !bed.sandbox.has_survivors());
    bed.open_gate();
    let _second = bed.agent("b", "-j1");
    let results = bed.conclude(run, 0);
    assert_eq!(results.statuses(), "held:passed queued:passed");
    assert_eq!(results.test("held")["host"], "b");
}

#[test]
fn the_late_report_of_a_frozen_agent_is_dropped() {
    let bed = Bed::new();
    let last = r#"until [ -e "$BOX/end" ]; do sleep 0.05; done"#;
    bed.catalog(&[("held", GATED), ("last", last)]);
    let (frozen, run) = (bed.agent("a", "-j1"), bed.submit("--lease 2s"));
    bed.await_starts(1);
    send(&frozen, Signal::SIGSTOP);
    bed.open_gate();
    let _other = bed.agent("b", "-j2");
    bed.await_text("run.log", "PASSED");
    // It drains only once its report is on the server.
    send(&frozen, Signal::SIGTERM);
    frozen.signal(Signal::SIGCONT).exits(0);
    bed.sandbox.write("end", "");
    assert_eq!(bed.conclude(run, 0).test("held")["host"], "b");
    assert!(bed.sandbox.read("starts").starts_with("a\nb\n"));
}

#[test]
fn a_run_outlasts_a_server_that_is_killed() {
    let mut bed = Bed::new();
    bed.catalog(&[("early", "true"), ("one", GATED), ("two", GATED), ("three", GATED), ("four", GATED)]);
    let (_agent, run) = (bed.agent("a", "-j2"), bed.submit("--lease 3s"));
    bed.await_starts(2);
    bed.kill_server();
    bed.open_gate();
    wait_until(|| !bed.sandbox.has_survivors());
    bed.start_server("");
    assert_eq!(bed.conclude(run, 0).json["counts"]["passed"], 5);
    assert_eq!(bed.streams(), [""; 0]);
}

#[test]
fn jobs_that_the_server_has_lost_are_posted_again() {
    let bed = Bed::new();
    bed.catalog(&[("held", GATED), ("queued", "true")]);
    let (_agent, run) = (bed.agent("a", "-j1"), bed.submit(""));
    bed.await_starts(1);
    let name = bed.run_name();
    bed.visit(async |server| server.get_stream(name).await.unwrap().purge().await.unwrap());
    bed.open_gate();
    assert_eq!(bed.conclude(run, 0).statuses(), "held:passed queued:passed");
}

#[test]
fn a_server_that_stays_away_ends_the_run() {
    let mut bed = Bed::new();
    bed.catalog(&[("held", GATED)]);
    let (_agent, run) = (bed.agent("a", "-j1"), bed.submit("--patience 3s"));
    bed.await_starts(1);
    bed.kill_server();
    bed.expect_exit(run, 3);
    assert!(bed.sandbox.read("run.log").contains("NATS server"));
    assert_eq!(bed.sandbox.results("run").json["complete"], false);
}

#[test]
fn a_resumed_run_collects_what_was_done_without_it() {
    let bed = Bed::new();
    let slow = r#"echo slow >>"$BOX/starts"; until [ -e "$BOX/end" ]; do sleep 0.05; done"#;
    bed.catalog(&[("early", "true"), ("slow", slow), ("one", GATED), ("two", GATED)]);
    let (_agent, run) = (bed.agent("a", "-j3"), bed.submit("--lease 4s"));
    bed.await_starts(3);
    run.signal(Signal::SIGKILL);
    bed.open_gate();
    wait_until(|| !bed.sandbox.has_survivors());
    let resumed = bed.submit_as("run", "--resume --lease 4s");
    wait_until(|| bed.sandbox.read("run/journal.jsonl").matches("{\"attempt\"").count() == 3);
    bed.sandbox.write("end", "");
    assert_eq!(bed.conclude(resumed, 0).json["counts"]["passed"], 4);
    assert_eq!(bed.sandbox.read("starts").lines().count(), 3);
    assert_eq!(bed.streams(), [""; 0]);
}

#[test]
fn a_test_that_kills_its_agents_is_an_error_and_its_neighbour_is_not() {
    let bed = Bed::new();
    bed.catalog(&[("killer", KILLS_ITS_AGENT), ("neighbour", "sleep 0.6")]);
    let _first = bed.agent("a", "-j2");
    let run = bed.submit("--lease 2s");
    bed.await_starts(1);
    let _others = ["b", "c", "d"].map(|name| bed.agent(name, "-j2"));
    let results = bed.conclude(run, 1);
    assert_eq!(results.statuses(), "killer:error neighbour:passed");
    assert!(results.test("killer")["reason"].as_str().unwrap().contains("lost each of the 3 times"));
    assert!(bed.sandbox.read("starts").lines().count() <= 3);
}

#[test]
fn a_test_that_kills_the_last_agent_is_an_error_too() {
    let bed = Bed::new();
    bed.catalog(&[("killer", KILLS_ITS_AGENT)]);
    let _agents = ["a", "b", "c"].map(|name| bed.agent(name, "-j1"));
    assert_eq!(bed.conclude(bed.submit("--lease 1s"), 1).statuses(), "killer:error");
}

#[test]
fn an_interrupt_cancels_the_run_on_every_agent() {
    let bed = Bed::new();
    bed.catalog(&[("one", GATED), ("two", GATED), ("three", GATED)]);
    let (_agents, run) = (["a", "b"].map(|name| bed.agent(name, "-j1")), bed.submit(""));
    bed.await_starts(2);
    run.signal(Signal::SIGINT).exits(130);
    wait_until(|| !bed.sandbox.has_survivors());
    assert_eq!((bed.streams().len(), bed.sandbox.read("starts").lines().count()), (0, 2));
    bed.open_gate();
    assert_eq!(bed.conclude(bed.submit_as("run", "--resume"), 0).json["counts"]["passed"], 3);
}

#[test]
fn a_run_that_was_abandoned_is_swept_away_by_the_next() {
    let bed = Bed::new();
    bed.catalog(&[("one", "true")]);
    let abandoned = bed.submit_as("old", "suite/c.yaml --vm hotspot --lease 6s");
    bed.await_text("old.log", "Waiting");
    abandoned.signal(Signal::SIGKILL);
    // As the server does after a day.
    let name = bed.run_name();
    bed.visit(async |server| server.delete_consumer_from_stream("reports", name).await.unwrap());
    let _agent = bed.agent("a", "-j1");
    bed.conclude(bed.submit("--lease 1s"), 0);
    assert_eq!(bed.streams(), [""; 0]);
}
