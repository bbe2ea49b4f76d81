//! The natives of `jdk.jfr`, through which the library steers the VM's flight recorder.

mod periodic;
mod startup;

use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

pub use startup::start_recordings;
use vm_classfile::BasicType;
use vm_recorder::schema::SCHEMA;
use vm_recorder::settings::{LIMITS, Setting};
use vm_recorder::{self as recorder, Kind, buffer, constants, encoder, event_classes, exclusion, output, sampler};
use vm_runtime::library::recorder::{METADATA_FILE, MODULE};
use vm_runtime::library::{class, error};
use vm_runtime::memory::{allocate, strings};
use vm_runtime::{ClassRef, Handle, JavaResult, Thread, exception, flags, loader, log, process};

use crate::declare::native_methods;
use vm_runtime::library::recorder_control as known;

native_methods! {
    "jdk/jfr/internal/SecuritySupport" {
        "getResourceAsStream" => open_resource,
    }
    "jdk/jfr/internal/JVM" {
        "registerNatives" => nothing,
        "isAvailable" => |_: &Thread| Ok(is_available()),
        "createJFR" => create,
        "destroyJFR" => |_: &Thread| Ok(recorder::is_created()),
        "getPid" => |thread: &Thread| strings::new(thread, &std::process::id().to_string()),
        "counterTime" => |_: &Thread| Ok(recorder::ticks()),
        "getTicksFrequency" => |_: &Thread| Ok(recorder::TICKS_PER_SECOND),
        "getTimeConversionFactor" => |_: &Thread| Ok(recorder::TICKS_PER_SECOND as f64 / 1e9),

        "subscribeLogLevel" => |_: &Thread, _: usize, tag: Handle| {
            tag.set(&known::LOG_LEVEL, known::WARNING);
            Ok(())
        },
        "log" => log,
        "uncaughtException" => report_uncaught,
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

        "beginRecording" => |thread: &Thread| fail(thread, output::begin(thread)),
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

        "getTypeId(Ljava/lang/Class;)J" => |_: &Thread, _: usize, class: ClassRef| Ok(constants::type_id(&class)),
        "getTypeId(Ljava/lang/String;)J" => |thread: &Thread, _: usize, name: Handle| {
            Ok(SCHEMA.find(&strings::to_text(thread, name)).map_or(-1, |found| found.id as i64))
        },
        "getAllEventClasses" => all_event_classes,
        "getUnloadedEventClassCount" => |_: &Thread| Ok(event_classes::unloaded_count()),
        "getHandler" => handler,
        "setHandler" => set_handler,
        // Event classes are instrumented as they are defined, and no other class is.
        "getAllowedToDoEventRetransforms" => |_: &Thread| Ok(false),
        "retransformClasses" => nothing,
        "setForceInstrumentation" => nothing,

        "getEventWriter" => |thread: &Thread| Ok(buffer::writer(thread)),
        "newEventWriter" => buffer::new_writer,
        "flush(Ljdk/jfr/internal/EventWriter;II)Z" => |thread: &Thread, _: usize, writer, used: u32, requested: u32| {
            Ok(buffer::make_room(thread, writer, used as usize, requested as usize))
        },
        "getClassId" => |thread: &Thread, _: usize, class| Ok(encoder::class_key(thread, class)),
        "getThreadId" => |thread: &Thread, _: usize, other| Ok(encoder::thread_key(thread, other)),
        "getStackTraceId" => |thread: &Thread, _: usize, skip: u32| Ok(recorder::stack_trace_key(thread, skip as usize)),
        "addStringConstant" => |thread: &Thread, _: usize, key, string: Handle| {
            constants::add_string(key, &strings::to_text(thread, string));
            Ok(true)
        },
        "exclude" => |_: &Thread, _: usize, other| done(|| exclusion::set_excluded(other, true)),
        "include" => |_: &Thread, _: usize, other| done(|| exclusion::set_excluded(other, false)),
        "isExcluded" => |_: &Thread, _: usize, other| Ok(exclusion::is_excluded(other)),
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

fn open_resource(thread: &Thread, _: usize, name: Handle) -> JavaResult<Option<Handle>> {
    let name = strings::to_text(thread, name);
    let bytes = match name.trim_start_matches('/') {
        METADATA_FILE => Some(SCHEMA.file.clone()),
        other => loader::read_image(MODULE, other),
    };
    let open = |bytes: Vec<u8>| {
        let array = allocate::primitive_array(thread, BasicType::Byte, &bytes)?;
        known::BYTE_STREAM_INIT.construct(thread, &[array.into()])
    };
    bytes.map(open).transpose()
}

fn log(thread: &Thread, _: usize, tag: u32, level: i32, message: Option<Handle>) -> JavaResult<()> {
    if let Some(message) = message.filter(|_| level >= known::WARNING) {
        let level = if level == known::WARNING { "warning" } else { "error" };
        log::tagged(level, known::LOG_TAGS.get(tag as usize).unwrap_or(&"jfr"), strings::to_text(thread, message));
    }
    Ok(())
}

fn report_uncaught(thread: &Thread, _: usize, _failed: usize, exception: Handle) -> JavaResult<()> {
    let _ = thread.throw_object(exception);
    log::tagged("error", "jfr,system", exception::describe_pending(thread));
    Ok(())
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
