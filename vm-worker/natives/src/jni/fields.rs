//! Fields.

use std::sync::atomic::{Ordering, fence};

use vm_classfile::AccessFlags;
use vm_runtime::library::error;
use vm_runtime::link::members;
use vm_runtime::{ClassRef, Field, Handle, JavaResult, Thread};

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

pub(super) fn get<T: JavaType>(thread: &Thread, object: Handle, Id(field): Id<Field>) -> JavaResult<T> {
    Ok(T::from_value(object.get_value(thread, &field)))
}

pub(super) fn set<T: JavaType>(thread: &Thread, object: Handle, Id(field): Id<Field>, value: T) -> JavaResult<()> {
    object.set_value(thread, &field, value.into_value());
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
