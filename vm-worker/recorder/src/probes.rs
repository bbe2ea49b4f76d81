//! Turns what the core reports into the recorder's events, in HotSpot's words.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use vm_classfile::Bci;
use vm_classfile::bytecode::op;
use vm_compiler::output::{Exit, Reason};
use vm_heap::Collection;
use vm_runtime::code::cache::{Contents, Segment};
use vm_runtime::code::{Code, cache};
use vm_runtime::events::{Compilation, Contention, Start, Wait};
use vm_runtime::library::field;
use vm_runtime::stack::JavaFrame;
use vm_runtime::tier::Level;
use vm_runtime::{ClassRef, Handle, LoaderRef, Meta, Thread, events, flags};

use super::{Datum, Event, Kind, allocation, buffer, encoder, exclusion, sampler, ticks};

static TIMES_CACHE_WAS_FULL: AtomicU32 = AtomicU32::new(0);

pub(crate) fn subscribe() {
    events::THREAD_STARTED.subscribe(thread_started);
    events::THREAD_ENDING.subscribe(thread_ending);
    events::THREAD_DETACHING.subscribe(buffer::retire);
    events::POLLED.subscribe(sampler::take_due);
    events::PARKED.subscribe(parked);
    events::SLEPT.subscribe(slept);
    events::MONITOR_CONTENDED.subscribe(monitor_contended);
    events::MONITOR_ENTERED.subscribe(monitor_entered);
    events::MONITOR_WAITED.subscribe(monitor_waited);
    events::PINNED.subscribe(super::virtual_threads::pinned);
    events::CLASS_DEFINED.subscribe(class_defined);
    events::CLASS_LOADED.subscribe(class_loaded);
    events::BUFFER_OVERFLOWED.subscribe(allocation::overflowed);
    events::ALLOCATION_SAMPLED.subscribe(allocation::sample_optimized);
    events::EXPLICIT_COLLECTION.subscribe(explicit_collection);
    events::COLLECTION_ENDED.subscribe(collection_ended);
    events::COMPILED.subscribe(compiled);
    events::CODE_CACHE_FULL.subscribe(code_cache_is_full);
    events::DEOPTIMIZED.subscribe(deoptimized);
}

fn class_defined(thread: &Thread, class: ClassRef, _origin: Option<&str>) {
    if let Some(event) = Event::begin(Kind::ClassDefine) {
        event.commit(thread, &[("definedClass", class.into()), ("definingClassLoader", class.loader.into())]);
    }
}

fn class_loaded(thread: &Thread, start: Start, class: ClassRef, initiating: LoaderRef) {
    if let Some(event) = Event::since(Kind::ClassLoad, start) {
        let values = [
            ("loadedClass", class.into()),
            ("definingClassLoader", class.loader.into()),
            ("initiatingClassLoader", initiating.into()),
        ];
        event.commit(thread, &values);
    }
}

fn explicit_collection(thread: &Thread, start: Start) {
    if let Some(event) = Event::since(Kind::SystemGC, start) {
        event.commit(thread, &[]);
    }
}

/// The world is still stopped.
fn collection_ended(number: u64, collection: &Collection) {
    let (end, id, pause) = (ticks(), ("gcId", number.into()), Datum::Integer(collection.pause.as_nanos() as i64));
    let emit = |kind, values: &super::Fields| {
        if let Some(event) = Event::past(kind, end, collection.pause) {
            event.commit_in_pause(values);
        }
    };
    let name = format!("{} {}", flags::COLLECTOR.get(), if collection.full { "Full" } else { "Young" });
    let cause = ("cause", if collection.requested { "System.gc()" } else { "Allocation Failure" }.into());
    emit(
        Kind::GarbageCollection,
        &[id, ("name", (&name).into()), cause, ("sumOfPauses", pause), ("longestPause", pause)],
    );
    emit(if collection.full { Kind::OldGarbageCollection } else { Kind::YoungGarbageCollection }, &[id]);
    emit(Kind::GCPhasePause, &[id, ("name", "GC Pause".into())]);

    let usage = vm_heap::usage();
    let space = [("committedSize", usage.committed.into()), ("reservedSize", usage.maximum.into())];
    let summaries =
        [("Before GC", collection.used_before, collection.pause), ("After GC", collection.used_after, Duration::ZERO)];
    for (when, used, age) in summaries {
        if let Some(event) = Event::past(Kind::GCHeapSummary, end, age) {
            let space = ("heapSpace", Datum::Struct(&space));
            event.commit_in_pause(&[id, ("when", when.into()), space, ("heapUsed", used.into())]);
        }
    }
}

