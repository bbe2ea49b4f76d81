//! One runner's work on a run: declares the plan in the journal, builds it, and hands it to this host or to a fleet.

use std::collections::HashMap;
use std::sync::Arc;

use crate::attempt::Context;
use crate::error::{Error, Result};
use crate::execute::work::{self, Work};
use crate::execute::{Dispatcher, Fingerprints, StopSignals, build_tests};
use crate::fleet::{Fleet, Submission};
use crate::jtreg::prebuild::Prebuilder;
use crate::plan::{Case, Disposition, Plan, Settings};
use crate::report::progress::Progress;
use crate::report::refresh::Refresher;
use crate::schedule::Machine;
use crate::store::{Ending, Entry, Header, Journal, Run, RunFolder, Sitting, Stop, declarations};
use crate::vm::Cell;
use crate::{process, report, units};

/// More than this are counted.
const CELLS_NAMED: usize = 4;

/// One sitting of a run.
pub struct Execution<'a> {
    pub folder: &'a RunFolder,
    pub plan: Plan,
    pub settings: Settings,
    pub machine: Machine,
    /// What the folder holds, if the run is being resumed.
    pub earlier: Option<Run>,
}

impl Execution<'_> {
    /// Runs here or on `fleet`, until the plan is done or something stops it. What has finished is in the journal.
    pub fn run(self, fleet: Option<&Fleet>) -> Result<Stop> {
        self.run_surveyed(fleet, None)
    }

    /// As [`Execution::run`], for a caller that may have surveyed the inputs of the plan's runnable cases already.
    pub(crate) fn run_surveyed(self, fleet: Option<&Fleet>, inputs: Option<Fingerprints>) -> Result<Stop> {
        let stop = process::runtime()?.block_on(self.sit(fleet, inputs));
        // The reports are made on other threads, whose arenas cannot reuse what the plan has freed.
        // SAFETY: `malloc_trim` has no preconditions.
        unsafe { nix::libc::malloc_trim(0) };
        stop
    }

    async fn sit(mut self, fleet: Option<&Fleet>, inputs: Option<Fingerprints>) -> Result<Stop> {
        let mut signals = StopSignals::listen(self.settings.conduct.budget_ms)?;
        let host = process::host_name()?;
        let mut journal = Journal::open(self.folder.path())?;
        self.record_start(&mut journal, &host)?;
        let (worked, touched) = match inputs.map_or_else(|| Fingerprints::take(self.plan.runnable()), Ok) {
            Ok(inputs) => (self.work(&mut journal, &mut signals, host, fleet, &inputs).await, inputs.touched_cases()),
            Err(error) => (Err(error), Vec::new()),
        };
        let cause = worked.unwrap_or_else(|error| Stop::Fault(error.to_string()));
        let ending = Entry::End(Ending { at_ms: units::now_ms(), cause: cause.clone(), touched });
        match journal.append([ending]).and_then(|()| journal.sync()) {
            Err(error) if !matches!(cause, Stop::Fault(_)) => Ok(Stop::Fault(error.to_string())),
            _ => Ok(cause),
        }
    }

    /// Replaces the folder's reports, so that an old result never stands in for this run, even if it is killed.
    fn record_start(&mut self, journal: &mut Journal, host: &str) -> Result<()> {
        let Plan { cells, cases, whole, .. } = &self.plan;
        if self.earlier.is_none() {
            let header = Header::new(self.settings.clone(), cells.clone(), whole.clone());
            journal.append([Entry::Run(Box::new(header))])?;
        }
        journal.append([Entry::Sitting(Box::new(Sitting {
            host: host.to_owned(),
            topology: self.machine.topology.clone(),
            command: std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect(),
            conduct: self.settings.conduct.clone(),
            started_ms: units::now_ms(),
            end: None,
        }))])?;
        if let Some(earlier) = &mut self.earlier {
            // A cell's VM may have been built again. Its cases then begin anew, so that none is shown under another build.
            let changed = cells.iter().filter(|cell| !earlier.header.cells.contains(cell));
            journal.append(changed.map(|cell| Entry::Cell(Box::new(cell.clone()))))?;
            earlier.cases.retain(|_, was| cells.contains(&was.case.cell));
            let planned: HashMap<_, _> =
                cases.iter().map(|(case, how)| (&case.name, (&case.test, how.skip()))).collect();
            earlier.cases.retain(|name, was| planned.get(name) == Some(&(&was.case.test, was.skip.as_deref())));
        }
        let is_new = |case: &Case| self.earlier.as_ref().is_none_or(|earlier| !earlier.cases.contains_key(&case.name));
        let new = cases.iter().filter(|(case, _)| is_new(case)).map(|(case, how)| (case, how.skip()));
        journal.append(declarations(new))?;
        report::write_all(&Run::load(self.folder.path())?)
    }

    async fn work(
        self,
        journal: &mut Journal,
        signals: &mut StopSignals,
        host: String,
        fleet: Option<&Fleet>,
        inputs: &Fingerprints,
    ) -> Result<Stop> {
        let Execution { folder, plan, settings, machine, earlier } = self;
        let progress = Progress::new(settings.rounds() > 1);
        let cells: Vec<_> = plan.cells.iter().map(|cell| cell.name.as_str()).collect();
        let (tests, cpus) = (units::count(plan.cases.len(), "test"), units::count(machine.jobs, "CPU"));
        let cpus = if fleet.is_some() { "the cluster's agents" } else { &cpus };
        let verb = if earlier.is_some() { "Resuming" } else { "Running" };
        let cells = if cells.len() > CELLS_NAMED { units::count(cells.len(), "cell") } else { cells.join(", ") };
        progress.say(&format!("{verb} {tests} on {cells} with {cpus}, seed {}", settings.seed));
        for build in Cell::builds(&plan.cells) {
            progress.say(&format!("  {}", report::text::printable(&build)));
        }

        let runnable = plan.cases.into_iter().filter_map(|(case, how)| match how {
            Disposition::Run(demand) => Some((case, demand)),
            Disposition::Skip(_) => None,
        });
        let runnable: Vec<_> = runnable.collect();
        let cases: Vec<_> = runnable.iter().map(|(case, _)| case).collect();
        let threads = machine.jobs.min(machine.topology.cpu_limit);
        let (mut prebuilder, compiled) = (Prebuilder::default(), |done, total| progress.compiled(done, total));
        let build = async {
            let builds = build_tests(&cases, inputs, &mut prebuilder, threads, compiled).await?;
            if fleet.is_some() {
                std::mem::take(&mut prebuilder).build_all(&settings, threads, compiled).await?;
            }
            Ok::<_, Error>(builds)
        };
        let builds = tokio::select! {
            builds = build => builds?,
            stop = signals.next() => return Ok(stop),
        };
        let mut works: Vec<_> = runnable
            .into_iter()
            .zip(builds)
            .map(|((case, demand), build)| Work::new(case, demand, build, inputs))
            .collect();
        if let Some(earlier) = earlier {
            let outdated = work::resume(&mut works, &earlier, &settings, inputs);
            if !outdated.is_empty() {
                progress.say(&format!(
                    "Running {} again: the code or its data has changed",
                    units::count(outdated.len(), "test")
                ));
                journal.append(declarations(outdated.into_iter().map(|case| (case, None))))?;
                report::write_all(&Run::load(folder.path())?)?;
            } else if settings.until_fail && earlier.stop() == Some(&Stop::Failure) && has_planned_failure(&earlier) {
                return Ok(Stop::Failure);
            }
        }
        work::order(&mut works, folder.path(), settings.selection.durations.as_deref());
        let context = Context::new(folder.path().to_owned(), settings, host);
        let context = Arc::new(Context { prebuilder: Arc::new(prebuilder), ..context });
        let _refresher = Refresher::start(journal, folder.path());
        match fleet {
            Some(fleet) => Submission { fleet, context, works, journal, progress }.run(signals.next()).await,
            None => {
                for cell in &plan.cells {
                    context.test_jdks.of(&cell.vm)?;
                }
                Dispatcher::new(context, works, machine, journal, progress)?.run(signals).await
            }
        }
    }
}

/// What a hunt has found does not keep it from going on.
fn has_planned_failure(run: &Run) -> bool {
    run.cases.values().any(|result| result.status.is_failure() && result.case.test.origin.is_none())
}
