//! Questions about methods and fields.

use std::ptr;

use vm_classfile::{AccessFlags, Code};
use vm_runtime::{ClassRef, FieldRef, Method, MethodRef};

use crate::abi::{Call, Out, Reference, allocate_text, set_optional_text};
use crate::error::{Error, Result, require};

type Text = Option<Out<*mut u8>>;

#[repr(C)]
pub struct LineNumberEntry {
    start: i64,
    line: i32,
}

#[repr(C)]
pub struct LocalVariableEntry {
    start: i64,
    length: i32,
    name: *mut u8,
    signature: *mut u8,
    generic_signature: *mut u8,
    slot: i32,
}

pub fn field_name(_: &Call, _: ClassRef, field: FieldRef, name: Text, signature: Text, generic: Text) -> Result {
    set_optional_text(name, Some(field.name()))?;
    set_optional_text(signature, Some(&field.info.descriptor))?;
    set_optional_text(generic, field.declaration().generic_signature.as_deref())
}

pub fn field_holder(call: &Call, _: ClassRef, field: FieldRef, out: Out<Reference>) -> Result {
    call.export(out, field.holder.java_class(call.thread))
}

pub fn field_modifiers(_: &Call, _: ClassRef, field: FieldRef, out: Out<i32>) -> Result {
    out.set(field.flags().bits().into())
}

pub fn is_field_synthetic(_: &Call, _: ClassRef, field: FieldRef, out: Out<bool>) -> Result {
    out.set(field.flags().contains(AccessFlags::SYNTHETIC))
}

pub fn method_name(_: &Call, method: MethodRef, name: Text, signature: Text, generic: Text) -> Result {
    set_optional_text(name, Some(method.name()))?;
    set_optional_text(signature, Some(method.descriptor()))?;
    set_optional_text(generic, method.info.generic_signature.as_deref())
}

pub fn method_holder(call: &Call, method: MethodRef, out: Out<Reference>) -> Result {
    call.export(out, method.holder.java_class(call.thread))
}

/// `None` for an abstract method.
fn code(method: &Method) -> Result<Option<&Code>> {
    require(!method.flags().is_native(), Error::NativeMethod).map(|()| method.code())
}

pub fn max_locals(_: &Call, method: MethodRef, out: Out<i32>) -> Result {
    out.set(code(&method)?.map_or(0, |code| code.max_locals.into()))
}

pub fn argument_size(_: &Call, method: MethodRef, out: Out<i32>) -> Result {
    code(&method)?;
    out.set(method.argument_slots.into())
}

pub fn location(_: &Call, method: MethodRef, start: Out<i64>, end: Out<i64>) -> Result {
    let length = code(&method)?.map(|code| code.bytes.len() as i64);
    start.set(length.map_or(-1, |_| 0))?;
    end.set(length.unwrap_or(0) - 1)
}

pub fn bytecodes(_: &Call, method: MethodRef, count: Out<i32>, bytes: Out<*mut u8>) -> Result {
    bytes.set_array(count, code(&method)?.map(|code| code.bytes.to_vec()).unwrap_or_default()).map(drop)
}

pub fn line_numbers(_: &Call, method: MethodRef, count: Out<i32>, table: Out<*mut LineNumberEntry>) -> Result {
    let lines = &code(&method)?.filter(|code| !code.lines.is_empty()).ok_or(Error::AbsentInformation)?.lines;
    let entries = lines.iter().map(|entry| LineNumberEntry { start: entry.start.into(), line: entry.line.into() });
    table.set_array(count, entries.collect()).map(drop)
}

pub fn local_variables(_: &Call, method: MethodRef, count: Out<i32>, table: Out<*mut LocalVariableEntry>) -> Result {
    let variables = code(&method)?.map_or(&[][..], |code| &code.local_variables);
    // A static method that has no variable has no table either, though its class was compiled with them.
    let may_be_empty =
        || method.version.methods.iter().any(|it| it.code().is_some_and(|it| !it.local_variables.is_empty()));
    let has_none = method.code().is_some_and(|code| code.max_locals == 0);
    require(!variables.is_empty() || has_none && may_be_empty(), Error::AbsentInformation)?;
    let text = |index: u16| method.pool().utf8(index).map_or(Ok(ptr::null_mut()), |text| allocate_text(text));
    let entries = variables.iter().map(|variable| {
        Ok(LocalVariableEntry {
            start: variable.start.into(),
            length: variable.length.into(),
            name: text(variable.name)?,
            signature: text(variable.descriptor)?,
            generic_signature: text(variable.generic_signature)?,
            slot: variable.slot.into(),
        })
    });
    table.set_array(count, entries.collect::<Result<_>>()?).map(drop)
}
