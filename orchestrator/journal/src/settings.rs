//! The choices that make a run, so that it can be resumed or repeated.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::bench::Overrides;
use crate::jtreg::Options;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub selection: Selection,
    pub repeat: Option<u32>,
    pub until_fail: bool,
    pub retries: u32,
    pub seed: i64,
    pub timeout_factor: f64,
    pub stress_time_ms: Option<u64>,
    pub iteration_factor: Option<f64>,
    pub thread_factor: Option<f64>,
    pub record: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrapper: Option<Wrapper>,
    pub conduct: Conduct,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Selection {
    pub paths: Vec<PathBuf>,
    pub tags: Vec<String>,
    pub filters: Vec<String>,
    pub only: Option<Vec<String>>,
    pub shard: Option<Shard>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub durations: Option<PathBuf>,
    pub jtreg: Options,
    pub bench: Overrides,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conduct {
    pub jobs: Option<usize>,
    pub pin: Pin,
    pub no_fork: bool,
    pub fail_fast: bool,
    pub budget_ms: Option<u64>,
    pub output_limit: u64,
    pub live: bool,
    pub retain: Vec<String>,
    pub on_timeout: Option<String>,
    pub no_native_stacks: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub debug_port: Option<u16>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pin {
    Node,
    Core,
    None,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Wrapper {
    pub program: String,
    pub args: Vec<String>,
    pub is_interactive: bool,
}

/// What a field that is left out means, whatever the runner's defaults become.
impl Default for Settings {
    fn default() -> Self {
        Settings {
            selection: Selection::default(),
            repeat: None,
            until_fail: false,
            retries: 0,
            seed: 0,
            timeout_factor: 1.0,
            stress_time_ms: None,
            iteration_factor: None,
            thread_factor: None,
            record: false,
            wrapper: None,
            conduct: Conduct::default(),
        }
    }
}

impl Default for Conduct {
    fn default() -> Self {
        Conduct {
            jobs: None,
            pin: Pin::Node,
            no_fork: false,
            fail_fast: false,
            budget_ms: None,
            output_limit: 1 << 20,
            live: false,
            retain: Vec::new(),
            on_timeout: None,
            no_native_stacks: false,
            debug_port: None,
        }
    }
}
