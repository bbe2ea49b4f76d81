//! Finds the native methods that the VM implements itself.

use vm_runtime::Method;
use vm_runtime::native::Function;

use crate::declare::NativeClass;

/// Every module's table.
static TABLES: &[&[NativeClass]] = &[
    // The system.
    crate::system::continuations::NATIVES,
    crate::system::objects::NATIVES,
    crate::system::raw_access::NATIVES,
    crate::system::raw_classes::NATIVES,
    crate::system::raw_memory::NATIVES,
    crate::system::references::NATIVES,
    crate::system::threads::NATIVES,
    // Classes and reflection.
    crate::invoke::NATIVES,
    // Foreign functions and memory.
    crate::system::foreign::NATIVES,
    // Stacks.
    crate::stack::elements::NATIVES,
    crate::stack::walker::NATIVES,
    // The flight recorder.
    crate::recorder::NATIVES,
];

pub fn find(method: &Method) -> Option<Function> {
    find_in_library(TABLES, method)
        .or_else(|| crate::invoke::find_access_mode(method))
        .or_else(|| crate::whitebox::find(method))
}

/// Only the classes of the boot and platform loaders get the VM's natives.
pub fn find_in_library(tables: &[&[NativeClass]], method: &Method) -> Option<Function> {
    let is_named = |text: &str| {
        text.strip_prefix(method.name().as_str()).is_some_and(|rest| rest.is_empty() || method.descriptor() == rest)
    };
    let classes = tables.iter().copied().flatten().filter(|class| method.holder.name == class.name);
    let (_, function) = classes.flat_map(|class| class.methods).find(|(text, _)| is_named(text))?;
    method.holder.loader.is_privileged().then_some(*function)
}
