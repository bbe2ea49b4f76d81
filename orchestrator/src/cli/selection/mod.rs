//! The options that `run` and `list` share: which tests, on which VMs, on how much of the machine.

mod idle;

use std::collections::HashSet;
use std::path::PathBuf;

use indexmap::IndexSet;

use crate::cli::error::CommandError;
use crate::error::{Error, Result};
use crate::plan::{Plan, Settings, Shard, conflicts, matrix};
use crate::schedule::{Machine, Pin, Topology};
use crate::secrets::Asker;
use crate::store::Run;
use crate::vm::{Cell, JdkChoice, JdkOptions, VM_WORKER, Vm};
use crate::{bench, catalog, jtreg};

#[derive(clap::Args)]
#[command(next_help_heading = "Selection")]
#[group(skip)]
pub struct Options {
    /// Catalog files, JMH or jcstress sources, folders, and in a jtreg suite also FILE, FILE#ID or SUITE:GROUP
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// A VM to run on: vm-worker (the default), hotspot, a launcher or a JDK's folder, or LABEL=PATH; repeatable
    #[arg(long, value_name = "NAME|PATH")]
    vm: Vec<String>,
    #[command(flatten)]
    jdks: JdkOptions,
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
    /// Balance the shards, and order the tests, by the times in this run
    #[arg(long, value_name = "RUN")]
    durations: Option<PathBuf>,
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
    pub fn request(&self, resumed: Option<&Run>) -> Result<Request> {
        let Request { mut settings, cells } = match (resumed, &self.rerun_failed) {
            (Some(run), Some(_)) if run.header.settings.selection.only.is_none() => {
                return Err(CommandError::ResumesWithRerun(run.folder.clone()).into());
            }
            (Some(run), _) => Request { settings: run.header.settings.clone(), cells: run.header.cells.clone() },
            (None, Some(folder)) => {
                let mut run = Run::load(folder)?;
                self.restore_secrets(&mut run)?;
                self.failures_of(&run)?
            }
            (None, None) => Request { settings: Settings::with_random_seed(), cells: Vec::new() },
        };
        let selection = &mut settings.selection;
        if !self.paths.is_empty() {
            selection.paths = self.paths.iter().map(|path| jtreg::canonical(path)).collect::<Result<_>>()?;
        } else if selection.paths.is_empty() {
            return Err(CommandError::NoPaths.into());
        }
        for (setting, given) in [(&mut selection.tags, &self.tags), (&mut selection.filters, &self.filter)] {
            if !given.is_empty() {
                setting.clone_from(given);
            }
        }
        selection.jtreg = self.jtreg.laid_over(&selection.jtreg)?;
        selection.bench = self.bench.laid_over(&selection.bench);
        selection.shard = self.shard.or(selection.shard);
        if let Some(run) = &self.durations {
            selection.durations = Some(run.canonicalize().map_err(|error| Error::unreadable(run, error))?);
        }
        settings.conduct.jobs = self.jobs.map(usize::from).or(settings.conduct.jobs);
        settings.conduct.pin = self.pin.unwrap_or(settings.conduct.pin);
        Ok(Request { settings, cells: self.cells(cells)? })
    }

    /// Gives an earlier run's cells the secrets that it did not record.
    pub fn restore_secrets(&self, run: &mut Run) -> Result<()> {
        let mut given = Vec::new();
        if let Some(file) = &self.matrix {
            given.extend(matrix::load(file, &self.vm, &self.jdks)?.into_iter().flat_map(|cell| cell.flags));
        }
        given.extend_from_slice(&self.vm_flag);
        run.restore_cells(&mut Asker::new(&given))
    }

    /// `recorded` are an earlier run's cells. They keep their flags, and gain those that they lack.
    fn cells(&self, recorded: Vec<Cell>) -> Result<Vec<Cell>> {
        let mut cells = match &self.matrix {
            Some(file) => matrix::load(file, &self.vm, &self.jdks)?,
            None if self.keeps_vms() && !recorded.is_empty() => self.refreshed(&recorded)?,
            None => self.chosen_cells(recorded)?,
        };
        if !self.vm_flag.is_empty() {
            let lacks_them =
                |cell: &&mut Cell| !cell.flags.windows(self.vm_flag.len()).any(|part| part == self.vm_flag);
            cells.iter_mut().filter(lacks_them).for_each(|cell| cell.flags.extend_from_slice(&self.vm_flag));
        }
        Ok(cells)
    }

