//! What earlier runs say about the tests of this one.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{REPORTS, RESULTS_FILE};

const RUNS_CONSULTED: usize = 5;

#[derive(Deserialize)]
struct Timings {
    tests: Vec<Timing>,
}

#[derive(Deserialize)]
struct Timing {
    name: String,
    duration_ms: f64,
}

/// The other runs beside `run` and under `reports/`, the most recently written first.
fn neighbours(run: &Path) -> Vec<PathBuf> {
    let entries = run.parent().into_iter().chain([Path::new(REPORTS)]).flat_map(Path::read_dir).flatten().flatten();
    let dated = entries.filter_map(|entry| {
        let written = entry.path().join(RESULTS_FILE).metadata().and_then(|file| file.modified()).ok()?;
        Some((Reverse(written), entry.path().canonicalize().ok()?))
    });
    dated.collect::<BTreeSet<_>>().into_iter().map(|(_, folder)| folder).filter(|folder| folder != run).collect()
}

/// How long each of the named cases last took. These only order the queue, so a run that cannot be read is passed over.
pub fn durations<'a>(run: &Path, names: impl Iterator<Item = &'a str>) -> HashMap<&'a str, f64> {
    let (mut unknown, mut known): (HashSet<&str>, _) = (names.collect(), HashMap::new());
    for folder in neighbours(run).into_iter().take(RUNS_CONSULTED) {
        if unknown.is_empty() {
            break;
        }
        let file = File::open(folder.join(RESULTS_FILE)).ok();
        let timings = file.and_then(|file| serde_json::from_reader::<_, Timings>(BufReader::new(file)).ok());
        for timing in timings.into_iter().flat_map(|timings| timings.tests).filter(|timing| timing.duration_ms > 0.0) {
            known.extend(unknown.take(timing.name.as_str()).map(|name| (name, timing.duration_ms)));
        }
    }
    known
}
