//! `stressctl repro`

use std::io::IsTerminal;
use std::path::PathBuf;

use super::conclusion::conclude;
use super::error::CommandError;
use crate::attempt::{Ready, Stage};
use crate::catalog::Test;
use crate::error::{Exit, Result};
use crate::execute;
use crate::files::temporary_folder;
use crate::hunt;
use crate::plan::{Case, Plan, Selection, Settings};
use crate::process::shell_word;
use crate::report::{self, summary};
use crate::schedule::{Machine, Pin, Topology, show_list};
use crate::secrets::Asker;
use crate::sitting::Execution;
use crate::store::{CaseResult, Run, RunFolder, Stop, bounds};
use crate::vm::{Cell, test_jdk};

#[derive(clap::Args)]
pub struct Options {
    /// A run folder
    run: PathBuf,
    /// The test's name, or its id if that is unique
    name: String,
    /// Print a command line for the shell in place of running it
    #[arg(long, conflicts_with_all = ["live", "retain", "interactive", "on_timeout", "no_native_stacks"])]
    print: bool,
    /// The new run's folder [default: a temporary one, kept if the test fails or with --retain]
    #[arg(long, value_name = "DIR", conflicts_with = "print")]
    out: Option<PathBuf>,
    /// One more flag for the VM, after the run's and before the test's own; repeatable
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    vm_flag: Vec<String>,
    /// More such flags
    #[arg(last = true, value_name = "FLAG")]
    flags: Vec<String>,
    /// Show the test's output only when it has ended
    #[arg(long, conflicts_with_all = ["live", "print"])]
    no_live: bool,
    /// Have the VM wait for a Java debugger on loopback, with no timeout; 0 takes any free port
    #[arg(long, value_name = "PORT", num_args = 0..=1, require_equals = true, default_missing_value = "5005")]
    #[arg(conflicts_with_all = ["print", "no_live"])]
    debug: Option<u16>,
    #[command(flatten)]
    observe: super::observe::Options,
}

impl Options {
    /// The definition, flags and seed are the recorded ones. The sources and the VM are what is at their paths now, so
    /// this also shows whether a fix works.
    pub fn execute(self) -> Result<Exit> {
        let mut run = hunt::with_sources_found(Run::load(&self.run)?);
        run.restore_case(&self.name, &mut Asker::new(&[&self.vm_flag[..], &self.flags].concat()))?;
        let result = run.find(&self.name)?;
        let mut settings =
            Settings { selection: Selection::default(), retries: 0, ..run.header.settings.for_another_run() };
        (settings.repeat, settings.until_fail) = (None, false);
        settings.seed = result.telling_attempt().map_or(settings.seed, |attempt| attempt.seed);
        settings.selection.paths = vec![result.case.test.file.clone()];
        settings.conduct.debug_port = self.debug;
        self.observe.lay_over(&mut settings)?;
        settings.conduct.live |= !self.no_live;
        super::observe::check(&settings, false)?;
        let mut cell = result.case.cell.as_it_is_now()?;
        cell.flags.extend(self.vm_flag.iter().chain(&self.flags).cloned());
        if self.print {
            print_command(result, cell, &settings)
        } else {
            self.run_again(&bounds::with_baselines(&run, result), cell, settings)
        }
    }

    /// The cases are of one cell.
    fn run_again(&self, cases: &[&Case], cell: Cell, settings: Settings) -> Result<Exit> {
        let tests = cases.iter().map(|case| Test { known: None, ..Test::clone(&case.test) }).collect();
        // Where standard output is not the terminal, it keeps the whole account of a failure.
        let has_been_seen = settings.conduct.live && std::io::stdout().is_terminal();
        let retains = !settings.conduct.retain.is_empty();
        cell.vm.check()?;
        let machine = Machine::new(Topology::detect()?, None, settings.conduct.pin);
        let plan = Plan::new(tests, vec![cell], &settings.selection, &machine)?;
        let mut temporary = temporary_folder("repro")?;
        let folder = RunFolder::create(Some(&self.out.clone().unwrap_or_else(|| temporary.path().join("run"))))?;
        let stop = Execution { folder: &folder, plan, settings, machine, earlier: None }.run(None)?;
        // The error says that the results are kept.
        temporary.disable_cleanup(self.out.is_none() && matches!(stop, Stop::Fault(_)));
        let exit = conclude(&folder, stop, |run| {
            super::print(|out| {
                run.cases.values().try_for_each(|result| summary::print_case(run, result, !has_been_seen, out))?;
                if retains || has_been_seen && run.has_failures() {
                    writeln!(out, "Results: {}", run.folder.display())?;
                }
                report::bench::print(run, out)
            })
        })?;
        temporary.disable_cleanup(self.out.is_none() && (exit == Exit::TestsFailed || retains));
        Ok(exit)
    }
}

/// One line, which enters a new scratch folder and runs the steps.
fn print_command(result: &CaseResult, cell: Cell, settings: &Settings) -> Result<Exit> {
    let case = &Case { cell: cell.into(), ..result.case.clone() };
    if hunt::Search::of_test(&case.test).is_some() {
        return Err(CommandError::PrintsASearch.into());
    }
    let built = &crate::process::runtime()?.block_on(execute::build_alone(&case.test, &case.cell.vm))?;
    let folder = temporary_folder("repro")?.keep();
    let test_jdk = &test_jdk::make(&case.cell.vm)?;
    let stage = Stage { case, built, test_jdk, settings, seed: settings.seed, folder: &folder };
    let ready = Ready::set_up(&stage)?;

    // The number of CPUs changes what a VM does.
    let pinned =
        result.telling_attempt().filter(|attempt| settings.conduct.pin == Pin::Core && !attempt.cpus.is_empty());
    let prefix = pinned.map(|attempt| format!("taskset -c {} ", show_list(&attempt.cpus))).unwrap_or_default();
    let mut parts = vec![format!("cd {}", shell_word(&stage.scratch().to_string_lossy()))];
    for (number, step) in (1..).zip(&case.test.steps) {
        if ready.is_done(number - 1)? {
            continue;
        }
        let must_be_tested = number < case.test.steps.len() || step.action.jtreg().is_some();
        let mut command = ready.command(step, false);
        if let Some(wrapper) = settings.wrapper.as_ref()
            && step.action.is_under_test()
        {
            wrapper.wrap(&mut command);
        }
        let command = format!("{prefix}{}", command.to_shell());
        parts.push(match step.expect.exit {
            Some(status @ 1..) if must_be_tested => format!("{{ {command}; [ $? = {status} ]; }}"),
            _ => command,
        });
    }
    super::print(|out| writeln!(out, "{}", parts.join(" && "))).map(|()| Exit::Success)
}
