//! The table of threads, by id.

use std::io;

use parking_lot::RwLock;

use super::{Peer, Role, lock_token};
use crate::Handle;
use crate::library::field;
use crate::thread::Thread;

static REGISTRY: RwLock<Registry<Peer>> = RwLock::new(Registry::new());

/// An entry's id is its index plus one.
struct Registry<T> {
    entries: Vec<Option<T>>,
    /// No entry below this index is free.
    first_free: usize,
}

impl<T> Registry<T> {
    const fn new() -> Registry<T> {
        Registry { entries: Vec::new(), first_free: 0 }
    }

    /// Gives `make` the lowest free id.
    fn add(&mut self, make: impl FnOnce(u32) -> io::Result<T>) -> io::Result<&T> {
        while self.entries.get(self.first_free).is_some_and(Option::is_some) {
            self.first_free += 1;
        }
        let id = self.first_free as u32 + 1;
        if id >= lock_token::MAX_CARRIERS {
            return Err(io::Error::other(format!("the VM has {} threads, which is its limit", id - 1)));
        }
        if self.first_free == self.entries.len() {
            self.entries.push(None);
        }
        Ok(self.entries[self.first_free].insert(make(id)?))
    }

    fn remove(&mut self, id: u32) -> Option<T> {
        self.first_free = self.first_free.min(id as usize - 1);
        self.entries[id as usize - 1].take()
    }

    fn get(&self, id: u32) -> Option<&T> {
        self.entries.get((id as usize).checked_sub(1)?)?.as_ref()
    }

    fn iter(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().flatten()
    }
}

/// The new thread is not running, so it holds up no safepoint.
pub(super) fn add(role: Role, stack_size: usize) -> io::Result<Peer> {
    REGISTRY.write().add(|id| Thread::new(id, role, stack_size).map(Peer::new)).cloned()
}

pub(super) fn remove(id: u32) {
    let removed = REGISTRY.write().remove(id);
    // Dropping a thread takes other locks.
    drop(removed);
}

pub fn all() -> Vec<Peer> {
    REGISTRY.read().iter().cloned().collect()
}

pub fn by_id(id: u32) -> Option<Peer> {
    REGISTRY.read().get(id).cloned()
}

/// The carrier of the platform thread or the mounted virtual thread that locks with this token.
pub(super) fn by_lock_token(token: u32) -> Option<Peer> {
    match lock_token::carrier_id(token) {
        Some(id) => by_id(id),
        None => REGISTRY.read().iter().find(|peer| peer.lock_token() == token).cloned(),
    }
}

/// The thread behind a platform thread's `java.lang.Thread`, if that has started and not ended.
pub fn of(java_thread: Handle) -> Option<Peer> {
    let id = || java_thread.get::<i64>(&field::THREAD_ID_IN_VM) as u32;
    // The second look rules out a thread that ended and whose id was given to another.
    by_id(id()).filter(|thread| thread.id == id())
}

impl Thread {
    pub fn peer(&self) -> Peer {
        by_id(self.id).expect("an attached thread is registered")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn gives_out_the_lowest_free_id_and_loses_none_to_a_failure() {
        let (mut registry, mut live) = (Registry::new(), BTreeSet::new());
        let mut random = fastrand::Rng::with_seed(17);
        for _ in 0..2000 {
            let id = random.u32(1..40);
            if live.remove(&id) {
                assert_eq!(registry.remove(id), Some(id));
            } else if random.u8(..4) == 0 {
                assert!(registry.add(|_| Err(io::ErrorKind::OutOfMemory.into())).is_err());
            } else {
                let lowest = (1..).find(|id| !live.contains(id)).unwrap();
                assert_eq!(*registry.add(Ok).unwrap(), lowest);
                live.insert(lowest);
            }
            assert!(registry.iter().eq(&live) && registry.get(id) == live.get(&id) && registry.get(0).is_none());
        }
    }
}
