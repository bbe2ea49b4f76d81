//! Which frame holds which monitor, for thread dumps.
//!
//! Locking keeps no record, to be fast. A compiled frame's site lists its monitors, and an interpreted frame's follow
//! from its position.

use vm_heap::Object;

use super::{PhysicalFrame, physical_frames};
use crate::Thread;

/// For each of a stopped thread's [`frames`](super::frames), its monitors, oldest first. One that is entered twice is
/// there twice, and one that the thread has given up to wait in it is still there.
pub fn by_frame(thread: &Thread) -> impl Iterator<Item = Vec<Object>> {
    physical_frames(thread).flat_map(move |physical| match physical {
        PhysicalFrame::Interpreted(frame) => vec![frame.monitors(thread)],
        PhysicalFrame::Compiled(frame) => (0..frame.java_frames().count()).map(|depth| frame.monitors(depth)).collect(),
    })
}

/// Each with the index of its frame, newest first.
pub fn held(thread: &Thread) -> Vec<(usize, Object)> {
    let with_depth = |(depth, monitors): (usize, Vec<Object>)| monitors.into_iter().rev().map(move |it| (depth, it));
    by_frame(thread).enumerate().flat_map(with_depth).collect()
}
