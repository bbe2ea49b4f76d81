//! Primitive values as objects.

use vm_classfile::BasicType;

use super::allocate;
use crate::library::{BOXES, field};
use crate::{Handle, JavaResult, Thread, Value};

/// Where the library's caches begin (JLS 5.1.7).
const LEAST_CACHED: i64 = -128;

/// What `valueOf` gives for an int or a long with these bits, if it gives a cached box. Runs no Java.
pub(crate) fn cached(thread: &Thread, basic_type: BasicType, bits: u64) -> Option<Handle> {
    let (cache, number) = match basic_type {
        BasicType::Int => (&field::CACHED_INTEGERS, i64::from(bits as i32)),
        _ => (&field::CACHED_LONGS, bits as i64),
    };
    let boxes = cache.class.if_loaded()?.java_class(thread).get_reference(thread, cache)?;
    let index = usize::try_from(number.checked_sub(LEAST_CACHED)?).ok().filter(|&index| index < boxes.length())?;
    boxes.element(thread, index).reference()
}

/// A new box, never one from the library's caches. A reference is returned as it is.
pub fn wrap(thread: &Thread, basic_type: BasicType, value: Value) -> JavaResult<Option<Handle>> {
    let Some((_, field)) = BOXES.iter().find(|(boxed, _)| *boxed == basic_type) else {
        return Ok(value.reference());
    };
    let boxed = allocate::instantiate(thread, &*field.class.load(thread)?)?;
    boxed.set_value(thread, field, value);
    Ok(Some(boxed))
}

/// `None` unless the object is a box.
pub fn unwrap(thread: &Thread, object: Handle) -> Option<(BasicType, Value)> {
    let class = object.class();
    let (basic_type, field) = BOXES.iter().find(|(_, field)| field.class.is(&class))?;
    Some((*basic_type, object.get_value(thread, field)))
}
