//! The heap, classes and modules, and what the VM was built with.

use vm_runtime::flags::Flag;
use vm_runtime::memory::{collection, sizing, strings};
use vm_runtime::thread::{monitor, safepoint};
use vm_runtime::{ClassRef, Handle, JavaResult, Loader, Thread, flags, process};

use crate::loading::modules;

super::declare::whitebox_methods! {
    "registerNatives" => |_: &Thread| Ok(()),
    "youngGC" => collect::<false>,
    "fullGC" => collect::<true>,
    "getObjectAddress0" => |_: &Thread, _: usize, object: Handle| Ok(object.object().address()),
    "getObjectSize0" => |_: &Thread, _: usize, object: Handle| Ok(object.object().size()),
    "getHeapOopSize" => |_: &Thread| Ok(vm_heap::reference_size()),
    "getCompressedOopsMaxHeapSize" => |_: &Thread| Ok(vm_heap::MAX_COMPRESSED_HEAP),
    "isGCSupported" => |_: &Thread, _: usize, collector: i32| Ok(collector_flag(collector).is_some()),
    "isGCSelected" => |_: &Thread, _: usize, number: i32| Ok(collector_flag(number).is_some_and(|flag| flag.get())),
    "isGCSelectedErgonomically" => is_collector_left_to_vm,
    "forceSafepoint" => |thread: &Thread| safepoint::stop_the_world(thread, |_| Ok(())),
    "isMonitorInflated0" => |_: &Thread, _: usize, object: Handle| Ok(monitor::is_inflated(object.object())),

    "countAliveClasses0" => count_classes,
    "linkClass" => |thread: &Thread, _: usize, class: ClassRef| class.link(thread),
    "DefineModule" => |thread: &Thread, _: usize, module, is_open, version, location, packages| {
        modules::define(thread, module, is_open, version, location, packages)
    },
    "AddReadsModule" => |thread: &Thread, _: usize, reader, source| modules::add_reads(thread, reader, source),
    "AddModuleExports" => |thread: &Thread, _: usize, from, package, to| modules::export_to(thread, from, package, to),
    "AddModuleExportsToAll" => |thread: &Thread, _: usize, from, package| modules::export_to_all(thread, from, package),
    "AddModuleExportsToAllUnnamed" => |thread: &Thread, _: usize, from, package| {
        modules::export_to_unnamed(thread, from, package)
    },

    "getVMPageSize" => |_: &Thread| Ok(process::page_size()),
    "getVMAllocationGranularity" => |_: &Thread| Ok(process::page_size()),
    "hostPhysicalMemory" => |_: &Thread| Ok(sizing::physical_memory()),
    "getCPUFeatures" => |thread: &Thread| strings::new(thread, &crate::arch::features().join(", ")),
    "getLibcName" => |thread: &Thread| strings::new(thread, "glibc"),
    "isC2OrJVMCIIncluded" => |_: &Thread| Ok(true),
    "isJFRIncluded" => |_: &Thread| Ok(true),
    "hasLibgraal" => absent,
    "isAsanEnabled" => absent,
    "isUbsanEnabled" => absent,
    "isStatic" => absent,
    "isCDSIncluded" => absent,
    "isSharingEnabled" => absent,
    "isShared" => absent,
    "isSharedClass" => absent,
    "canWriteJavaHeapArchive" => absent,
    "isJVMTIIncluded" => |_: &Thread| Ok(true),
    "isDTraceIncluded" => absent,
    "isJVMCISupportedByGC" => absent,
    "isGCSupportedByJVMCICompiler" => absent,
    "supportsConcurrentGCBreakpoints" => absent,
}

/// Asks about a part of HotSpot that this VM does not have.
fn absent(_: &Thread) -> JavaResult<bool> {
    Ok(false)
}

fn collect<const FULL: bool>(thread: &Thread) -> JavaResult<()> {
    // HotSpot's own tests count on this.
    if FULL {
        vm_heap::clear_soft_references_once();
    }
    collection::collect(thread, FULL);
    Ok(())
}

/// By HotSpot's numbers. Each flag selects one of this VM's collectors.
static COLLECTORS: [(i32, &Flag<bool>); 5] = [
    (1, &flags::USE_SERIAL_GC),
    (2, &flags::USE_PARALLEL_GC),
    (3, &flags::USE_G1_GC),
    (5, &flags::USE_ZGC),
    (6, &flags::USE_SHENANDOAH_GC),
];

fn collector_flag(collector: i32) -> Option<&'static Flag<bool>> {
    COLLECTORS.iter().find(|(number, _)| *number == collector).map(|(_, flag)| *flag)
}

fn is_collector_left_to_vm(_: &Thread) -> JavaResult<bool> {
    Ok(flags::COLLECTOR.is_default() && COLLECTORS.iter().all(|(_, flag)| flag.is_default()))
}

fn count_classes(thread: &Thread, _: usize, name: Handle) -> JavaResult<i32> {
    let name = strings::to_text(thread, name);
    let classes = Loader::all().into_iter().flat_map(|loader| loader.defined_classes());
    Ok(classes.filter(|class| class.name == name).count() as i32)
}
