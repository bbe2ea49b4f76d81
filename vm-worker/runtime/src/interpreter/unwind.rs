//! Finds the handler of the pending exception (JVMS 2.10).

use vm_classfile::Bci;
use vm_heap::Object;

use super::{locking, observe};
use crate::stack::frame::Frame;
use crate::thread::monitor;
use crate::{Class, MethodRef, Thread, debug};

/// Pops frames until one is ready to resume at a handler, or a boundary is the newest. Frames that a continuation has
/// frozen are only popped.
///
/// # Safety
/// The thread's newest frame has its `pc` up to date.
#[cold]
pub(super) unsafe fn unwind(thread: &Thread) {
    // SAFETY: the frames are this thread's, and a handler's frame has room for its exception.
    unsafe {
        loop {
            let frame = thread.stack.frame.get();
            let Some(method) = (*frame).method else { return };
            if thread.is_unmounting() {
                thread.stack.frame.set((*frame).caller);
                continue;
            }
            (*frame).top = Frame::operands(frame);
            let has_started = !(*frame).pc.is_null();
            if debug::is_enabled() && has_started && observe::exception_arrived(thread) {
                return;
            }
            if has_started && let Some(handler) = find_handler(thread, method, (*frame).bci()) {
                let exception = thread.stack.pending_exception.take().expect("an exception is pending");
                *(*frame).top = exception.address() as u64;
                (*frame).top = (*frame).top.add(1);
                (*frame).pc = (*frame).body().pc_of(handler);
                if debug::is_enabled() {
                    observe::exception_caught(thread, exception);
                }
                return;
            }
            if debug::is_watched(thread) && has_started {
                observe::exception_ends_frame(thread, method);
            }
            if locking::check(thread).is_err() {
                locking::abandon(thread, &mut *frame);
            }
            if let Some(lock) = Object::from_bits((*frame).lock as usize)
                && !monitor::try_exit(thread, lock)
            {
                let _ = monitor::not_owner(thread);
            }
            thread.stack.frame.set((*frame).caller);
        }
    }
}

/// For the pending exception.
pub(crate) fn find_handler(thread: &Thread, method: MethodRef, bci: Bci) -> Option<Bci> {
    let catches = |catch_type: u16| {
        let exception = thread.take_exception().expect("an exception is pending");
        // An error from loading the class replaces the exception.
        let Ok(class) = method.version.resolve_class(thread, catch_type) else { return false };
        let _ = thread.throw_object(exception);
        Class::of(exception.object()).is_subtype_of(&class)
    };
    let mut covering = method.code()?.handlers.iter().filter(|handler| handler.covers(bci));
    covering
        .find(|handler| handler.catch_type == 0 || thread.scope(|| catches(handler.catch_type)))
        .map(|found| found.handler)
}
