//! The Java side of a thread: its frames, its pending exception, and the identity under which it locks.
//!
//! A continuation takes its part of this along when it yields, and brings it to any carrier.

use std::cell::{Cell, RefCell};
use std::sync::atomic::AtomicU32;
use std::{io, ptr};

use vm_heap::Object;

use crate::events::Start;
use crate::stack::frame::Frame;
use crate::stack::memory::StackMemory;
use crate::{Handle, Root};

#[repr(C)]
pub struct JavaStack {
    pub(crate) pending_exception: Cell<Option<Object>>,
    /// The lock word of an object that the running Java thread has locked once. Others read it to find a lock's owner.
    pub(crate) lock_token: AtomicU32,
    /// How often the innermost continuation has been pinned by `Continuation.pin`.
    pub(crate) critical_sections: Cell<u32>,
    /// If the newest frame is compiled: the frame pointer of the stub that it has called. Otherwise zero.
    pub(crate) exit_frame: Cell<usize>,
    /// The newest frame on the interpreter's stack.
    pub(crate) frame: Cell<*mut Frame>,
    /// Where the interpreter goes on after OSR code has left to it.
    pub(crate) resume_frame: Cell<*mut Frame>,
    /// Of the interpreter's stack.
    pub(crate) memory: StackMemory,
    /// How many calls from the runtime or from C to Java code are under way.
    pub(crate) runtime_calls: Cell<u32>,
    /// Those of older frames come first.
    pub(crate) lock_balances: RefCell<Vec<Balance>>,
    /// What C code has locked with `MonitorEnter`, once for each entry.
    pub jni_monitors: RefCell<Vec<Root>>,
    /// The continuations that are running, the outermost first.
    pub(crate) mounts: RefCell<Vec<Mount>>,
    pub(crate) unmounting: Cell<Option<Unmounting>>,
    /// Why and when a yield has last failed.
    pub(crate) last_pin: Cell<Option<(Pin, Start)>>,
}

impl JavaStack {
    pub(super) fn new(lock_token: u32, size: usize) -> io::Result<JavaStack> {
        Ok(JavaStack {
            pending_exception: Cell::new(None),
            lock_token: AtomicU32::new(lock_token),
            critical_sections: Cell::new(0),
            exit_frame: Cell::new(0),
            frame: Cell::new(ptr::null_mut()),
            resume_frame: Cell::new(ptr::null_mut()),
            memory: StackMemory::new(size)?,
            runtime_calls: Cell::new(0),
            lock_balances: RefCell::default(),
            jni_monitors: RefCell::default(),
            mounts: RefCell::default(),
            unmounting: Cell::new(None),
            last_pin: Cell::new(None),
        })
    }

    /// Runs Java code for Rust or C frames that wait for it, and so pin the continuation that they are in.
    #[inline]
    pub(crate) fn in_runtime_call<R>(&self, call: impl FnOnce() -> R) -> R {
        self.runtime_calls.update(|calls| calls + 1);
        let result = call();
        self.runtime_calls.update(|calls| calls - 1);
        result
    }

    #[inline]
    pub(crate) fn virtual_thread_mount(&self) -> Option<Mount> {
        self.mounts.borrow().iter().rfind(|mount| mount.is_virtual_thread).copied()
    }
}

/// How much more often a frame has locked an object than unlocked it. Never zero, and negative only while a
/// synchronized method has given up its own lock.
pub(crate) struct Balance {
    pub(crate) frame: *mut Frame,
    pub(crate) object: Root,
    pub(crate) count: i32,
}

/// A continuation on a carrier's stack, and what was there before it.
#[derive(Clone, Copy)]
pub(crate) struct Mount {
    pub continuation: Handle,
    /// The frame of `enterSpecial`, which stack walks do not see. The continuation's frames lie above it.
    pub entry: *mut Frame,
    pub is_virtual_thread: bool,
    /// With the one that runs the continuation.
    pub(crate) runtime_calls: u32,
    pub(crate) outer_critical_sections: u32,
    pub(crate) outer_jni_monitors: usize,
    pub(crate) outer_lock_balances: usize,
}

/// Why a continuation cannot yield. The numbers are the library's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pin {
    CriticalSection = 2,
    Native = 3,
    Monitor = 4,
    /// There was no room for its frames.
    Exception = 5,
}

/// The frames are frozen, and those on the stack are on their way out.
#[derive(Clone, Copy)]
pub(crate) struct Unmounting {
    pub(crate) keeps_token: bool,
}
