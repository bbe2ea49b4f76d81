//! `stressctl reduce`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use hunt_program::Program;
use tokio::sync::watch;

use crate::attempt::Context;
use crate::attempt::slot_handle::{self, SlotHandle};
use crate::catalog::Test;
use crate::error::{Error, Exit, IoContext, Result};
use crate::execute::admission::{Admission, HOST_POLL, Next};
use crate::execute::{StopSignals, build_alone};
use crate::files::temporary_folder;
use crate::hunt::lab::{Halt, Lab};
use crate::hunt::{self, Search};
use crate::reduce::write::{Written, write};
use crate::reduce::{self, Candidate, Reducer, Signature, Suspects, commits};
use crate::report::text::printable;
use crate::schedule::{Demand, Machine, Placement, Topology};
use crate::secrets::Asker;
use crate::store::{Attempt, CaseResult, Run, Status, Stop};
use crate::units::{self, count, parse_millis};
use crate::vm::{Cell, JdkChoice, Vm};

#[derive(clap::Args)]
pub struct Options {
    /// A run folder
    run: PathBuf,
    /// The name of a test that failed, or its id if that is unique
    name: String,
    /// Stop after this long, with the best case so far
    #[arg(long, value_name = "DURATION", value_parser = parse_millis)]
    budget: Option<u64>,
    /// How often a case may pass before it counts as passing
    #[arg(long, value_name = "N", default_value = "20", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    trials: u32,
    /// Find the first bad one of these VMs, which go from old to new; each is what --vm takes
    #[arg(long, alias = "build", value_name = "NAME|PATH", num_args = 1.., value_delimiter = ',')]
    builds: Vec<String>,
    /// An empty folder for the catalog entry and the jtreg test [default: a new one under RUN/reduced]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    commits: commits::Options,
}

impl Options {
    pub fn execute(self) -> Result<Exit> {
        let mut run = hunt::with_sources_found(Run::load(&self.run)?);
        run.restore_case(&self.name, &mut Asker::new(&[]))?;
        let result = run.find(&self.name)?;
        let (name, is_search) = (result.case.name.clone(), Search::of_test(&result.case.test).is_some());
        let failure = match result.telling_attempt().filter(|attempt| attempt.status.is_failure()) {
            _ if is_search => Err(reduce::Error::IsTheSearch(name)),
            _ if result.exceeds_bound => Err(reduce::Error::OnlyExceedsBound(name)),
            None => Err(reduce::Error::DidNotFail { name, run: run.folder.clone(), status: result.status.name() }),
            Some(attempt) if attempt.steps.is_empty() => Err(reduce::Error::NeverRan(name)),
            Some(attempt) => Ok(attempt),
        };
        let failure = failure.map_err(Error::usage)?;
        if let Some(out) =
            self.out.as_ref().filter(|out| out.is_file() || out.read_dir().is_ok_and(|mut it| it.next().is_some()))
        {
            return Err(Error::usage(reduce::Error::FolderInUse(out.clone())));
        }
        let mut cell = result.case.cell.as_it_is_now()?;
        cell.vm.check()?;
        let builds = self.builds.iter().map(|text| build_named(text, &cell.vm)).collect::<Result<Vec<_>>>()?;
        // Every build runs the same classes, so the oldest compiles them.
        let oldest = builds.iter().map(|build| &build.jdk).min_by_key(|jdk| jdk.release());
        if let Some(oldest) = oldest.filter(|oldest| oldest.release() < cell.vm.compiler().release()) {
            cell.vm.compile_jdk = Some(oldest.clone());
        }
        let suspects = self.commits.history(&cell.vm)?.map_or(Suspects::Builds(builds), Suspects::Commits);
        crate::process::runtime()?.block_on(self.sit(&run, result, failure, &suspects, cell))
    }

