//! How a module declares the native methods that it implements. `table` gathers them.

use vm_runtime::native::Function;

/// The native methods of one class.
pub struct NativeClass {
    pub name: &'static str,
    /// Each has a name, followed by its descriptor if the name is overloaded.
    pub methods: &'static [(&'static str, Function)],
}

/// Declares a module's `NATIVES`. A function's second parameter is the receiver, or the class of a static method.
#[macro_export]
macro_rules! native_methods {
    ($($class:literal { $($name:expr => $function:expr,)* })*) => {
        pub(crate) static NATIVES: &[$crate::NativeClass] = &[$($crate::NativeClass {
            name: $class,
            methods: &[$(($name, vm_runtime::native::thunk($function))),*],
        }),*];
    };
}

pub(crate) use crate::native_methods;
