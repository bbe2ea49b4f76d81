//! Class unloading (JLS 12.7), at the end of a full collection, and the collections that metadata itself asks for.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use rustc_hash::FxHashSet;

use super::{LOADERS, constraints};
use crate::class::hierarchy;
use crate::link::handles;
use crate::memory::owner::{self, OwnerRef};
use crate::memory::{collection, metaspace};
use crate::thread::safepoint::StoppedWorld;
use crate::{ClassRef, JavaResult, Loader, LoaderRef, Thread, events, exception, flags, jit, tier};

const FIRST_THRESHOLD: usize = 48 << 20;

static UNLOADING: Unloading = Unloading { threshold: AtomicUsize::new(FIRST_THRESHOLD), count: AtomicU64::new(0) };

struct Unloading {
    /// Metadata beyond this starts a full collection, since a small heap may hold a great many dead classes.
    threshold: AtomicUsize,
    /// Of the classes that have been unloaded.
    count: AtomicU64,
}

pub fn unloaded_count() -> u64 {
    UNLOADING.count.load(Relaxed)
}

/// Those that were unloaded since too.
pub fn loaded_count() -> u64 {
    Loader::all().iter().map(|loader| loader.defined.lock().len() as u64).sum::<u64>() + unloaded_count()
}

/// Call before a class of this size is defined.
pub(crate) fn make_room(thread: &Thread, bytes: usize) -> JavaResult<()> {
    let exceeds = |bound: usize| metaspace::used_bytes() + bytes > bound;
    let is_full = || exceeds(flags::MAX_METASPACE_SIZE.get() as usize) || !metaspace::has_room_for_class(bytes);
    if exceeds(UNLOADING.threshold.load(Relaxed)) || is_full() {
        collection::collect(thread, true);
    }
    // The library holds its generated classes by soft references.
    if is_full() {
        vm_heap::clear_soft_references_once();
        collection::collect(thread, true);
    }
    if is_full() { Err(exception::out_of_memory(thread, "Metaspace")) } else { Ok(()) }
}

/// Tracing has ended.
pub(crate) fn unload_unreached(world: &StoppedWorld) {
    jit::code::free_orphaned(world);
    jit::dependencies::forget_freed_code();
    owner::free_unreached(forget);
    UNLOADING.threshold.store(FIRST_THRESHOLD.max(2 * metaspace::used_bytes()), Relaxed);
}

fn forget(dead: &[OwnerRef]) {
    if dead.is_empty() {
        return;
    }
    let classes: Vec<ClassRef> = dead.iter().flat_map(|owner| owner.classes()).collect();
    UNLOADING.count.fetch_add(classes.len() as u64, Relaxed);
    for listener in events::CLASSES_UNLOADED.listeners() {
        listener(&classes);
    }
    hierarchy::forget(&classes);
    handles::forget_dead();
    tier::forget_dead_classes();
    jit::code::clear_inline_caches();
    let hosts: FxHashSet<LoaderRef> =
        classes.iter().map(|class| class.loader).filter(|loader| loader.owner.is_alive()).collect();
    for loader in hosts {
        loader.defined.lock().retain(|class| class.owner.is_alive());
    }
    if LOADERS.others.lock().extract_if(.., |loader| !loader.owner.is_alive()).count() > 0 {
        constraints::forget_dead();
        for loader in Loader::all() {
            loader.forget_dead_modules();
        }
    }
}
