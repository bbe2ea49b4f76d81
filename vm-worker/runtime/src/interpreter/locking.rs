//! Enforces structured locking (JVMS 2.11.10) in the methods whose code does not prove it. They are never compiled.

use vm_heap::Object;

use crate::library::error;
use crate::stack::frame::Frame;
use crate::thread::java_stack::Balance;
use crate::thread::monitor;
use crate::{Handle, JavaResult, Root, Thread};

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
