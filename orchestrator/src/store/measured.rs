//! A case's forks, over all its rounds that passed.

use indexmap::IndexMap;
use serde::Serialize;

use super::{CaseResult, Fork, Series, Status};
use crate::bench::Benchmark;
use crate::bench::statistics::{Ratio, Score, mean};

pub struct Measured<'a> {
    pub result: &'a CaseResult,
    pub bench: &'a Benchmark,
    /// At least one.
    pub forks: Vec<&'a Fork>,
}

/// A [`Series`] over all forks.
#[derive(Serialize)]
pub struct Secondary<'a> {
    pub name: &'a str,
    pub unit: &'a str,
    #[serde(flatten)]
    pub score: Score,
    /// Each fork's values.
    #[serde(skip)]
    pub forks: Vec<&'a [f64]>,
}

impl<'a> Measured<'a> {
    /// None unless the case is a benchmark that has run to its end.
    pub fn of(result: &'a CaseResult) -> Option<Measured<'a>> {
        let bench = result.case.test.bench.as_deref()?;
        let passes = result.attempts.iter().filter(|attempt| attempt.status == Status::Passed);
        let forks = passes.flat_map(|attempt| &attempt.bench).flat_map(|scores| &scores.forks);
        let forks: Vec<_> = forks.filter(|fork| fork.is_sound()).collect();
        (!forks.is_empty()).then_some(Measured { result, bench, forks })
    }

    /// Of the iterations, or in the sampling mode of the samples.
    pub fn score(&self) -> Score {
        let samples: Vec<_> = self.forks.iter().flat_map(|fork| &fork.samples).copied().collect();
        if samples.iter().any(|&(_, times)| times > 0) {
            return Score::of_counted(samples);
        }
        Score::of(self.forks.iter().flat_map(|fork| &fork.measurement).copied().collect())
    }

    pub fn threads(&self) -> u32 {
        self.forks[0].threads.unwrap_or(self.bench.threads)
    }

    pub fn secondary(&self) -> Vec<Secondary<'a>> {
        let mut by_name = IndexMap::<&str, Vec<&'a Series>>::new();
        for series in self.forks.iter().flat_map(|fork| &fork.secondary).filter(|series| !series.values.is_empty()) {
            by_name.entry(&series.name).or_default().push(series);
        }
        let combine = |(name, all): (&'a str, Vec<&'a Series>)| {
            let forks: Vec<_> = all.iter().map(|series| series.values.as_slice()).collect();
            let mut score = Score::of(forks.concat());
            if all[0].is_total {
                (score.score, score.error) = (forks.concat().iter().sum(), None);
            }
            Secondary { name, unit: &all[0].unit, score, forks }
        };
        by_name.into_iter().map(combine).collect()
    }

    /// Its time for an operation over that of `baseline`.
    pub fn against(&self, baseline: &Measured) -> Ratio {
        Ratio::of(&self.fork_times(), &baseline.fork_times())
    }

    /// Whether an attempt of one ran on another host than one of the other.
    pub fn spans_hosts(&self, other: &Measured) -> bool {
        let attempts = self.result.attempts.iter().chain(&other.result.attempts);
        let mut hosts = attempts.filter(|attempt| attempt.status == Status::Passed).map(|attempt| &attempt.host);
        hosts.next().is_some_and(|first| hosts.any(|host| host != first))
    }

    fn fork_times(&self) -> Vec<f64> {
        self.forks.iter().map(|fork| self.bench.nanos(mean(&fork.measurement))).collect()
    }
}
