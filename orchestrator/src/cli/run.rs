//! `stressctl run`

use std::path::{Path, PathBuf};

use super::conclusion::Gate;
use super::error::CommandError;
use super::selection::Request;
use crate::attempt::recorder_settings;
use crate::error::{Exit, Result};
use crate::execute::{Fingerprints, changed};
use crate::files::JOURNAL_FILE;
use crate::plan::{Plan, Settings};
use crate::report;
use crate::sitting::Execution;
use crate::store::{LATEST, REPORTS, Run, RunFolder};
use crate::units::{parse_bytes, parse_factor, parse_millis, parse_some_millis};
use crate::vm::Cell;

#[derive(clap::Args)]
pub struct Options {
    /// The run folder [default: a new one under reports/, which reports/latest points at]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Go on with the run in --out, or with reports/latest
    #[arg(long)]
    resume: bool,
    /// Only the tests that have been affected since they last passed
    #[arg(long, conflicts_with_all = ["shard", "rerun_failed"])]
    changed: bool,
    /// Run each test N times, each round with the next seed
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    repeat: Option<u32>,
    /// Repeat until a test fails, --repeat is reached or --budget runs out
    #[arg(long)]
    until_fail: bool,
    /// Try a failure again up to N times; a test that then passes is flaky
    #[arg(long, value_name = "N")]
    retries: Option<u32>,
    /// Stop at the first failure
    #[arg(long)]
    fail_fast: bool,
    /// Stop after this long; --resume runs the rest
    #[arg(long, value_name = "DURATION", value_parser = parse_millis)]
    budget: Option<u64>,
    /// The seed that tests draw their random numbers from [default: a new one]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<i64>,
    /// Multiply every timeout
    #[arg(long, value_name = "F", value_parser = parse_factor)]
    timeout_factor: Option<f64>,
    /// How long each stress test keeps going; added to its timeout
    #[arg(long, value_name = "DURATION", value_parser = parse_some_millis)]
    stress_time: Option<u64>,
    /// Multiply the iterations of stress tests
    #[arg(long, value_name = "F", value_parser = parse_factor)]
    iteration_factor: Option<f64>,
    /// Multiply the threads of stress tests
    #[arg(long, value_name = "F", value_parser = parse_factor)]
    thread_factor: Option<f64>,
    /// How much of each step's stdout and stderr to keep, head and tail together [default: 1m]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    output_limit: Option<u64>,
    /// Start every test as a new process, never forked from a warm VM
    #[arg(long)]
    no_fork: bool,
    /// Keep a flight recording of each test, and sum it up in the report
    #[arg(long)]
    record: bool,
    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    selection: super::selection::Options,
    #[command(flatten)]
    observe: super::observe::Options,
    #[command(flatten)]
    fleet: super::fleet::Options,
}

impl Options {
    pub fn execute(self) -> Result<Exit> {
        let (resumed, mut earlier) = if self.resume { self.reopen()? } else { (None, None) };
        if let Some(run) = &mut earlier {
            self.selection.restore_secrets(run)?;
        }
        let mut request = self.selection.request(earlier.as_ref())?;
        self.lay_over(&mut request.settings);
        self.observe.lay_over(&mut request.settings)?;
        super::observe::check(&request.settings, self.fleet.is_given())?;
        let (mut plan, machine) = self.selection.plan(&request)?;
        plan.check_not_empty()?;
        // A run that is resumed has chosen already.
        let mut inputs = None;
        if self.changed && earlier.is_none() && plan.runnable().next().is_some() {
            let inputs = inputs.insert(Fingerprints::take(plan.runnable())?);
            let affected = changed::affected(&plan, inputs, &request.settings, self.out.as_deref())?;
            if affected.is_empty() {
                super::print(|out| writeln!(out, "Nothing has changed since these tests last passed"))?;
                return Ok(Exit::Success);
            }
            plan.keep_only(&affected);
            request.settings.selection.only = Some(affected);
        }
        if request.settings.record {
            plan.cells.iter().try_for_each(|cell| recorder_settings(&cell.vm.jdk).map(drop))?;
        }
        let fleet = self.fleet.fleet()?;
        match fleet {
            Some(_) => crate::fleet::defer_to_agents(&mut plan, &request.settings.selection, &machine)?,
            None => plan.cells.iter().try_for_each(|cell| cell.vm.check())?,
        }
        earlier.iter().try_for_each(|earlier| check_same_run(earlier, &request, &plan))?;
        let folder = resumed.map_or_else(|| RunFolder::create(self.out.as_deref()), Ok)?;
        let execution = Execution { folder: &folder, plan, settings: request.settings, machine, earlier };
        // Agents may run tests that this host would skip, and has not surveyed.
        let stop = execution.run_surveyed(fleet.as_ref(), inputs.filter(|_| fleet.is_none()))?;
        self.gate.conclude(&folder, stop, |run| super::print(|out| report::summary::print(run, out)))
    }

