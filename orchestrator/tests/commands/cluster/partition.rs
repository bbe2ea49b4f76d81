//! Two hosts, each a network namespace of our own, joined by a cable that can be pulled.

use nix::sys::signal::Signal;

use super::bed::{Bed, GATED};
use crate::sandbox::{Runner, wait_until};

/// Starts a process that keeps a new network namespace alive, and returns the words that run a command in there.
fn host(bed: &Bed, name: &str, needs_user_namespace: bool) -> (Runner, Vec<String>) {
    let own_user = if needs_user_namespace && bed.wrapper.is_empty() { "--map-root-user" } else { "" };
    let line = format!("{own_user} --net sh -c 'ip link set lo up; echo up >&2; exec sleep 600'");
    let holder = bed.sandbox.spawn(&mut bed.program("unshare", &line), name);
    wait_until(|| bed.sandbox.read(name).ends_with('\n'));
    assert_eq!(bed.sandbox.read(name), "up\n", "the partition test needs iproute2, and root or user namespaces");
    let user = if needs_user_namespace { "--user --preserve-credentials" } else { "" };
    let enter = format!("nsenter --target {} --net {user}", holder.pid());
    (holder, shlex::split(&enter).unwrap())
}

#[track_caller]
fn ip(bed: &Bed, line: &str) {
    crate::sandbox::Ran::from(bed.program("ip", line).output().unwrap()).exits(0);
}

#[test]
fn a_partition_costs_no_result_and_doubles_none() {
    let mut bed = Bed::without_server();
    let is_privileged = bed.program("unshare", "--net true").output().unwrap().status.success();
    let (_near, near) = host(&bed, "near.host", !is_privileged);
    bed.wrapper = near.clone();
    let (far_holder, far) = host(&bed, "far.host", !is_privileged);
    ip(&bed, &format!("link add cable type veth peer name plug netns {}", far_holder.pid()));
    ip(&bed, "address add 192.0.2.1/24 dev cable");
    ip(&bed, "link set cable up");
    bed.address = "192.0.2.1".into();
    bed.start_server("");
    bed.wrapper = far;
    ip(&bed, "address add 192.0.2.2/24 dev plug");
    ip(&bed, "link set plug up");
    let cut_off = bed.agent("far", "-j1 --allow-insecure-server");
    bed.wrapper = near;

    bed.catalog(&[("held", GATED), ("last", r#"until [ -e "$BOX/end" ]; do sleep 0.05; done"#)]);
    let run = bed.submit("--lease 2s");
    bed.await_starts(1);
    ip(&bed, "link set cable down");
    bed.open_gate();
    let _agent = bed.agent("near", "-j2 --allow-insecure-server");
    bed.await_text("run.log", "PASSED");
    bed.await_text("run.log", "far has gone silent");
    ip(&bed, "link set cable up");
    bed.await_text("run.log", "far is back");
    // It drains only once its report is on the server.
    cut_off.signal(Signal::SIGTERM).exits(0);
    bed.sandbox.write("end", "");
    let results = bed.conclude(run, 0);
    assert_eq!(
        (results.statuses().as_str(), results.test("held")["host"].as_str()),
        ("held:passed last:passed", Some("near"))
    );
    assert!(bed.sandbox.read("starts").starts_with("far\nnear\n"));
}
