//! What other threads may touch of a [`Thread`](super::Thread) while it runs.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};
use std::time::Duration;

use parking_lot::Mutex;
use vm_heap::{Object, Slot};

use super::lock_token;
use super::parker::Parker;
use crate::Root;
use crate::events::Attachments;

/// The part of a [`Thread`] that is `Sync`. Both `Thread` and [`Peer`] dereference to it.
#[repr(C)]
pub struct Shared {
    /// `usize::MAX` while the thread is wanted at a safepoint.
    pub(crate) stack_limit: AtomicUsize,
    /// The platform thread's `java.lang.Thread`.
    pub(crate) java_thread: RootCell,
    /// What `Thread.currentThread` returns: that one, or the mounted virtual thread.
    pub(crate) current_thread: RootCell,
    pub(crate) is_running: AtomicBool,
    /// Small, and used again after the thread ends.
    pub id: u32,
    pub role: Role,
    pub(crate) os_id: AtomicU32,
    pub(crate) parker: Parker,
    /// Wakes `Thread.sleep`, and a thread that waits for a monitor.
    pub(crate) alarm: Parker,
    pub(crate) is_suspended: AtomicBool,
    pub blocked_count: AtomicU64,
    pub waited_count: AtomicU64,
    /// What `Thread.stop` wants thrown.
    pub(crate) asynchronous_exception: Mutex<Option<Root>>,
    /// An unsafe access has been skipped, and its `InternalError` is yet to be thrown.
    pub(crate) has_faulted: AtomicBool,
    pub(crate) attachments: Attachments,
}

impl Shared {
    pub(super) fn new(id: u32, role: Role) -> Shared {
        Shared {
            stack_limit: AtomicUsize::new(0),
            java_thread: RootCell::default(),
            current_thread: RootCell::default(),
            is_running: AtomicBool::new(false),
            id,
            role,
            os_id: AtomicU32::new(0),
            parker: Parker::default(),
            alarm: Parker::default(),
            is_suspended: AtomicBool::new(false),
            blocked_count: AtomicU64::new(0),
            waited_count: AtomicU64::new(0),
            asynchronous_exception: Mutex::new(None),
            has_faulted: AtomicBool::new(false),
            attachments: Attachments::default(),
        }
    }

    pub fn can_run_java(&self) -> bool {
        self.role == Role::Java
    }

    /// `None` once the thread has ended.
    pub fn cpu_time(&self, with_system_time: bool) -> Option<Duration> {
        // Linux names a thread's clocks by the complement of its id, a bit for "thread" and two for the kind of time.
        let clock = !(self.os_id() as i32) << 3 | if with_system_time { 0b110 } else { 0b101 };
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the call writes only to `time`.
        let is_read = unsafe { libc::clock_gettime(clock, &mut time) } == 0;
        is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }

    /// The kernel's thread id; zero until the thread has started.
    pub fn os_id(&self) -> u32 {
        self.os_id.load(Relaxed)
    }

    /// That of the platform thread.
    #[inline]
    pub(crate) fn own_lock_token(&self) -> u32 {
        lock_token::of_carrier(self.id)
    }

    pub fn unpark(&self) {
        self.parker.unpark();
    }
}

/// A root in a thread, which any running thread may read.
#[derive(Default)]
#[repr(transparent)]
pub(crate) struct RootCell(AtomicUsize);

impl RootCell {
    #[inline]
    pub fn get(&self) -> Option<Object> {
        // SAFETY: the word holds null or an object, and collections update it.
        unsafe { Object::from_bits(self.0.load(Acquire)) }
    }

    #[inline]
    pub fn set(&self, object: Option<Object>) {
        self.0.store(Object::bits(object), Release);
    }

    pub fn slot(&self) -> Slot {
        // SAFETY: the word holds null or an object.
        unsafe { Slot::root(self.0.as_ptr()) }
    }
}

impl Shared {
    /// A tool's own state for this thread, made at its first use.
    pub fn attachment<T: std::any::Any + Default + Send + Sync>(&self) -> &T {
        self.attachments.get()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Java,
    /// Reads and allocates objects, but never runs Java code. What would load a class or throw fails quietly.
    Service,
}
