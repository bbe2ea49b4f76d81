//! `stressctl compare`

use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;

use super::conclusion::Gate;
use crate::bench::statistics::Shift;
use crate::error::{Exit, Result};
use crate::report::bench::compare::Pairs;
use crate::report::compare::Comparison;
use crate::store::Run;

#[derive(clap::Args)]
pub struct Options {
    /// The run to compare with
    old: PathBuf,
    /// The run to judge; with --cells it may be left out, to compare within OLD
    #[arg(required_unless_present = "cells")]
    new: Option<PathBuf>,
    /// Compare the benchmarks of two VMs or cells, and nothing else
    #[arg(long, num_args = 2, value_names = ["OLD_CELL", "NEW_CELL"], action = clap::ArgAction::Set)]
    #[arg(conflicts_with = "fail_on_new")]
    cells: Vec<String>,
    /// Also fail if a benchmark is shown to be slower
    #[arg(long)]
    fail_on_slower: bool,
    #[command(flatten)]
    gate: Gate,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Options {
    pub fn execute(self) -> Result<Exit> {
        let (old, new) = rayon::join(|| Run::load(&self.old), || self.new.as_deref().map(Run::load).transpose());
        let (old, new) = (old?, new?);
        [&old].into_iter().chain(&new).for_each(super::warn_of_damage);
        let new = new.as_ref().unwrap_or(&old);
        let [old_cell, new_cell] = &self.cells[..] else { return self.compare_runs(&old, new) };
        let pairs = Pairs::of_cells((&old, old_cell), (new, new_cell))?;
        self.show(&pairs, |out| pairs.print(out))?;
        Ok(self.gate.exit(new, new.has_failures() || self.is_too_slow(&pairs)))
    }

    fn compare_runs(&self, old: &Run, new: &Run) -> Result<Exit> {
        if !new.cases.keys().any(|name| old.cases.contains_key(name)) {
            super::warn("the runs have no test in common; a test's name ends in that of its VM or cell");
        }
        let comparison = Comparison::new(old, new);
        self.show(&comparison, |out| comparison.print(out))?;
        let has_failures = if self.gate.fail_on_new { !comparison.new_failures.is_empty() } else { new.has_failures() };
        let exit = self.gate.exit(new, has_failures || self.is_too_slow(&comparison.pairs));
        if self.fail_on_slower && comparison.pairs.benchmarks.is_empty() {
            super::warn("--fail-on-slower has nothing to judge: no benchmark has a score on both sides");
            // A gate that cannot fail must not pass benchmarks. Runs without any have nothing for it to miss.
            let has_benchmarks = old.cases.values().chain(new.cases.values()).any(|it| it.case.test.bench.is_some());
            if has_benchmarks && exit == Exit::Success && !self.gate.allow_incomplete {
                return Ok(Exit::Incomplete);
            }
        }
        Ok(exit)
    }

    fn is_too_slow(&self, pairs: &Pairs) -> bool {
        self.fail_on_slower && pairs.count(Shift::Slower) > 0
    }

    fn show(&self, data: &impl Serialize, print: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        super::print(
            |out| if self.json { writeln!(out, "{}", serde_json::to_string_pretty(data)?) } else { print(out) },
        )
    }
}
