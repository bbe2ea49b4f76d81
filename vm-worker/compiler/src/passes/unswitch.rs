//! Makes two versions of a loop that branches on a condition which does not change, and chooses one before the loop.
//!
//! The condition is already computed there, and both versions are the whole loop. Value numbering then finds the branch
//! decided in each.

use super::duplicate::{Duplicates, is_worth_copying};
use super::preheader::Preheader;
use crate::graph::{Cfg, Graph, Loop, Node, Op, Value};
use crate::vm::Vm;

/// Nodes in the loop.
const MAX_SIZE: usize = 160;
/// The share of the iterations that must reach the branch.
const WORTHWHILE: f32 = 0.4;

/// Says whether it changed anything.
pub fn run(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, loops: &[Loop]) -> bool {
    let mut duplicates = Duplicates::default();
    for natural in loops {
        let Some(condition) = invariant_condition(graph, natural) else { continue };
        let Some(preheader) = Preheader::of(vm, graph, natural) else { continue };
        debug_assert!(cfg.dominators.dominates(graph.nodes[condition].block, preheader.block));
        let second = duplicates.add(graph, &natural.blocks, 1.0)[&natural.header];
        let jump = graph.blocks[preheader.block].nodes.pop().expect("a preheader ends in a jump");
        let entries = [natural.header, second].map(|header| {
            let entry = graph.add_block(graph.blocks[preheader.block].frequency, false);
            preheader.mark_entry(graph, entry);
            graph.jump(entry, header, &graph.nodes[jump].args.clone());
            entry
        });
        graph.append(preheader.block, Node::new(Op::Branch, None, &[condition]));
        graph.blocks[preheader.block].successors = entries.into();
    }
    duplicates.finish(graph)
}

/// Beside a call, a branch that is always predicted costs next to nothing.
fn invariant_condition(graph: &Graph, natural: &Loop) -> Option<Value> {
    let is_frequent = |value: &Value| {
        graph.blocks[graph.nodes[*value].block].frequency >= WORTHWHILE * graph.blocks[natural.header].frequency
    };
    if !is_worth_copying(graph, natural, MAX_SIZE)
        || natural.nodes(graph).filter(is_frequent).any(|value| graph.op(value).always_calls())
    {
        return None;
    }
    let branches = natural.nodes(graph).filter(is_frequent).filter(|&value| graph.op(value) == Op::Branch);
    let mut conditions = branches.map(|branch| graph.args(branch)[0]);
    conditions.find(|&condition| natural.is_invariant(graph, condition) && graph.as_constant(condition).is_none())
}
