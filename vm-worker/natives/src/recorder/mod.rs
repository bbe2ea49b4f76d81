//! The natives of `jdk.jfr`, through which the library steers the VM's flight recorder.

mod logging;
mod periodic;
mod startup;

use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime};

pub use logging::update_recorder_log_levels;
pub use startup::start_recordings;
use vm_classfile::BasicType;
use vm_recorder::schema::SCHEMA;
use vm_recorder::settings::{LIMITS, Setting};
use vm_recorder::{
    self as recorder, Kind, buffer, constants, encoder, event_classes, exclusion, output, sampler, stack_filters,
};
use vm_runtime::library::recorder::METADATA_READER;
use vm_runtime::library::{class, error, recorder_control as known};
use vm_runtime::memory::{allocate, sizing, strings};
use vm_runtime::{ClassRef, Handle, JavaResult, Thread, flags, log, process};

use crate::declare::native_methods;

native_methods! {
    "jdk/jfr/internal/MetadataLoader" {
        METADATA_READER => read_types,
    }
    "jdk/jfr/internal/JVM" {
        "registerNatives" => nothing,
        "isAvailable" => |_: &Thread| Ok(is_available()),
        "createJFR" => create,
        "destroyJFR" => |_: &Thread| Ok(recorder::is_created()),
        "getPid" => |thread: &Thread| strings::new(thread, &std::process::id().to_string()),
        "counterTime" => |_: &Thread| Ok(recorder::ticks()),
        "nanosNow" => |_: &Thread| Ok(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as i64),
        "isProduct" => |_: &Thread| Ok(true),
        "isContainerized" => |_: &Thread| Ok(sizing::is_containerized()),
        "hostTotalMemory" => |_: &Thread| Ok(host().totalram),
        "hostTotalSwapMemory" => |_: &Thread| Ok(host().totalswap),
        "getTicksFrequency" => |_: &Thread| Ok(recorder::TICKS_PER_SECOND),
        "getTimeConversionFactor" => |_: &Thread| Ok(recorder::TICKS_PER_SECOND as f64 / 1e9),

        "subscribeLogLevel" => logging::subscribe,
        "log" => logging::log,
        "logEvent" => logging::log_event,
        "uncaughtException" => logging::report_uncaught,
        "abort" => |thread: &Thread, _: usize, cause: Handle| fail::<()>(thread, Err(strings::to_text(thread, cause))),

        "setThreadBufferSize" => |_: &Thread, _: usize, size| set_limit(&LIMITS.thread_buffer, size),
        "setGlobalBufferSize" => |_: &Thread, _: usize, size| set_limit(&LIMITS.global_buffer, size),
        "setMemorySize" => |_: &Thread, _: usize, size| set_limit(&LIMITS.memory, size),
        "setFileNotification" => |_: &Thread, _: usize, size| set_limit(&LIMITS.chunk, size),
        "setStackDepth" => |_: &Thread, _: usize, depth: i32| set_limit(&LIMITS.stack_depth, depth.into()),
        // The library only states its defaults with these, and `setMemorySize` has said as much.
        "setGlobalBufferCount" => nothing,
        "setSampleThreads" => nothing,

        "setEnabled" => |_: &Thread, _: usize, id, is_on| set(id, |it| it.is_enabled.store(is_on, Relaxed)),
        "setStackTraceEnabled" => |_: &Thread, _: usize, id, is_on| set(id, |it| it.has_stack_trace.store(is_on, Relaxed)),
        "setThreshold" => |_: &Thread, _: usize, id, ticks| set(id, |it| it.threshold.store(ticks, Relaxed)),
        "setThrottle" => set_throttle,
        "setMethodSamplingPeriod" => set_sampling_period,
        // Its name in the first updates.
        "setMethodSamplingInterval" => set_sampling_period,
        "emitEvent" => |thread: &Thread, _: usize, id| Ok(Kind::with_id(id).is_some_and(|it| periodic::emit(thread, it))),
        // Old objects are not sampled.
        "setCutoff" => |_: &Thread| Ok(false),
        "emitOldObjectSamples" => nothing,
        // These set the levels and rates of events that never occur here.
        "setMiscellaneous" => nothing,
        "setCPURate" => nothing,
        "setCPUPeriod" => nothing,
        "setMethodTraceFilters" => refuse_method_tracing,
        "drainStaleMethodTracerIds" => |thread: &Thread| allocate::primitive_array::<i64>(thread, BasicType::Long, &[]),

        "beginRecording" => |thread: &Thread| {
            event_classes::instrument_early_ones(thread)?;
            fail(thread, output::begin(thread))
        },
        "endRecording" => |thread: &Thread| fail(thread, output::end(thread)),
        "isRecording" => |_: &Thread| Ok(output::is_recording()),
        "setOutput" => set_output,
        "flush()V" => |thread: &Thread| done(|| output::flush(thread)),
        "markChunkFinal" => |thread: &Thread| done(|| output::mark_final(thread)),
        "shouldRotateDisk" => |thread: &Thread| Ok(output::is_chunk_full(thread)),
        "getChunkStartNanos" => |_: &Thread| Ok(output::chunk_start_nanos()),
        "storeMetadataDescriptor" => |thread: &Thread, _: usize, bytes: Handle| {
            done(|| output::set_descriptor(thread, bytes.to_vec()))
        },
        "emitDataLoss" => |_: &Thread, _: usize, bytes| done(|| output::count_lost_bytes(bytes)),
        // HotSpot needs it for its dump after a crash.
        "setRepositoryLocation" => nothing,
        "setDumpPath" => nothing,
        "getDumpPath" => |thread: &Thread| strings::new(thread, ""),

        "getTypeId(Ljava/lang/Class;)J" => |_: &Thread, _: usize, class: ClassRef| Ok(constants::type_id(&class)),
        "getTypeId(Ljava/lang/String;)J" => |thread: &Thread, _: usize, name: Handle| {
            Ok(SCHEMA.find(&strings::to_text(thread, name)).map_or(-1, |found| found.id as i64))
        },
        "getAllEventClasses" => all_event_classes,
        "getUnloadedEventClassCount" => |_: &Thread| Ok(event_classes::unloaded_count()),
        "getHandler" => handler,
        "setHandler" => set_handler,
        "getConfiguration" => handler,
        "setConfiguration" => set_handler,
        "isExcluded(Ljava/lang/Class;)Z" => |_: &Thread, _: usize, class: ClassRef| Ok(event_classes::is_excluded(&class)),
        "isInstrumented" => |_: &Thread, _: usize, class: ClassRef| Ok(event_classes::is_instrumented(&class)),
        // The VM chooses by itself which classes to instrument, and when.
        "getAllowedToDoEventRetransforms" => |_: &Thread| Ok(false),
        "retransformClasses" => nothing,
        "setForceInstrumentation" => nothing,

        "getEventWriter" => |thread: &Thread| Ok(buffer::writer(thread)),
        "newEventWriter" => buffer::new_writer,
        "flush(Ljdk/jfr/internal/EventWriter;II)Z" => make_room,
        "flush(Ljdk/jfr/internal/event/EventWriter;II)V" => make_room,
        "commit" => |thread: &Thread, _: usize, end: usize| Ok(buffer::commit(thread, end)),
        "getClassId" => |thread: &Thread, _: usize, class| Ok(encoder::class_key(thread, class)),
        "getThreadId" => |thread: &Thread, _: usize, other| Ok(encoder::thread_key(thread, other)),
        "getStackTraceId(I)J" => |thread: &Thread, _: usize, skip: u32| {
            Ok(recorder::stack_trace_key(thread, skip as usize, None))
        },
        "getStackTraceId(IJ)J" => |thread: &Thread, _: usize, skip: u32, filter: i64| {
            Ok(recorder::stack_trace_key(thread, skip as usize, filter.try_into().ok()))
        },
        "registerStackFilter" => register_stack_filter,
        "unregisterStackFilter" => |_: &Thread, _: usize, id| done(|| stack_filters::unregister(id)),
        "addStringConstant" => |thread: &Thread, _: usize, key, string: Handle| {
            constants::add_string(key, &strings::to_text(thread, string));
            Ok(true)
        },
        "exclude" => |_: &Thread, _: usize, other| done(|| exclusion::set_excluded(other, true)),
        "include" => |_: &Thread, _: usize, other| done(|| exclusion::set_excluded(other, false)),
        "isExcluded(Ljava/lang/Thread;)Z" => |_: &Thread, _: usize, other| Ok(exclusion::is_excluded(other)),
    }
}

