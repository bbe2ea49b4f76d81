//! Making Java objects. Every function here may collect.

use vm_classfile::BasicType;
use vm_heap::{Object, Primitive, Scan, layout};

use crate::library::{class, error, method};
use crate::{Class, ClassRef, Handle, JavaResult, Thread, events, exception, flags};

/// HotSpot's limit, which programs probe for.
const MAX_ARRAY_LENGTH: usize = i32::MAX as usize - 2;

pub(crate) fn raw(thread: &Thread, class: &Class, size: usize) -> JavaResult<Object> {
    super::oop::assert_safepoint_allowed();
    stress_collector(thread);
    if let Some(object) = thread.mutator.try_allocate(class.address(), size) {
        return Ok(object);
    }
    let fits_buffer = size <= thread.mutator.buffer().len();
    let object = thread.mutator.allocate(class.address(), size);
    let object = object.ok_or_else(|| exception::out_of_memory(thread, "Java heap space"))?;
    if events::BUFFER_OVERFLOWED.has_listeners()
        && !(fits_buffer && thread.mutator.buffer().start == object.address() + size)
    {
        for listener in events::BUFFER_OVERFLOWED.listeners() {
            listener(thread, class, object.address(), size);
        }
    }
    Ok(object)
}

/// An instance with zeroed fields. The caller has initialized the class.
pub fn instance(thread: &Thread, class: &Class) -> JavaResult<Handle> {
    Ok(thread.handle(raw(thread, class, class.shape.instance_size as usize)?))
}

/// What the `new` instruction does once its class is resolved.
pub fn instantiate(thread: &Thread, class: &Class) -> JavaResult<Handle> {
    if !class.is_instantiable() {
        return Err(thread.throw(&error::INSTANTIATION_ERROR, class.external_name()));
    }
    class.initialize(thread)?;
    instance(thread, class)
}

pub fn array(thread: &Thread, array_class: &Class, length: i32) -> JavaResult<Handle> {
    let Ok(length) = usize::try_from(length) else {
        return Err(thread.throw(&error::NEGATIVE_ARRAY_SIZE, length.to_string()));
    };
    if length > MAX_ARRAY_LENGTH {
        return Err(exception::out_of_memory(thread, "Requested array size exceeds VM limit"));
    }
    let array = raw(thread, array_class, layout::array_size(array_class.shape.element_shift, length))?;
    // SAFETY: it is an array.
    unsafe { array.store(layout::ARRAY_LENGTH, length as u32) };
    Ok(thread.handle(array))
}

pub fn primitive_array<T: Primitive>(thread: &Thread, element: BasicType, values: &[T]) -> JavaResult<Handle> {
    let array = array(thread, &Class::primitive_array(element), values.len().try_into().unwrap_or(i32::MAX))?;
    array.write_elements(0, values);
    Ok(array)
}

/// An array of `component` with one element for each item.
pub fn array_of<T>(
    thread: &Thread,
    component: &Class,
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    element: impl Fn(T) -> JavaResult<Option<Handle>>,
) -> JavaResult<Handle> {
    let items = items.into_iter();
    let array = array(thread, &*component.array_class(thread)?, items.len() as i32)?;
    for (index, item) in items.enumerate() {
        let fill = || element(item).map(|value| array.set_element(thread, index, value));
        // SAFETY: `element` only reads what it captures, and the item is used up.
        unsafe { thread.unchecked_scope(fill) }?;
    }
    Ok(array)
}

pub fn multi_array(thread: &Thread, array_class: ClassRef, lengths: &[i32]) -> JavaResult<Handle> {
    if let Some(negative) = lengths.iter().find(|&&length| length < 0) {
        return Err(thread.throw(&error::NEGATIVE_ARRAY_SIZE, negative.to_string()));
    }
    let outer = array(thread, &array_class, lengths[0])?;
    if let (Some(component), [_, inner @ ..]) = (array_class.component, lengths)
        && !inner.is_empty()
    {
        for index in 0..outer.length() {
            thread.scope(|| multi_array(thread, component, inner).map(|row| outer.set_element(thread, index, row)))?;
        }
    }
    Ok(outer)
}

/// `Object.clone`.
pub fn clone(thread: &Thread, original: Handle) -> JavaResult<Handle> {
    let class = original.class();
    if !class.is_subtype_of(&class::CLONEABLE) || matches!(class.shape.scan, Scan::Reference(_)) {
        return Err(thread.throw(&error::CLONE_NOT_SUPPORTED, class.external_name()));
    }
    let size = original.object().size();
    let copy = raw(thread, &class, size)?;
    // SAFETY: both objects have this size. The copy is young, so it needs no barrier.
    unsafe {
        let (from, to) = (original.object().address() + layout::CLASS, copy.address() + layout::CLASS);
        super::arrays::copy_words(from, to, size - layout::CLASS);
    }
    let copy = thread.handle(copy);
    if class.has_finalizer {
        register_finalizer(thread, copy)?;
    }
    Ok(copy)
}

pub(crate) fn register_finalizer(thread: &Thread, object: Handle) -> JavaResult<()> {
    method::FINALIZER_REGISTER.call(thread, &[object.into()]).map(drop)
}

/// The object's identity hash: 31 bits, never zero, chosen at the first request.
pub fn identity_hash(thread: &Thread, object: Object) -> i32 {
    if object.identity_hash() == 0 {
        object.assign_identity_hash(thread.next_random() as u32 >> 1);
    }
    object.identity_hash() as i32
}

/// `-XX:+GCALot`: collects before every so many allocations, whoever makes them.
#[inline]
fn stress_collector(thread: &Thread) {
    if flags::GC_A_LOT.get() && thread.can_run_java() {
        let interval = flags::GC_A_LOT_INTERVAL.get().max(1) as u64;
        let draw = thread.next_random();
        if draw.is_multiple_of(interval) && crate::process::is_booted() {
            thread.mutator.collect((draw / interval).is_multiple_of(8));
        }
    }
}
