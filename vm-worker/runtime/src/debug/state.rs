//! What a debugger has asked of the VM and of each thread.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use parking_lot::Mutex;
use vm_classfile::Kind;
use vm_heap::Object;

use crate::thread::Shared;
use crate::{MethodRef, Root, Thread, Value, WeakRoot};

static IS_ENABLED: AtomicBool = AtomicBool::new(false);

pub(super) static ARE_ALL_WATCHED: AtomicBool = AtomicBool::new(false);

/// The debugger's part of a thread.
#[derive(Default)]
pub(crate) struct Debuggee {
    pub(super) is_watched: AtomicBool,
    /// How many instructions of the thread are being linked.
    pub linking: AtomicU32,
    /// `changes` has an ending or a popped call.
    pub has_changes: AtomicBool,
    pub changes: Mutex<Changes>,
    /// The exception that has been reported as thrown, and not yet as caught.
    pub unwinding: Mutex<Option<WeakRoot>>,
}

/// Call before the VM boots.
pub fn enable() {
    IS_ENABLED.store(true, Relaxed);
}

#[inline(always)]
pub fn is_enabled() -> bool {
    IS_ENABLED.load(Relaxed)
}

pub(crate) fn state(thread: &Shared) -> &Debuggee {
    thread.attachment()
}

#[inline(always)]
pub(crate) fn is_watched(thread: &Thread) -> bool {
    is_enabled() && (ARE_ALL_WATCHED.load(Relaxed) || state(thread).is_watched.load(Relaxed))
}

/// Whether the thread runs Java code only because the VM is linking one of its instructions. A step passes over that.
pub fn is_linking(thread: &Thread) -> bool {
    state(thread).linking.load(Relaxed) > 0
}

/// A value that outlives its handle.
pub(crate) enum Kept {
    Bits(u64),
    Object(Root),
}

pub(crate) enum Ending {
    /// The caller makes its call again.
    Pop,
    Return(Kept),
}

/// A frame has been popped. It has returned zero to its caller, which must now go back to the call.
pub(crate) struct PoppedCall {
    pub callee: MethodRef,
    /// One for each slot.
    pub arguments: Vec<Kept>,
}

pub(super) struct LocalChange {
    pub(super) height: usize,
    pub(super) method: MethodRef,
    pub(super) slot: u16,
    pub(super) kind: Kind,
    pub(super) value: Kept,
}

#[derive(Default)]
pub(crate) struct Changes {
    pub(super) locals: Vec<LocalChange>,
    /// For the frame at this height.
    pub ending: Option<(usize, Ending)>,
    pub popped: Option<PoppedCall>,
}

impl Kept {
    pub fn of(value: Value) -> Kept {
        match value {
            Value::Reference(Some(object)) => Kept::Object(Root::new(object)),
            other => Kept::Bits(other.bits()),
        }
    }

    /// Good until the next safepoint.
    pub fn bits(&self) -> u64 {
        match self {
            Kept::Bits(bits) => *bits,
            Kept::Object(root) => Object::bits(root.object()) as u64,
        }
    }
}
