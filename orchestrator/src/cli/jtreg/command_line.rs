//! Reads jtreg's command line. Names have any case, and a value follows a colon or, for some options, stands alone.

use std::path::PathBuf;

use indexmap::IndexMap;

use super::error::{CommandLineError, OptionError};
use super::outcome::Kind;
use crate::catalog::jtreg::ThreadFactory;
use crate::catalog::tags::TagExpression;
use crate::jtreg;
use crate::units::parse_factor;

/// The options whose value may be the next word.
const TAKE_NEXT_WORD: [&str; 21] = [
    "-w",
    "-workdir",
    "-r",
    "-reportdir",
    "-jdk",
    "-testjdk",
    "-compilejdk",
    "-e",
    "-o",
    "-observer",
    "-od",
    "-observerdir",
    "-ttf",
    "-testthreadfactory",
    "--add-modules",
    "--limit-modules",
    "--patch-module",
    "--vm",
    "--jtreg-lib",
    "--jtreg-version",
    "--write-home",
];

/// The flags of `java` that jtreg takes as its own, besides those that begin with `-X` or `-D`.
const VM_FLAGS: [&str; 13] = [
    "-ea",
    "-da",
    "-esa",
    "-dsa",
    "-enableassertions",
    "-disableassertions",
    "-enablesystemassertions",
    "-disablesystemassertions",
    "-server",
    "-client",
    "-agentlib",
    "-agentpath",
    "-javaagent",
];

/// OpenJDK's makefiles name these plug-ins whenever they are built. They only collect dumps, as stressctl does itself.
const FAILURE_HANDLER: &str = "jdk.test.failurehandler.jtreg.";

#[derive(Default, PartialEq)]
pub enum Task {
    #[default]
    Run,
    List,
    Help,
    Version,
    WriteHome(PathBuf),
}

/// What becomes of a test that has `@ignore`.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Ignore {
    #[default]
    Error,
    Quiet,
    Run,
}

#[derive(Default)]
pub struct CommandLine {
    pub task: Task,
    /// Relative to `base`.
    pub tests: Vec<PathBuf>,
    pub base: PathBuf,
    pub work: Option<PathBuf>,
    pub report: Option<PathBuf>,
    pub no_report: bool,
    pub xml: bool,
    pub verbose: Option<String>,
    pub vm: Option<String>,
    pub jdk: Option<String>,
    pub compile_jdk: Option<PathBuf>,
    /// The flags of `-vmoption`. Those of `-javaoption` are in `suites`.
    pub vm_flags: Vec<String>,
    pub suites: jtreg::Options,
    pub class_path: Vec<PathBuf>,
    pub environment: IndexMap<String, String>,
    /// A test must match all of them.
    pub keywords: Vec<TagExpression>,
    pub excludes: Vec<PathBuf>,
    pub matches: Vec<PathBuf>,
    /// Empty for any status. None stands for `notRun`.
    pub statuses: Vec<Option<Kind>>,
    pub ignore: Ignore,
    /// None for as many as there are CPUs.
    pub concurrency: Option<usize>,
    pub timeout_factor: f64,
    pub output_limit: Option<u64>,
    /// Patterns of the files that a test keeps though it has passed.
    pub retain: Vec<String>,
    pub names_failure_handler: bool,
}

impl CommandLine {
    pub fn parse(words: &[String]) -> Result<CommandLine, CommandLineError> {
        let mut line = CommandLine { concurrency: Some(1), timeout_factor: 1.0, ..CommandLine::default() };
        let mut words = with_files_read(words)?.into_iter();
        while let Some(word) = words.next() {
            if !word.starts_with('-') {
                line.tests.push(word.into());
                continue;
            }
            let separator = if word.starts_with("--") { '=' } else { ':' };
            let (name, mut value) = match word.split_once(separator) {
                Some((name, value)) => (name.to_lowercase(), Some(value.to_owned())),
                None => (word.to_lowercase(), None),
            };
            if value.is_none() && TAKE_NEXT_WORD.contains(&name.as_str()) {
                value = words.next();
            }
            line.apply(&word, &name, value.as_deref())
                .map_err(|cause| CommandLineError::Option { word: word.clone(), cause })?;
        }
        line.suites.run_ignored = line.ignore == Ignore::Run;
        if line.ignore == Ignore::Quiet {
            line.keywords.push(TagExpression::Not(Box::new(TagExpression::Tag("ignore".to_owned()))));
        }
        Ok(line)
    }

