//! Decides which blocks go after all others, and which loop is worth aligning.

use cranelift_entity::EntitySet;

use crate::graph::{Block, Cfg, Graph, Loop};

/// A way of a branch goes out of line below this share, so that the usual way takes no jump.
const UNUSUAL: f32 = 0.15;
/// A loop that makes so many iterations for each entry into the code stays in line wherever it is.
const BUSY: f32 = 0.5;
/// And from so many on, it pays for the padding that each entry runs through.
const WORTH_ALIGNING: f32 = 16.0;

pub fn out_of_line(graph: &Graph, cfg: &Cfg, loops: &[Loop], has_profile: bool) -> EntitySet<Block> {
    let mut moved = EntitySet::new();
    for &block in &cfg.order[1..] {
        let data = &graph.blocks[block];
        let mut forward = cfg.predecessors[block].iter().copied().filter(|&from| !cfg.is_back_edge(from, block));
        let is_unusual = match cfg.predecessors[block][..] {
            [from] if graph.blocks[from].successors.len() == 2 => {
                let leaves_loop = loops.iter().any(|natural| natural.contains(from) && !natural.contains(block));
                !leaves_loop && data.frequency < UNUSUAL * graph.blocks[from].frequency
            }
            _ => false,
        };
        let is_busy = cfg.is_loop_header(block) && data.frequency >= BUSY;
        if data.cold || (has_profile && !is_busy && (is_unusual || forward.all(|from| moved.contains(from)))) {
            moved.insert(block);
        }
    }
    moved
}

/// The header of the loop that runs most.
pub fn aligned_header(graph: &Graph, loops: &[Loop]) -> Option<Block> {
    let frequency = |block: &Block| graph.blocks[*block].frequency;
    let hottest = loops.iter().map(|natural| natural.header).max_by(|a, b| frequency(a).total_cmp(&frequency(b)));
    hottest.filter(|header| frequency(header) >= WORTH_ALIGNING)
}
