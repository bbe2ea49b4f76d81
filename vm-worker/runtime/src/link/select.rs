//! Picks the method that a call runs (JVMS 5.4.6, and 6.5 for `invokespecial`).

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use vm_classfile::bytecode::{Instruction, InvokeKind};
use vm_classfile::{AccessFlags, bytecode};

use super::members::{find_method, maximally_specific};
use crate::class::describe;
use crate::library::error;
use crate::metadata::Behaviour;
use crate::metadata::method::signature_text;
use crate::stack::JavaFrame;
use crate::{Class, JavaResult, Meta, MethodRef, Thread, Thrown, stack};

enum Failure {
    NotImplemented,
    NotPublic(MethodRef),
    Missing,
    Conflict(MethodRef, MethodRef),
}

impl Class {
    #[inline]
    fn cache_slot(&self, interface_method: MethodRef) -> &AtomicU64 {
        let first = std::mem::offset_of!(Class, interface_cache);
        let slot = (interface_method.dispatch_offset as usize).wrapping_sub(first) / size_of::<u64>();
        &self.interface_cache[slot % self.interface_cache.len()]
    }

    #[inline]
    pub(crate) fn cached_selection(&self, interface_method: MethodRef) -> Option<MethodRef> {
        let entry = self.cache_slot(interface_method).load(Relaxed);
        // SAFETY: the high half of an entry that is in use is a method's address.
        (entry as u32 == interface_method.address()).then(|| unsafe { Meta::at((entry >> 32) as u32) })
    }
}

/// What a virtual or interface call runs for a receiver of this class. It may be abstract, and then throws when called.
pub fn select(thread: &Thread, receiver: &Class, method: MethodRef) -> JavaResult<MethodRef> {
    match search(receiver, method) {
        // Only `invokeinterface` demands a public method. The caches serve both instructions, so this stays out of them.
        Err(Failure::NotPublic(found)) if pending_call(thread) == Some((InvokeKind::Virtual, method)) => Ok(found),
        selected => selected.map_err(|failure| throw(thread, receiver, method, failure)),
    }
}

/// Like [`select`], for a call that names a class, though no instruction shows it.
pub(crate) fn select_virtual(thread: &Thread, receiver: &Class, method: MethodRef) -> JavaResult<MethodRef> {
    match search(receiver, method) {
        Ok(found) | Err(Failure::NotPublic(found)) => Ok(found),
        Err(failure) => Err(throw(thread, receiver, method, failure)),
    }
}

/// `None` where [`select`] may throw. There is no safepoint.
pub(crate) fn try_select(receiver: &Class, method: MethodRef) -> Option<MethodRef> {
    search(receiver, method).ok()
}

fn search(receiver: &Class, method: MethodRef) -> Result<MethodRef, Failure> {
    if !receiver.is_subtype_of(&method.holder) {
        return Err(Failure::NotImplemented);
    }
    if method.dispatch_offset == 0 {
        return Ok(method);
    }
    if !method.holder.is_interface() {
        // SAFETY: the receiver is a subclass of the holder.
        return Ok(unsafe { receiver.virtual_method(method.dispatch_offset) });
    }
    let known = receiver.cached_selection(method).or_else(|| receiver.selections.read().get(&method).copied());
    let selected = known.map_or_else(|| search_implementation(receiver, method), Ok)?;
    if known.is_none() {
        receiver.selections.write().insert(method, selected);
    }
    receiver.cache_slot(method).store(u64::from(selected.address()) << 32 | u64::from(method.address()), Relaxed);
    Ok(selected)
}

fn search_implementation(receiver: &Class, method: MethodRef) -> Result<MethodRef, Failure> {
    let overrides = |found: &MethodRef| !found.flags().intersects(AccessFlags::STATIC | AccessFlags::PRIVATE);
    let mut declared =
        receiver.ancestry().filter_map(|class| class.declared_method(method.name(), method.descriptor()));
    match declared.find(overrides) {
        Some(found) if found.flags().is_public() => Ok(found),
        Some(found) => Err(Failure::NotPublic(found)),
        None => default_method(receiver, method),
    }
}

fn default_method(class: &Class, method: MethodRef) -> Result<MethodRef, Failure> {
    let mut defaults = maximally_specific(class, method.name(), method.descriptor());
    defaults.retain(|candidate| candidate.behaviour != Behaviour::Abstract);
    match defaults[..] {
        [] => Err(Failure::Missing),
        [only] => Ok(only),
        [first, second, ..] => Err(Failure::Conflict(first, second)),
    }
}

/// What `invokespecial` in `caller` runs for a reference to `named` that resolved to `method`.
pub(super) fn select_special(
    thread: &Thread,
    caller: &Class,
    named: &Class,
    method: MethodRef,
) -> JavaResult<MethodRef> {
    let is_super_call = !named.is_interface() && caller.address() != named.address() && caller.is_subtype_of(named);
    let start = match caller.superclass {
        Some(superclass) if is_super_call => superclass,
        _ => named.to_ref(),
    };
    if method.is_constructor() || method.holder == start || matches!(method.behaviour, Behaviour::Intrinsic(_)) {
        return Ok(method);
    }
    let mut declared = start.ancestry().filter_map(|class| class.declared_method(method.name(), method.descriptor()));
    let found = declared.find(|found| !found.is_static() && (!start.is_interface() || found.flags().is_public()));
    found.map_or_else(|| default_method(&start, method), Ok).map_err(|failure| throw(thread, &start, method, failure))
}