    fn apply(&mut self, word: &str, name: &str, given: Option<&str>) -> Result<(), OptionError> {
        let value = || given.ok_or(OptionError::NoValue);
        let each_word = || value().map(|text| text.split_whitespace().map(str::to_owned));
        let one_word = || value().map(|text| Some(text.trim().to_owned()).filter(|word| !word.is_empty()));
        match name {
            "-h" | "-help" | "--help" | "-usage" => self.task = Task::Help,
            "-version" => self.task = Task::Version,
            "-l" | "-listtests" => self.task = Task::List,
            "--write-home" => self.task = Task::WriteHome(value()?.into()),

            "-dir" => self.base = value()?.into(),
            "-w" | "-workdir" => self.work = Some(value()?.into()),
            "-r" | "-reportdir" => self.report = Some(value()?.into()),
            "-nr" | "-noreport" => self.no_report = true,
            "-report" if ["files", "executed"].contains(&value()?) => {}
            "-report" => return Err(OptionError::Report),
            "-xml" => self.xml = true,
            "-v" | "-verbose" => self.verbose = Some(given.unwrap_or_default().to_owned()),
            "-v1" | "-va" | "-vp" | "-vf" | "-ve" | "-vt" => self.verbose = Some(String::new()),
            "-retain" => self.add_retained(given.filter(|list| !list.is_empty()).unwrap_or("all"))?,

            "-k" | "-keywords" => self.require(value()?)?,
            "-bug" => self.require(&format!("bug{}", value()?))?,
            "-a" | "-automatic" | "-automagic" => self.require("!manual")?,
            "-shell" => self.require("shell")?,
            "-noshell" => self.require("!shell")?,
            "-exclude" | "-xexclude" => self.excludes.push(value()?.into()),
            "-match" => self.matches.push(value()?.into()),
            "-status" => self.statuses = value()?.split(',').map(status).collect::<Result<_, _>>()?,
            "-noignore" => self.ignore = Ignore::Run,
            "-ignore" => self.ignore = ignore(value()?)?,

            "--vm" => self.vm = Some(value()?.to_owned()),
            "-jdk" | "-testjdk" => self.jdk = Some(value()?.to_owned()),
            "-compilejdk" => self.compile_jdk = Some(value()?.into()),
            "-vmoption" => self.vm_flags.extend(one_word()?),
            "-vmoptions" => self.vm_flags.extend(each_word()?),
            "-javaoption" => self.suites.java_options.extend(one_word()?),
            "-javaoptions" => self.suites.java_options.extend(each_word()?),
            "-javacoption" => self.suites.compiler_options.extend(one_word()?),
            "-javacoptions" => self.suites.compiler_options.extend(each_word()?),
            "--add-modules" | "--limit-modules" | "--patch-module" => {
                self.vm_flags.push(format!("{name}={}", value()?))
            }
            "-cpa" | "-classpathappend" => self.class_path.extend(std::env::split_paths(value()?)),
            "-e" => self.add_variables(value()?),
            "-nativepath" => self.suites.native_path = Some(value()?.into()),
            "--jtreg-lib" => self.suites.jtreg_lib = Some(value()?.into()),
            "--jtreg-version" => self.suites.jtreg_version = Some(value()?.parse()?),

            "-conc" | "-concurrency" => self.concurrency = concurrency(value()?)?,
            "-timeout" | "-timeoutfactor" => self.timeout_factor = parse_factor(value()?)?,
            "-ttf" | "-testthreadfactory" if value()? == ThreadFactory::Virtual.name() => {
                self.suites.thread_factory = Some(ThreadFactory::Virtual)
            }
            "-ttf" | "-testthreadfactory" => return Err(OptionError::ThreadFactory),
            "-th" | "-timeouthandler" | "-o" | "-observer" if value()?.starts_with(FAILURE_HANDLER) => {
                self.names_failure_handler = true
            }
            "-th" | "-timeouthandler" | "-o" | "-observer" => return Err(OptionError::PlugIn),
            // These only say where the plug-ins above are, or how long they may take.
            "-ttfp" | "-testthreadfactorypath" | "-od" | "-observerdir" | "-thd" | "-timeouthandlerdir" => {}
            "-thtimeout" | "-timeouthandlertimeout" => {}
            // Every action has a VM of its own, which is what a test may assume in either mode.
            "-avm" | "-agentvm" | "-ovm" | "-othervm" | "-s" | "-svm" | "-samevm" | "-allowsetsecuritymanager" => {}

            _ if let Some(flag) = word.strip_prefix("-J") => self.set_harness_flag(flag)?,
            _ if VM_FLAGS.contains(&name) || word.starts_with("-X") || word.starts_with("-D") => {
                self.vm_flags.push(word.to_owned())
            }
            _ => return Err(OptionError::Unsupported),
        }
        Ok(())
    }

