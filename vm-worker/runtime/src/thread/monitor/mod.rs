//! Object locks: thin while there is no contention and no waiting, inflated to a [`Monitor`] otherwise.
//!
//! The lock word is zero when free. Thin, it is the owner's token plus a count of further entries. Inflated, it is the
//! monitor's address plus `INFLATED`, and the monitor starts with a word of the thin form. So compiled code takes both
//! kinds with one compare-and-swap. Every change is atomic, and any thread may inflate a held lock. Idle monitors are
//! deflated at each collection.

mod blocked;
mod blocking;
mod inflated;
pub mod unblocking;

use std::sync::atomic::Ordering::Acquire;

pub(crate) use blocked::Blocked;
pub use blocking::{enter, exit, notify, synchronized, wait};
pub(crate) use blocking::{enter_or_unmount, not_owner, resume};
pub use inflated::Usage;
pub(crate) use inflated::deflate_idle;
use vm_compiler::abi::LOCK_ENTRIES as ENTRIES;
use vm_heap::Object;

use super::lock_token::TOKEN_MASK;
use super::{Peer, registry};
use crate::Handle;
use crate::thread::Thread;
use crate::thread::monitor::inflated::{MonitorRef, ONE_ENTRY, monitor_in, swap_word};

fn monitor_of(object: Object) -> Option<MonitorRef> {
    monitor_in(object.lock_word().load(Acquire))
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
