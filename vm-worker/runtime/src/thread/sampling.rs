//! The countdown by which level 4 code picks the allocations that it reports.

use std::cell::Cell;
use std::sync::LazyLock;

use crate::process;

/// `Some` with `sampleobjectallocations`. It is first read when something is compiled, so never in a template.
pub(crate) static INTERVAL: LazyLock<Option<u32>> = LazyLock::new(|| process::options().recorder.allocation_interval);

/// A thread's own.
#[derive(Default)]
pub(crate) struct Sampling {
    /// For instances and for arrays: how many more level 4 allocations pass unsampled. Compiled code counts them down,
    /// and calls the runtime below zero.
    pub(crate) countdowns: [Cell<i32>; 2],
    /// How many follow the next sample in its interval. `None` before the first is chosen.
    rests: [Cell<Option<u32>>; 2],
}

impl Sampling {
    /// Takes one allocation from each `interval`, at random: a fixed stride would miss the sites that alternate with it.
    fn settle(&self, is_array: bool, interval: u32, mut random: impl FnMut() -> u64) -> bool {
        let (countdown, rest) = (&self.countdowns[usize::from(is_array)], &self.rests[usize::from(is_array)]);
        let mut choose = || {
            let before = (random() % u64::from(interval)) as u32;
            rest.replace(Some(interval - 1 - before)).unwrap_or(0) as i32 + before as i32
        };
        if rest.get().is_none() {
            countdown.set(choose() - 1);
        }
        let is_due = countdown.get() < 0;
        if is_due {
            countdown.set(choose());
        }
        is_due
    }

    /// Does for an allocation that level 4 code leaves to the runtime what it does itself for the others.
    pub fn count_down(&self, is_array: bool) {
        self.countdowns[usize::from(is_array)].update(|left| left - 1);
    }

    /// Whether the allocation that compiled code is about to ask for is to be sampled.
    #[inline]
    pub fn take_sample(&self, is_array: bool, random: impl FnMut() -> u64) -> bool {
        self.countdowns[usize::from(is_array)].get() < 0
            && INTERVAL.is_some_and(|interval| self.settle(is_array, interval, random))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_one_allocation_from_each_interval_and_favours_no_place() {
        let mut random = fastrand::Rng::with_seed(3);
        for interval in [1, 2, 7, 50] {
            let (sampling, mut hits) = (Sampling::default(), vec![0; interval as usize]);
            for _ in 0..400 * interval {
                let mut allocate = |_: &usize| {
                    sampling.countdowns[0].update(|left| left - 1);
                    sampling.countdowns[0].get() < 0 && sampling.settle(false, interval, || random.u64(..))
                };
                let sampled: Vec<usize> = (0..hits.len()).filter(&mut allocate).collect();
                assert_eq!(sampled.len(), 1);
                hits[sampled[0]] += 1;
            }
            assert!(hits.iter().all(|count| (320..480).contains(count)), "{hits:?}");
        }
    }
}
