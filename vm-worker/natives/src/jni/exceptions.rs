//! Throwing and catching.

use std::io::{self, Write};

use vm_runtime::library::jni::PRINT_STACK_TRACE;
use vm_runtime::library::{error, threads};
use vm_runtime::{ClassRef, Handle, JavaResult, Thread, Value, log};

use super::types::{CText, OK, Status};
use crate::diagnostics;

pub(super) fn throw(thread: &Thread, exception: Handle) -> JavaResult<Status> {
    // The call succeeds, and C code finds the exception pending.
    let _ = thread.throw_object(exception);
    Ok(Status(OK))
}

pub(super) fn throw_new(thread: &Thread, class: ClassRef, message: CText) -> JavaResult<Status> {
    thread.take_exception();
    let message = message.java_string(thread)?;
    let descriptor = if message.is_some() { "(Ljava/lang/String;)V" } else { "()V" };
    let missing = || thread.throw(&error::NO_SUCH_METHOD, format!("{class}: method <init>{descriptor} not found"));
    let constructor = class.declared_method("<init>", descriptor).ok_or_else(missing)?;
    let exception = super::calls::allocate(thread, class)?;
    let arguments: Vec<Value> = std::iter::once(exception).chain(message).map(Value::from).collect();
    constructor.invoke(thread, &arguments)?;
    throw(thread, exception)
}

pub(super) fn occurred(thread: &Thread) -> JavaResult<Option<Handle>> {
    Ok(thread.exception())
}

pub(super) fn check(thread: &Thread) -> JavaResult<bool> {
    Ok(thread.check_exception().is_err())
}

pub(super) fn clear(thread: &Thread) -> JavaResult<()> {
    thread.take_exception();
    Ok(())
}

pub(super) fn describe(thread: &Thread) -> JavaResult<()> {
    let Some(exception) = thread.take_exception() else { return Ok(()) };
    let name = thread.current_thread(thread).map(|java_thread| threads::name(thread, java_thread));
    // A closed stream must not stop the program.
    _ = write!(io::stderr(), "Exception in thread \"{}\" ", name.unwrap_or_default());
    if PRINT_STACK_TRACE.call_virtual(thread, &[exception.into()]).is_err() {
        log::err(format_args!(". Uncaught exception of type {}.", exception.class()));
    }
    clear(thread)
}

pub(super) fn fatal_error(thread: &Thread, message: CText) -> JavaResult<()> {
    diagnostics::fatal_native_error(thread, message.or_empty())
}