    async fn sit(
        &self,
        run: &Run,
        result: &CaseResult,
        failure: &Attempt,
        suspects: &Suspects,
        cell: Cell,
    ) -> Result<Exit> {
        let (mut signals, began) = (StopSignals::listen(self.budget)?, Instant::now());
        let say = |line: &str| {
            let time = units::show_millis(units::millis(began.elapsed()));
            let _ = writeln!(std::io::stderr(), "[{time:>10}] {}", printable(line));
        };
        let test = Test::clone(&result.case.test);
        let settings = run.header.settings.for_another_run();
        let machine = Machine::new(Topology::detect()?, None, settings.conduct.pin);
        let prepare = async { Ok::<_, Error>((build_alone(&test, &cell.vm).await?, place(&test, machine).await?)) };
        let (built, (placement, _reserved)) = tokio::select! {
            prepared = prepare => prepared?,
            stop = signals.next() => return Ok(unreproduced(&stop, &say)),
        };

        slot_handle::adopt_orphans()?;
        let temporary = temporary_folder("reduce")?;
        let (_never_stopping, stopping) = watch::channel(false);
        let (mut slot, context) = (SlotHandle::new(stopping), Context::new(PathBuf::new(), settings, String::new()));
        let folder = temporary.path().canonicalize().cannot("find", temporary.path())?;
        let mut reducer = Reducer {
            lab: Lab::new(&context, folder, failure.seed, &mut slot, placement),
            signature: Signature { status: failure.status, text: failure.signature.clone().unwrap_or_default() },
            best: Candidate { program: program_of(&test), test, cell: cell.clone(), built },
            cell,
            trials: None,
            runs: 0,
            remarks: Vec::new(),
            say: &say,
        };
        say(&format!("Reducing {}: {}", result.case.name, reducer.signature.text));
        let stop = until_stopped(reducer.reduce(self.trials, suspects), &mut signals).await;
        let exit = self.conclude(&mut reducer, stop, run, &mut signals).await;
        slot.close().await;
        exit
    }

    /// Whatever has stopped the reduction, its best case is written.
    async fn conclude(
        &self,
        reducer: &mut Reducer<'_>,
        stop: Stop,
        run: &Run,
        signals: &mut StopSignals,
    ) -> Result<Exit> {
        let say = reducer.say;
        if reducer.trials.is_none() {
            return if let Stop::Fault(cause) = stop {
                Err(Error::fault(reduce::Error::Stopped(cause)))
            } else {
                Ok(unreproduced(&stop, say))
            };
        }
        if stop != Stop::Done {
            reducer.remarks.push(format!("It may not be minimal, since {}", stop.describe()));
            say(&format!("Keeping the best case so far, since {}", stop.describe()));
        }
        // Neither format can hold these, and a generated program depends on none of them.
        if reducer.best.test.origin.is_none() {
            let settings = &reducer.lab.context().settings;
            reducer.remarks.push(format!("It was reduced with {}", settings.options(settings.seed)));
        }
        let summary = format!("On {}: {}", reducer.cell.vm.name, reducer.signature.text);
        let written = write(&reducer.best, &summary, &reducer.remarks, &self.folder(run, &reducer.best.test)?)?;
        super::print(|out| out.write_all(written.minimal_case.as_bytes()))?;
        say(&format!(
            "After {}, wrote {} and {}",
            count(reducer.runs as usize, "run"),
            written.catalog.display(),
            written.tagged.display()
        ));
        let stop = if stop == Stop::Done { until_stopped(verify(reducer, &written), signals).await } else { stop };
        match stop {
            Stop::Fault(cause) => Err(Error::fault(reduce::Error::Stopped(cause))),
            Stop::Interrupted => Ok(Exit::Interrupted),
            _ => Ok(Exit::Success),
        }
    }

