//! What can be wrong with JMH's and jcstress's sources.

use std::path::PathBuf;

use super::jmh::MOST_POINTS;
use crate::bench::BenchError;
use crate::error::Error;

/// It stops the command.
#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error(
        "{0} has no concrete class with JMH's @Benchmark or jcstress's @JCStressTest, and is under no TEST.ROOT; \
         any other program needs an entry in a catalog"
    )]
    NoTest(PathBuf),
    #[error("{one} and {other} both have the test {name}")]
    Twins { one: PathBuf, other: PathBuf, name: String },
    #[error("{0} has over {MOST_POINTS} combinations of parameters")]
    TooManyPoints(String),
}

/// It is the verdict of one benchmark.
#[derive(Debug, thiserror::Error)]
pub enum AnnotationError {
    #[error("@Fork(jvm = \"{0}\") is not supported; name the VM with --vm")]
    OwnLauncher(String),
    #[error("the @Param {0} has no value; give it some with --param {0}=A,B")]
    BlankParameter(String),
    #[error("@GroupThreads leaves it no thread")]
    EmptyGroup,
    #[error("{annotation}: {cause}")]
    Count { annotation: &'static str, cause: BenchError },
    #[error("{annotation}: expected 1 or more, found {found}")]
    NotPositive { annotation: &'static str, found: i64 },
}

impl From<SourceError> for Error {
    fn from(cause: SourceError) -> Error {
        Error::usage(cause)
    }
}
