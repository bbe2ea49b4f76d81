//! The run-time constant pool: each reference is resolved once, and keeps its result or its error (JVMS 5.4.3).

use std::sync::OnceLock;

use vm_classfile::{MemberRef, MemberTag};

use super::members::Member;
use super::{access, agreement, members};
use crate::library::{error, field};
use crate::memory::allocate;
use crate::metadata::Version;
use crate::metadata::pool_cache::Resolved;
use crate::{Class, ClassRef, FieldRef, JavaResult, Method, MethodRef, Thread, Thrown};

/// From this version on, only an initializer may assign a final field.
const STRICT_FINALS_MAJOR: u16 = 53;

impl Resolved {
    /// Keeps the pending exception, if it is of the kind that must be thrown again.
    pub(super) fn from_failure(thread: &Thread, class: &Class) -> Option<Resolved> {
        let error = thread.stack.pending_exception.get()?;
        error::LINKAGE.is_supertype_of(&Class::of(error)).then(|| Resolved::Failed(class.owner.root(Some(error))))
    }
}

/// Throws an error of the same class, with the same message and cause.
pub(super) fn throw_again(thread: &Thread, original: crate::Handle) -> Thrown {
    let build = || {
        thread.require_java()?;
        thread.take_exception();
        let Some(constructor) = original.class().declared_method("<init>", "(Ljava/lang/String;)V") else {
            return Ok(original);
        };
        let copy = allocate::instance(thread, &original.class())?;
        constructor.invoke(thread, &[copy.into(), original.get_value(thread, &field::THROWABLE_MESSAGE)])?;
        if let Some(cause) = original.get_reference(thread, &field::THROWABLE_CAUSE).filter(|cause| *cause != original)
        {
            copy.set_reference(thread, &field::THROWABLE_CAUSE, cause);
        }
        Ok(copy)
    };
    thread.throw_built(build())
}

impl Version {
    /// Threads may race to resolve an entry: all get the first one's result.
    pub(super) fn resolve_once(
        &self,
        thread: &Thread,
        index: u16,
        resolve: impl Fn() -> JavaResult<Resolved>,
    ) -> JavaResult<&Resolved> {
        let blank = || (0..self.file.pool.len()).map(|_| OnceLock::new()).collect();
        let entry = &self.pool_cache.entries.get_or_init(blank)[usize::from(index)];
        if entry.get().is_none() {
            match thread.scope(resolve) {
                Ok(resolved) => drop(entry.set(resolved)),
                Err(thrown) => {
                    if Resolved::from_failure(thread, &self.holder).is_none_or(|failure| entry.set(failure).is_ok()) {
                        return Err(thrown);
                    }
                    thread.stack.pending_exception.set(None);
                }
            }
        }
        match entry.get().expect("the entry was just set") {
            Resolved::Failed(error) => Err(throw_again(thread, error.get(thread).expect("the root holds the error"))),
            resolved => Ok(resolved),
        }
    }

    fn wrong_constant(&self, thread: &Thread, index: u16) -> Thrown {
        thread.throw(&error::VERIFY, format!("Illegal type at constant pool entry {index} in class {}", self.holder))
    }

    pub fn resolve_class(&self, thread: &Thread, index: u16) -> JavaResult<ClassRef> {
        let name = self.file.pool.class_name(index).ok_or_else(|| self.wrong_constant(thread, index))?;
        // A hidden class can name itself, though no loader can find it.
        if index == self.file.this_index || *name == self.file.name && !self.holder.is_hidden {
            return Ok(self.holder);
        }
        let resolved = self.resolve_once(thread, index, || {
            let class = self.holder.loader.resolve(thread, name)?;
            self.holder.loader.check_package_access(thread, &class, || self.holder.protection_domain(thread))?;
            access::check_class(thread, &self.holder, &class).map(|()| Resolved::Class(class))
        })?;
        let Resolved::Class(class) = resolved else { unreachable!("a Class constant resolves to a class") };
        Ok(*class)
    }

    /// The reference at an index, with the class that it names.
    pub(super) fn member_at(&self, thread: &Thread, index: u16) -> JavaResult<(MemberRef<'_>, ClassRef)> {
        let reference = self.file.pool.member(index).ok_or_else(|| self.wrong_constant(thread, index))?;
        Ok((reference, self.resolve_class(thread, reference.class_index)?))
    }

    pub fn resolve_field(&self, thread: &Thread, index: u16) -> JavaResult<FieldRef> {
        match self.resolve_once(thread, index, || {
            let (reference, class) = self.member_at(thread, index)?;
            let member = Member { class: &class, name: reference.name, descriptor: reference.descriptor };
            let field = members::resolve_field(thread, Some(&self.holder), member)?;
            agreement::check_field(thread, &self.holder, &field).map(|()| Resolved::Field(field))
        })? {
            Resolved::Field(field) => Ok(*field),
            _ => Err(self.wrong_constant(thread, index)),
        }
    }

    /// Resolves a method reference afresh. Calls go through `link::call`, which caches.
    pub fn resolve_method(&self, thread: &Thread, index: u16) -> JavaResult<MethodRef> {
        let (reference, class) = self.member_at(thread, index)?;
        let member = Member { class: &class, name: reference.name, descriptor: reference.descriptor };
        let method =
            members::resolve_method(thread, Some(&self.holder), member, reference.tag == MemberTag::InterfaceMethod)?;
        agreement::check_method(thread, &self.holder, &method).map(|()| method)
    }
}

/// Resolves the field of a get or put instruction in `method`, with that instruction's checks.
pub(crate) fn link_field(
    thread: &Thread,
    method: &Method,
    index: u16,
    is_static: bool,
    is_put: bool,
) -> JavaResult<FieldRef> {
    let (class, field) = (method.holder, method.version.resolve_field(thread, index)?);
    members::check_field_staticness(thread, field, is_static)?;
    if !is_put || !field.flags().is_final() {
        return Ok(field);
    }
    let (kind, initializer) = if is_static { ("static", "<clinit>") } else { ("non-static", "<init>") };
    let culprit = if field.holder != class {
        format!("class ({class}) than the field's declaring class")
    } else if method.version.file.version.major >= STRICT_FINALS_MAJOR && method.name() != initializer {
        format!("method ({}) than the initializer method {initializer} ", method.name())
    } else {
        return Ok(field);
    };
    let message = format!("Update to {kind} final field {field} attempted from a different {culprit}");
    Err(thread.throw(&error::ILLEGAL_ACCESS, message))
}
