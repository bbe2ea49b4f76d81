//! How each command that makes or judges a run ends.

use std::path::Path;

use super::error::CommandError;
use crate::error::{Exit, Result};
use crate::report::{self, Report};
use crate::store::{Run, RunFolder, Stop};

/// What it takes for a run to be green.
#[derive(Default, clap::Args)]
#[group(skip)]
pub struct Gate {
    /// Fail only on new failures, and not on tests that failed alike the last time
    #[arg(long)]
    pub fail_on_new: bool,
    /// Exit 0, and not 4, when nothing failed but a test got no verdict or none ran
    #[arg(long)]
    pub allow_incomplete: bool,
}

/// As [`Gate::conclude`], for a command that lets nothing through.
pub fn conclude(folder: &RunFolder, stop: Stop, show: impl FnOnce(&Run) -> Result<()>) -> Result<Exit> {
    Gate::default().conclude(folder, stop, show)
}

impl Gate {
    /// Writes the reports of a sitting that has ended, lets `show` print it, and gives the exit status.
    pub fn conclude(&self, folder: &RunFolder, stop: Stop, show: impl FnOnce(&Run) -> Result<()>) -> Result<Exit> {
        let here = std::env::current_dir().unwrap_or_default();
        let nearby = folder.path().strip_prefix(&here).ok().filter(|relative| *relative != Path::new(""));
        let run = Run::load(nearby.unwrap_or(folder.path()))?;
        let report = Report::new(&run, &report::usual_shelves(&run.folder));
        let written = report.write();
        let shown = super::print(|out| report::summary::print_flakiest(&report, out)).and_then(|()| show(&run));
        if let Stop::Fault(cause) = stop {
            return Err(CommandError::CutShort { cause, folder: run.folder.clone() }.into());
        }
        written?;
        // After a hangup there is no terminal to show anything on.
        if stop == Stop::Interrupted {
            return Ok(Exit::Interrupted);
        }
        shown?;
        if !self.fail_on_new {
            return Ok(self.exit(&run, run.has_failures()));
        }
        super::print(|out| report::summary::print_new_failures(&report, out))?;
        Ok(self.exit(&run, report.new_failures().next().is_some()))
    }

    pub fn exit(&self, run: &Run, has_failed: bool) -> Exit {
        if has_failed {
            Exit::TestsFailed
        } else if run.gap().is_some() && !self.allow_incomplete {
            Exit::Incomplete
        } else {
            Exit::Success
        }
    }
}
