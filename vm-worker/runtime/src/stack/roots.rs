//! The references in a stopped thread's frames.

use vm_heap::Slot;

use super::{PhysicalFrame, Span, physical_frames};
use crate::Thread;

pub(crate) fn collect(thread: &Thread, roots: &mut Vec<Slot>) {
    for frame in physical_frames(Span::whole(thread)) {
        match frame {
            PhysicalFrame::Interpreted(frame) => frame.collect_roots(roots),
            PhysicalFrame::Compiled(frame) => roots.extend(frame.references()),
        }
    }
    if vm_heap::is_tracing_all() {
        keep_running_code(thread, roots);
    }
}

/// Each with the index of its frame among [`frames`](super::frames). Inlined frames count as their outermost caller.
pub(crate) fn by_frame(thread: &Thread) -> Vec<(usize, Slot)> {
    let (mut roots, mut frames_seen) = (Vec::new(), 0);
    for frame in physical_frames(Span::whole(thread)) {
        let mut slots = Vec::new();
        match frame {
            PhysicalFrame::Interpreted(frame) => {
                frame.collect_roots(&mut slots);
                frames_seen += 1;
            }
            PhysicalFrame::Compiled(frame) => {
                slots.extend(frame.references().chain(frame.code.constant_slots()));
                frames_seen += frame.java_frames().count();
            }
        }
        roots.extend(slots.into_iter().map(|slot| (frames_seen.saturating_sub(1), slot)));
    }
    roots
}

/// A frame keeps its classes loaded, and its code's constants alive.
fn keep_running_code(thread: &Thread, roots: &mut Vec<Slot>) {
    let mut seen = rustc_hash::FxHashSet::default();
    for frame in physical_frames(Span::whole(thread)) {
        match frame {
            PhysicalFrame::Interpreted(frame) => frame.method().holder.owner.reach(&mut |slot| roots.push(slot)),
            PhysicalFrame::Compiled(frame) if seen.insert(frame.code.start) => {
                roots.extend(frame.code.constant_slots())
            }
            PhysicalFrame::Compiled(_) => {}
        }
    }
}
