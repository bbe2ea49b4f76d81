//! The general way into a method, and from a loop into compiled code.
//!
//! Each function leaves the thread's newest frame ready to resume: the callee's, or the caller's with the result.

use std::sync::atomic::Ordering::{Acquire, Relaxed};

use vm_classfile::Kind;
use vm_compiler::level::Level;
use vm_heap::Object;

use super::observe;
use crate::arch::adapter;
use crate::arch::calls::Arguments;
use crate::continuation::Suspension;
use crate::library::field;
use crate::link::select;
use crate::metadata::body::Body;
use crate::metadata::{Behaviour, Intrinsic};
use crate::stack::frame::Frame;
use crate::thread::monitor;
use crate::{Class, JavaResult, Meta, Method, MethodRef, Thread, debug, native, tiering};

/// # Safety
/// The method's arguments lie at `arguments`, which is the top of the thread's newest frame. A receiver is not null.
pub(super) unsafe fn enter(thread: &Thread, mut method: MethodRef, arguments: *mut u64) -> JavaResult<()> {
    // SAFETY: the arguments stay in place, and an intrinsic's target takes the same ones, less a trailing `MemberName`.
    unsafe {
        while let Behaviour::Intrinsic(intrinsic) = method.behaviour {
            method = target_of(thread, intrinsic, &method, arguments)?;
        }
        let method = method.newest();
        match method.behaviour {
            Behaviour::Bytecode => match compiled_entry(thread, &method) {
                Some(entry) => call_compiled(thread, &method, entry, arguments),
                None => start(thread, method, arguments),
            },
            Behaviour::Native => call_native(thread, method, arguments),
            _ => {
                let receiver = thread.non_null(Object::from_bits(*arguments as usize))?;
                Err(select::abstract_method(thread, &Class::of(receiver), method))
            }
        }
    }
}

/// For a call whose selection depends on its instruction, or fails.
///
/// # Safety
/// As for [`enter`], and `receiver` is the first argument's class.
#[cold]
pub(super) unsafe fn select_and_enter(
    thread: &Thread,
    receiver: &Class,
    method: MethodRef,
    arguments: *mut u64,
) -> JavaResult<()> {
    let selected = thread.scope(|| select::select(thread, receiver, method))?;
    // SAFETY: the arguments have not moved, since a selection that succeeds reaches no safepoint.
    unsafe { enter(thread, selected, arguments) }
}

#[inline(always)]
pub(super) fn is_compiled(method: &Method) -> bool {
    method.entry.load(Relaxed) != adapter::interpreter_adapter()
}

/// Another thread may retire the code at any time, so the entry is read once. The adapter must not be called in its
/// place: a continuation is frozen on the rule that only compiled code calls that.
#[inline(always)]
fn compiled_entry(thread: &Thread, method: &Method) -> Option<usize> {
    let entry = method.entry.load(Acquire);
    (entry != adapter::interpreter_adapter() && !debug::is_watched(thread)).then_some(entry)
}

/// Reaches a safepoint only to throw.
#[inline]
unsafe fn target_of(
    thread: &Thread,
    intrinsic: Intrinsic,
    method: &Method,
    arguments: *mut u64,
) -> JavaResult<MethodRef> {
    // SAFETY: the library passes a resolved handle first, or a resolved member last.
    unsafe {
        let argument = |slot: usize| thread.non_null(Object::from_bits(*arguments.add(slot) as usize));
        let method_of =
            |member: Object| thread.non_null(Meta::from_address(member.load(field::MEMBER_METHOD.offset as usize)));
        let trailing = || method_of(argument(usize::from(method.argument_slots) - 1)?);
        match intrinsic {
            Intrinsic::InvokeBasic => {
                let form = thread.non_null(argument(0)?.slot(field::HANDLE_FORM.offset as usize).get())?;
                method_of(thread.non_null(form.slot(field::FORM_ENTRY.offset as usize).get())?)
            }
            Intrinsic::LinkToDirect => {
                let target: MethodRef = trailing()?;
                if !target.is_static() {
                    argument(0)?;
                }
                Ok(target)
            }
            Intrinsic::LinkToSelected => select::select(thread, &Class::of(argument(0)?), trailing()?),
            Intrinsic::Forward(target) => select::select_virtual(thread, &Class::of(argument(0)?), target),
        }
    }
}

