//! What the library links for the VM: dynamic call sites and constants (JVMS 5.4.3.6), and calls of method handles.

use vm_classfile::{BasicType, Bci, Constant, ReferenceKind, descriptor};

use super::constants::{accessible_type, method_type};
use super::{constants, handles, pool};
use crate::library::{class, error, method};
use crate::memory::{allocate, boxing, strings};
use crate::metadata::Version;
use crate::metadata::pool_cache::Resolved;
use crate::{Class, Handle, JavaResult, MethodRef, Root, Thread, Thrown, Value};

/// The method to call, and the root slot of the argument to add.
pub(super) type Adapter = (MethodRef, Option<u32>);

pub(super) fn call_site(thread: &Thread, caller: MethodRef, bci: Bci, index: u16) -> JavaResult<Adapter> {
    let (class, key) = (caller.holder, (caller, bci));
    let sites = &caller.version.pool_cache.call_sites;
    if !sites.lock().contains_key(&key) {
        thread.require_java()?;
        let linked = thread.scope(|| link_call_site(thread, &caller.version, index).map_err(|_| wrap_failure(thread)));
        let (resolved, thrown) = match linked {
            Ok(adapter) => (adapter, None),
            Err(thrown) => match Resolved::from_failure(thread, &class) {
                Some(failure) => (failure, Some(thrown)),
                None => return Err(thrown),
            },
        };
        // Threads may race to link a site: all get the first one's result.
        if let std::collections::hash_map::Entry::Vacant(entry) = sites.lock().entry(key) {
            entry.insert(resolved);
            thrown.map_or(Ok(()), Err)?;
        }
        thread.stack.pending_exception.set(None);
    }
    let outcome = match &sites.lock()[&key] {
        Resolved::Adapter(method, appendix) => Ok((*method, appendix.as_ref().map(Root::address))),
        Resolved::Failed(error) => Err(error.get(thread).expect("the root holds the error")),
        _ => unreachable!("a call site resolves to an adapter"),
    };
    outcome.map_err(|error| pool::throw_again(thread, error))
}

fn link_call_site(thread: &Thread, version: &Version, index: u16) -> JavaResult<Resolved> {
    let class = &*version.holder;
    let arguments = bootstrap_arguments(thread, version, index, |text| method_type(thread, class, text))?;
    adapter(thread, class, |appendix| {
        method::LINK_CALL_SITE.call(thread, &[&arguments[..], &[appendix.into()]].concat())
    })
}

/// Links a call of a signature-polymorphic method that is not an intrinsic.
pub(super) fn polymorphic_call(
    thread: &Thread,
    caller: &Class,
    method: MethodRef,
    descriptor: &str,
) -> JavaResult<Resolved> {
    let call_type = method_type(thread, caller, descriptor)?;
    let name = strings::new_interned(thread, method.name())?;
    let (class, caller, holder) = (caller, caller.java_class(thread), method.holder.java_class(thread));
    let kind = Value::Int(ReferenceKind::InvokeVirtual as i32);
    adapter(thread, class, |appendix| {
        let arguments = [caller.into(), kind, holder.into(), name.into(), call_type.into(), appendix.into()];
        method::LINK_METHOD.call(thread, &arguments)
    })
}

/// `link` returns a `MemberName`, and leaves the appendix in the array that it is given.
fn adapter(thread: &Thread, caller: &Class, link: impl FnOnce(Handle) -> JavaResult<Value>) -> JavaResult<Resolved> {
    let appendix = allocate::array(thread, &*class::OBJECT.array_class(thread)?, 1)?;
    let member = thread.non_null(link(appendix)?.reference())?;
    let method = handles::member_method(member).expect("the library resolves an adapter");
    method.holder.initialize(thread)?;
    caller.owner.keep(&method.holder);
    Ok(Resolved::Adapter(
        method,
        appendix.element(thread, 0).reference().map(|object| caller.owner.root(Some(object.object()))),
    ))
}

pub(super) fn compute_constant(thread: &Thread, version: &Version, index: u16) -> JavaResult<Resolved> {
    let class = &*version.holder;
    thread.require_java()?;
    thread.check_stack()?;
    let compute = || {
        let arguments = bootstrap_arguments(thread, version, index, |text| accessible_type(thread, class, text))?;
        method::LINK_DYNAMIC_CONSTANT.call(thread, &arguments)
    };
    let value = compute().map_err(|_| wrap_failure(thread))?.reference();
    if constant_type(version, index) == Some(BasicType::Reference) {
        return Ok(Resolved::Object(class.owner.root(value.map(Handle::object))));
    }
    let (_, value) = thread.non_null(value.and_then(|boxed| boxing::unwrap(thread, boxed)))?;
    Ok(Resolved::Bits(value.bits()))
}

fn constant_type(version: &Version, index: u16) -> Option<BasicType> {
    descriptor::basic_type(version.file.pool.name_and_type_of(index)?.1)
}

/// The caller, the index if the library takes it, the bootstrap method, the name, the type and the static arguments.
fn bootstrap_arguments(
    thread: &Thread,
    version: &Version,
    index: u16,
    resolve_type: impl FnOnce(&str) -> JavaResult<Handle>,
) -> JavaResult<Vec<Value>> {
    let (class, pool) = (version.holder, &version.file.pool);
    let (Some(Constant::Dynamic { bootstrap, .. } | Constant::InvokeDynamic { bootstrap, .. }), Some((name, text))) =
        (pool.get(index), pool.name_and_type_of(index))
    else {
        return Err(thread.throw(&error::VERIFY, format!("Constant {index} of class {class} is not dynamic")));
    };
    let bootstrap = &version.file.bootstrap_methods[usize::from(*bootstrap)];
    let handle = constants::load(thread, version, bootstrap.handle)?;
    let (name, resolved_type) = (strings::new_interned(thread, name)?, resolve_type(text)?);
    let statics =
        allocate::array_of(thread, &class::OBJECT, &*bootstrap.arguments, |&index| boxed(thread, version, index))?;
    // The library takes one argument bare, unless it could be mistaken for a list.
    let statics = match statics.references(thread)[..] {
        [] => None,
        [Some(only)] if !only.class().is_array() => Some(only),
        _ => Some(statics),
    };
    let caller = class.java_class(thread);
    let mut arguments = vec![caller.into(), handle, name.into(), resolved_type.into(), statics.into()];
    if descriptor::parameters(method::LINK_CALL_SITE.descriptor()).any(|parameter| parameter == "I") {
        arguments.insert(1, Value::Int(index.into()));
    }
    Ok(arguments)
}

fn boxed(thread: &Thread, version: &Version, index: u16) -> JavaResult<Option<Handle>> {
    let value = constants::load(thread, version, index)?;
    let plain_type = match value {
        Value::Int(_) => BasicType::Int,
        Value::Long(_) => BasicType::Long,
        Value::Float(_) => BasicType::Float,
        Value::Double(_) => BasicType::Double,
        _ => BasicType::Reference,
    };
    boxing::wrap(thread, constant_type(version, index).unwrap_or(plain_type), value)
}

/// An `Error` passes as it is.
fn wrap_failure(thread: &Thread) -> Thrown {
    let cause = thread.take_exception().expect("linking has thrown");
    if error::ERROR.is_supertype_of(&cause.class()) {
        return thread.throw_object(cause);
    }
    thread.throw_with_cause(&error::BOOTSTRAP_METHOD, "bootstrap method initialization exception", Some(cause))
}
