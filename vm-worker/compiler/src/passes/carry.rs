//! Keeps a field that a loop both loads and stores in a register. The stores stay.
//!
//! The field's object does not change in the loop, each store that may overlap the field is to that object, and nothing
//! in the loop acquires. So each load reads the last of those stores on its path, or else what the field held before the
//! loop. That is loaded there, where the guards of one of the loads allow it.

use rustc_hash::FxHashMap;

use super::loads::Region;
use super::reaching::values_at_start;
use crate::graph::{Block, Cfg, Graph, Loop, Op, Place, Substitutions, Value};

/// More would not stay in registers.
const MAX_FIELDS: usize = 6;

/// Takes loads whose object is invariant, and whose guards are all outside the loop.
pub fn run(graph: &mut Graph, cfg: &Cfg, natural: &Loop, loads: &[Value]) {
    let Some(preheader) = natural.preheader else { return };
    if !natural.is_innermost || natural.nodes(graph).any(|value| graph.op(value).clobbers_heap()) {
        return;
    }
    let (mut substitutions, mut fields) = (Substitutions::default(), 0);
    for &load in loads {
        if fields < MAX_FIELDS && substitutions.resolve(load) == load && has_only_own_stores(graph, natural, load) {
            carry(graph, cfg, natural, preheader, load, &mut substitutions);
            fields += 1;
        }
    }
    graph.substitute(&substitutions);
}

fn has_only_own_stores(graph: &Graph, natural: &Loop, load: Value) -> bool {
    let Op::Load(access) = graph.op(load) else { return false };
    let is_harmless = |value| match graph.op(value) {
        Op::Store(stored) if Region::of(stored) == Region::of(access) => {
            stored == access && graph.args(value)[0] == graph.args(load)[0]
        }
        _ => true,
    };
    access.place == Place::Field && Region::of(access).is_some() && natural.nodes(graph).all(is_harmless)
}

fn carry(graph: &mut Graph, cfg: &Cfg, natural: &Loop, preheader: Block, load: Value, replaced: &mut Substitutions) {
    let (Op::Load(access), object) = (graph.op(load), graph.args(load)[0]) else { unreachable!("it is a load") };
    let jump = graph.blocks[preheader].nodes.pop().expect("a preheader ends in a jump");
    let first = graph.append(preheader, graph.nodes[load].clone());
    graph.copy_type(load, first);
    graph.blocks[preheader].nodes.push(jump);

    let mut at_end: FxHashMap<Block, Value> = [(preheader, first)].into_iter().collect();
    // Those that no store comes before in their own block.
    let mut early_loads = Vec::new();
    for value in natural.nodes(graph).filter(|&value| graph.args(value).first() == Some(&object)) {
        let block = graph.nodes[value].block;
        if graph.op(value) == Op::Store(access) {
            at_end.insert(block, graph.args(value)[1]);
        } else if graph.op(value) == Op::Load(access) {
            match at_end.get(&block) {
                Some(&stored) => replaced.insert(value, stored),
                None => early_loads.push(value),
            }
        }
    }
    let users: Vec<Block> = early_loads.iter().map(|&value| graph.nodes[value].block).collect();
    let at_start = values_at_start(graph, cfg, &at_end, &users, load);
    for (value, block) in early_loads.into_iter().zip(users) {
        replaced.insert(value, at_start[&block]);
    }
    graph.remove_nodes(&natural.blocks, |value, _| replaced.resolve(value) != value);
}
