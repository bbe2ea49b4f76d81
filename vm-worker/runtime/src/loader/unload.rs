//! Class unloading (JLS 12.7), at the end of a full collection.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashSet;

use super::constraints;
use crate::code::cache;
use crate::jit::{hierarchy, sweep};
use crate::link::handles;
use crate::loader::room;
use crate::metadata::loader::LOADERS;
use crate::metadata::owner;
use crate::metadata::owner::OwnerRef;
use crate::thread::safepoint::StoppedWorld;
use crate::tier::queue::BROKER;
use crate::{ClassRef, Loader, LoaderRef, events, jit, tier};

static UNLOADED_CLASSES: AtomicU64 = AtomicU64::new(0);

pub fn unloaded_count() -> u64 {
    UNLOADED_CLASSES.load(Relaxed)
}

/// Those that were unloaded since too.
pub fn loaded_count() -> u64 {
    Loader::all().iter().map(|loader| loader.defined.lock().len() as u64).sum::<u64>() + unloaded_count()
}

/// Tracing has ended.
pub(crate) fn unload_unreached(world: &StoppedWorld) {
    sweep::free_orphaned(world);
    jit::dependencies::forget_freed_code();
    owner::free_unreached(forget);
    room::set_next_threshold();
}

fn forget(dead: &[OwnerRef]) {
    if dead.is_empty() {
        return;
    }
    let classes: Vec<ClassRef> = dead.iter().flat_map(|owner| owner.classes()).collect();
    UNLOADED_CLASSES.fetch_add(classes.len() as u64, Relaxed);
    for listener in events::CLASSES_UNLOADED.listeners() {
        listener(&classes);
    }
    hierarchy::forget(&classes);
    handles::forget_dead();
    tier::state::forget_dead_classes();
    BROKER.forget_dead_methods();
    cache::clear_inline_caches();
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
