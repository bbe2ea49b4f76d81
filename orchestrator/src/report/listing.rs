//! The runs of a folder, each in a few figures: the data of the page that shows trends.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Report;
use super::history::Outcomes;
use super::standing::Standing;
use crate::error::Result;
use crate::store::{self, Journal, Run, Shelf, Shelved};

#[derive(Serialize)]
pub struct Listing {
    /// The latest first.
    pub runs: Vec<Listed>,
    pub skipped: Vec<Skipped>,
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
    /// By folder, id and the journal's length.
    known: HashMap<(PathBuf, String, u64), Standing>,
}

impl Lister {
    pub fn list(&mut self, folder: &Path) -> Result<Listing> {
        let Shelf { runs: shelved, mut unreadable } = Shelf::scan(folder)?;
        let (mut before, mut runs) = (std::mem::take(&mut self.known), Vec::new());
        for Shelved { name, folder: run, header } in shelved {
            let (live, key) = (store::is_live(&run), (run.clone(), header.id, Journal::length(&run)));
            match before.remove(&key).map_or_else(|| standing(&run, folder), Ok) {
                Ok(standing) => {
                    self.known.insert(key, standing.clone());
                    runs.push(Listed { name, live, standing });
                }
                Err(error) => unreadable.push((name, error.to_string())),
            }
        }
        Ok(Listing { runs, skipped: unreadable.into_iter().map(|(name, reason)| Skipped { name, reason }).collect() })
    }
}

fn standing(run: &Path, shelf: &Path) -> Result<Standing> {
    match Outcomes::read(run) {
        Some(outcomes) => Ok(outcomes.standing),
        None => Ok(Standing::of(&Report::new(&Run::load(run)?, &[shelf.to_owned()]))),
    }
}
