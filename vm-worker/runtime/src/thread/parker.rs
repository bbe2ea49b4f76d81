//! Blocks an OS thread until another wakes it.

use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

/// One permit, which `unpark` gives and `park` takes.
#[derive(Default)]
pub(crate) struct Parker {
    permit: Mutex<bool>,
    given: Condvar,
}

impl Parker {
    pub(super) fn take_permit(&self) -> bool {
        std::mem::take(&mut *self.permit.lock())
    }

    /// May return early for no reason.
    pub(crate) fn park(&self, deadline: Option<Instant>) {
        let mut permit = self.permit.lock();
        match deadline {
            _ if *permit => {}
            Some(deadline) => drop(self.given.wait_until(&mut permit, deadline)),
            None => self.given.wait(&mut permit),
        }
        *permit = false;
    }

    pub(crate) fn unpark(&self) {
        *self.permit.lock() = true;
        self.given.notify_one();
    }
}

/// `None` for no timeout, and for one too far off to represent.
pub(crate) fn deadline_after(timeout: Option<Duration>) -> Option<Instant> {
    Instant::now().checked_add(timeout?)
}

pub(crate) fn has_passed(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}
