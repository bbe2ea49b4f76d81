//! Benchmarks' scores over time.
//!
//! A run leaves its own scores in `outcomes.json`, and those of the nights before it in `history.json`. A later run takes
//! over that memory, so a plot reaches back past runs that have been pruned.

mod steps;
mod trends;

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

pub use self::trends::Trends;
use super::builds;
use super::conditions::Conditions;
use super::history::{self, Outcomes};
use crate::store::{Measured, Run, Shelved};

/// Of each benchmark.
pub const NIGHTS_KEPT: usize = 60;

/// Many runs have no benchmark, and the search has to end somewhere.
const RUNS_SEARCHED: usize = 2 * NIGHTS_KEPT;

/// What repeats is stored once, and referred to by its place.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ScoreHistory {
    nights: IndexSet<Night>,
    setups: IndexSet<Setup>,
    /// By the case's name, the oldest first.
    series: IndexMap<String, Vec<Point>>,
}

/// A run that has a score.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Night {
    pub id: String,
    /// Of its folder.
    pub name: String,
    started_ms: u64,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Setup {
    #[serde(flatten)]
    method: Method,
    build: Option<String>,
    host: String,
}

/// Scores are on one scale only if these are equal.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Method {
    mode: String,
    unit: String,
    threads: u32,
    recorded: bool,
    flags: Vec<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Point {
    night: usize,
    setup: usize,
    score: f32,
    error: Option<f32>,
}

impl ScoreHistory {
    /// The run's own scores. `name` is its folder's.
    pub fn of(run: &Run, name: &str) -> ScoreHistory {
        let night = Night { id: run.header.id.clone(), name: name.to_owned(), started_ms: run.header.started_ms };
        let mut history = ScoreHistory::default();
        for measured in run.cases.values().filter_map(Measured::of) {
            let (bench, case, score) = (measured.bench, &measured.result.case, measured.score());
            let Some(conditions) = Conditions::of(measured.result, &run.header.settings) else { continue };
            let Conditions { recorded, flags, host, .. } = conditions;
            let (mode, unit) = (bench.mode.name().to_owned(), bench.score_unit());
            let method = Method { mode, unit, threads: measured.threads(), recorded, flags };
            let setup = Setup { method, build: builds::name(&case.cell), host };
            history.push(&case.name, &night, &setup, score.score as f32, score.error.map(|error| error as f32));
        }
        history
    }

    /// What these runs, the latest first, have measured and remember of the wanted benchmarks. `known` adds to that.
    pub fn gather(runs: &[&Shelved], known: ScoreHistory, is_wanted: impl Fn(&str) -> bool) -> ScoreHistory {
        // A merged run speaks for its parts.
        let parts: HashSet<&str> = runs.iter().flat_map(|run| &run.header.parts).map(|part| &*part.id).collect();
        let (mut measured, mut remembered, mut recalled) = (Vec::new(), vec![known], HashSet::new());
        for run in runs.iter().filter(|run| !parts.contains(&*run.header.id)).take(RUNS_SEARCHED) {
            let Some(own) = ScoreHistory::of_folder(run) else { continue };
            // Only a benchmark's latest run need be asked what it remembers.
            let count = recalled.len();
            recalled.extend(own.series.keys().filter(|name| is_wanted(name)).cloned());
            if recalled.len() > count {
                remembered.push(history::remembered_scores(&run.folder));
            }
            measured.push(own);
        }
        ScoreHistory::join(measured.iter().chain(&remembered), |name, night| {
            is_wanted(name) && !parts.contains(&*night.id)
        })
    }

    fn of_folder(run: &Shelved) -> Option<ScoreHistory> {
        let Some(mut stored) = Outcomes::read_scores(&run.folder) else {
            return Some(ScoreHistory::of(&Run::load(&run.folder).ok()?, &run.name));
        };
        // The folder may have been renamed.
        stored.nights = stored.nights.into_iter().map(|night| Night { name: run.name.clone(), ..night }).collect();
        Some(stored)
    }

    /// Where two have a score for one benchmark and night, the first one's counts.
    pub fn join<'a>(
        histories: impl IntoIterator<Item = &'a ScoreHistory>,
        is_wanted: impl Fn(&str, &Night) -> bool,
    ) -> ScoreHistory {
        let mut all = IndexMap::<&str, IndexMap<&str, (&Night, &Setup, Point)>>::new();
        for history in histories {
            for (name, points) in &history.series {
                for &point in points {
                    // A stored file may be damaged.
                    let (night, setup) = (history.nights.get_index(point.night), history.setups.get_index(point.setup));
                    let (Some(night), Some(setup)) = (night, setup) else { continue };
                    if point.score > 0.0 && is_wanted(name, night) {
                        all.entry(name).or_default().entry(&night.id).or_insert((night, setup, point));
                    }
                }
            }
        }
        let mut joined = ScoreHistory::default();
        for (name, mut points) in all {
            points.sort_by_key(|_, (night, ..)| night.started_ms);
            for (night, setup, point) in points.values().skip(points.len().saturating_sub(NIGHTS_KEPT)) {
                joined.push(name, night, setup, point.score, point.error);
            }
        }
        joined
    }

    fn push(&mut self, name: &str, night: &Night, setup: &Setup, score: f32, error: Option<f32>) {
        let (night, setup) = (self.nights.insert_full(night.clone()).0, self.setups.insert_full(setup.clone()).0);
        self.series.entry(name.to_owned()).or_default().push(Point { night, setup, score, error });
    }
}
