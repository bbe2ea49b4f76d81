//! Moves a loop's test from its top to its bottom, so that an iteration needs no jump besides it.
//!
//! A copy of the header runs before the first iteration, and the header itself after each. Every run of either is one
//! that the old header made. The other loop passes look for the test at the top, so this one comes last.

use super::duplicate::Duplicates;
use super::induction::{goes_on_if, mean_iterations};
use crate::graph::{Cfg, Graph, Loop, Op};

/// Nodes in the header.
const MAX_SIZE: usize = 10;
const MIN_ITERATIONS: f32 = 2.0;

pub fn run(graph: &mut Graph) {
    let mut duplicates = Duplicates::default();
    for natural in &Loop::find_all(&Cfg::new(graph)) {
        if let Some(preheader) = natural.preheader
            && is_worthwhile(graph, natural)
        {
            let copies = duplicates.add(graph, &[natural.header], 1.0 / mean_iterations(graph, natural));
            graph.blocks[preheader].successors[0] = copies[&natural.header];
        }
    }
    duplicates.finish(graph);
}

/// In a loop that ends with a poll, the poll's branch is already the way back.
fn is_worthwhile(graph: &Graph, natural: &Loop) -> bool {
    let header = &graph.blocks[natural.header];
    let test = graph.terminator(natural.header);
    let is_light = |op: Op| op.is_pure() || matches!(op, Op::Load(_) | Op::Guard(_) | Op::Branch);
    let mut at_latches = natural.latches.iter().flat_map(|&latch| &graph.blocks[latch].nodes);
    natural.is_innermost
        && !header.cold
        && header.nodes.len() <= MAX_SIZE
        && header.nodes.iter().all(|&value| is_light(graph.op(value)))
        && goes_on_if(graph, natural, test).is_some()
        && mean_iterations(graph, natural) >= MIN_ITERATIONS
        && !at_latches.any(|&value| graph.op(value) == Op::Poll)
}
