//! Ranks flaky tests over all nights.
//!
//! History reaches back only a few runs. So each run keeps a [`Tally`] for each case, which adds its own verdict to the
//! tally of the run before. Pruning old runs loses nothing.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Report;
use super::history::History;
use crate::store::{Run, Status};

/// A test that broke and was mended has changed twice, and is not flaky for that.
const FEWEST_FLIPS: u32 = 3;

/// Stored as a list, since there is one for each case of each run.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(from = "(u32, u32, u32, bool)", into = "(u32, u32, u32, bool)")]
pub struct Tally {
    runs: u32,
    flaky: u32,
    flips: u32,
    failed_last: bool,
}

#[derive(Serialize)]
pub struct Flakiness<'a> {
    pub name: &'a str,
    /// Those in which it ran.
    pub runs: u32,
    /// The runs in which it both failed and passed.
    pub flaky: u32,
    /// How often it failed in one run and passed in the next, or the reverse.
    pub flips: u32,
}

impl Tally {
    fn add(&mut self, status: Status) {
        if status == Status::Flaky {
            self.flaky += 1;
        } else if status != Status::Skipped {
            self.flips += u32::from(self.runs > self.flaky && self.failed_last != status.is_failure());
            self.failed_last = status.is_failure();
        }
        self.runs += u32::from(status != Status::Skipped);
    }
}

/// For each case, with this run counted.
pub fn tallies(run: &Run, history: &History) -> Vec<Tally> {
    let mut tallies = vec![Tally::default(); run.cases.len()];
    for earlier in history.runs.iter().rev() {
        for (place, tally) in tallies.iter_mut().enumerate() {
            // A run whose runner was killed has no tallies, nor has one from 0.1.0.
            if let Some(stored) = earlier.tallies.get(place).filter(|stored| stored.runs > tally.runs) {
                *tally = *stored;
            } else if let Some(verdict) = earlier.get(place) {
                tally.add(verdict.status);
            }
        }
    }
    for (tally, result) in tallies.iter_mut().zip(run.cases.values()) {
        let has_passed = result.attempts.iter().any(|attempt| attempt.status == Status::Passed);
        let is_mixed = has_passed && result.attempts.iter().any(|attempt| attempt.status.is_failure());
        tally.add(if is_mixed { Status::Flaky } else { result.status });
    }
    tallies
}

impl<'a> Report<'a> {
    /// The least reliable first.
    pub fn flaky_ranking(&self) -> Vec<Flakiness<'a>> {
        let mut ranking = Vec::new();
        for (name, &Tally { runs, flaky, flips, .. }) in self.run.cases.keys().zip(&self.verdicts.tallies) {
            if flaky > 0 || flips >= FEWEST_FLIPS {
                ranking.push(Flakiness { name, runs, flaky, flips });
            }
        }
        ranking.sort_by(|a, b| b.rate().total_cmp(&a.rate()));
        ranking
    }
}

impl Flakiness<'_> {
    /// A failure between two passes makes two flips. One run more keeps a single night from topping the list.
    fn rate(&self) -> f64 {
        (f64::from(self.flaky) + f64::from(self.flips) / 2.0) / f64::from(self.runs + 1)
    }
}

impl fmt::Display for Flakiness<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "flaky in {} of {}", self.flaky, crate::units::count(self.runs as usize, "run"))?;
        if self.flips > 0 {
            write!(f, ", with {} between passing and failing", crate::units::count(self.flips as usize, "flip"))?;
        }
        Ok(())
    }
}

impl From<(u32, u32, u32, bool)> for Tally {
    fn from((runs, flaky, flips, failed_last): (u32, u32, u32, bool)) -> Tally {
        Tally { runs, flaky, flips, failed_last }
    }
}

impl From<Tally> for (u32, u32, u32, bool) {
    fn from(Tally { runs, flaky, flips, failed_last }: Tally) -> Self {
        (runs, flaky, flips, failed_last)
    }
}
