//! Gives the command line of any step. `run` and `repro --print` share this, so they cannot disagree.

use super::command::Stage;
use super::harness::Harness;
use crate::catalog::Step;
use crate::error::{IoContext, Result};
use crate::process::{CommandLine, text};

/// A stage whose folders have been made.
pub struct Ready<'a> {
    pub stage: &'a Stage<'a>,
    harness: Option<Harness<'a>>,
}

impl<'a> Ready<'a> {
    /// Makes the folders that the steps expect.
    pub fn set_up(stage: &'a Stage) -> Result<Ready<'a>> {
        std::fs::create_dir_all(stage.scratch()).cannot("write to", stage.folder)?;
        let harness = stage.case.test.jtreg.as_ref().map(|layout| Harness::set_up(stage, layout)).transpose()?;
        if harness.is_none() {
            stage.copy_classes().cannot("write to", stage.folder)?;
        }
        Ok(Ready { stage, harness })
    }

    /// Whether the step of that index needs no process, because what it would compile is there.
    pub fn is_done(&self, step: usize) -> Result<bool> {
        self.harness.as_ref().map_or(Ok(false), |harness| harness.is_done(step))
    }

    /// With `reports`, the wrapper of a YAML test writes how it ended to the status file.
    pub fn command(&self, step: &Step, reports: bool) -> CommandLine {
        let mut command = match self.harness.as_ref().zip(step.action.jtreg()) {
            Some((harness, action)) => harness.command(step, action, reports),
            None => self.stage.command(step, reports),
        };
        // vm-worker takes its library from there, and so does any script or tool that the test starts.
        command.env.entry("JAVA_HOME".to_owned()).or_insert_with(|| text(&self.stage.case.cell.vm.jdk.home));
        command
    }
}
