//! `java.lang.reflect.Array`. A `jvalue` travels as its 64 bits.

use vm_classfile::BasicType::{self, *};
use vm_runtime::library::error;
use vm_runtime::memory::{allocate, boxing};
use vm_runtime::{ClassRef, Handle, JavaResult, Thread, Value, export, narrow};

use super::widening;

const MAX_DIMENSIONS: usize = 255;
/// In the order of `newarray`'s type codes (JVMS 6.5), which start at 4.
const CODED_TYPES: [BasicType; 8] = [Boolean, Char, Float, Double, Byte, Short, Int, Long];

export! {
    JVM_GetArrayLength => length,
    JVM_GetArrayElement => get,
    JVM_GetPrimitiveArrayElement => get_primitive,
    JVM_SetArrayElement => set,
    JVM_SetPrimitiveArrayElement => set_primitive,
    JVM_NewArray => new_array,
    JVM_NewMultiArray => new_multi_array,
}

fn coded_type(code: u8) -> BasicType {
    CODED_TYPES[usize::from(code) - 4]
}

fn component(thread: &Thread, array: Handle) -> JavaResult<ClassRef> {
    array.class().component.ok_or_else(|| thread.throw(&error::ILLEGAL_ARGUMENT, "Argument is not an array"))
}

fn primitive_component(thread: &Thread, array: Handle) -> JavaResult<BasicType> {
    let not_primitive = || thread.throw(&error::ILLEGAL_ARGUMENT, "Argument is not an array of primitive type");
    component(thread, array)?.primitive_type.ok_or_else(not_primitive)
}

fn position(thread: &Thread, array: Handle, index: i32) -> JavaResult<usize> {
    let position = usize::try_from(index).ok().filter(|&position| position < array.length());
    position.ok_or_else(|| thread.throw_without_message(&error::ARRAY_INDEX_OUT_OF_BOUNDS))
}

fn length(thread: &Thread, array: Handle) -> JavaResult<i32> {
    component(thread, array).map(|_| array.length() as i32)
}

fn get(thread: &Thread, array: Handle, index: i32) -> JavaResult<Option<Handle>> {
    let element_type = component(thread, array)?.basic_type();
    boxing::wrap(thread, element_type, array.element(thread, position(thread, array, index)?))
}

fn get_primitive(thread: &Thread, array: Handle, index: i32, wanted_code: u8) -> JavaResult<u64> {
    let element_type = primitive_component(thread, array)?;
    let value = array.element(thread, position(thread, array, index)?);
    Ok(widening::widen(thread, value, element_type, coded_type(wanted_code))?.bits())
}

fn set(thread: &Thread, array: Handle, index: i32, object: Option<Handle>) -> JavaResult<()> {
    let component = component(thread, array)?;
    let position = position(thread, array, index)?;
    let value = match component.primitive_type {
        Some(primitive) => widening::unbox(thread, object, primitive)?,
        None if object.is_none_or(|object| object.is_instance_of(&component)) => object.into(),
        None => return Err(thread.throw(&error::ILLEGAL_ARGUMENT, "array element type mismatch")),
    };
    array.set_element(thread, position, value);
    Ok(())
}

fn set_primitive(thread: &Thread, array: Handle, index: i32, bits: u64, given_code: u8) -> JavaResult<()> {
    let (element_type, given) = (primitive_component(thread, array)?, coded_type(given_code));
    let position = position(thread, array, index)?;
    // SAFETY: the kind is a primitive's.
    let value = unsafe { Value::from_bits(thread, Some(given.kind()), narrow(given, bits)) };
    array.set_element(thread, position, widening::widen(thread, value, given, element_type)?);
    Ok(())
}

fn new_array(thread: &Thread, component: ClassRef, length: i32) -> JavaResult<Handle> {
    create(thread, component, &[length])
}

fn new_multi_array(thread: &Thread, element: ClassRef, lengths: Handle) -> JavaResult<Handle> {
    if !(1..=MAX_DIMENSIONS).contains(&lengths.length()) {
        return Err(thread.throw_without_message(&error::ILLEGAL_ARGUMENT));
    }
    create(thread, element, &lengths.to_vec::<i32>())
}

fn create(thread: &Thread, element: ClassRef, lengths: &[i32]) -> JavaResult<Handle> {
    // A negative length is reported ahead of a type that has no arrays.
    if let Some(negative) = lengths.iter().find(|&&length| length < 0) {
        return Err(thread.throw(&error::NEGATIVE_ARRAY_SIZE, negative.to_string()));
    }
    let array_class = lengths.iter().try_fold(element, |class, _| class.array_class(thread))?;
    allocate::multi_array(thread, array_class, lengths)
}
