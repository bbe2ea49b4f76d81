//! Tests of the whole compiler against a mock VM. What the code does when it runs is tested with the real one.

mod classes;
mod graphs;
#[path = "../../../classfile/tests/classfile/jdk.rs"]
mod jdk;
mod library;
mod mock;
mod switches;
mod verifier;

use crate::switches::Switches;
use crate::vm::{Level, MethodId, Request};

fn request(method: MethodId, level: Level) -> Request {
    Request {
        method,
        level,
        osr: None,
        invocation_interval: 128,
        back_edge_interval: 1024,
        inline: true,
        speculate: true,
        switches: Switches::default(),
        records_locals: false,
        is_debugged: false,
        stress_seed: None,
        log_inlining: false,
        log_optimizations: false,
        list: false,
    }
}
