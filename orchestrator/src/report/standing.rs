//! A run in a few figures: what the head of its report and a list of runs show.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::Report;
use super::builds::BuildChange;
use super::verdicts::Change;
use crate::plan::Shard;
use crate::store::Counts;

#[derive(Clone, Serialize, Deserialize)]
pub struct Standing {
    pub id: String,
    pub started_ms: u64,
    pub duration_ms: u64,
    pub tests: usize,
    pub counts: Counts,
    pub failures: usize,
    pub new_failures: usize,
    pub fixed: usize,
    /// How many earlier runs it was compared with.
    pub earlier_runs: usize,
    /// Why it is not complete.
    pub gap: Option<String>,
    pub shard: Option<Shard>,
    pub cells: Vec<String>,
    pub hosts: IndexSet<String>,
    #[serde(default)]
    pub builds: IndexSet<String>,
    /// Since the cells last ran.
    #[serde(default)]
    pub build_changes: Vec<BuildChange>,
}

impl Standing {
    pub fn of(report: &Report) -> Standing {
        let (run, header) = (report.run, &report.run.header);
        let [new_failures, known, _, fixed] = Change::ALL.map(|change| report.cases_with(change).count());
        let mut counts = run.counts();
        for (place, result) in run.cases.values().enumerate() {
            // See `Report::while_live`.
            if result.was_reached() && report.verdicts.get(place).is_none() {
                counts.by_status[&result.status] -= 1;
                counts.not_run += 1;
                counts.known -= usize::from(result.is_quarantined());
            }
        }
        Standing {
            id: header.id.clone(),
            started_ms: header.started_ms,
            duration_ms: run.duration_ms(),
            tests: run.cases.len(),
            failures: new_failures + known - counts.known,
            counts,
            new_failures,
            fixed,
            earlier_runs: report.history.runs.len(),
            gap: run.gap(),
            shard: header.settings.selection.shard,
            cells: header.cells.iter().map(|cell| cell.name.clone()).collect(),
            hosts: run.sittings.iter().map(|sitting| sitting.host.clone()).collect(),
            builds: report.verdicts.builds.values().cloned().collect(),
            build_changes: BuildChange::since(&report.history.runs, &report.verdicts),
        }
    }
}
