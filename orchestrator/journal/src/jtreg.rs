//! What a jtreg test has beyond a catalog's, and the options for suites.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    pub root: PathBuf,
    pub line: usize,
    pub own: Location,
    pub libraries: Vec<Location>,
    pub jars: Vec<PathBuf>,
    pub frameworks: Vec<PathBuf>,
    pub assembler: Vec<PathBuf>,
    pub native_path: Option<PathBuf>,
    pub modules: Vec<String>,
    pub preview: bool,
    pub main_class: Option<String>,
    pub query: Option<String>,
    pub output_limit: Option<u64>,
    pub uses_temp_dir: bool,
    pub thread_factory: Option<ThreadFactory>,
    pub compiler_options: Vec<String>,
    pub java_options: Vec<String>,
    pub declarations: Box<Declarations>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ThreadFactory {
    Virtual,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Location {
    pub sources: PathBuf,
    pub classes: PathBuf,
    pub holds: Contents,
    pub on_boot_path: bool,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Contents {
    #[default]
    Packages,
    Patches,
    Modules,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Declarations {
    pub keys: Vec<String>,
    pub names: Vec<String>,
    pub definitions: Vec<PathBuf>,
    pub libraries: Vec<PathBuf>,
    pub boot_libraries: Vec<PathBuf>,
    pub javac_options: Vec<String>,
    pub vm_options: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Action {
    pub line: usize,
    pub work: Work,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub modules: Vec<BuiltModule>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Compile(Compilation),
    Clean(Vec<PathBuf>),
    Run(Program),
    Shell(PathBuf),
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Compilation {
    pub location: Location,
    pub patch: Option<String>,
    pub sources: Vec<Source>,
    pub reference: Option<PathBuf>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub file: PathBuf,
    pub unless: Option<PathBuf>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Program {
    pub runner: Runner,
    pub module: Option<String>,
    pub class: String,
    pub on_boot_path: bool,
    pub native: bool,
    pub policy: Option<PathBuf>,
    pub extends_policy: bool,
    pub security_manager: Option<String>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Runner {
    #[default]
    Main,
    Driver,
    TestNg,
    JUnit,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct BuiltModule {
    pub name: String,
    pub parent: PathBuf,
    pub is_patch: bool,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    pub problem_lists: Vec<PathBuf>,
    pub known_problems: Option<KnownProblems>,
    pub run_ignored: bool,
    pub native_path: Option<PathBuf>,
    pub jtreg_lib: Option<PathBuf>,
    pub jtreg_version: Option<Version>,
    pub thread_factory: Option<ThreadFactory>,
    pub compiler_options: Vec<String>,
    pub java_options: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum KnownProblems {
    Skip,
    Run,
    Only,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub numbers: Vec<u32>,
    pub build: u32,
}
