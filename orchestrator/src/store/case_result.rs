//! A case with its attempts, and the verdict that they add up to.

use std::fmt;

use serde::Serialize;

use super::{Attempt, Status, Stop};
use crate::plan::{Case, Settings};

pub struct CaseResult {
    pub case: Case,
    /// Why the plan skips it.
    pub skip: Option<String>,
    /// By round, then retry.
    pub attempts: Vec<Attempt>,
    /// Whether any attempt began, even one that was cut off.
    pub started: bool,
    /// Whether it has had every attempt that the run asks for.
    pub finished: bool,
    /// `skipped` if it has no attempt.
    pub status: Status,
    pub reason: Option<String>,
    /// Whether it is a benchmark whose attempts passed, and which fails for being too slow beside another.
    pub exceeds_bound: bool,
}

/// The share of attempts that failed, with Wilson's 95% interval.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct FailureRate {
    pub failures: usize,
    pub attempts: usize,
    pub rate: f64,
    pub low: f64,
    pub high: f64,
}

impl CaseResult {
    /// The sum over all of its attempts. None if none of them counted any.
    pub fn outcomes(&self) -> Option<super::Outcomes> {
        super::Outcomes::sum(self.attempts.iter().filter_map(|attempt| attempt.outcomes.as_deref()))
    }

    /// False if the run ended before the case had any verdict.
    pub fn was_reached(&self) -> bool {
        self.skip.is_some() || !self.attempts.is_empty()
    }

    pub fn rounds(&self) -> impl Iterator<Item = &[Attempt]> {
        self.attempts.chunk_by(|a, b| a.turn.round == b.turn.round)
    }

    /// The last failure of the first round that no retry passed.
    fn lasting_failure(&self) -> Option<&Attempt> {
        let failed_round = self.rounds().find(|round| round.last().is_some_and(Attempt::leaves_round_failed))?;
        failed_round.iter().rfind(|attempt| attempt.status.is_failure())
    }

    /// The attempt that explains the verdict: the end of the first round that failed, or else the first failure, or else
    /// the first pass.
    pub fn telling_attempt(&self) -> Option<&Attempt> {
        let with = |wanted: fn(Status) -> bool| self.attempts.iter().find(move |attempt| wanted(attempt.status));
        self.lasting_failure()
            .or(with(Status::is_failure).filter(|_| !self.exceeds_bound))
            .or(with(|status| status == Status::Passed))
            .or(self.attempts.first())
    }

    /// Whether it has failed only in rounds that have a retry left.
    pub fn awaits_retry(&self, settings: &Settings) -> bool {
        let mut failures = self.rounds().filter_map(<[_]>::last).filter(|last| last.status.is_failure()).peekable();
        failures.peek().is_some() && failures.all(|last| !last.settles_round(settings))
    }

    /// What failures of one cause share.
    pub fn signature(&self) -> Option<&str> {
        if self.exceeds_bound {
            Some("a benchmark exceeds its bound")
        } else {
            self.telling_attempt()?.signature.as_deref()
        }
    }

    /// None unless it ran more than once.
    pub fn failure_rate(&self) -> Option<FailureRate> {
        let attempts = self.attempts.iter().filter(|attempt| attempt.status != Status::Skipped).count();
        let failures = self.attempts.iter().filter(|attempt| attempt.status.is_failure()).count();
        (attempts > 1).then(|| FailureRate::new(failures, attempts))
    }

    /// The host that all its failures were on, if it never passed there and did pass on another.
    pub fn failing_host(&self) -> Option<&str> {
        let hosts = |wanted: fn(Status) -> bool| {
            self.attempts.iter().filter(move |attempt| wanted(attempt.status)).map(|attempt| attempt.host.as_str())
        };
        let passes = || hosts(|status| status == Status::Passed);
        let host = hosts(Status::is_failure).next().filter(|_| passes().next().is_some())?;
        (hosts(Status::is_failure).all(|other| other == host) && passes().all(|other| other != host)).then_some(host)
    }

    pub(super) fn conclude(&mut self, settings: &Settings, stop: Option<&Stop>) {
        self.attempts.sort_by_key(|attempt| (attempt.turn.round, attempt.turn.retry));
        self.attempts.shrink_to_fit();
        let settled = self.rounds().filter_map(<[_]>::last).filter(|last| last.settles_round(settings)).count();
        let ended_as_asked = settings.until_fail && matches!(stop, Some(Stop::Failure | Stop::Budget));
        let finished = self.skip.is_some()
            || self.case.test.origin.is_some()
            || self.attempts.iter().any(Attempt::is_conclusive)
            || settled >= if ended_as_asked { 1 } else { settings.rounds() as usize };
        let not_run = || format!("not run: {}", stop.map_or("the run has not finished", Stop::describe));
        (self.status, self.reason) = match self.telling_attempt() {
            None => (Status::Skipped, Some(self.skip.clone().unwrap_or_else(not_run))),
            Some(attempt) if attempt.status.is_failure() && self.lasting_failure().is_none() => {
                (Status::Flaky, attempt.reason.clone())
            }
            Some(attempt) => (attempt.status, attempt.reason.clone()),
        };
        if let Some((reason, host)) = self.reason.as_ref().zip(self.failing_host()) {
            self.reason = Some(format!("{reason}\nIt failed only on the host {host}, and passed elsewhere."));
        }
        self.finished = finished;
    }
}

impl FailureRate {
    fn new(failures: usize, attempts: usize) -> FailureRate {
        const Z: f64 = 1.959_964;
        let (rate, n) = (failures as f64 / attempts as f64, attempts as f64);
        let centre = rate + Z * Z / (2.0 * n);
        let spread = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
        let [low, high] = [centre - spread, centre + spread].map(|bound| bound / (1.0 + Z * Z / n));
        FailureRate { failures, attempts, rate, low: low.clamp(0.0, rate), high: high.clamp(rate, 1.0) }
    }
}

impl fmt::Display for FailureRate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let FailureRate { failures, attempts, rate, low, high } = *self;
        let [rate, low, high] = [rate, low, high].map(|share| share * 100.0);
        write!(f, "{failures} of {attempts} attempts failed, {rate:.1}% (95% interval {low:.1}% to {high:.1}%)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_wilsons() {
        for (failures, attempts, expected) in [(0, 10, [0, 278]), (3, 20, [52, 360]), (10, 10, [722, 1000])] {
            let FailureRate { low, high, .. } = FailureRate::new(failures, attempts);
            assert_eq!([low, high].map(|bound| (bound * 1000.0).round() as u32), expected);
        }
    }
}
