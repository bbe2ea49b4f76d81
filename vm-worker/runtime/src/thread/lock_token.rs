//! Lock tokens: the 22 bits by which a lock word names its owner.
//!
//! A platform thread's token follows from its id. A virtual thread borrows its carrier's spare token, and takes it
//! along only if it unmounts while it may hold a monitor. So any number of virtual threads can be parked.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

const SHIFT: u32 = 10;
pub(super) const TOKEN_MASK: u32 = u32::MAX << SHIFT;
/// Carriers have the numbers below this, and virtual threads the rest.
pub(super) const MAX_CARRIERS: u32 = 1 << 19;
const VIRTUAL_TOKENS: u32 = (1 << (u32::BITS - SHIFT)) - MAX_CARRIERS;

static POOL: Mutex<Pool> = Mutex::new(Pool::new());
/// Mirrors [`Pool::has_surplus`], so that a yield takes no lock.
static HAS_SURPLUS: AtomicBool = AtomicBool::new(true);

pub(super) fn of_carrier(id: u32) -> u32 {
    id << SHIFT
}

/// The id of the platform thread whose token it is.
pub(super) fn carrier_id(token: u32) -> Option<u32> {
    Some(token >> SHIFT).filter(|&number| number < MAX_CARRIERS)
}

struct Pool {
    made: u32,
    free: Vec<u32>,
}

impl Pool {
    const fn new() -> Pool {
        Pool { made: 0, free: Vec::new() }
    }

    fn take(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            assert!(self.made < VIRTUAL_TOKENS, "a token is left for each carrier");
            self.made += 1;
            (MAX_CARRIERS + self.made - 1) << SHIFT
        })
    }

    /// Each carrier may be giving its spare away just now, and may then need a new one.
    fn has_surplus(&self) -> bool {
        VIRTUAL_TOKENS - self.made + self.free.len() as u32 > 2 * MAX_CARRIERS
    }
}

fn change_pool<R>(change: impl FnOnce(&mut Pool) -> R) -> R {
    let mut pool = POOL.lock();
    let result = change(&mut pool);
    if pool.has_surplus() != HAS_SURPLUS.load(Relaxed) {
        HAS_SURPLUS.store(pool.has_surplus(), Relaxed);
    }
    result
}

/// A token that no lock word holds. It goes back to the pool when it is dropped.
pub(crate) struct FreeToken(u32);

impl FreeToken {
    pub fn new() -> FreeToken {
        FreeToken(change_pool(Pool::take))
    }

    /// Whether an unmounting thread may take its token along. An abandoned one never gives it back.
    pub fn can_be_kept() -> bool {
        HAS_SURPLUS.load(Relaxed)
    }

    pub fn put_to_use(self) -> u32 {
        std::mem::ManuallyDrop::new(self).0
    }

    /// The token came from [`FreeToken::put_to_use`], and its thread holds no monitor.
    pub fn reclaim(token: u32) -> FreeToken {
        FreeToken(token)
    }
}

impl Drop for FreeToken {
    fn drop(&mut self) {
        change_pool(|pool| pool.free.push(self.0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_are_distinct_and_run_short_while_every_carrier_can_still_get_one() {
        let mut pool = Pool::new();
        let mut last = of_carrier(MAX_CARRIERS - 1);
        let mut take = |pool: &mut Pool| {
            let token = pool.take();
            assert!(token > last && token & !TOKEN_MASK == 0 && carrier_id(token).is_none());
            last = token;
        };
        while pool.has_surplus() {
            take(&mut pool);
        }
        for _ in 0..2 * MAX_CARRIERS {
            take(&mut pool);
        }
        assert_eq!(last, TOKEN_MASK);
        pool.free.push(last);
        assert_eq!(pool.take(), last);
    }
}