    /// Keywords have any case.
    fn require(&mut self, expression: &str) -> Result<(), OptionError> {
        self.keywords.push(TagExpression::parse(&expression.to_lowercase())?);
        Ok(())
    }

    /// The files of a test that did not pass are always kept.
    fn add_retained(&mut self, list: &str) -> Result<(), OptionError> {
        for word in list.split(',') {
            match word {
                "none" | "fail" | "error" => {}
                "pass" | "all" | "lastRun" => self.retain.push("*".to_owned()),
                pattern => self.retain.push(globset::Glob::new(pattern)?.to_string()),
            }
        }
        Ok(())
    }

    /// Tests inherit the environment, so a name alone matters only if the runner would otherwise hide its variable.
    fn add_variables(&mut self, list: &str) {
        for entry in list.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
            if let Some((name, value)) = entry.split_once('=') {
                self.environment.insert(name.to_owned(), value.to_owned());
            } else if (entry == "LANG" || crate::process::UNSET_VARIABLES.contains(&entry))
                && let Ok(value) = std::env::var(entry)
            {
                self.environment.insert(entry.to_owned(), value);
            }
        }
    }

    /// A flag for the VM that jtreg itself runs on. There is none here, so only jtreg's own properties mean anything.
    fn set_harness_flag(&mut self, flag: &str) -> Result<(), OptionError> {
        if let Some(size) = flag.strip_prefix("-Djavatest.maxOutputSize=") {
            self.output_limit = Some(size.parse().map_err(|_| OptionError::OutputSize)?);
        } else if flag.starts_with("-Djavatest.") || flag.starts_with("-Djtreg.") {
            return Err(OptionError::UnsupportedProperty);
        }
        Ok(())
    }
}

/// Replaces each `@FILE` with the words in that file.
fn with_files_read(words: &[String]) -> Result<Vec<String>, CommandLineError> {
    let mut all = Vec::new();
    for word in words {
        let Some(file) = word.strip_prefix('@') else {
            all.push(word.clone());
            continue;
        };
        let text = jtreg::read_text(file.as_ref()).map_err(CommandLineError::Unreadable)?.replace('\r', "");
        all.extend(shlex::split(&text).ok_or_else(|| CommandLineError::OpenQuote { file: file.to_owned() })?);
    }
    Ok(all)
}

fn status(word: &str) -> Result<Option<Kind>, OptionError> {
    match word.to_lowercase().as_str() {
        "pass" => Ok(Some(Kind::Passed)),
        "fail" => Ok(Some(Kind::Failed)),
        "error" => Ok(Some(Kind::Error)),
        "notrun" => Ok(None),
        _ => Err(OptionError::Status),
    }
}

fn ignore(word: &str) -> Result<Ignore, OptionError> {
    match word.to_lowercase().as_str() {
        "error" => Ok(Ignore::Error),
        "quiet" => Ok(Ignore::Quiet),
        "run" => Ok(Ignore::Run),
        _ => Err(OptionError::Ignore),
    }
}

fn concurrency(word: &str) -> Result<Option<usize>, OptionError> {
    match word.parse() {
        Ok(count @ 1..) => Ok(Some(count)),
        _ if word == "auto" => Ok(None),
        _ => Err(OptionError::Concurrency),
    }
}
