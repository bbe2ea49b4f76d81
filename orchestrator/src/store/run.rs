//! A run as its journal tells it: each case with its attempts, and the verdict that they add up to.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Attempt, Entry, Header, Journal, Sitting, Status, Stop, Turn};
use crate::catalog::Test;
use crate::error::{Error, Result, did_you_mean};
use crate::plan::{Case, Cell, Settings, Shard};

pub struct Run {
    pub folder: PathBuf,
    pub header: Header,
    pub sittings: Vec<Sitting>,
    /// By name, in the order of the plan.
    pub cases: IndexMap<String, CaseResult>,
    /// The attempts that the latest sitting has started and not finished, with their starts.
    pub running: HashMap<Turn, u64>,
    pub damaged_lines: usize,
    /// How long the journal was when it was read.
    pub journal_bytes: u64,
}

pub struct CaseResult {
    pub case: Case,
    /// Why the plan skips it.
    pub skip: Option<String>,
    /// By round, then retry.
    pub attempts: Vec<Attempt>,
    /// Whether it has had every attempt that the run asks for.
    pub finished: bool,
    /// `skipped` if it has no attempt.
    pub status: Status,
    pub reason: Option<String>,
    /// Whether it is a benchmark whose attempts passed, and which fails for being too slow beside another.
    pub exceeds_bound: bool,
}

/// How many cases have each status. Those that were never reached are `not_run`, and not `skipped`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    #[serde(flatten)]
    pub by_status: IndexMap<Status, usize>,
    pub not_run: usize,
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

impl Run {
    /// Reads a run folder, finished or not.
    pub fn load(folder: &Path) -> Result<Run> {
        Run::load_if_begun(folder)?.ok_or_else(|| {
            Error::Usage(format!(
                "{} is not a run folder: it has no readable {}",
                folder.display(),
                super::JOURNAL_FILE
            ))
        })
    }

    /// None if there is no journal, or if its header never got written.
    pub fn load_if_begun(folder: &Path) -> Result<Option<Run>> {
        let (mut replay, journal_bytes) = (None, Journal::length(folder));
        let damaged_lines = Journal::read(folder, |entry| match (&mut replay, entry) {
            (None, Entry::Run(header)) => replay = Some(Replay::new(folder, *header)),
            (Some(replay), entry) => replay.apply(entry),
            (None, _) => {}
        })?;
        Ok(replay.map(|replay| Run { damaged_lines, journal_bytes, ..replay.finish() }))
    }

    /// Why the latest sitting ended. None if it has not, or if the runner was killed.
    pub fn stop(&self) -> Option<&Stop> {
        Some(&self.sittings.last()?.end.as_ref()?.cause)
    }

    pub fn is_complete(&self) -> bool {
        let shard = self.header.settings.selection.shard;
        let planned = shard.map_or(self.header.whole.count, |shard| shard.size(self.header.whole.count));
        self.cases.len() >= planned && self.cases.values().all(|case| case.finished)
    }

    /// The shards that a merged run should hold and does not. An empty shard is not missed.
    pub fn missing_shards(&self) -> Vec<Shard> {
        let mut selections = IndexMap::<_, Vec<Shard>>::new();
        // `--resume` may have run what was missing.
        for part in self.header.parts.iter().filter(|_| self.cases.len() < self.header.whole.count) {
            let Some(own @ Shard { count, .. }) = part.shard else { continue };
            let all = || (1..=count.min(part.whole.count)).map(|index| Shard { index, count }).collect();
            selections.entry(part.selection()).or_insert_with(all).retain(|&shard| shard != own);
        }
        selections.into_values().flatten().collect()
    }

    /// Why the run is not complete.
    pub fn gap(&self) -> Option<String> {
        let missing: Vec<_> = self.missing_shards().iter().map(Shard::to_string).collect();
        match (&missing[..], self.stop()) {
            _ if self.is_complete() => None,
            ([one], _) => Some(format!("shard {one} is missing")),
            ([_, ..], _) => Some(format!("shards {} are missing", missing.join(", "))),
            (_, None) => Some("the run has not finished".to_owned()),
            (_, Some(Stop::Done)) => Some("results are missing from its journal".to_owned()),
            (_, Some(stop)) => Some(stop.describe().to_owned()),
        }
    }

    /// Whether it is incomplete for a reason that nobody asked for, as `--budget` and `--fail-fast` do.
    pub fn has_lost_results(&self) -> bool {
        let stopped_as_asked = matches!(self.stop(), Some(Stop::Budget | Stop::Failure));
        !self.is_complete() && (!stopped_as_asked || !self.missing_shards().is_empty())
    }

    pub fn has_failures(&self) -> bool {
        self.cases.values().any(|case| case.status.is_failure())
    }

    pub fn counts(&self) -> Counts {
        let mut counts = Counts { by_status: Status::ALL.into_iter().map(|status| (status, 0)).collect(), not_run: 0 };
        for case in self.cases.values() {
            *if case.was_reached() { &mut counts.by_status[&case.status] } else { &mut counts.not_run } += 1;
        }
        counts
    }

    /// The time that runners have spent on it, of the sittings that ended.
    pub fn duration_ms(&self) -> u64 {
        let length = |sitting: &Sitting| Some(sitting.end.as_ref()?.at_ms.saturating_sub(sitting.started_ms));
        self.sittings.iter().filter_map(length).sum()
    }

