//! The interpreter under a debugger: reports what frames do, and carries out the changes that were asked for.
//!
//! Each function takes the thread's newest frame up to date, and leaves the newest ready to resume.

use std::sync::atomic::Ordering::Relaxed;

use vm_classfile::Kind;
use vm_classfile::bytecode::Instruction;
use vm_heap::Object;

use super::{invoke, locking, quicken};
use crate::debug::frames;
use crate::debug::state::{Ending, Kept, PoppedCall};
use crate::events::FieldAccess;
use crate::link::pool;
use crate::metadata::body::instruction_at;
use crate::metadata::word::{Op, Word};
use crate::stack::frame::Frame;
use crate::thread::monitor;
use crate::{JavaResult, MethodRef, Thread, Value, WeakRoot, debug, events, narrow, native};

/// Returns the word for the frame's `pc`, which may have moved, or `None` if the newest frame is another.
///
/// # Safety
/// The thread's newest frame is at an `Observe` word.
#[inline(never)]
pub(super) unsafe fn before_instruction(thread: &Thread) -> JavaResult<Option<Word>> {
    // SAFETY: the frame is up to date, and stays the newest until a change ends it.
    unsafe {
        let frame = thread.stack.frame.get();
        let method = (*frame).method();
        let state = debug::state(thread);
        let is_quiet = !debug::is_watched(thread) && !method.has_breakpoints.load(Relaxed);
        let word = (*frame).body().linked_cell((*frame).pc).get();
        if is_quiet && !thread.is_poll_requested() && !state.has_changes.load(Relaxed) && !word.is(Op::Link) {
            return Ok(Some(word));
        }

        let popped = state.changes.lock().popped.take();
        let handle_target = popped.and_then(|call| go_back_to_call(&mut *frame, &call));
        thread.poll_and_deliver()?;
        if carry_out_ending(thread) {
            return Ok(None);
        }
        if debug::is_watched(thread) || method.has_breakpoints.load(Relaxed) {
            for listener in events::INSTRUCTION.listeners() {
                thread.scope(|| listener(thread, method, (*frame).bci()));
            }
            if carry_out_ending(thread) {
                return Ok(None);
            }
        }
        if let Some(target) = handle_target {
            (*frame).top = (*frame).top.sub(usize::from(target.argument_slots) + 1);
            return invoke::enter(thread, target, (*frame).top).map(|()| None);
        }
        let mut word = (*frame).body().linked_cell((*frame).pc).get();
        if word.is(Op::Link) {
            word = link(thread)?;
        }
        if debug::is_watched(thread) {
            thread.scope(|| report_effect(thread, &*frame))?;
        }
        Ok((!carry_out_ending(thread)).then_some(word))
    }
}

unsafe fn link(thread: &Thread) -> JavaResult<Word> {
    let linking = &debug::state(thread).linking;
    linking.fetch_add(1, Relaxed);
    // SAFETY: the newest frame is at an instruction whose word is `Link`.
    let linked = unsafe { quicken::link(thread) };
    linking.fetch_sub(1, Relaxed);
    linked
}

/// Reports the return or the field access that the frame is about to make.
unsafe fn report_effect(thread: &Thread, frame: &Frame) -> JavaResult<()> {
    let method = frame.method();
    // SAFETY: the instruction's operands are on top of the frame's stack.
    let operand = |kind: Kind, below: usize| unsafe {
        Value::from_bits(thread, Some(kind), *frame.top.sub(below + kind.slots()))
    };
    let (index, is_static, is_put) = match instruction_at(&method, frame.bci()) {
        Instruction::Return(kind) => {
            report_exit(thread, method, Some(kind.map_or(Value::Void, |kind| operand(kind, 0))));
            return Ok(());
        }
        Instruction::GetField(index) => (index, false, false),
        Instruction::PutField(index) => (index, false, true),
        Instruction::GetStatic(index) => (index, true, false),
        Instruction::PutStatic(index) => (index, true, true),
        _ => return Ok(()),
    };
    let field = pool::link_field(thread, &method, index, is_static, is_put)?;
    let kind = field.basic_type().kind();
    let new_value = is_put.then(|| operand(kind, 0));
    let object = (!is_static).then(|| operand(Kind::Reference, if is_put { kind.slots() } else { 0 }).reference());
    // A null object makes the instruction throw instead.
    if object != Some(None) {
        let access = FieldAccess { field, object: object.flatten(), new_value };
        for listener in events::FIELD_ACCESSED.listeners() {
            listener(thread, &access);
        }
    }
    Ok(())
}

pub(super) fn report_entry(thread: &Thread, method: MethodRef) {
    for listener in events::METHOD_ENTERED.listeners() {
        thread.scope(|| listener(thread, method));
    }
}

fn report_exit(thread: &Thread, method: MethodRef, result: Option<Value>) {
    for listener in events::METHOD_EXITING.listeners() {
        listener(thread, method, result);
    }
}

