//! The heap's life: start-up, the collector's threads, and the start and end of each collection.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use mmtk::scheduler::GCWorker;
use mmtk::util::heap::vm_layout::VMLayout;
use mmtk::util::options::{GCTriggerSelector, NurserySize, PlanSelector};
use mmtk::util::{Address, OpaquePointer, VMThread, VMWorkerThread};
use mmtk::{MMTK, MMTKBuilder, memory_manager};
use parking_lot::Mutex;

use crate::instance::{Binding, HEAP, Heap, IS_TRACING_ALL, heap, is_young_collection};
use crate::{Cards, Collection, Host, Mutator, affinity, mutator, references, room, sizing, slot, verify};

const GIB: usize = 1 << 30;
/// A nursery must hold a few threads' buffers.
const LEAST_NURSERY: usize = 256 << 10;
/// With compressed references each of MMTk's spaces has 4 GiB of addresses, and some go to its own bookkeeping.
pub const MAX_COMPRESSED_HEAP: usize = 4 * GIB - GIB / 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collector {
    GenImmix,
    StickyImmix,
    Immix,
    SemiSpace,
}

#[derive(Clone, Debug)]
pub struct Config {
    pub collector: Collector,
    pub initial_bytes: usize,
    pub maximum_bytes: usize,
    /// By default it is a share of the heap's current size.
    pub nursery_bytes: Option<usize>,
    pub compressed_references: bool,
    pub threads: usize,
    pub huge_pages: bool,
    /// Check every reachable object before and after each collection.
    pub verify: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub used: usize,
    pub committed: usize,
    pub maximum: usize,
    /// Young collections, then full ones.
    pub collections: [u64; 2],
    pub pauses: [Duration; 2],
}

struct Pause {
    start: Instant,
    used_before: usize,
    requested: bool,
    clears_soft_references: bool,
}

/// Most short programs never collect, so a worker gets its thread at the first collection.
#[expect(clippy::vec_box, reason = "MMTk hands the workers out and takes them back boxed")]
static UNSTARTED_WORKERS: Mutex<Vec<Box<GCWorker<Binding>>>> = Mutex::new(Vec::new());
static WORKER_THREADS: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());
static PAUSE: Mutex<Option<Pause>> = Mutex::new(None);
/// Whether a thread wants the next collection for its own sake, and not for the room.
pub(crate) static IS_REQUESTED: AtomicBool = AtomicBool::new(false);
static COLLECTIONS: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];
static PAUSE_NANOS: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];

/// Call once in a process.
pub fn initialize(config: &Config, host: &'static dyn Host) {
    slot::set_compressed_references(config.compressed_references);
    // MMTk gives each space twice the maximum in addresses, and a compressed heap has exactly 4 GiB for each.
    let sized_for = if config.compressed_references { 2 * GIB } else { config.maximum_bytes };
    sizing::set_maximum(config.initial_bytes.min(sized_for), sized_for);
    let mmtk = &*Box::leak(memory_manager::mmtk_init(&builder(config)));
    sizing::set_maximum(config.initial_bytes, config.maximum_bytes);
    let large_objects = addresses_of(mmtk, "los");
    let heap = Heap {
        mmtk,
        host,
        bump_pointer_offset: mutator::bump_pointer_offset(mmtk),
        verify: config.verify,
        blocks: addresses_of(mmtk, "immix"),
        cards: Cards::over(if mmtk.get_plan().generational().is_some() { large_objects.clone() } else { 0..0 }),
        large_objects,
    };
    assert!(HEAP.set(heap).is_ok(), "the heap is initialized twice");
    mmtk.initialize_collection(VMThread::UNINITIALIZED);
}

/// Of the space whose name starts so. Empty if the plan has none.
fn addresses_of(mmtk: &MMTK<Binding>, name: &str) -> Range<usize> {
    let mut addresses = 0..0;
    mmtk.get_plan().for_each_space(&mut |space| {
        if space.get_name().starts_with(name) {
            let start = space.common().start.as_usize();
            addresses = start..start + space.common().extent;
        }
    });
    addresses
}

