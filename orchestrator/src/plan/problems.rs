//! Gives `--problem-list`, `--known-problems` and `--run-ignored` their meaning for tests outside a jtreg suite, whose
//! own reader has applied them to the rest.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::Case;
use crate::error::Result;
use crate::jtreg::{Options, ProblemList};

pub struct Problems<'a> {
    options: &'a Options,
    /// Each name that is listed for this platform, with the reason to give for skipping it.
    reasons: IndexMap<String, String>,
    used: HashSet<usize>,
}

impl<'a> Problems<'a> {
    pub fn read(options: &'a Options) -> Result<Problems<'a>> {
        let mut reasons = IndexMap::new();
        for file in &options.problem_lists {
            reasons.extend(ProblemList::read(file)?.reasons_here().map(|(name, reason)| (name.to_owned(), reason)));
        }
        Ok(Problems { options, reasons, used: HashSet::new() })
    }

    /// False if the case is to be left out.
    pub fn apply(&mut self, case: &mut Case) -> bool {
        if case.test.jtreg.is_some() {
            return true;
        }
        if self.options.run_ignored && case.test.ignore.is_some() {
            Arc::make_mut(&mut case.test).ignore = None;
        }
        let names = if self.reasons.is_empty() { Vec::new() } else { names(case) };
        let entries: Vec<_> = names.iter().filter_map(|name| self.reasons.get_index_of(name)).collect();
        self.used.extend(&entries);
        if let (Some(&entry), true) = (entries.first(), self.options.skips_problems()) {
            Arc::make_mut(&mut case.test).ignore = Some(self.reasons[entry].clone());
        }
        !self.options.runs_only_problems() || !entries.is_empty() || case.test.known.is_some()
    }

    /// A warning for each entry that has matched no case.
    pub fn idle_entries(&self) -> impl Iterator<Item = String> {
        let idle = self.reasons.iter().enumerate().filter(|(entry, _)| !self.used.contains(entry));
        idle.map(|(_, (name, reason))| format!("{name} matches no test ({reason})"))
    }
}

/// What an entry may call the case: its name, with or without its cell and its matrix values, its id, or `FILE#ID`.
fn names(Case { name, test, .. }: &Case) -> Vec<String> {
    let mut names = vec![name.clone(), test.name.clone(), test.id.clone()];
    let id_in_name = format!("/{}", test.id);
    let at = test.name.rfind(&format!("{id_in_name}[")).or(test.name.strip_suffix(&id_in_name).map(str::len));
    if let Some((catalog, with_values)) = at.map(|at| (&test.name[..at], &test.name[at + 1..])) {
        names.extend([format!("{catalog}{id_in_name}"), with_values.to_owned()]);
    }
    // The file may be named from any folder above it.
    for folder in test.file.ancestors().skip(1) {
        let file = test.file.strip_prefix(folder).unwrap_or(&test.file).display();
        names.extend([file.to_string(), format!("{file}#{}", test.id)]);
    }
    names
}
