//! The natives of `Object`, and the other small, hot ones that `libjava` would serve through a transition to C and back.

use vm_runtime::memory::{allocate, arrays, strings};
use vm_runtime::thread::monitor;
use vm_runtime::{ClassRef, Handle, JavaResult, Thread, export};

use super::Unused;
use super::threads::timeout_in_milliseconds;
use crate::declare::native_methods;

native_methods! {
    "java/lang/Object" {
        "getClass" => |_: &Thread, this: Handle| Ok(this.class()),
        "hashCode" => identity_hash,
        "clone" => allocate::clone,
        "wait" => wait,
        "wait0" => wait,
        "notify" => |thread: &Thread, this: Handle| monitor::notify(thread, this, false),
        "notifyAll" => |thread: &Thread, this: Handle| monitor::notify(thread, this, true),
    }
    "java/lang/Class" {
        "isInstance" => is_instance,
        "isAssignableFrom" => |_: &Thread, this: ClassRef, other: ClassRef| Ok(other.is_subtype_of(&this)),
    }
    "java/lang/String" {
        "intern" => intern,
    }
    "java/lang/StringUTF16" {
        "isBigEndian" => |_: &Thread| Ok(cfg!(target_endian = "big")),
    }
    "java/lang/System" {
        "identityHashCode" => |thread: &Thread, _: Unused, object: Option<Handle>| identity_hash(thread, object),
    }
    "java/lang/Float" {
        "floatToRawIntBits" => |_: &Thread, _: Unused, value: f32| Ok(value.to_bits()),
        "intBitsToFloat" => |_: &Thread, _: Unused, bits: u32| Ok(f32::from_bits(bits)),
    }
    "java/lang/Double" {
        "doubleToRawLongBits" => |_: &Thread, _: Unused, value: f64| Ok(value.to_bits()),
        "longBitsToDouble" => |_: &Thread, _: Unused, bits: u64| Ok(f64::from_bits(bits)),
    }
    "java/lang/StrictMath" {
        "sqrt" => |_: &Thread, _: Unused, value: f64| Ok(value.sqrt()),
    }
}

export! {
    JVM_IHashCode => identity_hash,
    JVM_InternString => intern,
    JVM_ArrayCopy => copy_array,
}

fn identity_hash(thread: &Thread, object: Option<Handle>) -> JavaResult<i32> {
    Ok(object.map_or(0, |object| allocate::identity_hash(thread, object.object())))
}

fn wait(thread: &Thread, this: Handle, milliseconds: i64) -> JavaResult<()> {
    let timeout = timeout_in_milliseconds(thread, milliseconds)?;
    monitor::wait(thread, this, Some(timeout).filter(|timeout| !timeout.is_zero()))
}

fn is_instance(_: &Thread, this: ClassRef, object: Option<Handle>) -> JavaResult<bool> {
    Ok(object.is_some_and(|object| object.is_instance_of(&this)))
}

fn intern(thread: &Thread, string: Handle) -> JavaResult<Handle> {
    Ok(strings::intern(thread, string))
}

fn copy_array(
    thread: &Thread,
    _: Unused,
    source: Handle,
    from: i32,
    destination: Handle,
    to: i32,
    length: i32,
) -> JavaResult<()> {
    arrays::copy(thread, source, from, destination, to, length)
}
