//! The references in a stopped thread's frames.

use vm_heap::Slot;

use super::{PhysicalFrame, physical_frames};
use crate::Thread;

pub(crate) fn collect(thread: &Thread, roots: &mut Vec<Slot>) {
    physical_frames(thread).for_each(|frame| collect_from(frame, roots));
}

pub(super) fn collect_from(frame: PhysicalFrame, roots: &mut Vec<Slot>) {
    match frame {
        PhysicalFrame::Interpreted(frame) => frame.collect_roots(roots),
        PhysicalFrame::Compiled { site, pointer, .. } => {
            let addresses = site.references.iter().map(|&offset| pointer.0.wrapping_add_signed(offset as isize));
            // SAFETY: the compiler's map lists the frame's live references.
            roots.extend(addresses.map(|address| unsafe { Slot::root(address as _) }));
        }
    }
}
