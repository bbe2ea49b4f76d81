//! What an attempt may record beyond its verdict: a benchmark's scores, and a flight recording.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    pub forks: Vec<Fork>,
}

/// One process of a benchmark, with each iteration's score in the benchmark's mode and unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fork {
    pub method: String,
    pub vm_name: String,
    pub vm_version: String,
    pub warmup: Vec<f64>,
    pub measurement: Vec<f64>,
    /// How many it ran, which may depend on its CPUs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threads: Option<u32>,
    /// In the sampling mode: the measured times, to within 1%, each with how often it was seen.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub samples: Vec<(f64, u64)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secondary: Vec<Series>,
}

/// Something else that a fork's measured iterations showed: a method of a group, a counter, the heap's work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    pub name: String,
    pub unit: String,
    /// Whether its score is the sum of the values, and not their mean.
    pub is_total: bool,
    pub values: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    /// One for each step or fork that left one.
    pub files: Vec<String>,
    /// Of all the files. None if they could not be read.
    pub digest: Option<Digest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    /// Milliseconds, by method and level.
    pub compilations: Topic,
    /// Their number, by site and reason.
    pub deoptimizations: Topic,
    /// Milliseconds, by collector and cause.
    pub pauses: Topic,
    /// The bytes that samples stand for, by site and class.
    pub allocations: Topic,
    pub lost_bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Topic {
    #[serde(flatten)]
    pub all: Tally,
    /// The ten with the greatest totals.
    pub top: Vec<Contributor>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contributor {
    pub subject: String,
    pub detail: String,
    #[serde(flatten)]
    pub tally: Tally,
}

/// A number of events, with the sum and the greatest of their amounts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub count: u64,
    pub total: f64,
    pub largest: f64,
}

impl Fork {
    /// Whether statistics can be made of it.
    pub fn is_sound(&self) -> bool {
        !self.measurement.is_empty() && self.measurement.iter().all(|score| *score > 0.0)
    }
}
