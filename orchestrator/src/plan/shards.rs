//! Deals cases out to shards.
//!
//! The deal depends only on the cases' names and on the times in one run's results, with whole numbers throughout. So
//! every host deals alike, and each case goes to exactly one shard.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::path::Path;

use super::PlanError;
use super::timings;
use crate::error::Result;
use crate::files::RESULTS_FILE;

/// How long each case took in an earlier run, in milliseconds.
#[derive(Default)]
pub struct Durations(HashMap<String, u64>);

impl Durations {
    pub fn read(run: &Path) -> Result<Durations> {
        let rows = timings::read(run).map_err(|cause| PlanError::Durations { file: run.join(RESULTS_FILE), cause })?;
        let timed = rows.into_iter().filter(|row| row.finished || row.duration_ms > 0.0);
        Ok(Durations(timed.map(|row| (row.name, row.duration_ms as u32 as u64)).collect()))
    }

    /// At least 1 each. A case without a time is taken to be like the mean of those that ran.
    fn weights(&self, names: &[String]) -> Vec<u64> {
        let known: Vec<u64> =
            names.iter().filter_map(|name| self.0.get(name)).copied().filter(|&time| time > 0).collect();
        let mean = known.iter().sum::<u64>().checked_div(known.len() as u64).unwrap_or(0);
        names.iter().map(|name| self.0.get(name).map_or(mean, |&time| time).max(1)).collect()
    }

    pub fn knows_any(&self, names: &[String]) -> bool {
        names.iter().any(|name| self.0.contains_key(name))
    }
}

/// The shard, from 0, of each of the sorted `names`. The longest case goes first, each to the shard with the least work.
/// Without durations that is one for each shard in turn. Either way, only the last shards can be empty.
pub fn deal(names: &[String], shards: usize, durations: &Durations) -> Vec<usize> {
    let weights = durations.weights(names);
    let mut longest_first: Vec<usize> = (0..names.len()).collect();
    longest_first.sort_by_key(|&case| Reverse(weights[case]));
    let mut loads: BinaryHeap<_> = (0..shards.min(names.len())).map(|shard| Reverse((0, shard))).collect();
    let mut dealt = vec![0; names.len()];
    for case in longest_first {
        let mut lightest = loads.peek_mut().expect("there is a shard, since there is a case");
        let Reverse((load, shard)) = &mut *lightest;
        (*load, dealt[case]) = (*load + weights[case], *shard);
    }
    dealt
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_differ_by_no_more_than_their_shortest_case() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let names: Vec<_> = (0..random.usize(..40)).map(|case| format!("{case:02}")).collect();
            let shards = random.usize(1..8);
            assert!(deal(&names, shards, &Durations::default()).into_iter().eq((0..names.len()).map(|at| at % shards)));

            let times = names.iter().skip(2).map(|name| (name.clone(), random.u64(..100).pow(3)));
            let durations = Durations(times.collect());
            let mut hands = vec![Vec::new(); shards];
            for (shard, weight) in deal(&names, shards, &durations).into_iter().zip(durations.weights(&names)) {
                hands[shard].push(weight);
            }
            let lightest = hands.iter().map(|hand| hand.iter().sum::<u64>()).min().unwrap();
            for (shard, hand) in hands.iter().enumerate() {
                assert_eq!(hand.is_empty(), shard >= names.len(), "seed {seed}");
                assert!(hand.iter().sum::<u64>() - hand.iter().min().unwrap_or(&0) <= lightest, "seed {seed}");
            }
        }
    }
}
