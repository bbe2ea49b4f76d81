//! What the runner and a slot say to each other: one [`Launch`] with its [`Observation`], then any [`Message::Output`] and
//! one [`Message::Reply`], each a line of JSON.
//!
//! The runner has no other message. It stops a slot, and whatever the slot is running, by closing the pipe.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::catalog::Expect;
use crate::process::CommandLine;
use crate::schedule::Placement;
use crate::store::{LaunchMode, Span};

/// How long the programs that examine a test at its timeout may take.
pub const GDB_LIMIT: Duration = Duration::from_secs(30);
pub const HOOK_LIMIT: Duration = Duration::from_secs(300);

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

/// How the user looks into a program.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Observation {
    /// Whether its output is also sent to the runner.
    pub is_live: bool,
    /// Whether it reads the runner's standard input, as its terminal if that is one.
    pub has_terminal: bool,
    pub native_stacks: bool,
    pub on_timeout: Option<Hook>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Hook {
    pub command: String,
    pub test: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Message {
    /// That many bytes follow the line.
    Output(Source, usize),
    Reply(Box<Reply>),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Source {
    Stdout,
    Stderr,
}

pub type Reply = Result<Outcome, SlotFault>;

/// What kept the slot itself from doing its job, such as a full disk, as the slot's own error reads.
#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
#[error("{0}")]
pub struct SlotFault(pub String);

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

impl Observation {
    /// The longest that it can put off a verdict.
    pub fn longest_delay(&self) -> Duration {
        let gdb = if self.native_stacks { GDB_LIMIT } else { Duration::ZERO };
        if self.on_timeout.is_some() { gdb + HOOK_LIMIT } else { gdb }
    }
}

impl Message {
    /// To the runner, with the bytes that follow it.
    pub fn send(&self, bytes: &[u8]) -> io::Result<()> {
        let mut runner = io::stdout().lock();
        writeln!(runner, "{}", serde_json::to_string(self)?)?;
        runner.write_all(bytes)?;
        runner.flush()
    }
}

impl Outcome {
    /// With nothing measured yet.
    pub fn new(end: End) -> Outcome {
        let (pid, wall, cpu, peak_memory, stdout, stderr, leaked) = Default::default();
        Outcome { end, pid, launch: LaunchMode::Cold, wall, cpu, peak_memory, stdout, stderr, leaked }
    }
}
