//! Asks for collections and waits for them, and keeps their history and the list of references that wait for the reference handler.

use std::sync::LazyLock;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use vm_heap::{Collection, Object};

use crate::{Handle, Root, Thread, process};

static COLLECTIONS: Collections = Collections {
    history: Mutex::new(History::EMPTY),
    ended: Condvar::new(),
    pending_references: LazyLock::new(Root::empty),
};

struct Collections {
    history: Mutex<History>,
    ended: Condvar,
    pending_references: LazyLock<Root>,
}

struct History {
    last_young: Option<Record>,
    last_full: Option<Record>,
    /// How many have ended.
    count: u64,
    peak_bytes: usize,
}

impl History {
    const EMPTY: History = History { last_young: None, last_full: None, count: 0, peak_bytes: 0 };

    fn last(&mut self, full: bool) -> &mut Option<Record> {
        if full { &mut self.last_full } else { &mut self.last_young }
    }
}

#[derive(Clone, Copy)]
pub struct Record {
    /// Among those of its kind, from 1.
    pub number: u64,
    /// Since the VM's start.
    pub end: Duration,
    pub details: Collection,
}

/// Numbers the collection that is ending, from zero, and wakes those who wait for it once `release` has run.
/// That must not ask for the history, whose lock is held.
pub(crate) fn finish(collection: &Collection, release: impl FnOnce(u64)) {
    let number = vm_heap::usage().collections[usize::from(collection.full)];
    let mut history = COLLECTIONS.history.lock();
    *history.last(collection.full) = Some(Record { number, end: process::uptime(), details: *collection });
    history.peak_bytes = history.peak_bytes.max(collection.used_before);
    release(history.count);
    history.count += 1;
    COLLECTIONS.ended.notify_all();
}

/// The thread has asked for a collection, which cannot end before it waits.
pub(crate) fn wait_for_end(thread: &Thread) {
    let seen = COLLECTIONS.history.lock().count;
    thread.blocking(|| COLLECTIONS.ended.wait_while(&mut COLLECTIONS.history.lock(), |history| history.count == seen));
}

/// Returns once a collection of at least this kind has run.
pub fn collect(thread: &Thread, full: bool) {
    let full_collections = || vm_heap::usage().collections[1];
    let before = full_collections();
    thread.mutator.collect(full);
    // The request may have joined a young collection that was already scheduled.
    while full && full_collections() == before {
        thread.mutator.collect(true);
    }
}

/// A forked child has had no collection.
pub(crate) fn forget_history() {
    *COLLECTIONS.history.lock() = History::EMPTY;
}

pub fn last(full: bool) -> Option<Record> {
    *COLLECTIONS.history.lock().last(full)
}

/// The most that a collection has found in use since the last call.
pub fn take_peak() -> usize {
    std::mem::take(&mut COLLECTIONS.history.lock().peak_bytes)
}

/// Returns when a collection ends, or after the timeout.
pub fn wait_for_next(thread: &Thread, timeout: Duration) {
    thread.blocking(|| COLLECTIONS.ended.wait_for(&mut COLLECTIONS.history.lock(), timeout));
}

pub(crate) fn swap_pending_references(first: Object) -> Option<Object> {
    let previous = COLLECTIONS.pending_references.object();
    COLLECTIONS.pending_references.set(Some(first));
    previous
}

pub fn has_pending_references() -> bool {
    COLLECTIONS.pending_references.object().is_some()
}

/// The first of a list that is linked through `Reference.discovered`.
pub fn take_pending_references(thread: &Thread) -> Option<Handle> {
    let first = COLLECTIONS.pending_references.get(thread);
    COLLECTIONS.pending_references.set(None);
    first
}

pub fn wait_for_pending_references(thread: &Thread) {
    thread.blocking(|| COLLECTIONS.ended.wait_while(&mut COLLECTIONS.history.lock(), |_| !has_pending_references()));
}
