//! `Method`, `Constructor` and `Field` objects. The `slot` of each is the member's index in its class.

use vm_classfile::{AccessFlags, ConstantPool, MethodParameter, descriptor};
use vm_runtime::library::class::{CLASS, REFLECT_METHOD};
use vm_runtime::library::error;
use vm_runtime::library::reflection::{class, executable, field};
use vm_runtime::memory::{allocate, strings};
use vm_runtime::{Class, ClassRef, FieldRef, Handle, JavaResult, Method, MethodRef, Thread, export};

use super::{attribute_bytes, optional_name};

export! {
    JVM_GetClassDeclaredFields => declared_fields,
    JVM_GetClassDeclaredMethods => declared_methods,
    JVM_GetClassDeclaredConstructors => declared_constructors,
    JVM_GetMethodParameters => parameters,
    JVM_GetMethodTypeAnnotations => method_type_annotations,
    JVM_GetFieldTypeAnnotations => field_type_annotations,
}

fn type_object(thread: &Thread, user: &Class, field_descriptor: &str) -> JavaResult<Option<Handle>> {
    Ok(Some(user.resolve_type(thread, field_descriptor)?.java_class(thread)))
}

/// A new `Method`, or for a constructor a new `Constructor`.
pub(crate) fn method_object(thread: &Thread, method: MethodRef) -> JavaResult<Handle> {
    let (holder, info) = (method.holder, &method.info);
    let fields = if method.is_constructor() { &executable::CONSTRUCTOR } else { &executable::METHOD };
    let parameters: Vec<&str> = descriptor::parameters(&info.descriptor).collect();
    let parameters = allocate::array_of(thread, &CLASS, parameters, |text| type_object(thread, &holder, text))?;
    let result = type_object(thread, &holder, descriptor::result(&info.descriptor))?;
    let exception = |&index| Ok(Some(method.version.resolve_class(thread, index)?.java_class(thread)));
    let exceptions = allocate::array_of(thread, &CLASS, &*info.exceptions, exception)?;

    let object = allocate::instantiate(thread, &*fields.class.load(thread)?)?;
    object.set(&fields.slot, i32::from(method.index));
    object.set(&fields.modifiers, i32::from(method.flags().bits()));
    object.set_reference(thread, &fields.holder, holder.java_class(thread));
    object.set_reference(thread, &fields.parameters, parameters);
    object.set_reference(thread, &fields.exceptions, exceptions);
    object.set_reference(thread, &fields.signature, optional_name(thread, info.generic_signature.as_deref())?);
    object.set_reference(thread, &fields.annotations, attribute_bytes(thread, &info.annotations.declared)?);
    object.set_reference(thread, &fields.parameter_annotations, attribute_bytes(thread, &info.annotations.parameters)?);
    if !method.is_constructor() {
        object.set_reference(thread, &field::METHOD_NAME, strings::new_interned(thread, &info.name)?);
        object.set_reference(thread, &field::METHOD_RESULT, result);
        object.set_reference(thread, &field::METHOD_DEFAULT, attribute_bytes(thread, &info.annotations.default)?);
    }
    Ok(object)
}

/// A new `Field`.
pub(crate) fn field_object(thread: &Thread, member: FieldRef) -> JavaResult<Handle> {
    let (holder, info) = (member.holder, member.declaration());
    let object = allocate::instantiate(thread, &*class::FIELD.load(thread)?)?;
    object.set(&field::FIELD_SLOT, i32::from(member.index));
    object.set(&field::FIELD_MODIFIERS, i32::from(member.flags().bits()));
    object.set_value(thread, &field::FIELD_IS_TRUSTED_FINAL, member.is_trusted_final().into());
    object.set_reference(thread, &field::FIELD_HOLDER, holder.java_class(thread));
    object.set_reference(thread, &field::FIELD_NAME, strings::new_interned(thread, &info.name)?);
    object.set_reference(thread, &field::FIELD_TYPE, type_object(thread, &holder, &info.descriptor)?);
    object.set_reference(thread, &field::FIELD_SIGNATURE, optional_name(thread, info.generic_signature.as_deref())?);
    object.set_reference(thread, &field::FIELD_ANNOTATIONS, attribute_bytes(thread, &info.annotations.declared)?);
    Ok(object)
}

pub(super) fn fields_of(executable: Handle) -> &'static executable::Fields {
    if REFLECT_METHOD.is(&executable.class()) { &executable::METHOD } else { &executable::CONSTRUCTOR }
}

