//! Reads the catalog files and jtreg suites that the user named.

use std::path::PathBuf;

use rayon::prelude::*;

use super::{Selection, discover};
use crate::catalog::{Loaded, Mistakes, yaml};
use crate::error::Result;
use crate::jtreg;

/// The tests under `paths`, in the order of their files' names and then as written. Of `selection` only the options
/// that change a test's definition count.
pub fn load(paths: &[PathBuf], selection: &Selection) -> Result<Loaded> {
    let (files, targets) = discover::find(paths)?;
    let loaded: Vec<_> = files.par_iter().map(|file| yaml::load(file, &selection.bench)).collect();
    let (mut tests, mut mistakes) = (Vec::new(), Vec::new());
    for result in loaded {
        match result {
            Ok(more) => tests.extend(more),
            Err(Mistakes(more)) => mistakes.extend(more),
        }
    }
    if !mistakes.is_empty() {
        return Err(Mistakes(mistakes).into());
    }
    selection.bench.check_params(tests.iter().filter_map(|test| test.bench.as_deref()))?;
    let suites = jtreg::load(targets, &selection.jtreg)?;
    tests.extend(suites.tests);
    Ok(Loaded { tests, warnings: suites.warnings })
}
