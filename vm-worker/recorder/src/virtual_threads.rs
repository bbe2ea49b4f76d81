//! The event of a virtual thread that has blocked its carrier. The library writes the others itself, and on 21 this one.

use vm_runtime::continuation::Pin;
use vm_runtime::events::{Pinning, Start};
use vm_runtime::{Thread, stack};

use super::{Datum, Event, Kind};

pub(crate) fn pinned(thread: &Thread, start: Start, pinning: Pinning) {
    let Some(event) = Event::since(Kind::VirtualThreadPinned, start) else { return };
    let reason = reason(thread, pinning);
    thread.scope_with(event, |event| {
        let values = [
            ("blockingOperation", pinning.operation.into()),
            ("pinnedReason", (&reason).into()),
            ("carrierThread", thread.java_thread(thread).map(Datum::Thread).into()),
        ];
        event.commit(thread, &values);
    });
}

/// Tools match these texts, which are HotSpot's.
fn reason(thread: &Thread, pinning: Pinning) -> String {
    if let Some(class) = pinning.awaited_class {
        return format!("Waited for initialization of {class} by another thread");
    }
    match stack::frames(thread).find(|frame| frame.method.name() == "<clinit>") {
        Some(frame) => format!("VM call to {}.<clinit> on stack", frame.method.holder),
        None if pinning.pin == Pin::Native => "Native or VM frame on stack".to_owned(),
        None => format!("Freeze or preempt failed ({})", pinning.pin as i32),
    }
}