fn nothing(_: &Thread) -> JavaResult<()> {
    Ok(())
}

fn done(action: impl FnOnce()) -> JavaResult<()> {
    action();
    Ok(())
}

fn is_available() -> bool {
    flags::FLIGHT_RECORDER.is_default() || flags::FLIGHT_RECORDER.get()
}

/// Where HotSpot would end the process, the caller gets an exception.
fn fail<T>(thread: &Thread, outcome: Result<T, String>) -> JavaResult<T> {
    outcome.map_err(|cause| thread.throw(&error::ILLEGAL_STATE, cause))
}

fn create(thread: &Thread, _: usize, simulates_failure: bool) -> JavaResult<bool> {
    if !recorder::is_created() && (simulates_failure || !is_available()) {
        return fail(thread, Err("Unable to start Jfr".into()));
    }
    recorder::create();
    Ok(true)
}

fn host() -> libc::sysinfo {
    // SAFETY: the structure is plain numbers, and the call fills it.
    unsafe {
        let mut host = std::mem::zeroed();
        libc::sysinfo(&mut host);
        host
    }
}

/// What the library's own method does, but with the VM's additions to the file.
fn read_types(thread: &Thread) -> JavaResult<Option<Handle>> {
    let bytes = allocate::primitive_array(thread, BasicType::Byte, &SCHEMA.file)?;
    let stream = known::BYTE_STREAM_INIT.construct(thread, &[bytes.into()])?;
    let stream = known::DATA_STREAM_INIT.construct(thread, &[stream.into()])?;
    let loader = known::METADATA_LOADER_INIT.construct(thread, &[stream.into()])?;
    Ok(known::BUILD_TYPES.call(thread, &[loader.into()])?.reference())
}

