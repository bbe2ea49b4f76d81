//! `stressctl compare`

use std::path::PathBuf;

use crate::error::{Exit, Result};
use crate::report::compare::Comparison;
use crate::store::Run;

#[derive(clap::Args)]
pub struct Options {
    /// The run to compare with
    old: PathBuf,
    /// The run to judge
    new: PathBuf,
    /// Fail only on new failures, and not on those that OLD has too
    #[arg(long)]
    fail_on_new: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Options {
    pub fn execute(self) -> Result<Exit> {
        let (old, new) = rayon::join(|| Run::load(&self.old), || Run::load(&self.new));
        let (old, new) = (old?, new?);
        [&old, &new].into_iter().for_each(super::warn_of_damage);
        if !new.cases.keys().any(|name| old.cases.contains_key(name)) {
            super::warn("the runs have no test in common; a test's name ends in that of its VM or cell");
        }
        let comparison = Comparison::new(&old, &new);
        super::print(|out| match self.json {
            true => writeln!(out, "{}", serde_json::to_string_pretty(&comparison)?),
            false => comparison.print(out),
        })?;
        let has_failures = if self.fail_on_new { !comparison.new_failures.is_empty() } else { new.has_failures() };
        Ok(if has_failures || new.has_lost_results() { Exit::TestsFailed } else { Exit::Success })
    }
}
