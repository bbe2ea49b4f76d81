//! Fields.

use std::sync::atomic::{Ordering, fence};

use vm_classfile::AccessFlags;
use vm_runtime::events::FieldAccess;
use vm_runtime::library::error;
use vm_runtime::link::members;
use vm_runtime::{ClassRef, Field, FieldRef, Handle, JavaResult, Thread, Value, debug, events, stack};

use super::types::{CText, Id, JavaType};

pub(super) fn find<const IS_STATIC: bool>(
    thread: &Thread,
    class: ClassRef,
    name: CText,
    descriptor: CText,
) -> JavaResult<Id<Field>> {
    let (name, descriptor) = (name.or_empty(), descriptor.or_empty());
    class.initialize(thread)?;
    let fits = |field: &Field| field.is_static() == IS_STATIC && !field.is_injected();
    // A field of the other kind does not hide the one that is asked for.
    let field = (class.ancestry())
        .find_map(|class| members::find_field(&class, &name, &descriptor).filter(|field| fits(field)));
    field.map(Id).ok_or_else(|| thread.throw(&error::NO_SUCH_FIELD, name))
}

/// A debugger's watchpoints cover native methods too.
#[inline]
fn report(thread: &Thread, object: Handle, field: FieldRef, new_value: Option<Value>) {
    if debug::is_enabled() {
        for listener in events::FIELD_ACCESSED.listeners() {
            if stack::frames(thread).next().is_some_and(|frame| frame.method.flags().is_native()) {
                listener(thread, &FieldAccess { field, object: (!field.is_static()).then_some(object), new_value });
            }
        }
    }
}

pub(super) fn get<T: JavaType>(thread: &Thread, object: Handle, Id(field): Id<Field>) -> JavaResult<T> {
    report(thread, object, field, None);
    Ok(T::from_value(object.get_value(thread, &field)))
}

pub(super) fn set<T: JavaType>(thread: &Thread, object: Handle, Id(field): Id<Field>, value: T) -> JavaResult<()> {
    let value = value.into_value();
    report(thread, object, field, Some(value));
    object.set_value(thread, &field, value);
    if field.flags().intersects(AccessFlags::VOLATILE) {
        fence(Ordering::SeqCst);
    }
    Ok(())
}

pub(super) fn get_static<T: JavaType>(thread: &Thread, _class: usize, field: Id<Field>) -> JavaResult<T> {
    get(thread, field.0.holder.java_class(thread), field)
}

pub(super) fn set_static<T: JavaType>(thread: &Thread, _class: usize, field: Id<Field>, value: T) -> JavaResult<()> {
    set(thread, field.0.holder.java_class(thread), field, value)
}
