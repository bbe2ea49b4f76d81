//! What frames hold, for `LiveStackFrame`. Compiled code keeps no record of its locals and operands at a call.

use super::{PhysicalFrame, inlined_frames, locks, physical_frames};
use crate::{Handle, Thread};

#[derive(Clone, Copy)]
pub enum LiveSlot {
    Reference(Option<Handle>),
    /// A long or a double is in the second of its two slots. An unused slot is zero.
    Primitive(u64),
}

#[derive(Default)]
pub struct LiveValues {
    pub locals: Vec<LiveSlot>,
    pub operands: Vec<LiveSlot>,
    /// Innermost first.
    pub monitors: Vec<Handle>,
}

/// One for each of the current thread's [`frames`](super::frames).
pub fn values(thread: &Thread) -> Vec<LiveValues> {
    let mut values = Vec::new();
    for physical in physical_frames(thread) {
        match physical {
            PhysicalFrame::Interpreted(frame) => values.push(frame.live_values(thread).unwrap_or_default()),
            PhysicalFrame::Compiled { code, site, .. } => {
                values.extend(inlined_frames(code, site).map(|_| LiveValues::default()))
            }
        }
    }
    for (depth, object) in locks::held(thread) {
        values[depth].monitors.push(thread.handle(object));
    }
    values
}
