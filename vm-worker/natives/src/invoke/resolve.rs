//! Resolves a `MemberName` as the instruction of its kind would resolve a reference (JVMS 5.4.3.5).

use vm_classfile::ReferenceKind::{self, *};
use vm_runtime::library::class::OBJECT;
use vm_runtime::library::error;
use vm_runtime::library::reflection::{PUBLIC_LOOKUP_MODE, class, field};
use vm_runtime::link::members::Member;
use vm_runtime::link::{agreement, handles, members, select};
use vm_runtime::memory::strings;
use vm_runtime::{Class, ClassRef, Handle, JavaResult, Thread};

use super::member;

/// A speculative request gets null instead of the error.
pub(super) fn resolve(
    thread: &Thread,
    _: usize,
    member: Handle,
    caller: Option<ClassRef>,
    lookup_mode: i32,
    is_speculative: bool,
) -> JavaResult<Option<Handle>> {
    if handles::member_method(member).is_some() || member::target_field(member).is_some() {
        return Ok(Some(member));
    }
    let parts = [&field::MEMBER_HOLDER, &field::MEMBER_SIMPLE_NAME, &field::MEMBER_TYPE];
    let ([Some(named), Some(name), Some(member_type)], Some(kind)) =
        (parts.map(|part| member.get_reference(thread, part)), member::kind_of(member))
    else {
        return Err(thread.throw(&error::ILLEGAL_ARGUMENT, "nothing to resolve"));
    };
    let named = Some(named.mirrored_class()).filter(|class| !class.is_array()).unwrap_or(OBJECT.to_ref());
    named.link(thread)?;
    let (name, descriptor) = (strings::to_text(thread, name), descriptor_of(thread, member_type)?);
    let reference = Member { class: &named, name: &name, descriptor: &descriptor };
    // Most speculation fails, and an error costs a stack trace.
    if is_speculative && is_absent(reference, kind) {
        return Ok(None);
    }
    let constrained = if lookup_mode & PUBLIC_LOOKUP_MODE == 0 { caller } else { None };
    match bind(thread, member, reference, kind, caller.as_deref(), constrained.as_deref()) {
        Err(_) if is_speculative && thread.catch(&error::LINKAGE).is_some() => Ok(None),
        outcome => outcome.map(|()| Some(member)),
    }
}

/// Of a `MethodType`, a `Class`, or a `String` that holds a descriptor.
fn descriptor_of(thread: &Thread, member_type: Handle) -> JavaResult<String> {
    if let Some(class) = Class::mirrored_by(member_type.object()) {
        return Ok(class.descriptor());
    }
    if !class::METHOD_TYPE.is(&member_type.class()) {
        return Ok(strings::to_text(thread, member_type));
    }
    let part = |field| thread.non_null(member_type.get_reference(thread, field));
    let parameters = part(&field::TYPE_PARAMETERS)?.references(thread).into_iter().flatten();
    let parameters: String = parameters.map(|mirror| mirror.mirrored_class().descriptor()).collect();
    Ok(format!("({parameters}){}", part(&field::TYPE_RESULT)?.mirrored_class().descriptor()))
}

fn is_field(kind: ReferenceKind) -> bool {
    matches!(kind, GetField | GetStatic | PutField | PutStatic)
}

fn is_absent(Member { class, name, descriptor }: Member, kind: ReferenceKind) -> bool {
    !is_field(kind)
        && members::find_method(class, name, descriptor).is_none()
        && handles::polymorphic_method(class, name).is_none()
}

/// The loader of `constrained` must agree with the member's on the member's types.
fn bind(
    thread: &Thread,
    member: Handle,
    reference: Member,
    kind: ReferenceKind,
    caller: Option<&Class>,
    constrained: Option<&Class>,
) -> JavaResult<()> {
    // The library checks access to a field, and whether it is static.
    if is_field(kind) {
        let field = members::resolve_field(thread, None, reference)?;
        constrained.map_or(Ok(()), |class| agreement::check_field(thread, class, &field))?;
        member::set_field(thread, member, field, matches!(kind, PutField | PutStatic));
        return Ok(());
    }
    let names_interface = kind == InvokeInterface || (kind != InvokeVirtual && reference.class.is_interface());
    let method = members::resolve_method(thread, caller, reference, names_interface)?;
    // A call of `invokeExact` or its like needs an appendix, for which a member has no room.
    if method.name() == "<clinit>" || handles::polymorphic_method(&method.holder, method.name()) == Some(method) {
        return Err(thread.throw(&error::NO_SUCH_METHOD, "method resolution failed"));
    }
    constrained.map_or(Ok(()), |class| agreement::check_method(thread, class, &method))?;
    members::check_staticness(thread, method, kind == InvokeStatic)?;
    match kind {
        InvokeSpecial => {
            let selected = select::select_for_special_handle(thread, caller, reference.class, method)?;
            member::set_method(thread, member, selected, None);
        }
        _ => member::set_method(thread, member, method, Some(reference.class.to_ref())),
    }
    Ok(())
}
