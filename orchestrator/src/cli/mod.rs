//! The command line. Each command has a file of its own, with its options and an `execute` that returns the exit status.

mod agent;
mod compare;
mod completions;
mod conclusion;
mod doctor;
mod error;
mod fleet;
mod hunt;
mod index;
mod init;
mod jtreg;
mod list;
mod man;
mod merge;
mod observe;
mod project;
mod prune;
mod reduce;
mod report;
mod repro;
mod run;
mod schema;
mod selection;
mod serve;

use std::io::{self, BufWriter, ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::{Exit, IoContext, Result};
use crate::report::text::printable;
use crate::slot;
use crate::store::Run;

/// Runs JVM stress tests across cores, NUMA nodes and hosts
#[derive(Parser)]
#[command(name = "stressctl", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a first catalog and test
    Init(init::Options),
    /// Build and run the tests of catalogs
    Run(Box<project::InProject<run::Options>>),
    /// Show what `run` would select and why the rest is left out, and check the catalogs
    List(Box<project::InProject<list::Options>>),
    /// Run a suite with jtreg's own command line, exit statuses and summary files
    Jtreg(jtreg::Options),
    /// Run one test of a run again, as it was recorded
    Repro(repro::Options),
    /// Search for VM bugs with generated programs
    Hunt(Box<hunt::Options>),
    /// Shrink a failure to the fewest flags, compiled methods and lines, and find the first bad build
    Reduce(reduce::Options),
    /// Write a run's HTML report, junit.xml and summary.md again
    Report(report::Options),
    /// Browse a folder of runs, live ones too
    Serve(serve::Options),
    /// Write the page that lists a folder's runs, to publish the folder as a static site
    Index(index::Options),
    /// Show what changed from one run to another
    Compare(compare::Options),
    /// Join shards and matrix cells into one run
    Merge(merge::Options),
    /// Remove old runs
    Prune(prune::Options),
    /// Work for a cluster, to which `run --nats` submits
    Agent(Box<agent::Options>),
    /// Show the JDK, the VMs, the topology and the limits that were found
    Doctor(doctor::Options),
    /// Print the JSON Schema of a catalog file, or of stressctl.yaml
    Schema(schema::Options),
    /// Print a shell's completions
    Completions(completions::Options),
    /// Write the man pages
    Man(man::Options),
}

pub fn main() -> ExitCode {
    // SAFETY: the program has only just begun, and has one thread.
    unsafe { stressctl_cluster::secrets::withdraw() };
    let is_slot = std::env::args_os().nth(1).is_some_and(|word| word == slot::SUBCOMMAND);
    let result = if is_slot { slot::serve().map(ExitCode::from) } else { parse().and_then(execute) };
    result.unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "{} {error}", console::style("error:").for_stderr().red().bold());
        error.exit().into()
    })
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> ExitCode {
        ExitCode::from(exit as u8)
    }
}

fn parse() -> Result<Command> {
    Ok(Cli::parse_from(project::complete(Cli::command(), std::env::args_os().collect())?).command)
}

fn execute(command: Command) -> Result<ExitCode> {
    let exit = match command {
        Command::Init(options) => options.execute(),
        Command::Run(command) => command.options.execute(),
        Command::List(command) => command.options.execute(),
        // Its exit statuses are jtreg's.
        Command::Jtreg(options) => return Ok(options.execute()),
        Command::Repro(options) => options.execute(),
        Command::Hunt(options) => options.execute(),
        Command::Reduce(options) => options.execute(),
        Command::Report(options) => options.execute(),
        Command::Serve(options) => options.execute(),
        Command::Index(options) => options.execute(),
        Command::Compare(options) => options.execute(),
        Command::Merge(options) => options.execute(),
        Command::Prune(options) => options.execute(),
        Command::Agent(options) => options.execute(),
        Command::Doctor(options) => options.execute(),
        Command::Schema(options) => options.execute(),
        Command::Completions(options) => options.execute(),
        Command::Man(options) => options.execute(),
    };
    exit.map(ExitCode::from)
}

fn warn(message: &str) {
    let _ =
        writeln!(io::stderr(), "{} {}", console::style("warning:").for_stderr().yellow().bold(), printable(message));
}

fn warn_skipped(folder: &str, reason: &str) {
    warn(&format!("skipping {folder}: {reason}"));
}

fn warn_of_damage(run: &Run) {
    if run.damaged_lines > 0 {
        let lines = crate::units::count(run.damaged_lines, "line");
        warn(&format!("{}: {lines} of the journal could not be read", run.folder.display()));
    }
}

/// Writes a command's result to standard output. A reader that has seen enough, as `head` has, is no error.
fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.cannot_do("write to standard output"),
    }
}