fn builder(config: &Config) -> MMTKBuilder {
    let mut builder = MMTKBuilder::new_no_env_vars();
    let options = &mut builder.options;
    options.plan.set(match config.collector {
        Collector::GenImmix => PlanSelector::GenImmix,
        Collector::StickyImmix => PlanSelector::StickyImmix,
        Collector::Immix => PlanSelector::Immix,
        Collector::SemiSpace => PlanSelector::SemiSpace,
    });
    options.gc_trigger.set(GCTriggerSelector::Delegated);
    options.nursery.set(match config.nursery_bytes {
        Some(bytes) => NurserySize::Fixed(bytes.max(LEAST_NURSERY)),
        None => NurserySize::ProportionalBounded { min: 0.125, max: 1.0 / sizing::NURSERY_DIVISOR as f64 },
    });
    // Every full collection is able to move old objects, for `compaction` to make use of.
    options.immix_always_defrag.set(true);
    options.threads.set(config.threads);
    options.transparent_hugepages.set(config.huge_pages);
    // `references` does both jobs, by Java's rules.
    options.no_finalizer.set(true);
    options.no_reference_types.set(true);
    if config.compressed_references {
        // SAFETY: these are bounds for MMTk to map within, and are not dereferenced.
        let (heap_start, heap_end) = unsafe { (Address::from_usize(4 * GIB), Address::from_usize(32 * GIB)) };
        builder.set_vm_layout(VMLayout {
            log_address_space: 36,
            heap_start,
            heap_end,
            log_space_extent: 32,
            force_use_contiguous_spaces: true,
        });
    }
    builder
}

pub fn usage() -> Usage {
    let used = memory_manager::used_bytes(heap().mmtk);
    let (committed, maximum) = sizing::current_and_maximum_bytes();
    Usage {
        used: used.min(committed),
        committed,
        maximum,
        collections: COLLECTIONS.each_ref().map(|count| count.load(Relaxed)),
        pauses: PAUSE_NANOS.each_ref().map(|nanos| Duration::from_nanos(nanos.load(Relaxed))),
    }
}

/// Ends the collector's threads, since only the forking thread survives a fork.
pub fn prepare_to_fork() {
    start_workers();
    heap().mmtk.prepare_to_fork();
    for thread in std::mem::take(&mut *WORKER_THREADS.lock()) {
        thread.join().expect("a collector thread that panics ends the process");
    }
}

/// Undoes [`prepare_to_fork`], and starts the statistics again.
pub fn restart_after_fork() {
    heap().mmtk.after_fork(VMThread::UNINITIALIZED);
    COLLECTIONS.iter().chain(&PAUSE_NANOS).for_each(|counter| counter.store(0, Relaxed));
}

pub(crate) fn add_worker(worker: Box<GCWorker<Binding>>) {
    UNSTARTED_WORKERS.lock().push(worker);
}

pub(crate) fn start_workers() {
    let workers = std::mem::take(&mut *UNSTARTED_WORKERS.lock());
    let count = workers.len();
    for (index, worker) in workers.into_iter().enumerate() {
        let run = move || {
            affinity::take_share(index, count);
            memory_manager::start_worker(heap().mmtk, VMWorkerThread(VMThread(worker_marker())), worker);
        };
        let thread = std::thread::Builder::new().name("GC worker".into()).spawn(run);
        WORKER_THREADS.lock().push(thread.expect("the collector cannot start its threads"));
    }
}

/// What stands for a collector thread where MMTk wants a thread.
pub(crate) fn worker_marker() -> OpaquePointer {
    OpaquePointer::from_address(Address::from_ref(&HEAP))
}

pub(crate) fn begin_pause() {
    let heap = heap();
    heap.host.stop_the_world();
    let (start, used_before) = (Instant::now(), memory_manager::used_bytes(heap.mmtk));
    let (full, requested) = (!is_young_collection(), IS_REQUESTED.swap(false, Relaxed));
    Mutator::all().into_iter().for_each(Mutator::retire_buffer);
    if heap.verify {
        verify::reachable_objects("before a collection");
        verify::write_barrier();
    }
    IS_TRACING_ALL.store(full, Relaxed);
    if full {
        room::begin_full_collection(requested);
    }
    let clears_soft_references = references::clears_soft_references();
    *PAUSE.lock() = Some(Pause { start, used_before, requested, clears_soft_references });
}

pub(crate) fn end_pause() {
    IS_TRACING_ALL.store(false, Relaxed);
    let heap = heap();
    if heap.verify {
        verify::reachable_objects("after a collection");
    }
    let full = !is_young_collection();
    let Pause { start, used_before, requested, clears_soft_references } =
        PAUSE.lock().take().expect("a pause has begun");
    let pause = start.elapsed();
    if !requested {
        sizing::weigh_pause(pause);
    }
    room::end_collection(full, clears_soft_references);
    COLLECTIONS[usize::from(full)].fetch_add(1, Relaxed);
    PAUSE_NANOS[usize::from(full)].fetch_add(pause.as_nanos() as u64, Relaxed);
    heap.host.resume_the_world(&Collection {
        full,
        requested,
        used_before,
        used_after: memory_manager::used_bytes(heap.mmtk),
        pause,
    });
}
