//! `stressctl jtreg`: jtreg's own command line, exit statuses and summary files, in front of an ordinary run.

mod command_line;
mod error;
mod home;
mod outcome;
mod select;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use self::command_line::{CommandLine, Task};
use self::outcome::{Kind, Totals};
use super::conclusion::conclude;
use super::print;
use crate::cli::error::CommandError;
use crate::error::{Exit, IoContext, Result};
use crate::jtreg::{self, KnownProblems};
use crate::plan::{Plan, Settings};
use crate::report;
use crate::schedule::{Machine, Topology};
use crate::sitting::Execution;
use crate::store::{self, Run, RunFolder};
use crate::vm::{Cell, HOTSPOT, JdkOptions};

/// Below the work folder.
const RUNS: &str = "runs";

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Options {
    /// jtreg's options and tests; -help lists them
    #[arg(value_name = "ARGS", trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

/// jtreg's exit statuses.
#[derive(Clone, Copy)]
enum Ending {
    Passed = 0,
    NoTests = 1,
    TestFailed = 2,
    TestError = 3,
    BadOption = 4,
    BadInput = 5,
    Fault = 6,
    Interrupted = 130,
}

impl Options {
    pub fn execute(self) -> ExitCode {
        let fail = |ending: Ending, cause: &dyn std::fmt::Display| {
            let _ = writeln!(std::io::stderr(), "Error: {cause}");
            ending
        };
        let ending = match CommandLine::parse(&self.words).map(|line| carry_out(&line)) {
            Err(cause) => fail(Ending::BadOption, &cause),
            Ok(Err(error)) if error.exit() == Exit::Usage => fail(Ending::BadInput, &error),
            Ok(Err(error)) => fail(Ending::Fault, &error),
            Ok(Ok(ending)) => ending,
        };
        ExitCode::from(ending as u8)
    }
}

fn carry_out(line: &CommandLine) -> Result<Ending> {
    match &line.task {
        Task::Help => print(|out| write!(out, "{}", include_str!("help.txt")))?,
        // OpenJDK's `configure` takes the second word for the version.
        Task::Version => print(|out| {
            writeln!(out, "jtreg {}\nstressctl {} stands in for it", line.suites.version(), env!("CARGO_PKG_VERSION"))
        })?,
        Task::WriteHome(folder) => home::write(folder, &line.suites, cell(line)?.vm.compiler())?,
        Task::List | Task::Run => return list_or_run(line),
    }
    Ok(Ending::Passed)
}

fn list_or_run(line: &CommandLine) -> Result<Ending> {
    if line.tests.is_empty() {
        return Err(CommandError::NoJtregTests.into());
    }
    let (settings, mut totals) = (settings(line)?, Totals::default());
    let work = line.work.clone().unwrap_or_else(|| "JTwork".into());
    let tests = select::tests(line, &settings.selection, &work.join(RUNS), &mut totals)?;
    let machine = Machine::new(Topology::detect()?, settings.conduct.jobs, settings.conduct.pin);
    let plan = Plan::new(tests, vec![cell(line)?], &settings.selection, &machine)?;
    if line.task == Task::List {
        return list(&plan);
    }
    if line.names_failure_handler {
        super::warn("OpenJDK's failure handler is not loaded; stressctl takes its own dumps of a test that times out");
    }
    if plan.cases.is_empty() {
        return finish(line, &totals, "");
    }

    plan.cells.iter().try_for_each(|cell| cell.vm.check())?;
    let folder = RunFolder::create_under(&work.join(RUNS))?;
    let stop = Execution { folder: &folder, plan, settings, machine, earlier: None }.run(None)?;
    let mut summary = String::new();
    let exit = conclude(&folder, stop, |run| {
        totals.add(run);
        summary = outcome::summary(run);
        show(line, run)
    })?;
    if line.xml {
        let copy = work.join("stressctl.jtr.xml");
        std::fs::copy(folder.path().join(store::JUNIT_FILE), &copy).cannot("write", &copy)?;
    }
    let ending = finish(line, &totals, &summary)?;
    Ok(if exit == Exit::Interrupted { Ending::Interrupted } else { ending })
}

fn settings(line: &CommandLine) -> Result<Settings> {
    let mut settings = Settings { timeout_factor: line.timeout_factor, ..Settings::with_random_seed() };
    let path = |test: &PathBuf| jtreg::canonical(&line.base.join(test));
    settings.selection.paths = line.tests.iter().map(path).collect::<Result<_>>()?;
    // Here a problem list counts only if it is named, and it takes its tests out of the run.
    let own_lists = jtreg::Options { known_problems: Some(KnownProblems::Run), ..jtreg::Options::default() };
    settings.selection.jtreg = own_lists.laid_over(&line.suites)?;
    settings.conduct.jobs = line.concurrency;
    settings.conduct.output_limit = line.output_limit.unwrap_or(settings.conduct.output_limit);
    settings.conduct.retain.clone_from(&line.retain);
    Ok(settings)
}

fn cell(line: &CommandLine) -> Result<Cell> {
    let jdks = JdkOptions { jdk: line.jdk.iter().cloned().collect(), compile_jdk: line.compile_jdk.clone() };
    let mut cell = jdks.cells(&[line.vm.clone().unwrap_or_else(|| HOTSPOT.to_owned())])?.swap_remove(0);
    cell.flags = [&line.vm_flags[..], &line.suites.java_options].concat();
    Ok(cell)
}

fn list(plan: &Plan) -> Result<Ending> {
    let runnable = plan.cases.iter().filter(|(_, how)| how.skip().is_none());
    let tests: Vec<_> = runnable.map(|(case, _)| &case.test).collect();
    print(|out| {
        let mut suite = None;
        for test in &tests {
            let root = test.jtreg.as_ref().map(|layout| &layout.root);
            if let Some(root) = root.filter(|root| suite.replace(*root) != Some(root)) {
                writeln!(out, "Testsuite: {}", root.display())?;
            }
            writeln!(out, "{}", report::text::printable(&test.id))?;
        }
        writeln!(out, "Tests found: {}", tests.len())
    })?;
    Ok(Ending::Passed)
}

fn show(line: &CommandLine, run: &Run) -> Result<()> {
    print(|out| {
        if let Some(verbose) = &line.verbose {
            write!(out, "{}", outcome::brief_lines(run, !verbose.contains("nopass")))?;
        }
        report::summary::print(run, out)
    })
}

fn finish(line: &CommandLine, totals: &Totals, summary: &str) -> Result<Ending> {
    if !line.no_report {
        let folder = line.report.as_deref().unwrap_or(Path::new("JTreport")).join("text");
        std::fs::create_dir_all(&folder).cannot("create", &folder)?;
        crate::files::replace_file(&folder.join("summary.txt"), |out| write!(out, "{summary}"))?;
        crate::files::replace_file(&folder.join("stats.txt"), |out| writeln!(out, "{totals}"))?;
    }
    print(|out| writeln!(out, "{totals}"))?;
    Ok(match totals.worst() {
        None => Ending::NoTests,
        Some(Kind::Passed) => Ending::Passed,
        Some(Kind::Failed) => Ending::TestFailed,
        Some(Kind::Error) => Ending::TestError,
    })
}
