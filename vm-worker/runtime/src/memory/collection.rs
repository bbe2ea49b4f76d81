//! The runtime's side of a garbage collection, and the list of references that wait for the reference handler.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use vm_heap::{Collection, Host, Object, Slot};

use super::roots;
use crate::thread::{monitor, registry, safepoint};
use crate::{Handle, Root, Thread, flags, jit, process, recorder, stack};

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

pub(crate) struct Runtime;

fn thread_at(address: usize) -> &'static Thread {
    // SAFETY: the heap hands back the owner of an attached mutator, which is that mutator's thread.
    unsafe { &*(address as *const Thread) }
}

impl Host for Runtime {
    fn stop_the_world(&self) {
        safepoint::begin();
        monitor::deflate_idle();
        jit::code::free_unused(&registry::all());
    }

    fn resume_the_world(&self, collection: &Collection) {
        if collection.full {
            crate::loader::unload::unload_unreached();
        }
        let kind = usize::from(collection.full);
        let number = vm_heap::usage().collections[kind];
        LAST.lock()[kind] = Some(Record { number, end: process::uptime(), details: *collection });
        PEAK_BYTES.fetch_max(collection.used_before, Relaxed);
        let mut epoch = EPOCH.lock();
        if flags::PRINT_GC.get() {
            log(*epoch, collection);
        }
        recorder::probes::collection_ended(*epoch, collection);
        *epoch += 1;
        EPOCH_CHANGED.notify_all();
        safepoint::end();
    }

    fn wait_for_collection(&self, thread: usize) {
        let seen = *EPOCH.lock();
        thread_at(thread).blocking(|| EPOCH_CHANGED.wait_while(&mut EPOCH.lock(), |epoch| *epoch == seen));
    }

    fn thread_roots(&self, thread: usize, roots: &mut Vec<Slot>) {
        let thread = thread_at(thread);
        roots.extend(thread.own_roots());
        stack::roots::collect(thread, roots);
        if vm_heap::is_tracing_all() {
            thread.pins.lock().reach(&mut |slot| roots.push(slot));
        }
    }

    fn global_roots(&self, young: bool, roots: &mut Vec<Slot>) {
        roots.extend(roots::strong_slots(young));
    }

    fn reach_owner(&self, owner: u32, visit: &mut dyn FnMut(Slot)) {
        // SAFETY: shapes and objects hold the ids of live owners.
        unsafe { crate::Meta::<super::owner::Owner>::at(owner) }.reach(visit);
    }

    fn owned_roots(&self, roots: &mut Vec<Slot>) {
        roots.extend(roots::conditional_slots());
    }

    fn sweep_weak_roots(&self, young: bool, survivor: &dyn Fn(Object) -> Option<Object>) {
        roots::sweep_weak(young, survivor);
    }

    fn swap_pending_references(&self, first: Object) -> Option<Object> {
        let previous = PENDING_REFERENCES.object();
        PENDING_REFERENCES.set(Some(first));
        previous
    }
}

fn log(number: u64, collection: &Collection) {
    println!(
        "[{:.3}s][info][gc] GC({number}) Pause {} ({}) {}M->{}M({}M) {:.3}ms",
        process::uptime().as_secs_f64(),
        if collection.full { "Full" } else { "Young" },
        if collection.requested { "Requested" } else { "Allocation Failure" },
        collection.used_before >> 20,
        collection.used_after >> 20,
        vm_heap::usage().committed >> 20,
        collection.pause.as_secs_f64() * 1e3,
    );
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
