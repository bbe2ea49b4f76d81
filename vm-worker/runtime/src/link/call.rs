//! Links an `invoke` instruction, for the interpreter and the compiler alike.

use vm_classfile::Bci;
use vm_classfile::bytecode::InvokeKind;
use vm_compiler::vm::Dispatch;

use super::{dynamic, handles, members, select};
use crate::library::error;
use crate::metadata::Behaviour;
use crate::metadata::pool_cache::Resolved;
use crate::{Class, ClassRef, JavaResult, Method, MethodRef, Root, Thread, Thrown};

#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub method: MethodRef,
    pub dispatch: Dispatch,
    pub named_class: ClassRef,
    /// An interface that the receiver must implement, where neither the verifier nor the dispatch sees to that.
    pub receiver_check: Option<ClassRef>,
    /// The root slot of a last argument.
    pub appendix: Option<u32>,
    /// The first argument must not be null.
    pub has_receiver: bool,
    is_special: bool,
}

impl Call {
    #[cold]
    pub fn failed_receiver_check(&self, thread: &Thread, receiver: &Class) -> Thrown {
        let interface = self.receiver_check.expect("there is a check");
        if !self.is_special {
            return select::not_implemented(thread, receiver, &interface);
        }
        let message =
            format!("Receiver class {receiver} must be the current class or a subtype of interface {interface}");
        thread.throw(&error::ILLEGAL_ACCESS, message)
    }
}

impl Method {
    pub(crate) fn dispatch(&self) -> Dispatch {
        let offset = self.dispatch_offset as i32;
        match self.is_statically_bound() {
            true => Dispatch::Direct,
            false if self.holder.is_interface() => Dispatch::Interface { cache_offset: offset },
            false => Dispatch::Virtual { offset },
        }
    }
}

/// It does not initialize the holder of a static method.
pub(crate) fn link(thread: &Thread, caller: MethodRef, bci: Bci, kind: InvokeKind, index: u16) -> JavaResult<Call> {
    let direct = |method: MethodRef, appendix| Call {
        method,
        dispatch: Dispatch::Direct,
        named_class: method.holder,
        receiver_check: None,
        appendix,
        has_receiver: kind.has_receiver(),
        is_special: kind == InvokeKind::Special,
    };
    if kind == InvokeKind::Dynamic {
        return dynamic::call_site(thread, caller, bci, index).map(|(method, appendix)| direct(method, appendix));
    }
    let (class, version) = (caller.holder, caller.version);
    let (reference, named_class) = version.member_at(thread, index)?;
    let resolved = version.resolve_once(thread, index, || {
        let method = version.resolve_method(thread, index)?;
        let is_native = method.behaviour == Behaviour::Native;
        if is_native && handles::polymorphic_method(&method.holder, method.name()) == Some(method) {
            return dynamic::polymorphic_call(thread, &class, method, reference.descriptor);
        }
        Ok(Resolved::Method(method))
    })?;
    let method = match resolved {
        Resolved::Adapter(method, appendix) => return Ok(direct(*method, appendix.as_ref().map(Root::address))),
        Resolved::Method(method) => method.newest(),
        _ => unreachable!("a method reference resolves to a method"),
    };
    members::check_staticness(thread, method, kind == InvokeKind::Static)?;
    let call = Call { named_class, ..direct(method, None) };
    Ok(match kind {
        InvokeKind::Special => Call {
            method: select::select_special(thread, &class, &named_class, method)?,
            receiver_check: Some(class).filter(|class| class.is_interface() && !method.is_constructor()),
            ..call
        },
        InvokeKind::Virtual => Call { dispatch: method.dispatch(), ..call },
        InvokeKind::Interface => {
            let is_implied = named_class == method.holder && !method.is_statically_bound();
            Call { dispatch: method.dispatch(), receiver_check: (!is_implied).then_some(named_class), ..call }
        }
        _ => call,
    })
}
