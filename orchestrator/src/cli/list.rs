//! `stressctl list`

use std::io::Write;

use serde_json::json;

use crate::error::{Exit, Result};
use crate::plan::Case;
use crate::report::text::printable;
use crate::secrets::Holder;
use crate::units::count;

#[derive(clap::Args)]
pub struct Options {
    /// Print a JSON array, with the tests that are left out
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    selection: super::selection::Options,
}

impl Options {
    /// Standard output has a line for each selected test. What is left out is a diagnostic.
    pub fn execute(self) -> Result<Exit> {
        let (plan, _) = self.selection.plan(&self.selection.request(None)?)?;
        let selected = || plan.cases.iter().map(|(case, how)| (case, how.skip()));
        let skipped = selected().filter(|(_, skip)| skip.is_some()).count();
        plan.warnings.iter().for_each(|warning| super::warn(warning));
        if self.json {
            let chosen = selected().map(|(case, skip)| match (skip, case.test.fault.as_deref()) {
                (Some(_), _) => describe(case, "skip", skip),
                (None, fault) => describe(case, if fault.is_some() { "error" } else { "run" }, fault),
            });
            let left_out = plan.left_out.iter().map(|left| describe(&left.case, "left out", Some(left.reason)));
            super::print(|out| writeln!(out, "{:#}", chosen.chain(left_out).collect::<serde_json::Value>()))?;
        } else {
            super::print(|out| {
                selected().try_for_each(|(case, skip)| match skip {
                    Some(reason) => writeln!(out, "{}  (skipped: {})", printable(&case.name), printable(reason)),
                    None if let Some(fault) = &case.test.fault => {
                        writeln!(out, "{}  (error: {})", printable(&case.name), printable(fault))
                    }
                    None => writeln!(out, "{}", printable(&case.name)),
                })
            })?;
            let line =
                |left: &crate::plan::LeftOut| format!("left out: {} {}\n", printable(&left.case.name), left.reason);
            let (to_run, left_out) = (count(plan.cases.len() - skipped, "test"), plan.left_out.len());
            let lines: String = plan.left_out.iter().map(line).collect();
            let _ = writeln!(std::io::stderr(), "{lines}{to_run} to run, {skipped} skipped, {left_out} left out");
        }
        plan.check_not_empty().map(|()| Exit::Success)
    }
}

fn describe(Case { name, test, cell }: &Case, plan: &str, reason: Option<&str>) -> serde_json::Value {
    json!({
        "name": name, "id": test.id, "vm": cell.vm.name, "cell": cell.name, "flags": cell.flags.concealed(), "file": test.file,
        "summary": test.summary, "tags": test.tags, "plan": plan, "reason": reason,
    })
}
