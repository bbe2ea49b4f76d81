//! The natural loops of a reducible graph.

use cranelift_entity::EntitySet;

use super::{Block, Cfg, Graph, Op, Value};

/// The share of the iterations from which a block counts as part of the usual way through a loop.
const USUAL: f32 = 0.2;

pub struct Loop {
    pub header: Block,
    /// In reverse postorder, inner loops included.
    pub blocks: Vec<Block>,
    /// The blocks that jump back to the header.
    pub latches: Vec<Block>,
    /// The block that jumps to the header from outside, if there is only one.
    pub preheader: Option<Block>,
    pub is_innermost: bool,
    members: EntitySet<Block>,
}

impl Loop {
    /// Inner loops come before the loops around them.
    pub fn find_all(cfg: &Cfg) -> Vec<Loop> {
        let headers = cfg.order.iter().rev().filter(|&&block| cfg.is_reducible && cfg.is_loop_header(block));
        headers.map(|&header| Loop::at(cfg, header)).collect()
    }

    fn at(cfg: &Cfg, header: Block) -> Loop {
        let (latches, entries): (Vec<Block>, Vec<Block>) =
            cfg.predecessors[header].iter().partition(|&&from| cfg.is_back_edge(from, header));
        let mut members = EntitySet::new();
        members.insert(header);
        let (mut blocks, mut pending) = (vec![header], latches.clone());
        while let Some(block) = pending.pop() {
            if members.insert(block) {
                blocks.push(block);
                pending.extend(&cfg.predecessors[block]);
            }
        }
        blocks.sort_by_key(|&block| cfg.position(block));
        let is_innermost = !blocks[1..].iter().any(|&block| cfg.is_loop_header(block));
        Loop { header, blocks, latches, preheader: (entries.len() == 1).then(|| entries[0]), is_innermost, members }
    }

    pub fn contains(&self, block: Block) -> bool {
        self.members.contains(block)
    }

    /// Whether the value is defined outside the loop.
    pub fn is_invariant(&self, graph: &Graph, value: Value) -> bool {
        matches!(graph.op(value), Op::Constant(_)) || !self.contains(graph.nodes[value].block)
    }

    pub fn nodes<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = Value> + 'a {
        self.blocks.iter().flat_map(|&block| &graph.blocks[block].nodes).copied()
    }

    /// The nodes on the usual way, whose arguments are worth a register. None if that way calls, and so spills them.
    pub fn users_of_registers(&self, graph: &Graph) -> Vec<Value> {
        let is_usual = |&value: &Value| {
            let block = &graph.blocks[graph.nodes[value].block];
            !block.cold && block.frequency >= USUAL * graph.blocks[self.header].frequency
        };
        let usual = || self.nodes(graph).filter(is_usual);
        if usual().any(|value| graph.op(value).always_calls()) {
            return Vec::new();
        }
        usual().filter(|&value| graph.op(value) != Op::Jump).collect()
    }

    pub fn runs_every_iteration(&self, cfg: &Cfg, block: Block) -> bool {
        self.latches.iter().all(|&latch| cfg.dominators.dominates(block, latch))
    }
}
