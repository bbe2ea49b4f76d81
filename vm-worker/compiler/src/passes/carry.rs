//! Passes a field that each iteration of a loop loads and then stores on to the next as a parameter. The store stays.
//!
//! The load comes first, the store runs in every iteration, and nothing else in the loop may write such a field or
//! acquire. So each load but the first reads what the last iteration stored. The first is made before the loop, where its
//! guards allow it.

use super::loads::Region;
use crate::graph::{Cfg, Graph, Loop, Op, Place, Substitutions, Value};

/// The store that gives a load its value in the next iteration. The load's object does not change in the loop.
fn feeding_store(graph: &Graph, cfg: &Cfg, natural: &Loop, load: Value) -> Option<Value> {
    let Op::Load(access) = graph.op(load) else { return None };
    if access.place != Place::Field || !natural.is_innermost {
        return None;
    }
    let region = Region::of(access)?;
    let may_write = |value: Value| match graph.op(value) {
        Op::Store(stored) if Region::of(stored) == Some(region) => true,
        op => op.clobbers_heap(),
    };
    let mut relevant = natural.nodes(graph).filter(|&value| value == load || may_write(value));
    let (first, store) = (relevant.next()?, relevant.next()?);
    let is_the_same_field = graph.op(store) == Op::Store(access) && graph.args(store)[0] == graph.args(load)[0];
    let is_alone = first == load && relevant.next().is_none();
    (is_alone && is_the_same_field && natural.runs_every_iteration(cfg, graph.nodes[store].block)).then_some(store)
}

/// Takes loads whose guards are all outside the loop.
pub fn run(graph: &mut Graph, cfg: &Cfg, natural: &Loop, loads: &[Value]) {
    let Some(preheader) = natural.preheader else { return };
    let mut substitutions = Substitutions::default();
    for &load in loads {
        let Some(store) = feeding_store(graph, cfg, natural, load) else { continue };
        let jump = graph.blocks[preheader].nodes.pop().expect("a preheader ends in a jump");
        let first = graph.append(preheader, graph.nodes[load].clone());
        graph.blocks[preheader].nodes.push(jump);
        graph.nodes[jump].args.push(first);
        for &latch in &natural.latches {
            let (jump, stored) = (graph.terminator(latch), graph.args(store)[1]);
            graph.nodes[jump].args.push(stored);
        }
        let parameter = graph.add_parameter(natural.header, graph.kind(load));
        graph.copy_type(load, parameter);
        graph.remove_nodes(&natural.blocks, |value, _| value == load);
        substitutions.insert(load, parameter);
    }
    graph.substitute(&substitutions);
}
