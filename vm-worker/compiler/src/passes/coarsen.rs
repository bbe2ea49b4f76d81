//! Keeps a lock that is released and then taken again with nothing in between that could wait or leave.
//!
//! That is one of the executions that were allowed before: the one in which no other thread got the lock in between. No
//! exit or safepoint lies between the two, so no frame is ever seen with the wrong monitors.

use crate::graph::{Graph, Op, Value};

pub fn run(graph: &mut Graph) {
    for block in graph.blocks.values_mut() {
        let mut released: Option<Value> = None;
        let mut pairs = Vec::new();
        for &value in &block.nodes {
            let node = &graph.nodes[value];
            if node.op == Op::Lock
                && let Some(unlock) = released
                && graph.nodes[unlock].args == node.args
            {
                pairs.extend([unlock, value]);
            }
            if node.op == Op::Unlock {
                released = Some(value);
            } else if node.op.is_safepoint() || node.exit.is_some() {
                released = None;
            }
        }
        block.nodes.retain(|value| !pairs.contains(value));
    }
}
