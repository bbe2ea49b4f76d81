//! The threads that the library keeps out of recordings. They emit no events and are not sampled.

use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use vm_runtime::library::{continuations, field};
use vm_runtime::thread::registry;
use vm_runtime::{Handle, Thread};

use super::{buffer, state};

/// The ids of the Java threads that were excluded before they started, and of the virtual ones.
static EXCLUDED_EARLY: Mutex<Vec<i64>> = Mutex::new(Vec::new());

pub fn set_excluded(java_thread: Handle, is_excluded: bool) {
    let id = java_thread.get::<i64>(&field::THREAD_ID);
    let mut early = EXCLUDED_EARLY.lock();
    early.retain(|&other| other != id);
    match registry::of(java_thread) {
        Some(thread) => {
            buffer::drain(&thread);
            state(&thread).is_excluded.store(is_excluded, Relaxed);
        }
        None => early.extend(is_excluded.then_some(id)),
    }
}

pub fn is_excluded(java_thread: Handle) -> bool {
    EXCLUDED_EARLY.lock().contains(&java_thread.get(&field::THREAD_ID))
        || registry::of(java_thread).is_some_and(|thread| state(&thread).is_excluded.load(Relaxed))
}

/// A virtual thread has no buffer of its own, so its id stays in the list, and its events are dropped as it makes them.
pub(super) fn excludes_virtual_thread(thread: &Thread) -> bool {
    thread.scope(|| {
        thread.current_thread(thread).is_some_and(|it| continuations::is_virtual_thread(it) && is_excluded(it))
    })
}

/// For a thread that has just started.
pub(super) fn take_up(java_thread: Handle) {
    if is_excluded(java_thread) {
        set_excluded(java_thread, true);
    }
}
