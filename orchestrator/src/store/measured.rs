//! A case's forks, over all its rounds that passed.

use super::{CaseResult, Fork, Status};
use crate::bench::Benchmark;
use crate::bench::statistics::{Ratio, Score, mean};

pub struct Measured<'a> {
    pub result: &'a CaseResult,
    pub bench: &'a Benchmark,
    /// At least one.
    pub forks: Vec<&'a Fork>,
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

    pub fn score(&self) -> Score {
        Score::of(self.forks.iter().flat_map(|fork| &fork.measurement).copied().collect())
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
