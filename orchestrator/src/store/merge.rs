//! Joins shards and cells that ran apart into one run.
//!
//! The new header lists its parts, so that a shard that never arrived stays visible in every report.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::Path;

use indexmap::IndexMap;
use walkdir::WalkDir;

use super::error::{MergeConflict, StoreError};
use super::{Attempt, CaseResult, Entry, Header, Journal, Part, Run, RunFolder, Stop, attempt_folder, open_inside};
use crate::error::{Error, IoContext, Result};
use crate::plan::{Case, Selection, Settings, Whole};
use crate::vm::Cell;

/// Runs that are known to fit together.
pub struct Merger<'a> {
    runs: &'a [Run],
    header: Header,
    /// By the name in the merged run.
    cases: IndexMap<String, Source<'a>>,
}

struct Source<'a> {
    run: &'a Run,
    result: &'a CaseResult,
    cell: String,
}

impl<'a> Merger<'a> {
    /// `runs` is not empty. Nothing is written yet.
    pub fn new(runs: &'a [Run]) -> Result<Merger<'a>> {
        let (settings, parts) = (common_settings(runs)?, parts(runs)?);
        let all_cells: Vec<&Cell> = runs.iter().flat_map(|run| &run.header.cells).collect();
        let (mut cells, mut cases) = (IndexMap::new(), IndexMap::new());
        for run in runs {
            let mut names = HashMap::new();
            for cell in &run.header.cells {
                let name = distinct_name(cell, &all_cells);
                cells.entry(name.clone()).or_insert_with(|| Cell { name: name.clone(), ..cell.clone() });
                names.insert(&cell.name, name);
            }
            for result in run.cases.values() {
                let cell = names[&result.case.cell.name].clone();
                let name = Case::name_of(&result.case.test.name, &cell);
                if let Some(other) = cases.insert(name.clone(), Source { run, result, cell }) {
                    let was_balanced = [other.run, run].iter().any(|run| run.header.whole.hand.is_some());
                    return Err(conflict(other.run, run, MergeConflict::SameTest { name, was_balanced }));
                }
            }
        }
        cases.sort_by_cached_key(|_, source| (source.result.case.test.name.clone(), cells.get_index_of(&source.cell)));
        let mut header = Header::new(settings, cells.into_values().collect(), whole(&parts));
        header.started_ms = runs.iter().map(|run| run.header.started_ms).min().unwrap_or(header.started_ms);
        Ok(Merger { runs, header: Header { parts, ..header }, cases })
    }

    pub fn write(self, folder: &RunFolder) -> Result<()> {
        // A run is taken to have ended as its last sitting did, so the part that ended worst goes last.
        let mut runs: Vec<&Run> = self.runs.iter().collect();
        runs.sort_by_key(|run| (!run.is_complete(), severity(run.stop())));
        let sittings = runs.iter().flat_map(|run| &run.sittings).map(|it| Entry::Sitting(Box::new(it.clone())));
        let mut journal = Journal::open(folder.path())?;
        journal.append([Entry::Run(Box::new(self.header))].into_iter().chain(sittings))?;

        let mut last_test = None;
        for (name, Source { run, result, cell }) in self.cases {
            let test = &result.case.test;
            let mut entries =
                Vec::from_iter((last_test.replace(test) != Some(test)).then(|| Entry::Test(test.clone())));
            entries.push(Entry::Case { test: test.name.clone(), cell, skip: result.skip.clone() });
            if result.started && result.attempts.is_empty() {
                let turn = super::Turn { case: name.clone(), round: 1, retry: 0 };
                entries.push(Entry::Started { turn, at_ms: run.header.started_ms });
            }
            for attempt in &result.attempts {
                let turn = super::Turn { case: name.clone(), ..attempt.turn.clone() };
                entries.push(Entry::Attempt(Box::new(carry_over(attempt, turn, &run.folder, folder.path())?)));
            }
            journal.append(entries)?;
        }
        journal.sync()
    }
}

/// One header describes every case, so the runs have to agree on what decides a verdict. Each attempt has its own seed.
fn common_settings(runs: &[Run]) -> Result<Settings> {
    let first = &runs[0];
    let mut common = first.header.settings.clone();
    for run in runs {
        let own = &run.header.settings;
        let Settings { selection, seed, record, conduct, .. } = common.clone();
        if (Settings { selection, seed, record, conduct, ..own.clone() }) != common {
            return Err(conflict(first, run, MergeConflict::OtherSettings));
        }
    }
    let unsharded = |run: &Run| Selection { shard: None, durations: None, ..run.header.settings.selection.clone() };
    common.selection = unsharded(first);
    if runs.iter().any(|run| unsharded(run) != common.selection) {
        let mut seen = HashSet::new();
        let paths = runs.iter().flat_map(|run| &run.header.settings.selection.paths).filter(|&path| seen.insert(path));
        let is_alike = runs.iter().all(|run| run.header.settings.selection.bench == common.selection.bench);
        let bench = if is_alike { common.selection.bench } else { Default::default() };
        common.selection = Selection { paths: paths.cloned().collect(), bench, ..Selection::default() };
    }
    Ok(common)
}

fn conflict(first: &Run, second: &Run, cause: MergeConflict) -> Error {
    StoreError::Unmergeable { first: first.folder.clone(), second: second.folder.clone(), cause }.into()
}

fn parts(runs: &[Run]) -> Result<Vec<Part>> {
    let mut parts: Vec<(Part, &Run)> = Vec::new();
    for (part, run) in runs.iter().flat_map(|run| run.header.own_parts().into_iter().map(move |part| (part, run))) {
        for (other, other_run) in parts.iter().filter(|(other, _)| other.selection() == part.selection()) {
            let objection = match (other.shard, part.shard) {
                _ if other.id == part.id => MergeConflict::SameRun,
                (Some(first), Some(second)) if first == second => MergeConflict::SameShard(first),
                (Some(first), Some(second)) if first.count != second.count => MergeConflict::OtherCuts(first, second),
                _ => continue,
            };
            return Err(conflict(other_run, run, objection));
        }
        parts.push((part, run));
    }
    Ok(parts.into_iter().map(|(part, _)| part).collect())
}

fn whole(parts: &[Part]) -> Whole {
    let wholes: IndexMap<_, _> = parts.iter().map(|part| (part.selection(), &part.whole)).collect();
    if wholes.len() == 1 {
        return Whole { hand: None, ..wholes[0].clone() };
    }
    let digests: String = wholes.values().map(|whole| whole.digest.as_str()).collect();
    let digest = blake3::hash(digests.as_bytes()).to_hex()[..16].to_owned();
    Whole { count: wholes.values().map(|whole| whole.count).sum(), digest, hand: None }
}

/// Runs on different JDKs, or under different `--vm-flag`s, name their cells alike. Those cells take their builds or
/// their flags into their names.
fn distinct_name(cell: &Cell, all: &[&Cell]) -> String {
    let namesakes = || all.iter().filter(|other| other.name == cell.name);
    let mut name = cell.name.clone();
    if namesakes().any(|other| other.vm.jdk.describe() != cell.vm.jdk.describe()) {
        name += &format!("+{}", cell.vm.jdk.describe());
    }
    if namesakes().any(|other| other.flags != cell.flags) {
        name.extend(cell.flags.iter().map(|flag| format!("+{}", flag.trim_start_matches('-'))));
    }
    name
}

fn severity(stop: Option<&Stop>) -> u8 {
    match stop {
        Some(Stop::Done) => 0,
        Some(Stop::Budget | Stop::Failure) => 1,
        Some(Stop::Interrupted | Stop::Fault(_)) => 2,
        None => 3,
    }
}

/// Copies an attempt's regular files, and gives its record under a new turn.
pub fn carry_over(attempt: &Attempt, turn: super::Turn, from: &Path, to: &Path) -> Result<Attempt> {
    let mut moved = Attempt { turn, ..attempt.clone() };
    let [old, new] = [&attempt.turn, &moved.turn].map(attempt_folder);
    for entry in WalkDir::new(from.join(&old)).follow_root_links(false).into_iter().flatten() {
        let Ok(relative) = entry.path().strip_prefix(from.join(&old)) else { continue };
        let Ok(mut original) = open_inside(from, Path::new(&old).join(relative)) else { continue };
        let copy = to.join(&new).join(relative);
        std::fs::create_dir_all(copy.parent().unwrap_or(to))
            .and_then(|()| std::io::copy(&mut original, &mut File::create(&copy)?))
            .cannot("write", &copy)?;
    }
    moved.paths_mut().for_each(|path| *path = path.replacen(&old, &new, 1));
    Ok(moved)
}
