//! What a debugger needs of the VM: to see each instruction, and to read and change frames.
//!
//! All of it is off unless [`enable`] is called before the first method runs. Then the interpreter comes to
//! `interpreter::observe` before each instruction, and compiled code keeps every named local, leaves as soon as it is
//! asked to, and hands each exception to the interpreter. So only interpreted frames report events, and a thread that
//! is *watched* runs no compiled code.

pub mod frames;
pub(crate) mod state;

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

pub use state::{enable, is_enabled, is_linking};
pub(crate) use state::{is_watched, state};
use vm_classfile::Bci;

use crate::debug::frames::leave_compiled_code;
use crate::debug::state::ARE_ALL_WATCHED;
use crate::interpreter::unwind;
use crate::jit::dependencies;
use crate::thread::{Peer, safepoint};
use crate::{Handle, MethodRef, Thread, stack};

/// From its next instruction on, `target` reports each instruction, field access, and method entry and exit.
pub fn set_watched(thread: &Thread, target: &Peer, is_watched: bool) {
    if !state(target).is_watched.swap(is_watched, SeqCst) && is_watched {
        safepoint::stop_the_world(thread, |world| leave_compiled_code(world.thread(target)));
    }
}

/// Like [`set_watched`], for every thread that there is or will be.
pub fn set_all_watched(thread: &Thread, are_watched: bool) {
    if !ARE_ALL_WATCHED.swap(are_watched, SeqCst) && are_watched {
        safepoint::stop_the_world(thread, |world| world.threads().for_each(leave_compiled_code));
    }
}

/// A method with breakpoints is only ever interpreted, and reports each of its instructions in every thread. Of
/// threads that race to change its breakpoints, the last to ask `has_breakpoints` has its way.
pub fn set_has_breakpoints(thread: &Thread, method: MethodRef, has_breakpoints: impl FnOnce() -> bool) {
    dependencies::change_methods(thread, || method.has_breakpoints.store(has_breakpoints(), Relaxed));
}

/// The handler that will catch an exception which the thread's newest frame throws now.
pub fn find_catcher(thread: &Thread, exception: Handle) -> Option<(MethodRef, Bci)> {
    let frames: Vec<_> = stack::frames(thread).collect();
    frames.into_iter().find_map(|frame| {
        let _ = thread.throw_object(exception);
        let handler = unwind::find_handler(thread, frame.method, frame.bci);
        thread.take_exception();
        Some((frame.method, handler?))
    })
}
