//! Checks the current thread's frames, for WhiteBox's `verifyFrames`.

use super::{JavaFrame, frames, roots};
use crate::{Thread, log};

/// Panics unless each frame stands inside its method, and each of its references is a well-formed object.
pub fn own_frames(thread: &Thread, is_logged: bool) {
    for JavaFrame { method, bci, level, .. } in frames(thread) {
        if is_logged {
            log::out(format_args!("{method} @ {bci}, level {level}"));
        }
        let is_inside = method.code().is_none_or(|code| usize::from(bci) < code.bytes.len());
        assert!(is_inside, "frame verification: {method} has no instruction at {bci}");
    }
    for (depth, slot) in roots::by_frame(thread) {
        if let Some(fault) = slot.get().and_then(vm_heap::fault) {
            panic!("frame verification: the object in {slot:x?} of frame {depth} {fault}");
        }
    }
}
