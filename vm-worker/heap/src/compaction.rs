//! Has a full collection move the objects out of the emptiest blocks, when the heap is short of room.
//!
//! Objects are copied before their blocks are freed, so one collection moves only a part of the heap.

use mmtk::scheduler::{GCWork, GCWorker, WorkBucketStage};
use mmtk::util::constants::BYTES_IN_PAGE;
use mmtk::{MMTK, memory_manager};

use crate::blocks::{self, BLOCK_SIZE, Block};
use crate::instance::{Binding, heap};
use crate::sizing;

/// A fuller block is not worth its copying.
const MOST_LIVE_BYTES: usize = BLOCK_SIZE / 8 * 7;
/// A block's end is lost to the object that does not fit there, so the copies take more than the objects' sizes.
const COPY_ROOM_FACTOR: usize = 2;

#[derive(Debug)]
pub(crate) struct Compaction {
    blocks: Vec<Block>,
}

impl Compaction {
    /// The emptiest blocks, with at most `budget` bytes alive in all.
    pub fn plan(mut blocks: Vec<Block>, budget: usize) -> Compaction {
        blocks.retain(|block| block.live_bytes <= MOST_LIVE_BYTES);
        blocks.sort_unstable_by_key(|block| block.live_bytes);
        let mut copied = 0;
        blocks.retain(|block| {
            copied += block.live_bytes;
            copied <= budget
        });
        Compaction { blocks }
    }

    fn copied_bytes(&self) -> usize {
        self.blocks.iter().map(|block| block.live_bytes).sum()
    }

    /// The bytes that it frees if the copies leave no gaps.
    pub fn gain(&self) -> usize {
        self.blocks.len() * BLOCK_SIZE - self.copied_bytes()
    }

    /// Call as a full collection's pause begins.
    pub fn start(self) {
        let mmtk = heap().mmtk;
        // MMTk stops copying when it has filled what it takes for the heap's free room.
        let excess = mmtk.get_plan().get_reserved_pages().saturating_sub(sizing::limit());
        let wanted = self.copied_bytes() * COPY_ROOM_FACTOR / BYTES_IN_PAGE;
        sizing::overstate_limit(excess + wanted);
        // This stage comes after MMTk has made its own choice, and before tracing.
        memory_manager::add_work_packet(mmtk, WorkBucketStage::TPinningClosure, self);
    }
}

impl GCWork<Binding> for Compaction {
    fn do_work(&mut self, _: &mut GCWorker<Binding>, _: &'static MMTK<Binding>) {
        blocks::evacuate_only(&self.blocks);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_emptiest_blocks_go_first_and_full_ones_never() {
        let blocks = || [9000, BLOCK_SIZE - 8, 100, 4000].map(|live_bytes| Block { start: 0, live_bytes }).to_vec();
        assert_eq!(Compaction::plan(blocks(), 5000).gain(), 2 * BLOCK_SIZE - 4100);
        assert_eq!(Compaction::plan(blocks(), usize::MAX).gain(), 3 * BLOCK_SIZE - 13100);
    }
}
