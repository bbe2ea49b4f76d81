//! `jvmtiCapabilities`: what the VM offers, and what each environment has taken.

use std::sync::atomic::Ordering::Relaxed;

use vm_runtime::jit::dependencies;
use vm_runtime::{Thread, debug, process};

use crate::abi::{Items, Out};
use crate::environment::{self, Environment, Phase};
use crate::error::{Error, Result, require};

bitflags::bitflags! {
    /// Those that are offered, by their places in the structure.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Capabilities: u64 {
        const TAG_OBJECTS = 1 << 0;
        const FIELD_MODIFICATION_EVENTS = 1 << 1;
        const FIELD_ACCESS_EVENTS = 1 << 2;
        const BYTECODES = 1 << 3;
        const SYNTHETIC_ATTRIBUTE = 1 << 4;
        const OWNED_MONITORS = 1 << 5;
        const CONTENDED_MONITOR = 1 << 6;
        const MONITOR_USAGE = 1 << 7;
        const POP_FRAME = 1 << 8;
        const REDEFINE = 1 << 9;
        const SIGNAL_THREAD = 1 << 10;
        const SOURCE_FILE_NAME = 1 << 11;
        const LINE_NUMBERS = 1 << 12;
        const SOURCE_DEBUG_EXTENSION = 1 << 13;
        const LOCAL_VARIABLES = 1 << 14;
        const ORIGINAL_METHOD_ORDER = 1 << 15;
        const SINGLE_STEP_EVENTS = 1 << 16;
        const EXCEPTION_EVENTS = 1 << 17;
        const FRAME_POP_EVENTS = 1 << 18;
        const BREAKPOINT_EVENTS = 1 << 19;
        const SUSPEND = 1 << 20;
        const REDEFINE_ANY = 1 << 21;
        const CURRENT_THREAD_CPU_TIME = 1 << 22;
        const THREAD_CPU_TIME = 1 << 23;
        const METHOD_ENTRY_EVENTS = 1 << 24;
        const METHOD_EXIT_EVENTS = 1 << 25;
        const ALL_CLASS_HOOK_EVENTS = 1 << 26;
        const MONITOR_EVENTS = 1 << 28;
        const COLLECTION_EVENTS = 1 << 31;
        const OBJECT_FREE_EVENTS = 1 << 32;
        const FORCE_EARLY_RETURN = 1 << 33;
        const OWNED_MONITOR_DEPTHS = 1 << 34;
        const CONSTANT_POOL = 1 << 35;
        const NATIVE_METHOD_PREFIX = 1 << 36;
        const RETRANSFORM = 1 << 37;
        const RETRANSFORM_ANY = 1 << 38;
        const HEAP_EXHAUSTION_EVENTS = 1 << 39;
        const VIRTUAL_THREADS = 1 << 44;
    }
}

/// The structure has 128 bits, and is aligned to 32.
type Raw = [u32; 4];

/// These change how code runs, so the first request for one must come before the VM boots.
const OF_DEBUGGERS: Capabilities = Capabilities::FIELD_MODIFICATION_EVENTS
    .union(Capabilities::FIELD_ACCESS_EVENTS)
    .union(Capabilities::POP_FRAME)
    .union(Capabilities::LOCAL_VARIABLES)
    .union(Capabilities::SINGLE_STEP_EVENTS)
    .union(Capabilities::EXCEPTION_EVENTS)
    .union(Capabilities::FRAME_POP_EVENTS)
    .union(Capabilities::BREAKPOINT_EVENTS)
    .union(Capabilities::METHOD_ENTRY_EVENTS)
    .union(Capabilities::METHOD_EXIT_EVENTS)
    .union(Capabilities::FORCE_EARLY_RETURN);

fn to_raw(capabilities: Capabilities) -> Raw {
    [capabilities.bits() as u32, (capabilities.bits() >> 32) as u32, 0, 0]
}

fn from_raw(raw: Items<Raw>) -> Result<Capabilities> {
    let [low, high, ..] = raw.take(1)?[0];
    Ok(Capabilities::from_bits_retain(u64::from(low) | u64::from(high) << 32))
}

fn available(environment: &Environment) -> Capabilities {
    let mut available = Capabilities::all();
    if environment::phase() != Phase::OnLoad && !debug::is_enabled() {
        available -= OF_DEBUGGERS;
    }
    // Only one agent at a time may suspend threads.
    if environment::all().any(|other| !std::ptr::eq(other, environment) && other.has(Capabilities::SUSPEND)) {
        available -= Capabilities::SUSPEND;
    }
    available.set(Capabilities::VIRTUAL_THREADS, process::jdk().release() >= 21);
    available
}

pub fn potential(environment: &'static Environment, out: Out<Raw>) -> Result {
    out.set(to_raw(available(environment)))
}

pub fn possessed(environment: &'static Environment, out: Out<Raw>) -> Result {
    out.set(to_raw(Capabilities::from_bits_retain(environment.capabilities.load(Relaxed))))
}

pub fn add(environment: &'static Environment, wanted: Items<Raw>) -> Result {
    let wanted = from_raw(wanted)?;
    require(available(environment).contains(wanted), Error::NotAvailable)?;
    if wanted.intersects(OF_DEBUGGERS) {
        debug::enable();
    }
    if wanted.intersects(Capabilities::REDEFINE | Capabilities::RETRANSFORM) {
        let on_thread = Thread::with_current(|thread| {
            crate::abi::running(thread, || dependencies::expect_redefinition(Some(thread)))
        });
        on_thread.unwrap_or_else(|| dependencies::expect_redefinition(None));
    }
    environment.capabilities.fetch_or(wanted.bits(), Relaxed);
    Ok(())
}

pub fn relinquish(environment: &'static Environment, unwanted: Items<Raw>) -> Result {
    environment.capabilities.fetch_and(!from_raw(unwanted)?.bits(), Relaxed);
    Ok(())
}
