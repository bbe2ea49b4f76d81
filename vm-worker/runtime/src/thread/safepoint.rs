//! Stopping the world.
//!
//! A thread is either running, and may touch the heap, or safe: blocked or in native code. The world is stopped when
//! no thread but the one that asked is running. A running thread is asked to stop by raising its stack limit.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::{Thread, registry};
use crate::stack::reserve;
use crate::{JavaResult, events};

/// A thread that goes into native code just as the request is made may not announce it, so the requester looks again.
const RECHECK: Duration = Duration::from_micros(200);

/// Mirrors `STOPPED`, for the fast paths.
static REQUESTED: AtomicBool = AtomicBool::new(false);
static STOPPED: Mutex<bool> = Mutex::new(false);
static RESUMED: Condvar = Condvar::new();
static ARRIVED: Condvar = Condvar::new();

/// Stops every thread. The caller is not a running thread.
pub(crate) fn begin() {
    let mut stopped = STOPPED.lock();
    RESUMED.wait_while(&mut stopped, |stopped| *stopped);
    *stopped = true;
    REQUESTED.store(true, SeqCst);
    let threads = registry::all();
    threads.iter().for_each(|thread| thread.request_poll());
    for thread in threads {
        while thread.is_running.load(SeqCst) {
            ARRIVED.wait_for(&mut stopped, RECHECK);
        }
    }
}

pub(crate) fn end() {
    let mut stopped = STOPPED.lock();
    debug_assert!(*stopped, "only a stopped world is resumed");
    *stopped = false;
    REQUESTED.store(false, SeqCst);
    RESUMED.notify_all();
}

/// From the request until the threads are resumed.
pub(crate) fn is_under_way() -> bool {
    REQUESTED.load(Relaxed)
}

/// Runs `operation` while every other thread is stopped. It may read their stacks and make handles, but must not
/// allocate, block or run Java code.
pub fn stop_the_world<R>(thread: &Thread, operation: impl FnOnce() -> R) -> R {
    thread.become_safe();
    begin();
    // No other request can begin before `end`, so none misses that this thread runs.
    thread.is_running.store(true, SeqCst);
    let result = operation();
    debug_assert!(thread.is_running(), "an operation at a safepoint does not block");
    end();
    result
}

impl Thread {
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

    /// From now until [`Thread::become_running`], the thread must not touch an object, a handle or its frames.
    /// In a JNI critical region it stays running, which holds off every collection.
    #[inline]
    pub(crate) fn become_safe(&self) {
        if self.critical_regions.get() == 0 {
            self.is_running.store(false, Release);
            if REQUESTED.load(Relaxed) {
                announce_arrival();
            }
        }
    }

    #[inline]
    pub(crate) fn become_running(&self) {
        if !self.is_running.swap(true, SeqCst) && REQUESTED.load(SeqCst) {
            self.wait_for_resumption();
        }
    }

    #[cold]
    fn wait_for_resumption(&self) {
        let mut stopped = STOPPED.lock();
        self.is_running.store(false, SeqCst);
        ARRIVED.notify_all();
        RESUMED.wait_while(&mut stopped, |stopped| *stopped);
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
        if REQUESTED.load(SeqCst) && self.critical_regions.get() == 0 {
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

    /// A poll at a point that can throw, where `Thread.stop` takes effect.
    pub(crate) fn poll_and_deliver(&self) -> JavaResult<()> {
        self.check_fault()?;
        let stop = self.asynchronous_exception.lock().take();
        self.poll();
        self.scope(|| stop.and_then(|root| root.get(self)).map_or(Ok(()), |stop| Err(self.throw_object(stop))))
    }

    /// Polls, and throws `StackOverflowError` if the OS stack has no room for another call.
    #[inline]
    pub(crate) fn check_stack(&self) -> JavaResult<()> {
        if crate::arch::stack_pointer() >= self.stack_limit.load(Relaxed) { Ok(()) } else { self.stack_limit_hit() }
    }

    #[cold]
    pub(crate) fn stack_limit_hit(&self) -> JavaResult<()> {
        self.poll_and_deliver()?;
        reserve::check_native_stack(self)
    }

    pub fn enter_critical_region(&self) {
        self.critical_regions.set(self.critical_regions.get() + 1);
    }

    pub fn leave_critical_region(&self) {
        self.critical_regions.set(self.critical_regions.get().saturating_sub(1));
    }
}

#[cold]
fn announce_arrival() {
    let _stopped = STOPPED.lock();
    ARRIVED.notify_all();
}
