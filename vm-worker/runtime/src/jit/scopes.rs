//! Closes a memory scope that several threads share, so that none touches its memory afterwards.
//!
//! The scope refuses new accesses already. That leaves two kinds of frame: one that is between a check and its access,
//! and one of level 4 that has moved the check out of a loop. A frozen frame is neither: it waits in a call or for a
//! monitor, after which compiled code checks again.

use crate::code::Code;
use crate::library::foreign::is_scoped_access;
use crate::thread::safepoint;
use crate::{Meta, Method, Thread, stack};

/// Returns once each other thread has been seen outside any access, with no earlier check left to rely on.
pub fn close(thread: &Thread) {
    let mut others = Vec::new();
    safepoint::stop_the_world(thread, |world| {
        for frame in world.threads().flat_map(stack::compiled_frames) {
            if has_inlined_access(frame.code) {
                frame.ask_to_leave();
            }
        }
        others.extend(world.threads().filter(|other| other.id != thread.id && is_accessing(other)).map(Thread::peer));
    });
    while !others.is_empty() {
        thread.blocking(std::thread::yield_now);
        safepoint::stop_the_world(thread, |world| others.retain(|other| is_accessing(world.thread(other))));
    }
}

/// An access calls the scope's check, so it has a position among the code's wherever it is inlined.
fn has_inlined_access(code: &Code) -> bool {
    // SAFETY: the compiler got the id from a method that the code keeps loaded.
    code.scopes.iter().any(|position| is_scoped_access(&*unsafe { Meta::<Method>::at(position.method.0) }))
}

fn is_accessing(stopped: &Thread) -> bool {
    stack::frames(stopped).any(|frame| is_scoped_access(&frame.method))
}
