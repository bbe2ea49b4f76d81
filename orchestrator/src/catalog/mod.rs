//! Finds catalog files and jtreg suites, and reads them into [`Test`]s.
//!
//! Every mistake that can be seen without running anything is reported here, with its file and line.

mod discover;
mod test;
pub mod variables;
pub mod yaml;

use std::fmt;
use std::path::PathBuf;

use rayon::prelude::*;

pub use self::test::*;
use crate::error::{Error, Result};
use crate::jtreg;
use crate::plan::Selection;

#[derive(Default)]
pub struct Loaded {
    pub tests: Vec<Test>,
    /// What is probably a slip, but stops nothing.
    pub warnings: Vec<String>,
}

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
        return Err(Error::Catalog(Mistakes(mistakes)));
    }
    selection.bench.check_params(&tests)?;
    let suites = jtreg::load(targets, &selection.jtreg)?;
    tests.extend(suites.tests);
    Ok(Loaded { tests, warnings: suites.warnings })
}

/// Something wrong in a file that the user wrote.
#[derive(Debug)]
pub struct Mistake {
    pub file: PathBuf,
    pub position: Option<Position>,
    pub cause: String,
}

#[derive(Debug)]
pub struct Position {
    pub line: usize,
    pub column: usize,
    /// The line itself.
    pub text: String,
}

#[derive(Debug, thiserror::Error)]
pub struct Mistakes(pub Vec<Mistake>);

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const WIDEST_QUOTE: usize = 160;
        let (file, cause) = (self.file.display(), &self.cause);
        let Some(Position { line, column, text }) = &self.position else { return write!(f, "{file}: {cause}") };
        write!(f, "{file}:{line}:{column}: {cause}")?;
        if !text.trim().is_empty() && text.len().max(*column) <= WIDEST_QUOTE {
            write!(f, "\n{line:>6} | {text}\n       | {:>column$}", "^")?;
        }
        Ok(())
    }
}

impl fmt::Display for Mistakes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0.as_slice() {
            [only] => only.fmt(f),
            several => {
                write!(f, "the catalogs have mistakes")?;
                several.iter().try_for_each(|mistake| write!(f, "\n{mistake}"))
            }
        }
    }
}
