//! The instructions, and the cases of them, that the main loop leaves to a call.
//!
//! Each function takes the thread's newest frame up to date, and leaves the newest ready to resume.

use vm_classfile::bytecode::Instruction;
use vm_classfile::{Code, Kind};
use vm_heap::Object;

use super::locking;
use crate::continuation::Suspension;
use crate::library::{class, error};
use crate::link::constants;
use crate::memory::{allocate, arrays};
use crate::metadata::body::instruction_at;
use crate::stack::frame::Frame;
use crate::thread::monitor;
use crate::{Class, ClassRef, Handle, JavaResult, Thread, Thrown, Value, narrow};

/// # Safety
/// The frame has an operand at this depth.
unsafe fn operand(thread: &Thread, depth: usize) -> u64 {
    // SAFETY: the slot lies among the newest frame's operands.
    unsafe { *(*thread.stack.frame.get()).top.sub(depth) }
}

/// # Safety
/// The frame's top operand is a reference.
unsafe fn top_object(thread: &Thread) -> JavaResult<Handle> {
    // SAFETY: collections update an operand that is a reference.
    Ok(thread.handle(thread.non_null(unsafe { Object::from_bits(operand(thread, 1) as usize) })?))
}

/// # Safety
/// The frame's instruction pops that many slots, and pushes what `compute` gives.
unsafe fn complete(thread: &Thread, popped: usize, compute: impl Fn() -> JavaResult<Value>) -> JavaResult<()> {
    thread.scope(|| {
        let value = compute()?;
        // SAFETY: the operands are still on the stack, and no safepoint has followed `compute`.
        unsafe { (*thread.stack.frame.get()).complete(popped, value.kind(), value.bits()) };
        Ok(())
    })
}

/// # Safety
/// The frame is at a `new` of this class.
pub(super) unsafe fn new_instance(thread: &Thread, class: ClassRef) -> JavaResult<()> {
    // SAFETY: `new` pops nothing, and pushes a reference.
    unsafe { complete(thread, 0, || allocate::instance(thread, &class).map(Value::from)) }
}

/// # Safety
/// The frame is at a `newarray` or `anewarray`.
pub(super) unsafe fn new_array(thread: &Thread, class: ClassRef) -> JavaResult<()> {
    // SAFETY: both pop a length, and push a reference.
    unsafe { complete(thread, 1, || allocate::array(thread, &class, operand(thread, 1) as i32).map(Value::from)) }
}

/// # Safety
/// The frame is at a `monitorenter`.
pub(super) unsafe fn monitor_enter(thread: &Thread) -> JavaResult<()> {
    // SAFETY: `monitorenter` pops a reference, and pushes nothing.
    unsafe {
        complete(thread, 1, || {
            monitor::enter_or_unmount(thread, top_object(thread)?, Suspension::MonitorEnter).map(|()| Value::Void)
        })
    }
}

/// # Safety
/// The frame is at a `Rare` word.
pub(super) unsafe fn rare(thread: &Thread) -> JavaResult<()> {
    // SAFETY: the code is verified or trusted, so each instruction has its operands.
    unsafe {
        let frame = thread.stack.frame.get();
        let method = (*frame).method();
        match instruction_at(&method, (*frame).bci()) {
            Instruction::Return(kind) => return_slowly(thread, frame, kind),
            Instruction::Throw => thread.scope(|| Err(thread.throw_built(top_object(thread)))),
            Instruction::MonitorEnter => complete(thread, 1, || {
                locking::enter(thread, top_object(thread)?);
                Ok(Value::Void)
            }),
            Instruction::MonitorExit => complete(thread, 1, || {
                locking::exit(thread, top_object(thread)?, Object::from_bits((*frame).lock as usize))?;
                Ok(Value::Void)
            }),
            Instruction::LoadConstant(index) => complete(thread, 0, || constants::load(thread, &method.version, index)),
            Instruction::NewMultiArray { class, dimensions } => complete(thread, dimensions.into(), || {
                let lengths: Vec<i32> =
                    (1..=dimensions).rev().map(|depth| operand(thread, depth.into()) as i32).collect();
                allocate::multi_array(thread, method.version.resolve_class(thread, class)?, &lengths).map(Value::from)
            }),
            _ => Err(malformed_subroutine(thread, method.code())),
        }
    }
}

fn malformed_subroutine(thread: &Thread, code: Option<&Code>) -> Thrown {
    let cause = code.and_then(|code| vm_classfile::subroutines::inline(code).err());
    thread.throw(
        &error::VERIFY,
        cause.map_or("jsr or ret in a class file of version 51 or later".into(), |cause| cause.to_string()),
    )
}

/// From a method that is synchronized or may misuse locks, or from `Object.<init>`.
unsafe fn return_slowly(thread: &Thread, frame: *mut Frame, kind: Option<Kind>) -> JavaResult<()> {
    // SAFETY: the frame is the newest, and holds its result.
    unsafe {
        let method = (*frame).method();
        locking::check(thread)?;
        if let Some(lock) = Object::from_bits(std::mem::take(&mut (*frame).lock) as usize) {
            if !monitor::try_exit(thread, lock) {
                return Err(monitor::not_owner(thread));
            }
        } else if class::OBJECT.is(&method.holder)
            && let Some(this) = Object::from_bits(*(*frame).locals as usize)
            && Class::of(this).has_finalizer
        {
            thread.scope(|| allocate::register_finalizer(thread, thread.handle(this)))?;
        }
        let bits =
            method.info.signature.result.map_or(0, |result| narrow(result, operand(thread, result.kind().slots())));
        thread.stack.frame.set((*frame).caller);
        (*thread.stack.frame.get()).complete(0, kind, bits);
    }
    Ok(())
}

#[cold]
pub(super) fn null_pointer(thread: &Thread) -> Thrown {
    thread.throw_without_message(&error::NULL_POINTER)
}

#[cold]
pub(super) fn bad_index(thread: &Thread, array: Option<Object>, index: i32) -> Thrown {
    array.map_or_else(|| null_pointer(thread), |array| arrays::index_out_of_bounds(thread, index, array.array_length()))
}

#[cold]
pub(super) fn bad_element(thread: &Thread, value: Object) -> Thrown {
    thread.throw(&error::ARRAY_STORE, Class::of(value).external_name())
}
