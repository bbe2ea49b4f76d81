//! The events that the VM emits, what the running recordings ask of each, and the recorder's limits.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicUsize};

use vm_options::RecorderOptions;

use super::schema::{SCHEMA, Type};

macro_rules! kinds {
    ($($name:ident)*) => {
        /// An event type, named as in the JDK but for its `jdk.`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            $($name),*
        }

        const KINDS: &[(Kind, &str)] = &[$((Kind::$name, concat!("jdk.", stringify!($name)))),*];
    };
}

kinds! {
    ObjectAllocationSample ObjectAllocationInNewTLAB ObjectAllocationOutsideTLAB
    OptoInstanceObjectAllocation OptoArrayObjectAllocation
    GarbageCollection YoungGarbageCollection OldGarbageCollection GCPhasePause GCHeapSummary SystemGC
    Compilation CompilationFailure Deoptimization CodeCacheFull
    ExecutionSample DataLoss ClassDefine ClassLoad
    ThreadStart ThreadEnd ThreadSleep ThreadPark JavaMonitorEnter JavaMonitorWait VirtualThreadPinned
    JVMInformation OSInformation InitialSystemProperty CPULoad CPUTimeStampCounter PhysicalMemory
    JavaThreadStatistics ThreadAllocationStatistics ClassLoadingStatistics CodeCacheStatistics
    CompilerConfiguration GCHeapConfiguration
}

pub struct Setting {
    pub is_enabled: AtomicBool,
    pub has_stack_trace: AtomicBool,
    /// In ticks, as is the next.
    pub threshold: AtomicI64,
    /// The least time between two events of a throttled kind.
    pub gap: AtomicI64,
}

/// In bytes, but for the depth. The library sets its defaults, and `-XX:FlightRecorderOptions` overrides them.
pub struct Limits {
    pub thread_buffer: AtomicUsize,
    /// As much as this is written to disk at a time.
    pub global_buffer: AtomicUsize,
    pub memory: AtomicUsize,
    pub chunk: AtomicUsize,
    pub stack_depth: AtomicUsize,
}

pub static LIMITS: Limits = Limits {
    thread_buffer: AtomicUsize::new(0),
    global_buffer: AtomicUsize::new(0),
    memory: AtomicUsize::new(0),
    chunk: AtomicUsize::new(0),
    stack_depth: AtomicUsize::new(0),
};

static SETTINGS: [Setting; KINDS.len()] = [const {
    Setting {
        is_enabled: AtomicBool::new(false),
        has_stack_trace: AtomicBool::new(true),
        threshold: AtomicI64::new(0),
        gap: AtomicI64::new(0),
    }
}; _];
/// `None` for a kind that this update of the JDK lacks, and so never enables.
static TYPES: LazyLock<Vec<Option<&Type>>> =
    LazyLock::new(|| KINDS.iter().map(|(_, name)| SCHEMA.find(name)).collect());

impl Kind {
    /// `None` for a type that the VM does not emit.
    pub fn with_id(id: u64) -> Option<Kind> {
        TYPES.iter().position(|known| known.is_some_and(|known| known.id == id)).map(|index| KINDS[index].0)
    }

    #[inline]
    pub fn setting(self) -> &'static Setting {
        &SETTINGS[self as usize]
    }

    #[inline]
    pub fn is_enabled(self) -> bool {
        self.setting().is_enabled.load(Relaxed)
    }

    pub(super) fn layout(self) -> &'static Type {
        TYPES[self as usize].expect("an enabled event has a type")
    }
}

pub(super) fn apply_options(options: &RecorderOptions) {
    let set = |limit: &AtomicUsize, given: Option<usize>| given.into_iter().for_each(|it| limit.store(it, Relaxed));
    set(&LIMITS.thread_buffer, options.thread_buffer_size);
    set(&LIMITS.global_buffer, options.global_buffer_size);
    let of_all_buffers = options.global_buffer_count.map(|it| it.saturating_mul(LIMITS.global_buffer.load(Relaxed)));
    set(&LIMITS.memory, options.memory_size.or(of_all_buffers));
    set(&LIMITS.chunk, options.max_chunk_size);
    set(&LIMITS.stack_depth, options.stack_depth);
}
