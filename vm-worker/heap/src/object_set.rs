//! The objects that a walk outside a collection has seen. It must fit beside a full heap, so it has a bit for each.

use std::collections::BTreeMap;

use crate::layout::ALIGNMENT;

/// A table covers this much of the address space, and is made when an object there is first seen.
const REGION_SIZE: usize = 4 << 20;
const WORD_BITS: usize = u64::BITS as usize;
const TABLE_WORDS: usize = REGION_SIZE / ALIGNMENT / WORD_BITS;

#[derive(Default)]
pub struct ObjectSet {
    tables: BTreeMap<usize, Vec<u64>>,
}

impl ObjectSet {
    /// Says whether the object at this address is new to the set.
    pub fn insert(&mut self, address: usize) -> bool {
        let table = self.tables.entry(address / REGION_SIZE).or_insert_with(|| vec![0; TABLE_WORDS]);
        let index = address % REGION_SIZE / ALIGNMENT;
        let (word, bit) = (&mut table[index / WORD_BITS], 1 << (index % WORD_BITS));
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }
}
