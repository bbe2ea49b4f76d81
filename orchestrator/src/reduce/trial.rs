//! Whether a candidate fails as the test did, given that it may not fail every time.

use std::sync::LazyLock;

use regex::Regex;

use super::{Candidate, Reducer};
use crate::catalog::Test;
use crate::files;
use crate::hunt::{self, lab::Halt};
use crate::store::{Attempt, Status};

/// A test that fails this many times in a row is taken to fail always.
const FAILURES_SOUGHT: u32 = 5;

/// The chance to pass over a candidate that fails as often as the test.
const RISK: f64 = 0.05;

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub status: Status,
    pub text: String,
}

impl Signature {
    pub fn of(attempt: &Attempt, test: &Test) -> Signature {
        let text = match &test.origin {
            Some(origin) => hunt::signature(attempt, origin),
            None => attempt.signature.clone(),
        };
        Signature { status: attempt.status, text: text.unwrap_or_default() }
    }

    /// Equal but for line numbers and offsets, which differ from one build to the next.
    pub fn resembles(&self, other: &Signature) -> bool {
        static POSITION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"0x\w+|:\d+").expect("a valid pattern"));
        self.status == other.status && POSITION.replace_all(&self.text, "") == POSITION.replace_all(&other.text, "")
    }
}

impl Reducer<'_> {
    /// Runs it once. Returns how it ended, and its standard output.
    pub(super) async fn observe(&mut self, candidate: &Candidate) -> Result<(Signature, String), Halt> {
        let attempt = self.lab.run(&candidate.test, &candidate.cell, &candidate.built).await?;
        let stdout = self.lab.stdout(&attempt);
        let _ = files::remove_tree(&self.lab.folder().join("tests"));
        self.runs += 1;
        Ok((Signature::of(&attempt, &candidate.test), stdout))
    }

    /// Measures how often the test fails, and from that how many trials a candidate needs.
    pub(super) async fn reproduce(&mut self, most_trials: u32) -> Result<bool, Halt> {
        let sought = if self.signature.status == Status::Timeout { 2 } else { FAILURES_SOUGHT };
        let (test, mut failures, mut runs, mut other) = (self.best.clone(), 0, 0, None);
        while failures < sought && runs < most_trials {
            let (signature, _) = self.observe(&test).await?;
            runs += 1;
            if signature == self.signature {
                failures += 1;
            } else if signature.status.is_failure() {
                other = Some(signature.text);
            }
            let miss_rate = f64::from(runs - failures) / f64::from(runs);
            self.trials =
                (failures > 0).then(|| (RISK.ln() / miss_rate.ln()).ceil().clamp(1.0, most_trials.into()) as u32);
        }
        let instead = other.map(|other| format!("; it has also failed with: {other}")).unwrap_or_default();
        match self.trials {
            None => self.remark(format!("It did not fail again in that way in {runs} runs{instead}")),
            Some(1) => (self.say)(&format!("It failed {failures} times of {runs}")),
            Some(trials) => {
                self.remark(format!("It failed {failures} times of {runs}, so each case gets {trials} trials"))
            }
        }
        Ok(failures > 0)
    }

    pub(super) async fn fails(&mut self, candidate: &Candidate) -> Result<bool, Halt> {
        for _ in 0..self.trials.unwrap_or(1) {
            if self.observe(candidate).await?.0 == self.signature {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Takes the candidate as the best if it fails so many times. One that fails only by luck would mislead the rest.
    pub(super) async fn adopts(&mut self, candidate: Candidate, times: u32) -> Result<bool, Halt> {
        for _ in 0..if self.signature.status == Status::Timeout { 1 } else { times } {
            if !self.fails(&candidate).await? {
                return Ok(false);
            }
        }
        self.best = candidate;
        Ok(true)
    }

    /// Whether another form of the test, such as one that was written out, fails alike.
    pub async fn is_reproduced_by(&mut self, candidate: &Candidate) -> Result<bool, Halt> {
        for _ in 0..self.trials.unwrap_or(1) * 3 {
            if self.observe(candidate).await?.0.resembles(&self.signature) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
