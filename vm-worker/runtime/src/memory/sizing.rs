//! Chooses the heap's collector and sizes from the flags and the machine.

use vm_heap::{Collector, Config, MAX_COMPRESSED_HEAP};

use super::control_group;
use crate::flags;

const MIB: usize = 1 << 20;
const MIN_HEAP: usize = 2 * MIB;
const DEFAULT_INITIAL_HEAP: usize = 192 * MIB;
const MAX_DEFAULT_GC_THREADS: usize = 8;

/// Whether a control group limits the process's memory or CPUs.
pub fn is_containerized() -> bool {
    // SAFETY: `sysconf` has no preconditions.
    let (pages, online) = unsafe { (libc::sysconf(libc::_SC_PHYS_PAGES), libc::sysconf(libc::_SC_NPROCESSORS_ONLN)) };
    let machine_bytes = pages as usize * crate::process::page_size();
    control_group::memory_limit().is_some_and(|limit| limit < machine_bytes)
        || std::thread::available_parallelism().is_ok_and(|allowed| allowed.get() < online as usize)
}

/// What `Runtime.availableProcessors` returns.
pub fn processors() -> usize {
    let forced = usize::try_from(flags::ACTIVE_PROCESSOR_COUNT.get()).ok().filter(|&count| count > 0);
    forced.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// The machine's memory, within the control group's limit.
pub fn physical_memory() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    let installed = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    installed.min(control_group::memory_limit().unwrap_or(usize::MAX))
}

/// Also sets the flags that were left to the VM, so that they report what is in use.
pub(crate) fn heap_config(processors: usize) -> Result<Config, String> {
    let given = |bytes: i64| usize::try_from(bytes).ok().filter(|&bytes| bytes > 0);
    let initial = given(flags::INITIAL_HEAP_SIZE.get());
    let limit = flags::heap_limit(physical_memory() as u64) as usize;
    // A heap that nobody has sized stays small enough for compressed references.
    let maximum = given(flags::MAX_HEAP_SIZE.get()).unwrap_or(limit.min(MAX_COMPRESSED_HEAP.max(initial.unwrap_or(0))));
    if maximum < MIN_HEAP {
        return Err("Too small maximum heap".into());
    }
    let config = Config {
        collector: match flags::COLLECTOR.get().as_str() {
            "StickyImmix" => Collector::StickyImmix,
            "Immix" => Collector::Immix,
            "SemiSpace" => Collector::SemiSpace,
            _ => Collector::GenImmix,
        },
        initial_bytes: initial.unwrap_or(DEFAULT_INITIAL_HEAP).min(maximum),
        maximum_bytes: maximum,
        nursery_bytes: given(flags::MAX_NEW_SIZE.get()).or(given(flags::NEW_SIZE.get())).map(|n| n.min(maximum / 3)),
        compressed_references: flags::USE_COMPRESSED_OOPS.get() && maximum <= MAX_COMPRESSED_HEAP,
        threads: given(flags::PARALLEL_GC_THREADS.get()).unwrap_or(processors.min(MAX_DEFAULT_GC_THREADS)),
        huge_pages: flags::USE_TRANSPARENT_HUGE_PAGES.get(),
        verify: flags::VERIFY_HEAP.get(),
    };
    for (flag, bytes) in [(&flags::MAX_HEAP_SIZE, maximum), (&flags::INITIAL_HEAP_SIZE, config.initial_bytes)] {
        // A size that the user gave keeps its origin.
        if flag.get() != bytes as i64 {
            flag.set(bytes as i64);
        }
    }
    flags::USE_COMPRESSED_OOPS.set(config.compressed_references);
    flags::PARALLEL_GC_THREADS.set(config.threads as i64);
    Ok(config)
}
