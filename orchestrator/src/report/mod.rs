//! What is derived from a [`Run`]: the files of its folder, and what the terminal shows.

pub mod bench;
mod builds;
pub mod compare;
mod conditions;
mod excerpt;
mod finding;
mod flakiness;
pub mod history;
pub mod html;
mod junit;
pub mod listing;
mod markdown;
pub mod progress;
pub mod refresh;
mod rerun;
mod results;
mod scores;
mod standing;
pub mod summary;
pub mod text;
mod verdicts;
mod watchlist;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use self::history::{History, Outcomes};
use self::scores::ScoreHistory;
use self::verdicts::{Change, Verdict, Verdicts};
use crate::error::Result;
use crate::files;
use crate::store::{CaseResult, REPORTS, Run};

/// A run, seen against those before it.
pub struct Report<'a> {
    pub run: &'a Run,
    verdicts: Verdicts,
    scores: ScoreHistory,
    history: History,
    /// For each case.
    changes: Vec<Option<Change>>,
}

/// Cases that failed alike. For those that are fixed, it is how they used to fail.
struct Group<'a> {
    signature: &'a str,
    /// By their places in the run.
    cases: Vec<usize>,
}

/// Writes every derived file of the run's folder, each atomically.
pub fn write_all(run: &Run) -> Result<()> {
    Report::new(run, &usual_shelves(&run.folder)).write()
}

/// Where earlier runs are sought: beside the run, and in `reports/`.
pub fn usual_shelves(run: &Path) -> Vec<PathBuf> {
    let beside = run.canonicalize().ok().and_then(|folder| Some(folder.parent()?.to_owned()));
    let mut shelves: Vec<_> = beside.into_iter().chain(Path::new(REPORTS).canonicalize()).collect();
    shelves.dedup();
    shelves
}

impl<'a> Report<'a> {
    pub fn new(run: &'a Run, shelves: &[PathBuf]) -> Report<'a> {
        let folder = run.folder.canonicalize().unwrap_or_else(|_| run.folder.clone());
        let mut verdicts = Verdicts::of(run, folder.file_name().unwrap_or_default().to_string_lossy().into_owned());
        let scores = ScoreHistory::of(run, &verdicts.name);
        let history = History::gather(run, shelves);
        verdicts.tallies = flakiness::tallies(run, &history);
        let change = |(place, result)| Change::between(history.last(place), Verdict::of(result)?);
        let changes = run.cases.values().enumerate().map(change).collect();
        Report { run, verdicts, scores, history, changes }
    }

    /// As it is shown while its runner is at work: a failure that has a retry left is no verdict yet.
    pub fn while_live(mut self) -> Report<'a> {
        let (run, mut places) = (self.run, Vec::new());
        for (place, result) in run.cases.values().enumerate() {
            if result.awaits_retry(&run.header.settings) {
                self.changes[place] = None;
                places.push(None);
            } else {
                places.push(Some(place));
            }
        }
        self.verdicts = self.verdicts.rearranged(places.into_iter());
        self
    }

    /// A file that cannot be written does not keep the others from it.
    pub fn write(&self) -> Result<()> {
        let writers: [fn(&Report) -> Result<()>; 7] = [
            results::write,
            |report| bench::jmh::write(report.run),
            junit::write,
            markdown::write,
            |report| Outcomes::of(report).write(&report.run.folder),
            |report| report.history.write(report.run),
            html::write,
        ];
        writers.par_iter().map(|write| write(self)).collect::<Vec<_>>().into_iter().collect()
    }

    pub fn new_failures(&self) -> impl Iterator<Item = &'a CaseResult> {
        self.cases_with(Change::New).map(|place| self.case(place))
    }

    fn case(&self, place: usize) -> &'a CaseResult {
        &self.run.cases[place]
    }

    fn cases_with(&self, change: Change) -> impl Iterator<Item = usize> {
        (0..self.changes.len()).filter(move |&place| self.changes[place] == Some(change))
    }

    /// The largest first.
    fn groups(&self, change: Change) -> Vec<Group<'_>> {
        let mut groups = IndexMap::<&str, Vec<usize>>::new();
        for place in self.cases_with(change) {
            let verdict = if change == Change::Fixed { self.history.last(place) } else { self.verdicts.get(place) };
            let signature = verdict.map(|verdict| verdict.signature.unwrap_or(verdict.status.name()));
            groups.entry(signature.unwrap_or_default()).or_default().push(place);
        }
        groups.sort_by_key(|_, cases| Reverse(cases.len()));
        groups.into_iter().map(|(signature, cases)| Group { signature, cases }).collect()
    }
}

fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    files::replace_file(path, |out| out.write_all(&serde_json::to_vec(value)?))
}
