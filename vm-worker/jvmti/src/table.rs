//! The function table of `jvmti.h`: each function's number, phases and capability.

use vm_classfile::AccessFlags;
use vm_runtime::memory::{allocate, collection, sizing};
use vm_runtime::native::Function;
use vm_runtime::{ClassRef, Handle, MethodRef, Value, process};

use crate::abi::{Call, Out, thunk};
use crate::capabilities::{self, Capabilities};
use crate::environment::{self, Environment, Phase};
use crate::error::Error;
use crate::target::Target;
use crate::{
    breakpoints, classes, events, frames, groups, heap, locks, members, modules, raw_monitors, redefinition,
    suspension, system, tags, threads,
};

pub const LENGTH: usize = 156;

const ANY: u32 = u32::MAX;
const ON_LOAD: u32 = Phase::OnLoad as u32;
const LIVE: u32 = Phase::Live as u32;
const LOAD_OR_LIVE: u32 = ON_LOAD | LIVE;
const STARTED: u32 = Phase::Start as u32 | LIVE;

/// A `jlocation` is a bytecode index.
const BYTECODE_INDICES: i32 = 1;

macro_rules! functions {
    ($($number:literal $_name:ident: $phases:ident $(, $capability:ident)? => $function:expr;)*) => {
        pub static FUNCTIONS: [Function; LENGTH] = {
            let mut table = [Function(std::ptr::null()); LENGTH];
            $(table[$number - 1] = thunk::<$phases, { 0 $(| Capabilities::$capability.bits())? }, _, _>($function);)*
            table
        };
    };
}

