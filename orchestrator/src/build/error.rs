//! What keeps the build from giving any test its classes. A test's own compile error is its verdict.

use std::path::PathBuf;
use std::sync::Arc;

use super::cache::VARIABLE;
use crate::error::Error;

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error("there is no home folder for the build cache; set {VARIABLE}")]
    NoCacheFolder,
    #[error("the test cannot be built:\n{0}")]
    OnlyTestFails(Arc<str>),
    #[error("{tool} does not work: {said}")]
    ToolFails { tool: PathBuf, said: String },
    #[error("the Java compiler stopped before it was done{}{said}", if said.is_empty() { "" } else { "\n" })]
    CompilerStopped { said: String },
    #[error("the Java compiler stopped while it read {0}")]
    CompilerStoppedReading(String),
    #[error("this program was built without java/{0}")]
    NotEmbedded(String),
    #[error("the {names} library does not compile on JDK {jdk}:\n{messages}")]
    LibraryFails { names: String, jdk: String, messages: String },
}

impl BuildError {
    pub fn of_tool(tool: impl Into<PathBuf>, stderr: &[u8]) -> BuildError {
        BuildError::ToolFails { tool: tool.into(), said: String::from_utf8_lossy(stderr).trim_end().to_owned() }
    }
}

impl From<BuildError> for Error {
    fn from(cause: BuildError) -> Error {
        match cause {
            BuildError::NoCacheFolder | BuildError::OnlyTestFails(_) => Error::usage(cause),
            _ => Error::fault(cause),
        }
    }
}
