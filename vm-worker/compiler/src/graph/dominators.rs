//! A dominator tree that grows at its leaves, so that it can be asked while the graph is being built.

use cranelift_entity::SecondaryMap;

use super::Block;

#[derive(Clone, Copy, Default)]
struct Link {
    parent: Block,
    /// An ancestor at a skew-binary distance, which makes climbing logarithmic.
    leap: Block,
    depth: u32,
}

/// Its root is the entry block.
#[derive(Clone, Default)]
pub struct Dominators {
    links: SecondaryMap<Block, Link>,
}

impl Dominators {
    pub fn attach(&mut self, block: Block, parent: Block) {
        let above = self.links[parent];
        let next = self.links[above.leap];
        let is_even = above.depth - next.depth == next.depth - self.links[next.leap].depth;
        self.links[block] = Link { parent, leap: if is_even { next.leap } else { parent }, depth: above.depth + 1 };
    }

    pub fn parent(&self, block: Block) -> Block {
        self.links[block].parent
    }

    pub fn dominates(&self, dominator: Block, mut block: Block) -> bool {
        let depth = self.links[dominator].depth;
        while self.links[block].depth > depth {
            let link = self.links[block];
            block = if self.links[link.leap].depth >= depth { link.leap } else { link.parent };
        }
        block == dominator
    }

    /// The nearest block that dominates all of these.
    pub fn common(&self, blocks: impl IntoIterator<Item = Block>) -> Option<Block> {
        blocks.into_iter().reduce(|mut dominator, block| {
            while !self.dominates(dominator, block) {
                dominator = self.parent(dominator);
            }
            dominator
        })
    }
}
