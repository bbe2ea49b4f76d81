//! The blocks of the Immix space: how much is alive in each, and which of them a collection evacuates.
//!
//! MMTk evacuates the blocks with the most holes, and a block in which every line holds one small object has none. It
//! offers no way to choose others, so this module writes the table in which it records its choice.

use std::sync::atomic::Ordering::Relaxed;

use mmtk::memory_manager;
use mmtk::util::Address;
use mmtk::util::heap::vm_layout::BYTES_IN_CHUNK;
use mmtk::util::metadata::side_metadata::{
    GLOBAL_SIDE_METADATA_VM_BASE_OFFSET, SideMetadataSpec, side_metadata_offset_after,
};
use mmtk::vm::ObjectModel;

use crate::instance::{Binding, heap, to_mmtk};
use crate::{Object, layout};

const LOG_BLOCK_SIZE: usize = 15;
pub(crate) const BLOCK_SIZE: usize = 1 << LOG_BLOCK_SIZE;

const fn table(name: &'static str, offset: usize, log_num_of_bits: usize, log_bytes: usize) -> SideMetadataSpec {
    SideMetadataSpec { name, is_global: false, offset, log_num_of_bits, log_bytes_in_region: log_bytes }
}

// MMTk's own tables, in the order and with the sizes of its `spec_defs.rs`.
const MALLOC_PAGES: SideMetadataSpec = table("malloc pages", GLOBAL_SIDE_METADATA_VM_BASE_OFFSET, 3, 12);
const MALLOC_OFFSETS: SideMetadataSpec = table("malloc offsets", side_metadata_offset_after(&MALLOC_PAGES), 0, 3);
const LINE_MARKS: SideMetadataSpec = table("line marks", side_metadata_offset_after(&MALLOC_OFFSETS), 3, 8);
const EVACUATION: SideMetadataSpec = table("evacuation", side_metadata_offset_after(&LINE_MARKS), 3, LOG_BLOCK_SIZE);
const BLOCK_STATES: SideMetadataSpec =
    table("block states", side_metadata_offset_after(&EVACUATION), 3, LOG_BLOCK_SIZE);
const IS_EVACUATED: u8 = u8::MAX;
const IS_UNALLOCATED: u8 = 0;

/// The objects' mark bits, 64 at a time.
const MARK_WORDS: SideMetadataSpec = table(
    "mark words",
    <Binding as ObjectModel<Binding>>::LOCAL_MARK_BIT_SPEC.as_spec().extract_side_spec().offset,
    6,
    9,
);
const BYTES_FOR_A_MARK_WORD: usize = 1 << MARK_WORDS.log_bytes_in_region;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Block {
    pub start: usize,
    pub live_bytes: usize,
}

fn address(raw: usize) -> Address {
    // SAFETY: it only serves as an index of MMTk's tables.
    unsafe { Address::from_usize(raw) }
}

/// The start of every block that has ever been in use.
fn starts() -> impl Iterator<Item = usize> {
    let chunks = heap().blocks.clone().step_by(BYTES_IN_CHUNK);
    let mapped = chunks.filter(|&chunk| memory_manager::is_mapped_address(address(chunk)));
    mapped.flat_map(|chunk| (chunk..chunk + BYTES_IN_CHUNK).step_by(BLOCK_SIZE))
}

/// The blocks that are in use. A full collection has just ended, so exactly the live objects are marked.
pub(crate) fn census() -> Vec<Block> {
    let counted = starts().map(|start| Block { start, live_bytes: live_bytes(start) });
    let blocks: Vec<Block> = counted.filter(|block| block.live_bytes > 0).collect();
    let is_allocated = |block: &Block| BLOCK_STATES.load_atomic::<u8>(address(block.start), Relaxed) != IS_UNALLOCATED;
    assert!(blocks.iter().all(is_allocated), "MMTk's tables are not where they are expected");
    blocks
}

/// The object lies in a block.
#[inline]
pub(crate) fn is_marked(object: Object) -> bool {
    <Binding as ObjectModel<Binding>>::LOCAL_MARK_BIT_SPEC.is_marked::<Binding>(to_mmtk(object), Relaxed)
}

fn live_bytes(block: usize) -> usize {
    let mut bytes = 0;
    for start in (block..block + BLOCK_SIZE).step_by(BYTES_FOR_A_MARK_WORD) {
        let mut marks: u64 = MARK_WORDS.load_atomic(address(start), Relaxed);
        while marks != 0 {
            // SAFETY: a mark bit stands at the address of a live object.
            let object = unsafe { Object::from_bits(start + marks.trailing_zeros() as usize * layout::ALIGNMENT) };
            bytes += object.map_or(0, Object::size);
            marks &= marks - 1;
        }
    }
    debug_assert!(bytes <= BLOCK_SIZE, "the objects in the block at {block:x} overlap");
    bytes
}

/// Replaces MMTk's choice. A full collection has been prepared, and has traced nothing yet.
pub(crate) fn evacuate_only(chosen: &[Block]) {
    for start in starts() {
        EVACUATION.store_atomic::<u8>(address(start), 0, Relaxed);
    }
    for block in chosen {
        EVACUATION.store_atomic::<u8>(address(block.start), IS_EVACUATED, Relaxed);
    }
}
