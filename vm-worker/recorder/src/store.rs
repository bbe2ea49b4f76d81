//! The events that have left their threads and are not on disk. Beyond its limit the oldest go, and are counted.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::{Condvar, Mutex};

use super::encoding::count_records;
use super::settings::LIMITS;

/// Events are dropped a block at a time, so small additions share one up to this size.
const BLOCK_SIZE: usize = 32 << 10;

static STORE: Mutex<Store> = Mutex::new(Store::EMPTY);
static HAS_GROWN: Condvar = Condvar::new();

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Loss {
    pub bytes: u64,
    pub events: u64,
}

struct Store {
    /// Each holds whole events.
    blocks: VecDeque<Vec<u8>>,
    size: usize,
    /// Since it was last asked for.
    loss: Loss,
    goes_to_disk: bool,
}

impl Store {
    const EMPTY: Store =
        Store { blocks: VecDeque::new(), size: 0, loss: Loss { bytes: 0, events: 0 }, goes_to_disk: false };

    /// The newest block always stays, so that an event may be larger than the limit.
    fn add(&mut self, records: &[u8], limit: usize) {
        match self.blocks.back_mut().filter(|last| last.len() + records.len() <= BLOCK_SIZE) {
            Some(last) => last.extend(records),
            None => self.blocks.push_back(records.into()),
        }
        self.size += records.len();
        while self.size > limit
            && self.blocks.len() > 1
            && let Some(oldest) = self.blocks.pop_front()
        {
            self.size -= oldest.len();
            self.loss.bytes += oldest.len() as u64;
            self.loss.events += count_records(&oldest);
        }
    }

    fn is_worth_writing(&self) -> bool {
        self.goes_to_disk && self.size >= LIMITS.global_buffer.load(Relaxed).min(LIMITS.memory.load(Relaxed) / 4)
    }
}

pub(super) fn add(records: &[u8]) {
    if !records.is_empty() {
        let mut store = STORE.lock();
        store.add(records, LIMITS.memory.load(Relaxed));
        if store.is_worth_writing() {
            HAS_GROWN.notify_one();
        }
    }
}

pub(super) fn take() -> VecDeque<Vec<u8>> {
    let mut store = STORE.lock();
    store.size = 0;
    std::mem::take(&mut store.blocks)
}

pub(super) fn count_loss(bytes: u64, events: u64) {
    let loss = &mut STORE.lock().loss;
    *loss = Loss { bytes: loss.bytes + bytes, events: loss.events + events };
}

pub(super) fn take_loss() -> Loss {
    std::mem::take(&mut STORE.lock().loss)
}

pub(super) fn set_goes_to_disk(goes_to_disk: bool) {
    STORE.lock().goes_to_disk = goes_to_disk;
}

/// Whether writing to disk has fallen behind.
pub(super) fn is_filling_up() -> bool {
    let store = STORE.lock();
    store.goes_to_disk && store.size > LIMITS.memory.load(Relaxed) / 2
}

pub(super) fn wait_until_worth_writing() {
    HAS_GROWN.wait_while(&mut STORE.lock(), |store| !store.is_worth_writing());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encoding::put_record;

    #[test]
    fn stays_within_its_limit_and_accounts_for_every_event() {
        const LIMIT: usize = 200_000;
        let (mut random, mut store, mut added) = (fastrand::Rng::with_seed(2), Store::EMPTY, Loss::default());
        for _ in 0..2_000 {
            let (mut records, count) = (Vec::new(), random.u64(1..40));
            (0..count).for_each(|_| put_record(&mut records, &vec![random.u8(..); random.usize(1..400)]));
            store.add(&records, LIMIT);
            added = Loss { bytes: added.bytes + records.len() as u64, events: added.events + count };
            assert!(store.size <= LIMIT);
        }
        let kept: u64 = store.blocks.iter().map(|block| count_records(block)).sum();
        assert!(store.size > LIMIT - BLOCK_SIZE);
        assert_eq!(Loss { bytes: store.loss.bytes + store.size as u64, events: store.loss.events + kept }, added);
    }
}
