//! Classes, reflected members, and the registration of native methods.

use vm_runtime::library::jni::{LIBRARY_OWNER, SYSTEM_LOADER};
use vm_runtime::library::system::NATIVE_LIBRARIES;
use vm_runtime::library::{error, field};
use vm_runtime::link::members;
use vm_runtime::loader::define;
use vm_runtime::loader::define::Definition;
use vm_runtime::{ClassRef, Field, Handle, JavaResult, Loader, LoaderRef, Method, Thread, native, stack};

use super::types::{CText, Id, OK, Status};
use crate::reflect::members::{field_object, field_of, method_object, method_of};

pub(super) fn define(
    thread: &Thread,
    name: CText,
    loader: Option<Handle>,
    bytes: *const u8,
    length: i32,
) -> JavaResult<ClassRef> {
    // SAFETY: C code passes that many bytes.
    let bytes = if length > 0 { unsafe { std::slice::from_raw_parts(bytes, length as usize) } } else { &[] };
    let name = name.get();
    let definition = Definition { name: name.as_deref(), ..Definition::default() };
    define::define(thread, Loader::of(thread, loader), bytes, &definition)
}

pub(super) fn find(thread: &Thread, name: CText) -> JavaResult<ClassRef> {
    let name = name.get().ok_or_else(|| thread.throw(&error::NO_CLASS_DEF_FOUND, "No class name given"))?;
    let name = name.strip_prefix('L').and_then(|rest| rest.strip_suffix(';')).unwrap_or(&name);
    let class = context_loader(thread)?.resolve(thread, name)?;
    class.initialize(thread)?;
    Ok(class)
}

/// The native method's loader, or in `JNI_OnLoad` that of the class which loads the library.
fn context_loader(thread: &Thread) -> JavaResult<LoaderRef> {
    let class = match stack::frames(thread).next().map(|frame| frame.method.holder) {
        Some(class) if NATIVE_LIBRARIES.is(&class) => {
            LIBRARY_OWNER.call(thread, &[])?.reference().map(Handle::mirrored_class)
        }
        class => class,
    };
    match class {
        Some(class) => Ok(class.loader),
        None => Ok(Loader::of(thread, SYSTEM_LOADER.call(thread, &[])?.reference())),
    }
}

pub(super) fn of_object(_: &Thread, object: Handle) -> JavaResult<ClassRef> {
    Ok(object.class())
}

pub(super) fn superclass(_: &Thread, class: ClassRef) -> JavaResult<Option<ClassRef>> {
    Ok(if class.is_interface() { None } else { class.superclass })
}

pub(super) fn is_assignable(_: &Thread, from: ClassRef, to: ClassRef) -> JavaResult<bool> {
    Ok(from.is_subtype_of(&to))
}

pub(super) fn is_instance(_: &Thread, object: Option<Handle>, class: ClassRef) -> JavaResult<bool> {
    Ok(object.is_none_or(|object| object.is_instance_of(&class)))
}

pub(super) fn module(thread: &Thread, class: ClassRef) -> JavaResult<Option<Handle>> {
    Ok(class.java_class(thread).get_reference(thread, &field::CLASS_MODULE))
}

pub(super) fn from_reflected_method(thread: &Thread, reflected: Handle) -> JavaResult<Id<Method>> {
    let method = method_of(thread, reflected);
    method.holder.initialize(thread).map(|()| Id(method.first_version()))
}

pub(super) fn from_reflected_field(thread: &Thread, reflected: Handle) -> JavaResult<Id<Field>> {
    let field = field_of(thread, reflected);
    field.holder.initialize(thread).map(|()| Id(field))
}

pub(super) fn to_reflected_method(thread: &Thread, _class: usize, Id(method): Id<Method>) -> JavaResult<Handle> {
    method_object(thread, method.newest())
}

pub(super) fn to_reflected_field(thread: &Thread, _class: usize, Id(field): Id<Field>) -> JavaResult<Handle> {
    field_object(thread, field)
}

/// `JNINativeMethod`.
#[repr(C)]
pub(super) struct Registration {
    name: CText,
    descriptor: CText,
    function: usize,
}

pub(super) fn register_natives(
    thread: &Thread,
    class: ClassRef,
    registrations: *const Registration,
    count: i32,
) -> JavaResult<Status> {
    for index in 0..count {
        // SAFETY: C code passes that many.
        let Registration { name, descriptor, function } = unsafe { &*registrations.add(index as usize) };
        let (name, descriptor) = (name.or_empty(), descriptor.or_empty());
        let refuse =
            |cause| thread.throw(&error::NO_SUCH_METHOD, format!("Method '{class}.{name}{descriptor}' {cause}"));
        let method = members::find_method(&class, &name, &descriptor);
        let method = method.ok_or_else(|| refuse("name or signature does not match"))?;
        let native = if method.flags().is_native() { Some(method) } else { native::prefixed_native(method) };
        let method = native.ok_or_else(|| refuse("is not declared as native"))?;
        native::register(&method, *function);
    }
    Ok(Status(OK))
}

pub(super) fn unregister_natives(_: &Thread, class: ClassRef) -> JavaResult<Status> {
    class.methods.iter().for_each(|method| native::unregister(method));
    Ok(Status(OK))
}
