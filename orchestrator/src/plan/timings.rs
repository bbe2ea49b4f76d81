//! How long each case of an earlier run took. `results.json` says so without the cost of replaying the journal.

use std::io;
use std::path::Path;

use serde::Deserialize;

use crate::files::RESULTS_FILE;

#[derive(Deserialize)]
pub struct Timing {
    pub name: String,
    pub duration_ms: f64,
    #[serde(default)]
    pub started: bool,
    pub finished: bool,
}

#[derive(Deserialize)]
struct Results {
    tests: Vec<Timing>,
}

pub fn read(run: &Path) -> io::Result<Vec<Timing>> {
    let results: Results = serde_json::from_slice(&std::fs::read(run.join(RESULTS_FILE))?)?;
    Ok(results.tests)
}
