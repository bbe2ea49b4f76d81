//! Object locks: thin while there is no contention and no waiting, inflated to a [`Monitor`] otherwise.
//!
//! The lock word is zero when free. Thin, it is the owner's token plus a count of further entries. Inflated, it is the
//! monitor's address plus `INFLATED`, and the monitor starts with a word of the thin form. So compiled code takes both
//! kinds with one compare-and-swap. Every change is atomic, and any thread may inflate a held lock. Idle monitors are
//! deflated at each collection.

mod blocking;
mod inflated;
pub mod unblocking;

use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};

pub(crate) use blocking::{Blocked, enter_or_unmount, resume};
pub use blocking::{enter, notify, wait};
pub(crate) use inflated::{MonitorRef, deflate_idle};
use vm_compiler::abi::{LOCK_ENTRIES as ENTRIES, LOCK_INFLATED as INFLATED};
use vm_heap::Object;

use super::lock_token::TOKEN_MASK;
use super::{Peer, Thread, registry};
use crate::library::error;
use crate::{Handle, JavaResult, Meta, Thrown};

const ONE_ENTRY: u32 = 1 << ENTRIES.trailing_zeros();

fn monitor_in(word: u32) -> Option<MonitorRef> {
    // SAFETY: a word with this bit holds a monitor's address, and monitors are never freed.
    (word & INFLATED != 0).then(|| unsafe { Meta::at(word - INFLATED) })
}

fn monitor_of(object: Object) -> Option<MonitorRef> {
    monitor_in(object.lock_word().load(Acquire))
}

fn swap_word(object: Object, expected: u32, word: u32) -> bool {
    object.lock_word().compare_exchange(expected, word, SeqCst, Relaxed).is_ok()
}

pub fn is_inflated(object: Object) -> bool {
    monitor_of(object).is_some()
}

/// Zero if the lock is free.
fn owner_token(object: Object) -> u32 {
    let word = object.lock_word().load(Acquire);
    monitor_in(word).map_or(word & TOKEN_MASK, |monitor| monitor.owner())
}

/// Whether the Java thread that runs now, which may be a virtual one, holds the object's lock.
pub fn is_held(thread: &Thread, object: Object) -> bool {
    owner_token(object) == thread.lock_token()
}

/// Who holds a lock.
pub struct Owner {
    pub carrier: Peer,
    /// The owner is the virtual thread that is mounted on the carrier.
    pub is_virtual: bool,
}

impl Owner {
    /// `None` if the lock is free, or held by a virtual thread that is not mounted.
    pub fn of(object: Object) -> Option<Owner> {
        let token = Some(owner_token(object)).filter(|&token| token != 0)?;
        let carrier = registry::by_lock_token(token)?;
        Some(Owner { is_virtual: carrier.own_lock_token() != token, carrier })
    }

    /// Its `java.lang.Thread`.
    pub fn java_thread(&self, reader: &Thread) -> Option<Handle> {
        if self.is_virtual { self.carrier.current_thread(reader) } else { self.carrier.java_thread(reader) }
    }
}

/// A lock's state, for tools.
#[derive(Default)]
pub struct Usage {
    /// How often its owner has entered it.
    pub entries: u32,
    /// The `java.lang.Thread`s that wait to enter it, for the first time or after a notification.
    pub entering: Vec<Handle>,
    /// Those that wait for a notification.
    pub waiting: Vec<Handle>,
}

pub fn usage(reader: &Thread, object: Object) -> Usage {
    let word = object.lock_word().load(Acquire);
    match monitor_in(word) {
        Some(monitor) => monitor.usage(reader),
        None if word == 0 => Usage::default(),
        None => Usage { entries: 1 + (word & ENTRIES) / ONE_ENTRY, ..Usage::default() },
    }
}

/// Locks if that takes no waiting. There is no safepoint.
#[inline]
pub(crate) fn try_enter(thread: &Thread, object: Object) -> bool {
    let (word, token) = (object.lock_word().load(Acquire), thread.lock_token());
    match monitor_in(word) {
        None if word == 0 => swap_word(object, 0, token),
        None => word & !ENTRIES == token && word & ENTRIES != ENTRIES && swap_word(object, word, word + ONE_ENTRY),
        Some(monitor) => monitor.try_enter(token),
    }
}

/// Says whether the thread held the lock. There is no safepoint.
#[inline]
pub(crate) fn try_exit(thread: &Thread, object: Object) -> bool {
    let token = thread.lock_token();
    loop {
        let word = object.lock_word().load(Acquire);
        if let Some(monitor) = monitor_in(word) {
            return monitor.try_exit(token);
        }
        if word & !ENTRIES != token {
            return false;
        }
        if swap_word(object, word, if word == token { 0 } else { word - ONE_ENTRY }) {
            return true;
        }
    }
}

pub fn exit(thread: &Thread, object: Handle) -> JavaResult<()> {
    if try_exit(thread, object.object()) { Ok(()) } else { Err(not_owner(thread)) }
}

/// Runs `body` as a `synchronized` block would.
pub fn synchronized<R>(thread: &Thread, object: Handle, body: impl FnOnce() -> R) -> R {
    enter(thread, object);
    let result = body();
    try_exit(thread, object.object());
    result
}

pub(crate) fn not_owner(thread: &Thread) -> Thrown {
    thread.throw(&error::ILLEGAL_MONITOR_STATE, "current thread is not owner")
}

impl Thread {
    /// The object whose lock the thread is blocked on or waiting in.
    pub fn contended_object(&self) -> Option<Object> {
        Some(self.contended_monitor.get()?.object())
    }
}
