//! Reads `--known`: the culprits and signatures of findings that need not be reported again.

use std::path::Path;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::store::{RESULTS_FILE, Status};

/// Of `results.json`.
#[derive(Deserialize)]
struct Results {
    tests: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    id: String,
    status: Status,
    signature: Option<String>,
    #[serde(default)]
    culprit: Option<String>,
}

/// `path` is a list with one on each line, or an earlier hunt's folder or its `results.json`.
pub fn read_known(path: &Path) -> Result<Vec<String>> {
    let file = if path.is_dir() { path.join(RESULTS_FILE) } else { path.to_owned() };
    let text = std::fs::read_to_string(&file).map_err(|cause| Error::unreadable(&file, cause))?;
    let text = text.trim_start_matches('\u{feff}');
    if file.extension().is_some_and(|extension| extension == "json") {
        let results: Results = serde_json::from_str(text).map_err(|cause| Error::unreadable(&file, cause))?;
        let findings = results.tests.into_iter().filter(|row| row.id != "search" && row.status.is_failure());
        return Ok(findings.filter_map(|row| row.culprit.or(row.signature)).collect());
    }
    let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    Ok(lines.map(str::to_owned).collect())
}
