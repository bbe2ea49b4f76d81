//! A `jvmtiEnv`: what one agent has asked for. Environments are never freed, since a callback may still hold one.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;
use vm_runtime::native::Function;
use vm_runtime::{MethodRef, Thread, process};

use crate::abi::{self, Out};
use crate::breakpoints::Traps;
use crate::capabilities::Capabilities;
use crate::error::{Error, Result, require};
use crate::events::{self, EVENT_COUNT};
use crate::table;
use crate::tags::Tags;

const INTERFACE_MASK: i32 = 0x7000_0000;
const INTERFACE: i32 = 0x3000_0000;

static ENVIRONMENTS: RwLock<Vec<&'static Environment>> = RwLock::new(Vec::new());
static PHASE: RwLock<Phase> = RwLock::new(Phase::OnLoad);

/// Each is a bit of a set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    OnLoad = 1,
    Primordial = 2,
    Start = 4,
    Live = 8,
    Dead = 16,
}

impl Phase {
    pub fn is_among(self, phases: u32) -> bool {
        self as u32 & phases != 0
    }
}

#[repr(C)]
pub struct Environment {
    functions: &'static [Function; table::LENGTH],
    is_disposed: AtomicBool,
    pub capabilities: AtomicU64,
    pub callbacks: [AtomicUsize; EVENT_COUNT],
    /// The events that are enabled for every thread.
    pub enabled: AtomicU64,
    /// By the id of the `java.lang.Thread`.
    pub threads: Mutex<FxHashMap<i64, ThreadState>>,
    pub traps: RwLock<Traps>,
    pub tags: Mutex<Tags>,
    pub native_prefixes: Mutex<Vec<String>>,
    storage: AtomicUsize,
}

#[derive(Default)]
pub struct ThreadState {
    pub enabled: u64,
    pub storage: usize,
    /// The frames whose ends are to be reported, each with its height.
    pub frame_pops: Vec<(MethodRef, usize)>,
}

impl Environment {
    pub fn is_valid(&self) -> bool {
        !self.is_disposed.load(Acquire)
    }

    pub fn has(&self, wanted: Capabilities) -> bool {
        Capabilities::from_bits_retain(self.capabilities.load(Relaxed)).contains(wanted)
    }

    pub fn require(&self, wanted: Capabilities) -> Result {
        require(self.has(wanted), Error::MustPossessCapability)
    }
}

pub fn phase() -> Phase {
    *PHASE.read()
}

pub fn enter_phase(phase: Phase) {
    *PHASE.write() = phase;
}

/// Oldest first. No lock is held between them.
pub fn all() -> impl Iterator<Item = &'static Environment> {
    (0..).map_while(|index| ENVIRONMENTS.read().get(index).copied()).filter(|environment| environment.is_valid())
}

/// Whether `GetEnv` is asked for this interface.
pub fn is_jvmti_version(version: i32) -> bool {
    version & INTERFACE_MASK == INTERFACE
}

/// The address of a new `jvmtiEnv`, unless the version is newer than the class library's.
pub fn new_environment(version: i32) -> Option<usize> {
    let (major, minor) = (version >> 16 & 0xfff, version >> 8 & 0xff);
    let is_known = if major == 1 { minor <= 2 } else { (9..=process::jdk().release() as i32).contains(&major) };
    if !is_known || phase() == Phase::Dead {
        return None;
    }
    events::subscribe();
    let environment: &Environment = Box::leak(Box::new(Environment {
        functions: &table::FUNCTIONS,
        is_disposed: AtomicBool::new(false),
        capabilities: AtomicU64::new(0),
        callbacks: [const { AtomicUsize::new(0) }; _],
        enabled: AtomicU64::new(0),
        threads: Mutex::default(),
        traps: RwLock::default(),
        tags: Mutex::default(),
        native_prefixes: Mutex::default(),
        storage: AtomicUsize::new(0),
    }));
    ENVIRONMENTS.write().push(environment);
    Some(std::ptr::from_ref(environment) as usize)
}

pub fn dispose(environment: &'static Environment) -> Result {
    environment.is_disposed.store(true, Release);
    environment.threads.lock().clear();
    Thread::with_current(|thread| {
        abi::running(thread, || {
            *environment.tags.lock() = Tags::default();
            crate::breakpoints::clear_all(thread, environment);
            events::update_watches(thread);
        });
    });
    Ok(())
}

pub fn version(_: &'static Environment, out: Out<i32>) -> Result {
    out.set(INTERFACE | (process::jdk().release() as i32) << 16)
}

pub fn get_phase(_: &'static Environment, out: Out<i32>) -> Result {
    out.set(match phase() {
        Phase::OnLoad => 1,
        Phase::Primordial => 2,
        Phase::Start => 6,
        Phase::Live => 4,
        Phase::Dead => 8,
    })
}

pub fn storage(environment: &'static Environment, out: Out<usize>) -> Result {
    out.set(environment.storage.load(Acquire))
}

pub fn set_storage(environment: &'static Environment, data: usize) -> Result {
    environment.storage.store(data, Release);
    Ok(())
}
