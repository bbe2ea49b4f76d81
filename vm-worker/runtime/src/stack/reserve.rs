//! Extra stack for methods with `@ReservedStackAccess`, so that an overflow does not leave a lock half taken.
//!
//! Nothing is switched on or off: each call beyond the limit looks for such a method among its callers. So the
//! overflow comes at the next call outside one, where HotSpot throws it as the method returns.

use vm_classfile::Hints;

use crate::{JavaResult, Thread, exception};

/// Less than what either stack keeps beyond its limit.
const RESERVED_BYTES: usize = 32 << 10;
/// A critical section is shallow, and a whole stack is long to search at every overflow.
const SEARCHED_FRAMES: usize = 128;

/// For a call that needs `excess` bytes beyond a stack's limit: throws `StackOverflowError`, or lets it go on.
#[cold]
pub(crate) fn draw(thread: &Thread, excess: usize) -> JavaResult<()> {
    let mut callers = super::frames(thread).take(SEARCHED_FRAMES);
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
