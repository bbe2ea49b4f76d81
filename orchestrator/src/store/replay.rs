//! Reads a journal's entries, in their order, into a [`Run`].

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::{CaseResult, Entry, Header, Journal, Run, Status, StoreError};
use crate::catalog::Test;
use crate::error::Result;
use crate::plan::Case;
use crate::vm::Cell;

impl Run {
    /// Reads a run folder, finished or not.
    pub fn load(folder: &Path) -> Result<Run> {
        Run::load_if_begun(folder)?.ok_or_else(|| StoreError::NotARun(folder.to_owned()).into())
    }

    /// None if there is no journal, or if its header never got written.
    pub fn load_if_begun(folder: &Path) -> Result<Option<Run>> {
        let (mut replay, journal_bytes) = (None, Journal::length(folder));
        let damaged_lines = Journal::read(folder, |entry| match (&mut replay, entry) {
            (None, Entry::Run(header)) => replay = Some(Replay::new(folder, *header)),
            (Some(replay), entry) => replay.apply(entry),
            (None, _) => {}
        })?;
        Ok(replay.map(|replay| Run { damaged_lines, journal_bytes, ..replay.finish() }))
    }
}

struct Replay {
    run: Run,
    cells: HashMap<String, Arc<Cell>>,
    tests: HashMap<String, Arc<Test>>,
}

impl Replay {
    fn new(folder: &Path, header: Header) -> Replay {
        let cells = header.cells.iter().map(|cell| (cell.name.clone(), Arc::new(cell.clone()))).collect();
        let (sittings, cases, running) = Default::default();
        let run =
            Run { folder: folder.to_owned(), header, sittings, cases, running, damaged_lines: 0, journal_bytes: 0 };
        Replay { run, cells, tests: HashMap::new() }
    }

    /// An entry that depends on a damaged one is passed over with it.
    fn apply(&mut self, entry: Entry) {
        let run = &mut self.run;
        match entry {
            Entry::Run(_) => {}
            Entry::Sitting(sitting) => {
                run.running.clear();
                run.sittings.push(*sitting);
            }
            Entry::Cell(cell) => {
                for recorded in run.header.cells.iter_mut().filter(|recorded| recorded.name == cell.name) {
                    recorded.clone_from(&cell);
                }
                self.cells.insert(cell.name.clone(), cell.into());
            }
            Entry::Test(test) => _ = self.tests.insert(test.name.clone(), test),
            Entry::Case { test, cell, skip } => {
                let Some((test, cell)) = self.tests.get(&test).zip(self.cells.get(&cell)) else { return };
                let (case, attempts) = (Case::new(test.clone(), cell.clone()), Vec::new());
                let result = CaseResult {
                    case,
                    skip,
                    attempts,
                    started: false,
                    finished: false,
                    status: Status::Skipped,
                    reason: None,
                    exceeds_bound: false,
                };
                run.cases.insert(result.case.name.clone(), result);
            }
            Entry::Started { turn, at_ms } => {
                if let Some(result) = run.cases.get_mut(&turn.case) {
                    result.started = true;
                }
                run.running.insert(turn, at_ms);
            }
            Entry::Attempt(mut attempt) => {
                run.running.remove(&attempt.turn);
                let Some(result) = run.cases.get_mut(&attempt.turn.case) else { return };
                // Most cases have one attempt of one step, and a vector's least growth is to four.
                attempt.steps.shrink_to_fit();
                result.attempts.reserve_exact(usize::from(result.attempts.is_empty()));
                result.attempts.push(*attempt);
                result.started = true;
            }
            Entry::End(ending) => {
                if let Some(sitting) = run.sittings.last_mut() {
                    sitting.end = Some(ending);
                }
            }
        }
    }

    fn finish(self) -> Run {
        let (stop, mut run) = (self.run.stop().cloned(), self.run);
        if stop.is_some() {
            run.running.clear();
        }
        run.cases.values_mut().for_each(|case| case.conclude(&run.header.settings, stop.as_ref()));
        super::bounds::enforce(&mut run);
        run
    }
}
