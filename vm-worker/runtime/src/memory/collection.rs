//! Asks for collections and waits for them, and keeps their history and the list of references that wait for the reference handler.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use vm_heap::{Collection, Object};

use crate::{Handle, Root, Thread, process};

/// How many collections have ended.
static EPOCH: Mutex<u64> = Mutex::new(0);
static EPOCH_CHANGED: Condvar = Condvar::new();
static PENDING_REFERENCES: LazyLock<Root> = LazyLock::new(Root::empty);
/// The last young collection and the last full one.
static LAST: Mutex<[Option<Record>; 2]> = Mutex::new([None; 2]);
static PEAK_BYTES: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy)]
pub struct Record {
    /// Among those of its kind, from 1.
    pub number: u64,
    /// Since the VM's start.
    pub end: Duration,
    pub details: Collection,
}

/// Numbers the collection that is ending, from zero, and wakes those who wait for it once `release` has run.
pub(crate) fn finish(collection: &Collection, release: impl FnOnce(u64)) {
    let kind = usize::from(collection.full);
    let number = vm_heap::usage().collections[kind];
    LAST.lock()[kind] = Some(Record { number, end: process::uptime(), details: *collection });
    PEAK_BYTES.fetch_max(collection.used_before, Relaxed);
    let mut epoch = EPOCH.lock();
    release(*epoch);
    *epoch += 1;
    EPOCH_CHANGED.notify_all();
}

/// The thread has asked for a collection, which cannot end before it waits.
pub(crate) fn wait_for_end(thread: &Thread) {
    let seen = *EPOCH.lock();
    thread.blocking(|| EPOCH_CHANGED.wait_while(&mut EPOCH.lock(), |epoch| *epoch == seen));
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
    *EPOCH.lock() = 0;
    *LAST.lock() = [None; 2];
    take_peak();
}

pub fn last(full: bool) -> Option<Record> {
    LAST.lock()[usize::from(full)]
}

/// The most that a collection has found in use since the last call.
pub fn take_peak() -> usize {
    PEAK_BYTES.swap(0, Relaxed)
}

/// Returns when a collection ends, or after the timeout.
pub fn wait_for_next(thread: &Thread, timeout: Duration) {
    thread.blocking(|| EPOCH_CHANGED.wait_for(&mut EPOCH.lock(), timeout));
}

pub(crate) fn swap_pending_references(first: Object) -> Option<Object> {
    let previous = PENDING_REFERENCES.object();
    PENDING_REFERENCES.set(Some(first));
    previous
}

pub fn has_pending_references() -> bool {
    PENDING_REFERENCES.object().is_some()
}

/// The first of a list that is linked through `Reference.discovered`.
pub fn take_pending_references(thread: &Thread) -> Option<Handle> {
    let first = PENDING_REFERENCES.get(thread);
    PENDING_REFERENCES.set(None);
    first
}

pub fn wait_for_pending_references(thread: &Thread) {
    thread.blocking(|| EPOCH_CHANGED.wait_while(&mut EPOCH.lock(), |_| !has_pending_references()));
}
