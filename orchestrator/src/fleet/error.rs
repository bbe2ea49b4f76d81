//! What goes wrong between a submitter and its agents.

use std::io;
use std::path::PathBuf;

use stressctl_cluster::{Failure, Refusal};

use crate::error::Error;

/// It ends the run, or an agent's work on a job.
#[derive(Debug, thiserror::Error)]
pub enum FleetError {
    #[error("{0} has changed since the run began")]
    BuildChanged(PathBuf),
    /// Which tests no agent can run, and why not.
    #[error("{0}")]
    Unserved(String),
}

/// Why an agent cannot run some tests. Trying again would not help.
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("lacks the label `{0}`")]
    LacksLabel(String),
    #[error("was started with another --pin")]
    OtherPin,
    #[error("lacks the --wrapper {0}")]
    LacksWrapper(String),
    #[error("lacks the VM `{0}`, and the submitter has none to send")]
    LacksVm(String),
    #[error(transparent)]
    UnusableVm(Error),
    #[error("`{vm}` starts {kind} in {home}, which is not the submitted build")]
    OtherBuild { vm: String, kind: String, home: PathBuf },
    /// With the submitter's reason.
    #[error("{0}")]
    NotSupplied(String),
    #[error("the bundle {hash} was refused: {cause}")]
    BadBundle { hash: String, cause: io::Error },
    #[error(transparent)]
    Refused(#[from] Refusal),
}

#[derive(Debug, thiserror::Error)]
pub enum BadReport {
    #[error("it names another attempt's files")]
    ForeignFiles,
    #[error(transparent)]
    Bundle(io::Error),
}

/// What was asked for, or what stands in its way.
pub type Checked<T> = Result<T, Obstacle>;

impl From<FleetError> for Error {
    fn from(cause: FleetError) -> Error {
        Error::fault(cause)
    }
}

impl From<stressctl_cluster::Error> for Error {
    fn from(cause: stressctl_cluster::Error) -> Error {
        if cause.is_fault() { Error::fault(cause) } else { Error::usage(cause) }
    }
}

impl From<Failure> for Error {
    fn from(cause: Failure) -> Error {
        Error::fault(cause)
    }
}
