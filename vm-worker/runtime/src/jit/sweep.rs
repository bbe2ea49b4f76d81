//! Frees the code that nothing can run any more.

use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashSet;

use crate::code::cache::all;
use crate::code::{Code, cache};
use crate::thread::safepoint;
use crate::thread::safepoint::StoppedWorld;
use crate::tier::retirement;
use crate::{Thread, stack};

/// The code of a stopped thread's compiled frames, newest first.
pub fn running_in(thread: &Thread) -> impl Iterator<Item = &Code> {
    stack::compiled_frames(thread).map(|frame| frame.code)
}

/// Frees the code that has lost a constant or a class in the full collection that is ending.
pub(crate) fn free_orphaned(world: &StoppedWorld) {
    for code in all() {
        if code.constants.iter().any(|root| root.object().is_none()) {
            retirement::retire(&code);
        }
    }
    free_unused(world);
}

/// Frees the retired code that has no frame, on a stack or frozen.
pub(crate) fn free_unused(world: &StoppedWorld) {
    if !cache::is_mapped() {
        return;
    }
    let mut retired = cache::retired();
    if retired.is_empty() {
        return;
    }
    let running: FxHashSet<usize> = world.threads().flat_map(running_in).map(|code| code.start).collect();
    for code in retired.extract_if(.., |code| !running.contains(&code.start) && code.keeper().is_none()) {
        code.set_owner(std::ptr::null());
        code.is_abandoned.store(true, Relaxed);
        cache::free(code.start);
    }
}

/// Frees the retired code that no frame runs.
pub fn sweep(thread: &Thread) {
    safepoint::stop_the_world(thread, free_unused);
}
