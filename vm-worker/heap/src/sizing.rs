//! The heap's size: it follows the live data and the time spent collecting, between the initial size and `-Xmx`.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

use mmtk::MMTK;
use mmtk::plan::Plan;
use mmtk::util::constants::BYTES_IN_PAGE;
use mmtk::util::heap::{GCTriggerPolicy, SpaceStats};
use parking_lot::Mutex;

use crate::instance::Binding;
use crate::{MAX_COMPRESSED_HEAP, compressed_references, room};

/// After a full collection the heap is this many times what survived.
const GROWTH: usize = 3;
/// By default the nursery is at most the heap's size divided by this.
pub(crate) const NURSERY_DIVISOR: usize = 4;
/// The heap's least size is weighed after each this many collections.
const WINDOW: u32 = 8;
/// It goes up a step if pauses took more than the first share of that time, and down if they took less than the second.
const PAUSE_SHARES: (f64, f64) = (0.08, 0.01);
/// A step is a quarter of the initial size. More would take a busy program's memory far past what HotSpot gives it.
const MAX_STEPS: usize = 2;
/// The heap never outgrows its maximum by more than that divided by this.
const ALLOWANCE_DIVISOR: usize = 3;
/// What the errors that report an exhausted heap may take beyond its limit.
const RESERVE_PAGES: usize = 256;
/// Larger than any heap.
pub(crate) const ENDLESS_PAGES: usize = 1 << 40;

static INITIAL_PAGES: AtomicUsize = AtomicUsize::new(0);
static CURRENT_PAGES: AtomicUsize = AtomicUsize::new(0);
static MAXIMUM_PAGES: AtomicUsize = AtomicUsize::new(0);
/// Beyond the maximum, for the room in blocks and pages that no compaction can win back.
static ALLOWANCE_PAGES: AtomicUsize = AtomicUsize::new(0);
/// During a pause: what MMTk is told that the heap has beyond its limit.
static OVERSTATED_PAGES: AtomicUsize = AtomicUsize::new(0);
static IS_EXHAUSTED: AtomicBool = AtomicBool::new(false);
/// MMTk does not count large objects toward the nursery's size.
static YOUNG_LARGE_BYTES: AtomicUsize = AtomicUsize::new(0);
static PACE: Mutex<Pace> = Mutex::new(Pace::NEW);

thread_local! {
    pub(crate) static MAY_USE_RESERVE: Cell<bool> = const { Cell::new(false) };
}

/// Gives a program that is held up by collections a larger heap than its live data alone would.
struct Pace {
    steps: usize,
    window_start: Option<Instant>,
    pauses: u32,
    paused: Duration,
}

impl Pace {
    const NEW: Pace = Pace { steps: 0, window_start: None, pauses: 0, paused: Duration::ZERO };

    fn add_pause(&mut self, pause: Duration, end: Instant) {
        let Some(start) = self.window_start else { return self.window_start = Some(end) };
        self.pauses += 1;
        self.paused += pause;
        if self.pauses == WINDOW {
            let steps = match self.paused.div_duration_f64(end - start) {
                share if share > PAUSE_SHARES.0 => MAX_STEPS.min(self.steps + 1),
                share if share < PAUSE_SHARES.1 => self.steps.saturating_sub(1),
                _ => self.steps,
            };
            *self = Pace { steps, window_start: Some(end), ..Pace::NEW };
        }
    }
}

/// Sets `-Xms` and `-Xmx`. The spaces are sized at start-up: for any compressed heap, or else for that maximum.
pub fn set_maximum(initial_bytes: usize, maximum_bytes: usize) {
    let initial = initial_bytes.min(maximum_bytes) / BYTES_IN_PAGE;
    INITIAL_PAGES.store(initial, Relaxed);
    CURRENT_PAGES.store(initial, Relaxed);
    MAXIMUM_PAGES.store(maximum_bytes / BYTES_IN_PAGE, Relaxed);
    *PACE.lock() = Pace::NEW;
    room::forget();
}

pub(crate) fn current_and_maximum_bytes() -> (usize, usize) {
    (CURRENT_PAGES.load(Relaxed) * BYTES_IN_PAGE, MAXIMUM_PAGES.load(Relaxed) * BYTES_IN_PAGE)
}

