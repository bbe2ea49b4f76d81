//! The options that only jtreg suites have, and the jars that their tests may need.

use std::path::{Path, PathBuf};

use super::TagError;
use super::version::Version;
use crate::catalog::jtreg::ThreadFactory;
use crate::error::{Error, Result};
use crate::process::text;

const DEBIAN_JARS: &str = "/usr/share/jtreg/lib";

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "jtreg suites")]
#[group(skip)]
pub struct Options {
    /// A problem list for suites and catalogs, besides a suite's own ProblemList.txt; repeatable
    #[arg(long = "problem-list", value_name = "FILE")]
    pub problem_lists: Vec<PathBuf>,
    /// What to do with the tests in problem lists [default: skip]
    #[arg(long, value_name = "WHAT")]
    pub known_problems: Option<KnownProblems>,
    /// Run the tests that have @ignore, or `ignore` in a catalog
    #[arg(long)]
    pub run_ignored: bool,
    /// The folder of the libraries that /native tests load
    #[arg(long, value_name = "DIR")]
    pub native_path: Option<PathBuf>,
    /// The folder of the TestNG, JUnit and AsmTools jars [default: /usr/share/jtreg/lib]
    #[arg(long, value_name = "DIR")]
    pub jtreg_lib: Option<PathBuf>,
    /// Stand in for this version of jtreg, to run a suite whose requiredVersion is newer than stressctl knows
    #[arg(long, value_name = "VERSION")]
    pub jtreg_version: Option<Version>,
    /// The kind of thread that runs each test's main method, in catalogs too
    #[arg(long, value_name = "KIND")]
    pub thread_factory: Option<ThreadFactory>,
    /// An option for each compilation of a suite's tests; repeatable
    #[arg(long = "javac-option", value_name = "OPTION", allow_hyphen_values = true)]
    pub compiler_options: Vec<String>,
    /// Those of the cell's flags that tests must not pass on to the JDK's tools: jtreg's `-javaoption`.
    #[arg(skip)]
    pub java_options: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum KnownProblems {
    /// Show them as skipped
    Skip,
    /// Run them with the rest
    Run,
    /// Run them alone, to see which have been fixed
    Only,
}

impl Options {
    /// These options, with absolute paths, and those of an earlier run where none is given.
    pub fn laid_over(&self, earlier: &Options) -> Result<Options> {
        let absolute = |path: &PathBuf| path.canonicalize().map_err(|error| Error::unreadable(path, error));
        let lists = if self.problem_lists.is_empty() { &earlier.problem_lists } else { &self.problem_lists };
        let compiler_options = if self.compiler_options.is_empty() { earlier } else { self }.compiler_options.clone();
        Ok(Options {
            problem_lists: lists.iter().map(absolute).collect::<Result<_>>()?,
            known_problems: self.known_problems.or(earlier.known_problems),
            run_ignored: self.run_ignored || earlier.run_ignored,
            native_path: self.native_path.as_ref().or(earlier.native_path.as_ref()).map(absolute).transpose()?,
            jtreg_lib: self.jtreg_lib.as_ref().or(earlier.jtreg_lib.as_ref()).map(absolute).transpose()?,
            jtreg_version: self.jtreg_version.as_ref().or(earlier.jtreg_version.as_ref()).cloned(),
            thread_factory: self.thread_factory.or(earlier.thread_factory),
            compiler_options,
            java_options: earlier.java_options.clone(),
        })
    }

    pub fn skips_problems(&self) -> bool {
        self.known_problems.is_none_or(|what| what == KnownProblems::Skip)
    }

    pub fn runs_only_problems(&self) -> bool {
        self.known_problems == Some(KnownProblems::Only)
    }

    /// What a test that ran under these options needs in order to run again.
    pub fn to_run_again(&self) -> impl Iterator<Item = String> {
        let mut words = Vec::new();
        if !self.skips_problems() {
            words.push("--known-problems=run".to_owned());
        }
        if self.run_ignored {
            words.push("--run-ignored".to_owned());
        }
        for (name, folder) in [("--native-path", &self.native_path), ("--jtreg-lib", &self.jtreg_lib)] {
            if let Some(folder) = folder {
                words.extend([name.to_owned(), text(folder)]);
            }
        }
        words.extend(self.jtreg_version.iter().map(|version| format!("--jtreg-version={version}")));
        words.extend(self.thread_factory.map(|kind| format!("--thread-factory={}", kind.name().to_lowercase())));
        words.extend(self.compiler_options.iter().map(|option| format!("--javac-option={option}")));
        words.into_iter()
    }

    /// The folder of the jars that come with jtreg.
    pub fn lib(&self) -> &Path {
        self.jtreg_lib.as_deref().unwrap_or(Path::new(DEBIAN_JARS))
    }

    /// The version of jtreg that stressctl stands in for.
    pub fn version(&self) -> Version {
        self.jtreg_version.clone().unwrap_or_else(Version::implemented)
    }
}

/// How a tool's jars begin: its own, then those that it may depend on.
pub type Tool = &'static [&'static str];
pub const TESTNG: Tool = &["testng", "jcommander", "guice", "slf4j"];
pub const JUNIT: Tool = &["junit", "hamcrest"];
pub const ASMTOOLS: Tool = &["asmtools"];

pub struct Jars {
    folder: PathBuf,
    names: Vec<String>,
}

impl Jars {
    pub fn find(options: &Options) -> Jars {
        let folder = options.lib().to_owned();
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let mut names: Vec<_> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|name| name.ends_with(".jar"))
            .collect();
        names.sort();
        Jars { folder, names }
    }

    /// `${jtreg.home}`
    pub fn home(&self) -> &Path {
        self.folder.parent().unwrap_or(&self.folder)
    }

    pub fn of(&self, tool: Tool) -> Result<Vec<PathBuf>, TagError> {
        let named = |prefix: &'static str| self.names.iter().filter(move |name| name.starts_with(prefix));
        if named(tool[0]).next().is_none() {
            return Err(TagError::NoTool { tool: tool[0], folder: self.folder.clone() });
        }
        Ok(tool.iter().copied().flat_map(named).map(|name| self.folder.join(name)).collect())
    }
}
