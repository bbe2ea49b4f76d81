//! What the VM knows of `Continuation` and `VirtualThread`.
//!
//! From 25 on, the VM itself unmounts a virtual thread that blocks on a monitor. It then sets the state that
//! `VirtualThread.afterYield` reads, where the library would have set one before its own yield.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, fence};
use std::time::Duration;

use crate::thread::Status;
use crate::{Handle, Thread, known_classes, known_fields, known_methods};

known_classes! {
    CONTINUATION = "jdk/internal/vm/Continuation" in 21..;
    STACK_CHUNK = "jdk/internal/vm/StackChunk" in 21..;
    VIRTUAL_THREAD = "java/lang/VirtualThread" in 21..;
}

known_fields! {
    SCOPE = CONTINUATION, "scope";
    TAIL = CONTINUATION, "tail";
    // The library takes a chunk for empty while this equals its `bottom`, which stays zero.
    CHUNK_IS_FULL = STACK_CHUNK, "sp";
    CHUNK_WORDS = STACK_CHUNK, "vm.words";
    CHUNK_REFERENCES = STACK_CHUNK, "vm.references";
    CONTINUATION_OF = VIRTUAL_THREAD, "cont";
    CARRIER = VIRTUAL_THREAD, "carrierThread";
    STATE = VIRTUAL_THREAD, "state";
    IS_NOTIFIED = VIRTUAL_THREAD, "notified" in 25..;
    TIMEOUT = VIRTUAL_THREAD, "timeout" in 25..;
    IS_LISTED = VIRTUAL_THREAD, "onWaitingList" in 25..;
    NEXT_LISTED = VIRTUAL_THREAD, "next" in 25..;
}

known_methods! {
    ENTER = CONTINUATION, "enter", "(Ljdk/internal/vm/Continuation;Z)V";
}

/// What `JVM_CreateThreadSnapshot` fills in, for the library's thread dumps.
pub mod snapshot {
    use crate::library::reflection::class::TRACE_ELEMENT;
    use crate::{known_classes, known_fields, known_methods};

    known_classes! {
        SNAPSHOT = "jdk/internal/vm/ThreadSnapshot" in 25..;
        LOCK = "jdk/internal/vm/ThreadSnapshot$ThreadLock" in 25..;
    }

    known_fields! {
        NAME = SNAPSHOT, "name";
        STATUS = SNAPSHOT, "threadStatus";
        CARRIER = SNAPSHOT, "carrierThread";
        TRACE = SNAPSHOT, "stackTrace";
        LOCKS = SNAPSHOT, "locks";
        BLOCKER_KIND = SNAPSHOT, "blockerTypeOrdinal";
        BLOCKER = SNAPSHOT, "blockerObject";
        LOCK_DEPTH = LOCK, "depth";
        LOCK_OBJECT = LOCK, "obj";
    }

    known_methods! {
        FINISH_TRACE = TRACE_ELEMENT, "of", "([Ljava/lang/StackTraceElement;)[Ljava/lang/StackTraceElement;" in 21..;
    }

    /// The library's `BlockerLockType`.
    #[derive(Clone, Copy)]
    pub enum Blocker {
        Park,
        Lock,
        Wait,
    }
}

/// The values of `VirtualThread.state` that the VM sets or tests.
mod state {
    pub const NEW: i32 = 0;
    pub const RUNNING: i32 = 2;
    pub const PARKED: i32 = 4;
    pub const PINNED: i32 = 5;
    pub const TIMED_PARKED: i32 = 7;
    pub const TIMED_PINNED: i32 = 8;
    pub const BLOCKING: i32 = 12;
    pub const BLOCKED: i32 = 13;
    pub const WAITING: i32 = 15;
    pub const WAIT: i32 = 16;
    pub const TIMED_WAITING: i32 = 17;
    pub const TIMED_WAIT: i32 = 18;
    pub const TERMINATED: i32 = 99;
    /// A flag beside the state, while the library reads the thread's stack.
    pub const SUSPENDED: i32 = 1 << 8;
}

/// Whether it runs on a continuation, and not on an OS thread of its own.
pub fn is_virtual_thread(java_thread: Handle) -> bool {
    VIRTUAL_THREAD.is_supertype_of(&java_thread.class())
}

/// While the thread is mounted and not parked, its carrier's status says more.
pub fn status(virtual_thread: Handle) -> Status {
    match virtual_thread.get::<i32>(&STATE) & !state::SUSPENDED {
        state::NEW => Status::New,
        state::PARKED | state::PINNED => Status::Parked,
        state::TIMED_PARKED | state::TIMED_PINNED => Status::TimedParked,
        state::BLOCKING | state::BLOCKED => Status::Blocked,
        state::WAIT => Status::Waiting,
        state::TIMED_WAIT => Status::TimedWaiting,
        state::TERMINATED => Status::Terminated,
        _ => Status::Runnable,
    }
}

/// Not while the library is parking it or making it yield.
pub(crate) fn is_running(virtual_thread: Handle) -> bool {
    virtual_thread.get::<i32>(&STATE) == state::RUNNING
}

pub(crate) fn begin_blocking(virtual_thread: Handle) {
    virtual_thread.set(&STATE, state::BLOCKING);
}

pub(crate) fn begin_waiting(virtual_thread: Handle, timeout: Option<Duration>) {
    virtual_thread.set(&IS_NOTIFIED, 0_u8);
    virtual_thread.set(&TIMEOUT, timeout.unwrap_or_default().as_millis() as i64);
    virtual_thread.set(&STATE, if timeout.is_some() { state::TIMED_WAITING } else { state::WAITING });
}

/// A thread that is still unmounting finds the flag, and one that has timed out or was interrupted is scheduled already.
pub(crate) fn mark_notified(virtual_thread: Handle) {
    virtual_thread.set(&IS_NOTIFIED, 1_u8);
    fence(SeqCst);
    if let old @ (state::WAIT | state::TIMED_WAIT) = virtual_thread.get::<i32>(&STATE) {
        let address = virtual_thread.object().address() + STATE.offset as usize;
        // SAFETY: `get` has just checked that the object has this int field.
        let _ =
            unsafe { AtomicI32::from_ptr(address as *mut i32) }.compare_exchange(old, state::BLOCKED, SeqCst, SeqCst);
    }
}

/// Puts the thread in front of `rest`, unless it is in that list. Only the thread that reads the list calls this.
pub(crate) fn link_unblocked(thread: &Thread, virtual_thread: Handle, rest: Option<Handle>) -> bool {
    let is_new = virtual_thread.get::<u8>(&IS_LISTED) == 0;
    if is_new {
        virtual_thread.set(&IS_LISTED, 1_u8);
        virtual_thread.set_reference(thread, &NEXT_LISTED, rest);
    }
    is_new
}
