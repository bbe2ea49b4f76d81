//! The VM's part of method handles: signature-polymorphic methods (JVMS 2.9.3), their intrinsics, and call sites.

use std::sync::LazyLock;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use vm_classfile::{AccessFlags, Hints, MethodInfo, Signature, descriptor};

use crate::library::foreign::LINK_TO_NATIVE;
use crate::library::{class, field};
use crate::metadata::{Behaviour, Intrinsic};
use crate::{Class, Handle, Meta, Method, MethodRef};

/// By the declared method and the erased descriptor.
static SYNTHETIC: LazyLock<Mutex<FxHashMap<(MethodRef, String), MethodRef>>> = LazyLock::new(Mutex::default);

/// The signature-polymorphic method of this name, if the class has one.
pub fn polymorphic_method(class: &Class, name: &str) -> Option<MethodRef> {
    let holder = class.ancestry().find(|class| class::METHOD_HANDLE.is(class) || class::VAR_HANDLE.is(class))?;
    let is_polymorphic = |method: &MethodRef| method.flags().contains(AccessFlags::NATIVE | AccessFlags::VARARGS);
    holder.methods.iter().copied().find(|method| method.name() == name && is_polymorphic(method))
}

/// The intrinsic for a call of `declared` with this descriptor; `None` if the library links such calls itself.
pub(super) fn intrinsic(declared: MethodRef, call_descriptor: &str) -> Option<MethodRef> {
    let behaviour = match declared.name().as_str() {
        "invokeBasic" => Behaviour::Intrinsic(Intrinsic::InvokeBasic),
        "linkToStatic" | "linkToSpecial" => Behaviour::Intrinsic(Intrinsic::LinkToDirect),
        "linkToVirtual" | "linkToInterface" => Behaviour::Intrinsic(Intrinsic::LinkToSelected),
        LINK_TO_NATIVE => Behaviour::Native,
        _ => return None,
    };
    let erase = |text: &str| match text.as_bytes()[0] {
        b'L' | b'[' => "Ljava/lang/Object;",
        b'J' => "J",
        b'F' => "F",
        b'D' => "D",
        b'V' => "V",
        _ => "I",
    };
    let parameters: String = descriptor::parameters(call_descriptor).map(erase).collect();
    Some(synthetic(declared, format!("({parameters}){}", erase(descriptor::result(call_descriptor))), behaviour))
}

/// A method that is called directly, and runs what its receiver selects for `method`.
///
/// `linkToVirtual` needs a slot in the virtual table, which an interface's method lacks even where a class inherits it.
/// A `MemberName` for such a method holds this instead, as `REF_invokeSpecial`.
pub fn forwarder(method: MethodRef) -> MethodRef {
    synthetic(method, method.descriptor().to_string(), Behaviour::Intrinsic(Intrinsic::Forward(method)))
}

fn synthetic(model: MethodRef, method_descriptor: String, behaviour: Behaviour) -> MethodRef {
    *SYNTHETIC.lock().entry((model, method_descriptor)).or_insert_with_key(|(_, text)| {
        let info = MethodInfo {
            flags: (model.flags() | AccessFlags::NATIVE) - AccessFlags::VARARGS - AccessFlags::ABSTRACT,
            name: model.name().clone(),
            descriptor: text.as_str().into(),
            signature: Signature::parse(text).expect("the descriptor is well formed"),
            hints: Hints::HIDDEN,
            code: None,
            exceptions: Box::default(),
            parameters: None,
            generic_signature: None,
            annotations: Default::default(),
        };
        let method = Method::new(model.holder, model.version, model.index, model.holder.file.version.major, info);
        Method { behaviour, ..method }.move_into(&model.holder.owner)
    })
}

pub(crate) fn forget_dead() {
    SYNTHETIC.lock().retain(|(model, _), _| model.holder.owner.is_alive());
}

/// The method of a `MemberName`, once that is resolved.
pub fn member_method(member: Handle) -> Option<MethodRef> {
    // SAFETY: only `set_member_method` sets the field.
    unsafe { Meta::from_address(member.get(&field::MEMBER_METHOD)) }
}

/// The method's holder must be linked. With `REF_invokeVirtual` it must be a class and with `REF_invokeInterface` an
/// interface, and in both cases the method must not be statically bound.
pub fn set_member_method(member: Handle, method: MethodRef) {
    member.set(&field::MEMBER_METHOD, method.address());
}
