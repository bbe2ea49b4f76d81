//! What earlier runs say about the cases of this one.
//!
//! Each run leaves its verdicts in `outcomes.json`, which is far quicker to read than its journal. What it learned
//! of others is in `history.json`, so that its report stays the same when it is moved or they are pruned.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::scores::ScoreHistory;
use super::standing::Standing;
use super::verdicts::{Verdict, Verdicts};
use super::{Report, write_json};
use crate::error::Result;
use crate::store::{HISTORY_FILE, Journal, OUTCOMES_FILE, Run, Shelf, Shelved, open_inside};

pub const RUNS_KEPT: usize = 10;

/// Runs that share no case with this one do not count, and the search has to end somewhere.
const RUNS_SEARCHED: usize = 50;

#[derive(Serialize, Deserialize)]
pub struct Outcomes {
    /// The journal's length when this was derived from it.
    journal_bytes: u64,
    standing: Standing,
    names: Vec<String>,
    verdicts: Verdicts,
    scores: ScoreHistory,
}

#[derive(Default, Serialize, Deserialize)]
struct Remembered {
    names: Vec<String>,
    runs: Vec<Verdicts>,
    #[serde(default)]
    scores: ScoreHistory,
}

pub struct History {
    /// Earlier runs' verdicts for this run's cases, the latest first.
    pub runs: Vec<Verdicts>,
    /// Earlier scores of this run's benchmarks.
    pub scores: ScoreHistory,
}

enum Source<'a> {
    Folder(&'a Shelved),
    Memory(&'a Verdicts),
}

impl Outcomes {
    pub fn of(report: &Report) -> Outcomes {
        let (names, verdicts) = (report.run.cases.keys().cloned().collect(), report.verdicts.clone());
        Outcomes {
            journal_bytes: report.run.journal_bytes,
            standing: Standing::of(report),
            names,
            verdicts,
            scores: report.scores.clone(),
        }
    }

    /// None if the journal has grown since the file was written.
    fn read(folder: &Path) -> Option<Outcomes> {
        read_json(folder, OUTCOMES_FILE).filter(|stored: &Outcomes| stored.journal_bytes == Journal::length(folder))
    }

    /// Like [`Outcomes::read`], without the cost of the cases' names.
    pub fn read_standing(folder: &Path) -> Option<Standing> {
        #[derive(Deserialize)]
        struct Part {
            journal_bytes: u64,
            standing: Standing,
        }
        let stored: Part = read_json(folder, OUTCOMES_FILE)?;
        (stored.journal_bytes == Journal::length(folder)).then_some(stored.standing)
    }

    pub fn read_scores(folder: &Path) -> Option<ScoreHistory> {
        #[derive(Deserialize)]
        struct Part {
            journal_bytes: u64,
            scores: ScoreHistory,
        }
        let stored: Part = read_json(folder, OUTCOMES_FILE)?;
        (stored.journal_bytes == Journal::length(folder)).then_some(stored.scores)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        write_json(&folder.join(OUTCOMES_FILE), self)
    }
}

impl History {
    /// Looks in folders of runs. One that is missing, and a run that cannot be read, have nothing to say.
    pub fn gather(run: &Run, shelves: &[PathBuf]) -> History {
        let own = &run.header;
        let shelved: Vec<Shelved> =
            shelves.iter().flat_map(|folder| Shelf::scan(folder)).flat_map(|it| it.runs).collect();
        let is_earlier = |other: &&Shelved| {
            other.header.started_ms < own.started_ms && other.header.parts.iter().all(|part| part.id != own.id)
        };
        let mut earlier: Vec<&Shelved> = shelved.iter().filter(is_earlier).collect();
        earlier.sort_by_key(|other| Reverse(other.header.started_ms));
        let remembered: Remembered = read_json(&run.folder, HISTORY_FILE).unwrap_or_default();

        let folders = earlier.iter().map(|&it| (it.header.started_ms, &it.header.id, Source::Folder(it)));
        let memories = remembered.runs.iter().map(|it| (it.started_ms, &it.id, Source::Memory(it)));
        // A merged run speaks for its parts.
        let mut seen: HashSet<&String> = earlier.iter().flat_map(|it| &it.header.parts).map(|part| &part.id).collect();
        let mut sources: Vec<_> = folders.chain(memories).filter(|&(_, id, _)| seen.insert(id)).collect();
        sources.sort_by_key(|&(started_ms, ..)| Reverse(started_ms));

        let read = sources.into_iter().take(RUNS_SEARCHED).filter_map(|(.., source)| match source {
            Source::Folder(other) => from_folder(run, other),
            Source::Memory(verdicts) => Some(align(run, &remembered.names, verdicts)),
        });
        let runs = read.filter(|verdicts| !verdicts.is_empty()).take(RUNS_KEPT).collect();
        let scores = if run.cases.values().any(|result| result.case.test.bench.is_some()) {
            ScoreHistory::gather(&earlier, remembered.scores, |name| run.cases.contains_key(name))
        } else {
            ScoreHistory::default()
        };
        History { runs, scores }
    }

    /// The case's verdict the last time that it ran.
    pub fn last(&self, place: usize) -> Option<Verdict<'_>> {
        self.runs.iter().find_map(|run| run.get(place).filter(Verdict::ran))
    }

    pub fn write(&self, run: &Run) -> Result<()> {
        let names = run.cases.keys().filter(|_| !self.runs.is_empty()).cloned().collect();
        write_json(
            &run.folder.join(HISTORY_FILE),
            &Remembered { names, runs: self.runs.clone(), scores: self.scores.clone() },
        )
    }
}

/// The scores that a run remembers of the nights before it.
pub fn remembered_scores(folder: &Path) -> ScoreHistory {
    read_json::<Remembered>(folder, HISTORY_FILE).unwrap_or_default().scores
}

fn from_folder(run: &Run, other: &Shelved) -> Option<Verdicts> {
    let name = other.name.clone();
    match Outcomes::read(&other.folder) {
        Some(Outcomes { names, verdicts, .. }) => Some(align(run, &names, &Verdicts { name, ..verdicts })),
        None => {
            let other = Run::load(&other.folder).ok()?;
            Some(Verdicts::of(&other, name).rearranged(run.cases.keys().map(|case| other.cases.get_index_of(case))))
        }
    }
}

fn align(run: &Run, names: &[String], verdicts: &Verdicts) -> Verdicts {
    if names.iter().eq(run.cases.keys()) {
        return verdicts.clone();
    }
    let places: HashMap<&String, usize> = names.iter().zip(0..).collect();
    verdicts.rearranged(run.cases.keys().map(|name| places.get(name).copied()))
}

fn read_json<T: DeserializeOwned>(folder: &Path, name: &str) -> Option<T> {
    let mut text = String::new();
    open_inside(folder, name).and_then(|mut file| file.read_to_string(&mut text)).ok()?;
    serde_json::from_str(&text).ok()
}