    fn folder(&self, run: &Run, test: &Test) -> Result<PathBuf> {
        let name: String = test.id.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).take(80).collect();
        let numbered = (1..).map(|number| {
            run.folder.join("reduced").join(if number == 1 { name.clone() } else { format!("{name}-{number}") })
        });
        let folder =
            self.out.clone().or_else(|| numbered.into_iter().find(|folder| !folder.exists())).unwrap_or_default();
        std::fs::create_dir_all(&folder).cannot("create", &folder).map(|()| folder)
    }
}

/// Unless it has a label, a build is called as it was typed.
fn build_named(text: &str, failing: &Vm) -> Result<Vm> {
    let vm = Vm::resolve(text, &JdkChoice { home: Some(failing.jdk.home.clone()), compile_jdk: None })?;
    vm.check()?;
    Ok(if text.starts_with(&format!("{}=", vm.name)) { vm } else { Vm { name: text.to_owned(), ..vm } })
}

/// What the test needs stays reserved for as long as the admission is kept.
async fn place(test: &Test, machine: Machine) -> Result<(Placement, Admission<()>)> {
    let domains = machine.domains(&test.resources);
    let domains = domains.map_err(|lack| Error::usage(reduce::Error::CannotBePlaced(lack.to_string())))?;
    let mut admission = Admission::new(machine)?;
    admission.scheduler.push((), Demand { resources: test.resources, domains });
    loop {
        match admission.admit()? {
            Next::Start((), reservation) => return Ok((reservation.placement, admission)),
            Next::Nothing | Next::HeldUpByHost => tokio::time::sleep(HOST_POLL).await,
        }
    }
}

/// Another release may make another program from the seed. The recorded source then stays as it is.
fn program_of(test: &Test) -> Option<Program> {
    let program = test.origin.as_ref()?.program();
    if std::fs::read_to_string(&test.file).is_ok_and(|recorded| recorded == program.source()) {
        return Some(program);
    }
    super::warn("the source is not what this stressctl generates from its seed, so it is not reduced");
    None
}

async fn until_stopped(work: impl Future<Output = Result<(), Halt>>, signals: &mut StopSignals) -> Stop {
    tokio::select! {
        stop = signals.next() => stop,
        done = work => match done {
            Ok(()) => Stop::Done,
            Err(Halt::Stopped | Halt::OutOfTime) => Stop::Interrupted,
            Err(Halt::Unfit(cause) | Halt::Refused(cause)) => Stop::Fault(cause),
            Err(Halt::Error(error)) => Stop::Fault(error.to_string()),
        },
    }
}

fn unreproduced(stop: &Stop, say: &dyn Fn(&str)) -> Exit {
    if *stop != Stop::Done {
        say(&format!("It had not failed again when {}", stop.describe()));
    }
    if *stop == Stop::Interrupted { Exit::Interrupted } else { Exit::TestsFailed }
}

/// Neither format can say all that the other can, so each file is run as a user would run it.
async fn verify(reducer: &mut Reducer<'_>, written: &Written) -> Result<(), Halt> {
    for file in [&written.catalog, &written.tagged] {
        let doubt = match load(file, reducer).await {
            Ok(candidate) if reducer.is_reproduced_by(&candidate).await? => continue,
            Ok(_) if reducer.signature.status == Status::Timeout => "it ends".to_owned(),
            Ok(_) => "it does not fail in the same way".to_owned(),
            Err(error) => error.to_string().replace('\n', " "),
        };
        super::warn(&format!("{} needs more work: {doubt}", file.display()));
    }
    Ok(())
}

async fn load(file: &Path, reducer: &Reducer<'_>) -> Result<Candidate> {
    let tests = crate::plan::load(&[file.to_owned()], &Default::default(), reducer.cell.vm.compiler())?.tests;
    let test = tests.into_iter().next().ok_or_else(|| Error::usage(reduce::Error::NoTest))?;
    let test = Test { origin: reducer.best.test.origin.clone(), ..test };
    let cell = Cell::new(reducer.cell.vm.clone(), Vec::new());
    Ok(Candidate { built: build_alone(&test, &cell.vm).await?, test, cell, program: None })
}