    fn keeps_vms(&self) -> bool {
        self.vm.is_empty() && self.jdks.jdk.is_empty()
    }

    /// The cells of `--vm` and `--jdk`: those of `recorded` that they name, or else new ones.
    fn chosen_cells(&self, mut recorded: Vec<Cell>) -> Result<Vec<Cell>> {
        let names_recorded = |text: &String| recorded.iter().any(|cell| cell.vm.name == *text);
        if self.jdks.jdk.is_empty()
            && JdkChoice::default().named_home()?.is_none()
            && !recorded.is_empty()
            && self.vm.iter().all(names_recorded)
        {
            recorded.retain(|cell| self.vm.contains(&cell.vm.name));
            return self.refreshed(&recorded);
        }
        let mut vms = self.vm.clone();
        if vms.is_empty() {
            vms.extend(IndexSet::<String>::from_iter(recorded.iter().map(|cell| cell.vm.as_option())));
        }
        if vms.is_empty() {
            vms.push(VM_WORKER.to_owned());
        }
        let chosen = self.jdks.cells(&vms)?;
        if chosen.iter().all(|new| recorded.iter().any(|cell| is_at_the_same_paths(&cell.vm, &new.vm))) {
            recorded.retain(|cell| chosen.iter().any(|new| is_at_the_same_paths(&cell.vm, &new.vm)));
            return self.refreshed(&recorded);
        }
        let flags = recorded.first().map(|cell| cell.flags.clone()).unwrap_or_default();
        Ok(chosen.into_iter().map(|cell| Cell { flags: flags.clone(), ..cell }).collect())
    }

    /// Recorded cells with the builds that are at their paths now.
    fn refreshed(&self, recorded: &[Cell]) -> Result<Vec<Cell>> {
        let mut cells = recorded.iter().map(Cell::as_it_is_now).collect::<Result<Vec<_>>>()?;
        if let Some(compiler) = self.jdks.base()?.compile_jdk {
            for cell in &mut cells {
                cell.vm.compile_jdk = Some(compiler.clone());
            }
        }
        Ok(cells)
    }

    fn failures_of(&self, run: &Run) -> Result<Request> {
        if run.search().is_some() {
            return Err(CommandError::RerunsAHunt(run.folder.clone()).into());
        }
        let failed = run.cases.values().filter(|result| result.fails_run());
        let failed = failed.flat_map(|result| crate::store::bounds::with_baselines(run, result));
        // A case's name holds its VM's, so on another VM the tests are chosen by theirs.
        let names: Vec<_> = failed.map(|case| if self.keeps_vms() { &case.name } else { &case.test.name }).collect();
        if names.is_empty() {
            return Err(CommandError::NothingFailed(run.folder.clone()).into());
        }
        let mut settings = run.header.settings.for_another_run();
        // The names say it all, and a filter for another VM's cells would now match nothing.
        settings.selection.filters.clear();
        let mut seen = HashSet::new();
        settings.selection.only = Some(names.into_iter().filter(|&name| seen.insert(name)).cloned().collect());
        Ok(Request { settings, cells: run.header.cells.clone() })
    }

    /// Reads the catalogs by the paths as they were typed, so that messages show those.
    pub fn plan(&self, request: &Request) -> Result<(Plan, Machine)> {
        let Settings { selection, conduct, .. } = &request.settings;
        let paths = if self.paths.is_empty() { &selection.paths } else { &self.paths };
        let compilers = request.cells.iter().map(|cell| cell.vm.compiler());
        let newest = compilers.max_by_key(|jdk| jdk.release()).cloned().unwrap_or_default();
        let catalog::Loaded { tests, warnings } = crate::plan::load(paths, selection, &newest)?;
        let machine = Machine::new(Topology::detect()?, conduct.jobs, conduct.pin);
        let mut plan = Plan::new(tests, request.cells.clone(), selection, &machine)?;
        std::mem::replace(&mut plan.warnings, warnings).iter().for_each(|line| super::warn(line));
        idle::check(&plan)?;
        conflicts::explain(&plan).iter().for_each(|line| super::warn(line));
        Ok((plan, machine))
    }
}

fn is_at_the_same_paths(one: &Vm, other: &Vm) -> bool {
    (&one.name, &one.launcher, &one.jdk.home) == (&other.name, &other.launcher, &other.jdk.home)
}
