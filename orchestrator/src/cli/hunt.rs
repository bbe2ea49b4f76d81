//! `stressctl hunt`

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use hunt_program::Program;

use super::conclusion::Gate;
use crate::catalog::Test;
use crate::error::{Error, Exit, Result};
use crate::execute::build_alone;
use crate::files::JOURNAL_FILE;
use crate::hunt::{self, HuntedBuild, Search};
use crate::plan::{Plan, Settings};
use crate::process::{shell_word, text};
use crate::report::summary;
use crate::report::text::printable;
use crate::schedule::{Machine, Pin, Topology};
use crate::secrets::Asker;
use crate::sitting::Execution;
use crate::store::{CaseResult, LATEST, REPORTS, Run, RunFolder};
use crate::units::{parse_factor, parse_millis};
use crate::vm::{Cell, HOTSPOT, JdkChoice, JdkOptions, VM_WORKER, Vm};

const DEFAULT_BUDGET_MS: u64 = 600_000;
const DEFAULT_BATCH: u32 = 16;

/// By default a reduction takes at most this long, and this part of the budget.
const LONGEST_REDUCTION_MS: u64 = 300_000;
const REDUCTIONS_IN_BUDGET: u64 = 4;

#[derive(clap::Args)]
pub struct Options {
    /// Print the program of this seed, which is the number in its class's name, and hunt nothing
    #[arg(long, value_name = "SEED", conflicts_with_all = ["budget", "rounds", "seed", "out", "resume", "corpus", "known"])]
    print: Option<u64>,
    /// Stop after this long [default: 10m, unless --rounds is given]
    #[arg(long, value_name = "DURATION", value_parser = parse_millis)]
    budget: Option<u64>,
    /// Stop after this many batches
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// Stop at the first confirmed finding
    #[arg(long)]
    fail_fast: bool,
    /// The seed that the programs come from [default: a new one]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<i64>,
    /// A VM to hunt on: vm-worker (the default), hotspot, a launcher or a JDK's folder, or LABEL=PATH; repeatable
    #[arg(long, value_name = "NAME|PATH")]
    vm: Vec<String>,
    #[command(flatten)]
    jdks: JdkOptions,
    /// A flag for the VM in every configuration; repeatable
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    vm_flag: Vec<String>,
    /// The other VM to compare results with, or `none` [default: hotspot]
    #[arg(long, value_name = "NAME|PATH")]
    against: Option<String>,
    /// Sample only this configuration, beside the interpreter and level 4; repeatable
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(hunt::configuration_names()))]
    configuration: Vec<String>,
    /// Programs in a batch [default: 16]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    batch: Option<u32>,
    /// Also mutate the Java programs and jtreg tests in this file or folder; repeatable
    #[arg(long, value_name = "PATH")]
    corpus: Vec<PathBuf>,
    /// Pass over these findings: a culprit or a signature on each line, or an earlier hunt's results; repeatable
    #[arg(long, value_name = "FILE")]
    known: Vec<PathBuf>,
    /// How long to reduce the first finding of each group [default: a quarter of the budget, up to 5m]
    #[arg(long, value_name = "DURATION", value_parser = parse_millis, conflicts_with = "no_reduce")]
    reduce_for: Option<u64>,
    /// Reduce no finding
    #[arg(long)]
    no_reduce: bool,
    /// Multiply every timeout
    #[arg(long, value_name = "F", value_parser = parse_factor)]
    timeout_factor: Option<f64>,
    /// The run folder [default: a new one under reports/, which reports/latest points at]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Go on with the hunt in --out, or with reports/latest
    #[arg(long)]
    resume: bool,
    /// How many CPUs to use [default: all that we were given]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// How to bind each batch [default: node]
    #[arg(long, value_name = "HOW")]
    pin: Option<Pin>,
    /// Start every VM as a new process, never forked from a warm one
    #[arg(long)]
    no_fork: bool,
    /// Exit 0, and not 4, when the budget ran out before a batch had ended on each VM
    #[arg(long)]
    allow_incomplete: bool,
    #[command(flatten)]
    fleet: super::fleet::Options,
}

