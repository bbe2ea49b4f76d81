//! Stopping the world.
//!
//! A thread is either running, and may touch the heap, or safe: blocked or in native code. The world is stopped when
//! no thread but the one that asked is running. A running thread is asked to stop by raising its stack limit.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::{Peer, Shared, registry};
use crate::events::Channel;
use crate::thread::Thread;
use crate::{events, process};

/// A thread that goes into native code just as the request is made may not announce it, so the requester looks again.
const RECHECK: Duration = Duration::from_micros(200);

/// The threads have been resumed. The listener may run on a collector's thread, and must not touch the heap.
pub static SAFEPOINT_ENDED: Channel<fn(&Safepoint)> = Channel::new();

/// The times are the VM's uptime.
pub struct Safepoint {
    /// The path of the Rust function that stopped the world, or `None` for a collection.
    pub requester: Option<&'static str>,
    pub requested: Duration,
    pub reached: Duration,
    pub ended: Duration,
}

/// Mirrors the coordinator's `is_stopped`, for the fast paths. The stub of downcalls reads it too.
pub(crate) static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

static COORDINATOR: Coordinator = Coordinator {
    count: AtomicU64::new(0),
    is_stopped: Mutex::new(false),
    resumed: Condvar::new(),
    arrived: Condvar::new(),
};

struct Coordinator {
    /// Of the safepoints that have been reached.
    count: AtomicU64,
    /// From the request until the threads are resumed.
    is_stopped: Mutex<bool>,
    resumed: Condvar,
    arrived: Condvar,
}

/// Proof that no other thread runs. It is not `Sync`, so one OS thread at a time looks into the stopped ones.
pub struct StoppedWorld {
    threads: Vec<Peer>,
    safepoint: Safepoint,
    is_not_sync: PhantomData<Cell<()>>,
}

impl StoppedWorld {
    /// The one that has stopped the others too.
    pub fn threads(&self) -> impl Iterator<Item = &Thread> {
        self.threads.iter().map(|peer| self.thread(peer))
    }

    pub fn thread<'a>(&'a self, peer: &'a Peer) -> &'a Thread {
        // SAFETY: the thread cannot run while the world is borrowed, since resuming it takes the world by value.
        unsafe { peer.whole() }
    }
}

/// Stops every thread. The caller is not a running thread.
pub(crate) fn begin() -> StoppedWorld {
    let mut is_stopped = COORDINATOR.is_stopped.lock();
    COORDINATOR.resumed.wait_while(&mut is_stopped, |is_stopped| *is_stopped);
    *is_stopped = true;
    let requested = process::uptime();
    IS_REQUESTED.store(true, SeqCst);
    let threads = registry::all();
    for thread in &threads {
        thread.request_poll();
    }
    for thread in &threads {
        while thread.is_running.load(SeqCst) {
            COORDINATOR.arrived.wait_for(&mut is_stopped, RECHECK);
        }
    }
    COORDINATOR.count.fetch_add(1, Relaxed);
    let safepoint = Safepoint { requester: None, requested, reached: process::uptime(), ended: Duration::ZERO };
    StoppedWorld { threads, safepoint, is_not_sync: PhantomData }
}

pub(crate) fn end(StoppedWorld { mut safepoint, .. }: StoppedWorld) {
    safepoint.ended = process::uptime();
    let mut is_stopped = COORDINATOR.is_stopped.lock();
    *is_stopped = false;
    IS_REQUESTED.store(false, SeqCst);
    COORDINATOR.resumed.notify_all();
    drop(is_stopped);
    for listener in SAFEPOINT_ENDED.listeners() {
        listener(&safepoint);
    }
}

/// How often the world has been stopped.
pub fn count() -> u64 {
    COORDINATOR.count.load(Relaxed)
}

/// Runs `operation` while every other thread is stopped. It may read their stacks and make handles, but must not
/// allocate, block or run Java code.
pub fn stop_the_world<R>(thread: &Thread, operation: impl FnOnce(&StoppedWorld) -> R) -> R {
    thread.become_safe();
    let mut world = begin();
    world.safepoint.requester = Some(std::any::type_name_of_val(&operation));
    // No other request can begin before `end`, so none misses that this thread runs.
    thread.is_running.store(true, SeqCst);
    let result = operation(&world);
    debug_assert!(thread.is_running(), "an operation at a safepoint does not block");
    end(world);
    result
}

impl Shared {
    pub fn request_poll(&self) {
        self.stack_limit.store(usize::MAX, SeqCst);
    }

    #[inline]
    pub(crate) fn is_poll_requested(&self) -> bool {
        self.stack_limit.load(Relaxed) == usize::MAX
    }

    #[inline]
    pub fn is_running(&self) -> bool {
        self.is_running.load(Relaxed)
    }
}

impl Thread {
    /// From now until [`Thread::become_running`], the thread must not touch an object, a handle or its frames.
    /// In a JNI critical region it stays running, which holds off every collection.
    #[inline]
    pub(crate) fn become_safe(&self) {
        if self.critical_regions.get() == 0 {
            self.is_running.store(false, Release);
            if IS_REQUESTED.load(Relaxed) {
                announce_arrival();
            }
        }
    }

    #[inline]
    pub(crate) fn become_running(&self) {
        if !self.is_running.swap(true, SeqCst) && IS_REQUESTED.load(SeqCst) {
            self.wait_for_resumption();
        }
    }

    #[cold]
    pub(crate) fn wait_for_resumption(&self) {
        let mut stopped = COORDINATOR.is_stopped.lock();
        self.is_running.store(false, SeqCst);
        COORDINATOR.arrived.notify_all();
        COORDINATOR.resumed.wait_while(&mut stopped, |stopped| *stopped);
        self.is_running.store(true, SeqCst);
    }

    /// Runs something that may wait, and that touches no object.
    #[inline]
    pub fn blocking<R>(&self, wait: impl FnOnce() -> R) -> R {
        self.become_safe();
        let result = wait();
        self.become_running();
        result
    }

    /// Lets a pending request to stop the world go ahead.
    pub fn poll(&self) {
        self.stack_limit.store(self.native_stack_limit.get(), SeqCst);
        for listener in events::POLLED.listeners() {
            listener(self);
        }
        if IS_REQUESTED.load(SeqCst) && self.critical_regions.get() == 0 {
            self.wait_for_resumption();
        }
        while self.is_suspended.load(SeqCst) && self.critical_regions.get() == 0 {
            self.blocking(|| self.alarm.park(None));
        }
        if self.is_suspended.load(SeqCst) || self.has_exception_due() {
            self.request_poll();
        }
    }

    /// Whether the next poll that can throw will.
    pub(crate) fn has_exception_due(&self) -> bool {
        self.has_faulted.load(Relaxed) || self.asynchronous_exception.lock().is_some()
    }

    pub fn enter_critical_region(&self) {
        self.critical_regions.set(self.critical_regions.get() + 1);
    }

    pub fn leave_critical_region(&self) {
        self.critical_regions.set(self.critical_regions.get().saturating_sub(1));
    }

    /// Whether it is in Java code, or in the VM on behalf of that.
    pub fn runs_java_now(&self) -> bool {
        self.can_run_java() && self.is_running() && !self.in_foreign_code.get()
    }

    /// May be called in a signal handler.
    pub fn note_fault(&self) {
        self.has_faulted.store(true, Relaxed);
        self.request_poll();
    }
}

#[cold]
fn announce_arrival() {
    let _stopped = COORDINATOR.is_stopped.lock();
    COORDINATOR.arrived.notify_all();
}
