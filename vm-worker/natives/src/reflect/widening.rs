//! The conversions that reflection applies to primitive values (JLS 5.1.2).

use vm_classfile::BasicType::{self, *};
use vm_runtime::library::error;
use vm_runtime::memory::boxing;
use vm_runtime::{Handle, JavaResult, Thread, Thrown, Value};

pub(super) fn mismatch(thread: &Thread) -> Thrown {
    thread.throw(&error::ILLEGAL_ARGUMENT, "argument type mismatch")
}

pub(super) fn widen(thread: &Thread, value: Value, from: BasicType, to: BasicType) -> JavaResult<Value> {
    Ok(match (from, to, value) {
        _ if from == to => value,
        (Byte, Short, _) | (Byte | Short | Char, Int, _) => value,
        (Boolean, ..) => return Err(mismatch(thread)),
        (_, Long, Value::Int(value)) => Value::Long(value.into()),
        (_, Float, Value::Int(value)) => Value::Float(value as f32),
        (_, Float, Value::Long(value)) => Value::Float(value as f32),
        (_, Double, Value::Int(value)) => Value::Double(value.into()),
        (_, Double, Value::Long(value)) => Value::Double(value as f64),
        (_, Double, Value::Float(value)) => Value::Double(value.into()),
        _ => return Err(mismatch(thread)),
    })
}

pub(super) fn unbox(thread: &Thread, boxed: Option<Handle>, to: BasicType) -> JavaResult<Value> {
    let boxed = boxed.ok_or_else(|| thread.throw_without_message(&error::ILLEGAL_ARGUMENT))?;
    let (from, value) = boxing::unwrap(thread, boxed).ok_or_else(|| mismatch(thread))?;
    widen(thread, value, from, to)
}
