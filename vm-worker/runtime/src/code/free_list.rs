//! Hands out ranges of addresses, the lowest that fits first.

use std::collections::BTreeMap;
use std::ops::Range;

pub(super) struct FreeList {
    /// Each free range's start, with its size. No two touch.
    ranges: BTreeMap<usize, usize>,
}

impl FreeList {
    pub fn new(range: &Range<usize>) -> FreeList {
        FreeList { ranges: (!range.is_empty()).then_some((range.start, range.len())).into_iter().collect() }
    }

    pub fn free_bytes(&self) -> usize {
        self.ranges.values().sum()
    }

    pub fn take(&mut self, size: usize) -> Option<usize> {
        let (&start, &available) = self.ranges.iter().find(|&(_, &available)| available >= size)?;
        self.ranges.remove(&start);
        if available > size {
            self.ranges.insert(start + size, available - size);
        }
        Some(start)
    }

    pub fn give_back(&mut self, start: usize, size: usize) {
        let size = size + self.ranges.remove(&(start + size)).unwrap_or(0);
        match self.ranges.range_mut(..start).next_back() {
            Some((&before, length)) if before + *length == start => *length += size,
            _ => drop(self.ranges.insert(start, size)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::FreeList;

    #[test]
    fn ranges_never_overlap_and_merge_again() {
        for seed in 0..50 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut list = FreeList::new(&(1000..2000));
            let mut taken: Vec<(usize, usize)> = Vec::new();
            for _ in 0..300 {
                let size = random.usize(1..60);
                if random.bool() && !taken.is_empty() {
                    let (start, size) = taken.swap_remove(random.usize(..taken.len()));
                    list.give_back(start, size);
                } else if let Some(start) = list.take(size) {
                    assert!(start >= 1000 && start + size <= 2000);
                    assert!(taken.iter().all(|&(other, length)| start + size <= other || other + length <= start));
                    taken.push((start, size));
                }
                assert_eq!(list.free_bytes() + taken.iter().map(|(_, size)| size).sum::<usize>(), 1000);
            }
            for (start, size) in taken {
                list.give_back(start, size);
            }
            assert_eq!(list.take(1000), Some(1000));
        }
    }
}
