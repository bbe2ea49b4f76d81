//! What a jtreg test has beyond a YAML one.
//!
//! Sources have absolute paths. Classes have paths within an attempt's class tree, which is laid out as jtreg's is.

use std::path::PathBuf;
use std::sync::Arc;

/// The exit statuses of jtreg's protocol.
pub const EXIT_PASSED: i32 = 95;
pub const EXIT_FAILED: i32 = 97;
pub const EXIT_ERROR: i32 = 98;

/// Stands for the JDK under test in `@library`.
pub const JAVA_HOME: &str = "${java.home}";

/// Where a test's code is, and what holds for all of its actions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub root: PathBuf,
    /// Of the `@test` tag.
    pub line: usize,
    pub own: Location,
    /// In the order in which they are searched.
    pub libraries: Vec<Location>,
    /// The libraries that are jars. Until the plan puts a test in a cell, one may begin with [`JAVA_HOME`].
    pub jars: Vec<PathBuf>,
    /// The jars of TestNG and JUnit, if it uses them.
    pub frameworks: Vec<PathBuf>,
    /// The jar of AsmTools, if it has `.jasm` or `.jcod` sources.
    pub assembler: Vec<PathBuf>,
    pub native_path: Option<PathBuf>,
    /// `@modules`, as written.
    pub modules: Vec<String>,
    pub preview: bool,
    /// `test.main.class`. Only a test in a Java file has one.
    pub main_class: Option<String>,
    /// What follows `?` in the path that selected the test: the method to run.
    pub query: Option<String>,
    /// `maxOutputSize`
    pub output_limit: Option<u64>,
    /// Whether JUnit's `@TempDir` needs the scratch folder as `java.io.tmpdir`.
    pub uses_temp_dir: bool,
    pub thread_factory: Option<ThreadFactory>,
    /// `--javac-option`
    pub compiler_options: Vec<String>,
    /// `--java-option`
    pub java_options: Vec<String>,
    pub declarations: Arc<Declarations>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum ThreadFactory {
    /// A virtual thread; needs JDK 21 or later
    Virtual,
}

/// A folder of sources, and the folder that its classes go to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Location {
    pub sources: PathBuf,
    pub classes: PathBuf,
    pub holds: Contents,
    pub on_boot_path: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Contents {
    #[default]
    Packages,
    /// A folder for each of the JDK's modules that it adds classes to.
    Patches,
    /// A folder for each module of its own.
    Modules,
}

/// The suite's `keys` and `requires.*` properties.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Declarations {
    pub keys: Vec<String>,
    /// The names that `@requires` may use even where they have no value.
    pub names: Vec<String>,
    /// The sources of classes that compute values on the VM under test, and what those need.
    pub definitions: Vec<PathBuf>,
    pub libraries: Vec<PathBuf>,
    pub boot_libraries: Vec<PathBuf>,
    pub javac_options: Vec<String>,
    pub vm_options: Vec<String>,
}

/// The step that holds it has its flags, arguments and timeout. `/fail` is the step's expected exit status.
#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    /// Of the tag that asks for it.
    pub line: usize,
    pub work: Work,
    /// What the actions before it have compiled.
    pub modules: Vec<BuiltModule>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Work {
    Compile(Compilation),
    /// Deletes class files. `*.class` stands for all in a folder.
    Clean(Vec<PathBuf>),
    Run(Program),
    Shell(PathBuf),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Compilation {
    pub location: Location,
    /// The module that it patches.
    pub patch: Option<String>,
    pub sources: Vec<Source>,
    /// The file that the compiler's output must equal.
    pub reference: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub file: PathBuf,
    /// The class file that makes compiling it needless. `@build` gives one, and `@compile` does not.
    pub unless: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    pub runner: Runner,
    pub module: Option<String>,
    pub class: String,
    pub on_boot_path: bool,
    pub native: bool,
    pub policy: Option<PathBuf>,
    /// Whether the JDK's own policy applies as well.
    pub extends_policy: bool,
    pub security_manager: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Runner {
    #[default]
    Main,
    Driver,
    TestNg,
    JUnit,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BuiltModule {
    pub name: String,
    /// The folder above the module's own.
    pub parent: PathBuf,
    pub is_patch: bool,
}

impl Layout {
    /// The test's own folder, then the libraries of packages.
    pub fn packages(&self) -> impl Iterator<Item = &Location> {
        [&self.own].into_iter().chain(self.libraries.iter().filter(|library| library.holds == Contents::Packages))
    }
}

impl ThreadFactory {
    /// The system property, and the name in conditions, that tells tests of it.
    pub const PROPERTY: &str = "test.thread.factory";

    /// As OpenJDK's tests know it.
    pub fn name(self) -> &'static str {
        match self {
            ThreadFactory::Virtual => "Virtual",
        }
    }
}

impl Compilation {
    pub fn destination(&self) -> PathBuf {
        self.location.classes.iter().chain(self.patch.as_ref().map(AsRef::as_ref)).collect()
    }
}

impl Runner {
    pub fn name(self) -> &'static str {
        match self {
            Runner::Main => "main",
            Runner::Driver => "driver",
            Runner::TestNg => "testng",
            Runner::JUnit => "junit",
        }
    }
}

impl Action {
    pub fn title(&self) -> String {
        const MOST_NAMED: usize = 3;
        let name = |file: &PathBuf| file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        match &self.work {
            Work::Compile(Compilation { sources, .. }) => {
                let names: Vec<_> = sources.iter().take(MOST_NAMED).map(|source| name(&source.file)).collect();
                format!("compile {}{}", names.join(" "), if sources.len() > MOST_NAMED { " ..." } else { "" })
            }
            Work::Clean(_) => "clean".to_owned(),
            Work::Run(Program { runner, class, .. }) => format!("{} {class}", runner.name()),
            Work::Shell(script) => format!("shell {}", name(script)),
        }
    }
}
