//! JNI's function table, in the order of `jni.h`.

use std::sync::LazyLock;
use std::sync::atomic::AtomicUsize;

use vm_runtime::native::{Function, thunk};
use vm_runtime::{Handle, JavaResult, Thread};

use super::calls::{Listed, Packed};
use super::types::LENGTH;
use super::versions::versions;
use super::{arrays, buffers, calls, classes, exceptions, fields, invocation, locks, references, strings};
use crate::arch::variadic;

const RESERVED: [Function; 4] = [Function(std::ptr::null()); 4];

macro_rules! functions {
    ($($function:expr),* $(,)?) => {
        &[$(thunk($function)),*]
    };
}

/// One function for each primitive type, after those for the types in brackets.
macro_rules! family {
    ($function:ident in $module:ident $(, [$first:ty])?) => {
        family!(@each $module, $function, $($first,)? u8, i8, u16, i16, i32, i64, f32, f64)
    };
    (@each $module:ident, $function:ident, $($type:ty),*) => {
        functions![$($module::$function::<$type>),*]
    };
}

/// For each type of result: the form with `...` after `$fixed` parameters, with a `va_list`, and with an array.
macro_rules! call_family {
    ($function:ident, $fixed:tt) => {
        call_family!($function, $fixed, Option<Handle>, u8, i8, u16, i16, i32, i64, f32, f64, ())
    };
    ($function:ident, $fixed:tt, $($type:ty),*) => {
        &[$(
            variadic!($fixed, thunk(calls::$function::<$type, Listed>)),
            thunk(calls::$function::<$type, Listed>),
            thunk(calls::$function::<$type, Packed>),
        )*]
    };
}

/// An agent may replace its entries.
pub(super) static TABLE: LazyLock<[AtomicUsize; LENGTH]> = LazyLock::new(|| {
    let runs: &[&[Function]] = &[
        &RESERVED,
        functions![version, classes::define, classes::find, classes::from_reflected_method],
        functions![classes::from_reflected_field, classes::to_reflected_method, classes::superclass],
        functions![classes::is_assignable, classes::to_reflected_field],
        functions![exceptions::throw, exceptions::throw_new, exceptions::occurred, exceptions::describe],
        functions![exceptions::clear, exceptions::fatal_error],
        functions![references::push_frame, references::pop_frame, references::new_root::<false>],
        functions![references::delete_root::<false>, references::delete_local, references::is_same],
        functions![references::new_local, references::ensure_capacity, calls::allocate],
        call_family!(construct, 3, Option<Handle>),
        functions![classes::of_object, classes::is_instance, calls::find::<false>],
        call_family!(call_virtual, 3),
        call_family!(call_nonvirtual, 4),
        functions![fields::find::<false>],
        family!(get in fields, [Option<Handle>]),
        family!(set in fields, [Option<Handle>]),
        functions![calls::find::<true>],
        call_family!(call_static, 3),
        functions![fields::find::<true>],
        family!(get_static in fields, [Option<Handle>]),
        family!(set_static in fields, [Option<Handle>]),
        functions![strings::from_utf16, strings::length, strings::copy_utf16, strings::release],
        functions![strings::from_utf8, strings::utf8_length, strings::copy_utf8, strings::release],
        functions![arrays::length, arrays::new_of_objects, arrays::object_at, arrays::set_object_at],
        family!(new in arrays),
        family!(copy_elements in arrays),
        family!(release_elements in arrays),
        family!(get_region in arrays),
        family!(set_region in arrays),
        functions![classes::register_natives, classes::unregister_natives, locks::enter, locks::exit],
        functions![invocation::get_java_vm, strings::utf16_region, strings::utf8_region],
        functions![arrays::get_critical, arrays::release_critical, strings::copy_utf16, strings::release],
        functions![references::new_root::<true>, references::delete_root::<true>, exceptions::check],
        functions![buffers::new, buffers::address, buffers::capacity, references::kind, classes::module],
        functions![is_virtual_thread, strings::long_utf8_length],
    ];
    let functions: Vec<_> = runs.concat().iter().map(|function| AtomicUsize::new(function.0 as usize)).collect();
    functions.try_into().unwrap_or_else(|_| panic!("JNI has {LENGTH} functions"))
});

pub(super) fn function(index: usize) -> Function {
    Function(TABLE[index].load(std::sync::atomic::Ordering::Relaxed) as *const ())
}

fn version(_: &Thread) -> JavaResult<i32> {
    Ok(versions().last().expect("every release has a version"))
}

fn is_virtual_thread(_: &Thread, object: Option<Handle>) -> JavaResult<bool> {
    Ok(object.is_some_and(vm_runtime::library::threads::is_virtual))
}
