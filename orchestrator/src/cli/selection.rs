//! The options that `run` and `list` share: which tests, on which VMs, on how much of the machine.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::plan::{Plan, Settings, Shard, conflicts, matrix};
use crate::schedule::{Machine, Pin, Topology};
use crate::store::Run;
use crate::vm::{Cell, Jdk, VM_WORKER, Vm};
use crate::{bench, catalog, jtreg};

#[derive(clap::Args)]
#[command(next_help_heading = "Selection")]
#[group(skip)]
pub struct Options {
    /// Catalog files, folders, and in a jtreg suite also FILE, FILE#ID or SUITE:GROUP
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// A VM to run on: vm-worker (the default), hotspot, a launcher or a JDK's folder, or LABEL=PATH; repeatable
    #[arg(long, value_name = "NAME|PATH")]
    vm: Vec<String>,
    /// A flag for the VM, before each test's own; repeatable
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    vm_flag: Vec<String>,
    /// Run each test in each cell of this file's matrix; --vm then chooses among its VMs
    #[arg(long, value_name = "FILE")]
    matrix: Option<PathBuf>,
    /// Only tests whose tags match, as in 'indy & !slow'
    #[arg(long, value_name = "EXPR")]
    tags: Vec<String>,
    /// Only tests whose name or id matches; repeatable
    #[arg(long, value_name = "GLOB")]
    filter: Vec<String>,
    /// Only the K-th of N equal parts
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Only what failed in a run, with that run's VMs, flags and seed
    #[arg(long, value_name = "RUN")]
    rerun_failed: Option<PathBuf>,
    /// How many CPUs to use [default: all that we were given]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// How to bind each test [default: node]
    #[arg(long, value_name = "HOW")]
    pin: Option<Pin>,
    #[command(flatten)]
    jtreg: jtreg::Options,
    #[command(flatten)]
    bench: bench::Overrides,
}

/// A run before it is planned.
#[derive(Clone)]
pub struct Request {
    pub settings: Settings,
    pub cells: Vec<Cell>,
}

impl Options {
    /// These options laid over the run that is being resumed, the run that is being repeated, or the defaults.
    pub fn request(&self, jdk: &Jdk, resumed: Option<&Run>) -> Result<Request> {
        let Request { mut settings, cells } = match (resumed, &self.rerun_failed) {
            (Some(run), _) => Request { settings: run.header.settings.clone(), cells: run.header.cells.clone() },
            (None, Some(folder)) => self.failures_of(&Run::load(folder)?)?,
            (None, None) => Request { settings: Settings::with_random_seed(), cells: Vec::new() },
        };
        let selection = &mut settings.selection;
        if !self.paths.is_empty() {
            selection.paths = self.paths.iter().map(|path| jtreg::canonical(path)).collect::<Result<_>>()?;
        } else if selection.paths.is_empty() {
            return Err(Error::Usage("name a catalog file, or a folder that holds some".into()));
        }
        for (setting, given) in [(&mut selection.tags, &self.tags), (&mut selection.filters, &self.filter)] {
            if !given.is_empty() {
                setting.clone_from(given);
            }
        }
        selection.jtreg = self.jtreg.laid_over(&selection.jtreg)?;
        selection.bench = self.bench.laid_over(&selection.bench);
        selection.shard = self.shard.or(selection.shard);
        settings.conduct.jobs = self.jobs.map(usize::from).or(settings.conduct.jobs);
        settings.conduct.pin = self.pin.unwrap_or(settings.conduct.pin);
        Ok(Request { settings, cells: self.cells(jdk, cells)? })
    }

    /// `recorded` are an earlier run's cells. They keep their flags, and gain those that they lack.
    fn cells(&self, jdk: &Jdk, recorded: Vec<Cell>) -> Result<Vec<Cell>> {
        let mut cells = recorded;
        if let Some(file) = &self.matrix {
            cells = matrix::load(file, &self.vm, jdk)?;
        } else if cells.is_empty() || !self.vm.is_empty() {
            let default = [VM_WORKER.to_owned()];
            let vms = Vm::resolve_all(if self.vm.is_empty() { &default } else { &self.vm }, jdk)?;
            if vms.iter().all(|vm| cells.iter().any(|cell| cell.vm == *vm)) {
                cells.retain(|cell| vms.contains(&cell.vm));
            } else {
                let flags = cells.first().map(|cell| cell.flags.clone()).unwrap_or_default();
                cells = vms.into_iter().map(|vm| Cell::new(vm, flags.clone())).collect();
            }
        }
        if !self.vm_flag.is_empty() {
            let lacks_them =
                |cell: &&mut Cell| !cell.flags.windows(self.vm_flag.len()).any(|part| part == self.vm_flag);
            cells.iter_mut().filter(lacks_them).for_each(|cell| cell.flags.extend_from_slice(&self.vm_flag));
        }
        Ok(cells)
    }

    fn failures_of(&self, run: &Run) -> Result<Request> {
        if run.search().is_some() {
            return Err(Error::Usage(format!(
                "{} is a hunt; `stressctl repro` runs a finding again",
                run.folder.display()
            )));
        }
        let failed = run.cases.values().filter(|result| result.status.is_failure());
        let failed = failed.flat_map(|result| crate::store::bounds::with_baselines(run, result));
        // A case's name holds its VM's, so on another VM the tests are chosen by theirs.
        let names: Vec<_> = failed.map(|case| if self.vm.is_empty() { &case.name } else { &case.test.name }).collect();
        if names.is_empty() {
            return Err(Error::Usage(format!("nothing is selected: no test failed in {}", run.folder.display())));
        }
        let mut settings = run.header.settings.for_another_run();
        let mut seen = HashSet::new();
        settings.selection.only = Some(names.into_iter().filter(|&name| seen.insert(name)).cloned().collect());
        Ok(Request { settings, cells: run.header.cells.clone() })
    }

    /// Reads the catalogs by the paths as they were typed, so that messages show those.
    pub fn plan(&self, request: &Request) -> Result<(Plan, Machine)> {
        let Settings { selection, conduct, .. } = &request.settings;
        let paths = if self.paths.is_empty() { &selection.paths } else { &self.paths };
        let catalog::Loaded { tests, warnings } = crate::plan::load(paths, selection)?;
        let machine = Machine::new(Topology::detect()?, conduct.jobs, conduct.pin);
        let plan = Plan { warnings, ..Plan::new(tests, request.cells.clone(), selection, &machine)? };
        conflicts::explain(&plan).iter().for_each(|line| super::warn(line));
        Ok((plan, machine))
    }
}
