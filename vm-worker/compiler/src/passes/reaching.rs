//! Puts a variable into SSA form, given the value that each block which assigns it leaves in it.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use crate::graph::{Block, Cfg, Graph, Value};

/// What the variable holds at the start of each of `users`. Every path to them passes one of `at_end`.
///
/// Each merge on the way gets a parameter with the kind and type of `model`. Most are removed again as redundant.
pub fn values_at_start(
    graph: &mut Graph,
    cfg: &Cfg,
    at_end: &FxHashMap<Block, Value>,
    users: &[Block],
    model: Value,
) -> FxHashMap<Block, Value> {
    let (mut region, mut pending, mut seen) = (Vec::new(), users.to_vec(), EntitySet::new());
    while let Some(block) = pending.pop() {
        if seen.insert(block) {
            region.push(block);
            pending.extend(cfg.predecessors[block].iter().filter(|from| !at_end.contains_key(from)));
        }
    }
    region.sort_by_key(|&block| cfg.position(block));

    let mut at_start = FxHashMap::<Block, Value>::default();
    let leaving = |at_start: &FxHashMap<Block, Value>, block| *at_end.get(&block).unwrap_or_else(|| &at_start[&block]);
    for &block in &region {
        let value = match cfg.predecessors[block][..] {
            [] => unreachable!("a path from the entry passes no assignment"),
            [only] => leaving(&at_start, only),
            _ => graph.add_parameter_like(block, model),
        };
        at_start.insert(block, value);
    }
    for predecessors in region.iter().map(|&block| &cfg.predecessors[block]).filter(|it| it.len() > 1) {
        for &from in predecessors {
            let jump = graph.terminator(from);
            graph.nodes[jump].args.push(leaving(&at_start, from));
        }
    }
    at_start
}
