//! Handles: how Rust and C code hold an object across a safepoint.
//!
//! A handle points at a slot that the collector updates, and lasts until the scope or the native call that made it ends.
//! It cannot be returned from its scope, since it is not `Send`:
//!
//! ```compile_fail,E0277
//! # use vm_runtime::{Class, Thread};
//! fn stale(thread: &Thread, class: &Class) -> usize {
//!     thread.scope(|| class.java_class(thread)).length()
//! }
//! ```
//!
//! Nor can it be stored in a variable outside, since a scope's closure only reads what it captures:
//!
//! ```compile_fail,E0596
//! # use vm_runtime::{Class, Handle, Thread};
//! fn stale(thread: &Thread, class: &Class) -> Vec<Handle> {
//!     let mut kept = Vec::new();
//!     thread.scope(|| kept.push(class.java_class(thread)));
//!     kept
//! }
//! ```
//!
//! What a scope changes is passed to it, and has no room for a handle:
//!
//! ```
//! # use vm_runtime::{Class, Root, Thread};
//! fn keep(thread: &Thread, class: &Class, kept: &mut Vec<Root>) {
//!     thread.scope_with(kept, |kept| kept.push(Root::new(class.java_class(thread))));
//! }
//! ```
//!
//! ```compile_fail,E0277
//! # use vm_runtime::{Class, Handle, Thread};
//! fn stale(thread: &Thread, class: &Class, kept: &mut Vec<Handle>) {
//!     thread.scope_with(kept, |kept| kept.push(class.java_class(thread)));
//! }
//! ```
//!
//! That leaves a `Cell` or a `RefCell`, so no handle is ever put in one.

use vm_heap::{Object, Slot};

use super::handle::Handle;
use crate::Thread;

impl Thread {
    #[inline]
    pub fn handle(&self, object: Object) -> Handle {
        Handle(self.handles.push(object))
    }

    /// Runs `body`, then frees the handles that it made.
    #[inline]
    pub fn scope<R: Send>(&self, body: impl Fn() -> R) -> R {
        self.scope_with((), |()| body())
    }

    /// A scope that takes or changes `state`.
    #[inline]
    pub fn scope_with<S: Send, R: Send>(&self, state: S, body: impl Fn(S) -> R) -> R {
        // SAFETY: the state and the result are `Send`, so they hold no handle, and `body` writes to nothing else.
        unsafe { self.unchecked_scope(|| body(state)) }
    }

    /// For a body that is itself a caller's closure, or works through raw pointers.
    ///
    /// # Safety
    /// `body` stores none of the handles that it makes where they outlive it.
    #[inline]
    pub unsafe fn unchecked_scope<R: Send>(&self, body: impl FnOnce() -> R) -> R {
        let mark = self.handles.mark();
        let result = body();
        // SAFETY: the result is `Send`, so it holds no handle, and the caller has kept none elsewhere.
        unsafe { self.handles.release(mark) };
        result
    }

    /// Turns any JNI reference into a new handle: `None` for null and for a cleared weak reference.
    ///
    /// # Safety
    /// `reference` is zero or a live local, global or weak reference.
    #[inline]
    pub unsafe fn resolve_reference(&self, reference: usize) -> Option<Handle> {
        // SAFETY: every kind of reference is a slot's address.
        let object = (reference != 0).then(|| unsafe { Slot::root(reference as _) }.get())??;
        Some(self.handle(object))
    }

    /// Runs `body`, then drops the pins that it made.
    pub(crate) fn with_pins<R>(&self, body: impl FnOnce() -> R) -> R {
        let (owners, profiles) = {
            let pins = self.pins.lock();
            (pins.owners.len(), pins.profiles.len())
        };
        let result = body();
        let mut pins = self.pins.lock();
        pins.owners.truncate(owners);
        pins.profiles.truncate(profiles);
        result
    }
}
