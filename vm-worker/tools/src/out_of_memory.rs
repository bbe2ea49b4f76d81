//! What the flags ask for at the first `OutOfMemoryError`, in HotSpot's order: a heap dump, commands, a crash, an exit.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::ReentrantMutex;
use vm_runtime::{Thread, exception, flags, log, process};

use crate::heap::{Contents, dump};

const EXIT_STATUS: i32 = 3;

/// Other threads that run out wait for the report, since one of them might end the process in the middle of it.
static REPORTING: ReentrantMutex<()> = ReentrantMutex::new(());
static IS_REPORTED: AtomicBool = AtomicBool::new(false);

pub fn subscribe() {
    exception::OUT_OF_MEMORY.subscribe(report);
}

fn report(thread: &Thread, message: &str) {
    let _turn = REPORTING.try_lock().unwrap_or_else(|| thread.blocking(|| REPORTING.lock()));
    if IS_REPORTED.swap(true, Relaxed) {
        return;
    }
    let error = format!("java.lang.OutOfMemoryError: {message}");
    if flags::HEAP_DUMP_ON_OUT_OF_MEMORY_ERROR.get() {
        log::out(&error);
        dump_heap(thread);
    }
    if !flags::ON_OUT_OF_MEMORY_ERROR.get().is_empty() {
        log::out(format_args!("#\n# {error}"));
        // The thread is safe meanwhile, so a command can attach to this VM.
        thread.blocking(|| vm_natives::run_commands(&flags::ON_OUT_OF_MEMORY_ERROR));
    }
    if flags::CRASH_ON_OUT_OF_MEMORY_ERROR.get() {
        log::out(format_args!("Aborting due to {error}"));
        panic!("OutOfMemory encountered: {message}");
    }
    if flags::EXIT_ON_OUT_OF_MEMORY_ERROR.get() {
        log::out(format_args!("Terminating due to {error}"));
        process::halt(EXIT_STATUS);
    }
}

fn dump_heap(thread: &Thread) {
    let compression = dump::compression(flags::HEAP_DUMP_GZIP_LEVEL.get());
    let usual_name = format!("java_pid{}.hprof{}", std::process::id(), if compression.is_some() { ".gz" } else { "" });
    let mut path = PathBuf::from(process::expand_pid(&flags::HEAP_DUMP_PATH.get()));
    if path.as_os_str().is_empty() || path.is_dir() {
        path.push(usual_name);
    }
    log::out(dump::announcement(&path));
    let options = dump::Options { contents: Contents::Uncollected, compression, may_overwrite: false };
    log::out(dump::write_and_summarize(thread, &path, options));
}
