//! Direct buffers.

use vm_runtime::library::error;
use vm_runtime::library::jni::{BUFFER_ADDRESS, BUFFER_CAPACITY, DIRECT_BUFFER};
use vm_runtime::library::system::direct_buffer;
use vm_runtime::{Handle, JavaResult, Thread};

pub(super) fn new(thread: &Thread, address: i64, capacity: i64) -> JavaResult<Handle> {
    let too_large = |_| thread.throw(&error::ILLEGAL_ARGUMENT, format!("a buffer cannot hold {capacity} bytes"));
    direct_buffer(thread, address, i32::try_from(capacity).map_err(too_large)?)
}

fn if_direct(buffer: Option<Handle>) -> Option<Handle> {
    buffer.filter(|buffer| DIRECT_BUFFER.is_supertype_of(&buffer.class()))
}

pub(super) fn address(_: &Thread, buffer: Option<Handle>) -> JavaResult<i64> {
    Ok(if_direct(buffer).map_or(0, |buffer| buffer.get(&BUFFER_ADDRESS)))
}

pub(super) fn capacity(_: &Thread, buffer: Option<Handle>) -> JavaResult<i64> {
    Ok(if_direct(buffer).map_or(-1, |buffer| buffer.get::<i32>(&BUFFER_CAPACITY).into()))
}
