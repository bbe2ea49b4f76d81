//! The events that the library asks for: at intervals, or as a chunk begins or ends.

use std::fs;

use parking_lot::Mutex;
use vm_recorder::{self as recorder, Datum, Event, Fields, Kind, probes};
use vm_runtime::loader::unload;
use vm_runtime::memory::sizing;
use vm_runtime::process::VM_NAME;
use vm_runtime::thread::{lifecycle, safepoint};
use vm_runtime::{Thread, flags, process};

use crate::system::properties;

/// Says whether the kind is periodic.
pub(super) fn emit(thread: &Thread, kind: Kind) -> bool {
    let emit = |values: &Fields| Event::begin(kind).into_iter().for_each(|event| event.commit(thread, values));
    match kind {
        Kind::JVMInformation => describe_vm(emit),
        Kind::OSInformation => emit(&[("osVersion", kernel_text("/proc/version").trim().into())]),
        Kind::InitialSystemProperty => {
            properties::all().for_each(|(key, value)| emit(&[("key", (&key).into()), ("value", (&value).into())]));
        }
        Kind::CPULoad => CpuTimes::load_since_last().iter().for_each(|load| emit(load)),
        Kind::CPUTimeStampCounter => {
            emit(&["osFrequency", "fastTimeFrequency"].map(|name| (name, recorder::TICKS_PER_SECOND.into())));
        }
        Kind::PhysicalMemory => {
            // SAFETY: `sysconf` has no preconditions.
            let free = unsafe { libc::sysconf(libc::_SC_AVPHYS_PAGES) } as usize * process::page_size();
            let total = sizing::physical_memory();
            emit(&[("totalSize", total.into()), ("usedSize", total.saturating_sub(free).into())]);
        }
        Kind::JavaThreadStatistics => {
            let lifecycle::Counts { live, daemons, peak, started } = lifecycle::counts();
            let counts =
                [("activeCount", live), ("daemonCount", daemons), ("accumulatedCount", started), ("peakCount", peak)];
            emit(&counts.map(|(name, count)| (name, count.into())));
        }
        Kind::ThreadAllocationStatistics => safepoint::stop_the_world(thread, |world| {
            for other in world.threads() {
                if let Some(java_thread) = other.java_thread(thread) {
                    let allocated = other.mutator.allocated_bytes();
                    emit(&[("allocated", allocated.into()), ("thread", Datum::Thread(java_thread))]);
                }
            }
        }),
        Kind::ClassLoadingStatistics => {
            let (loaded, unloaded) = (unload::loaded_count(), unload::unloaded_count());
            emit(&[("loadedClassCount", loaded.into()), ("unloadedClassCount", unloaded.into())]);
        }
        Kind::CodeCacheStatistics => probes::describe_code_cache(thread, kind, |_| true),
        Kind::CompilerConfiguration => emit(&[
            ("threadCount", flags::CI_COMPILER_COUNT.get().into()),
            ("tieredCompilation", flags::TIERED_COMPILATION.get().into()),
        ]),
        Kind::GCHeapConfiguration => describe_heap(emit),
        _ => return false,
    }
    true
}

/// Empty where `/proc` is not mounted.
fn kernel_text(path: &str) -> String {
    fs::read_to_string(path).unwrap_or_default()
}

fn describe_vm(emit: impl Fn(&Fields)) {
    let arguments = process::options().vm_arguments.join(" ");
    emit(&[
        ("jvmName", VM_NAME.into()),
        ("jvmVersion", (&format!("{VM_NAME} ({})", process::jdk().version)).into()),
        ("jvmArguments", Some(&arguments).filter(|text| !text.is_empty()).into()),
        ("javaArguments", process::options().property("sun.java.command").into()),
        ("jvmStartTime", (process::start_time().as_millis() as i64).into()),
        ("pid", std::process::id().into()),
    ]);
}

fn describe_heap(emit: impl Fn(&Fields)) {
    let (is_compressed, initial) = (vm_heap::compressed_references(), flags::INITIAL_HEAP_SIZE.get());
    emit(&[
        ("minSize", initial.into()),
        ("initialSize", initial.into()),
        ("maxSize", vm_heap::usage().maximum.into()),
        ("usesCompressedOops", is_compressed.into()),
        ("compressedOopsMode", is_compressed.then_some("Zero based").into()),
        ("objectAlignment", vm_heap::layout::ALIGNMENT.into()),
        ("heapAddressBits", (8 * vm_heap::reference_size()).into()),
    ]);
}

/// In the kernel's ticks.
#[derive(Clone, Copy)]
struct CpuTimes {
    /// This process's user and system time, and the time that any CPU was busy.
    used: [u64; 3],
    /// Of all CPUs.
    elapsed: u64,
}

impl CpuTimes {
    /// See proc(5).
    fn read() -> Option<CpuTimes> {
        let numbers = |text: &str, skip, take| -> Option<Vec<u64>> {
            text.split_whitespace().skip(skip).take(take).map(|word| word.parse().ok()).collect()
        };
        let own = numbers(kernel_text("/proc/self/stat").rsplit_once(')')?.1, 11, 2)?;
        let machine = numbers(kernel_text("/proc/stat").lines().next()?, 1, 8)?;
        let (elapsed, idle) = (machine.iter().sum::<u64>(), machine.get(3..5)?.iter().sum::<u64>());
        Some(CpuTimes { used: [*own.first()?, *own.get(1)?, elapsed - idle], elapsed })
    }

    /// The first call has nothing to compare with, and gives the load since the machine started.
    fn load_since_last() -> Option<[(&'static str, Datum<'static>); 3]> {
        static LAST: Mutex<CpuTimes> = Mutex::new(CpuTimes { used: [0; 3], elapsed: 0 });
        let now = CpuTimes::read()?;
        let last = std::mem::replace(&mut *LAST.lock(), now);
        let elapsed = now.elapsed.saturating_sub(last.elapsed).max(1) as f64;
        let share =
            |index: usize| Datum::Real((now.used[index].saturating_sub(last.used[index]) as f64 / elapsed).min(1.0));
        Some([("jvmUser", share(0)), ("jvmSystem", share(1)), ("machineTotal", share(2))])
    }
}
