//! The monitors that C code enters, which no frame records.

use std::cell::RefCell;

use vm_runtime::thread::monitor;
use vm_runtime::{Handle, JavaResult, Root, Thread};

use super::OK;
use super::types::Status;

thread_local! {
    static HELD: RefCell<Vec<Root>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn enter(thread: &Thread, object: Handle) -> JavaResult<Status> {
    monitor::enter(thread, object);
    HELD.with_borrow_mut(|held| held.push(Root::new(object)));
    Ok(Status(OK))
}

pub(super) fn exit(thread: &Thread, object: Handle) -> JavaResult<Status> {
    monitor::exit(thread, object)?;
    HELD.with_borrow_mut(|held| {
        let index = held.iter().rposition(|root| root.object() == Some(object.object()));
        index.map(|index| held.remove(index))
    });
    Ok(Status(OK))
}

/// A thread that detaches gives up its monitors.
pub(super) fn exit_all(thread: &Thread) {
    for object in HELD.take().iter().filter_map(|root| root.get(thread)) {
        if monitor::exit(thread, object).is_err() {
            thread.take_exception();
        }
    }
}
