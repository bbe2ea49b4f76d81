//! Which frame holds which monitor, for thread dumps.
//!
//! Locking keeps no record, to be fast. A compiled frame's site lists its monitors, and an interpreted frame's follow
//! from its position.

use vm_heap::Object;

use super::{PhysicalFrame, Span, physical_frames};
use crate::ClassRef;

/// For each of the span's [`frames`](super::frames), its monitors, oldest first. One that is entered twice is
/// there twice, and one that the thread has given up to wait in it is still there.
pub fn by_frame<'a>(span: impl Into<Span<'a>>) -> impl Iterator<Item = Vec<Object>> {
    let span = span.into();
    physical_frames(span).flat_map(move |physical| match physical {
        PhysicalFrame::Interpreted(frame) => vec![frame.monitors(span.thread)],
        PhysicalFrame::Compiled(frame) => (0..frame.java_frames().count()).map(|depth| frame.monitors(depth)).collect(),
    })
}

/// The classes of the objects whose allocation and locking were removed, each with the index of its frame, newest first.
pub fn eliminated<'a>(span: impl Into<Span<'a>>) -> Vec<(usize, ClassRef)> {
    let (mut found, mut index) = (Vec::new(), 0);
    for physical in physical_frames(span.into()) {
        let PhysicalFrame::Compiled(frame) = physical else {
            index += 1;
            continue;
        };
        for depth in 0..frame.java_frames().count() {
            found.extend(frame.eliminated_monitors(depth).into_iter().rev().map(|class| (index, class)));
            index += 1;
        }
    }
    found
}

/// Each with the index of its frame, newest first.
pub fn held<'a>(span: impl Into<Span<'a>>) -> Vec<(usize, Object)> {
    let with_depth = |(depth, monitors): (usize, Vec<Object>)| monitors.into_iter().rev().map(move |it| (depth, it));
    by_frame(span).enumerate().flat_map(with_depth).collect()
}