    /// The one case that has this name, with or without its cell, or this id.
    pub fn find(&self, name: &str) -> Result<&CaseResult> {
        let is_named = |result: &&CaseResult| result.case.test.name == name || result.case.test.id == name;
        let found: Vec<_> = match self.cases.get(name) {
            Some(exact) => vec![exact],
            None => self.cases.values().filter(is_named).collect(),
        };
        match found[..] {
            [only] => Ok(only),
            [] => {
                let names = self.cases.values().flat_map(|result| [result.case.name.as_str(), &result.case.test.id]);
                let advice = did_you_mean(name, names);
                Err(Error::Usage(format!("{} has no test `{name}`{advice}", self.folder.display())))
            }
            _ => {
                let names: Vec<_> = found.iter().take(10).map(|result| result.case.name.as_str()).collect();
                Err(Error::Usage(format!(
                    "`{name}` names {} tests; choose one:\n  {}",
                    found.len(),
                    names.join("\n  ")
                )))
            }
        }
    }
}

impl CaseResult {
    /// False if the run ended before the case had any verdict.
    pub fn was_reached(&self) -> bool {
        self.skip.is_some() || !self.attempts.is_empty()
    }

    pub fn rounds(&self) -> impl Iterator<Item = &[Attempt]> {
        self.attempts.chunk_by(|a, b| a.turn.round == b.turn.round)
    }

    /// The attempt that explains the verdict: the end of the first round that failed, or else the first failure, or else
    /// the first pass.
    pub fn telling_attempt(&self) -> Option<&Attempt> {
        let with = |wanted: fn(Status) -> bool| self.attempts.iter().find(move |attempt| wanted(attempt.status));
        let lasting_failure = self.rounds().filter_map(<[_]>::last).find(|last| last.status.is_failure());
        lasting_failure
            .or(with(Status::is_failure).filter(|_| !self.exceeds_bound))
            .or(with(|status| status == Status::Passed))
            .or(self.attempts.first())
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

    fn conclude(&mut self, settings: &Settings, stop: Option<&Stop>) {
        self.attempts.sort_by_key(|attempt| (attempt.turn.round, attempt.turn.retry));
        self.attempts.shrink_to_fit();
        let ends = || self.rounds().filter_map(<[_]>::last);
        let settled = ends().filter(|last| last.settles_round(settings)).count();
        let ended_as_asked = settings.until_fail && matches!(stop, Some(Stop::Failure | Stop::Budget));
        let finished = self.skip.is_some()
            || self.case.test.origin.is_some()
            || self.attempts.iter().any(Attempt::is_conclusive)
            || settled >= if ended_as_asked { 1 } else { settings.rounds() as usize };
        let not_run = || format!("not run: {}", stop.map_or("the run has not finished", Stop::describe));
        (self.status, self.reason) = match self.telling_attempt() {
            None => (Status::Skipped, Some(self.skip.clone().unwrap_or_else(not_run))),
            Some(attempt) if attempt.status.is_failure() && !ends().any(|last| last.status.is_failure()) => {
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
    pub fn new(failures: usize, attempts: usize) -> FailureRate {
        const Z: f64 = 1.959_964;
        let (rate, n) = (failures as f64 / attempts as f64, attempts as f64);
        let centre = rate + Z * Z / (2.0 * n);
        let spread = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
        let [low, high] = [centre - spread, centre + spread].map(|bound| bound / (1.0 + Z * Z / n));
        FailureRate { failures, attempts, rate, low: low.clamp(0.0, rate), high: high.clamp(rate, 1.0) }
    }
}

struct Replay {
    run: Run,
    cells: HashMap<String, Arc<Cell>>,
    tests: HashMap<String, Arc<Test>>,
}

impl Replay {
    fn new(folder: &Path, header: Header) -> Replay {
        let cells = header.cells.iter().map(|cell| (cell.name.clone(), Arc::new(cell.clone()))).collect();
        let (sittings, cases, running) = Default::default();
        let run =
            Run { folder: folder.to_owned(), header, sittings, cases, running, damaged_lines: 0, journal_bytes: 0 };
        Replay { run, cells, tests: HashMap::new() }
    }

    /// An entry that depends on a damaged one is passed over with it.
    fn apply(&mut self, entry: Entry) {
        let run = &mut self.run;
        match entry {
            Entry::Run(_) => {}
            Entry::Sitting(sitting) => {
                run.running.clear();
                run.sittings.push(*sitting);
            }
            Entry::Test(test) => _ = self.tests.insert(test.name.clone(), test),
            Entry::Case { test, cell, skip } => {
                let Some((test, cell)) = self.tests.get(&test).zip(self.cells.get(&cell)) else { return };
                let (case, attempts) = (Case::new(test.clone(), cell.clone()), Vec::new());
                let result = CaseResult {
                    case,
                    skip,
                    attempts,
                    finished: false,
                    status: Status::Skipped,
                    reason: None,
                    exceeds_bound: false,
                };
                run.cases.insert(result.case.name.clone(), result);
            }
            Entry::Started { turn, at_ms } => _ = run.running.insert(turn, at_ms),
            Entry::Attempt(mut attempt) => {
                run.running.remove(&attempt.turn);
                let Some(result) = run.cases.get_mut(&attempt.turn.case) else { return };
                // Most cases have one attempt of one step, and a vector's least growth is to four.
                attempt.steps.shrink_to_fit();
                result.attempts.reserve_exact(usize::from(result.attempts.is_empty()));
                result.attempts.push(*attempt);
            }
            Entry::End(ending) => {
                run.running.clear();
                if let Some(sitting) = run.sittings.last_mut() {
                    sitting.end = Some(ending);
                }
            }
        }
    }

    fn finish(self) -> Run {
        let (stop, mut run) = (self.run.stop().cloned(), self.run);
        run.cases.values_mut().for_each(|case| case.conclude(&run.header.settings, stop.as_ref()));
        super::bounds::enforce(&mut run);
        run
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
