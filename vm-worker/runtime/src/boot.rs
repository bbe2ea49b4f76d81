//! Starts the VM: the heap, the first classes and thread, and the library's three phases. No other part depends on it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use vm_heap::ReferenceOffsets;
use vm_options::{Jdk, Options};

use crate::class::mirror;
use crate::library::{check, class, field, method};
use crate::memory::{mapping, sizing, strings};
use crate::native::Natives;
use crate::thread::{Role, lifecycle};
use crate::{JavaResult, Loader, Thread, code, events, exception, flags, loader, log, native, process, tier, tiering};

/// Makes the calling OS thread the running main thread of a VM that is ready for user code, or ends the process.
///
/// The caller's stack has [`lifecycle::os_stack_size`] bytes.
pub fn start(jdk: Jdk, options: Options, natives: Natives) -> Arc<Thread> {
    process::begin(jdk, options);
    log::start();
    native::install(natives);
    tiering::install(&tier::TIERS);
    for listener in events::BOOTING.listeners() {
        listener();
    }
    let thread = prepare_process().unwrap_or_else(|cause| process::fail(&cause));
    if thread.scope(|| start_library(&thread)).is_err() {
        process::fail(&exception::describe_pending(&thread));
    }
    if flags::VERIFY_LIBRARY.get() {
        let mismatches = thread.scope(check::mismatches);
        if !mismatches.is_empty() {
            process::fail(&mismatches.join("\n"));
        }
    }
    process::end_boot();
    tier::start();
    for listener in events::BOOTED.listeners() {
        listener(&thread);
    }
    thread
}

/// Ends the process when its program has ended.
pub fn exit(status: i32) -> ! {
    for listener in events::EXITING.listeners() {
        listener();
    }
    if flags::PRINT_CODE_CACHE.get() && process::is_booted() {
        log::out(code::cache::summary().trim_end());
    }
    process::halt(status)
}

fn prepare_process() -> Result<Arc<Thread>, String> {
    mapping::reserve_low_memory().map_err(|cause| format!("Could not reserve memory for metadata: {cause}"))?;
    code::cache::check_size()?;
    let processors = sizing::processors();
    let heap = sizing::heap_config(processors)?;
    native::bind::open_java_library()?;
    loader::open_boot_path()?;
    // A template must be left with one thread.
    if processors > 1 && !lifecycle::are_starts_held() {
        loader::define::read_boot_classes_ahead();
    }
    vm_heap::initialize(&heap, &crate::host::Runtime);
    lifecycle::attach(Role::Java).map_err(|cause| format!("Could not make the main thread: {cause}"))
}

fn start_library(thread: &Thread) -> JavaResult<()> {
    load_first_classes(thread)?;
    for class in [&class::STRING, &class::THROWABLE, &class::SYSTEM, &class::CLASS] {
        class.load(thread)?.initialize(thread)?;
    }
    exception::prepare(thread)?;
    set_unsafe_constants(thread)?;

    let system_group = method::SYSTEM_GROUP_INIT.construct(thread, &[])?;
    let name = strings::new(thread, "main")?;
    let main_group = method::THREAD_GROUP_INIT.construct(thread, &[system_group.into(), name.into()])?;
    lifecycle::set_groups(system_group, main_group);
    let main = lifecycle::adopt(thread, main_group, "main", false)?;
    lifecycle::NEXT_JAVA_ID.store(main.get::<i64>(&field::THREAD_ID) + 1, Relaxed);
    for class in [&class::MODULE, &class::REFLECT_METHOD, &class::FINALIZER] {
        class.load(thread)?.initialize(thread)?;
    }

    method::INIT_PHASE_1.call(thread, &[])?;
    // From here on, a library that reflects through method handles does so.
    class::METHOD_HANDLE_NATIVES.load(thread)?.initialize(thread)?;
    // The library has printed the cause.
    if method::INIT_PHASE_2.call(thread, &[false.into(), false.into()])?.int() != 0 {
        process::halt(1);
    }
    for listener in events::MODULES_STARTED.listeners() {
        listener(thread);
    }
    method::INIT_PHASE_3.call(thread, &[]).map(drop)
}

fn load_first_classes(thread: &Thread) -> JavaResult<()> {
    class::OBJECT.load(thread)?;
    class::CLASS.load(thread)?;
    for class in Loader::boot().defined_classes() {
        mirror::create(thread, &class, None)?;
    }
    crate::class::create_primitives(thread)?;
    class::REFERENCE.load(thread)?;
    vm_heap::set_reference_offsets(ReferenceOffsets {
        referent: field::REFERENT.offset as usize,
        next: field::REFERENCE_NEXT.offset as usize,
        discovered: field::REFERENCE_DISCOVERED.offset as usize,
    });
    // The interpreter and compiled code know where these classes keep their fields.
    for class in [&class::METHOD_HANDLE, &class::LAMBDA_FORM, &class::MEMBER_NAME, &class::CALL_SITE] {
        class.load(thread)?;
    }
    Ok(())
}

/// The class's initializer writes zeros, which the VM is expected to replace.
fn set_unsafe_constants(thread: &Thread) -> JavaResult<()> {
    let class = class::UNSAFE_CONSTANTS.load(thread)?;
    class.initialize(thread)?;
    let statics = class.java_class(thread);
    statics.set(&field::ADDRESS_SIZE, size_of::<usize>() as i32);
    statics.set(&field::PAGE_SIZE, process::page_size() as i32);
    statics.set(&field::UNALIGNED_ACCESS, 1_u8);
    Ok(())
}