/// The method behind a `Method` or a `Constructor`.
pub(crate) fn method_of(thread: &Thread, executable: Handle) -> MethodRef {
    let fields = fields_of(executable);
    let holder = executable.get_reference(thread, &fields.holder).expect("a member has a class").mirrored_class();
    holder.methods[executable.get::<i32>(&fields.slot) as usize]
}

/// The field behind a `Field`.
pub(crate) fn field_of(thread: &Thread, object: Handle) -> FieldRef {
    let holder = object.get_reference(thread, &field::FIELD_HOLDER).expect("a member has a class").mirrored_class();
    holder.fields[object.get::<i32>(&field::FIELD_SLOT) as usize]
}

fn is_wanted(flags: AccessFlags, only_public: bool) -> bool {
    flags.is_public() || !only_public
}

fn declared_fields(thread: &Thread, class: ClassRef, only_public: bool) -> JavaResult<Handle> {
    class.link(thread)?;
    let mut fields = class.fields.to_vec();
    fields.retain(|field| !field.is_injected() && is_wanted(field.flags(), only_public));
    allocate::array_of(thread, &*class::FIELD.load(thread)?, fields, |field| field_object(thread, field).map(Some))
}

fn declared_methods(thread: &Thread, class: ClassRef, only_public: bool) -> JavaResult<Handle> {
    let wanted = |method: &Method| !method.name().starts_with('<') && is_wanted(method.flags(), only_public);
    executables(thread, &class, &executable::METHOD, wanted)
}

fn declared_constructors(thread: &Thread, class: ClassRef, only_public: bool) -> JavaResult<Handle> {
    let wanted = |method: &Method| method.is_constructor() && is_wanted(method.flags(), only_public);
    executables(thread, &class, &executable::CONSTRUCTOR, wanted)
}

fn executables(
    thread: &Thread,
    class: &Class,
    kind: &executable::Fields,
    is_wanted: impl Fn(&Method) -> bool,
) -> JavaResult<Handle> {
    class.link(thread)?;
    let methods: Vec<MethodRef> = class.methods.iter().copied().filter(|method| is_wanted(method)).collect();
    allocate::array_of(thread, &*kind.class.load(thread)?, methods, |method| method_object(thread, method).map(Some))
}

fn parameters(thread: &Thread, executable: Handle) -> JavaResult<Option<Handle>> {
    let method = method_of(thread, executable);
    let Some(parameters) = &method.info.parameters else { return Ok(None) };
    let element = |(index, parameter): (usize, &MethodParameter)| {
        let text = || entry_in(thread, method.pool(), parameter.name_index.into(), ConstantPool::utf8);
        let name = (parameter.name_index != 0).then(|| strings::new(thread, text()?));
        let (name, object) = (name.transpose()?, allocate::instantiate(thread, &*class::PARAMETER.load(thread)?)?);
        object.set_reference(thread, &field::PARAMETER_NAME, name);
        object.set_reference(thread, &field::PARAMETER_EXECUTABLE, executable);
        object.set(&field::PARAMETER_MODIFIERS, i32::from(parameter.flags));
        object.set(&field::PARAMETER_INDEX, index as i32);
        Ok(Some(object))
    };
    allocate::array_of(thread, &*class::PARAMETER.load(thread)?, parameters.iter().enumerate(), element).map(Some)
}

fn method_type_annotations(thread: &Thread, executable: Handle) -> JavaResult<Option<Handle>> {
    attribute_bytes(thread, &method_of(thread, executable).info.annotations.types)
}

fn field_type_annotations(thread: &Thread, field: Handle) -> JavaResult<Option<Handle>> {
    attribute_bytes(thread, &field_of(thread, field).declaration().annotations.types)
}

/// Reads an entry whose index comes from Java code or from an attribute that was not checked.
pub(super) fn entry_in<'a, T>(
    thread: &Thread,
    pool: &'a ConstantPool,
    index: i32,
    read: impl FnOnce(&'a ConstantPool, u16) -> Option<T>,
) -> JavaResult<T> {
    let index = u16::try_from(index).ok().filter(|&index| (1..pool.len()).contains(&index.into()));
    let index = index.ok_or_else(|| thread.throw(&error::ILLEGAL_ARGUMENT, "Constant pool index out of bounds"))?;
    read(pool, index).ok_or_else(|| thread.throw(&error::ILLEGAL_ARGUMENT, "Wrong type at constant pool index"))
}
