//! What can be wrong in a jtreg suite.

use std::path::PathBuf;
use std::process::ExitStatus;

use super::conditions::PROBE_LIMIT;
use super::version::Version;
use crate::catalog::{ConditionError, ValueError};
use crate::error::Error;

/// A mistake in a suite's own files, or in how its tests were named. It stops the command.
#[derive(Debug, thiserror::Error)]
pub enum SuiteError {
    #[error("{file}: {cause}")]
    Malformed { file: PathBuf, cause: java_properties::PropertiesError },
    #[error("{file}: {key}: {cause}")]
    Property { file: PathBuf, key: &'static str, cause: NumberError },
    #[error(
        "{file} has requiredVersion={required}, and stressctl follows jtreg {followed}; \
         --jtreg-version {required} runs the suite by those older rules"
    )]
    TooNew { file: PathBuf, required: Version, followed: Version },
    #[error("{path} is outside the suite {root}")]
    Outside { path: PathBuf, root: PathBuf },
    #[error("a class path cannot hold the name {0}")]
    NotOnClassPath(PathBuf),
    #[error("{0}: write FILE?METHOD to run one method")]
    MisplacedQuery(PathBuf),
    #[error("{0} is named twice, with different `?` parts")]
    TwoQueries(String),
    #[error("{target} holds no jtreg test{}", hint.iter().map(|hint| format!("\n{hint}")).collect::<String>())]
    NoTest { target: String, hint: Option<String> },
    #[error("the suite {root} has no group `{name}`{advice}")]
    UnknownGroup { root: PathBuf, name: String, advice: String },
    #[error("the group `{name}` contains itself: {}", chain.join(" > "))]
    CircularGroup { name: String, chain: Vec<String> },
    #[error("{file}: `{entry}`, in the group `{group}`, is not in the suite")]
    StrayMember { file: PathBuf, entry: String, group: String },
    #[error("they do not compile: {0}")]
    DefinitionsDoNotCompile(String),
    #[error("the VM did not finish in {} s", PROBE_LIMIT.as_secs())]
    ProbeHangs,
    #[error("the VM ended with {status}: {output}")]
    ProbeFails { status: ExitStatus, output: String },
}

#[derive(Debug, thiserror::Error)]
pub enum NumberError {
    #[error("`{0}` is not a version of jtreg, such as 8.1+1 or 4.2 b14")]
    Version(String),
    #[error("a timeout is a number of seconds, not `{0}`")]
    Timeout(String),
    #[error("`{0}` is not a number of characters")]
    OutputSize(String),
}

/// A mistake in one test's tags. It is that test's verdict.
#[derive(Debug, thiserror::Error)]
pub enum TagError {
    #[error("there is no tag `@{name}`{advice}")]
    UnknownTag { name: String, advice: String },
    #[error("`@{0}` is empty")]
    EmptyTag(String),
    #[error("an earlier test in the file has the same id")]
    SameId,
    #[error("`{0}` is not a bug's id of seven digits; checkBugID=false in TEST.ROOT allows it")]
    BugId(String),
    #[error("the key `{key}` is not among the suite's `keys`{advice}")]
    UndeclaredKey { key: String, advice: String },
    #[error("`@enablePreview` is true or false")]
    Preview,
    #[error("in `@requires`: {0}")]
    Requires(ConditionError),
    #[error("`@library` must come before the actions")]
    LateLibrary,
    #[error("there is no library `{name}`; it was sought at {}{}", sought.join(", "), if name.starts_with('/') { " (the suite's root, then its external.lib.roots)" } else { "" })]
    NoLibrary { name: String, sought: Vec<String> },
    #[error("there is no library {0}")]
    NoJarInJdk(PathBuf),
    #[error("no {tool}*.jar in {folder}; install jtreg7, or name a folder with --jtreg-lib")]
    NoTool { tool: &'static str, folder: PathBuf },
    #[error("there is no file {0}")]
    NoFile(PathBuf),
    #[error("no source of `{0}` in the test's folder or libraries")]
    NoSource(String),
    #[error("the test's folder has no module `{0}`")]
    NoModule(String),
    #[error("`${{{name}}}` has no value{advice}")]
    NoValue { name: String, advice: String },
    #[error("`@run` names no action")]
    EmptyRun,
    #[error("no action follows `@build`")]
    BuildIsLast,
    #[error("a class under TestNG.dirs or JUnit.dirs can have no action, such as `@{0}`")]
    ActionInFramework(String),
    #[error("there is no action `{name}`{advice}")]
    UnknownAction { name: String, advice: String },
    #[error("the suite's `disallowedActions` forbids `{0}` here")]
    Disallowed(String),
    #[error("`{0}` has no arguments")]
    NoArguments(String),
    #[error("`{action}` has no option `/{name}`{advice}")]
    UnknownOption { action: String, name: String, advice: String },
    #[error("`/{0}` needs a value")]
    OptionWithoutValue(String),
    #[error("`{0}` is not the name of a class")]
    NotAClass(String),
    #[error("`compile` takes `/module` or `/modules`, not both")]
    ModuleAndModules,
    #[error("`compile` names no .java, .jasm or .jcod file")]
    NothingToCompile,
    #[error("`compile` chooses the class folder itself, so it takes no `-d`")]
    OwnDestination,
    #[error("`/fail` and `/ref` are for javac, not for .jasm or .jcod files")]
    OutcomeOfAssembler,
    #[error("`{0}` names no class")]
    NoClass(&'static str),
    #[error("`{action}` takes no argument after the class, such as `{argument}`")]
    FrameworkArgument { action: &'static str, argument: String },
    #[error("`driver` takes no VM flag, such as `{0}`")]
    DriverFlag(String),
    #[error("the VM flag `{0}` needs `/othervm`")]
    FlagNeedsOtherVm(String),
    #[error("a security manager needs `/othervm`")]
    ManagerNeedsOtherVm,
    #[error("`/native` needs --native-path")]
    NoNativePath,
    #[error(transparent)]
    Number(#[from] NumberError),
    #[error(transparent)]
    Value(#[from] ValueError),
    #[error(transparent)]
    Condition(#[from] ConditionError),
    #[error(transparent)]
    LibraryProperties(Error),
}

impl From<SuiteError> for Error {
    fn from(cause: SuiteError) -> Error {
        Error::usage(cause)
    }
}
