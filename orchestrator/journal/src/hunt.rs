//! A hunt's search, its rounds and its findings.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::attempt::Attempt;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Search {
    pub salt: i64,
    pub batch: u32,
    pub against: Option<String>,
    pub only: Vec<String>,
    #[serde(default)]
    pub corpus: Vec<PathBuf>,
    #[serde(default)]
    pub known: Vec<String>,
    #[serde(default)]
    pub reduce_ms: u64,
    #[serde(default)]
    pub builds: Vec<HuntedBuild>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct HuntedBuild {
    pub cell: String,
    pub vm: String,
    pub jdk: PathBuf,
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
    #[serde(default)]
    pub corpus_file: Option<CorpusFile>,
    pub configuration: Configuration,
    pub expected: Option<i64>,
    pub against: Option<String>,
    #[serde(default)]
    pub culprit: Option<Culprit>,
    #[serde(default)]
    pub reduced: Option<String>,
    #[serde(default)]
    pub verdicts: Vec<Verdict>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct CorpusFile {
    pub path: PathBuf,
    pub text: String,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Culprit {
    pub name: String,
    pub remedy: String,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub cell: String,
    pub build: String,
    pub fails: Option<bool>,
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
    pub unjudged: usize,
    pub variants: usize,
    pub mutants: usize,
    pub known: usize,
    pub novelties: usize,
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
