//! What the collector, the tiers and the threads tell the recorder, in HotSpot's words.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use vm_classfile::Bci;
use vm_classfile::bytecode::op;
use vm_compiler::output::{Exit, Reason};
use vm_heap::Collection;

use super::{Datum, Event, Kind, exclusion, ticks};
use crate::jit::cache::{self, Contents, Segment};
use crate::jit::code::Code;
use crate::library::field;
use crate::stack::JavaFrame;
use crate::{Handle, Meta, Root, Thread, flags};

static TIMES_CACHE_WAS_FULL: AtomicU32 = AtomicU32::new(0);

/// The world is still stopped.
pub(crate) fn collection_ended(number: u64, collection: &Collection) {
    if !super::is_created() {
        return;
    }
    let (end, id, pause) = (ticks(), ("gcId", number.into()), Datum::Integer(collection.pause.as_nanos() as i64));
    let emit = |kind, values: &super::Fields| {
        Event::past(kind, end, collection.pause).into_iter().for_each(|event| event.commit_in_pause(values));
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

pub(crate) fn compiler_name(level: u8) -> &'static str {
    if level == 4 { "c2" } else { "c1" }
}

/// Level 4 code has taken an exit, whose frames are not rebuilt yet.
pub(crate) fn deoptimized(thread: &Thread, code: &Code, exit: &Exit) {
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
pub(crate) fn code_cache_is_full(thread: &Thread, wanted: Segment) {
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
        Event::begin(kind).into_iter().for_each(|event| event.commit(thread, &values));
    }
}

/// What the thread that `parent` starts needs for [`thread_started`].
pub(crate) fn remember_parent(parent: &Thread) -> Option<Root> {
    let parent = Kind::ThreadStart.is_enabled().then(|| parent.java_thread(parent))??;
    Some(Root::new(parent))
}

pub(crate) fn thread_started(thread: &Thread, java_thread: Handle, parent: Option<Root>) {
    if super::is_created() {
        exclusion::take_up(java_thread);
    }
    if let Some(event) = Event::begin(Kind::ThreadStart) {
        let parent = parent.and_then(|root| root.get(thread)).map(Datum::Thread);
        event.commit(thread, &[("thread", Datum::Thread(java_thread)), ("parentThread", parent.into())]);
    }
}

pub(crate) fn thread_ending(thread: &Thread, java_thread: Handle) {
    if let Some(event) = Event::begin(Kind::ThreadEnd) {
        event.commit(thread, &[("thread", Datum::Thread(java_thread))]);
    }
}

pub(crate) fn parked(thread: &Thread, event: Event, timeout: Option<Duration>) {
    /// What the JDK's tools print as N/A.
    const ABSENT: i64 = i64::MIN;
    thread.scope(|| {
        let blocker = thread.java_thread(thread).and_then(|it| it.get_reference(thread, &field::THREAD_BLOCKER));
        let values = [
            ("parkedClass", blocker.map(Handle::class).into()),
            ("timeout", timeout.and_then(|it| it.as_nanos().try_into().ok()).unwrap_or(ABSENT).into()),
            ("until", ABSENT.into()),
            ("address", blocker.map(|object| object.object().address()).into()),
        ];
        event.commit(thread, &values);
    });
}
