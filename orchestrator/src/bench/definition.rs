//! A test's `bench`, with the defaults filled in. The journal stores it.

use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::units;

/// The class that runs one fork.
pub const HARNESS: &str = "stressctl.bench.Fork";

/// Of forks, threads, and iterations in a phase.
const MOST: u32 = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Benchmark {
    /// None for the class's only benchmark.
    pub method: Option<String>,
    pub mode: Mode,
    pub unit: Unit,
    pub forks: u32,
    pub warmup: Phase,
    pub measurement: Phase,
    pub threads: u32,
    /// The values of its `@Param` fields.
    pub params: IndexMap<String, String>,
    pub bounds: Vec<Bound>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Phase {
    pub iterations: u32,
    /// Of each iteration.
    pub time_ms: u64,
}

/// An operation may take at most `times` as long as one of another benchmark in the same cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bound {
    /// A test's name.
    pub baseline: String,
    pub times: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    #[serde(rename = "avgt")]
    AverageTime,
    #[serde(rename = "thrpt")]
    Throughput,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Ns,
    Us,
    Ms,
    S,
}

impl Default for Benchmark {
    fn default() -> Self {
        let phase = Phase { iterations: 5, time_ms: 1000 };
        Benchmark {
            method: None,
            mode: Mode::AverageTime,
            unit: Unit::Us,
            forks: 5,
            warmup: phase,
            measurement: phase,
            threads: 1,
            params: IndexMap::new(),
            bounds: Vec::new(),
        }
    }
}

impl Benchmark {
    /// What [`HARNESS`] takes after the benchmark's class.
    pub fn arguments(&self) -> impl Iterator<Item = String> {
        let settings = [
            format!("method={}", self.method.as_deref().unwrap_or_default()),
            format!("mode={}", self.mode.name()),
            format!("unit={}", self.score_unit()),
            format!("unitNanos={}", self.unit.nanos()),
            format!("threads={}", self.threads),
            format!("warmup={}", self.warmup.iterations),
            format!("warmupMillis={}", self.warmup.time_ms),
            format!("measurement={}", self.measurement.iterations),
            format!("measurementMillis={}", self.measurement.time_ms),
        ];
        settings.into_iter().chain(self.params.iter().map(|(name, value)| format!("param.{name}={value}")))
    }

    /// How long one fork is told to run.
    pub fn planned_time(&self) -> Duration {
        let millis = [self.warmup, self.measurement].map(|phase| phase.time_ms * u64::from(phase.iterations));
        Duration::from_millis(millis.iter().sum()).min(units::LONGEST)
    }

    pub fn score_unit(&self) -> String {
        match self.mode {
            Mode::AverageTime => format!("{}/op", self.unit.name()),
            Mode::Throughput => format!("ops/{}", self.unit.name()),
        }
    }

    /// The nanoseconds for an operation that a score stands for.
    pub fn nanos(&self, score: f64) -> f64 {
        match self.mode {
            Mode::AverageTime => self.unit.nanos() as f64 * score,
            Mode::Throughput => self.unit.nanos() as f64 / score,
        }
    }
}

impl Mode {
    pub fn parse(text: &str) -> Result<Mode, String> {
        let known = [Mode::AverageTime, Mode::Throughput].into_iter().find(|mode| mode.name() == text);
        known.ok_or_else(|| format!("the mode is avgt (average time) or thrpt (throughput), not `{text}`"))
    }

    pub fn name(self) -> &'static str {
        ["avgt", "thrpt"][self as usize]
    }
}

impl Unit {
    pub fn parse(text: &str) -> Result<Unit, String> {
        let known = [Unit::Ns, Unit::Us, Unit::Ms, Unit::S].into_iter().find(|unit| unit.name() == text);
        known.ok_or_else(|| format!("the unit is ns, us, ms or s, not `{text}`"))
    }

    fn name(self) -> &'static str {
        ["ns", "us", "ms", "s"][self as usize]
    }

    fn nanos(self) -> u64 {
        1000u64.pow(self as u32)
    }
}

pub fn count_from<const LEAST: u32>(text: &str) -> Result<u32, String> {
    let count = text.parse().ok().filter(|count| (LEAST..=MOST).contains(count));
    count.ok_or_else(|| format!("expected a whole number from {LEAST} to {MOST}, found `{text}`"))
}