/// All that decides what a hunt finds.
#[derive(PartialEq)]
struct Request {
    settings: Settings,
    cells: Vec<Cell>,
    search: Search,
}

impl Options {
    pub fn execute(self) -> Result<Exit> {
        if let Some(seed) = self.print {
            return self.print_program(seed);
        }
        let resumed = self.resume.then(|| self.reopen()).transpose()?;
        let (folder, earlier) = resumed.unzip();
        let Request { mut settings, cells, search } = self.request(earlier.as_ref())?;
        hunt::check_configurations(&search.only, cells.iter().map(|cell| &cell.vm)).map_err(Error::usage)?;
        let conduct = &mut settings.conduct;
        conduct.budget_ms = self.budget.or(settings.repeat.is_none().then_some(DEFAULT_BUDGET_MS));
        conduct.jobs = self.jobs.map(usize::from).or(conduct.jobs);
        (conduct.pin, conduct.fail_fast) = (self.pin.unwrap_or(conduct.pin), self.fail_fast);
        conduct.no_fork |= self.no_fork;

        let machine = Machine::new(Topology::detect()?, conduct.jobs, conduct.pin);
        let fleet = self.fleet.fleet()?;
        if fleet.is_some() && !search.corpus.is_empty() {
            return Err(Error::usage(hunt::Error::CorpusOnCluster));
        }
        if fleet.is_none() {
            for Cell { vm, .. } in &cells {
                vm.check()?;
                search.against.iter().try_for_each(|other| vm.sibling(other)?.check())?;
            }
        }
        let plan = Plan::new(vec![search.into_test()], cells, &settings.selection, &machine)?;
        let folder = folder.map_or_else(|| RunFolder::create(self.out.as_deref()), Ok)?;
        let stop = Execution { folder: &folder, plan, settings, machine, earlier }.run(fleet.as_ref())?;
        let gate = Gate { allow_incomplete: self.allow_incomplete, ..Gate::default() };
        gate.conclude(&folder, stop, |run| super::print(|out| show(run, out)))
    }

    /// For the JDK that would compile it.
    fn print_program(&self, seed: u64) -> Result<Exit> {
        let vms = if self.vm.is_empty() { &[HOTSPOT.to_owned()][..] } else { &self.vm };
        let vm = &self.jdks.cells(vms)?[0].vm;
        let library = crate::process::runtime()?.block_on(async {
            hunt::library_of(vm.compiler(), &build_alone(&Test::default(), vm).await?.support).await
        })?;
        super::print(|out| out.write_all(Program::generate(seed, &library).source().as_bytes()))?;
        Ok(Exit::Success)
    }

    fn reopen(&self) -> Result<(RunFolder, Run)> {
        let path = self.out.clone().unwrap_or_else(|| Path::new(REPORTS).join(LATEST));
        if !path.join(JOURNAL_FILE).exists() {
            return Err(Error::usage(hunt::Error::NothingToResume(path)));
        }
        let (folder, mut run) = (RunFolder::lock(&path)?, Run::load(&path)?);
        run.restore_cells(&mut Asker::new(&self.vm_flag))?;
        Ok((folder, run))
    }

    fn request(&self, earlier: Option<&Run>) -> Result<Request> {
        let Some(run) = earlier else {
            let settings = Settings { until_fail: true, ..Settings::with_random_seed() };
            let reduce_ms = LONGEST_REDUCTION_MS.min(self.budget.unwrap_or(DEFAULT_BUDGET_MS) / REDUCTIONS_IN_BUDGET);
            let search =
                Search { batch: DEFAULT_BATCH, against: Some(HOTSPOT.to_owned()), reduce_ms, ..Search::default() };
            return self.laid_over(&Request { settings, cells: Vec::new(), search });
        };
        let search = run.search().ok_or_else(|| Error::usage(hunt::Error::NotAHunt(run.folder.clone())))?;
        let cells = run.header.cells.iter().map(Cell::as_it_is_now).collect::<Result<_>>()?;
        let recorded = Request { settings: run.header.settings.clone(), cells, search: search.clone() };
        let request = self.laid_over(&recorded)?;
        // These decide only what becomes of a finding.
        let Search { known, reduce_ms, builds, .. } = request.search.clone();
        if request != (Request { search: Search { known, reduce_ms, builds, ..recorded.search }, ..recorded }) {
            return Err(Error::usage(hunt::Error::OtherRequest(run.folder.clone())));
        }
        Ok(request)
    }

