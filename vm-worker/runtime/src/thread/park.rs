//! Parking, sleeping and interrupts.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::fence;
use std::time::Duration;

use super::{Shared, Status};
use crate::library::{error, field, threads};
use crate::thread::Thread;
use crate::thread::parker::{deadline_after, has_passed};
use crate::{Handle, JavaResult, Root, events};

impl Thread {
    /// `LockSupport.park`.
    pub fn park(&self, timeout: Option<Duration>) {
        if self.parker.take_permit() || self.is_interrupted() {
            return;
        }
        self.waited_count.fetch_add(1, Relaxed);
        let status = if timeout.is_some() { Status::TimedParked } else { Status::Parked };
        let start = events::PARKED.start();
        self.with_status(status, || self.blocking(|| self.parker.park(deadline_after(timeout))));
        for listener in events::PARKED.listeners() {
            listener(self, start, timeout);
        }
    }

    /// `Thread.sleep`.
    pub fn sleep(&self, duration: Duration) -> JavaResult<()> {
        let (start, deadline) = (events::SLEPT.start(), deadline_after(Some(duration)));
        self.waited_count.fetch_add(1, Relaxed);
        self.with_status(Status::Sleeping, || {
            while !self.is_interrupted() && !has_passed(deadline) {
                self.blocking(|| self.alarm.park(deadline));
            }
        });
        for listener in events::SLEPT.listeners() {
            listener(self, start, duration);
        }
        if self.take_interrupt() { Err(self.throw(&error::INTERRUPTED, "sleep interrupted")) } else { Ok(()) }
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.scope(|| self.java_thread(self).is_some_and(|thread| thread.get::<u8>(&field::THREAD_INTERRUPTED) != 0))
    }

    pub fn take_interrupt(&self) -> bool {
        let interrupted = self.is_interrupted();
        if interrupted {
            self.scope(|| self.java_thread(self).map(|thread| thread.set(&field::THREAD_INTERRUPTED, 0_u8)));
            fence(SeqCst);
        }
        interrupted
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
}

impl Shared {
    /// Wakes the thread after its `interrupted` field was set.
    pub fn wake_for_interrupt(&self) {
        for listener in events::THREAD_INTERRUPTED.listeners() {
            listener(self);
        }
        self.parker.unpark();
        self.alarm.unpark();
    }

    /// `Thread.stop`: the thread throws `exception` at its next poll that can throw.
    pub fn stop(&self, java_thread: Handle, exception: Handle) {
        *self.asynchronous_exception.lock() = Some(Root::new(exception));
        self.request_poll();
        java_thread.set(&field::THREAD_INTERRUPTED, 1_u8);
        self.wake_for_interrupt();
    }

    /// `Thread.suspend`: the thread waits at its next poll. Returns once it has stopped running.
    pub fn suspend(&self, caller: &Thread) {
        self.is_suspended.store(true, SeqCst);
        self.request_poll();
        if self.id == caller.id {
            return caller.poll();
        }
        caller.blocking(|| {
            while self.is_running() && self.is_suspended.load(SeqCst) {
                std::thread::yield_now();
            }
        });
    }

    pub fn resume(&self) {
        self.is_suspended.store(false, SeqCst);
        self.alarm.unpark();
    }
}