/// Says whether the debugger has had the newest frame ended.
unsafe fn carry_out_ending(thread: &Thread) -> bool {
    let state = debug::state(thread);
    if !state.has_changes.load(Relaxed) {
        return false;
    }
    let (height, mut changes) = (frames::height(thread), state.changes.lock());
    // Newer frames are those of a call that the debugger makes, or of the VM's own.
    let due = changes.ending.take_if(|(wanted, _)| *wanted >= height);
    state.has_changes.store(changes.ending.is_some(), Relaxed);
    drop(changes);
    let Some((_, ending)) = due.filter(|(wanted, _)| *wanted == height) else { return false };
    // SAFETY: the frame is the newest and has started, and its caller waits for a result of the method's kind.
    unsafe {
        let frame = thread.stack.frame.get();
        let method = (*frame).method();
        let bits = match ending {
            Ending::Return(result) => {
                if debug::is_watched(thread) {
                    let value = || Value::from_bits(thread, method.result_kind(), result.bits());
                    thread.scope(|| report_exit(thread, method, Some(value())));
                }
                method.info.signature.result.map_or(0, |result_type| narrow(result_type, result.bits()))
            }
            Ending::Pop => {
                state.changes.lock().popped =
                    Some(PoppedCall { callee: method, arguments: arguments_of(thread, &*frame) });
                state.has_changes.store(true, Relaxed);
                0
            }
        };
        if method.may_misuse_locks() {
            locking::abandon(thread, &mut *frame);
        }
        for object in (*frame).monitors(thread) {
            monitor::try_exit(thread, object);
        }
        thread.stack.frame.set((*frame).caller);
        (*thread.stack.frame.get()).complete(0, method.result_kind(), bits);
    }
    true
}

/// As they are now. One whose slot has been reused for another kind is zero.
fn arguments_of(thread: &Thread, frame: &Frame) -> Vec<Kept> {
    let mut slots = Vec::new();
    for &kind in &frame.method().argument_kinds {
        let bits = frame.local(slots.len() as u16).filter(|&(found, _)| found == kind).map_or(0, |(_, bits)| bits);
        // SAFETY: the bits are zero, or a value of this kind.
        slots.push(thread.scope(|| Kept::of(unsafe { Value::from_bits(thread, Some(kind), bits) })));
        slots.resize_with(slots.len() + kind.slots() - 1, || Kept::Bits(0));
    }
    slots
}

/// Undoes the completion of the call. A `linkTo` intrinsic has used up its last argument, the member, so the method
/// that it chose is returned, to be entered in place of the instruction.
///
/// # Safety
/// The frame has just completed its call of the popped method.
unsafe fn go_back_to_call(frame: &mut Frame, call: &PoppedCall) -> Option<MethodRef> {
    // SAFETY: the word before is the call, and the operands that are written back had room before it.
    unsafe {
        frame.pc = frame.pc.sub(1);
        let first = frame.top.sub(call.callee.result_kind().map_or(0, Kind::slots));
        let before = frame.body().frame_at(&frame.method(), frame.bci()).expect("the frame has got there");
        frame.top = Frame::operands(frame).add(before.stack.len());
        // An adapter's last argument is the call site's own, and is not among the operands.
        let count = frame.top.offset_from_unsigned(first);
        for index in 0..count {
            *first.add(index) = call.arguments.get(index).map_or(0, Kept::bits);
        }
        (count > call.arguments.len()).then_some(call.callee)
    }
}

/// Like [`native::call::call`]. A thread that was suspended meanwhile stops before it returns.
///
/// # Safety
/// As for that function.
#[cold]
pub(super) unsafe fn call_native(thread: &Thread, method: MethodRef, arguments: *const u64) -> JavaResult<u64> {
    if debug::is_watched(thread) {
        report_entry(thread, method);
    }
    thread.scope(|| {
        // SAFETY: the arguments are in the newest frame, and the result has the method's kind.
        let result = unsafe {
            native::call::call(thread, &method, arguments)
                .map(|bits| Value::from_bits(thread, method.result_kind(), bits))
        };
        if thread.is_unmounting() {
            return result.map(Value::bits);
        }
        let exception = thread.take_exception();
        if thread.is_poll_requested() {
            thread.poll();
        }
        if debug::is_watched(thread) {
            report_exit(thread, method, result.as_ref().ok().copied());
        }
        match exception {
            Some(exception) => Err(thread.throw_object(exception)),
            None => result.map(Value::bits),
        }
    })
}

/// The pending exception has come to the newest frame, which has started. Says whether the debugger has had that frame
/// ended, which disposes of the exception.
///
/// # Safety
/// The frame's operands have been dropped.
#[cold]
pub(super) unsafe fn exception_arrived(thread: &Thread) -> bool {
    let state = debug::state(thread);
    thread.scope(|| {
        let exception = thread.take_exception().expect("an exception is pending");
        let reported = state.unwinding.lock().replace(WeakRoot::new(exception));
        if reported.and_then(|root| root.object()) != Some(exception.object()) {
            for listener in events::EXCEPTION_THROWN.listeners() {
                listener(thread, exception);
            }
            // A listener's own calls may have thrown and caught others.
            *state.unwinding.lock() = Some(WeakRoot::new(exception));
        }
        // SAFETY: the newest frame has started, and has no operands to keep.
        let has_ended = unsafe { carry_out_ending(thread) };
        if has_ended {
            state.unwinding.lock().take();
        } else {
            let _ = thread.throw_object(exception);
        }
        has_ended
    })
}

/// The newest frame is at a handler, with this exception as its operand.
#[cold]
pub(super) fn exception_caught(thread: &Thread, exception: Object) {
    debug::state(thread).unwinding.lock().take();
    thread.scope(|| {
        let exception = thread.handle(exception);
        for listener in events::EXCEPTION_CAUGHT.listeners() {
            listener(thread, exception);
        }
    });
}

/// The pending exception is about to end the newest frame.
#[cold]
pub(super) fn exception_ends_frame(thread: &Thread, method: MethodRef) {
    thread.scope(|| {
        let exception = thread.take_exception().expect("an exception is pending");
        report_exit(thread, method, None);
        *debug::state(thread).unwinding.lock() = Some(WeakRoot::new(exception));
        let _ = thread.throw_object(exception);
    });
}
