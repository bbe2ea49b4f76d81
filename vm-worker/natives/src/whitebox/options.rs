//! The VM's flags. An accessor sees only those of its own type: it answers null for any other, and sets nothing.

use vm_classfile::BasicType;
use vm_runtime::flags::{AnyFlag, Origin, Type, Value};
use vm_runtime::memory::{boxing, strings};
use vm_runtime::{Handle, JavaResult, Thread, flags};

super::declare::whitebox_methods! {
    "isConstantVMFlag" => is_constant,
    "isLockedVMFlag" => is_locked,
    "isDefaultVMFlag" => is_default,
    "getBooleanVMFlag" => get::<{ Type::Bool as u8 }>,
    "getIntVMFlag" => get::<{ Type::Int as u8 }>,
    "getUintVMFlag" => get::<{ Type::Uint as u8 }>,
    "getIntxVMFlag" => get::<{ Type::Intx as u8 }>,
    "getUintxVMFlag" => get::<{ Type::Uintx as u8 }>,
    "getUint64VMFlag" => get::<{ Type::Uint64 as u8 }>,
    "getSizeTVMFlag" => get::<{ Type::Size as u8 }>,
    "getDoubleVMFlag" => get::<{ Type::Double as u8 }>,
    "getStringVMFlag" => get::<{ Type::Text as u8 }>,
    "setBooleanVMFlag" => set_boolean,
    "setIntVMFlag" => set_integer::<{ Type::Int as u8 }>,
    "setUintVMFlag" => set_integer::<{ Type::Uint as u8 }>,
    "setIntxVMFlag" => set_integer::<{ Type::Intx as u8 }>,
    "setUintxVMFlag" => set_integer::<{ Type::Uintx as u8 }>,
    "setUint64VMFlag" => set_integer::<{ Type::Uint64 as u8 }>,
    "setSizeTVMFlag" => set_integer::<{ Type::Size as u8 }>,
    "setDoubleVMFlag" => set_double,
    "setStringVMFlag" => set_text,
}

fn named(thread: &Thread, name: Option<Handle>) -> Option<&'static AnyFlag> {
    flags::find(&strings::to_text(thread, name?))
}

fn of_type(thread: &Thread, name: Option<Handle>, wanted: u8) -> Option<&'static AnyFlag> {
    named(thread, name)
        .filter(|flag| wanted == if flag.declared == Type::Lines { Type::Text } else { flag.declared } as u8)
}

/// No flag is fixed when the VM is built.
fn is_constant(_: &Thread) -> JavaResult<bool> {
    Ok(false)
}

fn is_locked(thread: &Thread, _: usize, name: Option<Handle>) -> JavaResult<bool> {
    Ok(named(thread, name).is_some_and(AnyFlag::is_locked))
}

fn is_default(thread: &Thread, _: usize, name: Option<Handle>) -> JavaResult<bool> {
    Ok(named(thread, name).is_some_and(|flag| flag.origin() == Origin::Default))
}

fn get<const TYPE: u8>(thread: &Thread, _: usize, name: Option<Handle>) -> JavaResult<Option<Handle>> {
    match of_type(thread, name, TYPE).map(AnyFlag::get) {
        None => Ok(None),
        Some(Value::Bool(value)) => boxing::wrap(thread, BasicType::Boolean, value.into()),
        Some(Value::Integer(value)) => boxing::wrap(thread, BasicType::Long, value.into()),
        Some(Value::Double(value)) => boxing::wrap(thread, BasicType::Double, value.into()),
        Some(Value::Text(value)) => strings::new(thread, &value).map(Some),
    }
}

fn set(thread: &Thread, name: Option<Handle>, declared: u8, value: Value) -> JavaResult<()> {
    if let Some(flag) = of_type(thread, name, declared) {
        // As on HotSpot, a value outside the flag's range changes nothing.
        let _ = flag.set(value, Origin::Internal);
    }
    Ok(())
}

fn set_boolean(thread: &Thread, _: usize, name: Option<Handle>, value: bool) -> JavaResult<()> {
    set(thread, name, Type::Bool as u8, Value::Bool(value))
}

fn set_integer<const TYPE: u8>(thread: &Thread, _: usize, name: Option<Handle>, value: i64) -> JavaResult<()> {
    set(thread, name, TYPE, Value::Integer(value))
}

fn set_double(thread: &Thread, _: usize, name: Option<Handle>, value: f64) -> JavaResult<()> {
    set(thread, name, Type::Double as u8, Value::Double(value))
}

fn set_text(thread: &Thread, _: usize, name: Option<Handle>, value: Option<Handle>) -> JavaResult<()> {
    let text = value.map(|value| strings::to_text(thread, value)).unwrap_or_default();
    set(thread, name, Type::Text as u8, Value::Text(text))
}
