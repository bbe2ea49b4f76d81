//! What the runner and a slot say to each other: one [`Launch`], then one [`Reply`], each a line of JSON.
//!
//! The runner has no other message. It stops a slot, and whatever the slot is running, by closing the pipe.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::catalog::Expect;
use crate::process::CommandLine;
use crate::schedule::Placement;
use crate::store::{LaunchMode, Span};

#[derive(Debug, Serialize, Deserialize)]
pub struct Launch {
    pub command: CommandLine,
    /// Whether the program is a JVM, which answers SIGQUIT with a thread dump.
    pub is_vm: bool,
    /// The support library, if the program may be forked from a vm-worker that has warmed up on it.
    pub warm_up: Option<PathBuf>,
    pub directory: PathBuf,
    pub placement: Placement,
    pub timeout: Duration,
    /// Bytes of resident memory, for the whole process tree.
    pub memory_limit: Option<u64>,
    /// The logs are appended to.
    pub stdout: PathBuf,
    pub stderr: PathBuf,
    /// Written if the program times out.
    pub thread_dump: PathBuf,
    pub output_limit: u64,
    /// The patterns are sought in all of the output, kept or not.
    pub expect: Expect,
}

/// The error says what kept the slot itself from doing its job, such as a full disk.
pub type Reply = Result<Outcome, String>;

#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub end: End,
    pub pid: i32,
    pub launch: LaunchMode,
    pub wall: Duration,
    pub cpu: Duration,
    pub peak_memory: u64,
    pub stdout: Output,
    pub stderr: Output,
    /// The processes that outlived the program, and were killed.
    pub leaked: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum End {
    NotStarted(String),
    Exited(i32),
    Signalled(i32),
    TimedOut,
    OverMemory,
    /// The slot died under the program. The runner says this on its behalf.
    SlotKilled,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Output {
    pub span: Span,
    /// The expected patterns that never appeared.
    pub unmatched: Vec<String>,
}

impl Outcome {
    /// With nothing measured yet.
    pub fn new(end: End) -> Outcome {
        let (pid, wall, cpu, peak_memory, stdout, stderr, leaked) = Default::default();
        Outcome { end, pid, launch: LaunchMode::Cold, wall, cpu, peak_memory, stdout, stderr, leaked }
    }
}