unsafe fn call_compiled(thread: &Thread, method: &Method, entry: usize, mut slot: *mut u64) -> JavaResult<()> {
    let mut arguments = Arguments::new();
    arguments.push_integer(method.address().into());
    // SAFETY: the contract of `enter`. The code cannot be freed before the call, as there is no safepoint.
    unsafe {
        for &kind in &method.argument_kinds {
            arguments.push(kind, *slot);
            slot = slot.add(kind.slots());
        }
        let bits = arguments.call(thread, entry, method.result_kind());
        thread.check_exception()?;
        (*thread.stack.frame.get()).complete(0, method.result_kind(), bits);
    }
    Ok(())
}

unsafe fn call_native(thread: &Thread, method: MethodRef, arguments: *mut u64) -> JavaResult<()> {
    Frame::check_room(thread, arguments, method.argument_slots, 0)?;
    // SAFETY: the contract of `enter`.
    unsafe {
        let frame = Frame::push(thread, method, arguments, method.argument_slots);
        let result = thread.check_stack().and_then(|()| match debug::is_enabled() {
            false => native::call::call(thread, &method, arguments),
            true => observe::call_native(thread, method, arguments),
        });
        thread.stack.frame.set((*frame).caller);
        (*thread.stack.frame.get()).complete(0, method.result_kind(), result?);
    }
    Ok(())
}

unsafe fn start(thread: &Thread, method: MethodRef, arguments: *mut u64) -> JavaResult<()> {
    let body = Body::of(thread, &method)?;
    Frame::check_room(thread, arguments, body.max_locals, body.max_stack)?;
    // SAFETY: the contract of `enter`.
    unsafe {
        let frame = Frame::push(thread, method, arguments, body.max_locals);
        let count = method.counters().invocations.load(Relaxed).wrapping_add(1);
        method.counters().invocations.store(count, Relaxed);
        if count & tiering::invocation_mask() == 0 {
            // Calls poll only this often, which is enough for a recursion that has no loop.
            thread.check_stack()?;
            tiering::tiers().invocation_event(thread, method);
            if let Some(entry) = compiled_entry(thread, &method) {
                thread.stack.frame.set((*frame).caller);
                return call_compiled(thread, &method, entry, arguments);
            }
        }
        if body.is_synchronized {
            let object =
                if method.is_static() { method.holder.mirror.object() } else { Object::from_bits(*arguments as usize) };
            let object = object.expect("the receiver was checked");
            (*frame).lock = object.address() as u64;
            if !monitor::try_enter(thread, object) {
                thread.scope(|| monitor::enter_or_unmount(thread, thread.handle(object), Suspension::MethodEntry))?;
            }
        }
        (*frame).pc = body.words.as_ptr();
        if debug::is_watched(thread) {
            observe::report_entry(thread, method);
        }
    }
    Ok(())
}

/// Polls, and consults the tier policy if it is time.
///
/// # Safety
/// The thread's newest frame has just branched backwards.
#[cold]
pub(super) unsafe fn back_edge(thread: &Thread, is_counter_due: bool) -> JavaResult<()> {
    thread.check_stack()?;
    // SAFETY: the frame is up to date, and OSR code reads its locals before anything overwrites the popped frame.
    unsafe {
        let frame = thread.stack.frame.get();
        if !is_counter_due || (*frame).top != Frame::operands(frame) {
            return Ok(());
        }
        let method = (*frame).method();
        let Some(entry) = tiering::tiers().back_edge_event(thread, method, (*frame).bci(), Level::Interpreted) else {
            return Ok(());
        };
        if debug::is_watched(thread) {
            return Ok(());
        }
        let mut arguments = Arguments::new();
        arguments.push_integer(method.address().into());
        arguments.push_integer((*frame).locals as u64);
        thread.stack.frame.set((*frame).caller);
        let bits = arguments.call(thread, entry, Some(Kind::Long));
        return_from_osr(thread, method.result_kind(), bits)
    }
}

/// # Safety
/// OSR code has run a callee of the thread's newest frame. It has returned these bits, or left frames to resume.
#[inline]
pub(super) unsafe fn return_from_osr(thread: &Thread, result: Option<Kind>, bits: u64) -> JavaResult<()> {
    let resumed = thread.stack.resume_frame.replace(std::ptr::null_mut());
    if !resumed.is_null() {
        thread.stack.frame.set(resumed);
        return thread.check_exception();
    }
    thread.check_exception()?;
    // SAFETY: the frame waits in its call, whose arguments are off its stack.
    unsafe { (*thread.stack.frame.get()).complete(0, result, bits) };
    Ok(())
}
