//! What can stop a command, and the exit status that each outcome maps to.
//!
//! What goes wrong inside one test is never an [`Error`]: it is that test's verdict.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A module's own error, which has the wording.
type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The command cannot be carried out as it was given.
    #[error(transparent)]
    Usage(Cause),
    /// Of a path that the user named.
    #[error("cannot read {path}: {cause}")]
    Unreadable { path: PathBuf, cause: Cause },
    #[error("{action}: {source}")]
    Io { action: String, source: io::Error },
    /// Something that the run depends on has failed.
    #[error(transparent)]
    Fault(Cause),
}

impl Error {
    /// A module's own error, for which the user's input is to blame.
    pub fn usage(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
        Error::Usage(Box::new(cause))
    }

    /// A module's own error, for which something that the run depends on is to blame.
    pub fn fault(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
        Error::Fault(Box::new(cause))
    }

    pub fn unreadable(path: &Path, cause: impl std::error::Error + Send + Sync + 'static) -> Error {
        Error::Unreadable { path: path.to_owned(), cause: Box::new(cause) }
    }

    pub fn exit(&self) -> Exit {
        match self {
            Error::Usage(_) | Error::Unreadable { .. } => Exit::Usage,
            Error::Io { .. } | Error::Fault(_) => Exit::Fault,
        }
    }
}

/// The process's exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    TestsFailed = 1,
    Usage = 2,
    Fault = 3,
    /// Nothing failed, but a selected test got no verdict, or none ran.
    Incomplete = 4,
    Interrupted = 130,
}

/// Says what was being done when an I/O operation failed.
pub trait IoContext<T> {
    /// Reads as "cannot `verb` `path`: cause".
    fn cannot(self, verb: &str, path: &Path) -> Result<T>;
    /// Reads as "cannot `action`: cause".
    fn cannot_do(self, action: &str) -> Result<T>;
}

impl<T, E: Into<io::Error>> IoContext<T> for Result<T, E> {
    fn cannot(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|error| Error::Io { action: format!("cannot {verb} {}", path.display()), source: error.into() })
    }

    fn cannot_do(self, action: &str) -> Result<T> {
        self.map_err(|error| Error::Io { action: format!("cannot {action}"), source: error.into() })
    }
}

/// "; did you mean `x`?" for the candidate that `word` is most likely a slip for, or nothing when none is close.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, nearest)| format!("; did you mean `{nearest}`?"))
        .unwrap_or_default()
}

/// As [`did_you_mean`], but when none is close it lists them all, after `preface`.
pub fn nearest_or_all<'a>(word: &str, known: impl Iterator<Item = &'a str> + Clone, preface: &str) -> String {
    match did_you_mean(word, known.clone()) {
        nearest if nearest.is_empty() => format!("; {preface} {}", known.collect::<Vec<_>>().join(", ")),
        nearest => nearest,
    }
}
