//! Which frame holds which monitor, for thread dumps.
//!
//! Locking keeps no record, to be fast. A compiled frame's site lists its monitors, and an interpreted frame's follow
//! from its position.

use vm_classfile::locking::held_at;
use vm_heap::Object;

use super::frame::Frame;
use super::{PhysicalFrame, Span, physical_frames};
use crate::thread::monitor;
use crate::{ClassRef, Thread};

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

impl Frame {
    /// A quick test that never misses one, unless the method is native.
    pub(crate) fn may_hold_monitors(&self) -> bool {
        self.lock != 0 || self.method().body.get().is_some_and(|body| body.enters_monitors)
    }

    /// The monitors that this frame of a stopped thread holds, oldest first.
    pub(crate) fn monitors(&self, thread: &Thread) -> Vec<Object> {
        let method = self.method();
        let Some(code) = method.code() else { return self.native_lock(thread).into_iter().collect() };
        // Until it starts, a synchronized method is waiting for its lock.
        if self.pc.is_null() {
            return Vec::new();
        }
        // SAFETY: the field is one of the frame's roots.
        let mut monitors = Vec::from_iter(unsafe { Object::from_bits(self.lock as usize) });
        if method.may_misuse_locks() {
            for balance in thread.stack.lock_balances.borrow().iter().filter(|it| std::ptr::eq(it.frame, self)) {
                let object = balance.object.object().expect("a root is strong");
                match usize::try_from(balance.count) {
                    Ok(count) => monitors.extend(std::iter::repeat_n(object, count)),
                    Err(_) => monitors.retain(|&own| own != object),
                }
            }
            return monitors;
        }
        for slot in held_at(code, method.pool(), self.bci()).unwrap_or_default() {
            let address = match slot.checked_sub(code.max_locals) {
                Some(operand) => Frame::operands(self).wrapping_add(operand.into()),
                None => self.locals.wrapping_add(slot.into()),
            };
            if address < self.top {
                // SAFETY: the slot is live, and has the same reference on every path, so collections update it.
                monitors.extend(unsafe { Object::from_bits(*address as usize) });
            }
        }
        monitors
    }

    /// What a synchronized native method has locked, once it has.
    fn native_lock(&self, thread: &Thread) -> Option<Object> {
        let method = self.method();
        let object = match method.is_static() {
            _ if !method.takes_lock() => None,
            true => method.holder.mirror.object(),
            // SAFETY: the receiver stays in the frame's first local, which is a root.
            false => unsafe { Object::from_bits(*self.locals as usize) },
        };
        object.filter(|&object| monitor::is_held(thread, object))
    }
}
