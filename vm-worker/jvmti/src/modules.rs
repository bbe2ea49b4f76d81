//! Modules. The library makes each change, and tells the VM of it as of any other.

use vm_runtime::library::agents::{ADD_EXPORTS, ADD_OPENS, ADD_PROVIDES, ADD_READS, ADD_USES};
use vm_runtime::library::{KnownMethod, class};
use vm_runtime::memory::strings;
use vm_runtime::{ClassRef, Handle, Loader, Module, Value};

use crate::abi::{Call, Out, Reference};
use crate::classes;
use crate::error::{Error, Result, from_java, require};

pub fn all(call: &Call, count: Out<i32>, out: Out<*mut Reference>) -> Result {
    let mut modules = Vec::new();
    for loader in Loader::all() {
        modules.push(loader.unnamed_module);
        modules.extend(loader.named_modules.lock().iter());
    }
    call.export_all(count, out, modules.iter().filter_map(|module| module.object(call.thread)).collect())
}

pub fn named(call: &Call, loader: Option<Handle>, package: String, out: Out<Reference>) -> Result {
    let module = classes::loader_of(call, loader)?.find_package(&package).map(|package| package.module);
    call.export(out, module.filter(|module| module.name.is_some()).and_then(|module| module.object(call.thread)))
}

fn checked(module: Option<Handle>) -> Result<Handle> {
    let module = module.ok_or(Error::NullPointer)?;
    require(module.is_instance_of(&class::MODULE), Error::InvalidModule).map(|()| module)
}

pub fn is_modifiable(_: &Call, module: Option<Handle>, out: Out<bool>) -> Result {
    checked(module)?;
    out.set(true)
}

/// An unnamed module needs no change.
fn change(call: &Call, method: &KnownMethod, module: Option<Handle>, arguments: &[Value]) -> Result {
    let (thread, module) = (call.thread, checked(module)?);
    if Module::of(thread, module).is_none_or(|module| module.name.is_none()) {
        return Ok(());
    }
    from_java(thread, method.call(thread, &[&[module.into()], arguments].concat()), Error::IllegalArgument).map(drop)
}

pub fn add_reads(call: &Call, module: Option<Handle>, other: Option<Handle>) -> Result {
    change(call, &ADD_READS, module, &[checked(other)?.into()])
}

pub fn add_package<const OPENS: bool>(
    call: &Call,
    module: Option<Handle>,
    package: String,
    to: Option<Handle>,
) -> Result {
    let package = from_java(call.thread, strings::new(call.thread, &package), Error::OutOfMemory)?;
    change(call, if OPENS { &ADD_OPENS } else { &ADD_EXPORTS }, module, &[package.into(), checked(to)?.into()])
}

pub fn add_uses(call: &Call, module: Option<Handle>, service: Option<ClassRef>) -> Result {
    change(call, &ADD_USES, module, &[service.ok_or(Error::NullPointer)?.java_class(call.thread).into()])
}

pub fn add_provides(call: &Call, module: Option<Handle>, service: Option<ClassRef>, by: Option<ClassRef>) -> Result {
    let mirror = |class: Option<ClassRef>| class.map(|it| it.java_class(call.thread).into()).ok_or(Error::NullPointer);
    change(call, &ADD_PROVIDES, module, &[mirror(service)?, mirror(by)?])
}
