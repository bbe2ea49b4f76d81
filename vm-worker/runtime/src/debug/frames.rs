//! Reads and changes the frames of a thread. The world is stopped, or the thread is the caller's own.
//!
//! A compiled frame is never changed in place. It is asked to leave, and the change waits for the interpreter's frame.
//! A *depth* counts from the newest frame, and a *height* from the oldest.

use std::sync::atomic::Ordering::Relaxed;

use vm_classfile::bytecode::{Instruction, InvokeKind};
use vm_classfile::{Hints, Kind, bytecode};
use vm_compiler::output::Role;

use crate::debug::state::{Ending, Kept, LocalChange};
use crate::stack::frame::Frame;
use crate::stack::{CompiledFrame, JavaFrame, PhysicalFrame, Span};
use crate::{MethodRef, Thread, Value, stack};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameError {
    NoSuchFrame,
    /// It is native, or its caller is not Java code.
    Opaque,
    /// The slot holds no value at this instruction.
    InvalidSlot,
    TypeMismatch,
}

enum Found<'a> {
    Interpreted(&'a Frame),
    /// With the depth among the frames that the code has inlined.
    Compiled(CompiledFrame<'a>, usize),
}

fn find(target: Span<'_>, mut depth: usize) -> Result<Found<'_>, FrameError> {
    for physical in stack::physical_frames(target) {
        match physical {
            PhysicalFrame::Interpreted(_) if depth > 0 => depth -= 1,
            PhysicalFrame::Interpreted(frame) => return Ok(Found::Interpreted(frame)),
            PhysicalFrame::Compiled(frame) => match depth.checked_sub(frame.java_frames().count()) {
                Some(rest) => depth = rest,
                None => return Ok(Found::Compiled(frame, depth)),
            },
        }
    }
    Err(FrameError::NoSuchFrame)
}

/// The number of the thread's frames, which is the height of the newest.
pub fn height<'a>(target: impl Into<Span<'a>>) -> usize {
    stack::frames(target).count()
}

/// Its handle is `reader`'s. Of a native method, the arguments can be read.
pub fn local(reader: &Thread, target: Span, depth: usize, slot: u16, kind: Kind) -> Result<Value, FrameError> {
    let (found_kind, bits) = match find(target, depth)? {
        Found::Interpreted(frame) => frame.local(slot).ok_or(FrameError::InvalidSlot)?,
        Found::Compiled(frame, inlined) => {
            let recorded = frame.values(inlined).find(|value| value.role == Role::Local(slot));
            let recorded = recorded.ok_or(FrameError::InvalidSlot)?;
            let (height, changes) = (height(target) - depth, super::state(target.thread()).changes.lock());
            let changed = changes.locals.iter().rfind(|change| (change.height, change.slot) == (height, slot));
            (recorded.kind, changed.map_or_else(|| frame.bits(recorded), |change| change.value.bits()))
        }
    };
    if found_kind != kind {
        return Err(FrameError::TypeMismatch);
    }
    // SAFETY: the frame holds a value of this kind there, and no safepoint has passed since it was read.
    Ok(unsafe { Value::from_bits(reader, Some(kind), bits) })
}

/// The caller has checked that an object is of the variable's type.
pub fn set_local(writer: &Thread, target: &Thread, depth: usize, slot: u16, value: Value) -> Result<(), FrameError> {
    let kind = value.kind().ok_or(FrameError::TypeMismatch)?;
    local(writer, target.into(), depth, slot, kind)?;
    match find(target.into(), depth)? {
        // SAFETY: the slot has just been read as a value of the same kind.
        Found::Interpreted(frame) => unsafe { frame.set_local(slot, value.bits()) },
        // The change would stay with the carrier if the frame were frozen.
        Found::Compiled(..) if !target.stack.mounts.borrow().is_empty() => return Err(FrameError::Opaque),
        Found::Compiled(frame, inlined) => {
            let method = frame.java_frames().nth(inlined).expect("the frame was found").method;
            frame.ask_to_leave();
            let change = LocalChange { height: height(target) - depth, method, slot, kind, value: Kept::of(value) };
            super::state(target).changes.lock().locals.push(change);
        }
    }
    Ok(())
}

/// Deoptimization has just made `frame` the thread's newest. There is no safepoint.
pub(crate) fn apply_local_changes(thread: &Thread, frame: &Frame) {
    let mut changes = super::state(thread).changes.lock();
    if changes.locals.is_empty() {
        return;
    }
    let height = height(thread);
    for change in changes.locals.extract_if(.., |change| change.height == height) {
        if frame.method() == change.method && frame.local(change.slot).is_some_and(|(kind, _)| kind == change.kind) {
            // SAFETY: the slot holds a value of the change's kind.
            unsafe { frame.set_local(change.slot, change.value.bits()) };
        }
    }
}

/// When the thread goes on, its newest frame ends without a result, and the caller makes the call again.
pub fn pop(target: &Thread) -> Result<(), FrameError> {
    let [callee, caller] = stack::frames(target).take(2).collect::<Vec<_>>()[..] else {
        return Err(FrameError::NoSuchFrame);
    };
    if callee.method.code().is_none() || !is_call_of(&caller, callee.method) {
        return Err(FrameError::Opaque);
    }
    end_newest(target, Ending::Pop);
    Ok(())
}

/// Whether the caller's instruction has called the method, rather than the VM on its behalf.
fn is_call_of(caller: &JavaFrame, callee: MethodRef) -> bool {
    let instruction = caller.method.code().and_then(|code| bytecode::decode(&code.bytes, caller.bci).ok());
    let Some((Instruction::Invoke(kind, index), _)) = instruction else { return false };
    let Some((name, _)) = caller.method.pool().name_and_type_of(index) else { return false };
    let is_adapter = callee.has_hint(Hints::LAMBDA_FORM_COMPILED);
    let is_intrinsic = caller.method.has_hint(Hints::LAMBDA_FORM_COMPILED) && name.starts_with("linkTo");
    is_adapter || is_intrinsic || kind != InvokeKind::Dynamic && name == callee.name()
}

/// When the thread goes on, its newest frame returns this. The caller has checked that an object is of the right type.
pub fn force_return(target: &Thread, value: Value) -> Result<(), FrameError> {
    let method = stack::frames(target).next().ok_or(FrameError::NoSuchFrame)?.method;
    if method.code().is_none() {
        return Err(FrameError::Opaque);
    }
    if method.result_kind() != value.kind() {
        return Err(FrameError::TypeMismatch);
    }
    end_newest(target, Ending::Return(Kept::of(value)));
    Ok(())
}

/// Whether the newest frame is to be popped or made to return.
pub fn is_ending(thread: &Thread) -> bool {
    super::state(thread).changes.lock().ending.is_some()
}

fn end_newest(target: &Thread, ending: Ending) {
    leave_compiled_code(target);
    let state = super::state(target);
    state.changes.lock().ending = Some((height(target), ending));
    state.has_changes.store(true, Relaxed);
}

pub(super) fn leave_compiled_code(stopped: &Thread) {
    for frame in stack::compiled_frames(stopped) {
        frame.ask_to_leave();
    }
}
