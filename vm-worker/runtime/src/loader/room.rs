//! The collections that metadata itself asks for, since a small heap may hold a great many dead classes.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::memory::{collection, metaspace};
use crate::{JavaResult, Thread, exception, flags};

const FIRST_THRESHOLD: usize = 48 << 20;

/// Metadata beyond this starts a full collection.
static THRESHOLD: AtomicUsize = AtomicUsize::new(FIRST_THRESHOLD);

/// Classes have just been unloaded.
pub(super) fn set_next_threshold() {
    THRESHOLD.store(FIRST_THRESHOLD.max(2 * metaspace::used_bytes()), Relaxed);
}

/// Call before a class of this size is defined.
pub(crate) fn make_room(thread: &Thread, bytes: usize) -> JavaResult<()> {
    let exceeds = |bound: usize| metaspace::used_bytes() + bytes > bound;
    let is_full = || exceeds(flags::MAX_METASPACE_SIZE.get() as usize) || !metaspace::has_room_for_class(bytes);
    if exceeds(THRESHOLD.load(Relaxed)) || is_full() {
        collection::collect(thread, true);
    }
    // The library holds its generated classes by soft references.
    if is_full() {
        vm_heap::clear_soft_references_once();
        collection::collect(thread, true);
    }
    if is_full() { Err(exception::out_of_memory(thread, "Metaspace")) } else { Ok(()) }
}
