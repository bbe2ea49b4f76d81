//! A 64-bit word below 2 GiB that compiled code names by its address. It starts as zero, and is reused once dropped.

use std::ops::Deref;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::Meta;

static SPARE: Mutex<Vec<Meta<AtomicU64>>> = Mutex::new(Vec::new());

pub(crate) struct Word(Meta<AtomicU64>);

impl Word {
    pub fn new() -> Word {
        let word = SPARE.lock().pop().unwrap_or_else(|| Meta::new(AtomicU64::new(0)));
        word.store(0, Relaxed);
        Word(word)
    }

    pub fn address(&self) -> u32 {
        self.0.address()
    }
}

impl Deref for Word {
    type Target = AtomicU64;

    fn deref(&self) -> &AtomicU64 {
        &self.0
    }
}

impl Drop for Word {
    fn drop(&mut self) {
        SPARE.lock().push(self.0);
    }
}
