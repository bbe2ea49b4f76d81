//! Decides whether a program that misbehaved in a batch shows a bug, by running it again as the test that it would be.

use std::sync::Arc;

use super::lab::{Halt, Lab, TIMEOUT_MS, modules_of};
use super::{Finding, Origin};
use crate::build::Built;
use crate::catalog::Test;
use crate::store::{Attempt, Status};
use crate::units;
use crate::vm::Cell;

/// A collector's or a compiler thread's timing differs from one to the next.
const RERUNS: usize = 3;
const REFERENCE_RUNS: usize = 5;

/// A suspect gets this long, so that one which is only slow can show it by ending.
const PATIENCE_MS: u64 = 6 * TIMEOUT_MS;

/// A host on which the reference takes more than this part of that time is too busy to tell a hang.
const SLOWEST_REFERENCE: f64 = 0.02;

pub struct Suspect {
    /// With all the programs that ran before it.
    pub origin: Origin,
    /// What it printed, if it ended.
    pub checksum: Option<i64>,
    /// Of the batch.
    pub sighting: Attempt,
}

pub enum Judgement {
    /// With its classes. Its last attempt passed if it was not seen again.
    Found(Box<Finding>, Arc<Built>),
    Unstable,
    Slow,
}

impl Suspect {
    pub async fn judge(self, lab: &mut Lab<'_>, cell: &Cell, built: &Arc<Built>) -> Result<Judgement, Halt> {
        let mut alone = Origin { earlier: Vec::new(), ..self.origin.clone() };
        alone.modules = modules_of(&[alone.program()]);
        let Some(reference_ms) = time_of_reference(&alone, lab, cell, built).await? else {
            return Ok(Judgement::Unstable);
        };
        let mut finding = Finding { origin: alone, attempts: vec![self.first_attempt()] };
        let mut built = built.clone();
        if !finding.recurs(lab, cell, &built).await? && !finding.is_slow(lab) && !self.origin.earlier.is_empty() {
            let all = lab.compile(&[self.origin.program()], cell, &built).await?;
            let mut accompanied = Finding { origin: self.origin.clone(), attempts: finding.attempts.clone() };
            if accompanied.recurs(lab, cell, &all).await? {
                if time_of_reference(&self.origin, lab, cell, &all).await?.is_none() {
                    return Ok(Judgement::Unstable);
                }
                (finding, built) = (accompanied, all);
            }
        }
        let is_slow = match finding.attempts.last().map(|last| last.status) {
            Some(Status::Timeout) => reference_ms > limit_ms(lab, PATIENCE_MS) * SLOWEST_REFERENCE,
            Some(Status::Passed) => finding.attempts[0].status == Status::Timeout,
            _ => false,
        };
        Ok(if is_slow { Judgement::Slow } else { Judgement::Found(Box::new(finding), built) })
    }

    /// The batch's attempt, with the verdict that this program would have had alone.
    fn first_attempt(&self) -> Attempt {
        let thrown = match (self.checksum, self.origin.expected) {
            (Some(checksum), Some(expected)) => format!("{checksum}, not {expected}"),
            _ if self.sighting.status.is_failure() => return self.sighting.clone(),
            _ => "no checksum".to_owned(),
        };
        let reason = Some(format!("{}: {thrown}", super::finding::MISMATCH));
        let signature = Some(format!("{} at {}.main", super::finding::MISMATCH, self.origin.class()));
        Attempt { status: Status::Failed, reason, signature, ..self.sighting.clone() }
    }
}

impl Finding {
    async fn recurs(&mut self, lab: &mut Lab<'_>, cell: &Cell, built: &Arc<Built>) -> Result<bool, Halt> {
        let test = Test { timeout_ms: Some(PATIENCE_MS), ..self.origin.test() };
        for _ in 0..RERUNS {
            let attempt = lab.run(&test, cell, built).await?;
            let has_failed = attempt.status.is_failure();
            self.attempts.push(attempt);
            if has_failed || self.is_slow(lab) {
                return Ok(has_failed);
            }
        }
        Ok(false)
    }

    /// Whether its time explains the batch's timeout.
    fn is_slow(&self, lab: &Lab) -> bool {
        let took_long = |last: &Attempt| last.duration_ms > limit_ms(lab, TIMEOUT_MS) / 2.0;
        self.attempts[0].status == Status::Timeout && self.attempts.last().is_some_and(took_long)
    }
}

fn limit_ms(lab: &Lab, millis: u64) -> f64 {
    units::millis(lab.context().settings.limit(millis))
}

/// Its quickest run in milliseconds, or None if it does not always give the expected checksum.
async fn time_of_reference(
    origin: &Origin,
    lab: &mut Lab<'_>,
    cell: &Cell,
    built: &Arc<Built>,
) -> Result<Option<f64>, Halt> {
    let mut quickest = None;
    if origin.expected.is_some() {
        for _ in 0..REFERENCE_RUNS {
            let (checksum, duration_ms) = origin.consult_reference(lab, cell, built, PATIENCE_MS).await?;
            if checksum != origin.expected {
                return Ok(None);
            }
            quickest = Some(duration_ms.min(quickest.unwrap_or(f64::MAX)));
        }
    }
    Ok(Some(quickest.unwrap_or(0.0)))
}
