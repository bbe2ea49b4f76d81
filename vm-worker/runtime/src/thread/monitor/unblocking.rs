//! The unmounted virtual threads that a monitor has chosen as its successors. Unlocking must not run Java code, so a
//! thread of the library takes them from here and schedules them.

use parking_lot::{Condvar, Mutex};

use crate::library::continuations;
use crate::{Handle, Root, Thread};

static UNBLOCKED: Mutex<Vec<Root>> = Mutex::new(Vec::new());
static SUBMITTED: Condvar = Condvar::new();

pub(super) fn submit(virtual_thread: Root) {
    UNBLOCKED.lock().push(virtual_thread);
    SUBMITTED.notify_one();
}

/// Waits until there is one, and returns the first of the list that the library expects.
pub fn take(thread: &Thread) -> Option<Handle> {
    thread.blocking(|| SUBMITTED.wait_while(&mut UNBLOCKED.lock(), |unblocked| unblocked.is_empty()));
    let unblocked = std::mem::take(&mut *UNBLOCKED.lock());
    let mut first = None;
    for root in unblocked.iter().rev() {
        let is_linked = thread.scope(|| {
            let virtual_thread = root.get(thread).expect("a root is strong");
            continuations::link_unblocked(thread, virtual_thread, first.map(|object| thread.handle(object)))
        });
        if is_linked {
            first = root.object();
        }
    }
    first.map(|object| thread.handle(object))
}
