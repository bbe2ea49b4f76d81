//! The heap's size: it follows the live data, between the initial size and `-Xmx`.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use mmtk::plan::Plan;
use mmtk::util::constants::BYTES_IN_PAGE;
use mmtk::util::heap::{GCTriggerPolicy, SpaceStats};

use crate::binding::Binding;

/// After a full collection the heap is this many times what survived.
const GROWTH: usize = 3;

static INITIAL_PAGES: AtomicUsize = AtomicUsize::new(0);
static CURRENT_PAGES: AtomicUsize = AtomicUsize::new(0);
static MAXIMUM_PAGES: AtomicUsize = AtomicUsize::new(0);
/// What the allocations that wait for a collection have asked for.
static PENDING_PAGES: AtomicUsize = AtomicUsize::new(0);

/// Sets `-Xms` and `-Xmx`. The spaces are sized at start-up: for any compressed heap, or else for that maximum.
pub fn set_maximum(initial_bytes: usize, maximum_bytes: usize) {
    let initial = initial_bytes.min(maximum_bytes) / BYTES_IN_PAGE;
    INITIAL_PAGES.store(initial, Relaxed);
    CURRENT_PAGES.store(initial, Relaxed);
    MAXIMUM_PAGES.store(maximum_bytes / BYTES_IN_PAGE, Relaxed);
}

pub(crate) fn current_and_maximum_bytes() -> (usize, usize) {
    (CURRENT_PAGES.load(Relaxed) * BYTES_IN_PAGE, MAXIMUM_PAGES.load(Relaxed) * BYTES_IN_PAGE)
}

pub(crate) fn resize_after_collection(reserved_pages: usize, full: bool) {
    let pending = PENDING_PAGES.swap(0, Relaxed);
    // After a young collection the survivors include old garbage, which is no reason to grow.
    let wanted = if full { reserved_pages * GROWTH + pending * 2 } else { CURRENT_PAGES.load(Relaxed) };
    CURRENT_PAGES.store(wanted.clamp(INITIAL_PAGES.load(Relaxed), MAXIMUM_PAGES.load(Relaxed)), Relaxed);
}

/// Lets the next collection be MMTk's last resort, which clears soft references and may report a full heap.
pub(crate) fn grow_to_maximum() {
    CURRENT_PAGES.store(MAXIMUM_PAGES.load(Relaxed), Relaxed);
}

pub(crate) struct Trigger;

impl GCTriggerPolicy<Binding> for Trigger {
    fn on_pending_allocation(&self, pages: usize) {
        PENDING_PAGES.fetch_add(pages, Relaxed);
    }

    fn is_gc_required(&self, full: bool, space: Option<SpaceStats<Binding>>, plan: &dyn Plan<VM = Binding>) -> bool {
        if full {
            grow_to_maximum();
        }
        plan.collection_required(full, space)
    }

    fn is_heap_full(&self, plan: &dyn Plan<VM = Binding>) -> bool {
        plan.get_reserved_pages() > CURRENT_PAGES.load(Relaxed)
    }

    fn get_current_heap_size_in_pages(&self) -> usize {
        CURRENT_PAGES.load(Relaxed)
    }

    fn get_max_heap_size_in_pages(&self) -> usize {
        MAXIMUM_PAGES.load(Relaxed)
    }

    fn can_heap_size_grow(&self) -> bool {
        CURRENT_PAGES.load(Relaxed) < MAXIMUM_PAGES.load(Relaxed)
    }
}
