//! The process as `Runtime` and `System` see it: clocks, memory, processors and the end.

use std::time::{Instant, SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;
use vm_runtime::memory::{collection, sizing};
use vm_runtime::{boot, events, flags, process};

use super::{Unused, in_vm, signals};

const NANOSECONDS_PER_SECOND: i64 = 1_000_000_000;

/// Sets what Java programs expect of their process. Call it before a second thread starts.
pub fn prepare_process() {
    vm_recorder::install();
    crate::jni::install_agents();
    crate::diagnostics::install_crash_handlers();
    signals::survive_failed_writes();
    let mut files = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both calls get a valid structure.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &mut files) == 0 {
            libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur: files.rlim_max, ..files });
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn JVM_NanoTime() -> i64 {
    process::nano_time()
}

#[unsafe(no_mangle)]
extern "C" fn JVM_CurrentTimeMillis() -> i64 {
    process::time_millis()
}

/// The nanoseconds from a second of the epoch until now, or -1 if that second is too far away.
#[unsafe(no_mangle)]
extern "C" fn JVM_GetNanoTimeAdjustment(_: Unused, _: Unused, from_second: i64) -> i64 {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let seconds = (now.as_secs() as i64).checked_sub(from_second).filter(|seconds| seconds.unsigned_abs() < 1 << 32);
    seconds.map_or(-1, |seconds| seconds * NANOSECONDS_PER_SECOND + i64::from(now.subsec_nanos()))
}

#[unsafe(no_mangle)]
extern "C" fn JVM_TotalMemory() -> usize {
    vm_heap::usage().committed
}

#[unsafe(no_mangle)]
extern "C" fn JVM_FreeMemory() -> usize {
    let usage = vm_heap::usage();
    usage.committed.saturating_sub(usage.used)
}

#[unsafe(no_mangle)]
extern "C" fn JVM_MaxMemory() -> usize {
    vm_heap::usage().maximum
}

#[unsafe(no_mangle)]
extern "C" fn JVM_GC() {
    if !flags::DISABLE_EXPLICIT_GC.get() {
        in_vm(|thread| {
            let start = events::EXPLICIT_COLLECTION.start();
            collection::collect(thread, true);
            for listener in events::EXPLICIT_COLLECTION.listeners() {
                listener(thread, start);
            }
        });
    }
}

/// The milliseconds since the last full collection was first noticed here. RMI polls it to schedule collections.
#[unsafe(no_mangle)]
extern "C" fn JVM_MaxObjectInspectionAge() -> i64 {
    static NOTICED: Mutex<Option<(u64, Instant)>> = Mutex::new(None);
    let [_, full_collections] = vm_heap::usage().collections;
    let mut noticed = NOTICED.lock();
    noticed.take_if(|(count, _)| *count != full_collections);
    noticed.get_or_insert_with(|| (full_collections, Instant::now())).1.elapsed().as_millis() as i64
}

#[unsafe(no_mangle)]
extern "C" fn JVM_ActiveProcessorCount() -> i32 {
    sizing::processors() as i32
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsUseContainerSupport() -> bool {
    true
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsContainerized() -> bool {
    sizing::is_containerized()
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsPreviewEnabled() -> bool {
    process::options().enable_preview
}

#[unsafe(no_mangle)]
extern "C" fn JVM_SupportsCX8() -> bool {
    cfg!(target_has_atomic = "64")
}

/// The VM has nothing to write out before the shutdown hooks run.
#[unsafe(no_mangle)]
extern "C" fn JVM_BeforeHalt() {}

#[unsafe(no_mangle)]
extern "C" fn JVM_Halt(status: i32) -> ! {
    boot::exit(status)
}
