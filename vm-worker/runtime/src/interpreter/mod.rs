//! The interpreter: level 0.
//!
//! A method's bytecode is decoded once into fixed-size words, which are rewritten in place as they are linked. Frames lie
//! on a stack of the interpreter's own, so a call between interpreted methods is no Rust call.

pub(crate) mod decode;
mod invoke;
mod locking;
mod observe;
pub(crate) mod push;
mod quicken;
pub(crate) mod resume;
mod run;
mod slow;
pub(crate) mod unwind;

use crate::arch::adapter::Incoming;
use crate::stack::frame::Frame;
use crate::stack::overflow;
use crate::{JavaResult, Meta, Method, MethodRef, Thread, Value, link, stack};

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
    if overflow::check_native_stack(thread).is_err() {
        return 0;
    }
    stack::deoptimize_at_random(thread);
    // SAFETY: compiled code passes a live method, and then arguments of that method's kinds.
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
    // SAFETY: the newest frame waits in a call, and the boundary that is popped is the one pushed here.
    unsafe {
        let boundary = Frame::push_boundary(thread);
        push((*boundary).top);
        resume::finish_activation(thread, boundary)
    }
}

impl Method {
    /// Runs this very method. A receiver comes first among the arguments, and the caller has initialized the holder.
    pub fn invoke(&self, thread: &Thread, arguments: &[Value]) -> JavaResult<Value> {
        let kinds = arguments.iter().map(|argument| argument.kind());
        assert!(kinds.eq(self.argument_kinds.iter().copied().map(Some)), "these are not the arguments of {self}");
        call(thread, self.to_ref(), arguments)
    }

    /// Runs the method that the receiver selects.
    pub fn invoke_virtual(&self, thread: &Thread, arguments: &[Value]) -> JavaResult<Value> {
        let receiver = thread.non_null(arguments[0].reference())?;
        link::select::select(thread, &receiver.class(), self.to_ref())?.invoke(thread, arguments)
    }
}
