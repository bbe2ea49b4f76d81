//! `RedefineClasses` and `RetransformClasses`.

use std::borrow::Cow;

use vm_runtime::class::redefine;
use vm_runtime::class::redefine::Refusal;
use vm_runtime::events::{ClassBytes, ClassSource};
use vm_runtime::library::error as exception;
use vm_runtime::{ClassRef, Thread};

use crate::abi::{self, Call, Items, Out, Reference};
use crate::breakpoints;
use crate::error::{Error, Result, require};
use crate::events::loading;

#[repr(C)]
pub struct ClassDefinition {
    class: Reference,
    length: i32,
    bytes: *mut u8,
}

pub fn is_modifiable(_: &Call, class: ClassRef, out: Out<bool>) -> Result {
    out.set(redefine::is_modifiable(&class))
}

fn modifiable(thread: &Thread, reference: Reference) -> Result<ClassRef> {
    let class: ClassRef = abi::convert(Some(thread), reference)?;
    require(redefine::is_modifiable(&class), Error::UnmodifiableClass).map(|()| class)
}

pub fn redefine(call: &Call, count: i32, definitions: Items<ClassDefinition>) -> Result {
    let read = |definition: &ClassDefinition| {
        let class = modifiable(call.thread, definition.class)?;
        let bytes = abi::convert::<Items<u8>>(None, definition.bytes)?.take(definition.length);
        Ok((class, Some(bytes.map_err(|_| Error::InvalidClassFormat)?)))
    };
    replace(call.thread, definitions.take(count)?.iter().map(read).collect::<Result<_>>()?)
}

pub fn retransform(call: &Call, count: i32, classes: Items<Reference>) -> Result {
    let classes = classes.take(count)?.iter().map(|&reference| Ok((modifiable(call.thread, reference)?, None)));
    replace(call.thread, classes.collect::<Result<_>>()?)
}

/// A class without new bytes is retransformed.
fn replace(thread: &Thread, requests: Vec<(ClassRef, Option<&[u8]>)>) -> Result {
    let classes: Vec<ClassRef> = requests.iter().map(|&(class, _)| class).collect();
    let mut replacements = Vec::new();
    for (class, given) in requests {
        let protection_domain = class.protection_domain(thread);
        let source =
            ClassSource { loader: class.loader, name: Some(&class.name), protection_domain, redefined: Some(class) };
        let base = given.map(Cow::Borrowed).or_else(|| redefine::base_bytes(&class).map(Cow::Owned));
        let mut bytes = ClassBytes { base: base.ok_or(Error::UnmodifiableClass)?, retransformed: None };
        if given.is_some() {
            loading::transform_once(thread, &source, &mut bytes);
        }
        loading::retransform(thread, &source, &mut bytes);
        replacements.push(redefine::check(thread, class, bytes).map_err(|refusal| error_for(thread, refusal))?);
    }
    redefine::replace(thread, replacements);
    for class in classes {
        breakpoints::clear_in_class(thread, class);
    }
    Ok(())
}

fn error_for(thread: &Thread, refusal: Refusal) -> Error {
    match refusal {
        Refusal::OtherName => Error::NamesDontMatch,
        Refusal::OtherSupertypes => Error::UnsupportedRedefinitionHierarchyChanged,
        Refusal::OtherModifiers => Error::UnsupportedRedefinitionClassModifiersChanged,
        Refusal::OtherAttributes => Error::UnsupportedRedefinitionClassAttributeChanged,
        Refusal::OtherFields => Error::UnsupportedRedefinitionSchemaChanged,
        Refusal::MethodAdded => Error::UnsupportedRedefinitionMethodAdded,
        Refusal::MethodDeleted => Error::UnsupportedRedefinitionMethodDeleted,
        Refusal::OtherMethodModifiers => Error::UnsupportedRedefinitionMethodModifiersChanged,
        Refusal::Thrown(_) => {
            let class = thread.take_exception().expect("a refusal has thrown").class();
            match class {
                _ if exception::UNSUPPORTED_CLASS_VERSION.is(&class) => Error::UnsupportedVersion,
                _ if exception::CLASS_FORMAT.is(&class) => Error::InvalidClassFormat,
                _ if exception::OUT_OF_MEMORY.is(&class) => Error::OutOfMemory,
                _ => Error::FailsVerification,
            }
        }
    }
}
