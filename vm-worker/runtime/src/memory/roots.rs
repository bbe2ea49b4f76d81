//! References that outlive a call: slots outside the heap that the collector updates.
//!
//! A young collection looks only at the slots that were set since the last collection. Only a running thread may set or
//! drop a root, so that no collection is in progress.

use std::ops::Range;

use parking_lot::Mutex;
use vm_heap::{Object, Slot};

use super::interned;
use super::mapping::{CONDITIONAL_ROOTS, STRONG_ROOTS, WEAK_ROOTS};
use crate::{Handle, Thread};

/// A pool notes this many fresh slots, and two for each that it has, before it drops the repeats.
const SPARE_NOTES: usize = 1024;

struct Pool {
    range: Range<usize>,
    used_end: usize,
    free: Vec<u32>,
    fresh: Vec<u32>,
}

static STRONG: Mutex<Pool> = Pool::over(STRONG_ROOTS);
static CONDITIONAL: Mutex<Pool> = Pool::over(CONDITIONAL_ROOTS);
static WEAK: Mutex<Pool> = Pool::over(WEAK_ROOTS);

impl Pool {
    const fn over(range: Range<usize>) -> Mutex<Pool> {
        Mutex::new(Pool { used_end: range.start, range, free: Vec::new(), fresh: Vec::new() })
    }

    fn take(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            assert!(self.used_end < self.range.end, "too many global references");
            self.used_end += size_of::<usize>();
            (self.used_end - size_of::<usize>()) as u32
        })
    }

    /// A loop may set roots for ever and allocate nothing, so the list cannot count on a collection to empty it.
    fn note_fresh(&mut self, address: u32) {
        if self.fresh.len() > SPARE_NOTES + 2 * (self.used_end - self.range.start) / size_of::<usize>() {
            self.fresh.sort_unstable();
            self.fresh.dedup();
        }
        self.fresh.push(address);
    }

    fn occupied(&mut self, young: bool) -> Vec<Slot> {
        let mut addresses = if young {
            std::mem::take(&mut self.fresh)
        } else {
            (self.range.start as u32..self.used_end as u32).step_by(size_of::<usize>()).collect()
        };
        addresses.sort_unstable();
        addresses.dedup();
        addresses.into_iter().map(slot_at).filter(|slot| slot.get().is_some()).collect()
    }
}

#[inline]
pub(crate) fn slot_at(address: u32) -> Slot {
    // SAFETY: the address is a pool's. Pools stay mapped, and a free slot holds null.
    unsafe { Slot::root(address as usize as *const usize) }
}

/// A slot that keeps its object alive, or with `IS_WEAK` is cleared when the object dies.
pub struct RootSlot<const IS_WEAK: bool>(u32);

pub type Root = RootSlot<false>;
pub type WeakRoot = RootSlot<true>;

impl<const IS_WEAK: bool> RootSlot<IS_WEAK> {
    fn pool(&self) -> &'static Mutex<Pool> {
        match IS_WEAK {
            true => &WEAK,
            false if CONDITIONAL_ROOTS.contains(&(self.0 as usize)) => &CONDITIONAL,
            false => &STRONG,
        }
    }

    pub fn empty() -> Self {
        RootSlot(if IS_WEAK { &WEAK } else { &STRONG }.lock().take())
    }

    pub fn new(handle: Handle) -> Self {
        Self::of(handle.object())
    }

    pub fn of(object: Object) -> Self {
        let root = Self::empty();
        root.set(Some(object));
        root
    }

    pub fn set(&self, object: Option<Object>) {
        if object.is_some() {
            self.pool().lock().note_fresh(self.0);
        }
        slot_at(self.0).set(object);
    }

    #[inline]
    pub fn object(&self) -> Option<Object> {
        slot_at(self.0).get()
    }

    pub fn get(&self, thread: &Thread) -> Option<Handle> {
        self.object().map(|object| thread.handle(object))
    }

    pub fn address(&self) -> u32 {
        self.0
    }

    /// The slot's address, which is a JNI global reference.
    pub fn into_address(self) -> usize {
        std::mem::ManuallyDrop::new(self).0 as usize
    }

    /// # Safety
    /// If `address` is in this kind's pool, it came from `into_address` and is taken back only once.
    pub unsafe fn from_address(address: usize) -> Option<Self> {
        Self::is_at(address).then(|| RootSlot(address as u32))
    }

    pub fn is_at(address: usize) -> bool {
        if IS_WEAK { WEAK_ROOTS } else { STRONG_ROOTS }.contains(&address)
    }
}

impl Root {
    /// Strong in a young collection. A full one takes it for weak, unless an owner or a frame vouches for it.
    pub(crate) fn conditional() -> Root {
        RootSlot(CONDITIONAL.lock().take())
    }
}

impl<const IS_WEAK: bool> Drop for RootSlot<IS_WEAK> {
    fn drop(&mut self) {
        slot_at(self.0).set(None);
        self.pool().lock().free.push(self.0);
    }
}

pub(crate) fn strong_slots(young: bool) -> Vec<Slot> {
    let mut slots = STRONG.lock().occupied(young);
    if young {
        slots.extend(CONDITIONAL.lock().occupied(true));
    }
    slots
}

pub(crate) fn conditional_slots() -> Vec<Slot> {
    CONDITIONAL.lock().occupied(false)
}

/// The last step of a collection, after which no slot is fresh.
pub(crate) fn sweep_weak(young: bool, survivor: &dyn Fn(Object) -> Option<Object>) {
    for mut pool in [WEAK.lock(), CONDITIONAL.lock()] {
        for slot in pool.occupied(young) {
            slot.set(slot.get().and_then(survivor));
        }
        pool.fresh.clear();
    }
    STRONG.lock().fresh.clear();
    interned::sweep(young, survivor);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_that_are_set_again_and_again_stay_fresh_in_little_room() {
        let mut pool = Pool::over(STRONG_ROOTS).into_inner();
        let [once, often] = [pool.take(), pool.take()];
        pool.note_fresh(once);
        (0..1_000_000).for_each(|_| pool.note_fresh(often));
        assert!(pool.fresh.len() <= 2 * SPARE_NOTES && pool.fresh.contains(&once) && pool.fresh.contains(&often));
    }
}
