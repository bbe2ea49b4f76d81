//! The threads that the library keeps out of recordings. They emit no events and are not sampled.

use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::{buffer, state};
use vm_runtime::Handle;
use vm_runtime::library::field;
use vm_runtime::thread::registry;

/// The ids of the Java threads that were excluded before they started.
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

/// For a thread that has just started.
pub(super) fn take_up(java_thread: Handle) {
    if is_excluded(java_thread) {
        set_excluded(java_thread, true);
    }
}
