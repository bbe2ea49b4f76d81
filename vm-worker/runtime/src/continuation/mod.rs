//! Continuations, and with them virtual threads.
//!
//! A mounted continuation is ordinary frames on its carrier's two stacks, so collections, deoptimization and tools know
//! nothing of it. To yield, it *freezes* them into two Java arrays, and returns to `enterSpecial` as an exception
//! would, but through no handler and no compiled frame. To go on, it *thaws* them all onto the stacks of any carrier.
//!
//! Rust frames cannot move. Those between interpreted and compiled frames only pass a result on, so thawing makes new
//! ones. Any other call from Rust to Java, as in class loading, JNI or an upcall, *pins* the continuation.

mod freeze;
mod image;
mod inspection;
mod pinning;
mod thaw;

pub(crate) use freeze::Freezer;
pub(crate) use image::Suspension;
pub use inspection::{Inspection, inspect, inspect_thread};
pub use pinning::{pin_in_scope, report_pinned};
pub(crate) use pinning::{preemptible_thread, while_pinned};

use crate::library::{continuations as library, error};
use crate::stack::frame::Frame;
use crate::thread::java_stack::Mount;
pub use crate::thread::java_stack::Pin;
use crate::thread::lock_token::FreeToken;
use crate::{Handle, JavaResult, Thread, events};

/// `Continuation.enterSpecial`, called by that native method: runs the continuation until it yields or ends.
pub fn run(thread: &Thread, continuation: Handle, is_started: bool, is_virtual_thread: bool) -> JavaResult<()> {
    let stack = &thread.stack;
    let image = if is_started { Some(thaw::admit(thread, continuation)?) } else { None };
    let mount = Mount {
        continuation,
        entry: stack.frame.get(),
        is_virtual_thread,
        runtime_calls: stack.runtime_calls.get() + 1,
        outer_critical_sections: stack.critical_sections.replace(0),
        outer_jni_monitors: stack.jni_monitors.borrow().len(),
        outer_lock_balances: stack.lock_balances.borrow().len(),
    };
    stack.mounts.borrow_mut().push(mount);
    let has_own_token = is_virtual_thread && pinning::unmounts_with_monitors();
    if has_own_token {
        let kept = image.as_ref().and_then(|image| image.header.lock_token);
        let token = || thread.spare_lock_token.take().unwrap_or_else(FreeToken::new).put_to_use();
        thread.set_lock_token(kept.map_or_else(token, u32::from));
    }

    // SAFETY: the newest frame is that of the native method, which holds the continuation in a handle too.
    unsafe {
        Frame::while_hidden(mount.entry, || match image {
            Some(image) => stack.in_runtime_call(|| thaw::run(thread, image)),
            None => drop(library::ENTER.invoke(thread, &[continuation.into(), 0.into()])),
        })
    };

    let keeps_token = stack.unmounting.take().is_some_and(|unmounting| {
        stack.pending_exception.set(None);
        unmounting.keeps_token
    });
    if has_own_token {
        // A thread that ends without leaving the monitors that C code has entered holds them for ever.
        let has_left_locks = stack.jni_monitors.borrow_mut().drain(mount.outer_jni_monitors..).count() > 0;
        if !keeps_token && !has_left_locks {
            thread.spare_lock_token.set(Some(FreeToken::reclaim(thread.lock_token())));
        }
        thread.set_lock_token(thread.own_lock_token());
    }
    stack.mounts.borrow_mut().pop();
    stack.critical_sections.set(mount.outer_critical_sections);
    thread.check_exception()
}

/// `Continuation.doYield`, called by that native method. It returns only if the continuation is pinned. Otherwise it
/// fails, and its caller later gets zero.
pub fn yield_innermost(thread: &Thread) -> JavaResult<Pin> {
    match Freezer::new(thread, Suspension::Yield)? {
        Ok(freezer) => Err(freezer.freeze(None)),
        Err(pin) => {
            thread.stack.last_pin.set(Some((pin, events::PINNED.start())));
            Ok(pin)
        }
    }
}

/// `Continuation.pin`. Outside a continuation the count means nothing, and is never wrong.
pub fn enter_critical_section(thread: &Thread) -> JavaResult<()> {
    count_critical_sections(thread, 1, "Pin overflow")
}

/// `Continuation.unpin`.
pub fn leave_critical_section(thread: &Thread) -> JavaResult<()> {
    count_critical_sections(thread, -1, "Not pinned")
}

fn count_critical_sections(thread: &Thread, change: i32, complaint: &str) -> JavaResult<()> {
    match thread.stack.critical_sections.get().checked_add_signed(change) {
        Some(count) => thread.stack.critical_sections.set(count),
        None if thread.stack.mounts.borrow().is_empty() => {}
        None => return Err(thread.throw(&error::ILLEGAL_STATE, complaint)),
    }
    Ok(())
}
