//! A run in a few figures: what the head of its report and a list of runs show.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::Report;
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
}

impl Standing {
    pub fn of(report: &Report) -> Standing {
        let (run, header) = (report.run, &report.run.header);
        let [new_failures, known, _, fixed] = Change::ALL.map(|change| report.cases_with(change).count());
        Standing {
            id: header.id.clone(),
            started_ms: header.started_ms,
            duration_ms: run.duration_ms(),
            tests: run.cases.len(),
            counts: run.counts(),
            failures: new_failures + known,
            new_failures,
            fixed,
            earlier_runs: report.history.runs.len(),
            gap: run.gap(),
            shard: header.settings.selection.shard,
            cells: header.cells.iter().map(|cell| cell.name.clone()).collect(),
            hosts: run.sittings.iter().map(|sitting| sitting.host.clone()).collect(),
        }
    }
}
