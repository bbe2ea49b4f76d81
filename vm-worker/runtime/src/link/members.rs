//! Finds the field or method that a reference names (JVMS 5.4.3.2 to 5.4.3.4).

use vm_classfile::{AccessFlags, descriptor};

use super::{access, handles};
use crate::class::describe;
use crate::library::{class, error};
use crate::metadata::Behaviour;
use crate::metadata::method::signature_text;
use crate::{Class, FieldRef, JavaResult, MethodRef, Thread, Thrown, process};

/// A symbolic reference whose class is resolved.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub class: &'a Class,
    pub name: &'a str,
    pub descriptor: &'a str,
}

impl Member<'_> {
    /// In the words of the library's own HotSpot.
    fn missing_field_text(&self) -> String {
        let Member { class, name, descriptor } = *self;
        if process::jdk().release() < 21 {
            return name.into();
        }
        format!("Class {class} does not have member field '{} {name}'", descriptor::java_name(descriptor))
    }

    fn method_text(&self) -> String {
        format!("'{}'", signature_text(&format!("{}.", self.class), self.name, self.descriptor))
    }
}

/// With no access check.
pub fn find_field(class: &Class, name: &str, descriptor: &str) -> Option<FieldRef> {
    let mut supertypes = class.interfaces.iter().chain(&class.superclass);
    class.declared_field(name, descriptor).or_else(|| supertypes.find_map(|class| find_field(class, name, descriptor)))
}

/// With no access check. It does not find signature-polymorphic methods.
pub fn find_method(class: &Class, name: &str, descriptor: &str) -> Option<MethodRef> {
    let is_inherited = |method: &MethodRef| {
        !class.is_interface() || method.holder.is_interface() || (method.flags().is_public() && !method.is_static())
    };
    let declared = class.ancestry().find_map(|class| class.declared_method(name, descriptor));
    declared.filter(is_inherited).or_else(|| {
        let candidates = maximally_specific(class, name, descriptor);
        candidates.iter().find(|method| method.behaviour != Behaviour::Abstract).or(candidates.first()).copied()
    })
}

/// The superinterface methods that no other one overrides.
pub(super) fn maximally_specific(class: &Class, name: &str, descriptor: &str) -> Vec<MethodRef> {
    let candidates: Vec<MethodRef> = (class.all_interfaces())
        .filter_map(|interface| interface.declared_method(name, descriptor))
        .filter(|method| !method.flags().intersects(AccessFlags::STATIC | AccessFlags::PRIVATE))
        .collect();
    let is_overridden = |method: MethodRef| {
        candidates.iter().any(|&other| other != method && other.holder.is_subtype_of(&method.holder))
    };
    candidates.iter().copied().filter(|&method| !is_overridden(method)).collect()
}

/// With no accessor there is no access check.
pub fn resolve_field(thread: &Thread, accessor: Option<&Class>, member: Member) -> JavaResult<FieldRef> {
    let field = find_field(member.class, member.name, member.descriptor);
    let field = field.ok_or_else(|| thread.throw(&error::NO_SUCH_FIELD, member.missing_field_text()))?;
    match accessor {
        Some(accessor) if !access::can_access_member(thread, accessor, member.class, &field.holder, field.flags())? => {
            Err(denied(thread, accessor, &field.holder, field.flags(), &format!("field {field}")))
        }
        _ => Ok(field),
    }
}

/// `names_interface` is whether the reference is an InterfaceMethodref. With no accessor there is no access check.
///
/// For `invokeBasic` and the `linkTo` methods the result is an intrinsic with the reference's erased signature. For the
/// other signature-polymorphic methods it is the declared method.
pub fn resolve_method(
    thread: &Thread,
    accessor: Option<&Class>,
    member: Member,
    names_interface: bool,
) -> JavaResult<MethodRef> {
    let Member { class, name, descriptor } = member;
    if class.is_interface() != names_interface {
        let (found, expected) = if names_interface { ("class", "interface") } else { ("interface", "class") };
        let message = format!("Found {found} {class}, but {expected} was expected");
        return Err(thread.throw(&error::INCOMPATIBLE_CLASS_CHANGE, message));
    }
    // A subclass of `VarHandle` has ordinary methods with the names of the polymorphic ones.
    let exact = find_method(class, name, descriptor);
    let polymorphic = handles::polymorphic_method(class, name).filter(|&method| exact.is_none_or(|m| m == method));
    let method = (polymorphic.or(exact))
        .filter(|method| !method.is_constructor() || method.holder == class.to_ref())
        .ok_or_else(|| thread.throw(&error::NO_SUCH_METHOD, member.method_text()))?;
    let is_array_clone = class.is_array() && name == "clone" && class::OBJECT.is(&method.holder);
    if let Some(accessor) = accessor
        && !is_array_clone
        && !access::can_access_member(thread, accessor, class, &method.holder, method.flags())?
    {
        return Err(denied(thread, accessor, &method.holder, method.flags(), &format!("method '{method}'")));
    }
    Ok(polymorphic.and_then(|declared| handles::intrinsic(declared, descriptor)).unwrap_or(method))
}

fn denied(thread: &Thread, accessor: &Class, holder: &Class, flags: AccessFlags, member: &str) -> Thrown {
    let words =
        [(flags.is_abstract(), "abstract "), (flags.is_protected(), "protected "), (flags.is_private(), "private ")];
    let modifiers: String = words.iter().filter(|(applies, _)| *applies).map(|(_, word)| *word).collect();
    let homes = describe::homes(thread, accessor, holder);
    let mut message = format!("class {accessor} tried to access {modifiers}{member} ({homes})");
    if flags.is_private() {
        for class in [accessor, holder].into_iter() {
            match class.nest_complaint(thread) {
                Ok(complaint) => message.extend(complaint.map(|complaint| format!(", ({complaint})"))),
                Err(thrown) => return thrown,
            }
        }
    }
    thread.throw(&error::ILLEGAL_ACCESS, message)
}

/// The check that an instruction or a handle's kind makes on a resolved method.
pub fn check_staticness(thread: &Thread, method: MethodRef, wants_static: bool) -> JavaResult<()> {
    let message = match (wants_static, method.is_static()) {
        (true, false) => format!("Expected static method '{method}'"),
        (false, true) if method.holder.is_interface() => format!("Expected instance not static method '{method}'"),
        (false, true) => format!("Expecting non-static method '{method}'"),
        _ => return Ok(()),
    };
    Err(thread.throw(&error::INCOMPATIBLE_CLASS_CHANGE, message))
}

/// Likewise for a field.
pub(crate) fn check_field_staticness(thread: &Thread, field: FieldRef, wants_static: bool) -> JavaResult<()> {
    if field.is_static() == wants_static {
        return Ok(());
    }
    let expected = if wants_static { "static" } else { "non-static" };
    Err(thread.throw(&error::INCOMPATIBLE_CLASS_CHANGE, format!("Expected {expected} field {field}")))
}
