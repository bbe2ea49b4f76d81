//! A test's whole definition, so that `repro` needs no catalog. Paths are absolute.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::bench::Benchmark;
use crate::{hunt, is_default, jtreg};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Test {
    pub name: String,
    pub id: String,
    pub file: PathBuf,
    #[serde(skip_serializing_if = "is_default")]
    pub summary: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub bugs: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub parameters: IndexMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub requires: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub ignore: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub known: Option<Box<Known>>,
    #[serde(skip_serializing_if = "is_default")]
    pub fault: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub resources: Resources,
    #[serde(skip_serializing_if = "is_default")]
    pub timeout_ms: Option<u64>,
    pub classes: Classes,
    pub steps: Vec<Step>,
    #[serde(skip_serializing_if = "is_default")]
    pub jtreg: Option<Box<jtreg::Layout>>,
    #[serde(skip_serializing_if = "is_default")]
    pub origin: Option<Box<hunt::Origin>>,
    #[serde(skip_serializing_if = "is_default")]
    pub bench: Option<Box<Benchmark>>,
    #[serde(skip_serializing_if = "is_default")]
    pub litmus: Option<Litmus>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Classes {
    pub sources: Vec<PathBuf>,
    #[serde(skip_serializing_if = "is_default")]
    pub libraries: Vec<PathBuf>,
    #[serde(skip_serializing_if = "is_default")]
    pub modules: Vec<ModuleUse>,
    #[serde(skip_serializing_if = "is_default")]
    pub whitebox: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub bench: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub options: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ModuleUse {
    pub module: String,
    pub package: Option<String>,
    pub export: bool,
    pub open: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Resources {
    pub cpus: usize,
    pub memory: Option<u64>,
    pub exclusive: bool,
    pub numa: Numa,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Numa {
    Local,
    Interleave,
    Node(usize),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub action: Action,
    #[serde(default, skip_serializing_if = "is_default")]
    pub flags: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub args: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub env: IndexMap<String, String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub timeout_ms: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub expect: Expect,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Main(String),
    Driver(String),
    Compile(Vec<String>),
    Shell(String),
    Script(PathBuf),
    Jtreg(Box<jtreg::Action>),
    Hunt(Box<hunt::Search>),
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Expect {
    pub exit: Option<i32>,
    pub stdout: Vec<String>,
    pub stderr: Vec<String>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Known {
    pub bug: Option<String>,
    pub until: Option<String>,
    pub when: Option<String>,
    pub signature: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Litmus {
    pub threads: usize,
}

impl Default for Resources {
    fn default() -> Self {
        Resources { cpus: 1, memory: None, exclusive: false, numa: Numa::Local }
    }
}
