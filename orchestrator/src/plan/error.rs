//! Why the paths and options that were given make no plan.

use std::io;
use std::path::PathBuf;

use super::thread_factory::VIRTUAL_THREADS;
use crate::catalog::{ConditionError, TagExpressionError};
use crate::error::Error;

#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    #[error("{0} holds no catalog (*.yaml or *.yml), no JMH or jcstress source, and is under no TEST.ROOT")]
    NothingFound(PathBuf),
    #[error("the path {0} is not valid UTF-8")]
    NotUtf8(PathBuf),
    #[error("no test is selected: the catalogs hold none")]
    NoTests,
    #[error("no test is selected; for example, {example} {reason}")]
    AllLeftOut { example: String, reason: &'static str },
    #[error("two tests have the name {0}; change the id of one")]
    Twins(String),
    #[error("--filter: {0}")]
    Filter(globset::Error),
    #[error("no test is selected by --filter '{filter}'{advice}")]
    IdleFilter { filter: String, advice: String },
    #[error("--tags '{expression}': {cause}")]
    Tags { expression: String, cause: TagExpressionError },
    #[error("no test has the tag `{tag}`{advice}")]
    UnknownTag { tag: String, advice: String },
    #[error("a shard is K/N, with K from 1 to N")]
    NotAShard,
    #[error("--durations: cannot read {file}: {cause}")]
    Durations { file: PathBuf, cause: io::Error },
    #[error("{file}: in `{key}` of the test `{id}`: {cause}")]
    Condition { file: PathBuf, key: &'static str, id: String, cause: ConditionError },
    #[error(
        "--thread-factory virtual needs JDK {VIRTUAL_THREADS} or later; {cell} runs on {version}, which has no \
         virtual threads"
    )]
    NoVirtualThreads { cell: String, version: String },
    #[error("{0}: a matrix file is one YAML document with `axes`")]
    NotAMatrix(PathBuf),
    #[error("{file} has no cell for the {noun} `{name}`; its {noun}s are {names}, and --{axis} NAME=PATH replaces one")]
    NotInMatrix { file: PathBuf, axis: &'static str, noun: &'static str, name: String, names: String },
}

impl From<PlanError> for Error {
    fn from(cause: PlanError) -> Error {
        Error::usage(cause)
    }
}
