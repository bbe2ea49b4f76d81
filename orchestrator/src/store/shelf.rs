//! A folder of runs, such as `reports/`. Only each journal's first line is read.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::{Header, Journal};
use crate::error::{Error, Result};

#[derive(Default)]
pub struct Shelf {
    /// The latest to have started comes first.
    pub runs: Vec<Shelved>,
    /// Each folder that is not a run that we can read, by name, with the cause.
    pub unreadable: Vec<(String, String)>,
}

pub struct Shelved {
    pub name: String,
    pub folder: PathBuf,
    pub header: Header,
}

impl Shelf {
    /// Links, such as `latest`, and hidden folders are not on the shelf.
    pub fn scan(folder: &Path) -> Result<Shelf> {
        let entries = folder.read_dir().map_err(|error| Error::unreadable(folder, error))?;
        let mut shelf = Shelf::default();
        for entry in entries.flatten().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())) {
            let (name, folder) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            if !name.starts_with('.') {
                match Journal::header(&folder) {
                    Ok(header) => shelf.runs.push(Shelved { name, folder, header }),
                    Err(error) => shelf.unreadable.push((name, error.to_string())),
                }
            }
        }
        shelf.runs.sort_by_key(|run| Reverse((run.header.started_ms, run.name.clone())));
        shelf.unreadable.sort();
        Ok(shelf)
    }
}
