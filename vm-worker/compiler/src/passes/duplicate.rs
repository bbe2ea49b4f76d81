//! Makes a second version of some blocks, and merges the two versions' values where later code uses them.

use rustc_hash::FxHashMap;

use super::copier::{Copier, copy_blocks};
use super::induction::mean_iterations;
use super::reaching::values_at_start;
use crate::graph::{Block, Cfg, Graph, Loop, Value};

/// Nodes in the whole graph.
const BUDGET: usize = 8_000;
const MIN_ITERATIONS: f32 = 8.0;

/// Whether a loop runs long enough to pay for a second version, and has at most so many nodes.
pub fn is_worth_copying(graph: &Graph, natural: &Loop, max_size: usize) -> bool {
    natural.is_innermost
        && !graph.blocks[natural.header].cold
        && graph.nodes.len() <= BUDGET
        && mean_iterations(graph, natural) >= MIN_ITERATIONS
        && natural.nodes(graph).count() <= max_size
}

/// The graph is not in SSA form from the first [`add`](Self::add) until [`finish`](Self::finish).
#[derive(Default)]
pub struct Duplicates {
    /// For each original block: the first one of those that were copied with it.
    regions: FxHashMap<Block, Block>,
    values: FxHashMap<Value, Value>,
}

impl Duplicates {
    /// Gives each block's copy, to which the caller sends some edges. No edge out of them has arguments.
    pub fn add(&mut self, graph: &mut Graph, blocks: &[Block], frequency_share: f32) -> FxHashMap<Block, Block> {
        let mut region = blocks.to_vec();
        for &block in blocks {
            for way in 0..graph.blocks[block].successors.len() {
                if !blocks.contains(&graph.blocks[block].successors[way]) {
                    region.push(graph.split_edge(block, way));
                }
            }
        }
        let copies = copy_blocks(graph, &region, frequency_share);
        self.regions.extend(region.iter().map(|&block| (block, blocks[0])));
        self.values.extend(copies.values);
        copies.blocks
    }

    /// Says whether anything was copied.
    pub fn finish(self, graph: &mut Graph) -> bool {
        if self.regions.is_empty() {
            return false;
        }
        let cfg = Cfg::new(graph);
        let mut renamed = FxHashMap::<Block, FxHashMap<Value, Value>>::default();
        for (original, users) in self.outside_users(graph, &cfg) {
            let at_end = [original, self.values[&original]].map(|version| (graph.nodes[version].block, version));
            let at_start = values_at_start(graph, &cfg, &at_end.into_iter().collect(), &users, original);
            for block in users {
                renamed.entry(block).or_default().insert(original, at_start[&block]);
            }
        }
        for block in &cfg.order {
            let Some(renamed) = renamed.remove(block) else { continue };
            let nodes = graph.blocks[*block].nodes.clone();
            let mut renamer = Copier::new(graph, renamed);
            for value in nodes {
                renamer.rename_in(value);
            }
        }
        true
    }

    /// The copied values that are used outside their region, each with the blocks that use it there.
    fn outside_users(&self, graph: &Graph, cfg: &Cfg) -> Vec<(Value, Vec<Block>)> {
        let mut users = FxHashMap::<Value, Vec<Block>>::default();
        for &block in &cfg.order {
            for &value in &graph.blocks[block].nodes {
                graph.for_each_use(value, |used| {
                    if self.values.contains_key(&used)
                        && self.regions.get(&block) != self.regions.get(&graph.nodes[used].block)
                    {
                        let blocks = users.entry(used).or_default();
                        if blocks.last() != Some(&block) {
                            blocks.push(block);
                        }
                    }
                });
            }
        }
        let mut users: Vec<_> = users.into_iter().collect();
        users.sort_by_key(|&(value, _)| value);
        users
    }
}
