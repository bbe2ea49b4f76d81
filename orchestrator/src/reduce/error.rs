//! What keeps a failure from being reduced.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0} is the search itself; name one of its findings")]
    IsTheSearch(String),
    #[error("{0} only exceeds a bound, which cannot be reduced")]
    OnlyExceedsBound(String),
    #[error("{name} did not fail in {}: it is {status}", run.display())]
    DidNotFail { name: String, run: PathBuf, status: &'static str },
    #[error("{0} never ran, so there is nothing to reduce")]
    NeverRan(String),
    #[error("{} is not an empty folder; name a new one", .0.display())]
    FolderInUse(PathBuf),
    #[error("the test cannot run here: it {0}")]
    CannotBePlaced(String),
    #[error("it holds no test")]
    NoTest,
    /// With the cause that the reduction stopped for.
    #[error("{0}")]
    Stopped(String),
    #[error("--repo: {0}")]
    NoRepository(#[source] Box<crate::error::Error>),
    #[error("{option}: {} has no commit `{name}`", repository.display())]
    NoCommit { option: &'static str, repository: PathBuf, name: String },
    #[error("--good {good} is not an ancestor of {bad}")]
    NotAnAncestor { good: String, bad: String },
    #[error("name what the build makes with --built, by its path in the repository")]
    BuiltIsUnknown,
    #[error("git {command}: {complaint}")]
    Git { command: String, complaint: String },
}
