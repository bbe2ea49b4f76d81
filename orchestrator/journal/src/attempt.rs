//! One attempt at a case. Paths are relative to the run folder, but for those of a command line.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::hunt::Harvest;
use crate::measurement::{Recording, Scores};
use crate::outcomes::Outcomes;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    #[serde(flatten)]
    pub turn: Turn,
    pub status: Status,
    pub reason: Option<String>,
    pub signature: Option<String>,
    pub seed: i64,
    pub fingerprint: String,
    pub host: String,
    pub cpus: Vec<usize>,
    pub numa_node: Option<usize>,
    pub started_ms: u64,
    pub duration_ms: f64,
    pub cpu_ms: f64,
    pub peak_memory_bytes: u64,
    pub launch: LaunchMode,
    pub stdout: String,
    pub stderr: String,
    pub thread_dump: Option<String>,
    pub crash_file: Option<String>,
    pub scratch: Option<String>,
    pub notes: Vec<String>,
    pub steps: Vec<StepResult>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub near_timeout: Option<NearTimeout>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub methods: Vec<MethodResult>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub harvest: Option<Box<Harvest>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bench: Option<Box<Scores>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recording: Option<Box<Recording>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcomes: Option<Box<Outcomes>>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct StepResult {
    pub title: String,
    pub command: CommandLine,
    pub status: Status,
    pub exit_code: Option<i32>,
    pub signal: Option<i32>,
    pub launch: LaunchMode,
    pub duration_ms: f64,
    pub cpu_ms: f64,
    pub peak_memory_bytes: u64,
    pub stdout: Span,
    pub stderr: Span,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandLine {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub env: IndexMap<String, String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct NearTimeout {
    pub used_ms: f64,
    pub limit_ms: f64,
}

/// Which attempt at which case.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Turn {
    pub case: String,
    /// From 1; there are more under `--repeat` and `--until-fail`.
    pub round: u32,
    /// 0 for a round's first try.
    pub retry: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    /// Of a case, never of one attempt: it failed, then passed on a retry.
    Flaky,
    Timeout,
    Crashed,
    Error,
    Skipped,
}

impl Status {
    pub const ALL: [Status; 7] =
        [Self::Passed, Self::Failed, Self::Flaky, Self::Timeout, Self::Crashed, Self::Error, Self::Skipped];

    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Timeout | Self::Crashed | Self::Error)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Flaky => "flaky",
            Self::Timeout => "timeout",
            Self::Crashed => "crashed",
            Self::Error => "error",
            Self::Skipped => "skipped",
        }
    }
}

/// A step's part of a log, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub offset: u64,
    pub length: u64,
    /// Printed, but not kept.
    pub cut: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LaunchMode {
    Cold,
    Forked,
    /// Of a compile step that had no process of its own.
    Warm,
}

/// All the invocations of one method in one attempt. A parameterized method may have many thousands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MethodResult {
    pub class: String,
    /// `<class>` if the class as a whole failed or was skipped.
    pub name: String,
    /// That of its first failure, if it has one. It is skipped only if no invocation ran to its end.
    pub status: Status,
    pub invocations: u64,
    pub failures: u64,
    pub duration_ms: f64,
    pub reason: Option<String>,
}
