//! Which of a carrier's frames a walk covers. A mounted virtual thread's lie on top of those of the platform thread.

use std::ptr;

use super::frame::Frame;
use crate::library::continuations::SCOPE;
use crate::thread::java_stack::Mount;
use crate::{Handle, Thread};

/// Consecutive frames. They are good until their thread goes on.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    /// It has the record of unstructured locks.
    pub(super) thread: &'a Thread,
    /// As in [`JavaStack`](crate::thread::JavaStack).
    pub(super) exit_frame: usize,
    pub(super) newest: *const Frame,
    /// The first frame that is left out, or null.
    pub(super) end: *const Frame,
}

/// Those of the thread that `Thread.currentThread` names.
impl<'a> From<&'a Thread> for Span<'a> {
    fn from(thread: &'a Thread) -> Span<'a> {
        match thread.stack.virtual_thread_mount() {
            Some(mount) => Span::above(thread, &mount),
            None => Span::whole(thread),
        }
    }
}

impl<'a> Span<'a> {
    pub fn whole(thread: &'a Thread) -> Span<'a> {
        Span { thread, exit_frame: thread.stack.exit_frame.get(), newest: thread.stack.frame.get(), end: ptr::null() }
    }

    pub(crate) fn thread(self) -> &'a Thread {
        self.thread
    }

    /// Without those of a mounted virtual thread.
    pub fn of_platform_thread(thread: &'a Thread) -> Span<'a> {
        match thread.stack.virtual_thread_mount() {
            Some(mount) => Span { thread, exit_frame: 0, newest: mount.entry, end: ptr::null() },
            None => Span::whole(thread),
        }
    }

    /// Down to the innermost continuation of this `ContinuationScope`, or all if there is none.
    pub fn in_scope(thread: &'a Thread, scope: Handle) -> Span<'a> {
        let mounts = thread.stack.mounts.borrow();
        match mounts.iter().rfind(|mount| mount.continuation.get_reference(thread, &SCOPE) == Some(scope)) {
            Some(mount) => Span::above(thread, mount),
            None => Span::whole(thread),
        }
    }

    pub(crate) fn above(thread: &'a Thread, mount: &Mount) -> Span<'a> {
        Span { end: mount.entry, ..Span::whole(thread) }
    }

    /// # Safety
    /// These are linked copies of frames, which last as long as the span and see no safepoint.
    pub(crate) unsafe fn of_copy(reader: &'a Thread, exit_frame: usize, newest: *const Frame) -> Span<'a> {
        Span { thread: reader, exit_frame, newest, end: ptr::null() }
    }
}