fn compiler_name(level: Level) -> &'static str {
    if level == Level::Optimized { "c2" } else { "c1" }
}

fn compiled(thread: &Thread, start: Start, compilation: &Compilation) {
    let id = ("compileId", compilation.id.into());
    if let Some(event) = Event::since(Kind::Compilation, start) {
        let values = [
            id,
            ("compiler", compiler_name(compilation.level).into()),
            ("method", compilation.method.into()),
            ("compileLevel", compilation.level.number().into()),
            // The JDK spells it so.
            ("succeded", compilation.failure.is_none().into()),
            ("isOsr", compilation.osr_bci.is_some().into()),
            ("codeSize", compilation.code_size.into()),
            ("inlinedBytes", compilation.inlined_bytes.into()),
        ];
        event.commit(thread, &values);
    }
    if let (Some(cause), Some(event)) = (compilation.failure, Event::begin(Kind::CompilationFailure)) {
        event.commit(thread, &[id, ("failureMessage", cause.into())]);
    }
}

/// Level 4 code has taken an exit, whose frames are not rebuilt yet.
fn deoptimized(thread: &Thread, code: &Code, exit: &Exit) {
    let Some(event) = Event::begin(Kind::Deoptimization) else { return };
    let (reason, action) = match exit.reason {
        Reason::Promote => return,
        Reason::Unlinked => ("unloaded", "reinterpret"),
        Reason::Unreached => ("unstable_if", "reinterpret"),
        Reason::NullCheck => ("null_check", "reinterpret"),
        Reason::RangeCheck => ("range_check", "reinterpret"),
        Reason::TypeCheck | Reason::UnexpectedClass => ("class_check", "reinterpret"),
        Reason::DivisionByZero => ("div0_check", "reinterpret"),
        Reason::LongLoop => ("loop_limit_check", "reinterpret"),
        Reason::LoopPredicate => ("predicate", "reinterpret"),
        Reason::Intrinsic => ("intrinsic", "reinterpret"),
        Reason::Exception if thread.check_exception().is_err() => ("unhandled", "reinterpret"),
        Reason::Exception | Reason::Invalidated => ("constraint", "none"),
        Reason::Rare => ("unhandled", "none"),
    };
    let frames = exit.frames.iter().enumerate().rev().map(|(depth, frame)| JavaFrame {
        // SAFETY: the compiler got the id from a live method.
        method: unsafe { Meta::at(frame.method.0) },
        bci: frame.bci as Bci,
        level: code.level,
        is_inlined: depth > 0,
    });
    let frames: Vec<JavaFrame> = frames.collect();
    let JavaFrame { method, bci, .. } = frames[0];
    let instruction = method.code().and_then(|code| op::mnemonic(*code.bytes.get(bci as usize)?));
    let values = [
        ("compileId", code.id.into()),
        ("compiler", compiler_name(code.level).into()),
        ("method", method.into()),
        ("lineNumber", method.line_at(bci).map_or(-1, i32::from).into()),
        ("bci", Datum::Integer(bci.into())),
        ("instruction", instruction.as_ref().into()),
        ("reason", reason.into()),
        ("action", action.into()),
    ];
    event.commit_above(thread, &frames, &values);
}

/// A compilation has found no room in this segment, or in those that it spills into.
fn code_cache_is_full(thread: &Thread, wanted: Segment) {
    TIMES_CACHE_WAS_FULL.fetch_add(1, Relaxed);
    describe_code_cache(thread, Kind::CodeCacheFull, |segment| segment == wanted || segment == Segment::All);
}

