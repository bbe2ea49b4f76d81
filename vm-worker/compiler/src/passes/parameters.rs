//! Removes block parameters that receive only one value, apart from themselves.
//!
//! That value reaches the block on every edge from outside, so it dominates the block, and the parameter always equals it.

use crate::graph::{Block, Cfg, Graph, Substitutions, Value};

pub fn run(graph: &mut Graph) {
    let cfg = Cfg::new(graph);
    let mut substitutions = Substitutions::default();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &cfg.order[1..] {
            changed |= retain(graph, &cfg, block, |graph, index, parameter| {
                let incoming = cfg.predecessors[block].iter().map(|&from| graph.args(graph.terminator(from))[index]);
                let mut others = incoming.map(|value| substitutions.resolve(value)).filter(|&value| value != parameter);
                let Some(first) = others.next() else { return true };
                if others.any(|other| other != first) {
                    return true;
                }
                substitutions.insert(parameter, first);
                false
            });
        }
    }
    graph.substitute(&substitutions);
}

/// Keeps some of a block's parameters, with the arguments for them. Says whether any was removed.
pub fn retain(graph: &mut Graph, cfg: &Cfg, block: Block, mut keep: impl FnMut(&Graph, usize, Value) -> bool) -> bool {
    let count = graph.blocks[block].parameters.len();
    for index in (0..count).rev() {
        if !keep(graph, index, graph.blocks[block].parameters[index]) {
            graph.blocks[block].parameters.remove(index);
            for &from in &cfg.predecessors[block] {
                let jump = graph.terminator(from);
                graph.nodes[jump].args.remove(index);
            }
        }
    }
    graph.blocks[block].parameters.len() != count
}
