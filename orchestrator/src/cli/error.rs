//! Why a command cannot be carried out as it was given, where no other module is concerned.

use std::io;
use std::net::IpAddr;
use std::path::PathBuf;

use crate::error::Error;
use crate::plan::PROJECT_FILE;

#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    #[error("name a catalog file, or a folder that holds some")]
    NoPaths,
    #[error("--{option} is for {audience}, and these paths hold none")]
    IdleOption { option: &'static str, audience: &'static str },
    #[error("--profile {0}: there is no {PROJECT_FILE} here or above")]
    NoProject(String),
    #[error("{file} has no profile `{name}`{advice}")]
    UnknownProfile { file: PathBuf, name: String, advice: String },
    #[error("{0} holds no run to resume")]
    NothingToResume(PathBuf),
    #[error("{0} is a hunt; use `stressctl hunt --resume`")]
    ResumesAHunt(PathBuf),
    #[error("cannot resume {folder}: it was started with {difference}")]
    ResumesAnotherRun { folder: PathBuf, difference: &'static str },
    #[error("cannot resume {0}: it was started without --rerun-failed")]
    ResumesWithRerun(PathBuf),
    #[error("{0} is a hunt; `stressctl repro` runs a finding again")]
    RerunsAHunt(PathBuf),
    #[error("nothing is selected: no test failed in {0}")]
    NothingFailed(PathBuf),
    #[error("a hunt's search has no command line; name one of its findings")]
    PrintsASearch,
    #[error("--wrapper: a quote is not closed")]
    WrapperQuote,
    #[error("--wrapper: {0} is not an executable file, nor a program on PATH")]
    NoSuchWrapper(String),
    #[error("--wrapper {0} needs this terminal, so it cannot be used with --nats")]
    InteractiveOnCluster(String),
    #[error("--live cannot be used with --nats: a test's output comes back when it ends")]
    LiveOnCluster,
    #[error("--replicas {0} needs a cluster, and this server is in none")]
    ReplicasOnOneServer(u8),
    #[error("{0} is still running")]
    StillRunning(PathBuf),
    #[error("{0} is one run; name the folder that holds it")]
    IndexOfOneRun(PathBuf),
    #[error("{0} already exists; name another folder")]
    AlreadyExists(PathBuf),
    #[error("cannot listen on {address} port {port}: {cause}; see --bind and --port")]
    CannotListen { address: IpAddr, port: u16, cause: io::Error },
    #[error("name a test, a folder or a group")]
    NoJtregTests,
    #[error("{0} is under no TEST.ROOT")]
    OutsideSuites(PathBuf),
    #[error("{0} is not empty; name a new folder")]
    HomeNotEmpty(PathBuf),
    #[error("{cause}\nThe finished tests are kept in {folder}, and --resume runs the rest.")]
    CutShort { cause: String, folder: PathBuf },
}

impl From<CommandError> for Error {
    fn from(cause: CommandError) -> Error {
        match cause {
            CommandError::CutShort { .. } => Error::fault(cause),
            _ => Error::usage(cause),
        }
    }
}