fn refuse_method_tracing(thread: &Thread, _: usize, classes: Handle) -> JavaResult<Handle> {
    if classes.length() > 0 {
        log::write(log::TagSet::JfrMethodTrace, log::Level::Error, "vm-worker does not trace or time methods");
    }
    allocate::primitive_array::<i64>(thread, BasicType::Long, &[])
}

fn make_room(thread: &Thread, _: usize, writer: Handle, used: u32, requested: u32) -> JavaResult<bool> {
    Ok(buffer::make_room(thread, writer, used as usize, requested as usize))
}

fn register_stack_filter(thread: &Thread, _: usize, classes: Handle, methods: Handle) -> JavaResult<usize> {
    let text = |string: Option<Handle>| string.map(|string| strings::to_text(thread, string));
    let pairs = classes.references(thread).into_iter().zip(methods.references(thread));
    let patterns = pairs.filter_map(|(class, method)| Some((text(class)?.replace('.', "/"), text(method))));
    Ok(stack_filters::register(patterns.collect()))
}

fn set_limit(limit: &AtomicUsize, value: i64) -> JavaResult<()> {
    limit.store(value.max(1) as usize, Relaxed);
    Ok(())
}

/// Says whether the VM emits events of this type.
fn set(type_id: u64, change: impl FnOnce(&Setting)) -> JavaResult<bool> {
    Ok(Kind::with_id(type_id).map(|kind| change(kind.setting())).is_some())
}

/// A negative count is no limit.
fn set_throttle(_: &Thread, _: usize, type_id: u64, count: i64, milliseconds: i64) -> JavaResult<bool> {
    let period = milliseconds.saturating_mul(recorder::TICKS_PER_SECOND / 1000);
    let gap = if count < 0 { 0 } else { period.checked_div(count).unwrap_or(i64::MAX) };
    set(type_id, |setting| setting.gap.store(gap, Relaxed))
}

fn set_sampling_period(thread: &Thread, _: usize, type_id: u64, milliseconds: i64) -> JavaResult<()> {
    if Kind::with_id(type_id) != Some(Kind::ExecutionSample) || process::options().recorder.skips_execution_samples {
        return Ok(());
    }
    let started = sampler::set_period(Duration::from_millis(milliseconds.max(0) as u64));
    fail(thread, started.map_err(|cause| format!("Could not start the recorder's sampler: {cause}")))
}

fn set_output(thread: &Thread, _: usize, path: Option<Handle>) -> JavaResult<()> {
    fail(thread, output::switch_to(thread, path.map(|path| PathBuf::from(strings::to_text(thread, path)))))
}

fn all_event_classes(thread: &Thread) -> JavaResult<Option<Handle>> {
    let classes = allocate::array_of(thread, &class::CLASS, event_classes::all(thread), |class| Ok(Some(class)))?;
    Ok(known::AS_LIST.call(thread, &[classes.into()])?.reference())
}

/// The library counts on this to initialize the class, which registers it.
fn handler(thread: &Thread, _: usize, class: ClassRef) -> JavaResult<Option<Handle>> {
    // One that has a handler may be in another thread's initializer, which may need a lock of our caller's.
    if event_classes::handler(thread, &class).is_none() {
        class.initialize(thread)?;
    }
    Ok(event_classes::handler(thread, &class))
}

fn set_handler(thread: &Thread, _: usize, class: ClassRef, handler: Option<Handle>) -> JavaResult<bool> {
    let set = |field: vm_runtime::FieldRef| class.java_class(thread).set_reference(thread, &field, handler);
    Ok(event_classes::handler_field(&class).map(set).is_some())
}
