//! Reads the catalog files, jtreg suites and annotated sources that the user named.

use std::path::PathBuf;

use rayon::prelude::*;

use super::{Selection, discover};
use crate::annotated::Reader;
use crate::catalog::{Loaded, Mistakes, yaml};
use crate::error::Result;
use crate::jtreg;
use crate::vm::Jdk;

/// The tests under `paths`, in the order of their files' names and then as written. Of `selection` only the options
/// that change a test's definition count. The compiler of `jdk` reads the annotations of sources.
pub fn load(paths: &[PathBuf], selection: &Selection, jdk: &Jdk) -> Result<Loaded> {
    let discover::Found { catalogs, suites, sources } = discover::find(paths)?;
    let reader = Reader::new(jdk.clone());
    let loaded: Vec<_> = catalogs.par_iter().map(|file| yaml::load(file, &selection.bench, &reader)).collect();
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
    let annotated = reader.load(&sources, &tests, &selection.bench)?;
    tests.extend(annotated.tests);
    selection.bench.check_params(tests.iter().filter_map(|test| test.bench.as_deref()))?;
    let suites = jtreg::load(suites, &selection.jtreg)?;
    tests.extend(suites.tests);
    Ok(Loaded { tests, warnings: [annotated.warnings, suites.warnings].concat() })
}
