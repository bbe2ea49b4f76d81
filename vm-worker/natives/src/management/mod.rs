//! The interface behind `java.lang.management`, which `libmanagement` and `libmanagement_ext` call.

mod attributes;
mod memory;
mod notifications;
mod options;
mod pools;
mod threads;

use vm_runtime::library::error;
use vm_runtime::native::{Function, thunk};
use vm_runtime::{JavaResult, Thread};

const VERSION: i32 = 0x2003_0000;
/// An entry that the libraries never call.
const UNUSED: Function = Function(std::ptr::null());

/// In the order of `jmmInterface_1_`.
static INTERFACE: [Function; 40] = [
    UNUSED,
    UNUSED,
    thunk(version),
    thunk(attributes::optional_support),
    thunk(threads::fill_in_infos),
    thunk(memory::pools_of),
    thunk(memory::managers_of),
    thunk(memory::usage),
    thunk(memory::peak_usage),
    thunk(threads::allocated_bytes),
    thunk(threads::fill_in_allocated_bytes),
    thunk(memory::total_usage),
    thunk(attributes::number),
    thunk(attributes::switch),
    thunk(attributes::set_switch),
    UNUSED,
    thunk(threads::deadlocked_on_monitors),
    UNUSED,
    thunk(options::names),
    thunk(options::fill_in),
    thunk(no_internal_threads),
    thunk(attributes::reset),
    thunk(notifications::set_sensor),
    thunk(notifications::set_threshold),
    thunk(memory::usage_after_collection),
    thunk(memory::describe_collector_attributes),
    thunk(memory::last_collection),
    thunk(threads::cpu_time),
    thunk(threads::fill_in_cpu_times),
    thunk(no_heap_dump),
    thunk(threads::deadlocked),
    thunk(options::set),
    thunk(threads::total_allocated_bytes),
    thunk(threads::dump),
    thunk(notifications::enable_for_collector),
    thunk(no_commands),
    thunk(no_commands),
    thunk(no_commands),
    thunk(no_commands),
    thunk(no_commands),
];

#[unsafe(no_mangle)]
extern "C" fn JVM_GetManagement(version: i32) -> Option<&'static Function> {
    INTERFACE.first().filter(|_| version == VERSION)
}

fn version(_: &Thread) -> JavaResult<i32> {
    Ok(VERSION)
}

fn unsupported(thread: &Thread, what: &str) -> JavaResult<usize> {
    Err(thread.throw(&error::UNSUPPORTED_OPERATION, format!("vm-worker does not implement {what}")))
}

fn no_internal_threads(thread: &Thread) -> JavaResult<usize> {
    unsupported(thread, "the times of its internal threads")
}

fn no_heap_dump(thread: &Thread) -> JavaResult<usize> {
    unsupported(thread, "heap dumps")
}

fn no_commands(thread: &Thread) -> JavaResult<usize> {
    unsupported(thread, "diagnostic commands")
}
