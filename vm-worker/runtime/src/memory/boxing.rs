//! Primitive values as objects.

use vm_classfile::BasicType;

use super::allocate;
use crate::library::BOXES;
use crate::{Handle, JavaResult, Thread, Value};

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
