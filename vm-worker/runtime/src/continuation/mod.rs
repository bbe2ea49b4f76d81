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
mod thaw;

pub(crate) use freeze::Freezer;
pub(crate) use freeze::Survey;
pub use inspection::{Inspection, inspect, inspect_thread};

use crate::events::Start;
use crate::interpreter::frame::Frame;
use crate::library::{continuations as library, error};
use crate::stack::{Span, locks};
use crate::thread::lock_token::FreeToken;
use crate::thread::monitor;
use crate::{Class, Handle, JavaResult, Thread, events};

/// Why a continuation cannot yield. The numbers are the library's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pin {
    CriticalSection = 2,
    Native = 3,
    Monitor = 4,
    /// There was no room for its frames.
    Exception = 5,
}

/// Where frozen frames go on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Suspension {
    /// In the caller of `Continuation.doYield`.
    Yield,
    /// In the native frame of `Object.wait`.
    Wait,
    /// At an interpreted `monitorenter`.
    MonitorEnter,
    /// At the start of an interpreted synchronized method.
    MethodEntry,
    /// In the slow call by which compiled code enters a monitor.
    CompiledEnter,
}

/// A continuation on a carrier's stack, and what was there before it.
#[derive(Clone, Copy)]
pub(crate) struct Mount {
    pub continuation: Handle,
    /// The frame of `enterSpecial`, which stack walks do not see. The continuation's frames lie above it.
    pub entry: *mut Frame,
    pub is_virtual_thread: bool,
    /// With the one that runs the continuation.
    runtime_calls: u32,
    outer_critical_sections: u32,
    outer_jni_monitors: usize,
    outer_lock_balances: usize,
}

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
    let has_own_token = is_virtual_thread && library::unmounts_with_monitors();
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

/// The frames are frozen, and those on the stack are on their way out.
#[derive(Clone, Copy)]
pub(crate) struct Unmounting {
    keeps_token: bool,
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

impl Mount {
    /// `inner` is the mount on top of this one.
    fn pin(&self, thread: &Thread, inner: Option<&Mount>) -> Option<Pin> {
        let stack = &thread.stack;
        let (critical_sections, runtime_calls) = match inner {
            Some(inner) => (inner.outer_critical_sections, inner.runtime_calls - 1),
            None => (stack.critical_sections.get(), stack.runtime_calls.get()),
        };
        let has_recorded_locks = stack.jni_monitors.borrow().len() > self.outer_jni_monitors
            || stack.lock_balances.borrow().len() > self.outer_lock_balances;
        if critical_sections > 0 {
            Some(Pin::CriticalSection)
        } else if has_recorded_locks {
            Some(Pin::Monitor)
        } else if runtime_calls != self.runtime_calls {
            Some(if self.is_pinned_by_monitors(thread) { Pin::Monitor } else { Pin::Native })
        } else {
            None
        }
    }

    /// It walks the frames.
    fn is_pinned_by_monitors(&self, thread: &Thread) -> bool {
        // The token of a virtual thread goes with that thread's own frames, not with those of a continuation inside it.
        let may_keep_monitors = library::unmounts_with_monitors()
            && (self.is_virtual_thread || thread.lock_token() == thread.own_lock_token());
        !may_keep_monitors
            && locks::by_frame(Span::above(thread, self)).flatten().any(|object| monitor::is_held(thread, object))
    }
}

/// `Continuation.isPinned0`: why a yield to the scope would fail.
pub fn pin_in_scope(thread: &Thread, scope: Option<Handle>) -> Option<Pin> {
    let mounts = thread.stack.mounts.borrow().clone();
    let mut inner = None;
    for mount in mounts.iter().rev() {
        let pin = mount.pin(thread, inner).or_else(|| mount.is_pinned_by_monitors(thread).then_some(Pin::Monitor));
        if pin.is_some() || mount.continuation.get_reference(thread, &library::SCOPE) == scope {
            return pin;
        }
        inner = Some(mount);
    }
    None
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

/// The mounted virtual thread, if the library lets the VM unmount it at a monitor.
pub(crate) fn preemptible_thread(thread: &Thread) -> Option<Handle> {
    if thread.lock_token() == thread.own_lock_token() {
        return None;
    }
    thread.current_thread(thread).filter(|&virtual_thread| library::is_running(virtual_thread))
}

/// Why a virtual thread has blocked its carrier.
#[derive(Clone, Copy)]
pub struct Pinning<'a> {
    pub pin: Pin,
    pub operation: &'a str,
    /// The class whose initialization by another thread it has waited for.
    pub awaited_class: Option<&'a Class>,
}

impl Pinning<'_> {
    pub(crate) fn new(pin: Pin, operation: &str) -> Pinning<'_> {
        Pinning { pin, operation, awaited_class: None }
    }

    fn report(self, thread: &Thread, start: Start) {
        for listener in events::PINNED.listeners() {
            listener(thread, start, self);
        }
    }
}

/// Runs something that blocks the carrier, and reports it if that was because of a pin.
pub(crate) fn while_pinned<R>(thread: &Thread, pinning: Option<Pinning>, block: impl FnOnce() -> R) -> R {
    let Some(pinning) = pinning else { return block() };
    let start = events::PINNED.start();
    let result = block();
    pinning.report(thread, start);
    result
}

/// The library has blocked the carrier since the last yield failed.
pub fn report_pinned(thread: &Thread, operation: &str) {
    if let Some((pin, start)) = thread.stack.last_pin.take() {
        Pinning::new(pin, operation).report(thread, start);
    }
}

impl Thread {
    pub fn has_virtual_thread_frames(&self) -> bool {
        self.stack.virtual_thread_mount().is_some()
    }

    /// Whether what looks like a pending exception is a continuation's way out. No tool should report it.
    #[inline]
    pub fn is_unmounting(&self) -> bool {
        self.stack.unmounting.get().is_some()
    }
}
