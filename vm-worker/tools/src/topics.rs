//! Turns the VM's events into the lines of `-Xlog`. Where HotSpot has the same line, this has its layout.

use std::time::Duration;

use parking_lot::Mutex;
use vm_compiler::output::Exit;
use vm_heap::Collection;
use vm_runtime::code::Code;
use vm_runtime::events::{Compilation, Start};
use vm_runtime::library::threads;
use vm_runtime::log::Level::Info;
use vm_runtime::log::TagSet;
use vm_runtime::memory::{metaspace, sizing};
use vm_runtime::thread::safepoint::{SAFEPOINT_ENDED, Safepoint};
use vm_runtime::{Handle, Thread, events, flags, log};

/// The arguments are evaluated only if some output wants the line.
macro_rules! info {
    ($tags:ident, $($message:tt)*) => {
        if log::is_enabled(TagSet::$tags, Info) {
            log::write(TagSet::$tags, Info, format_args!($($message)*));
        }
    };
}

pub fn subscribe() {
    events::COLLECTION_ENDED.subscribe(collection_ended);
    SAFEPOINT_ENDED.subscribe(safepoint_ended);
    events::CLASS_DEFINED.subscribe(|_, class, origin| {
        info!(ClassLoad, "{class} source: {}", origin.unwrap_or("__JVM_DefineClass__"));
    });
    events::CLASS_INITIALIZING.subscribe(|_, class| {
        info!(ClassInit, "Initializing '{}' ({:#018x})", class.name, class.address());
        Ok(())
    });
    events::CLASSES_UNLOADED.subscribe(|classes| {
        for class in classes {
            info!(ClassUnload, "unloading class {class} {:#018x}", class.address());
        }
    });
    events::COMPILED.subscribe(compiled);
    events::DEOPTIMIZED.subscribe(deoptimized);
    events::THREAD_STARTED.subscribe(|thread, java_thread, _| thread_changed(thread, java_thread, "started"));
    events::THREAD_ENDING.subscribe(|thread, java_thread| thread_changed(thread, java_thread, "finished"));
}

pub fn log_heap_configuration() {
    info!(Gc, "Using {}", flags::COLLECTOR.get());
    info!(GcInit, "CPUs: {} available", sizing::processors());
    info!(GcInit, "Memory: {}M", sizing::physical_memory() >> 20);
    info!(GcInit, "Compressed Oops: {}", if vm_heap::compressed_references() { "Enabled" } else { "Disabled" });
    info!(GcInit, "Heap Initial Capacity: {}M", flags::INITIAL_HEAP_SIZE.get() >> 20);
    info!(GcInit, "Heap Max Capacity: {}M", vm_heap::usage().maximum >> 20);
    info!(GcInit, "Parallel Workers: {}", flags::PARALLEL_GC_THREADS.get());
}

fn collection_ended(number: u64, collection: &Collection) {
    let Collection { used_before: before, used_after: after, .. } = *collection;
    let kind = if collection.full { "Full" } else { "Young" };
    let cause = if collection.requested { "Requested" } else { "Allocation Failure" };
    let (committed, millis) = (vm_heap::usage().committed, collection.pause.as_secs_f64() * 1e3);
    info!(GcHeap, "GC({number}) Heap: {}K->{}K({}K)", before >> 10, after >> 10, committed >> 10);
    info!(GcMetaspace, "GC({number}) Metaspace: {}K", metaspace::used_bytes() >> 10);
    info!(
        Gc,
        "GC({number}) Pause {kind} ({cause}) {}M->{}M({}M) {millis:.3}ms",
        before >> 20,
        after >> 20,
        committed >> 20
    );
}

fn safepoint_ended(safepoint: &Safepoint) {
    static LAST_END: Mutex<Duration> = Mutex::new(Duration::ZERO);
    let Safepoint { requester, requested, reached, ended } = *safepoint;
    let last_end = std::mem::replace(&mut *LAST_END.lock(), ended);
    info!(
        Safepoint,
        "Safepoint \"{}\", Time since last: {} ns, Reaching safepoint: {} ns, At safepoint: {} ns, Total: {} ns",
        requester.map_or("Collection", |path| path.split(['<', '{']).next().unwrap_or(path).trim_end_matches(':')),
        requested.saturating_sub(last_end).as_nanos(),
        (reached - requested).as_nanos(),
        (ended - reached).as_nanos(),
        (ended - requested).as_nanos(),
    );
}

fn compiled(_: &Thread, start: Start, compilation: &Compilation) {
    if !log::is_enabled(TagSet::JitCompilation, Info) {
        return;
    }
    let Compilation { id, method, level, osr_bci, code_size, .. } = *compilation;
    let task = crate::commands::compiler::task_line(id, &method, level, osr_bci);
    let millis = start.elapsed().unwrap_or_default().as_secs_f64() * 1e3;
    match compilation.failure {
        Some(cause) => info!(JitCompilation, "{task}   COMPILE SKIPPED: {cause}"),
        None => info!(JitCompilation, "{task}   {code_size} bytes of code in {millis:.3}ms"),
    }
}

/// The place is in the innermost of the inlined methods.
fn deoptimized(_: &Thread, code: &Code, exit: &Exit) {
    let (method, bci) = code.place_of(exit);
    info!(
        Deoptimization,
        "cid={:4} {}level={} {}.{}{} @ {bci} {:?}",
        code.id,
        if code.osr_bci.is_some() { "osr " } else { "" },
        code.level,
        method.holder,
        method.name(),
        method.descriptor(),
        exit.reason,
    );
}

fn thread_changed(thread: &Thread, java_thread: Handle, change: &str) {
    info!(OsThread, "Thread \"{}\" {change} (tid: {})", threads::name(thread, java_thread), thread.os_id());
}
