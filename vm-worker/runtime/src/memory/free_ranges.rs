//! Hands out addresses from a region: the smallest freed range that fits, or else fresh ones from the top.
//!
//! No two freed ranges touch, and none touches the top.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub(super) struct FreeRanges {
    /// What lies above everything that is in use.
    fresh: Range<usize>,
    size_at: BTreeMap<usize, usize>,
    /// The same ranges, as their sizes and starts.
    by_size: BTreeSet<(usize, usize)>,
    taken: usize,
}

impl FreeRanges {
    pub const fn new(region: Range<usize>) -> FreeRanges {
        FreeRanges { fresh: region, size_at: BTreeMap::new(), by_size: BTreeSet::new(), taken: 0 }
    }

    pub fn fresh(&self) -> Range<usize> {
        self.fresh.clone()
    }

    pub fn taken_bytes(&self) -> usize {
        self.taken
    }

    pub fn largest_freed(&self) -> usize {
        self.by_size.last().map_or(0, |&(size, _)| size)
    }

    pub fn take(&mut self, size: usize) -> Option<usize> {
        let start = if let Some(&(available, start)) = self.by_size.range((size, 0)..).next() {
            self.remove(start, available);
            if available > size {
                self.insert(start + size, available - size);
            }
            start
        } else if size <= self.fresh.len() {
            self.fresh.start += size;
            self.fresh.start - size
        } else {
            return None;
        };
        self.taken += size;
        Some(start)
    }

    pub fn give_back(&mut self, mut range: Range<usize>) {
        self.taken -= range.len();
        if let Some((&start, &size)) = self.size_at.range(..range.end).next_back() {
            debug_assert!(start + size <= range.start, "{range:x?} is freed twice");
            if start + size == range.start {
                self.remove(start, size);
                range.start = start;
            }
        }
        if let Some(&size) = self.size_at.get(&range.end) {
            self.remove(range.end, size);
            range.end += size;
        }
        if range.end == self.fresh.start {
            self.fresh.start = range.start;
        } else {
            self.insert(range.start, range.len());
        }
    }

    fn insert(&mut self, start: usize, size: usize) {
        self.size_at.insert(start, size);
        self.by_size.insert((size, start));
    }

    fn remove(&mut self, start: usize, size: usize) {
        self.size_at.remove(&start);
        self.by_size.remove(&(size, start));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_fails_only_if_no_gap_fits_it() {
        for seed in 0..50 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut ranges, mut is_taken, mut taken) = (FreeRanges::new(0..1000), [false; 1000], Vec::new());
            for _ in 0..400 {
                let size = random.usize(1..60);
                if random.u8(..3) == 0 && !taken.is_empty() {
                    let range: Range<usize> = taken.swap_remove(random.usize(..taken.len()));
                    is_taken[range.clone()].fill(false);
                    ranges.give_back(range);
                } else if let Some(start) = ranges.take(size) {
                    assert!(!is_taken[start..start + size].contains(&true));
                    is_taken[start..start + size].fill(true);
                    taken.push(start..start + size);
                } else {
                    assert!(is_taken.split(|&it| it).all(|gap| gap.len() < size));
                }
                assert_eq!(ranges.taken_bytes(), taken.iter().map(Range::len).sum());
            }
            for range in taken {
                ranges.give_back(range);
            }
            assert_eq!((ranges.fresh(), ranges.largest_freed()), (0..1000, 0));
        }
    }
}
