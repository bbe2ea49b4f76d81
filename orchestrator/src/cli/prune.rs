//! `stressctl prune`

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::{Exit, IoContext, Result};
use crate::files::{self, JOURNAL_FILE};
use crate::store::{self, LATEST, REPORTS, RunFolder, Shelf};
use crate::units;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("rule").required(true).multiple(true))]
pub struct Options {
    /// A folder of runs
    #[arg(value_name = "DIR", default_value = REPORTS)]
    folder: PathBuf,
    /// Keep the N latest runs
    #[arg(long, value_name = "N", group = "rule")]
    keep: Option<usize>,
    /// Remove only runs that started longer ago than this, such as 30d
    #[arg(long, value_name = "DURATION", group = "rule", value_parser = age)]
    older_than: Option<Duration>,
    /// Print what would be removed, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

impl Options {
    pub fn execute(self) -> Result<Exit> {
        let Shelf { runs, unreadable } = Shelf::scan(&self.folder)?;
        unreadable.iter().for_each(|(name, reason)| super::warn_skipped(name, reason));
        let latest = self.folder.join(LATEST).canonicalize().ok();
        let cutoff =
            self.older_than.map_or(u128::MAX, |age| u128::from(units::now_ms()).saturating_sub(age.as_millis()));
        for run in runs.iter().skip(self.keep.unwrap_or(0)).filter(|run| u128::from(run.header.started_ms) < cutoff) {
            if store::is_live(&run.folder) || run.folder.canonicalize().ok() == latest {
                continue;
            }
            if !self.dry_run {
                let locked = RunFolder::lock(&run.folder)?;
                remove(locked.path()).cannot("remove", &run.folder)?;
            }
            let verb = if self.dry_run { "Would remove" } else { "Removed" };
            super::print(|out| writeln!(out, "{verb} {}", run.folder.display()))?;
        }
        Ok(Exit::Success)
    }
}

/// The folders inside go first. Until the journal goes, a half-removed run is still a run, and is pruned again.
fn remove(run: &Path) -> std::io::Result<()> {
    for entry in run.read_dir()? {
        let entry = entry?;
        if entry.file_name() != JOURNAL_FILE && entry.file_type()?.is_dir() {
            files::remove_tree(&entry.path())?;
        }
    }
    files::remove_tree(run)
}

#[derive(Debug, thiserror::Error)]
enum AgeError {
    #[error("give it a unit, as in {0}d")]
    NoUnit(String),
    #[error("`{0}` is not an age; write it like 12h or 30d")]
    NotAnAge(String),
}

/// Elsewhere a bare number is seconds. Here it would be meant as days, and remove everything.
fn age(text: &str) -> Result<Duration, AgeError> {
    match text.trim().parse::<f64>() {
        Ok(_) => Err(AgeError::NoUnit(text.to_owned())),
        Err(_) => humantime::parse_duration(text).map_err(|_| AgeError::NotAnAge(text.to_owned())),
    }
}