functions! {
    2 SetEventNotificationMode: LOAD_OR_LIVE => events::set_mode;
    3 GetAllModules: LIVE => modules::all;
    4 GetAllThreads: LIVE => threads::all;
    5 SuspendThread: LIVE, SUSPEND => suspension::change::<true>;
    6 ResumeThread: LIVE, SUSPEND => suspension::change::<false>;
    7 StopThread: LIVE, SIGNAL_THREAD => threads::stop;
    8 InterruptThread: LIVE, SIGNAL_THREAD => threads::interrupt;
    9 GetThreadInfo: LIVE => threads::info;
    10 GetOwnedMonitorInfo: LIVE, OWNED_MONITORS => locks::owned;
    11 GetCurrentContendedMonitor: LIVE, CONTENDED_MONITOR => locks::contended;
    12 RunAgentThread: LIVE => threads::run_agent_thread;
    13 GetTopThreadGroups: LIVE => groups::top;
    14 GetThreadGroupInfo: LIVE => groups::info;
    15 GetThreadGroupChildren: LIVE => groups::children;
    16 GetFrameCount: LIVE => frames::count;
    17 GetThreadState: LIVE => threads::state;
    18 GetCurrentThread: STARTED => threads::current;
    19 GetFrameLocation: LIVE => frames::location;
    20 NotifyFramePop: LIVE, FRAME_POP_EVENTS => frames::notify_pop;
    21 GetLocalObject: LIVE, LOCAL_VARIABLES => frames::local_object;
    22 GetLocalInt: LIVE, LOCAL_VARIABLES => frames::local::<i32>;
    23 GetLocalLong: LIVE, LOCAL_VARIABLES => frames::local::<i64>;
    24 GetLocalFloat: LIVE, LOCAL_VARIABLES => frames::local::<f32>;
    25 GetLocalDouble: LIVE, LOCAL_VARIABLES => frames::local::<f64>;
    26 SetLocalObject: LIVE, LOCAL_VARIABLES => frames::set_local::<Option<Handle>>;
    27 SetLocalInt: LIVE, LOCAL_VARIABLES => frames::set_local::<i32>;
    28 SetLocalLong: LIVE, LOCAL_VARIABLES => frames::set_local::<i64>;
    29 SetLocalFloat: LIVE, LOCAL_VARIABLES => frames::set_local::<f32>;
    30 SetLocalDouble: LIVE, LOCAL_VARIABLES => frames::set_local::<f64>;
    31 CreateRawMonitor: LOAD_OR_LIVE => raw_monitors::create;
    32 DestroyRawMonitor: LOAD_OR_LIVE => raw_monitors::destroy;
    33 RawMonitorEnter: ANY => raw_monitors::enter;
    34 RawMonitorExit: ANY => raw_monitors::exit;
    35 RawMonitorWait: ANY => raw_monitors::wait;
    36 RawMonitorNotify: ANY => raw_monitors::notify::<false>;
    37 RawMonitorNotifyAll: ANY => raw_monitors::notify::<true>;
    38 SetBreakpoint: LIVE, BREAKPOINT_EVENTS => breakpoints::set;
    39 ClearBreakpoint: LIVE, BREAKPOINT_EVENTS => breakpoints::clear;
    40 GetNamedModule: LIVE => modules::named;
    41 SetFieldAccessWatch: LIVE, FIELD_ACCESS_EVENTS => breakpoints::watch::<false>;
    42 ClearFieldAccessWatch: LIVE, FIELD_ACCESS_EVENTS => breakpoints::unwatch::<false>;
    43 SetFieldModificationWatch: LIVE, FIELD_MODIFICATION_EVENTS => breakpoints::watch::<true>;
    44 ClearFieldModificationWatch: LIVE, FIELD_MODIFICATION_EVENTS => breakpoints::unwatch::<true>;
    45 IsModifiableClass: STARTED => redefinition::is_modifiable;
    46 Allocate: ANY => system::allocate;
    47 Deallocate: ANY => system::deallocate;
    48 GetClassSignature: STARTED => classes::signature;
    49 GetClassStatus: STARTED => classes::status;
    50 GetSourceFileName: STARTED, SOURCE_FILE_NAME => classes::source_file;
    51 GetClassModifiers: STARTED => classes::modifiers;
    52 GetClassMethods: STARTED => classes::methods;
    53 GetClassFields: STARTED => classes::fields;
    54 GetImplementedInterfaces: STARTED => classes::interfaces;
    55 IsInterface: STARTED => |_: &Call, class: ClassRef, out: Out<bool>| out.set(class.is_interface());
    56 IsArrayClass: STARTED => |_: &Call, class: ClassRef, out: Out<bool>| out.set(class.is_array());
    57 GetClassLoader: STARTED => classes::loader;
    58 GetObjectHashCode: STARTED => |call: &Call, object: Handle, out: Out<i32>| {
        out.set(allocate::identity_hash(call.thread, object.object()))
    };
    59 GetObjectMonitorUsage: LIVE, MONITOR_USAGE => locks::usage;
    60 GetFieldName: STARTED => members::field_name;
    61 GetFieldDeclaringClass: STARTED => members::field_holder;
    62 GetFieldModifiers: STARTED => members::field_modifiers;
    63 IsFieldSynthetic: STARTED, SYNTHETIC_ATTRIBUTE => members::is_field_synthetic;
    64 GetMethodName: STARTED => members::method_name;
    65 GetMethodDeclaringClass: STARTED => members::method_holder;
    66 GetMethodModifiers: STARTED => |_: &Call, method: MethodRef, out: Out<i32>| out.set(method.flags().bits().into());
    67 ClearAllFramePops: LIVE, FRAME_POP_EVENTS => frames::clear_pops;
    68 GetMaxLocals: STARTED => members::max_locals;
    69 GetArgumentsSize: STARTED => members::argument_size;
    70 GetLineNumberTable: STARTED, LINE_NUMBERS => members::line_numbers;
    71 GetMethodLocation: STARTED => members::location;
    72 GetLocalVariableTable: LIVE, LOCAL_VARIABLES => members::local_variables;
    73 SetNativeMethodPrefix: ANY, NATIVE_METHOD_PREFIX => system::set_native_prefix;
    74 SetNativeMethodPrefixes: ANY, NATIVE_METHOD_PREFIX => system::set_native_prefixes;
    75 GetBytecodes: STARTED, BYTECODES => members::bytecodes;
    76 IsMethodNative: STARTED => |_: &Call, method: MethodRef, out: Out<bool>| out.set(method.flags().is_native());
    77 IsMethodSynthetic: STARTED, SYNTHETIC_ATTRIBUTE => |_: &Call, method: MethodRef, out: Out<bool>| {
        out.set(method.flags().contains(AccessFlags::SYNTHETIC))
    };
    78 GetLoadedClasses: LIVE => classes::loaded;
    79 GetClassLoaderClasses: LIVE => classes::initiated;
    80 PopFrame: LIVE, POP_FRAME => frames::pop;
    81 ForceEarlyReturnObject: LIVE, FORCE_EARLY_RETURN => frames::force_return::<Option<Handle>>;
    82 ForceEarlyReturnInt: LIVE, FORCE_EARLY_RETURN => frames::force_return::<i32>;
    83 ForceEarlyReturnLong: LIVE, FORCE_EARLY_RETURN => frames::force_return::<i64>;
    84 ForceEarlyReturnFloat: LIVE, FORCE_EARLY_RETURN => frames::force_return::<f32>;
    85 ForceEarlyReturnDouble: LIVE, FORCE_EARLY_RETURN => frames::force_return::<f64>;
    86 ForceEarlyReturnVoid: LIVE, FORCE_EARLY_RETURN => |call: &Call, target: Target| {
        frames::force_return(call, target, Value::Void)
    };
    87 RedefineClasses: LIVE, REDEFINE => redefinition::redefine;
    88 GetVersionNumber: ANY => environment::version;
    89 GetCapabilities: ANY => capabilities::possessed;
    90 GetSourceDebugExtension: STARTED, SOURCE_DEBUG_EXTENSION => classes::source_debug_extension;
    91 IsMethodObsolete: STARTED => |_: &Call, method: MethodRef, out: Out<bool>| out.set(method.is_obsolete());
    92 SuspendThreadList: LIVE, SUSPEND => suspension::change_list::<true>;
    93 ResumeThreadList: LIVE, SUSPEND => suspension::change_list::<false>;
    94 AddModuleReads: LIVE => modules::add_reads;
    95 AddModuleExports: LIVE => modules::add_package::<false>;
    96 AddModuleOpens: LIVE => modules::add_package::<true>;
    97 AddModuleUses: LIVE => modules::add_uses;
    98 AddModuleProvides: LIVE => modules::add_provides;
    99 IsModifiableModule: LIVE => modules::is_modifiable;
    100 GetAllStackTraces: LIVE => frames::all_traces;
    101 GetThreadListStackTraces: LIVE => frames::listed_traces;
    102 GetThreadLocalStorage: STARTED => threads::storage;
    103 SetThreadLocalStorage: STARTED => threads::set_storage;
    104 GetStackTrace: LIVE => frames::trace;
    106 GetTag: STARTED, TAG_OBJECTS => tags::get;
    107 SetTag: STARTED, TAG_OBJECTS => tags::set;
    108 ForceGarbageCollection: LIVE => |call: &Call| {
        collection::collect(call.thread, true);
        Ok(())
    };
    109 IterateOverObjectsReachableFromObject: LIVE, TAG_OBJECTS => heap::first_edition::reachable_from;
    110 IterateOverReachableObjects: LIVE, TAG_OBJECTS => heap::first_edition::reachable;
    111 IterateOverHeap: LIVE, TAG_OBJECTS => heap::first_edition::all;
    112 IterateOverInstancesOfClass: LIVE, TAG_OBJECTS => heap::first_edition::instances;
    114 GetObjectsWithTags: LIVE, TAG_OBJECTS => tags::objects_with;
    115 FollowReferences: LIVE, TAG_OBJECTS => heap::follow_references;
    116 IterateThroughHeap: LIVE, TAG_OBJECTS => heap::iterate;
    118 SuspendAllVirtualThreads: LIVE, SUSPEND => suspension::change_virtual::<true>;
    119 ResumeAllVirtualThreads: LIVE, SUSPEND => suspension::change_virtual::<false>;
    120 SetJNIFunctionTable: STARTED => system::set_jni_functions;
    121 GetJNIFunctionTable: STARTED => system::jni_functions;
    122 SetEventCallbacks: LOAD_OR_LIVE => events::set_callbacks;
    // It reports compiled code, which takes a capability that is not offered.
    123 GenerateEvents: LIVE => |_: &'static Environment| Err(Error::MustPossessCapability);
    124 GetExtensionFunctions: LOAD_OR_LIVE => system::no_extensions;
    125 GetExtensionEvents: LOAD_OR_LIVE => system::no_extensions;
    126 SetExtensionEventCallback: LOAD_OR_LIVE => |_: &'static Environment| Err(Error::IllegalArgument);
    127 DisposeEnvironment: ANY => environment::dispose;
    128 GetErrorName: ANY => system::error_name;
    129 GetJLocationFormat: ANY => |_: &'static Environment, out: Out<i32>| out.set(BYTECODE_INDICES);
    130 GetSystemProperties: LOAD_OR_LIVE => system::property_names;
    131 GetSystemProperty: LOAD_OR_LIVE => system::property;
    132 SetSystemProperty: ON_LOAD => system::set_property;
    133 GetPhase: ANY => environment::get_phase;
    134 GetCurrentThreadCpuTimerInfo: STARTED, CURRENT_THREAD_CPU_TIME => system::timer_info::<true>;
    135 GetCurrentThreadCpuTime: STARTED, CURRENT_THREAD_CPU_TIME => threads::own_cpu_time;
    136 GetThreadCpuTimerInfo: LIVE, THREAD_CPU_TIME => system::timer_info::<true>;
    137 GetThreadCpuTime: LIVE, THREAD_CPU_TIME => threads::cpu_time;
    138 GetTimerInfo: ANY => system::timer_info::<false>;
    139 GetTime: ANY => |_: &'static Environment, out: Out<i64>| out.set(process::nano_time());
    140 GetPotentialCapabilities: LOAD_OR_LIVE => capabilities::potential;
    142 AddCapabilities: LOAD_OR_LIVE => capabilities::add;
    143 RelinquishCapabilities: LOAD_OR_LIVE => capabilities::relinquish;
    144 GetAvailableProcessors: ANY => |_: &'static Environment, out: Out<i32>| out.set(sizing::processors() as i32);
    145 GetClassVersionNumbers: STARTED => classes::version;
    146 GetConstantPool: STARTED, CONSTANT_POOL => classes::constant_pool;
    147 GetEnvironmentLocalStorage: ANY => environment::storage;
    148 SetEnvironmentLocalStorage: ANY => environment::set_storage;
    149 AddToBootstrapClassLoaderSearch: LOAD_OR_LIVE => system::add_to_boot_path;
    150 SetVerboseFlag: ANY => system::set_verbose;
    151 AddToSystemClassLoaderSearch: LOAD_OR_LIVE => system::add_to_class_path;
    152 RetransformClasses: LIVE, RETRANSFORM => redefinition::retransform;
    153 GetOwnedMonitorStackDepthInfo: LIVE, OWNED_MONITOR_DEPTHS => locks::owned_with_depths;
    154 GetObjectSize: STARTED => |_: &Call, object: Handle, out: Out<i64>| out.set(object.object().size() as i64);
    155 GetLocalInstance: LIVE, LOCAL_VARIABLES => frames::receiver;
    156 SetHeapSamplingInterval: LOAD_OR_LIVE => |_: &'static Environment| Err(Error::MustPossessCapability);
}
