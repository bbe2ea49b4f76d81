//! The references in a stopped thread's frames.

use vm_heap::Slot;

use super::{PhysicalFrame, physical_frames};
use crate::Thread;

pub(crate) fn collect(thread: &Thread, roots: &mut Vec<Slot>) {
    physical_frames(thread).for_each(|frame| collect_from(frame, roots));
    if vm_heap::is_tracing_all() {
        keep_running_code(thread, roots);
    }
}

/// A frame keeps its classes loaded, and its code's constants alive.
fn keep_running_code(thread: &Thread, roots: &mut Vec<Slot>) {
    let mut seen = rustc_hash::FxHashSet::default();
    for frame in physical_frames(thread) {
        match frame {
            PhysicalFrame::Interpreted(frame) => frame.method().holder.owner.reach(&mut |slot| roots.push(slot)),
            PhysicalFrame::Compiled { code, .. } if seen.insert(code.start) => roots.extend(code.constant_slots()),
            PhysicalFrame::Compiled { .. } => {}
        }
    }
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
