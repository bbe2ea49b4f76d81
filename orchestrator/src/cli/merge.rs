//! `stressctl merge`

use std::path::PathBuf;

use rayon::prelude::*;

use super::conclusion::Gate;
use super::error::CommandError;
use crate::error::{Exit, Result};
use crate::report::summary;
use crate::store::{self, Merger, Run, RunFolder, Stop};

#[derive(clap::Args)]
pub struct Options {
    /// The shards of a run, or runs of different tests or cells
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// The merged run's folder [default: a new one under reports/, which reports/latest points at]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    gate: Gate,
}

impl Options {
    pub fn execute(self) -> Result<Exit> {
        if let Some(live) = self.runs.iter().find(|run| store::is_live(run)) {
            return Err(CommandError::StillRunning(live.to_path_buf()).into());
        }
        let runs = self.runs.par_iter().map(|run| Run::load(run)).collect::<Result<Vec<_>>>()?;
        runs.iter().for_each(super::warn_of_damage);
        let merger = Merger::new(&runs)?;
        let folder = RunFolder::create(self.out.as_deref())?;
        merger.write(&folder)?;
        self.gate.conclude(&folder, Stop::Done, |run| super::print(|out| summary::print(run, out)))
    }
}
