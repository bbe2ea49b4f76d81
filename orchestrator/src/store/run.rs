//! A run as its journal tells it: its cases, and whether it is complete.

use std::collections::HashMap;
use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{CaseResult, Header, Sitting, Status, Stop, StoreError, Turn};
use crate::catalog::hunt::Search;
use crate::error::{Result, did_you_mean};
use crate::plan::Shard;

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

/// How many cases have each status. Those that were never reached are `not_run`, and not `skipped`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    #[serde(flatten)]
    pub by_status: IndexMap<Status, usize>,
    pub not_run: usize,
    /// How many of the failures above are quarantined.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub known: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Run {
    /// Why the latest sitting ended. None if it has not, or if the runner was killed.
    pub fn stop(&self) -> Option<&Stop> {
        Some(&self.sittings.last()?.end.as_ref()?.cause)
    }

    pub fn is_complete(&self) -> bool {
        let whole = &self.header.whole;
        let planned = match (&whole.hand, self.header.settings.selection.shard) {
            (Some(hand), _) => hand.count,
            (None, Some(shard)) => shard.size(whole.count),
            (None, None) => whole.count,
        };
        self.cases.len() >= planned && self.cases.values().all(|case| case.finished)
    }

    /// The shards that a merged run should hold and does not. An empty shard is not missed.
    pub fn missing_shards(&self) -> Vec<Shard> {
        let mut selections = IndexMap::<_, Vec<Shard>>::new();
        // `--resume` may have run what was missing.
        if self.cases.len() < self.header.whole.count {
            for part in self.header.parts.iter() {
                let Some(own @ Shard { count, .. }) = part.shard else { continue };
                let all = || (1..=count.min(part.whole.count)).map(|index| Shard { index, count }).collect();
                selections.entry(part.selection()).or_insert_with(all).retain(|&shard| shard != own);
            }
        }
        selections.into_values().flatten().collect()
    }

    /// Whether it has cases, and each was skipped or never reached.
    pub fn ran_nothing(&self) -> bool {
        !self.cases.is_empty() && self.cases.values().all(|case| case.status == Status::Skipped)
    }

    /// Why the run cannot be called green even if nothing failed: it is not complete, or no test ran.
    pub fn gap(&self) -> Option<String> {
        let missing: Vec<_> = self.missing_shards().iter().map(Shard::to_string).collect();
        match (&missing[..], self.stop()) {
            _ if self.is_complete() => self.ran_nothing().then(|| "no test ran: all were skipped".to_owned()),
            ([one], _) => Some(format!("shard {one} is missing")),
            ([_, ..], _) => Some(format!("shards {} are missing", missing.join(", "))),
            (_, None) => Some("the run has not finished".to_owned()),
            (_, Some(Stop::Done)) if self.header.parts.iter().any(|part| part.whole.hand.is_some()) => {
                Some("some tests are in no shard; give every shard the same --durations".to_owned())
            }
            (_, Some(Stop::Done)) => Some("results are missing from its journal".to_owned()),
            (_, Some(stop)) => Some(stop.describe().to_owned()),
        }
    }

    /// Whether it is incomplete for a reason that nobody asked for, as `--budget` and `--fail-fast` do.
    pub fn has_lost_results(&self) -> bool {
        let stopped_as_asked = matches!(self.stop(), Some(Stop::Budget | Stop::Failure));
        !self.is_complete() && (!stopped_as_asked || !self.missing_shards().is_empty())
    }

    /// Not counting those that are quarantined.
    pub fn has_failures(&self) -> bool {
        self.cases.values().any(CaseResult::fails_run)
    }

    pub fn counts(&self) -> Counts {
        let mut counts =
            Counts { by_status: Status::ALL.into_iter().map(|status| (status, 0)).collect(), not_run: 0, known: 0 };
        for case in self.cases.values() {
            *if case.was_reached() { &mut counts.by_status[&case.status] } else { &mut counts.not_run } += 1;
            counts.known += usize::from(case.is_quarantined());
        }
        counts
    }

    /// The time that runners have spent on it, of the sittings that ended.
    pub fn duration_ms(&self) -> u64 {
        let length = |sitting: &Sitting| Some(sitting.end.as_ref()?.at_ms.saturating_sub(sitting.started_ms));
        self.sittings.iter().filter_map(length).sum()
    }

    /// None unless the run is a hunt.
    pub fn search(&self) -> Option<&Search> {
        self.cases.values().find_map(|result| Search::of_test(&result.case.test))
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
                Err(StoreError::UnknownTest { folder: self.folder.clone(), name: name.to_owned(), advice }.into())
            }
            _ => {
                let first = found.iter().take(10).map(|result| result.case.name.clone()).collect();
                Err(StoreError::AmbiguousTest { name: name.to_owned(), count: found.len(), first }.into())
            }
        }
    }
}
