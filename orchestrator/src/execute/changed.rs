//! `--changed`: leaves out each case whose last verdict is a pass at the inputs that it has now.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::Fingerprints;
use crate::error::{IoContext, Result};
use crate::plan::{Case, Plan, Settings};
use crate::store::{REPORTS, Run, Status, history};

/// A case that none of so many runs has finished is run.
const RUNS_SEARCHED: usize = 100;

/// The names of the cases that have to run, with their baselines, going by the runs beside `out` and under `reports/`.
pub fn affected(
    plan: &Plan,
    fingerprints: &Fingerprints,
    settings: &Settings,
    out: Option<&Path>,
) -> Result<Vec<String>> {
    let folder = out.map_or(Path::new(REPORTS).join("new"), Path::to_owned);
    let folder = std::path::absolute(&folder).cannot("find", &folder)?;
    let mut undecided: HashMap<&str, &Case> = plan.runnable().map(|case| (case.name.as_str(), case)).collect();
    let mut unaffected = HashSet::new();
    for earlier in history::neighbours(&folder).into_iter().take(RUNS_SEARCHED) {
        if undecided.is_empty() {
            break;
        }
        // A run that cannot be read may hold a failure, so no older pass counts.
        let Ok(run) = Run::load(&earlier) else { break };
        for result in run.cases.values().filter(|result| !result.attempts.is_empty()) {
            let Some(case) = undecided.remove(result.case.name.as_str()) else { continue };
            let is_same = (&result.case.test, &result.case.cell.flags) == (&case.test, &case.cell.flags);
            let has_passed = result.finished && matches!(result.status, Status::Passed | Status::Skipped);
            if has_passed
                && is_same
                && are_alike(&run.header.settings, settings)
                && fingerprints.vouch_for(result, &run)
            {
                unaffected.insert(&case.name);
            }
        }
    }
    let mut names: Vec<String> = Vec::new();
    for case in plan.runnable().filter(|case| !unaffected.contains(&case.name)) {
        names.push(case.name.clone());
        let bounds = case.test.bench.iter().flat_map(|bench| &bench.bounds);
        names.extend(bounds.map(|bound| Case::name_of(&bound.baseline, &case.cell.name)));
    }
    Ok(names)
}

/// Whether a pass under one says as much as a pass under the other. The seed is new for each run, and does not count.
fn are_alike(earlier: &Settings, now: &Settings) -> bool {
    let Settings { selection, seed, conduct, retries, .. } = now.clone();
    Settings { selection, seed, conduct, retries, ..earlier.clone() } == *now
}
