//! Stack traces, of throwables and of threads.

use vm_classfile::{Bci, null_message};
use vm_runtime::library::error;
use vm_runtime::library::field::LOADER_NAME;
use vm_runtime::link::handles;
use vm_runtime::memory::{allocate, strings};
use vm_runtime::stack::{self, trace};
use vm_runtime::thread::{registry, safepoint};
use vm_runtime::{Handle, JavaResult, Method, MethodRef, Thread, export, flags};

use crate::reflect::{self, optional_name};
use vm_runtime::library::reflection::{class, field};

const UNKNOWN_LINE: i32 = -1;
const NATIVE_LINE: i32 = -2;

export! {
    JVM_FillInStackTrace => trace::fill_in,
    JVM_InitStackTraceElementArray => fill_from_throwable,
    JVM_InitStackTraceElement => fill_from_frame,
    JVM_GetExtendedNPEMessage => explain_null,
    JVM_DumpThreads => dump_threads,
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
        (&field::ELEMENT_FILE_NAME, optional_name(thread, holder.file.source_file.as_deref())?),
        (&field::ELEMENT_LOADER_NAME, loader_name),
        (&field::ELEMENT_MODULE_NAME, optional_name(thread, module.name.as_deref())?),
        (&field::ELEMENT_MODULE_VERSION, optional_name(thread, module.version.get().map(String::as_str))?),
    ];
    parts.into_iter().for_each(|(field, value)| element.set_reference(thread, field, value));
    let line =
        if method.flags().is_native() { NATIVE_LINE } else { method.line_at(bci).map_or(UNKNOWN_LINE, i32::from) };
    element.set(&field::ELEMENT_LINE, line);
    Ok(())
}

fn fill_from_throwable(thread: &Thread, elements: Handle, throwable: Handle) -> JavaResult<()> {
    let frames = trace::recorded(thread, throwable);
    if frames.len() != elements.length() {
        return Err(thread.throw_without_message(&error::INDEX_OUT_OF_BOUNDS));
    }
    frames.into_iter().enumerate().try_for_each(|(index, (method, bci))| {
        thread.scope(|| fill(thread, thread.non_null(elements.element(thread, index).reference())?, &method, bci))
    })
}

fn fill_from_frame(thread: &Thread, element: Handle, frame: Handle) -> JavaResult<()> {
    let method = thread.non_null(frame.get_reference(thread, &field::FRAME_MEMBER).and_then(handles::member_method))?;
    fill(thread, element, &method, frame.get::<i32>(&field::FRAME_BCI) as Bci)
}

fn explain_null(thread: &Thread, exception: Handle) -> JavaResult<Option<Handle>> {
    let origin = trace::origin(thread, exception).filter(|_| flags::SHOW_CODE_DETAILS_IN_EXCEPTION_MESSAGES.get());
    let message = origin.and_then(|(method, bci)| null_message::describe(&method.info, &method.holder.file.pool, bci));
    message.map(|message| strings::new(thread, &message)).transpose()
}

/// A thread that is not alive gets null.
fn dump_threads(thread: &Thread, _: usize, java_threads: Handle) -> JavaResult<Handle> {
    let java_threads = java_threads.references(thread);
    let frames_of = |java_thread: &Option<Handle>| {
        let target = registry::of((*java_thread)?)?;
        Some(stack::copy_frames(thread, &target, usize::MAX).iter().map(|frame| (frame.method, frame.bci)).collect())
    };
    let stacks: Vec<Option<Vec<_>>> =
        safepoint::stop_the_world(thread, || java_threads.iter().map(frames_of).collect());
    let trace_class = class::TRACE_ELEMENT.load(thread)?.array_class(thread)?;
    allocate::array_of(thread, &trace_class, stacks, |frames| frames.map(|frames| array(thread, &frames)).transpose())
}
