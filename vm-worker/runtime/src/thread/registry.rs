//! The table of threads, by id.

use std::io;
use std::sync::Arc;

use parking_lot::RwLock;

use super::{Role, Thread};
use crate::Handle;
use crate::library::field;

/// A thread's id is its index plus one.
static THREADS: RwLock<Vec<Option<Arc<Thread>>>> = RwLock::new(Vec::new());

/// The new thread is not running, so it holds up no safepoint.
pub(super) fn add(role: Role, stack_size: usize) -> io::Result<Arc<Thread>> {
    let mut threads = THREADS.write();
    let index = threads.iter().position(Option::is_none).unwrap_or_else(|| {
        threads.push(None);
        threads.len() - 1
    });
    let thread = Arc::new(Thread::new(index as u32 + 1, role, stack_size)?);
    threads[index] = Some(thread.clone());
    Ok(thread)
}

pub(super) fn remove(id: u32) {
    THREADS.write()[id as usize - 1] = None;
}

pub fn all() -> Vec<Arc<Thread>> {
    THREADS.read().iter().flatten().cloned().collect()
}

pub fn by_id(id: u32) -> Option<Arc<Thread>> {
    THREADS.read().get((id as usize).checked_sub(1)?)?.clone()
}

/// The thread behind a `java.lang.Thread`, if that has started and not ended.
pub fn of(java_thread: Handle) -> Option<Arc<Thread>> {
    let id = || java_thread.get::<i64>(&field::THREAD_ID_IN_VM) as u32;
    // The second look rules out a thread that ended and whose id was given to another.
    by_id(id()).filter(|thread| thread.id == id())
}