/// Emits an event for each segment that is chosen.
pub fn describe_code_cache(thread: &Thread, kind: Kind, is_chosen: impl Fn(Segment) -> bool) {
    if !kind.is_enabled() || !cache::is_mapped() {
        return;
    }
    let blobs = cache::blobs();
    for usage in cache::usage().into_iter().filter(|usage| is_chosen(usage.segment)) {
        let inside = || blobs.iter().filter(|blob| blob.segment == usage.segment);
        let values = [
            ("codeBlobType", usage.segment.name().into()),
            ("startAddress", usage.addresses.start.into()),
            ("commitedTopAddress", usage.addresses.end.into()),
            ("reservedTopAddress", usage.addresses.end.into()),
            ("entryCount", inside().count().into()),
            ("methodCount", inside().filter(|blob| matches!(blob.contents, Contents::Method(_))).count().into()),
            ("unallocatedCapacity", (usage.addresses.len() - usage.used).into()),
            ("fullCount", TIMES_CACHE_WAS_FULL.load(Relaxed).into()),
            ("codeCacheMaxCapacity", flags::RESERVED_CODE_CACHE_SIZE.get().into()),
        ];
        if let Some(event) = Event::begin(kind) {
            event.commit(thread, &values);
        }
    }
}

fn thread_started(thread: &Thread, java_thread: Handle, parent: Option<Handle>) {
    exclusion::take_up(java_thread);
    if let Some(event) = Event::begin(Kind::ThreadStart) {
        let parent = parent.map(Datum::Thread);
        event.commit(thread, &[("thread", Datum::Thread(java_thread)), ("parentThread", parent.into())]);
    }
}

fn thread_ending(thread: &Thread, java_thread: Handle) {
    if let Some(event) = Event::begin(Kind::ThreadEnd) {
        event.commit(thread, &[("thread", Datum::Thread(java_thread))]);
    }
}

fn parked(thread: &Thread, start: Start, timeout: Option<Duration>) {
    /// What the JDK's tools print as N/A.
    const ABSENT: i64 = i64::MIN;
    let Some(event) = Event::since(Kind::ThreadPark, start) else { return };
    thread.scope_with(event, |event| {
        let blocker = thread.current_thread(thread).and_then(|it| it.get_reference(thread, &field::THREAD_BLOCKER));
        let values = [
            ("parkedClass", blocker.map(Handle::class).into()),
            ("timeout", timeout.and_then(|it| it.as_nanos().try_into().ok()).unwrap_or(ABSENT).into()),
            ("until", ABSENT.into()),
            ("address", blocker.map(|object| object.object().address()).into()),
        ];
        event.commit(thread, &values);
    });
}

fn slept(thread: &Thread, start: Start, requested: Duration) {
    if let Some(event) = Event::since(Kind::ThreadSleep, start) {
        event.commit(thread, &[("time", (requested.as_millis() as i64).into())]);
    }
}

/// The owner may have ended by the time that the lock is free, so its constant is made now.
fn monitor_contended(thread: &Thread, contention: &Contention) {
    if let Some(owner) = contention.owner
        && Kind::JavaMonitorEnter.is_enabled()
    {
        encoder::thread_key(thread, owner);
    }
}

fn monitor_entered(thread: &Thread, start: Start, contention: &Contention) {
    if let Some(event) = Event::since(Kind::JavaMonitorEnter, start) {
        let values = [
            ("monitorClass", contention.object.class().into()),
            ("previousOwner", contention.owner.map(Datum::Thread).into()),
            ("address", contention.address.into()),
        ];
        event.commit(thread, &values);
    }
}

fn monitor_waited(thread: &Thread, start: Start, wait: &Wait) {
    if let Some(event) = Event::since(Kind::JavaMonitorWait, start) {
        let values = [
            ("monitorClass", wait.object.class().into()),
            ("timeout", (wait.timeout.unwrap_or_default().as_millis() as i64).into()),
            ("timedOut", wait.has_timed_out.into()),
            ("address", wait.address.into()),
        ];
        event.commit(thread, &values);
    }
}
