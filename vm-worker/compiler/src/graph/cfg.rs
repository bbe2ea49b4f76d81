//! The order, predecessors and dominators of the reachable blocks. It is stale once an edge changes.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::{Block, Dominators, ENTRY, Graph};

pub struct Cfg {
    /// Reverse postorder, in which the likelier successor follows a branch.
    pub order: Vec<Block>,
    /// In that order, so forward edges come before back edges.
    pub predecessors: SecondaryMap<Block, SmallVec<[Block; 2]>>,
    /// Right only if the graph is reducible.
    pub dominators: Dominators,
    pub is_reducible: bool,
    position: SecondaryMap<Block, u32>,
}

impl Cfg {
    pub fn new(graph: &Graph) -> Cfg {
        let mut cfg = Cfg {
            order: reverse_postorder(graph),
            predecessors: SecondaryMap::with_capacity(graph.blocks.len()),
            dominators: Dominators::default(),
            is_reducible: true,
            position: SecondaryMap::with_capacity(graph.blocks.len()),
        };
        for (position, &block) in cfg.order.iter().enumerate() {
            cfg.position[block] = position as u32;
        }
        for &block in &cfg.order {
            if let Some(parent) = cfg.dominators.common(cfg.predecessors[block].iter().copied()) {
                cfg.dominators.attach(block, parent);
            }
            for &successor in &graph.blocks[block].successors {
                cfg.predecessors[successor].push(block);
                cfg.is_reducible &= !cfg.is_back_edge(block, successor) || cfg.dominators.dominates(successor, block);
            }
        }
        cfg
    }

    pub fn position(&self, block: Block) -> u32 {
        self.position[block]
    }

    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.position[from] >= self.position[to]
    }

    pub fn is_loop_header(&self, block: Block) -> bool {
        self.predecessors[block].last().is_some_and(|&last| self.is_back_edge(last, block))
    }
}

fn reverse_postorder(graph: &Graph) -> Vec<Block> {
    // The successor that is visited last comes first in the result.
    let unvisited_successors = |block: Block| {
        let mut successors = graph.blocks[block].successors.clone();
        successors.sort_by(|&a, &b| graph.blocks[b].frequency.total_cmp(&graph.blocks[a].frequency));
        (block, successors)
    };
    let mut order = Vec::with_capacity(graph.blocks.len());
    let mut seen = SecondaryMap::<Block, bool>::with_capacity(graph.blocks.len());
    let mut path = vec![unvisited_successors(ENTRY)];
    while let Some((block, successors)) = path.last_mut() {
        match successors.pop() {
            Some(next) if !std::mem::replace(&mut seen[next], true) => path.push(unvisited_successors(next)),
            Some(_) => {}
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
