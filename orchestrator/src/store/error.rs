//! Why a folder cannot be used as a run's, or runs cannot be merged.

use std::path::PathBuf;

use super::FORMAT;
use crate::error::Error;
use crate::files::JOURNAL_FILE;
use crate::plan::Shard;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{0} is a file, and a run needs a folder")]
    IsAFile(PathBuf),
    #[error("a run folder's path must be UTF-8 without `:`: {0}")]
    UnfitPath(PathBuf),
    #[error("another stressctl is running in {0}")]
    Locked(PathBuf),
    #[error("{0} holds another run; name a new folder, or add --resume")]
    HoldsARun(PathBuf),
    #[error("{folder} already holds `{name}`; name a new folder")]
    WouldReplace { folder: PathBuf, name: &'static str },
    #[error("{0} is not a run folder: it has no readable {JOURNAL_FILE}")]
    NotARun(PathBuf),
    #[error("{0} is damaged: its {JOURNAL_FILE} does not begin with a run")]
    NoHeader(PathBuf),
    #[error("{folder} is in format {format}, from a newer stressctl; this one reads up to format {FORMAT}")]
    NewerFormat { folder: PathBuf, format: u64 },
    #[error("{folder} has no test `{name}`{advice}")]
    UnknownTest { folder: PathBuf, name: String, advice: String },
    #[error("`{name}` names {count} tests; choose one:\n  {}", first.join("\n  "))]
    AmbiguousTest { name: String, count: usize, first: Vec<String> },
    #[error("{folder} has no VM or cell `{name}`{advice}")]
    UnknownCell { folder: PathBuf, name: String, advice: String },
    #[error("no benchmark has a score in both {old} and {new}")]
    NoCommonScore { old: String, new: String },
    #[error("cannot merge {first} and {second}: {cause}")]
    Unmergeable { first: PathBuf, second: PathBuf, cause: MergeConflict },
}

#[derive(Debug, thiserror::Error)]
pub enum MergeConflict {
    #[error("they are the same run")]
    SameRun,
    #[error("both are shard {0}")]
    SameShard(Shard),
    #[error("shards {0} and {1} were not cut alike")]
    OtherCuts(Shard, Shard),
    #[error("they were run with different repeats, retries, stress time or factors")]
    OtherSettings,
    #[error("both hold the test {name}{}", if *was_balanced { "; give every shard the same --durations" } else { "" })]
    SameTest { name: String, was_balanced: bool },
}

impl From<StoreError> for Error {
    fn from(cause: StoreError) -> Error {
        Error::usage(cause)
    }
}
