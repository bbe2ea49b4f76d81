//! Decides whether a continuation can leave its carrier, and reports those that have blocked it.

use crate::events::{Pinning, Start};
use crate::library::continuations as library;
use crate::stack::{Span, locks};
use crate::thread::java_stack::{Mount, Pin};
use crate::thread::monitor;
use crate::{Handle, Thread, events};

impl Mount {
    /// `inner` is the mount on top of this one.
    pub(super) fn pin(&self, thread: &Thread, inner: Option<&Mount>) -> Option<Pin> {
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
    pub(super) fn is_pinned_by_monitors(&self, thread: &Thread) -> bool {
        // The token of a virtual thread goes with that thread's own frames, not with those of a continuation inside it.
        let may_keep_monitors =
            unmounts_with_monitors() && (self.is_virtual_thread || thread.lock_token() == thread.own_lock_token());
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

/// The mounted virtual thread, if the library lets the VM unmount it at a monitor.
pub(crate) fn preemptible_thread(thread: &Thread) -> Option<Handle> {
    if thread.lock_token() == thread.own_lock_token() {
        return None;
    }
    thread.current_thread(thread).filter(|&virtual_thread| library::is_running(virtual_thread))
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

/// Whether a virtual thread owns its monitors, and unmounts to block on one (JEP 491). Otherwise its carrier does.
pub fn unmounts_with_monitors() -> bool {
    library::IS_LISTED.is_present()
}
