//! Enforces structured locking (JVMS 2.11.10) in the methods whose code does not prove it. They are never compiled.
//! Also says which monitors a frame holds.

use vm_classfile::locking::held_at;
use vm_heap::Object;

use super::frame::Frame;
use crate::library::error;
use crate::thread::monitor;
use crate::{Handle, JavaResult, Root, Thread};

/// How much more often a frame has locked an object than unlocked it. Never zero, and negative only while a
/// synchronized method has given up its own lock.
pub(crate) struct Balance {
    frame: *mut Frame,
    object: Root,
    count: i32,
}

/// Adds to the newest frame's balance for the object, unless it would fall below `least`.
fn book(thread: &Thread, object: Handle, change: i32, least: i32) -> bool {
    let (frame, mut balances) = (thread.stack.frame.get(), thread.stack.lock_balances.borrow_mut());
    let index = balances.iter().position(|it| it.frame == frame && it.object.object() == Some(object.object()));
    let count = index.map_or(0, |index| balances[index].count) + change;
    match index {
        _ if count < least => return false,
        Some(index) if count == 0 => drop(balances.remove(index)),
        Some(index) => balances[index].count = count,
        None => balances.push(Balance { frame, object: Root::new(object), count }),
    }
    true
}

pub(super) fn enter(thread: &Thread, object: Handle) {
    monitor::enter(thread, object);
    book(thread, object, 1, 0);
}

/// `own` is what the frame's method has locked by being synchronized.
pub(super) fn exit(thread: &Thread, object: Handle, own: Option<Object>) -> JavaResult<()> {
    if !book(thread, object, -1, -i32::from(own == Some(object.object()))) {
        return Err(thread.throw_without_message(&error::ILLEGAL_MONITOR_STATE));
    }
    monitor::exit(thread, object)
}

/// Throws unless the newest frame holds the locks that it started with.
pub(super) fn check(thread: &Thread) -> JavaResult<()> {
    let is_balanced =
        thread.stack.lock_balances.borrow().last().is_none_or(|last| last.frame != thread.stack.frame.get());
    if is_balanced { Ok(()) } else { Err(thread.throw_without_message(&error::ILLEGAL_MONITOR_STATE)) }
}

/// Releases what the newest frame still holds, as an exception ends it.
pub(super) fn abandon(thread: &Thread, frame: &mut Frame) {
    while let Some(balance) = thread.stack.lock_balances.borrow_mut().pop_if(|last| std::ptr::eq(last.frame, frame)) {
        let object = balance.object.object().expect("a root is strong");
        (0..balance.count).for_each(|_| _ = monitor::try_exit(thread, object));
        if balance.count < 0 {
            frame.lock = 0;
        }
    }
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
