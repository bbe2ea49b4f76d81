//! What earlier runs say about the tests of this one.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::{REPORTS, RESULTS_FILE};
use crate::plan::timings;

const RUNS_CONSULTED: usize = 5;

/// How far back to follow a case that run after run has not reached.
const RUNS_SEARCHED: usize = 50;

/// What earlier runs lead us to expect of a case.
#[derive(Clone, Copy, Debug, Default)]
pub struct Past {
    pub duration_ms: Option<f64>,
    /// Whether the last run that held it stopped before it had finished.
    pub was_cut_off: bool,
    /// How many runs in a row have stopped before it started.
    pub runs_waited: u32,
}

/// The other runs beside `run` and under `reports/`, the most recently written first.
pub fn neighbours(run: &Path) -> Vec<PathBuf> {
    let entries = run.parent().into_iter().chain([Path::new(REPORTS)]).flat_map(Path::read_dir).flatten().flatten();
    let dated = entries.filter_map(|entry| {
        let written = entry.path().join(RESULTS_FILE).metadata().and_then(|file| file.modified()).ok()?;
        Some((Reverse(written), entry.path().canonicalize().ok()?))
    });
    dated.collect::<BTreeSet<_>>().into_iter().map(|(_, folder)| folder).filter(|folder| folder != run).collect()
}

/// The past of those of the named cases that have one. It only orders the queue, so a run that cannot be read is passed
/// over. The run `first` counts as the latest.
pub fn pasts<'a>(run: &Path, first: Option<&Path>, names: impl Iterator<Item = &'a str>) -> HashMap<&'a str, Past> {
    let names: HashSet<&str> = names.collect();
    let (mut pasts, mut waiting, mut timed) = (HashMap::<&str, Past>::new(), HashSet::new(), 0);
    let others = neighbours(run).into_iter().filter(|folder| Some(folder.as_path()) != first);
    for (consulted, folder) in first.map(Path::to_owned).into_iter().chain(others).take(RUNS_SEARCHED).enumerate() {
        if waiting.is_empty() && (timed == names.len() || consulted >= RUNS_CONSULTED) {
            break;
        }
        for row in timings::read(&folder).unwrap_or_default() {
            let Some(&name) = names.get(row.name.as_str()) else { continue };
            let past = pasts.entry(name).or_insert_with(|| {
                waiting.insert(name);
                Past { was_cut_off: !row.finished, ..Past::default() }
            });
            if row.started || row.finished {
                waiting.remove(name);
            } else if waiting.contains(name) {
                past.runs_waited += 1;
            }
            if past.duration_ms.is_none() && row.duration_ms > 0.0 {
                past.duration_ms = Some(row.duration_ms);
                timed += 1;
            }
        }
    }
    pasts
}
