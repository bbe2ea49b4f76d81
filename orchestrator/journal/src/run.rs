//! A run, its cells, and each runner's sitting at it.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::settings::{Conduct, Settings, Shard};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub format: u32,
    pub id: String,
    pub version: String,
    pub started_ms: u64,
    pub settings: Settings,
    pub cells: Vec<Cell>,
    pub whole: Whole,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub id: String,
    pub shard: Option<Shard>,
    pub whole: Whole,
    pub flags: Vec<Vec<String>>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Sitting {
    pub host: String,
    pub topology: Topology,
    pub command: Vec<String>,
    pub conduct: Conduct,
    pub started_ms: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end: Option<Ending>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Whole {
    pub count: usize,
    pub digest: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hand: Option<Box<Whole>>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub name: String,
    pub vm: Vm,
    pub flags: Vec<String>,
    #[serde(default)]
    pub axes: IndexMap<String, String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Vm {
    pub name: String,
    pub kind: String,
    pub launcher: PathBuf,
    #[serde(flatten)]
    pub jdk: Jdk,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compile_jdk: Option<Jdk>,
}

/// Runs of stressctl 0.1 have only `home` and `version`.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Jdk {
    pub home: PathBuf,
    pub version: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub build: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub vendor: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub debug: String,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Topology {
    pub nodes: Vec<Node>,
    pub cpu_limit: usize,
    pub memory: u64,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub id: usize,
    pub cores: Vec<Vec<usize>>,
    pub memory: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    pub at_ms: u64,
    pub cause: Stop,
    /// The cases whose inputs were written to while it lasted, sorted by name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub touched: Vec<String>,
}

/// Why a runner stopped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Done,
    Interrupted,
    /// Under `--fail-fast` or `--until-fail`.
    Failure,
    Budget,
    Fault(String),
}

impl Stop {
    pub fn describe(&self) -> &str {
        match self {
            Stop::Done => "the run ended",
            Stop::Interrupted => "the run was interrupted",
            Stop::Failure => "the run stopped at the first failure",
            Stop::Budget => "the time budget ran out",
            Stop::Fault(cause) => cause,
        }
    }
}
