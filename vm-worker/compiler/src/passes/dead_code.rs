//! Removes the nodes and parameters that no effect depends on.
//!
//! Only a [removable](Op::is_removable) node can go, and only if no node that stays uses it, as an argument or in a
//! frame. Checks are nodes of their own, so no exception goes with it.

use cranelift_entity::EntitySet;

use super::parameters;
use crate::graph::{Cfg, ENTRY, Graph, Op, Value};

pub fn run(graph: &mut Graph) {
    let cfg = Cfg::new(graph);
    let mut needed = EntitySet::<Value>::with_capacity(graph.nodes.len());
    let nodes = cfg.order.iter().flat_map(|&block| &graph.blocks[block].nodes);
    let mut pending: Vec<Value> = nodes.copied().filter(|&value| !graph.op(value).is_removable()).collect();
    for &value in &pending {
        needed.insert(value);
    }
    while let Some(value) = pending.pop() {
        let mut need = |used| {
            if needed.insert(used) {
                pending.push(used);
            }
        };
        let block = graph.nodes[value].block;
        match graph.op(value) {
            Op::Jump | Op::Virtual => {}
            Op::Parameter => {
                let index = graph.blocks[block].parameters.iter().position(|&parameter| parameter == value);
                let index = index.expect("a parameter that is used is in its block");
                for &from in &cfg.predecessors[block] {
                    need(graph.args(graph.terminator(from))[index]);
                }
            }
            _ => graph.for_each_use(value, need),
        }
    }
    for &block in &cfg.order {
        graph.blocks[block].nodes.retain(|&value| needed.contains(value));
        parameters::retain(graph, &cfg, block, |_, _, parameter| block == ENTRY || needed.contains(parameter));
    }
}

/// They keep values alive.
pub fn drop_markers(graph: &mut Graph) {
    for block in graph.blocks.values_mut() {
        block.nodes.retain(|&value| !graph.nodes[value].op.is_marker());
    }
}

/// Says whether there were any.
pub fn drop_side_paths(graph: &mut Graph) -> bool {
    let mut has_dropped = false;
    for block in graph.blocks.values_mut() {
        let before = block.nodes.len();
        block.nodes.retain(|&value| graph.nodes[value].op != Op::SidePath);
        has_dropped |= block.nodes.len() < before;
    }
    has_dropped
}
