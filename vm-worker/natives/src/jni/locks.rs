//! The monitors that C code enters, which no frame records.

use vm_runtime::thread::monitor;
use vm_runtime::{Handle, JavaResult, Root, Thread};

use super::types::{OK, Status};

pub(super) fn enter(thread: &Thread, object: Handle) -> JavaResult<Status> {
    monitor::enter(thread, object);
    thread.stack.jni_monitors.borrow_mut().push(Root::new(object));
    Ok(Status(OK))
}

pub(super) fn exit(thread: &Thread, object: Handle) -> JavaResult<Status> {
    monitor::exit(thread, object)?;
    let mut held = thread.stack.jni_monitors.borrow_mut();
    if let Some(index) = held.iter().rposition(|root| root.object() == Some(object.object())) {
        held.remove(index);
    }
    Ok(Status(OK))
}

/// A thread that detaches gives up its monitors.
pub(super) fn exit_all(thread: &Thread) {
    for object in thread.stack.jni_monitors.take().iter().filter_map(|root| root.get(thread)) {
        if monitor::exit(thread, object).is_err() {
            thread.take_exception();
        }
    }
}
