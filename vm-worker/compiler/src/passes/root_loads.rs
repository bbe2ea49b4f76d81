//! Loads the constant objects that a loop computes with once, before it.
//!
//! Objects move, so each use of a constant loads it from its root slot. The loaded value is an ordinary reference, which
//! the lowering keeps in a register and updates at safepoints. It hides that it is a constant, so this pass comes last.

use crate::graph::{Cfg, Graph, Loop, Node, Op, Value};

/// More would take the registers of the loop's own values.
const MAX_ROOTS: usize = 4;

pub fn run(graph: &mut Graph) {
    for natural in Loop::find_all(&Cfg::new(graph)).iter().filter(|natural| natural.is_innermost) {
        let Some(preheader) = natural.preheader else { continue };
        let users = natural.users_of_registers(graph);
        let mut roots: Vec<Value> = Vec::new();
        for &arg in users.iter().flat_map(|&user| graph.args(user)) {
            if graph.as_object(arg).is_some() && !roots.contains(&arg) && roots.len() < MAX_ROOTS {
                roots.push(arg);
            }
        }
        let terminator = graph.blocks[preheader].nodes.pop().expect("a block has a terminator");
        for root in roots {
            let loaded = graph.append(preheader, Node::new(Op::LoadRoot, Some(graph.kind(root)), &[root]));
            for &user in &users {
                for arg in graph.nodes[user].args.iter_mut().filter(|arg| **arg == root) {
                    *arg = loaded;
                }
            }
        }
        graph.blocks[preheader].nodes.push(terminator);
    }
}
