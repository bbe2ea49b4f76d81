//! Shrinks a failure, keeping its signature.
//!
//! [`Reducer::best`] has always been seen to fail, so a reduction can be stopped at any point.

mod bisect;
pub mod commits;
mod error;
mod flags;
mod minimize;
mod source;
mod trial;
pub mod write;

use std::sync::Arc;

use hunt_program::Program;

use self::commits::History;
pub use self::error::Error;
pub use self::trial::Signature;
use crate::build::Built;
use crate::catalog::Test;
use crate::hunt::lab::{Halt, Lab};
use crate::vm::{Cell, Vm};

/// A way to run the test.
#[derive(Clone)]
pub struct Candidate {
    pub test: Test,
    pub cell: Cell,
    pub built: Arc<Built>,
    /// Its source, if it was generated.
    pub program: Option<Program>,
}

/// What to search for the first that has the failure.
pub enum Suspects {
    /// From old to new. There may be none.
    Builds(Vec<Vm>),
    Commits(History),
}

pub struct Reducer<'a> {
    pub lab: Lab<'a>,
    pub best: Candidate,
    /// As it was recorded.
    pub cell: Cell,
    pub signature: Signature,
    /// How many runs a candidate gets to fail. None until the test has failed again.
    pub trials: Option<u32>,
    pub runs: u32,
    /// What has been learnt beside `best`, a line each.
    pub remarks: Vec<String>,
    pub say: &'a (dyn Fn(&str) + Sync),
}

impl Reducer<'_> {
    /// `most_trials` is how often the test is run before it counts as passing.
    pub async fn reduce(&mut self, most_trials: u32, suspects: &Suspects) -> Result<(), Halt> {
        if !self.reproduce(most_trials).await? {
            return Ok(());
        }
        match suspects {
            Suspects::Builds(builds) if builds.is_empty() => {}
            Suspects::Builds(builds) => {
                let bisection = self.bisect(builds).await?;
                self.remark(bisection.to_string());
            }
            Suspects::Commits(history) => {
                let finding = self.bisect_commits(history).await?;
                self.remark(finding);
            }
        }
        // A generated program's own flags keep its runs short and alike, so they go last.
        match self.best.program {
            Some(_) => self.shrink_source().await?,
            None => self.drop_flags(false).await?,
        }
        let has_named_methods = self.drop_methods().await?;
        self.drop_flags(has_named_methods).await?;
        self.shrink_source().await
    }

    fn remark(&mut self, remark: String) {
        (self.say)(&remark);
        self.remarks.push(remark);
    }
}