    fn laid_over(&self, base: &Request) -> Result<Request> {
        let given_or = |given: &[String], old: &[String]| if given.is_empty() { old } else { given }.to_vec();
        let settings = Settings {
            seed: self.seed.unwrap_or(base.settings.seed),
            repeat: self.rounds.or(base.settings.repeat),
            timeout_factor: self.timeout_factor.unwrap_or(base.settings.timeout_factor),
            ..base.settings.clone()
        };
        let cells = match (&self.vm[..], &base.cells[..]) {
            ([], []) => self.jdks.cells(&[VM_WORKER.to_owned()])?,
            ([], recorded) if self.jdks.is_empty() => recorded.to_vec(),
            ([], [first, ..]) => self.jdks.cells(&[first.vm.as_option()])?,
            (given, _) => self.jdks.cells(given)?,
        };
        let flags = given_or(&self.vm_flag, base.cells.first().map_or(&[], |cell| &cell.flags));
        let against = match self.against.as_deref() {
            None => base.search.against.clone(),
            Some("none") => None,
            // An agent has its own of these.
            Some(name @ (HOTSPOT | VM_WORKER)) => Some(name.to_owned()),
            Some(path) => Some(Vm::resolve(path, &JdkChoice::default())?.launcher.to_string_lossy().into_owned()),
        };
        let (batch, only) = (self.batch.unwrap_or(base.search.batch), given_or(&self.configuration, &base.search.only));
        let (mut corpus, mut known) = (Vec::new(), Vec::new());
        for path in &self.corpus {
            corpus.extend(hunt::corpus_files(path)?);
        }
        for path in &self.known {
            known.extend(hunt::read_known(path)?);
        }
        let build = |Cell { name, vm, .. }: &Cell| HuntedBuild {
            cell: name.clone(),
            vm: vm.as_option(),
            jdk: vm.jdk.home.clone(),
        };
        let search = Search {
            salt: settings.seed,
            batch,
            against,
            only,
            corpus: if self.corpus.is_empty() { base.search.corpus.clone() } else { corpus },
            known: if self.known.is_empty() { base.search.known.clone() } else { known },
            reduce_ms: if self.no_reduce { 0 } else { self.reduce_for.unwrap_or(base.search.reduce_ms) },
            builds: if cells.len() > 1 { cells.iter().map(build).collect() } else { Vec::new() },
        };
        let cells = cells.into_iter().map(|cell| Cell { flags: flags.clone(), ..cell }).collect();
        Ok(Request { settings, cells, search })
    }
}

fn show(run: &Run, out: &mut dyn Write) -> std::io::Result<()> {
    summary::print(run, out)?;
    writeln!(out, "Hunted:  {}", hunt::tally(run))?;
    let mut groups = indexmap::IndexMap::<&str, Vec<&CaseResult>>::new();
    for result in hunt::findings(run) {
        let signature = result.telling_attempt().and_then(|attempt| attempt.signature.as_deref());
        groups.entry(signature.unwrap_or_default()).or_default().push(result);
    }
    for (signature, results) in groups {
        writeln!(out, "{:>7}  {}", results.len(), printable(signature))?;
        let reduced = results.iter().find_map(|result| reduced_file(result));
        let words = [&run.folder.to_string_lossy(), results[0].case.name.as_str()].map(shell_word).join(" ");
        let lines =
            reduced.map(|file| text(run.folder.join(file))).into_iter().chain([format!("stressctl reduce {words}")]);
        for line in lines {
            writeln!(out, "         {}", printable(&line))?;
        }
    }
    Ok(())
}

/// Inside the run's folder.
fn reduced_file(result: &CaseResult) -> Option<PathBuf> {
    let origin = result.case.test.origin.as_ref().filter(|origin| origin.reduced.is_some())?;
    let scratch = result.telling_attempt()?.scratch.as_ref()?;
    Some(Path::new(scratch).join(hunt::REDUCED_FOLDER).join(origin.class() + ".java"))
}
