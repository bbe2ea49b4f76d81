//! The one seam between the VM and its tools. The core reports into these channels, and the flight recorder, JVMTI
//! and logging subscribe from above. The core knows none of them.
//!
//! A listener runs on the thread that the event is about. That thread is running and its stack can be walked, and the
//! listener may reach a safepoint, unless the channel says otherwise.

mod chain;
mod channel;
pub mod clock;

use std::borrow::Cow;
use std::time::Duration;

pub(crate) use chain::Attachments;
pub use channel::{Channel, Start};
use vm_classfile::{Bci, ClassFile};
use vm_compiler::output::Exit;
use vm_heap::Collection;

use crate::code::Code;
use crate::code::cache::Segment;
use crate::thread::Shared;
use crate::thread::java_stack::Pin;
use crate::{Class, ClassRef, FieldRef, Handle, JavaResult, LoaderRef, Method, MethodRef, Thread, Value};

macro_rules! channels {
    ($($(#[$doc:meta])* $name:ident: $listener:ty;)*) => {
        $($(#[$doc])* #[allow(clippy::type_complexity)] pub static $name: Channel<$listener> = Channel::new();)*
    };
}

// The VM's life.
channels! {
    /// The options are known, and may still change. There is no thread, heap or class yet.
    BOOTING: fn();
    /// The library has made the boot layer of modules.
    MODULES_STARTED: fn(&Thread);
    /// The library is ready for any code. A fork server's template reports these three, and its children do not.
    BOOTED: fn(&Thread);
    /// The main class is about to be loaded.
    PROGRAM_STARTING: fn(&Thread);
    /// The user has sent SIGQUIT.
    DUMP_REQUESTED: fn(&Thread);
    /// The shutdown hooks have run, or the program has halted. The OS thread need not be attached.
    EXITING: fn();
}

// Threads.
channels! {
    /// Before the thread's first Java code. The parent is known if somebody listened when it called `start`.
    THREAD_STARTED: fn(&Thread, java_thread: Handle, parent: Option<Handle>);
    /// After the thread's last Java code but for the library's clean-up.
    THREAD_ENDING: fn(&Thread, java_thread: Handle);
    /// The thread reports nothing after this. There is no safepoint.
    THREAD_DETACHING: fn(&Thread);
    /// On its carrier, while it is mounted, as is the next.
    VIRTUAL_THREAD_STARTED: fn(&Thread, virtual_thread: Handle);
    VIRTUAL_THREAD_ENDING: fn(&Thread, virtual_thread: Handle);
    /// The library is mounting or unmounting a virtual thread. There is no safepoint.
    CURRENT_THREAD_CHANGED: fn(&Thread);
    /// On the thread that has interrupted this one. There is no safepoint.
    THREAD_INTERRUPTED: fn(&Shared);
    /// The thread has come to a poll, as [`Thread::request_poll`] makes it. It may wait, but runs no Java code.
    POLLED: fn(&Thread);
    PARKED: fn(&Thread, Start, timeout: Option<Duration>);
    SLEPT: fn(&Thread, Start, requested: Duration);
    /// The thread is about to block. It is reported only if somebody listens to the next event too.
    MONITOR_CONTENDED: fn(&Thread, &Contention);
    /// It has blocked, and now owns the monitor.
    MONITOR_ENTERED: fn(&Thread, Start, &Contention);
    /// `Object.wait` is about to give up the monitor.
    MONITOR_WAITING: fn(&Thread, object: Handle, timeout: Option<Duration>);
    /// `Object.wait` has been woken, and has yet to enter the monitor again.
    MONITOR_WAITED: fn(&Thread, Start, &Wait);
    /// A virtual thread could not unmount, and so has blocked its carrier.
    PINNED: fn(&Thread, Start, Pinning);
}

// Classes.
channels! {
    /// Before the file of a class that is not hidden is parsed. The listener may change it.
    CLASS_BYTES_READ: fn(&Thread, &ClassSource, &mut ClassBytes);
    /// A class of the boot loader has been parsed, and may be changed. There may be no heap yet.
    BOOT_CLASS_PARSED: fn(&mut ClassFile);
    /// A class's supertypes are loaded, and the listener may replace its file.
    CLASS_DERIVING: fn(&Thread, &mut Derivation) -> JavaResult<Option<OnCreation>>;
    /// `origin` is where its bytes came from.
    CLASS_DEFINED: fn(&Thread, ClassRef, origin: Option<&str>);
    /// A loader was asked for a class that it had not initiated yet, and has found it.
    CLASS_LOADED: fn(&Thread, Start, ClassRef, initiating: LoaderRef);
    /// It has been verified, and none of its code has run.
    CLASS_LINKED: fn(&Thread, ClassRef);
    /// Just before a class's own initializer. An exception fails the initialization.
    CLASS_INITIALIZING: fn(&Thread, &Class) -> JavaResult<()>;
    /// What agents have put before the names of native methods that they have wrapped, in the order of the wrapping.
    NATIVE_PREFIXES: fn() -> Vec<String>;
    /// On a collector's thread, with the world stopped. The classes are about to be freed.
    CLASSES_UNLOADED: fn(&[ClassRef]);
}

// Memory.
channels! {
    /// An object did not fit in the thread's buffer. It has only its header, and there is no safepoint.
    BUFFER_OVERFLOWED: fn(&Thread, &Class, address: usize, size: usize);
    /// Level 4 code has counted down to this object.
    ALLOCATION_SAMPLED: fn(&Thread, Handle);
    /// `System.gc()` is about to return.
    EXPLICIT_COLLECTION: fn(&Thread, Start);
    /// On a collector's thread, once the world has stopped.
    COLLECTION_STARTED: fn();
    /// On a collector's thread, with the world still stopped.
    COLLECTION_ENDED: fn(number: u64, &Collection);
}

// Compiled code.
channels! {
    /// On a compiler thread.
    COMPILED: fn(&Thread, Start, &Compilation);
    /// A compilation has found no room in this segment, or in those that it spills into.
    CODE_CACHE_FULL: fn(&Thread, Segment);
    /// Level 4 code has taken an exit. Its frames are not rebuilt yet, and there is no safepoint.
    DEOPTIMIZED: fn(&Thread, &Code, &Exit);
    /// Whether the method does nothing until `wake_dormant_methods`, so that compiled code may leave it out. The
    /// compiler thread that asks is not running.
    IS_DORMANT: fn(&Method) -> bool;
}

// What the newest frame does, under a debugger. No exception is pending while a listener runs.
channels! {
    /// It is about to execute this one, in a watched thread or a method with breakpoints.
    INSTRUCTION: fn(&Thread, MethodRef, Bci);
    /// In a watched thread, as are the next two.
    METHOD_ENTERED: fn(&Thread, MethodRef);
    /// There is no result if an exception ends it.
    METHOD_EXITING: fn(&Thread, MethodRef, result: Option<Value>);
    /// Before the access is made.
    FIELD_ACCESSED: fn(&Thread, &FieldAccess);
    /// Once for each throw, in the first Java frame that the exception comes to.
    EXCEPTION_THROWN: fn(&Thread, exception: Handle);
    /// The frame is at the handler.
    EXCEPTION_CAUGHT: fn(&Thread, exception: Handle);
}

pub struct FieldAccess {
    pub field: FieldRef,
    /// `None` for a static field.
    pub object: Option<Handle>,
    /// `None` for a read.
    pub new_value: Option<Value>,
}

pub struct Contention {
    pub object: Handle,
    /// The `java.lang.Thread` that owned the monitor when this thread began to wait.
    pub owner: Option<Handle>,
    /// Tells monitors apart, as objects move.
    pub address: u32,
}

pub struct Wait {
    pub object: Handle,
    pub timeout: Option<Duration>,
    pub has_timed_out: bool,
    /// Of the monitor.
    pub address: u32,
}

/// Whose file an agent is shown.
pub struct ClassSource<'a> {
    pub loader: LoaderRef,
    pub name: Option<&'a str>,
    pub protection_domain: Option<Handle>,
    pub redefined: Option<ClassRef>,
}

pub struct ClassBytes<'a> {
    /// What a retransformation starts from.
    pub base: Cow<'a, [u8]>,
    /// What the agents that can retransform have made of that.
    pub retransformed: Option<Vec<u8>>,
}

impl ClassBytes<'_> {
    pub fn current(&self) -> &[u8] {
        self.retransformed.as_deref().unwrap_or(&self.base)
    }
}

/// A class that is about to be made from `file`.
pub struct Derivation<'a> {
    pub loader: LoaderRef,
    pub superclass: Option<ClassRef>,
    /// The class, if the file is a new version of it.
    pub redefined: Option<ClassRef>,
    pub bytes: &'a [u8],
    pub file: &'a mut ClassFile,
    /// Parses other bytes for the same class, with the same checks.
    pub parse: &'a dyn Fn(&[u8]) -> JavaResult<ClassFile>,
}

/// Runs once the class exists, before any other thread can find it.
pub type OnCreation = Box<dyn FnOnce(&Class)>;

pub struct Compilation<'a> {
    pub id: u32,
    pub method: MethodRef,
    pub level: crate::tier::Level,
    pub osr_bci: Option<Bci>,
    pub code_size: usize,
    pub inlined_bytes: usize,
    /// Why no code was installed.
    pub failure: Option<&'a str>,
}

/// Why a virtual thread has blocked its carrier.
#[derive(Clone, Copy)]
pub struct Pinning<'a> {
    pub pin: Pin,
    pub operation: &'a str,
    /// The class whose initialization by another thread it has waited for.
    pub awaited_class: Option<&'a Class>,
}
