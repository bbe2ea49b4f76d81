//! The interface behind `java.lang.management`, which `libmanagement` and `libmanagement_ext` call.

mod attributes;
mod memory;
mod notifications;
mod options;
mod pools;
mod threads;

use std::sync::LazyLock;

use vm_runtime::library::error;
use vm_runtime::native::{Function, thunk};
use vm_runtime::{JavaResult, Thread};

const VERSION_3: i32 = 0x2003_0000;
const VERSION_4: i32 = 0x2004_0000;
/// An entry that the libraries never call, or only from native methods that `vm_tools` implements in their place.
const UNUSED: Function = Function(std::ptr::null());

/// In the order of version 3 of `jmmInterface_1_`.
static INTERFACE: [Function; 40] = [
    UNUSED,
    UNUSED,
    thunk(|_: &Thread| Ok(VERSION_3)),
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
    UNUSED,
    thunk(threads::deadlocked),
    thunk(options::set),
    thunk(threads::total_allocated_bytes),
    thunk(threads::dump),
    thunk(notifications::enable_for_collector),
    UNUSED,
    UNUSED,
    UNUSED,
    UNUSED,
    UNUSED,
];

/// Version 4 inserts a function that later updates of version 3 have in a spare place.
static INTERFACE_4: LazyLock<Vec<Function>> = LazyLock::new(|| {
    const GET_VERSION: usize = 2;
    const GET_TOTAL_ALLOCATED_MEMORY: usize = 9;
    let mut functions = INTERFACE.to_vec();
    functions[GET_VERSION] = thunk(|_: &Thread| Ok(VERSION_4));
    functions.insert(GET_TOTAL_ALLOCATED_MEMORY, thunk(threads::total_allocated_bytes));
    functions
});

#[unsafe(no_mangle)]
extern "C" fn JVM_GetManagement(version: i32) -> Option<&'static Function> {
    match version {
        VERSION_3 => INTERFACE.first(),
        VERSION_4 => INTERFACE_4.first(),
        _ => None,
    }
}

fn no_internal_threads(thread: &Thread) -> JavaResult<usize> {
    Err(thread.throw(&error::UNSUPPORTED_OPERATION, "vm-worker does not implement the times of its internal threads"))
}
