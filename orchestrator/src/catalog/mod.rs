//! What a [`Test`] is, and how a YAML catalog is read into tests.
//!
//! Every mistake that can be seen without running anything is reported here, with its file and line.

mod error;
pub mod hunt;
pub mod jtreg;
pub mod known;
pub mod properties;
pub mod requires;
pub mod tags;
mod test;
pub mod variables;
pub mod yaml;

use std::fmt;
use std::path::PathBuf;

pub use self::error::{ConditionError, TagExpressionError, ValueError};
pub use self::known::Known;
pub use self::test::*;
pub use self::yaml::{combinations, suffix};
use crate::error::Error;

#[derive(Default)]
pub struct Loaded {
    pub tests: Vec<Test>,
    /// What is probably a slip, but stops nothing.
    pub warnings: Vec<String>,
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

pub struct CatalogFile {
    /// As the user would write it.
    pub shown: PathBuf,
    pub absolute: PathBuf,
    /// `mlvm/call-sites`: how its tests' names begin.
    pub name: String,
}

impl From<Mistakes> for Error {
    fn from(mistakes: Mistakes) -> Error {
        Error::usage(mistakes)
    }
}
