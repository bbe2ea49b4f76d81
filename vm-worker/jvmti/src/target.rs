//! The thread that a function is about: a platform thread or a virtual one, named by its `java.lang.Thread`.

use vm_runtime::continuation::Inspection;
use vm_runtime::library::{class, continuations, field, threads};
use vm_runtime::thread::safepoint::StoppedWorld;
use vm_runtime::thread::{Peer, Status, registry, safepoint};
use vm_runtime::{Handle, Thread, continuation};

use crate::abi::{Parameter, Reference};
use crate::error::{Error, Result, require};
use crate::suspension;

const ALIVE: i32 = 1;
const SUSPENDED: i32 = 0x10_0000;
const INTERRUPTED: i32 = 0x20_0000;

#[derive(Clone, Copy)]
pub struct Target(pub Handle);

/// Null is the current thread.
impl Parameter for Target {
    type Raw = Reference;

    unsafe fn from_raw(thread: Option<&Thread>, raw: Reference) -> Result<Target> {
        // SAFETY: a `jthread` is null or a JNI reference.
        let named = unsafe { Option::<Handle>::from_raw(thread, raw) }?;
        let object = if raw == 0 { thread.and_then(current) } else { named };
        object.filter(|object| object.is_instance_of(&class::THREAD)).map(Target).ok_or(Error::InvalidThread)
    }
}

pub fn current(thread: &Thread) -> Option<Handle> {
    thread.current_thread(thread)
}

pub fn id_of(java_thread: Handle) -> i64 {
    java_thread.get(&field::THREAD_ID)
}

pub fn current_id(thread: &Thread) -> Option<i64> {
    thread.scope(|| current(thread).map(id_of))
}

/// Those that are alive, each with its id.
pub fn platform_threads(thread: &Thread) -> Vec<(i64, Peer)> {
    let with_id = |peer: Peer| Some((thread.scope(|| peer.java_thread(thread).map(id_of))?, peer));
    registry::all().into_iter().filter_map(with_id).collect()
}

pub fn live_platform_threads(thread: &Thread) -> Vec<Handle> {
    let all = registry::all().into_iter().filter_map(|peer| peer.java_thread(thread));
    all.filter(|&java_thread| Target(java_thread).is_alive(thread)).collect()
}

impl Target {
    pub fn id(self) -> i64 {
        id_of(self.0)
    }

    pub fn is_virtual(self) -> bool {
        continuations::is_virtual_thread(self.0)
    }

    fn status(self, reader: &Thread) -> i32 {
        if self.is_virtual() { continuations::status(self.0) as i32 } else { threads::status(reader, self.0) }
    }

    pub fn is_alive(self, reader: &Thread) -> bool {
        self.status(reader) & ALIVE != 0
    }

    pub fn require_alive(self, reader: &Thread) -> Result {
        require(self.is_alive(reader), Error::ThreadNotAlive)
    }

    /// What `GetThreadState` gives.
    pub fn state(self, reader: &Thread) -> i32 {
        let status = self.status(reader);
        if status == Status::New as i32 || status == Status::Terminated as i32 {
            return status;
        }
        let suspended = if suspension::is_suspended(self) { SUSPENDED } else { 0 };
        status | suspended | if self.0.get::<u8>(&field::THREAD_INTERRUPTED) != 0 { INTERRUPTED } else { 0 }
    }

    /// Only a thread that stands still can have its frames changed.
    pub fn require_still(self, caller: &Thread) -> Result {
        self.require_alive(caller)?;
        require(current(caller) == Some(self.0) || suspension::is_suspended(self), Error::ThreadNotSuspended)
    }

    /// Shows `read` its frames, which it reads without a safepoint. A thread without any gives the default.
    pub fn inspect<R: Default>(self, reader: &Thread, read: impl FnOnce(Inspection) -> R) -> Result<R> {
        self.require_alive(reader)?;
        if current(reader) == Some(self.0) {
            let contended = reader.contended_object().map(|object| reader.handle(object));
            return Ok(read(Inspection { frames: reader.into(), contended }));
        }
        let found =
            safepoint::stop_the_world(reader, |world| continuation::inspect_thread(reader, world, self.0, read));
        Ok(found.unwrap_or_default())
    }

    /// Stops the world, and gives `change` the carrier whose newest frames are this thread's.
    pub fn on_carrier<R>(self, caller: &Thread, change: impl FnOnce(&Thread) -> Result<R>) -> Result<R> {
        safepoint::stop_the_world(caller, |world: &StoppedWorld| {
            let carrier = world.threads().find(|carrier| carrier.current_thread(caller) == Some(self.0));
            change(carrier.ok_or(Error::OpaqueFrame)?)
        })
    }
}
