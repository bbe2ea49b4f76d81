//! A hunt's search, its rounds and its findings.

use serde::{Deserialize, Serialize};

use crate::attempt::Attempt;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Search {
    pub salt: i64,
    pub batch: u32,
    pub against: Option<String>,
    pub only: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub program: u64,
    pub earlier: Vec<u64>,
    #[serde(default = "only_release_of_format_1")]
    pub release: u32,
    #[serde(default)]
    pub intrinsics: Vec<String>,
    #[serde(default)]
    pub modules: Vec<String>,
    pub configuration: Configuration,
    pub expected: Option<i64>,
    pub against: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Configuration {
    pub name: String,
    pub flags: Vec<String>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Harvest {
    pub programs: usize,
    pub at_level4: usize,
    pub unstable: usize,
    pub configurations: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub origin: Origin,
    pub attempts: Vec<Attempt>,
}

fn only_release_of_format_1() -> u32 {
    17
}
