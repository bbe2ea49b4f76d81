//! Questions about classes.

use vm_classfile::AccessFlags;
use vm_runtime::library::class::CLASS_LOADER;
use vm_runtime::{ClassRef, Handle, Loader, LoaderRef};

use crate::abi::{self, Call, Out, Reference, set_optional_text};
use crate::error::{Error, Result, require};

const VERIFIED_AND_PREPARED: i32 = 1 | 2;
const INITIALIZED: i32 = 4;
const ERROR: i32 = 8;
const ARRAY: i32 = 16;
const PRIMITIVE: i32 = 32;

type Text = Out<*mut u8>;

fn with_arrays(classes: impl IntoIterator<Item = ClassRef>) -> impl Iterator<Item = ClassRef> {
    classes.into_iter().flat_map(|class| std::iter::successors(Some(class), |class| class.known_array_class()))
}

fn primitive_arrays() -> impl Iterator<Item = ClassRef> {
    use vm_classfile::BasicType::*;
    with_arrays([Boolean, Byte, Char, Short, Int, Long, Float, Double].map(vm_runtime::Class::primitive_array))
}

/// There is no safepoint.
pub fn all() -> Vec<ClassRef> {
    with_arrays(Loader::all().iter().flat_map(|loader| loader.defined_classes())).chain(primitive_arrays()).collect()
}

pub fn loaded(call: &Call, count: Out<i32>, classes: Out<*mut Reference>) -> Result {
    call.export_classes(count, classes, &all())
}

pub fn loader_of(call: &Call, object: Option<Handle>) -> Result<LoaderRef> {
    require(object.is_none_or(|object| object.is_instance_of(&CLASS_LOADER)), Error::IllegalArgument)?;
    Ok(Loader::of(call.thread, object))
}

pub fn initiated(call: &Call, loader: Option<Handle>, count: Out<i32>, classes: Out<*mut Reference>) -> Result {
    let found: Vec<_> = with_arrays(loader_of(call, loader)?.initiated_classes()).chain(primitive_arrays()).collect();
    call.export_classes(count, classes, &found)
}

pub fn signature(_: &Call, class: ClassRef, signature: Option<Text>, generic: Option<Text>) -> Result {
    let mut descriptor = class.descriptor();
    if let Some(plus) = descriptor.rfind('+')
        && class.innermost_element().is_hidden
    {
        descriptor.replace_range(plus..=plus, ".");
    }
    set_optional_text(signature, Some(&descriptor))?;
    set_optional_text(generic, class.file.generic_signature.as_deref())
}

pub fn status(_: &Call, class: ClassRef, out: Out<i32>) -> Result {
    out.set(match class {
        _ if class.is_array() => ARRAY,
        _ if class.is_primitive() => PRIMITIVE,
        _ if class.is_initialized() => VERIFIED_AND_PREPARED | INITIALIZED,
        _ if class.has_failed() => VERIFIED_AND_PREPARED | ERROR,
        _ if class.is_linked() => VERIFIED_AND_PREPARED,
        _ => 0,
    })
}

pub fn source_file(_: &Call, class: ClassRef, out: Text) -> Result {
    out.set_text(class.file.source_file.as_deref().ok_or(Error::AbsentInformation)?)
}

pub fn source_debug_extension(_: &Call, class: ClassRef, out: Text) -> Result {
    let bytes = class.file.source_debug_extension.as_deref().ok_or(Error::AbsentInformation)?;
    out.set(abi::allocate_array([bytes, &[0]].concat())?.as_mut_ptr())
}

pub fn modifiers(_: &Call, class: ClassRef, out: Out<i32>) -> Result {
    out.set(class.modifiers | i32::from((class.file.flags & AccessFlags::SUPER).bits()))
}

fn require_prepared(class: ClassRef) -> Result {
    require(class.is_linked(), Error::ClassNotPrepared)
}

pub fn methods(_: &Call, class: ClassRef, count: Out<i32>, ids: Out<*mut usize>) -> Result {
    require_prepared(class)?;
    ids.set_array(count, class.methods.iter().copied().map(abi::method_id).collect()).map(drop)
}

pub fn fields(_: &Call, class: ClassRef, count: Out<i32>, ids: Out<*mut usize>) -> Result {
    require_prepared(class)?;
    let declared = class.fields.iter().filter(|field| !field.is_injected());
    ids.set_array(count, declared.map(|field| field.address() as usize).collect()).map(drop)
}

pub fn interfaces(call: &Call, class: ClassRef, count: Out<i32>, interfaces: Out<*mut Reference>) -> Result {
    require_prepared(class)?;
    call.export_classes(count, interfaces, if class.is_array() { &[] } else { &class.interfaces })
}

pub fn version(_: &Call, class: ClassRef, minor: Out<i32>, major: Out<i32>) -> Result {
    require(!class.is_array() && !class.is_primitive(), Error::AbsentInformation)?;
    minor.set(class.file.version.minor.into())?;
    major.set(class.file.version.major.into())
}

pub fn constant_pool(_: &Call, class: ClassRef, count: Out<i32>, size: Out<i32>, bytes: Out<*mut u8>) -> Result {
    require(!class.is_array() && !class.is_primitive(), Error::AbsentInformation)?;
    count.set(class.file.pool.len() as i32)?;
    bytes.set_array(size, class.file.pool.to_bytes()).map(drop)
}

pub fn loader(call: &Call, class: ClassRef, out: Out<Reference>) -> Result {
    call.export(out, class.loader.object(call.thread))
}
