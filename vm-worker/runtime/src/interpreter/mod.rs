//! The interpreter: level 0.
//!
//! A method's bytecode is decoded once into fixed-size words, which are rewritten in place as they are linked. Frames lie
//! on a stack of the interpreter's own, so a call between interpreted methods is no Rust call.

pub(crate) mod body;
mod decode;
pub(crate) mod frame;
mod invoke;
pub(crate) mod locking;
mod observe;
mod quicken;
pub(crate) mod resume;
mod run;
mod slow;
pub(crate) mod stack_memory;
pub(crate) mod unwind;
mod word;

use frame::Frame;

use crate::arch::Incoming;
use crate::stack::reserve;
use crate::{JavaResult, Meta, MethodRef, Thread, Value, jit};

/// Calls a method from Rust. The arguments have its kinds.
pub(crate) fn call(thread: &Thread, method: MethodRef, arguments: &[Value]) -> JavaResult<Value> {
    let mut arguments = arguments.iter();
    let next = |_| arguments.next().expect("there is an argument for each kind").bits();
    thread.require_java()?;
    thread.check_stack()?;
    // SAFETY: the arguments have the method's kinds, and so has its result.
    unsafe { Ok(Value::from_bits(thread, method.result_kind(), call_with_bits(thread, method, next)?)) }
}

/// As [`call`], for a caller that has checked the stack and has no use for handles.
///
/// # Safety
/// `next` gives a value of each kind that it is asked for, and reaches no safepoint.
#[inline]
pub(crate) unsafe fn call_with_bits(
    thread: &Thread,
    method: MethodRef,
    next: impl FnMut(vm_classfile::Kind) -> u64,
) -> JavaResult<u64> {
    // SAFETY: `next` is as `call_with` needs it.
    let bits = thread.stack.in_runtime_call(|| unsafe { call_with(thread, method, next) });
    thread.check_exception()?;
    Ok(bits)
}

/// # Safety
/// Compiled code has just called the adapter with these arguments.
pub(crate) unsafe fn call_from_compiled(thread: &Thread, mut incoming: Incoming) -> u64 {
    // The arguments are in no frame yet, so this must not poll.
    if reserve::check_native_stack(thread).is_err() {
        return 0;
    }
    jit::deopt::stress(thread);
    // SAFETY: the caller's contract.
    unsafe {
        let method = Meta::at(incoming.next(vm_classfile::Kind::Int) as u32);
        call_with(thread, method, |kind| incoming.next(kind))
    }
}

/// # Safety
/// `next` gives a value of each kind that it is asked for, and reaches no safepoint.
#[inline]
unsafe fn call_with(thread: &Thread, method: MethodRef, mut next: impl FnMut(vm_classfile::Kind) -> u64) -> u64 {
    // SAFETY: the stack's margin has room for any method's arguments.
    unsafe {
        activate(thread, |arguments| {
            let mut slot = arguments;
            for &kind in &method.argument_kinds {
                *slot = next(kind);
                slot = slot.add(kind.slots());
            }
            // A failure leaves its exception pending.
            let _ = invoke::enter(thread, method, arguments);
        })
    }
}

/// Interprets the frames that `push` makes from the given slot on, and returns the bits of the oldest one's result.
///
/// # Safety
/// `push` leaves the thread's newest frame ready to resume, or an exception pending.
#[inline]
pub(crate) unsafe fn activate(thread: &Thread, push: impl FnOnce(*mut u64)) -> u64 {
    // SAFETY: the caller's contract, and the boundary is the newest one.
    unsafe {
        let boundary = Frame::push_boundary(thread);
        push((*boundary).top);
        resume::finish_activation(thread, boundary)
    }
}
