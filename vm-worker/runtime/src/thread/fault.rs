//! The `InternalError` that follows a fault in an unsafe access. In compiled code it comes later, as on HotSpot.

use std::sync::atomic::Ordering::Relaxed;

use super::Thread;
use crate::JavaResult;
use crate::library::error;

impl Thread {
    /// Whether it is in Java code, or in the VM on behalf of that.
    pub fn runs_java_now(&self) -> bool {
        self.can_run_java() && self.is_running() && !self.in_foreign_code.get()
    }

    /// May be called in a signal handler.
    pub fn note_fault(&self) {
        self.has_faulted.store(true, Relaxed);
        self.request_poll();
    }

    #[inline]
    pub fn check_fault(&self) -> JavaResult<()> {
        if self.has_faulted.load(Relaxed) {
            self.has_faulted.store(false, Relaxed);
            return Err(self.throw(&error::INTERNAL, "a fault occurred in an unsafe memory access operation"));
        }
        Ok(())
    }
}
