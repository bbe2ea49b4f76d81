//! What is left to do for one case: which rounds and retries it is still owed.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use super::Fingerprints;
use crate::attempt::Context;
use crate::build::Build;
use crate::error::Result;
use crate::hunt;
use crate::plan::{Case, Settings};
use crate::report::progress::Progress;
use crate::schedule::{self, Demand};
use crate::store::{Attempt, Entry, Journal, KnownState, Run, Stop, Turn, history};

pub struct Work {
    pub case: Case,
    pub demand: Demand,
    pub build: Build,
    pub fingerprint: String,
    /// The last round that has been handed out.
    round: u32,
    /// The rounds of earlier sittings: the retry that each is owed, or None if it is settled.
    recorded: HashMap<u32, Option<u32>>,
    concluded: bool,
}

impl Work {
    pub fn new(case: Case, demand: Demand, build: Build, fingerprints: &Fingerprints) -> Work {
        let fingerprint = fingerprints.of(&case).to_owned();
        Work { case, demand, build, fingerprint, round: 0, recorded: HashMap::new(), concluded: false }
    }

    /// The next try of the next round that is not settled.
    pub fn next_round(&mut self, settings: &Settings) -> Option<Turn> {
        while !self.concluded && self.round < settings.rounds() {
            self.round += 1;
            if let Some(retry) = self.recorded.remove(&self.round).unwrap_or(Some(0)) {
                return Some(Turn { case: self.case.name.clone(), round: self.round, retry });
            }
        }
        None
    }

    pub fn rounds_left(&self, settings: &Settings) -> u64 {
        let settled = self.recorded.values().filter(|owed| owed.is_none()).count() as u64;
        let rounds = if self.build.is_ok() { settings.rounds() } else { 1 };
        if self.concluded { 0 } else { u64::from(rounds).saturating_sub(settled) }
    }

    /// Journals and shows a new attempt. Returns the retry that it calls for, and whether it ends the run.
    pub fn record(
        &mut self,
        mut attempt: Attempt,
        Context { folder, settings, .. }: &Context,
        journal: &mut Journal,
        progress: &mut Progress,
    ) -> Result<(Option<Turn>, Option<Stop>)> {
        let has_found = hunt::journal_findings(&mut attempt, &self.case, folder, journal, progress)?;
        let retry = self.note(&attempt, settings);
        let is_known =
            self.case.test.known.as_ref().is_some_and(|known| attempt.state_under(known) == KnownState::Failing);
        let has_failed = attempt.leaves_round_failed() && retry.is_none() && !is_known;
        journal.append([Entry::Attempt(Box::new(attempt.clone()))])?;
        progress.finished(&attempt, retry.is_none());
        let ends_run = has_failed && settings.until_fail || (has_failed || has_found) && settings.conduct.fail_fast;
        Ok((retry, ends_run.then_some(Stop::Failure)))
    }

    /// Takes note of an attempt, and returns the retry that it calls for.
    fn note(&mut self, attempt: &Attempt, settings: &Settings) -> Option<Turn> {
        self.concluded |= attempt.is_conclusive();
        (!attempt.settles_round(settings)).then(|| Turn { retry: attempt.turn.retry + 1, ..attempt.turn.clone() })
    }
}

/// Credits each case with its earlier attempts. Returns the cases whose attempts may have been at other inputs.
pub fn resume<'a>(works: &mut [Work], earlier: &'a Run, settings: &Settings, now: &Fingerprints) -> Vec<&'a Case> {
    let mut outdated = Vec::new();
    for work in works {
        let Some(result) = earlier.cases.get(&work.case.name) else { continue };
        if !result.attempts.is_empty() && !now.vouch_for(result, earlier) {
            outdated.push(&result.case);
            continue;
        }
        for attempt in &result.attempts {
            let owed = work.note(attempt, settings).map(|turn| turn.retry);
            work.recorded.insert(attempt.turn.round, owed);
        }
    }
    outdated
}

/// How many rounds are left in all. None if they go on until one fails.
pub fn rounds_left(works: &[Work], settings: &Settings) -> Option<u64> {
    let is_bounded = settings.repeat.is_some() || !settings.until_fail;
    is_bounded.then(|| works.iter().map(|work| work.rounds_left(settings)).sum())
}

/// Sorts the cases into the order in which they should start. What earlier runs cut off comes first, so that runs
/// under a budget take turns through all of it. A case that had begun yields to those that had not: it may hang.
pub fn order(works: &mut Vec<Work>, folder: &Path, durations: Option<&Path>) {
    let pasts = history::pasts(folder, durations, works.iter().map(|work| work.case.name.as_str()));
    let pasts: Vec<_> =
        works.iter().map(|work| pasts.get(work.case.name.as_str()).copied().unwrap_or_default()).collect();
    let mut ranked: Vec<_> = works.drain(..).zip(pasts).collect();
    ranked.sort_by_key(|(work, past)| {
        (Reverse((past.runs_waited, past.was_cut_off)), schedule::priority(&work.demand, past.duration_ms))
    });
    works.extend(ranked.into_iter().map(|(work, _)| work));
}
