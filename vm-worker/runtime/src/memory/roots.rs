//! References that outlive a call: slots outside the heap that the collector updates.
//!
//! A young collection looks only at the slots that were set since the last collection. Only a running thread may set or
//! drop a root, so that no collection is in progress.

use std::ops::Range;

use parking_lot::Mutex;
use vm_heap::{Object, Slot};

use super::mapping::{CONDITIONAL_ROOTS, STRONG_ROOTS, WEAK_ROOTS};

/// A pool notes this many fresh slots, and two for each that it has, before it drops the repeats.
const SPARE_NOTES: usize = 1024;

static POOLS: Pools = Pools {
    strong: Pool::over(STRONG_ROOTS),
    conditional: Pool::over(CONDITIONAL_ROOTS),
    weak: Pool::over(WEAK_ROOTS),
};

/// No two of these locks are held at once.
struct Pools {
    strong: Mutex<Pool>,
    conditional: Mutex<Pool>,
    weak: Mutex<Pool>,
}

/// Of a slot that a pool has handed out. Only a pool makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RootAddress(u32);

impl RootAddress {
    #[inline]
    pub fn slot(self) -> Slot {
        // SAFETY: the address is a pool's. Pools stay mapped, and a free slot holds null.
        unsafe { Slot::root(self.0 as usize as *const usize) }
    }
}

struct Pool {
    range: Range<usize>,
    used_end: usize,
    free: Vec<RootAddress>,
    fresh: Vec<RootAddress>,
}

impl Pool {
    const fn over(range: Range<usize>) -> Mutex<Pool> {
        Mutex::new(Pool { used_end: range.start, range, free: Vec::new(), fresh: Vec::new() })
    }

    fn take(&mut self) -> RootAddress {
        self.free.pop().unwrap_or_else(|| {
            assert!(self.used_end < self.range.end, "too many global references");
            self.used_end += size_of::<usize>();
            RootAddress((self.used_end - size_of::<usize>()) as u32)
        })
    }

    /// A loop may set roots for ever and allocate nothing, so the list cannot count on a collection to empty it.
    fn note_fresh(&mut self, address: RootAddress) {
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
            (self.range.start as u32..self.used_end as u32).step_by(size_of::<usize>()).map(RootAddress).collect()
        };
        addresses.sort_unstable();
        addresses.dedup();
        addresses.into_iter().map(RootAddress::slot).filter(|slot| slot.get().is_some()).collect()
    }
}

/// A slot that keeps its object alive, or with `IS_WEAK` is cleared when the object dies.
pub struct RootSlot<const IS_WEAK: bool>(RootAddress);

pub type Root = RootSlot<false>;
pub type WeakRoot = RootSlot<true>;

impl<const IS_WEAK: bool> RootSlot<IS_WEAK> {
    fn own_pool(&self) -> &'static Mutex<Pool> {
        match IS_WEAK {
            true => &POOLS.weak,
            false if CONDITIONAL_ROOTS.contains(&(self.address() as usize)) => &POOLS.conditional,
            false => &POOLS.strong,
        }
    }

    pub fn empty() -> Self {
        RootSlot(if IS_WEAK { &POOLS.weak } else { &POOLS.strong }.lock().take())
    }

    pub fn of(object: Object) -> Self {
        let root = Self::empty();
        root.set(Some(object));
        root
    }

    pub fn set(&self, object: Option<Object>) {
        if object.is_some() {
            self.own_pool().lock().note_fresh(self.0);
        }
        self.0.slot().set(object);
    }

    #[inline]
    pub fn object(&self) -> Option<Object> {
        self.0.slot().get()
    }

    /// For compiled code, which loads from the slot.
    pub fn address(&self) -> u32 {
        self.0.0
    }

    /// For a collection, which visits the slot without owning it.
    pub(crate) fn place(&self) -> RootAddress {
        self.0
    }

    /// The slot's address, which is a JNI global reference.
    pub fn into_address(self) -> usize {
        std::mem::ManuallyDrop::new(self).address() as usize
    }

    /// # Safety
    /// If `address` is in this kind's pool, it came from `into_address` and is taken back only once.
    pub unsafe fn from_address(address: usize) -> Option<Self> {
        Self::is_at(address).then(|| RootSlot(RootAddress(address as u32)))
    }

    pub fn is_at(address: usize) -> bool {
        if IS_WEAK { WEAK_ROOTS } else { STRONG_ROOTS }.contains(&address)
    }
}

impl Root {
    /// Strong in a young collection. A full one takes it for weak, unless an owner or a frame vouches for it.
    pub(crate) fn conditional() -> Root {
        RootSlot(POOLS.conditional.lock().take())
    }
}

impl<const IS_WEAK: bool> Drop for RootSlot<IS_WEAK> {
    fn drop(&mut self) {
        self.0.slot().set(None);
        self.own_pool().lock().free.push(self.0);
    }
}

pub(crate) fn strong_slots(young: bool) -> Vec<Slot> {
    let mut slots = POOLS.strong.lock().occupied(young);
    if young {
        slots.extend(POOLS.conditional.lock().occupied(true));
    }
    slots
}

pub(crate) fn conditional_slots() -> Vec<Slot> {
    POOLS.conditional.lock().occupied(false)
}

/// The last step of a collection, after which no slot is fresh.
pub(crate) fn sweep_weak(young: bool, survivor: &dyn Fn(Object) -> Option<Object>) {
    for pool in [&POOLS.weak, &POOLS.conditional] {
        let mut pool = pool.lock();
        for slot in pool.occupied(young) {
            slot.set(slot.get().and_then(survivor));
        }
        pool.fresh.clear();
    }
    POOLS.strong.lock().fresh.clear();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_that_are_set_again_and_again_stay_fresh_in_little_room() {
        let mut pool = Pool::over(STRONG_ROOTS).into_inner();
        let [once, often] = [pool.take(), pool.take()];
        pool.note_fresh(once);
        for _ in 0..1_000_000 {
            pool.note_fresh(often);
        }
        assert!(pool.fresh.len() <= 2 * SPARE_NOTES && pool.fresh.contains(&once) && pool.fresh.contains(&often));
    }
}
