//! Goes on with interpreted frames that a continuation has thawed.

use vm_classfile::Kind;

use super::{invoke, run};
use crate::continuation::Suspension;
use crate::stack::frame::Frame;
use crate::{JavaResult, Thread};

/// Ends the operation in which the newest frame was suspended. A failure leaves its exception pending.
///
/// # Safety
/// The newest frame is as it was at that suspension.
pub(crate) unsafe fn complete(thread: &Thread, suspension: Suspension, outcome: JavaResult<()>) {
    // SAFETY: each case does what follows the suspended call in the interpreter, on the same operands.
    unsafe {
        if suspension == Suspension::Wait {
            thread.stack.frame.set((*thread.stack.frame.get()).caller);
        }
        if outcome.is_err() {
            return;
        }
        let frame = &mut *thread.stack.frame.get();
        match suspension {
            Suspension::Yield => frame.complete(0, Some(Kind::Int), 0),
            Suspension::Wait => frame.complete(0, None, 0),
            Suspension::MonitorEnter => frame.complete(1, None, 0),
            Suspension::MethodEntry => frame.pc = frame.body().words.as_ptr(),
            Suspension::CompiledEnter => unreachable!("the newest frame is compiled"),
        }
    }
}

/// A failure leaves its exception pending.
///
/// # Safety
/// Compiled code that the newest frame had called, or OSR code of its callee, has returned these bits.
pub(crate) unsafe fn return_from_compiled(thread: &Thread, result: Option<Kind>, bits: u64) {
    // SAFETY: the newest frame waits in its call. After a plain one no frame waits to be resumed.
    let _ = unsafe { invoke::return_from_osr(thread, result, bits) };
}

/// Interprets the frames above the boundary and pops it. Returns the bits of the oldest one's result.
///
/// # Safety
/// The newest frame is ready to resume or has an exception pending, and this is the newest boundary.
#[inline]
pub(crate) unsafe fn finish_activation(thread: &Thread, boundary: *mut Frame) -> u64 {
    // SAFETY: the boundary is the newest frame again when `run` returns.
    unsafe {
        if thread.stack.frame.get() != boundary {
            run::run(thread);
        }
        Frame::pop_boundary(thread, boundary)
    }
}
