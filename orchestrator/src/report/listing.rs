//! The runs of a folder, each in a few figures: the data of the page that shows trends.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Report;
use super::history::Outcomes;
use super::scores::{ScoreHistory, Trends};
use super::standing::Standing;
use crate::error::Result;
use crate::store::{self, Journal, Run, Shelf, Shelved};

#[derive(Serialize)]
pub struct Listing {
    /// The latest first.
    pub runs: Vec<Listed>,
    pub skipped: Vec<Skipped>,
    /// Of the runs that have ended.
    scores: Trends,
}

#[derive(Serialize)]
pub struct Listed {
    name: String,
    live: bool,
    #[serde(flatten)]
    standing: Standing,
}

#[derive(Serialize)]
pub struct Skipped {
    pub name: String,
    pub reason: String,
}

/// Reads a run again only when its journal has grown.
#[derive(Default)]
pub struct Lister {
    standings: HashMap<State, Standing>,
    /// With the runs that they were made from.
    trends: (Vec<State>, Trends),
}

/// What is derived from a run holds for as long as this is the same.
#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    folder: PathBuf,
    id: String,
    journal_bytes: u64,
    is_live: bool,
}

impl Lister {
    pub fn list(&mut self, folder: &Path) -> Result<Listing> {
        let Shelf { runs: shelved, mut unreadable } = Shelf::scan(folder)?;
        let (mut before, mut runs, mut ended) = (std::mem::take(&mut self.standings), Vec::new(), Vec::new());
        for run in &shelved {
            let state = State::of(run);
            match before.remove(&state).map_or_else(|| standing(&run.folder, folder, state.is_live), Ok) {
                Ok(standing) => {
                    self.standings.insert(state.clone(), standing.clone());
                    runs.push(Listed { name: run.name.clone(), live: state.is_live, standing });
                }
                Err(error) => unreadable.push((run.name.clone(), error.to_string())),
            }
            if !state.is_live {
                ended.push((state, run));
            }
        }
        let skipped = unreadable.into_iter().map(|(name, reason)| Skipped { name, reason }).collect();
        Ok(Listing { runs, skipped, scores: self.trends(ended) })
    }

    fn trends(&mut self, runs: Vec<(State, &Shelved)>) -> Trends {
        let (states, runs): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
        if states != self.trends.0 {
            let history = ScoreHistory::gather(&runs, ScoreHistory::default(), |_| true);
            self.trends = (states, Trends::of(history, |night| runs.iter().any(|run| run.header.id == night.id)));
        }
        self.trends.1.clone()
    }
}

impl State {
    fn of(run: &Shelved) -> State {
        let (folder, id) = (run.folder.clone(), run.header.id.clone());
        State { is_live: store::is_live(&folder), journal_bytes: Journal::length(&folder), folder, id }
    }
}

fn standing(run: &Path, shelf: &Path, is_live: bool) -> Result<Standing> {
    if !is_live && let Some(standing) = Outcomes::read_standing(run) {
        return Ok(standing);
    }
    let run = Run::load(run)?;
    let report = Report::new(&run, &[shelf.to_owned()]);
    Ok(Standing::of(&if is_live { report.while_live() } else { report }))
}