/// What a method handle of kind `REF_invokeSpecial` runs. It makes now the checks that the instruction leaves for later.
pub fn select_for_special_handle(
    thread: &Thread,
    caller: Option<&Class>,
    named: &Class,
    method: MethodRef,
) -> JavaResult<MethodRef> {
    let is_direct = |caller: &Class| caller.address() == named.address() || caller.interfaces.contains(&named.to_ref());
    if let Some(caller) = caller.filter(|caller| named.is_interface() && !is_direct(caller)) {
        let place = if crate::process::jdk().release() < 25 { "in an indirect" } else { "not in a direct" };
        let message = format!("Interface method reference: '{method}', is {place} superinterface of {caller}");
        return Err(thread.throw(&error::INCOMPATIBLE_CLASS_CHANGE, message));
    }
    let selected = select_special(thread, caller.unwrap_or(named), named, method)?;
    if selected.behaviour == Behaviour::Abstract {
        return Err(thread.throw(&error::ABSTRACT_METHOD, format!("'{selected}'")));
    }
    Ok(selected)
}

fn throw(thread: &Thread, receiver: &Class, method: MethodRef, failure: Failure) -> Thrown {
    match failure {
        Failure::NotImplemented => not_implemented(thread, receiver, &method.holder),
        Failure::NotPublic(_) => {
            let signature = signature_text(&format!("{receiver}."), method.name(), method.descriptor());
            thread.throw(&error::ILLEGAL_ACCESS, format!("'{signature}'"))
        }
        Failure::Missing if hides_a_default(thread, receiver, method) => {
            let message = format!("Method {}.{}{} is abstract", receiver.name, method.name(), method.descriptor());
            thread.throw(&error::ABSTRACT_METHOD, message)
        }
        Failure::Missing => thread.throw(&error::ABSTRACT_METHOD, no_implementation(receiver, method)),
        Failure::Conflict(first, second) => {
            let (name, first, second) = (method.name(), &first.holder.name, &second.holder.name);
            let message = format!("Conflicting default methods: {first}.{name} {second}.{name}");
            thread.throw(&error::INCOMPATIBLE_CLASS_CHANGE, message)
        }
    }
}

pub(crate) fn not_implemented(thread: &Thread, receiver: &Class, interface: &Class) -> Thrown {
    let message = format!("Class {receiver} does not implement the requested interface {interface}");
    thread.throw(&error::INCOMPATIBLE_CLASS_CHANGE, message)
}

/// For a call from the thread's newest frame that has selected an abstract method.
pub(crate) fn abstract_method(thread: &Thread, receiver: &Class, selected: MethodRef) -> Thrown {
    let is_overridden =
        |method: &MethodRef| *method != selected && method.is_named(selected.name(), selected.descriptor());
    let message = match pending_call(thread).map(|(_, method)| method).filter(is_overridden) {
        Some(resolved) => {
            format!("{} Selected method is 'abstract {selected}'.", no_implementation(receiver, resolved))
        }
        None => no_implementation(receiver, selected),
    };
    thread.throw(&error::ABSTRACT_METHOD, message)
}

/// HotSpot has other words for an `invokevirtual` of a default method that a subinterface has made abstract again,
/// and from 25 on for an `invokeinterface` too.
fn hides_a_default(thread: &Thread, receiver: &Class, method: MethodRef) -> bool {
    let mut declared = receiver.all_interfaces().filter_map(|i| i.declared_method(method.name(), method.descriptor()));
    declared.any(|found| found.behaviour == Behaviour::Bytecode && !found.is_statically_bound())
        && pending_call(thread)
            .is_some_and(|(kind, _)| kind == InvokeKind::Virtual || crate::process::jdk().release() >= 25)
}

/// The method that the newest frame's instruction has resolved, if that is a dispatching call.
fn pending_call(thread: &Thread) -> Option<(InvokeKind, MethodRef)> {
    let JavaFrame { method, bci, .. } = stack::frames(thread).next()?;
    let (instruction, _) = bytecode::decode(&method.code()?.bytes, bci).ok()?;
    let Instruction::Invoke(kind @ (InvokeKind::Virtual | InvokeKind::Interface), index) = instruction else {
        return None;
    };
    let (reference, named) = method.version.member_at(thread, index).ok()?;
    Some((kind, find_method(&named, reference.name, reference.descriptor)?))
}

fn no_implementation(receiver: &Class, method: MethodRef) -> String {
    let modifier = if method.behaviour == Behaviour::Abstract { "abstract " } else { "" };
    let signature = signature_text("", method.name(), method.descriptor());
    format!(
        "Receiver class {receiver} does not define or inherit an implementation of the resolved method \
         '{modifier}{signature}' of {} {}.",
        describe::kind(&method.holder),
        method.holder
    )
}
