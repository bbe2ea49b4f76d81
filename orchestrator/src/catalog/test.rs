//! A test as a list of actions. YAML catalogs and jtreg suites are both read into these types.
//!
//! Paths are absolute. Flags, arguments and environment values may still hold the [`super::variables`] that are known
//! only at launch.

use std::path::PathBuf;

use indexmap::IndexMap;

use super::{ValueError, hunt, jtreg};
use crate::bench::Benchmark;
use crate::litmus::Litmus;

pub const DEFAULT_TIMEOUT_MS: u64 = 120_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Test {
    /// `mlvm/call-sites/relink[site=mutable]`: unique among the loaded tests.
    pub name: String,
    pub id: String,
    /// The file that declares it.
    pub file: PathBuf,
    pub summary: Option<String>,
    pub bugs: Vec<String>,
    pub tags: Vec<String>,
    /// Its values on the axes of its own `matrix`.
    pub parameters: IndexMap<String, String>,
    pub requires: Option<String>,
    pub ignore: Option<String>,
    pub known: Option<Box<super::Known>>,
    /// A mistake in its definition, with the file and line. It is the test's verdict, and no step runs.
    pub fault: Option<String>,
    pub resources: Resources,
    /// The limit for all steps together. Without one, each step has its own, or [`DEFAULT_TIMEOUT_MS`].
    pub timeout_ms: Option<u64>,
    pub classes: Classes,
    pub steps: Vec<Step>,
    /// A test has this if, and only if, its actions are [`Action::Jtreg`].
    pub jtreg: Option<Box<jtreg::Layout>>,
    /// A test has this if a hunt found it.
    pub origin: Option<Box<hunt::Origin>>,
    /// A test that has this has one [`Action::Main`], which names the benchmark's class.
    pub bench: Option<Box<Benchmark>>,
    /// Likewise, for the class of a jcstress test.
    pub litmus: Option<Litmus>,
}

/// What is compiled before the test starts, and what its programs can load.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Classes {
    pub sources: Vec<PathBuf>,
    /// Source roots, class folders and jars.
    pub libraries: Vec<PathBuf>,
    pub modules: Vec<ModuleUse>,
    pub whitebox: bool,
    /// Whether the support library must hold the harnesses of benchmarks and jcstress tests.
    pub bench: bool,
    /// For the compiler.
    pub options: Vec<String>,
}

