//! Threads. A [`Thread`] is the VM's state for one OS thread that may touch the heap.
//!
//! Its `Cell`s belong to that OS thread. Others read them only while the world is stopped.

mod fault;
pub mod lifecycle;
pub mod monitor;
pub mod park;
pub mod registry;
pub mod safepoint;

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};

use parking_lot::Mutex;
use vm_classfile::Name;
use vm_heap::{Mutator, Object, Slot};

use crate::interpreter::frame::Frame;
use crate::interpreter::locking::Balance;
use crate::interpreter::stack_memory::StackMemory;
use crate::library::threads;
use crate::memory::handle_stack::HandleStack;
use crate::memory::mapping::Mapping;
use crate::{Handle, LoaderRef, Root};

thread_local! {
    static CURRENT: Cell<*const Thread> = const { Cell::new(ptr::null()) };
}

/// A thread's address is its `JNIEnv*`, and compiled code keeps it in a register.
#[repr(C)]
pub struct Thread {
    jni_functions: usize,
    pub(crate) pending_exception: Cell<Option<Object>>,
    /// `usize::MAX` while the thread is wanted at a safepoint.
    pub(crate) stack_limit: AtomicUsize,
    pub mutator: Mutator,
    /// The lock word of an object that this thread has locked once.
    pub(crate) lock_token: u32,
    pub(crate) java_thread: Cell<Option<Object>>,
    pub(crate) call_result: Cell<u64>,
    pub(crate) exit_buffer: *mut u64,

    /// If the newest frame is compiled: the frame pointer of the stub that it has called. Otherwise zero.
    pub(crate) exit_frame: Cell<usize>,
    /// The newest frame on the interpreter's stack.
    pub(crate) frame: Cell<*mut Frame>,
    /// Where the interpreter goes on after OSR code has left to it.
    pub(crate) resume_frame: Cell<*mut Frame>,
    pub(crate) interpreter_stack: StackMemory,
    /// Always zero. As an allocation limit, it sends every allocation of compiled code to the runtime.
    pub(crate) no_room: usize,
    pub(crate) handles: HandleStack,
    /// The lowest stack pointer at which Java code may start a call.
    pub(crate) native_stack_limit: Cell<usize>,

    pub(crate) is_running: AtomicBool,
    pub(crate) critical_regions: Cell<u32>,
    pub(crate) in_foreign_code: Cell<bool>,
    /// Small, and used again after the thread ends.
    pub id: u32,
    pub role: Role,
    pub(crate) os_id: AtomicU32,
    pub(crate) parker: park::Parker,
    /// Wakes `Thread.sleep` and `Object.wait`.
    pub(crate) alarm: park::Parker,
    pub(crate) notified: AtomicBool,
    pub(crate) is_suspended: AtomicBool,
    pub(crate) contended_monitor: Cell<Option<monitor::MonitorRef>>,
    pub blocked_count: AtomicU64,
    pub waited_count: AtomicU64,
    /// What `Thread.stop` wants thrown.
    pub(crate) asynchronous_exception: Mutex<Option<Root>>,
    /// An unsafe access has been skipped, and its `InternalError` is yet to be thrown.
    pub(crate) has_faulted: AtomicBool,
    /// Those of older frames come first.
    pub(crate) lock_balances: RefCell<Vec<Balance>>,
    /// What C code has locked with `MonitorEnter`, once for each entry.
    pub jni_monitors: RefCell<Vec<Root>>,
    /// The classes whose supertypes this thread is loading.
    pub(crate) defining: RefCell<Vec<(LoaderRef, Name)>>,
    pub(crate) pins: Mutex<crate::memory::pins::Pins>,
    pub(crate) allocation_sampling: crate::jit::sampling::Sampling,
    pub(crate) attachments: crate::events::Attachments,
    random: Cell<u64>,
    _exit_buffer_memory: Mapping,
}

// SAFETY: see the module's invariant.
unsafe impl Send for Thread {}
// SAFETY: see the module's invariant.
unsafe impl Sync for Thread {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Java,
    /// Reads and allocates objects, but never runs Java code. What would load a class or throw fails quietly.
    Service,
}

/// Each OS thread's `RandomState` has keys of its own from the kernel.
fn random_seed() -> u64 {
    RandomState::new().hash_one(0) | 1
}

impl Thread {
    /// `stack_size` is what Java code may use: once for compiled frames, and once more for interpreted ones.
    fn new(id: u32, role: Role, stack_size: usize) -> io::Result<Thread> {
        let interpreter_stack = StackMemory::new(stack_size)?;
        let exit_buffer_memory = Mapping::anywhere(vm_compiler::abi::EXIT_BUFFER_SLOTS * size_of::<u64>())?;
        Ok(Thread {
            jni_functions: crate::native::natives().jni_functions,
            pending_exception: Cell::new(None),
            stack_limit: AtomicUsize::new(0),
            mutator: Mutator::default(),
            lock_token: monitor::lock_token(id),
            java_thread: Cell::new(None),
            call_result: Cell::new(0),
            exit_buffer: exit_buffer_memory.start() as *mut u64,
            exit_frame: Cell::new(0),
            frame: Cell::new(ptr::null_mut()),
            resume_frame: Cell::new(ptr::null_mut()),
            interpreter_stack,
            no_room: 0,
            handles: HandleStack::new(),
            native_stack_limit: Cell::new(0),
            is_running: AtomicBool::new(false),
            critical_regions: Cell::new(0),
            in_foreign_code: Cell::new(false),
            id,
            role,
            os_id: AtomicU32::new(0),
            parker: park::Parker::default(),
            alarm: park::Parker::default(),
            notified: AtomicBool::new(false),
            is_suspended: AtomicBool::new(false),
            contended_monitor: Cell::new(None),
            blocked_count: AtomicU64::new(0),
            waited_count: AtomicU64::new(0),
            asynchronous_exception: Mutex::new(None),
            has_faulted: AtomicBool::new(false),
            lock_balances: RefCell::default(),
            jni_monitors: RefCell::default(),
            defining: RefCell::default(),
            pins: Mutex::default(),
            allocation_sampling: Default::default(),
            attachments: Default::default(),
            random: Cell::new(1),
            _exit_buffer_memory: exit_buffer_memory,
        })
    }

    /// The calling OS thread's, if it is attached. The reference is good until that thread detaches.
    pub fn current<'a>() -> Option<&'a Thread> {
        // SAFETY: the pointer is set only while the registry keeps the thread alive.
        unsafe { CURRENT.get().as_ref() }
    }

    pub fn can_run_java(&self) -> bool {
        self.role == Role::Java
    }

    /// The kernel's thread id; zero until the thread has started.
    pub fn os_id(&self) -> u32 {
        self.os_id.load(std::sync::atomic::Ordering::Relaxed)
    }

    /// This thread's `java.lang.Thread`, as a handle of `reader`: the thread itself, or the one that stopped the world.
    pub fn java_thread(&self, reader: &Thread) -> Option<Handle> {
        self.java_thread.get().map(|object| reader.handle(object))
    }

    /// Runs `body` with `Thread.getState` reporting `status`.
    pub(crate) fn with_status<R>(&self, status: Status, body: impl FnOnce() -> R) -> R {
        let set = |status: Status| {
            self.scope(|| self.java_thread(self).map(|thread| threads::set_status(self, thread, status as i32)))
        };
        set(status);
        let result = body();
        set(Status::Runnable);
        result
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
        let fields =
            [&self.pending_exception, &self.java_thread].map(|cell| unsafe { Slot::root(cell.as_ptr().cast()) });
        fields.into_iter().chain(self.handles.slots())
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
