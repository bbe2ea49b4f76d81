//! The check at each call: it polls, delivers what has become due, and throws `StackOverflowError`.
//!
//! A method with `@ReservedStackAccess` gets extra stack, so that an overflow does not leave a lock half taken. Nothing is
//! switched on or off: each call beyond the limit looks for such a method among its callers. So the overflow comes at the
//! next call outside one, where HotSpot throws it as the method returns.

use std::sync::atomic::Ordering::Relaxed;

use vm_classfile::Hints;

use crate::library::error;
use crate::{JavaResult, Thread, exception};

/// Less than what either stack keeps beyond its limit.
const RESERVED_BYTES: usize = 32 << 10;
/// A critical section is shallow, and a whole stack is long to search at every overflow.
const SEARCHED_FRAMES: usize = 128;

/// For a call that needs `excess` bytes beyond a stack's limit: throws `StackOverflowError`, or lets it go on.
#[cold]
pub(crate) fn draw(thread: &Thread, excess: usize) -> JavaResult<()> {
    let mut callers = crate::stack::frames(thread).take(SEARCHED_FRAMES);
    if excess <= RESERVED_BYTES && callers.any(|frame| frame.method.has_hint(Hints::RESERVED_STACK_ACCESS)) {
        return Ok(());
    }
    Err(exception::stack_overflow(thread))
}

/// Throws unless the OS stack has room for a call. It does not poll.
#[inline]
pub(crate) fn check_native_stack(thread: &Thread) -> JavaResult<()> {
    match thread.native_stack_limit.get().checked_sub(crate::arch::stack_pointer()) {
        None => Ok(()),
        Some(excess) => draw(thread, excess),
    }
}

impl Thread {
    /// Throws the `InternalError` that follows a fault in an unsafe access. In compiled code it comes later, as on HotSpot.
    #[inline]
    pub fn check_fault(&self) -> JavaResult<()> {
        if self.has_faulted.load(Relaxed) {
            self.has_faulted.store(false, Relaxed);
            return Err(self.throw(&error::INTERNAL, "a fault occurred in an unsafe memory access operation"));
        }
        Ok(())
    }

    /// A poll at a point that can throw, where `Thread.stop` takes effect.
    pub(crate) fn poll_and_deliver(&self) -> JavaResult<()> {
        self.check_fault()?;
        let stop = self.asynchronous_exception.lock().take();
        self.poll();
        self.scope(|| stop.as_ref().and_then(|root| root.get(self)).map_or(Ok(()), |stop| Err(self.throw_object(stop))))
    }

    /// Polls, and throws `StackOverflowError` if the OS stack has no room for another call.
    #[inline]
    pub(crate) fn check_stack(&self) -> JavaResult<()> {
        if crate::arch::stack_pointer() >= self.stack_limit.load(Relaxed) { Ok(()) } else { self.stack_limit_hit() }
    }

    #[cold]
    pub(crate) fn stack_limit_hit(&self) -> JavaResult<()> {
        self.poll_and_deliver()?;
        check_native_stack(self)
    }
}