/// One entry of jtreg's `@modules`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ModuleUse {
    pub module: String,
    pub package: Option<String>,
    pub export: bool,
    pub open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Resources {
    pub cpus: usize,
    /// Bytes of resident memory that are reserved for the test, and that it may not exceed.
    pub memory: Option<u64>,
    pub exclusive: bool,
    pub numa: Numa,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Numa {
    Local,
    Interleave,
    Node(usize),
}

/// One process of a test.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub action: Action,
    pub flags: Vec<String>,
    pub args: Vec<String>,
    pub env: IndexMap<String, String>,
    pub timeout_ms: Option<u64>,
    pub expect: Expect,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Runs a class on the VM under test, with the cell's flags.
    Main(String),
    /// Runs a class that prepares or checks: of the cell's flags it gets only the system properties.
    Driver(String),
    /// Runs `javac` on files, into the test's own class folder.
    Compile(Vec<String>),
    /// Runs a command line with `sh -c`.
    Shell(String),
    /// Runs a file with `sh`.
    Script(PathBuf),
    /// Does what a tag of a jtreg test asks, by jtreg's rules.
    Jtreg(Box<jtreg::Action>),
    /// Generates programs and compares their runs. It is its test's only step.
    Hunt(Box<hunt::Search>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expect {
    pub exit: Option<i32>,
    pub stdout: Vec<String>,
    pub stderr: Vec<String>,
}

impl Default for Resources {
    fn default() -> Self {
        Resources { cpus: 1, memory: None, exclusive: false, numa: Numa::Local }
    }
}

impl Test {
    /// The folder of the file that declares the test: `test.src`.
    pub fn folder(&self) -> PathBuf {
        self.file.with_file_name("").components().collect()
    }
}

impl Step {
    pub fn new(action: Action) -> Step {
        let (flags, args, env, timeout_ms, expect) = Default::default();
        Step { action, flags, args, env, timeout_ms, expect }
    }
}

impl Action {
    /// Whether the step is a VM that runs a class through the wrapper.
    pub fn runs_a_class(&self) -> bool {
        let is_program = |action: &jtreg::Action| matches!(action.work, jtreg::Work::Run(_));
        matches!(self, Action::Main(_) | Action::Driver(_)) || self.jtreg().is_some_and(is_program)
    }

    /// Whether that VM is the one under test, and not a driver's.
    pub fn is_under_test(&self) -> bool {
        match self.jtreg().map(|action| &action.work) {
            Some(jtreg::Work::Run(program)) => program.runner != jtreg::Runner::Driver,
            _ => matches!(self, Action::Main(_)),
        }
    }

    pub fn jtreg(&self) -> Option<&jtreg::Action> {
        if let Action::Jtreg(action) = self { Some(action) } else { None }
    }

    /// `main mlvm.Relink`: what a report calls the step.
    pub fn title(&self) -> String {
        let file_name = |path: &str| path.rsplit('/').next().unwrap_or(path).to_owned();
        match self {
            Action::Main(class) => format!("main {class}"),
            Action::Driver(class) => format!("driver {class}"),
            Action::Compile(files) => {
                format!("compile {}", files.iter().map(|file| file_name(file)).collect::<Vec<_>>().join(" "))
            }
            Action::Shell(command) => {
                let line = crate::secrets::concealed_line(command.lines().next().unwrap_or_default());
                format!("shell {}", console::truncate_str(&line, 40, "..."))
            }
            Action::Script(file) => format!("shell {}", file_name(&file.to_string_lossy())),
            Action::Jtreg(action) => action.title(),
            Action::Hunt(_) => "hunt".to_owned(),
        }
    }
}

impl Classes {
    /// `options`, after those that `modules` stands for.
    pub fn compile_options(&self) -> Vec<String> {
        self.modules.iter().flat_map(|module| module.options(false)).chain(self.options.iter().cloned()).collect()
    }

    /// The options that `modules` stands for, as `java` takes them.
    pub fn run_options(&self) -> Vec<String> {
        self.modules.iter().flat_map(|module| module.options(true)).collect()
    }
}

impl ModuleUse {
    /// Reads `module`, `module/package`, `module/package:open` or `module/package:+open`.
    pub fn parse(text: &str) -> Result<Self, ValueError> {
        let mistake = || ValueError::Module(text.to_owned());
        let (name, export, open) = match text.split_once(':') {
            None => (text, true, false),
            Some((name, "open")) => (name, false, true),
            Some((name, "+open")) => (name, true, true),
            Some(_) => return Err(mistake()),
        };
        let (module, package) = name.split_once('/').map_or((name, None), |(module, package)| (module, Some(package)));
        if !is_dotted_name(module) || !package.map_or(!open, is_dotted_name) {
            return Err(mistake());
        }
        Ok(ModuleUse { module: module.to_owned(), package: package.map(str::to_owned), export, open })
    }

    fn options(&self, at_run_time: bool) -> Vec<String> {
        let module = &self.module;
        let mut options = Vec::new();
        if module != "java.base" {
            options.push(format!("--add-modules={module}"));
        }
        if let Some(package) = &self.package {
            options.extend(self.export.then(|| format!("--add-exports={module}/{package}=ALL-UNNAMED")));
            options.extend((self.open && at_run_time).then(|| format!("--add-opens={module}/{package}=ALL-UNNAMED")));
        }
        options
    }
}

/// Whether `text` has the form of a Java class, package or module name.
pub fn is_dotted_name(text: &str) -> bool {
    text.split('.').all(|part| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$'))
}

/// Compiles a pattern of `expect`. `^` and `$` match at each line.
pub fn output_pattern(pattern: &str) -> Result<regex::bytes::Regex, regex::Error> {
    regex::bytes::RegexBuilder::new(pattern).multi_line(true).crlf(true).build()
}
