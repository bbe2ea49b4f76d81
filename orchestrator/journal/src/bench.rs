//! A benchmark's settings, and the options that override them.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::is_default;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Benchmark {
    pub method: Option<String>,
    pub mode: Mode,
    pub unit: Unit,
    pub forks: u32,
    pub warmup: Phase,
    pub measurement: Phase,
    pub threads: u32,
    pub params: IndexMap<String, String>,
    pub bounds: Vec<Bound>,
    #[serde(skip_serializing_if = "is_default")]
    pub is_jmh: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub warmup_forks: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub cpu_share: Option<CpuShare>,
    #[serde(skip_serializing_if = "is_one")]
    pub operations: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub interrupt_ms: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub compile_commands: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CpuShare {
    All,
    Half,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Phase {
    pub iterations: u32,
    pub time_ms: u64,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub batch: u32,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Bound {
    pub baseline: String,
    pub times: f64,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    #[serde(rename = "avgt")]
    AverageTime,
    #[serde(rename = "thrpt")]
    Throughput,
    #[serde(rename = "sample")]
    Sample,
    #[serde(rename = "ss")]
    SingleShot,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Ns,
    Us,
    Ms,
    S,
    Min,
    Hr,
    Day,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Overrides {
    pub forks: Option<u32>,
    pub warmup: Option<u32>,
    pub warmup_ms: Option<u64>,
    pub measurement: Option<u32>,
    pub measurement_ms: Option<u64>,
    pub threads: Option<u32>,
    pub mode: Option<Mode>,
    pub params: Vec<(String, Vec<String>)>,
}

fn one() -> u32 {
    1
}

fn is_one(count: &u32) -> bool {
    *count == 1
}

/// What a field that is left out means, whatever the runner's defaults become.
impl Default for Benchmark {
    fn default() -> Self {
        let phase = || Phase { iterations: 5, time_ms: 1000, batch: 1 };
        Benchmark {
            method: None,
            mode: Mode::AverageTime,
            unit: Unit::Us,
            forks: 5,
            warmup: phase(),
            measurement: phase(),
            threads: 1,
            params: IndexMap::new(),
            bounds: Vec::new(),
            is_jmh: false,
            warmup_forks: 0,
            cpu_share: None,
            operations: 1,
            interrupt_ms: None,
            compile_commands: Vec::new(),
        }
    }
}