    /// With paths to run, a run that never began is begun, so that a script can always pass `--resume`.
    fn reopen(&self) -> Result<(Option<RunFolder>, Option<Run>)> {
        let path = self.out.clone().unwrap_or_else(|| Path::new(REPORTS).join(LATEST));
        let can_begin = !self.selection.paths.is_empty();
        if !path.join(JOURNAL_FILE).exists() {
            let nothing = || CommandError::NothingToResume(path).into();
            return can_begin.then_some((None, None)).ok_or_else(nothing);
        }
        let folder = RunFolder::lock(&path)?;
        let earlier = if can_begin { Run::load_if_begun(&path)? } else { Some(Run::load(&path)?) };
        if earlier.as_ref().and_then(Run::search).is_some() {
            return Err(CommandError::ResumesAHunt(path).into());
        }
        Ok((Some(folder), earlier))
    }

    fn lay_over(&self, settings: &mut Settings) {
        settings.repeat = self.repeat.or(settings.repeat);
        settings.until_fail |= self.until_fail;
        settings.retries = self.retries.unwrap_or(settings.retries);
        settings.seed = self.seed.unwrap_or(settings.seed);
        settings.timeout_factor = self.timeout_factor.unwrap_or(settings.timeout_factor);
        settings.stress_time_ms = self.stress_time.or(settings.stress_time_ms);
        settings.iteration_factor = self.iteration_factor.or(settings.iteration_factor);
        settings.thread_factor = self.thread_factor.or(settings.thread_factor);
        settings.record |= self.record;
        let conduct = &mut settings.conduct;
        conduct.no_fork |= self.no_fork;
        conduct.output_limit = self.output_limit.unwrap_or(conduct.output_limit);
        // What stopped one sitting is not meant for the next.
        (conduct.fail_fast, conduct.budget_ms) = (self.fail_fast, self.budget);
    }
}

/// Results from different options, or of different sets of tests, would not be one run.
fn check_same_run(earlier: &Run, request: &Request, plan: &Plan) -> Result<()> {
    let recorded = &earlier.header;
    let settings = Settings { conduct: recorded.settings.conduct.clone(), ..request.settings.clone() };
    let difference = if settings.selection != recorded.settings.selection {
        "other paths, tags, filters or shard, or other options for benchmarks"
    } else if request.cells != recorded.cells.iter().map(Cell::as_it_is_now).collect::<Result<Vec<_>>>()? {
        "other VMs or VM flags, or other JDKs"
    } else if settings != recorded.settings {
        "another seed, other factors or other repeats, or differs in --record or --wrapper"
    } else if plan.whole != recorded.whole {
        "other tests than its catalogs hold now"
    } else {
        return Ok(());
    };
    Err(CommandError::ResumesAnotherRun { folder: earlier.folder.clone(), difference }.into())
}
