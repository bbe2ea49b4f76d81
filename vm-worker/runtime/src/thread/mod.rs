//! Threads. A [`Thread`] is a *carrier*: the VM's state for one OS thread that may touch the heap. It runs a
//! [`JavaStack`], and shows the others only its [`Shared`] part, through a [`Peer`].
//!
//! `Thread` is neither `Send` nor `Sync`. A `&Thread` is the caller's own, or comes from a
//! [`StoppedWorld`](safepoint::StoppedWorld).
//!
//! Locks are taken in this order, and none is held across a safepoint: the safepoint coordinator, the pool of monitors,
//! a monitor's queues, the registry. Parkers, root pools and the pool of lock tokens come last, and one at a time.

mod current;
pub(crate) mod java_stack;
pub mod lifecycle;
pub(crate) mod lock_token;
pub mod monitor;
mod park;
mod parker;
mod peer;
pub mod registry;
pub mod safepoint;
pub(crate) mod sampling;
mod shared;

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, RandomState};
use std::ops::Deref;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{io, ptr};

pub use java_stack::JavaStack;
use parking_lot::Mutex;
pub use peer::Peer;
use shared::RootCell;
pub use shared::{Role, Shared};
use vm_classfile::Name;
use vm_heap::{Mutator, Object, Slot};

use crate::LoaderRef;
use crate::memory::handle_stack::HandleStack;
use crate::memory::mapping::Mapping;

/// The address of JNI's function table.
pub(crate) static JNI_FUNCTIONS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static CURRENT: Cell<*const Thread> = const { Cell::new(ptr::null()) };
}

/// A thread's address is its `JNIEnv*`, and compiled code keeps it in a register.
///
/// ```compile_fail
/// fn lend(thread: &vm_runtime::Thread) {
///     std::thread::scope(|scope| drop(scope.spawn(|| thread.poll())));
/// }
/// ```
#[repr(C)]
pub struct Thread {
    jni_functions: usize,
    pub mutator: Mutator,
    pub(crate) call_result: Cell<u64>,
    pub(crate) exit_buffer: *mut u64,
    pub stack: JavaStack,
    pub(crate) shared: Shared,

    /// Always zero. As an allocation limit, it sends every allocation of compiled code to the runtime.
    pub(crate) no_room: usize,
    pub handles: HandleStack,
    /// The lowest stack pointer at which Java code may start a call.
    pub(crate) native_stack_limit: Cell<usize>,
    pub(crate) critical_regions: Cell<u32>,
    pub(crate) in_foreign_code: Cell<bool>,
    /// The object whose lock the thread is blocked on or waiting in.
    pub(crate) contended: RootCell,
    /// The library's `Object[]` of the scoped values that the current thread has lately read.
    pub(crate) scoped_value_cache: RootCell,
    /// For the next virtual thread that is mounted without a token.
    pub(crate) spare_lock_token: Cell<Option<lock_token::FreeToken>>,
    /// The classes whose supertypes this thread is loading.
    pub(crate) defining: RefCell<Vec<(LoaderRef, Name)>>,
    pub(crate) pins: Mutex<crate::memory::pins::Pins>,
    pub(crate) allocation_sampling: sampling::Sampling,
    random: Cell<u64>,
    _exit_buffer_memory: Mapping,
}

impl Deref for Thread {
    type Target = Shared;

    #[inline(always)]
    fn deref(&self) -> &Shared {
        &self.shared
    }
}

/// Each OS thread's `RandomState` has keys of its own from the kernel.
fn random_seed() -> u64 {
    RandomState::new().hash_one(0) | 1
}

impl Thread {
    /// `stack_size` is what Java code may use: once for compiled frames, and once more for interpreted ones.
    fn new(id: u32, role: Role, stack_size: usize) -> io::Result<Thread> {
        let stack = JavaStack::new(lock_token::of_carrier(id), stack_size)?;
        let exit_buffer_memory = Mapping::anywhere(vm_compiler::abi::EXIT_BUFFER_SLOTS * size_of::<u64>())?;
        Ok(Thread {
            jni_functions: JNI_FUNCTIONS.load(Relaxed),
            mutator: Mutator::default(),
            call_result: Cell::new(0),
            exit_buffer: exit_buffer_memory.start() as *mut u64,
            stack,
            shared: Shared::new(id, role),
            no_room: 0,
            handles: HandleStack::new(),
            native_stack_limit: Cell::new(0),
            critical_regions: Cell::new(0),
            in_foreign_code: Cell::new(false),
            contended: RootCell::default(),
            scoped_value_cache: RootCell::default(),
            spare_lock_token: Cell::new(None),
            defining: RefCell::default(),
            pins: Mutex::default(),
            allocation_sampling: Default::default(),
            random: Cell::new(1),
            _exit_buffer_memory: exit_buffer_memory,
        })
    }

    /// Calls `body` with the calling OS thread's, or returns `None` if that is not attached.
    ///
    /// ```compile_fail
    /// let escaped = vm_runtime::Thread::with_current(|thread| thread);
    /// ```
    #[inline]
    pub fn with_current<R>(body: impl FnOnce(&Thread) -> R) -> Option<R> {
        // SAFETY: the pointer is set only while the registry keeps the thread alive, and whoever detaches it holds an
        // `Arc` of it.
        unsafe { CURRENT.get().as_ref() }.map(body)
    }

    #[inline(always)]
    pub(crate) fn lock_token(&self) -> u32 {
        self.stack.lock_token.load(Relaxed)
    }

    pub(crate) fn set_lock_token(&self, token: u32) {
        self.stack.lock_token.store(token, Relaxed);
    }

    /// An xorshift generator, for identity hashes and stress decisions.
    pub(crate) fn next_random(&self) -> u64 {
        let mut state = self.random.get();
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        self.random.set(state);
        state
    }

    /// The roots outside the thread's frames.
    pub(crate) fn own_roots(&self) -> impl Iterator<Item = Slot> {
        // SAFETY: an `Option<Object>` is a word that holds null or an object.
        let exception = unsafe { Slot::root(self.stack.pending_exception.as_ptr().cast()) };
        let cells =
            [&self.java_thread, &self.current_thread, &self.scoped_value_cache, &self.contended].map(RootCell::slot);
        cells.into_iter().chain([exception]).chain(self.handles.slots())
    }

    pub fn has_virtual_thread_frames(&self) -> bool {
        self.stack.virtual_thread_mount().is_some()
    }

    /// Whether what looks like a pending exception is a continuation's way out. No tool should report it.
    #[inline]
    pub fn is_unmounting(&self) -> bool {
        self.stack.unmounting.get().is_some()
    }

    /// The object whose lock the thread is blocked on or waiting in.
    pub fn contended_object(&self) -> Option<Object> {
        self.contended.get()
    }
}

/// The values of `Thread.threadStatus`, which are JVMTI's state bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    New = 0x000,
    Terminated = 0x002,
    Runnable = 0x005,
    Sleeping = 0x0e1,
    Waiting = 0x191,
    TimedWaiting = 0x1a1,
    Parked = 0x291,
    TimedParked = 0x2a1,
    Blocked = 0x401,
}
