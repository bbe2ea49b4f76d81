//! Decides what the next collection does, and when the heap is exhausted. Sizes are in pages.
//!
//! A thread that is refused memory states its demand, and waits for collections until there is a verdict. Each that
//! leaves too little room makes the next try harder: it is full, it compacts, it clears soft references. The heap is
//! exhausted only when none of these is left to try.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use mmtk::util::constants::BYTES_IN_PAGE;
use parking_lot::Mutex;

use crate::compaction::Compaction;
use crate::instance::heap;
use crate::{blocks, references, sizing};

/// The heap is tight when less than its size divided by this is free.
const TIGHT_DIVISOR: usize = 4;
/// Beyond this share of the maximum, soft references are not worth the collections that they cause.
const NEARLY_FULL: f64 = 0.85;
/// With less than this share free, collections would follow each other for next to nothing.
const LEAST_ROOM_DIVISOR: usize = 100;
/// In a heap that stays tight, a full collection comes after this many young ones, in case the old objects have died.
const YOUNG_COLLECTIONS_WHILE_TIGHT: u32 = 8;
/// One compaction copies at most this share of the maximum, which the process needs on top of it.
const COPY_BUDGET_DIVISOR: usize = 8;
/// A compaction must free this share of the maximum.
const LEAST_GAIN_DIVISOR: usize = 200;
/// Up to this share of the maximum may be lost to tables, the ends of blocks and the ends of large objects' pages.
const CHARGED_WASTE_DIVISOR: usize = 20;

static STATE: Mutex<State> = Mutex::new(State::NEW);
static LARGE_SURVIVOR_BYTES: AtomicUsize = AtomicUsize::new(0);

struct State {
    /// The most that one of the waiting threads needs.
    demand: usize,
    /// What the last collection left free, or zero if that is too little to go on with.
    room: usize,
    is_last_resort: bool,
    /// Young collections that may still run in a tight heap.
    young_credit: u32,
    /// Whether the last full collection left the heap tight, and the last of any kind left it nearly full.
    is_nearly_full: bool,
    compaction: Option<Compaction>,
    /// If threads are waiting for that compaction: the most that may be in use after it, for another to be worth a try.
    hoped_pages: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Granted,
    CollectAgain,
    Exhausted,
}

/// Call before waiting for a collection.
pub(crate) fn demand(pages: usize) {
    let mut state = STATE.lock();
    state.demand = state.demand.max(pages);
}

/// What the last collection means for a thread that needs this much.
pub(crate) fn verdict(pages: usize) -> Verdict {
    let state = STATE.lock();
    if pages <= state.room {
        Verdict::Granted
    } else if state.is_last_resort {
        Verdict::Exhausted
    } else {
        Verdict::CollectAgain
    }
}

pub(crate) fn count_large_survivor(bytes: usize) {
    LARGE_SURVIVOR_BYTES.fetch_add(bytes, Relaxed);
}

/// In a forked child, whose heap has another size.
pub(crate) fn forget() {
    *STATE.lock() = State::NEW;
}

pub(crate) fn begin_full_collection(requested: bool) {
    LARGE_SURVIVOR_BYTES.store(0, Relaxed);
    let mut state = STATE.lock();
    if let Some(compaction) = state.compaction.take() {
        compaction.start();
    }
    if state.is_nearly_full && !requested {
        references::clear_soft_references_once();
    }
}

pub(crate) fn end_collection(full: bool, has_cleared_soft_references: bool) {
    let (plan, mut state) = (heap().mmtk.get_plan(), STATE.lock());
    let (used, demand) = (plan.get_reserved_pages(), std::mem::take(&mut state.demand));
    sizing::resize_after_collection(used, demand, full);
    let least_room = sizing::limit() / LEAST_ROOM_DIVISOR;
    let needed = demand.max(least_room);
    if full {
        state.fight_waste(used, needed);
    }

    let room = sizing::limit().saturating_sub(used);
    let (is_short, is_tight) = (room < needed, room < sizing::limit() / TIGHT_DIVISOR);
    state.young_credit = match (full, is_tight) {
        (true, true) => YOUNG_COLLECTIONS_WHILE_TIGHT,
        (true, false) => 0,
        (false, _) => state.young_credit.saturating_sub(1),
    };
    let was_nearly_full = state.is_nearly_full;
    let is_over = used as f64 > NEARLY_FULL * sizing::maximum() as f64;
    state.is_nearly_full = is_over && (full || was_nearly_full || state.young_credit > 0);
    if state.is_nearly_full && !was_nearly_full {
        // Soft references may be what fills it.
        state.young_credit = 0;
    }
    if full
        && is_short
        && let Some(compaction) = &state.compaction
    {
        state.hoped_pages = Some(used - compaction.gain() / BYTES_IN_PAGE / 4);
    }
    if let Some(generations) = plan.generational()
        && (is_short || is_tight && state.young_credit == 0)
    {
        generations.force_full_heap_collection();
    }

    let is_compact = full && is_short && state.compaction.is_none();
    if is_compact && !has_cleared_soft_references {
        references::clear_soft_references_once();
    }
    state.is_last_resort = is_compact && has_cleared_soft_references;
    state.room = if room < least_room { 0 } else { room };
    sizing::refuse_all(state.is_last_resort && state.room == 0);
}

impl State {
    const NEW: State = State {
        demand: 0,
        room: 0,
        is_last_resort: false,
        young_credit: 0,
        is_nearly_full: false,
        compaction: None,
        hoped_pages: None,
    };

    /// After a full collection: plans a compaction, or lets the heap outgrow its maximum by what none can win back.
    fn fight_waste(&mut self, used: usize, needed: usize) {
        let was_futile = self.hoped_pages.take().is_some_and(|hoped| used > hoped);
        let maximum = sizing::maximum();
        if heap().blocks.is_empty() || used + needed.max(maximum / TIGHT_DIVISOR) <= maximum {
            return sizing::allow_beyond_maximum(0);
        }
        let blocks = blocks::census();
        let live_bytes =
            LARGE_SURVIVOR_BYTES.load(Relaxed) + blocks.iter().map(|block| block.live_bytes).sum::<usize>();
        debug_assert!(live_bytes <= used * BYTES_IN_PAGE, "more is alive than is in use");
        let free_addresses = heap().blocks.len().saturating_sub(blocks.len() * blocks::BLOCK_SIZE);
        // The next collection needs addresses for the nursery's survivors too.
        let budget = (maximum * BYTES_IN_PAGE / COPY_BUDGET_DIVISOR).min(free_addresses / 8);
        let compaction = Compaction::plan(blocks, budget);
        if !was_futile && compaction.gain() >= maximum * BYTES_IN_PAGE / LEAST_GAIN_DIVISOR {
            self.compaction = Some(compaction);
        } else {
            let waste = used - live_bytes / BYTES_IN_PAGE;
            sizing::allow_beyond_maximum(waste.saturating_sub(maximum / CHARGED_WASTE_DIVISOR));
        }
    }
}
