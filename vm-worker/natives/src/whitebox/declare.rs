//! How the WhiteBox methods of a module are listed.

/// Declares a module's `NATIVES`, for both classes. A function's second parameter is the receiver.
macro_rules! whitebox_methods {
    ($($name:literal => $function:expr,)*) => {
        pub(super) static NATIVES: &[(&str, vm_runtime::native::Function)] =
            &[$(($name, vm_runtime::native::thunk($function))),*];
    };
}

pub(super) use whitebox_methods;
