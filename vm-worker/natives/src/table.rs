//! The native methods that the VM implements itself.

use vm_runtime::Method;
use vm_runtime::native::Function;

/// The native methods of one class.
pub(crate) struct NativeClass {
    pub name: &'static str,
    /// Each has a name, followed by its descriptor if the name is overloaded.
    pub methods: &'static [(&'static str, Function)],
}

/// Every module's table.
static TABLES: &[&[NativeClass]] = &[
    // The system.
    crate::system::objects::NATIVES,
    crate::system::perf::NATIVES,
    crate::system::raw_access::NATIVES,
    crate::system::raw_classes::NATIVES,
    crate::system::raw_memory::NATIVES,
    crate::system::references::NATIVES,
    crate::system::threads::NATIVES,
    // Classes and reflection.
    crate::invoke::NATIVES,
    // The flight recorder.
    crate::recorder::NATIVES,
];

/// Only the classes of the boot and platform loaders get the VM's natives.
pub(crate) fn find(method: &Method) -> Option<Function> {
    let is_named = |text: &str| {
        text.strip_prefix(method.name().as_str()).is_some_and(|rest| rest.is_empty() || method.descriptor() == rest)
    };
    let classes = TABLES.iter().copied().flatten().filter(|class| method.holder.name == class.name);
    let (_, function) = classes.flat_map(|class| class.methods).find(|(text, _)| is_named(text))?;
    method.holder.loader.is_privileged().then_some(*function)
}

/// Declares a module's `NATIVES`. A function's second parameter is the receiver, or the class of a static method.
macro_rules! native_methods {
    ($($class:literal { $($name:expr => $function:expr,)* })*) => {
        pub(crate) static NATIVES: &[$crate::table::NativeClass] = &[$($crate::table::NativeClass {
            name: $class,
            methods: &[$(($name, vm_runtime::native::thunk($function))),*],
        }),*];
    };
}

pub(crate) use native_methods;
