//! What sets a jcstress test's attempt apart: it leaves the counts of its outcomes in a file.

use std::io::{BufReader, Read};
use std::path::Path;

use super::verdict::Verdict;
use crate::catalog::Step;
use crate::store::{Attempt, Outcome, Outcomes, Status, open_inside};
use crate::units::count;

/// In the attempt's folder.
pub const OUTCOMES_FILE: &str = "outcomes.json";

/// Far more than the harness writes.
const MOST_READ: u64 = 64 << 20;

/// Moves the counts into the attempt. `verdict` is by how the process ended.
pub fn collect(folder: &Path, step: &Step, verdict: Verdict, attempt: &mut Attempt) -> Verdict {
    let file = open_inside(folder, OUTCOMES_FILE).map(|file| BufReader::new(file.take(MOST_READ)));
    let outcomes = file.ok().and_then(|file| serde_json::from_reader::<_, Outcomes>(file).ok());
    let _ = std::fs::remove_file(folder.join(OUTCOMES_FILE));
    attempt.outcomes = outcomes.map(|outcomes| Box::new(outcomes.with_totals()));
    let Some(outcomes) = &attempt.outcomes else {
        return match verdict.status {
            Status::Passed => Verdict::new(Status::Failed, "it ended without reporting its outcomes".into()),
            _ => verdict,
        };
    };
    match outcomes.violations().max_by_key(|outcome| outcome.count) {
        Some(Outcome { id, expect, description, count: times, .. }) if verdict.status != Status::Crashed => {
            let (expect, samples) = (expect.name(), count(outcomes.samples as usize, "sample"));
            let meaning = if description.is_empty() { String::new() } else { format!(": {description}") };
            let reason = format!("the {expect} outcome `{id}` was seen in {times} of {samples}{meaning}");
            Verdict::new(Status::Failed, reason).signed(format!("{expect} outcome in {}", step.action.title()))
        }
        _ => verdict,
    }
}
