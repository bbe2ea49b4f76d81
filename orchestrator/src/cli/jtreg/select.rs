//! The tests that jtreg's command line selects, and what its options add to each.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::command_line::CommandLine;
use super::outcome::{Filter, Kind, Totals};
use crate::catalog::Test;
use crate::cli::error::CommandError;
use crate::error::{Error, Result};
use crate::jtreg::{self, ProblemList, Target};
use crate::plan::Selection;
use crate::store::{Run, Shelf};

/// `runs` is the folder of earlier runs. The tests that are passed over are counted in `totals`.
pub fn tests(line: &CommandLine, selection: &Selection, runs: &Path, totals: &mut Totals) -> Result<Vec<Test>> {
    let target = |path: &PathBuf| Target::parse(path)?.ok_or_else(|| CommandError::OutsideSuites(path.clone()).into());
    let targets = selection.paths.iter().map(target).collect::<Result<_>>()?;
    let tests = jtreg::load(targets, &selection.jtreg)?.tests;
    let (excluded, matched) = (listed_in(&line.excludes)?, listed_in(&line.matches)?);
    let earlier = if line.statuses.is_empty() { HashMap::new() } else { latest_verdicts(runs)? };
    let objection = |test: &Test| {
        let keywords: Vec<_> = test.tags.iter().map(|tag| tag.to_lowercase()).collect();
        if excluded.contains(&test.id) {
            Some(Filter::Excluded)
        } else if !line.keywords.iter().all(|expression| expression.matches(&keywords)) {
            Some(Filter::Keywords)
        } else if !line.statuses.is_empty() && !line.statuses.contains(&earlier.get(&identity(test)).copied()) {
            Some(Filter::PriorStatus)
        } else if !line.matches.is_empty() && !matched.contains(&test.id) {
            Some(Filter::NotMatched)
        } else {
            None
        }
    };
    let absolute = |path: &PathBuf| path.canonicalize().map_err(|error| Error::unreadable(path, error));
    let class_path = line.class_path.iter().map(absolute).collect::<Result<Vec<_>>>()?;

    let mut selected = Vec::new();
    for mut test in tests {
        if let Some(filter) = objection(&test) {
            totals.pass_over(filter);
            continue;
        }
        // jtreg has no silent skip of a test that was selected: `@ignore` is an error, and so is what we cannot run.
        if let Some(reason) = test.ignore.take() {
            test.fault.get_or_insert(format!("Test ignored: {reason}"));
        }
        test.jtreg.get_or_insert_default().jars.extend_from_slice(&class_path);
        for step in &mut test.steps {
            step.env.clone_from(&line.environment);
        }
        selected.push(test);
    }
    Ok(selected)
}

fn listed_in(files: &[PathBuf]) -> Result<HashSet<String>> {
    let mut ids = HashSet::new();
    for file in files {
        ids.extend(ProblemList::read(file)?.reasons_here().map(|(id, _)| id.to_owned()));
    }
    Ok(ids)
}

/// A test's name depends on which other suites are in the run, and this does not.
fn identity(test: &Test) -> (PathBuf, String) {
    (test.file.clone(), test.id.clone())
}

fn latest_verdicts(runs: &Path) -> Result<HashMap<(PathBuf, String), Kind>> {
    let mut verdicts = HashMap::new();
    let latest_first = if runs.is_dir() { Shelf::scan(runs)?.runs } else { Vec::new() };
    for shelved in latest_first {
        for result in Run::load(&shelved.folder)?.cases.values() {
            if let Some(kind) = Kind::of(result) {
                verdicts.entry(identity(&result.case.test)).or_insert(kind);
            }
        }
    }
    Ok(verdicts)
}
