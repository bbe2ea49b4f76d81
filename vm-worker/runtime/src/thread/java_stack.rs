//! The Java side of a thread: its frames, its pending exception, and the identity under which it locks.
//!
//! A continuation takes its part of this along when it yields, and brings it to any carrier.

use std::cell::{Cell, RefCell};
use std::io;
use std::ptr;
use std::sync::atomic::AtomicU32;

use vm_heap::Object;

use crate::Root;
use crate::continuation::{Mount, Pin, Unmounting};
use crate::events::Start;
use crate::interpreter::frame::Frame;
use crate::interpreter::locking::Balance;
use crate::interpreter::stack_memory::StackMemory;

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
