//! Points a `MemberName` at a method or a field, and reads that back.

use vm_classfile::ReferenceKind::{self, *};
use vm_classfile::{BasicType, Hints};
use vm_runtime::library::class::OBJECT;
use vm_runtime::library::error;
use vm_runtime::library::field::MEMBER_FIELD;
use vm_runtime::library::reflection::{class, field, member_flags};
use vm_runtime::link::handles;
use vm_runtime::memory::{allocate, boxing, strings};
use vm_runtime::{Class, ClassRef, FieldRef, Handle, JavaResult, Meta, MethodRef, Thread};

use crate::reflect::members;

pub(super) fn kind_of(member: Handle) -> Option<ReferenceKind> {
    let flags: i32 = member.get(&field::MEMBER_FLAGS);
    ReferenceKind::from_number((flags >> member_flags::KIND_SHIFT & member_flags::KIND_MASK) as u8)
}

pub(super) fn target_field(member: Handle) -> Option<FieldRef> {
    // SAFETY: only `set_field` sets the field.
    unsafe { Meta::from_address(member.get(&MEMBER_FIELD)) }
}

fn describe(thread: &Thread, member: Handle, holder: &Class, kind: ReferenceKind, flags: i32) {
    member.set(&field::MEMBER_FLAGS, flags | (kind as i32) << member_flags::KIND_SHIFT);
    member.set_reference(thread, &field::MEMBER_HOLDER, holder.java_class(thread));
}

/// `through` is the class that a dispatching call names; with `None` the member calls this very method.
pub(crate) fn set_method(thread: &Thread, member: Handle, method: MethodRef, through: Option<ClassRef>) {
    let dispatching = if method.is_statically_bound() { None } else { through };
    let (holder, kind, target) = match dispatching {
        None if method.is_static() => (method.holder, InvokeStatic, method),
        None => (method.holder, InvokeSpecial, method),
        Some(_) if !method.holder.is_interface() => (method.holder, InvokeVirtual, method),
        Some(named) if named.is_interface() => (method.holder, InvokeInterface, method),
        Some(named) => (named, InvokeSpecial, handles::forwarder(method)),
    };
    let sort = if method.is_constructor() { member_flags::CONSTRUCTOR } else { member_flags::METHOD };
    let sensitivity = if method.has_hint(Hints::CALLER_SENSITIVE) { member_flags::CALLER_SENSITIVE } else { 0 };
    describe(thread, member, &holder, kind, i32::from(method.flags().bits()) | sort | sensitivity);
    handles::set_member_method(member, target);
}

pub(super) fn set_field(thread: &Thread, member: Handle, target: FieldRef, is_setter: bool) {
    let kind = match (is_setter, target.is_static()) {
        (false, false) => GetField,
        (false, true) => GetStatic,
        (true, false) => PutField,
        (true, true) => PutStatic,
    };
    let trust = if target.is_trusted_final() { member_flags::TRUSTED_FINAL } else { 0 };
    describe(thread, member, &target.holder, kind, i32::from(target.flags().bits()) | member_flags::FIELD | trust);
    member.set(&MEMBER_FIELD, target.address());
}

/// From a `Field`, `Method` or `Constructor`. The library sees to signature-polymorphic methods itself.
pub(super) fn init(thread: &Thread, _: usize, member: Handle, reflected: Handle) -> JavaResult<()> {
    if class::FIELD.is(&reflected.class()) {
        set_field(thread, member, members::field_of(thread, reflected), false);
        return Ok(());
    }
    let method = members::method_of(thread, reflected);
    if handles::polymorphic_method(&method.holder, method.name()) != Some(method) {
        method.holder.link(thread)?;
        set_method(thread, member, method, Some(method.holder));
    }
    Ok(())
}

/// Fills in whichever of the class, the name and the type is missing. The type is given as a descriptor.
pub(super) fn expand(thread: &Thread, _: usize, member: Handle) -> JavaResult<()> {
    let (method, target_field) = (handles::member_method(member), target_field(member));
    let (holder, name, descriptor) = match (&method, &target_field) {
        (Some(method), _) => (method.holder, method.name(), method.descriptor()),
        (_, Some(field)) => (field.holder, field.name(), &field.info.descriptor),
        _ => return Err(thread.throw(&error::INTERNAL, "nothing to expand")),
    };
    let parts = [
        (&field::MEMBER_HOLDER, holder.java_class(thread)),
        (&field::MEMBER_SIMPLE_NAME, strings::new_interned(thread, name)?),
        (&field::MEMBER_TYPE, strings::new(thread, descriptor)?),
    ];
    for (part, value) in parts {
        if member.get_reference(thread, part).is_none() {
            member.set_reference(thread, part, value);
        }
    }
    Ok(())
}

fn resolved_field(thread: &Thread, member: Handle) -> JavaResult<FieldRef> {
    target_field(member).ok_or_else(|| thread.throw(&error::INTERNAL, "the member is not a resolved field"))
}

pub(super) fn field_offset(thread: &Thread, _: usize, member: Handle) -> JavaResult<i64> {
    Ok(resolved_field(thread, member)?.offset.into())
}

pub(super) fn static_field_base(thread: &Thread, _: usize, member: Handle) -> JavaResult<ClassRef> {
    Ok(resolved_field(thread, member)?.holder)
}

/// For the library's assertions: a field's offset and class, or a method's index (negative if it is called directly)
/// and the member itself.
pub(super) fn dispatch_info(thread: &Thread, _: usize, member: Handle) -> JavaResult<Handle> {
    let dispatches = matches!(kind_of(member), Some(InvokeVirtual | InvokeInterface));
    let (index, target) = match target_field(member) {
        Some(field) => (i64::from(field.offset), field.holder.java_class(thread)),
        None if dispatches => (handles::member_method(member).map_or(-1, |method| method.index.into()), member),
        None => (-1, member),
    };
    allocate::array_of(thread, &OBJECT, [boxing::wrap(thread, BasicType::Long, index.into())?, Some(target)], Ok)
}
