//! Loadable constants (JVMS 5.1): what `ldc` pushes, and what bootstrap methods are given.

use vm_classfile::{Constant, Kind, MemberTag, ReferenceKind, descriptor};

use super::{access, dynamic, members, select};
use crate::library::{class, error, method};
use crate::memory::{allocate, strings};
use crate::metadata::Version;
use crate::metadata::pool_cache::Resolved;
use crate::{Class, Handle, JavaResult, Thread, Value};

/// A constant that is resolved.
#[derive(Clone, Copy)]
pub(crate) enum Loaded {
    Bits(u64, Kind),
    /// The address of a root slot, which may hold null.
    Slot(u32),
}

pub fn load(thread: &Thread, version: &Version, index: u16) -> JavaResult<Value> {
    // SAFETY: the bits of a primitive are no reference, and a slot lives as long as its class.
    Ok(unsafe {
        match resolve(thread, version, index)? {
            Loaded::Bits(bits, kind) => Value::from_bits(thread, Some(kind), bits),
            Loaded::Slot(slot) => thread.resolve_reference(slot as usize).into(),
        }
    })
}

pub(crate) fn resolve(thread: &Thread, version: &Version, index: u16) -> JavaResult<Loaded> {
    let (class, pool) = (&*version.holder, &version.file.pool);
    let not_loadable = || thread.throw(&error::VERIFY, format!("Constant {index} of class {class} cannot be loaded"));
    let kind = pool.loadable_kind(index).ok_or_else(not_loadable)?;
    let primitive = |value: Value| Ok(Loaded::Bits(value.bits(), kind));
    let object = |object: Handle| Resolved::Object(class.owner.root(Some(object.object())));
    let utf8 = |index: u16| pool.utf8(index).expect("the parser checked the index");
    let resolved = match *pool.get(index).expect("the constant is loadable") {
        Constant::Integer(value) => return primitive(value.into()),
        Constant::Float(value) => return primitive(value.into()),
        Constant::Long(value) => return primitive(value.into()),
        Constant::Double(value) => return primitive(value.into()),
        Constant::Class { .. } => return Ok(Loaded::Slot(version.resolve_class(thread, index)?.mirror_slot)),
        Constant::String { utf8: text } => {
            version.resolve_once(thread, index, || strings::new_interned(thread, utf8(text)).map(object))?
        }
        Constant::MethodType { descriptor } => {
            version.resolve_once(thread, index, || method_type(thread, class, utf8(descriptor)).map(object))?
        }
        Constant::MethodHandle { kind, member } => {
            version.resolve_once(thread, index, || method_handle(thread, version, kind, member).map(object))?
        }
        _ => version.resolve_once(thread, index, || dynamic::compute_constant(thread, version, index))?,
    };
    match resolved {
        Resolved::Object(root) => Ok(Loaded::Slot(root.address())),
        Resolved::Bits(bits) => Ok(Loaded::Bits(*bits, kind)),
        _ => unreachable!("a loadable constant resolves to a value"),
    }
}

/// The `Class` for a field descriptor, as `accessor` sees it and may use it.
pub(super) fn accessible_type(thread: &Thread, accessor: &Class, field_descriptor: &str) -> JavaResult<Handle> {
    let class = accessor.resolve_type(thread, field_descriptor)?;
    access::check_class(thread, accessor, &class)?;
    Ok(class.java_class(thread))
}

/// The `MethodType` for a descriptor, as `accessor` sees it (JVMS 5.4.3.5).
pub fn method_type(thread: &Thread, accessor: &Class, method_descriptor: &str) -> JavaResult<Handle> {
    thread.require_java()?;
    let parameters: Vec<&str> = descriptor::parameters(method_descriptor).collect();
    let parameters = allocate::array_of(thread, &class::CLASS, parameters, |text| {
        accessible_type(thread, accessor, text).map(Some)
    })?;
    let result = accessible_type(thread, accessor, descriptor::result(method_descriptor))?;
    thread.non_null(method::FIND_METHOD_TYPE.call(thread, &[result.into(), parameters.into()])?.reference())
}

/// The member is resolved before the types in its descriptor (JVMS 5.4.3.5). The library resolves it again, but would
/// turn some of the errors into an `IllegalAccessError`.
fn method_handle(thread: &Thread, version: &Version, kind: ReferenceKind, member: u16) -> JavaResult<Handle> {
    thread.require_java()?;
    let class = &*version.holder;
    let (reference, named) = version.member_at(thread, member)?;
    let member_type = match reference.tag {
        MemberTag::Field => {
            version.resolve_field(thread, member)?;
            class.resolve_type(thread, reference.descriptor)?.java_class(thread)
        }
        tag if (tag == MemberTag::InterfaceMethod) != named.is_interface() => {
            let (name, descriptor) = (reference.name, reference.descriptor);
            let message =
                format!("Inconsistent constant pool data in classfile for class {named}. Method '{name}{descriptor}'");
            return Err(thread.throw(&error::INCOMPATIBLE_CLASS_CHANGE, message));
        }
        _ => {
            let method = version.resolve_method(thread, member)?;
            members::check_staticness(thread, method, kind == ReferenceKind::InvokeStatic)?;
            if kind == ReferenceKind::InvokeSpecial {
                select::select_for_special_handle(thread, Some(class), &named, method)?;
            }
            method_type(thread, class, reference.descriptor)?
        }
    };
    let name = strings::new_interned(thread, reference.name)?;
    let (caller, holder) = (class.java_class(thread), named.java_class(thread));
    let arguments = [caller.into(), Value::Int(kind as i32), holder.into(), name.into(), member_type.into()];
    thread.non_null(method::LINK_HANDLE_CONSTANT.call(thread, &arguments)?.reference())
}
