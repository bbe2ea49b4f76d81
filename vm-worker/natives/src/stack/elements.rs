//! Stack traces, of throwables and of threads.

use vm_classfile::{Bci, null_message};
use vm_runtime::library::error;
use vm_runtime::library::field::LOADER_NAME;
use vm_runtime::library::reflection::{class, field};
use vm_runtime::memory::{allocate, strings};
use vm_runtime::stack::{JavaFrame, trace};
use vm_runtime::thread::safepoint;
use vm_runtime::thread::safepoint::StoppedWorld;
use vm_runtime::{Handle, JavaResult, Method, MethodRef, Thread, continuation, export, flags, stack};

use super::frame_info;
use crate::declare::native_methods;
use crate::reflect::{self, optional_name};

const UNKNOWN_LINE: i32 = -1;
const NATIVE_LINE: i32 = -2;

export! {
    JVM_FillInStackTrace => trace::fill_in,
    JVM_InitStackTraceElement => fill_from_frame,
    JVM_GetExtendedNPEMessage => explain_null,
    JVM_DumpThreads => dump_threads,
    JVM_GetStackTrace => trace_of_thread,
}

native_methods! {
    "java/lang/StackTraceElement" {
        "initStackTraceElements([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V" =>
            |thread: &Thread, _: usize, elements: Handle, throwable: Handle| {
                fill_all(thread, elements, trace::recorded(thread, throwable))
            },
        "initStackTraceElements([Ljava/lang/StackTraceElement;Ljava/lang/Object;I)V" =>
            |thread: &Thread, _: usize, elements: Handle, backtrace: Handle| {
                fill_all(thread, elements, trace::frames_in(thread, Some(backtrace)))
            },
    }
}

/// A `StackTraceElement[]`.
pub(crate) fn array(thread: &Thread, frames: &[(MethodRef, Bci)]) -> JavaResult<Handle> {
    let element_class = class::TRACE_ELEMENT.load(thread)?;
    allocate::array_of(thread, &element_class, frames, |(method, bci)| {
        let element = allocate::instantiate(thread, &element_class)?;
        fill(thread, element, method, *bci).map(|()| Some(element))
    })
}

fn fill(thread: &Thread, element: Handle, method: &Method, bci: Bci) -> JavaResult<()> {
    let (holder, module) = (method.holder, method.holder.module());
    let loader_name = holder.loader.object(thread).and_then(|loader| loader.get_reference(thread, &LOADER_NAME));
    let parts = [
        (&field::ELEMENT_CLASS, Some(holder.java_class(thread))),
        (&field::ELEMENT_CLASS_NAME, Some(reflect::class::name(thread, &holder)?)),
        (&field::ELEMENT_METHOD_NAME, Some(strings::new_interned(thread, method.name())?)),
        (&field::ELEMENT_FILE_NAME, optional_name(thread, method.version.file.source_file.as_deref())?),
        (&field::ELEMENT_LOADER_NAME, loader_name),
        (&field::ELEMENT_MODULE_NAME, optional_name(thread, module.name.as_deref())?),
        (&field::ELEMENT_MODULE_VERSION, optional_name(thread, module.version.get().map(String::as_str))?),
    ];
    for (field, value) in parts {
        element.set_reference(thread, field, value);
    }
    let line =
        if method.flags().is_native() { NATIVE_LINE } else { method.line_at(bci).map_or(UNKNOWN_LINE, i32::from) };
    element.set(&field::ELEMENT_LINE, line);
    Ok(())
}

fn fill_all(thread: &Thread, elements: Handle, frames: Vec<(MethodRef, Bci)>) -> JavaResult<()> {
    if frames.len() != elements.length() {
        return Err(thread.throw_without_message(&error::INDEX_OUT_OF_BOUNDS));
    }
    frames.into_iter().enumerate().try_for_each(|(index, (method, bci))| {
        thread.scope(|| fill(thread, thread.non_null(elements.element(thread, index).reference())?, &method, bci))
    })
}

fn fill_from_frame(thread: &Thread, element: Handle, frame: Handle) -> JavaResult<()> {
    let method = frame_info::method(thread, frame)?;
    fill(thread, element, &method, frame.get::<i32>(&field::FRAME_BCI) as Bci)
}

fn explain_null(thread: &Thread, exception: Handle) -> JavaResult<Option<Handle>> {
    let origin =
        if flags::SHOW_CODE_DETAILS_IN_EXCEPTION_MESSAGES.get() { trace::origin(thread, exception) } else { None };
    let message = origin.and_then(|(method, bci)| null_message::describe(&method.info, method.pool(), bci));
    message.map(|message| strings::new(thread, &message)).transpose()
}

fn frames_of(reader: &Thread, world: &StoppedWorld, java_thread: Handle) -> Option<Vec<JavaFrame>> {
    continuation::inspect_thread(reader, world, java_thread, |found| {
        stack::copy_frames(reader, found.frames, usize::MAX)
    })
}

/// As a throwable would record it. Null if the thread is not alive.
fn trace_of_thread(thread: &Thread, java_thread: Handle) -> JavaResult<Option<Handle>> {
    let limit = usize::try_from(flags::MAX_JAVA_STACK_TRACE_DEPTH.get()).ok().filter(|&limit| limit > 0);
    let frames: Option<Vec<_>> = safepoint::stop_the_world(thread, |world| {
        let shown = frames_of(thread, world, java_thread)?.into_iter().filter(trace::is_shown);
        Some(shown.take(limit.unwrap_or(usize::MAX)).map(|frame| (frame.method, frame.bci)).collect())
    });
    frames.map(|frames| array(thread, &frames)).transpose()
}

/// A thread that is not alive gets null.
fn dump_threads(thread: &Thread, _: usize, java_threads: Handle) -> JavaResult<Handle> {
    let java_threads = java_threads.references(thread);
    let positions = |world: &StoppedWorld, java_thread: Option<Handle>| {
        Some(frames_of(thread, world, java_thread?)?.iter().map(|frame| (frame.method, frame.bci)).collect())
    };
    let stacks: Vec<Option<Vec<_>>> = safepoint::stop_the_world(thread, |world| {
        java_threads.iter().map(|&java_thread| positions(world, java_thread)).collect()
    });
    let trace_class = class::TRACE_ELEMENT.load(thread)?.array_class(thread)?;
    allocate::array_of(thread, &trace_class, stacks, |frames| frames.map(|frames| array(thread, &frames)).transpose())
}
