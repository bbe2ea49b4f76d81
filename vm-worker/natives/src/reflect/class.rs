//! The attributes of a class.

use vm_classfile::RecordComponent;
use vm_runtime::library::field::CLASS_SIGNERS;
use vm_runtime::library::reflection::{class, field};
use vm_runtime::link::members::find_method;
use vm_runtime::memory::{allocate, strings};
use vm_runtime::{Class, ClassRef, Handle, JavaResult, Thread, export};

use super::{attribute_bytes, class_array, members, optional_name};

export! {
    JVM_InitClassName => |thread: &Thread, class: ClassRef| name(thread, &class),
    JVM_IsInterface => |_: &Thread, class: ClassRef| Ok(class.is_interface()),
    JVM_IsArrayClass => |_: &Thread, class: ClassRef| Ok(class.is_array()),
    JVM_IsPrimitiveClass => |_: &Thread, class: ClassRef| Ok(class.is_primitive()),
    JVM_IsHiddenClass => |_: &Thread, class: ClassRef| Ok(class.is_hidden),
    JVM_GetClassModifiers => |_: &Thread, class: ClassRef| Ok(class.modifiers),
    JVM_GetClassAccessFlags => |_: &Thread, class: ClassRef| Ok(class.access_flags),
    JVM_GetClassFileVersion => file_version,
    JVM_GetClassInterfaces => |thread: &Thread, class: ClassRef| class_array(thread, &class.interfaces),
    JVM_GetProtectionDomain => |thread: &Thread, class: ClassRef| Ok(class.protection_domain(thread)),
    JVM_GetClassSigners => signers,
    JVM_SetClassSigners => set_signers,
    JVM_GetClassSignature => generic_signature,
    JVM_GetClassAnnotations => annotations,
    JVM_GetClassTypeAnnotations => type_annotations,
    JVM_IsRecord => is_record,
    JVM_GetRecordComponents => record_components,
}

/// What `Class.getName` returns, which the `Class` keeps.
pub(crate) fn name(thread: &Thread, class: &Class) -> JavaResult<Handle> {
    let mirror = class.java_class(thread);
    if let Some(name) = mirror.get_reference(thread, &field::CLASS_NAME) {
        return Ok(name);
    }
    let name = strings::new_interned(thread, &class.external_name())?;
    mirror.set_reference(thread, &field::CLASS_NAME, name);
    Ok(name)
}

/// The minor version is in the upper half. A primitive type has the newest, and the library asks about no array.
fn file_version(_: &Thread, class: ClassRef) -> JavaResult<i32> {
    if class.is_primitive() {
        return Ok(vm_runtime::process::jdk().class_file_version().into());
    }
    Ok(i32::from(class.file.version.minor) << 16 | i32::from(class.file.version.major))
}

fn signers(thread: &Thread, mirror: Handle) -> JavaResult<Option<Handle>> {
    mirror.get_reference(thread, &CLASS_SIGNERS).map(|signers| allocate::clone(thread, signers)).transpose()
}

fn set_signers(thread: &Thread, class: ClassRef, signers: Option<Handle>) -> JavaResult<()> {
    if !class.is_array() && !class.is_primitive() {
        class.java_class(thread).set_reference(thread, &CLASS_SIGNERS, signers);
    }
    Ok(())
}

fn generic_signature(thread: &Thread, class: ClassRef) -> JavaResult<Option<Handle>> {
    optional_name(thread, class.file.generic_signature.as_deref())
}

fn annotations(thread: &Thread, class: ClassRef) -> JavaResult<Option<Handle>> {
    attribute_bytes(thread, &class.file.annotations.declared)
}

fn type_annotations(thread: &Thread, class: ClassRef) -> JavaResult<Option<Handle>> {
    attribute_bytes(thread, &class.file.annotations.types)
}

fn is_record(_: &Thread, class: ClassRef) -> JavaResult<bool> {
    let extends_record = class.superclass.is_some_and(|superclass| class::RECORD.is(&superclass));
    Ok(class.file.record_components.is_some() && class.flags().is_final() && extends_record)
}

fn record_components(thread: &Thread, class: ClassRef) -> JavaResult<Option<Handle>> {
    let Some(components) = &class.file.record_components else { return Ok(None) };
    let element = |component| record_component(thread, &class, component).map(Some);
    allocate::array_of(thread, &*class::RECORD_COMPONENT.load(thread)?, components, element).map(Some)
}

fn record_component(thread: &Thread, record: &Class, component: &RecordComponent) -> JavaResult<Handle> {
    let object = allocate::instantiate(thread, &*class::RECORD_COMPONENT.load(thread)?)?;
    let component_type = record.resolve_type(thread, &component.descriptor)?;
    let accessor = find_method(record, &component.name, &format!("(){}", component.descriptor));
    let parts = [
        (&field::COMPONENT_HOLDER, Some(record.java_class(thread))),
        (&field::COMPONENT_NAME, Some(strings::new_interned(thread, &component.name)?)),
        (&field::COMPONENT_TYPE, Some(component_type.java_class(thread))),
        (&field::COMPONENT_ACCESSOR, accessor.map(|method| members::method_object(thread, method)).transpose()?),
        (&field::COMPONENT_SIGNATURE, optional_name(thread, component.generic_signature.as_deref())?),
        (&field::COMPONENT_ANNOTATIONS, attribute_bytes(thread, &component.annotations.declared)?),
        (&field::COMPONENT_TYPE_ANNOTATIONS, attribute_bytes(thread, &component.annotations.types)?),
    ];
    for (field, value) in parts {
        object.set_reference(thread, field, value);
    }
    Ok(object)
}
