//! The VM's counters and switches, which the libraries ask for by number.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use vm_runtime::library::error;
use vm_runtime::loader::unload;
use vm_runtime::log::{Level, TagSet};
use vm_runtime::memory::sizing;
use vm_runtime::thread::lifecycle;
use vm_runtime::{Handle, JavaResult, Thread, flags, log, process, tier};

use super::memory::{self, milliseconds};
use super::pools::Pool;

/// Low-memory detection, compilation time, CPU time of this and other threads, held monitors and synchronizers,
/// allocated bytes and diagnostic commands. Not the time of contention.
const SUPPORTED: u32 = 0b1_1111_1011;
/// What a counter that the VM does not keep reads as.
const UNAVAILABLE: i64 = -1;

const CLASSES_LOADED: i32 = 1;
const CLASSES_UNLOADED: i32 = 2;
const THREADS_STARTED: i32 = 3;
const THREADS_LIVE: i32 = 4;
const THREADS_PEAK: i32 = 5;
const THREADS_DAEMON: i32 = 6;
const START_TIME: i32 = 7;
const COMPILATION_TIME: i32 = 8;
const COLLECTION_TIME: i32 = 9;
const COLLECTIONS: i32 = 10;
const UPTIME: i32 = 11;
const FLAGS: i32 = 104;
const PROCESS_ID: i32 = 201;
const PHYSICAL_MEMORY: i32 = 202;
const COLLECTOR_ATTRIBUTES: i32 = 401;

const VERBOSE_GC: i32 = 21;
const VERBOSE_CLASS: i32 = 22;
const MEASURES_CPU_TIME: i32 = 24;
const MEASURES_ALLOCATION: i32 = 25;

const PEAK_THREAD_COUNT: i32 = 801;
const PEAK_POOL_USAGE: i32 = 805;

/// Both cost nothing to keep, so only the library heeds these.
static IS_CPU_TIME_ENABLED: AtomicBool = AtomicBool::new(true);
static IS_ALLOCATION_ENABLED: AtomicBool = AtomicBool::new(true);

pub(super) fn optional_support(_: &Thread, support: *mut u32) -> JavaResult<i32> {
    // SAFETY: the library passes the address of a word of bits.
    unsafe { support.write(SUPPORTED) };
    Ok(0)
}

pub(super) fn number(thread: &Thread, bean: Option<Handle>, attribute: i32) -> JavaResult<i64> {
    let collector = || memory::collector_of(thread, thread.non_null(bean)?).map(usize::from);
    Ok(match attribute {
        CLASSES_LOADED => unload::loaded_count() as i64,
        CLASSES_UNLOADED => unload::unloaded_count() as i64,
        THREADS_STARTED => lifecycle::counts().started as i64,
        THREADS_LIVE => lifecycle::counts().live as i64,
        THREADS_PEAK => lifecycle::counts().peak as i64,
        THREADS_DAEMON => lifecycle::counts().daemons as i64,
        START_TIME => milliseconds(process::start_time()),
        COMPILATION_TIME => milliseconds(tier::total_time()),
        COLLECTION_TIME => milliseconds(vm_heap::usage().pauses[collector()?]),
        COLLECTIONS => vm_heap::usage().collections[collector()?] as i64,
        UPTIME => milliseconds(process::uptime()),
        FLAGS => flags::all().count() as i64,
        PROCESS_ID => std::process::id().into(),
        PHYSICAL_MEMORY => sizing::physical_memory() as i64,
        COLLECTOR_ATTRIBUTES => 1,
        _ => UNAVAILABLE,
    })
}

pub(super) fn switch(_: &Thread, attribute: i32) -> JavaResult<bool> {
    Ok(match attribute {
        VERBOSE_GC => log::config().level_on_stdout(TagSet::Gc) <= Level::Info,
        VERBOSE_CLASS => log::config().level_on_stdout(TagSet::ClassLoad) <= Level::Info,
        MEASURES_CPU_TIME => IS_CPU_TIME_ENABLED.load(Relaxed),
        MEASURES_ALLOCATION => IS_ALLOCATION_ENABLED.load(Relaxed),
        _ => false,
    })
}

/// Returns the earlier value.
pub(super) fn set_switch(thread: &Thread, attribute: i32, value: bool) -> JavaResult<bool> {
    let earlier = switch(thread, attribute)?;
    match attribute {
        VERBOSE_GC => set_verbose(&[TagSet::Gc], value),
        VERBOSE_CLASS => set_verbose(&[TagSet::ClassLoad, TagSet::ClassUnload], value),
        MEASURES_CPU_TIME => IS_CPU_TIME_ENABLED.store(value, Relaxed),
        MEASURES_ALLOCATION => IS_ALLOCATION_ENABLED.store(value, Relaxed),
        _ => return Err(thread.throw(&error::UNSUPPORTED_OPERATION, format!("vm-worker has no switch {attribute}"))),
    }
    Ok(earlier)
}

fn set_verbose(tag_sets: &[TagSet], is_on: bool) {
    let changed = log::change(|config| {
        for &tags in tag_sets {
            config.set_on_stdout(tags, if is_on { Level::Info } else { Level::Off });
        }
        Ok(())
    });
    changed.unwrap_or_else(log::warn);
}

/// `subject` is a `jvalue`.
pub(super) fn reset(thread: &Thread, subject: usize, statistic: i32) -> JavaResult<bool> {
    match statistic {
        PEAK_THREAD_COUNT => lifecycle::reset_peak(),
        PEAK_POOL_USAGE => {
            // SAFETY: with this statistic the library passes a pool's bean.
            let bean = thread.non_null(unsafe { thread.resolve_reference(subject) })?;
            Pool::reset_peak(memory::pool_of(thread, bean)?);
        }
        _ => return Ok(false),
    }
    Ok(true)
}
