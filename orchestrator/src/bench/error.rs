//! What can be wrong with a benchmark's settings, wherever they were written.

use super::definition::MOST;
use crate::error::Error;

#[derive(Debug, thiserror::Error)]
pub enum BenchError {
    #[error("the mode is avgt (average time), thrpt (throughput), sample or ss (single shot), not `{0}`")]
    Mode(String),
    #[error("the unit is ns, us, ms, s, min, hr or day, not `{0}`")]
    Unit(String),
    #[error("expected a whole number from {least} to {MOST}, found `{found}`")]
    Count { least: u32, found: String },
    #[error("write it as NAME=VALUE or NAME=A,B")]
    NotAParameter,
    #[error("--param: no benchmark has `{name}` among its parameters{advice}")]
    UnknownParameter { name: String, advice: String },
}

impl From<BenchError> for Error {
    fn from(cause: BenchError) -> Error {
        Error::usage(cause)
    }
}
