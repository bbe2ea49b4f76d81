//! `jdk.internal.perf.Perf`. Its counters live in private memory, so no other process can attach to them.

use vm_runtime::library::error;
use vm_runtime::{Handle, JavaResult, Thread, process};

use super::Unused;
use crate::declare::native_methods;
use vm_runtime::library::system::direct_buffer;

native_methods! {
    "jdk/internal/perf/Perf" {
        "registerNatives" => |_: &Thread| Ok(()),
        "attach" => attach,
        "detach" => |_: &Thread| Ok(()),
        "createLong" => create_long,
        "createByteArray" => create_bytes,
        "highResCounter" => |_: &Thread| Ok(process::uptime().as_nanos() as i64),
        "highResFrequency" => |_: &Thread| Ok(1_000_000_000_i64),
    }
}

fn attach(thread: &Thread) -> JavaResult<Handle> {
    Err(thread.throw(&error::ILLEGAL_ARGUMENT, "vm-worker shares no performance counters"))
}

fn create_long(thread: &Thread, _: Unused, _name: Handle, _kind: i32, _units: i32, value: i64) -> JavaResult<Handle> {
    counter(thread, &value.to_ne_bytes(), size_of::<i64>())
}

fn create_bytes(
    thread: &Thread,
    _: Unused,
    _name: Handle,
    _kind: i32,
    _units: i32,
    value: Handle,
    longest: i32,
) -> JavaResult<Handle> {
    // There is room for a zero at the end.
    counter(thread, &value.to_vec(), longest.max(0) as usize + 1)
}

/// A direct buffer over memory that, as a counter's, is never freed.
fn counter(thread: &Thread, value: &[u8], size: usize) -> JavaResult<Handle> {
    let memory = vec![0_u64; size.div_ceil(size_of::<u64>())].leak().as_mut_ptr().cast::<u8>();
    // SAFETY: the memory is new, and has `size` bytes.
    unsafe { memory.copy_from_nonoverlapping(value.as_ptr(), value.len().min(size)) };
    direct_buffer(thread, memory as i64, size as i32)
}