pub(crate) fn maximum() -> usize {
    MAXIMUM_PAGES.load(Relaxed)
}

/// The pages that may be in use before the next collection.
pub(crate) fn limit() -> usize {
    CURRENT_PAGES.load(Relaxed) + ALLOWANCE_PAGES.load(Relaxed)
}

pub(crate) fn allow_beyond_maximum(pages: usize) {
    let addressable = if compressed_references() { MAX_COMPRESSED_HEAP / BYTES_IN_PAGE } else { ENDLESS_PAGES };
    ALLOWANCE_PAGES.store(pages.min(maximum() / ALLOWANCE_DIVISOR).min(addressable - maximum()), Relaxed);
}

/// Until the pause ends.
pub(crate) fn overstate_limit(pages: usize) {
    OVERSTATED_PAGES.store(pages, Relaxed);
}

/// Until the next collection.
pub(crate) fn refuse_all(is_exhausted: bool) {
    IS_EXHAUSTED.store(is_exhausted, Relaxed);
}

pub(crate) fn is_exhausted() -> bool {
    IS_EXHAUSTED.load(Relaxed)
}

pub(crate) fn has_reserve_left(plan: &dyn Plan<VM = Binding>) -> bool {
    plan.get_reserved_pages() < limit() + RESERVE_PAGES
}

pub(crate) fn count_large_object(bytes: usize) {
    YOUNG_LARGE_BYTES.fetch_add(bytes, Relaxed);
}

pub(crate) fn weigh_pause(pause: Duration) {
    PACE.lock().add_pause(pause, Instant::now());
}

pub(crate) fn resize_after_collection(reserved_pages: usize, demand: usize, full: bool) {
    overstate_limit(0);
    YOUNG_LARGE_BYTES.store(0, Relaxed);
    // After a young collection the survivors include old garbage, which is no reason to grow.
    let wanted = if full { reserved_pages * GROWTH + demand * 2 } else { CURRENT_PAGES.load(Relaxed) };
    let least = INITIAL_PAGES.load(Relaxed) * (4 + PACE.lock().steps) / 4;
    CURRENT_PAGES.store(wanted.max(least).min(MAXIMUM_PAGES.load(Relaxed)), Relaxed);
}

/// Tells MMTk when to collect. What kind of collection that is, and when to give up, is for `room` to say.
pub(crate) struct Trigger;

impl GCTriggerPolicy<Binding> for Trigger {
    /// MMTk is about to decide, from the free room, whether the next collection must be full.
    fn on_pause_end(&self, _: &'static MMTK<Binding>) {
        overstate_limit(ENDLESS_PAGES);
    }

    fn is_gc_required(&self, full: bool, space: Option<SpaceStats<Binding>>, plan: &dyn Plan<VM = Binding>) -> bool {
        if is_exhausted() {
            return !MAY_USE_RESERVE.get();
        }
        let young_large_pages = YOUNG_LARGE_BYTES.load(Relaxed) / BYTES_IN_PAGE;
        plan.collection_required(full, space)
            || (plan.generational().is_some() && young_large_pages > CURRENT_PAGES.load(Relaxed) / NURSERY_DIVISOR)
    }

    fn is_heap_full(&self, plan: &dyn Plan<VM = Binding>) -> bool {
        plan.get_reserved_pages() > limit()
    }

    fn get_current_heap_size_in_pages(&self) -> usize {
        limit() + OVERSTATED_PAGES.load(Relaxed)
    }

    fn get_max_heap_size_in_pages(&self) -> usize {
        MAXIMUM_PAGES.load(Relaxed)
    }

    /// So MMTk never takes a collection for its own last resort.
    fn can_heap_size_grow(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_size_follows_the_share_of_pauses_within_its_bounds() {
        let (mut pace, mut now) = (Pace::NEW, Instant::now());
        pace.add_pause(Duration::from_secs(1), now);
        let after_window = |pause_millis| {
            for _ in 0..WINDOW {
                now += Duration::from_secs(1);
                pace.add_pause(Duration::from_millis(pause_millis), now);
            }
            pace.steps
        };
        assert_eq!([40, 200, 40, 200, 200, 5, 5, 5].map(after_window), [0, 1, 1, 2, 2, 1, 0, 0]);
    }
}
