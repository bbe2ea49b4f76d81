//! Checks the arguments of a JNI call, without trusting any of them.

use std::ffi::CStr;

use vm_classfile::{BasicType, text};
use vm_runtime::library::class::{STRING, THROWABLE};
use vm_runtime::memory::metaspace;
use vm_runtime::{Class, ClassRef, FieldRef, Handle, Meta, Method, Root, Thread, WeakRoot, size_of_type};

use super::rules::{Demand, Rule};
use crate::jni::loans::{self, Damage};

/// `JNI_ABORT`, the highest.
const LAST_RELEASE_MODE: i32 = 2;

#[derive(Debug, thiserror::Error)]
pub(super) enum Misuse {
    #[error("Bad global or local ref passed to JNI")]
    BadReference,
    #[error("Invalid {0} JNI handle passed to {1}")]
    WrongKindOfReference(&'static str, &'static str),
    #[error("Null object passed to JNI")]
    NullObject,
    #[error("JNI received a null class")]
    NullClass,
    #[error("JNI received a class argument that is not a class")]
    NotAClass,
    #[error("JNI Throw or ThrowNew received a class argument that is not a Throwable or Throwable subclass")]
    NotThrowable,
    #[error("JNI string operation received a non-string")]
    NotAString,
    #[error("JNI class name is not a valid UTF8 string")]
    MalformedName,
    #[error("negative capacity")]
    NegativeCapacity,
    #[error("Non-array passed to JNI array operations")]
    NotAnArray,
    #[error("Object array expected but not received for JNI array operation")]
    NotAnObjectArray,
    #[error("Primitive type array expected but not received for JNI array operation")]
    NotAPrimitiveArray,
    #[error("Array element type mismatch in JNI")]
    ElementType,
    #[error("Wrong field ID passed to JNI")]
    UnknownField,
    #[error("Wrong static field ID passed to JNI")]
    UnknownStaticField,
    #[error("Static field ID passed to JNI")]
    FieldIsStatic,
    #[error("Non-static field ID passed to JNI")]
    FieldIsNotStatic,
    #[error("Field type ({0}) mismatch in JNI get/set field operations")]
    FieldType(&'static str),
    #[error("Wrong object class or methodID passed to JNI call")]
    WrongMethod,
    #[error("checked_jni_{0}: unrecognized elements")]
    NotLent(&'static str),
    #[error("checked_jni_{0}: failed bounds check")]
    Overrun(&'static str),
    #[error("Unrecognized array release mode")]
    ReleaseMode,
}

fn require(holds: bool, misuse: Misuse) -> Result<(), Misuse> {
    if holds { Ok(()) } else { Err(misuse) }
}

/// `None` for null, and for a weak reference that has been cleared.
fn resolve(thread: &Thread, reference: usize) -> Result<Option<Handle>, Misuse> {
    if reference == 0 {
        return Ok(None);
    }
    let is_weak = WeakRoot::is_at(reference);
    let is_slot = is_weak || Root::is_at(reference) || thread.handles.contains(reference);
    require(is_slot && reference.is_multiple_of(size_of::<usize>()), Misuse::BadReference)?;
    // SAFETY: it is a slot's address. A slot that is not in use holds null.
    let object = unsafe { thread.resolve_reference(reference) };
    require(object.is_some() || is_weak, Misuse::BadReference)?;
    Ok(object)
}

/// For the arguments of a Java method, which only the call itself can read.
pub(crate) fn check_reference(thread: &Thread, reference: usize) {
    if let Err(misuse) = resolve(thread, reference) {
        crate::diagnostics::fatal_native_error(thread, misuse);
    }
}

pub(super) fn check(thread: &Thread, rule: &'static Rule, arguments: &[usize]) -> Result<(), Misuse> {
    thread.scope(|| {
        let mut checker = Checker { thread, function: &rule.name, object: None, class: None };
        rule.demands.iter().zip(arguments).try_for_each(|(&demand, &argument)| checker.check(demand, argument))
    })
}

/// Remembers the object and the class among the arguments so far.
struct Checker<'a> {
    thread: &'a Thread,
    function: &'static str,
    object: Option<Handle>,
    class: Option<ClassRef>,
}

impl Checker<'_> {
    fn check(&mut self, demand: Demand, argument: usize) -> Result<(), Misuse> {
        match demand {
            Demand::Anything => Ok(()),
            Demand::Reference => resolve(self.thread, argument).map(drop),
            Demand::Local => self.kind_of_reference(argument, "local", self.thread.handles.contains(argument)),
            Demand::Global => self.kind_of_reference(argument, "global", Root::is_at(argument)),
            Demand::Weak => self.kind_of_reference(argument, "weak global", WeakRoot::is_at(argument)),
            Demand::Object => self.object(argument, Misuse::NullObject).map(drop),
            Demand::Class => self.class(argument).map(drop),
            Demand::ThrowableClass => require(THROWABLE.is_supertype_of(&*self.class(argument)?), Misuse::NotThrowable),
            Demand::Throwable => {
                require(THROWABLE.is_supertype_of(&*self.object(argument, Misuse::NullObject)?), Misuse::NotThrowable)
            }
            Demand::Text => require(STRING.is(&*self.object(argument, Misuse::NotAString)?), Misuse::NotAString),
            Demand::ClassName => {
                // SAFETY: C code passes a string. That much has to be trusted.
                let is_utf8 =
                    || text::from_modified_utf8(unsafe { CStr::from_ptr(argument as _) }.to_bytes()).is_some();
                require(argument == 0 || is_utf8(), Misuse::MalformedName)
            }
            Demand::Capacity => require(argument as i32 >= 0, Misuse::NegativeCapacity),
            Demand::Array => self.element_type(argument).map(drop),
            Demand::PrimitiveArray => {
                require(self.element_type(argument)? != BasicType::Reference, Misuse::NotAPrimitiveArray)
            }
            Demand::ArrayOf(wanted) => match (self.element_type(argument)?, wanted) {
                (found, wanted) if found == wanted => Ok(()),
                (_, BasicType::Reference) => Err(Misuse::NotAnObjectArray),
                (BasicType::Reference, _) => Err(Misuse::NotAPrimitiveArray),
                _ => Err(Misuse::ElementType),
            },
            Demand::InstanceField(wanted) => {
                let field = self.field(argument).ok_or(Misuse::UnknownField)?;
                require(!field.is_static(), Misuse::FieldIsStatic)?;
                require(field.basic_type() == wanted, Misuse::FieldType("instance"))
            }
            Demand::StaticField(wanted) => {
                let field = self.field(argument).ok_or(Misuse::UnknownStaticField)?;
                require(field.is_static(), Misuse::FieldIsNotStatic)?;
                require(field.basic_type() == wanted, Misuse::FieldType("static"))
            }
            Demand::InstanceMethod => self.method(argument, false),
            Demand::StaticMethod => self.method(argument, true),
            Demand::Loan => self.loan(argument),
            Demand::ReleaseMode => require((0..=LAST_RELEASE_MODE).contains(&(argument as i32)), Misuse::ReleaseMode),
        }
    }

    fn kind_of_reference(&self, reference: usize, kind: &'static str, is_of_kind: bool) -> Result<(), Misuse> {
        resolve(self.thread, reference)?;
        require(reference == 0 || is_of_kind, Misuse::WrongKindOfReference(kind, self.function))
    }

    /// Returns its class.
    fn object(&mut self, reference: usize, if_null: Misuse) -> Result<ClassRef, Misuse> {
        Ok(self.object.insert(resolve(self.thread, reference)?.ok_or(if_null)?).class())
    }

    fn class(&mut self, reference: usize) -> Result<ClassRef, Misuse> {
        let mirror = resolve(self.thread, reference)?.ok_or(Misuse::NullClass)?;
        Ok(*self.class.insert(Class::mirrored_by(mirror.object()).ok_or(Misuse::NotAClass)?))
    }

    fn element_type(&mut self, array: usize) -> Result<BasicType, Misuse> {
        self.object(array, Misuse::NotAnArray)?.element_type().ok_or(Misuse::NotAnArray)
    }

    /// The classes that must all have a member.
    fn holders(&self) -> impl Iterator<Item = ClassRef> + use<> {
        self.object.map(Handle::class).into_iter().chain(self.class)
    }

    fn field(&self, id: usize) -> Option<FieldRef> {
        let holder = self.holders().next()?;
        let declared_by = |class: &ClassRef| class.fields.iter().copied().find(|field| field.address() as usize == id);
        declared_by(&holder).or_else(|| holder.supertypes.iter().find_map(declared_by))
    }

    fn method(&self, id: usize, is_static: bool) -> Result<(), Misuse> {
        require(metaspace::contains(id), Misuse::WrongMethod)?;
        // SAFETY: an ID in the metaspace is trusted to be a method's. After a redefinition its class no longer lists it.
        let method = unsafe { Meta::<Method>::from_address(id as u32) }.ok_or(Misuse::WrongMethod)?;
        let is_inherited = self.holders().all(|class| class.is_subtype_of(&method.holder));
        require(is_inherited && method.is_static() == is_static, Misuse::WrongMethod)
    }

    /// The JDK itself releases the null that it gets for want of memory.
    fn loan(&self, copy: usize) -> Result<(), Misuse> {
        let array = self.object.and_then(|object| Some((object, object.class().element_type()?)));
        if copy == 0 && array.is_none() {
            return Ok(());
        }
        let size = loans::inspect(copy).map_err(|damage| match damage {
            Damage::NotLent => Misuse::NotLent(self.function),
            Damage::Overrun => Misuse::Overrun(self.function),
        })?;
        let is_of_array = array.is_none_or(|(array, element)| array.length() * size_of_type(element) == size);
        require(is_of_array, Misuse::NotLent(self.function))
    }
}
