//! Core reflection: what `java.lang.Class` and `java.lang.reflect` ask the VM.

mod array;
mod call;
pub(crate) mod class;
pub(crate) mod members;
mod nesting;
mod pool;
mod widening;

use vm_classfile::BasicType;
use vm_runtime::library::class::CLASS;
use vm_runtime::memory::{allocate, strings};
use vm_runtime::{ClassRef, Handle, JavaResult, Thread};

/// A `Class[]`.
pub(crate) fn class_array(thread: &Thread, classes: &[ClassRef]) -> JavaResult<Handle> {
    allocate::array_of(thread, &CLASS, classes, |class| Ok(Some(class.java_class(thread))))
}

/// An interned string, or null.
pub(crate) fn optional_name(thread: &Thread, text: Option<&str>) -> JavaResult<Option<Handle>> {
    text.map(|text| strings::new_interned(thread, text)).transpose()
}

/// A `byte[]` with an attribute's body, or null.
fn attribute_bytes(thread: &Thread, body: &Option<Box<[u8]>>) -> JavaResult<Option<Handle>> {
    body.as_ref().map(|body| allocate::primitive_array(thread, BasicType::Byte, body)).transpose()
}
