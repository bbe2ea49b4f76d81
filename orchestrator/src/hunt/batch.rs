//! One round of the search: a batch of programs, compiled together and run together under each configuration.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use fastrand::Rng;
use hunt_program::{FAMILIES, Library, Program};

use super::lab::{Halt, LAB_FOLDER, Lab, modules_of, test_of};
use super::output::{self, PRINT_COMPILATION};
use super::suspect::{Judgement, Suspect};
use super::{Configuration, Harvest, Origin, Search};
use crate::attempt::Order;
use crate::attempt::slot_handle::SlotHandle;
use crate::build::{Built, Key};
use crate::error::{IoContext, Result};
use crate::files;
use crate::store::{Attempt, LaunchMode, Status};
use crate::units;
use crate::vm::Cell;

/// A batch gets this long, and more for each program in the interpreter, or else for each millisecond that it took
/// there. Too short a limit costs only a rerun.
const TIMEOUT_MS: u64 = 5000;
const TIMEOUT_MS_FOR_EACH: u64 = 1000;
const SLOWDOWN: f64 = 30.0;

/// A VM that fails often is not worth more of one round's time.
const MOST_SUSPECTS: usize = 4;

/// The other VM starts cold, so it sees every second batch.
const ROUNDS_FOR_EACH_COMPARISON: i64 = 2;

struct Batch<'a> {
    lab: Lab<'a>,
    cell: &'a Cell,
    library: Arc<Library>,
    programs: Vec<Program>,
    modules: Vec<String>,
    built: Arc<Built>,
    /// The checksum of each program that is still to be compared, from the interpreter.
    expected: Vec<Option<i64>>,
    suspects: usize,
    timeout_ms: u64,
    record: &'a mut Record,
}

#[derive(Default)]
struct Record {
    harvest: Harvest,
    log: String,
    notes: Vec<String>,
    /// Those of whole batches.
    attempts: Vec<Attempt>,
}

/// What became of one program in a process that ran several.
struct Outcome {
    index: usize,
    /// None if the process ended in this program.
    checksum: Option<i64>,
    /// Of those that ran before it there.
    earlier: Vec<u64>,
    attempt: Attempt,
}

/// Carries out a round. It passes whatever it finds, and is an error only if the hunt cannot go on.
pub async fn search(order: &Order, search: &Search, slot: &mut SlotHandle) -> Result<Option<Attempt>> {
    let (context, began) = (&*order.context, Instant::now());
    let mut attempt = context.blank(order.turn.clone(), order.fingerprint.clone());
    (attempt.cpus, attempt.numa_node) = (order.placement.cpus.clone(), order.placement.node);
    let folder = order.folder();
    files::remove_tree(&folder).cannot("write to", &folder)?;

    let lab = Lab::new(context, folder.join(LAB_FOLDER), attempt.seed, slot, order.placement.clone());
    let mut record = Record::default();
    match work(lab, order, search, attempt.seed, &mut record).await {
        Ok(()) => {}
        Err(Halt::Stopped) if record.harvest.findings.is_empty() => return Ok(None),
        Err(Halt::Stopped) => record.notes.push("the round was cut short".to_owned()),
        Err(Halt::Error(error)) => return Err(error),
        Err(Halt::Unfit(cause)) => {
            attempt.signature = cause.lines().next().map(str::to_owned);
            (attempt.status, attempt.reason) = (Status::Error, Some(cause));
        }
    }
    record.conclude(&mut attempt, &context.folder, &folder.join(LAB_FOLDER)).cannot("write to", &folder)?;
    attempt.duration_ms = units::millis(began.elapsed());
    Ok(Some(attempt))
}

async fn work<'a>(
    mut lab: Lab<'a>,
    order: &'a Order,
    search: &Search,
    seed: i64,
    record: &'a mut Record,
) -> Result<(), Halt> {
    let mut random = Rng::with_seed(Key::default().add(search.salt.to_le_bytes()).add(seed.to_le_bytes()).number());
    let library = order.context.hunt.library(order.case.cell.vm.compiler(), &order.built.support).await?;
    if !library.unreached().is_empty() {
        let _ = writeln!(record.log, "No rule reaches these intrinsics: {}", library.unreached().join(" "));
    }
    let mut programs: Vec<_> = (0..search.batch).map(|_| Program::generate(random.u64(..FAMILIES), &library)).collect();
    let built = compile(&mut lab, &mut programs, &order.case.cell, &order.built, &mut record.notes).await?;
    let (cell, timeout_ms) = (&*order.case.cell, TIMEOUT_MS + TIMEOUT_MS_FOR_EACH * u64::from(search.batch));
    let mut batch = Batch {
        lab,
        cell,
        library,
        modules: modules_of(&programs),
        expected: vec![None; programs.len()],
        programs,
        built,
        suspects: 0,
        timeout_ms,
        record,
    };

    batch.interpret().await?;
    let interpreted = batch.record.attempts.iter().filter(|attempt| attempt.status == Status::Passed);
    if let Some(millis) = interpreted.map(|attempt| attempt.duration_ms).next() {
        batch.timeout_ms = TIMEOUT_MS + (millis * SLOWDOWN) as u64;
    }
    if let Some(against) =
        search.against.as_ref().filter(|_| (seed.wrapping_sub(search.salt)) % ROUNDS_FOR_EACH_COMPARISON == 0)
    {
        batch.compare_with(against).await?;
    }
    batch.try_under(&Configuration::level4(&cell.vm, &mut random)).await?;
    let Some(sampled) = Configuration::sampled(&cell.vm, &search.only, seed as u64, &mut random) else { return Ok(()) };
    match batch.try_under(&sampled).await {
        Err(Halt::Unfit(cause)) => batch.record.notes.push(cause),
        tried => tried?,
    }
    Ok(())
}

/// javac has bugs too. A program that it refuses is left out, unless none would be left.
async fn compile(
    lab: &mut Lab<'_>,
    programs: &mut Vec<Program>,
    cell: &Cell,
    like: &Built,
    notes: &mut Vec<String>,
) -> Result<Arc<Built>, Halt> {
    loop {
        let messages = match lab.compile(programs, cell, like).await {
            Err(Halt::Unfit(messages)) => messages,
            compiled => return compiled,
        };
        let before = programs.len();
        programs.retain(|program| !messages.contains(&format!("{}.java:", program.class())));
        if programs.is_empty() || programs.len() == before {
            return Err(Halt::Unfit(messages));
        }
        notes.push(messages);
    }
}

impl Batch<'_> {
    async fn interpret(&mut self) -> Result<(), Halt> {
        let interpreter = Configuration::interpreter();
        for outcome in self.sweep(self.cell, &interpreter, (0..self.programs.len()).collect()).await? {
            self.record.harvest.programs += 1;
            self.expected[outcome.index] = outcome.checksum;
            if outcome.checksum.is_none() {
                self.examine(outcome, &interpreter, None, None).await?;
            }
        }
        Ok(())
    }

    /// The other VM's interpreter judges ours. Its own failures are not this hunt's findings.
    async fn compare_with(&mut self, against: &str) -> Result<(), Halt> {
        let other = self.cell.vm.sibling(against).map_err(|error| Halt::Unfit(error.to_string()))?;
        if other.launcher == self.cell.vm.launcher {
            return Ok(());
        }
        let theirs = Configuration { name: "other-vm".to_owned(), ..Configuration::interpreter() };
        for outcome in self.sweep(&Cell::new(other, Vec::new()), &theirs, self.undisputed()).await? {
            if outcome.checksum.is_none() {
                self.record.notes.push(format!("{against} failed on {}", self.programs[outcome.index].class()));
            } else if outcome.checksum != self.expected[outcome.index] {
                let expected = outcome.checksum;
                self.examine(outcome, &Configuration::interpreter(), expected, Some(against)).await?;
            }
        }
        Ok(())
    }

    async fn try_under(&mut self, configuration: &Configuration) -> Result<(), Halt> {
        for outcome in self.sweep(self.cell, configuration, self.undisputed()).await? {
            let expected = self.expected[outcome.index];
            if outcome.checksum != expected {
                self.examine(outcome, configuration, expected, None).await?;
            }
        }
        Ok(())
    }

    fn undisputed(&self) -> Vec<usize> {
        (0..self.programs.len()).filter(|&index| self.expected[index].is_some()).collect()
    }

    /// Runs the programs in one process, and the rest in another after a failure, unless it was a slow one.
    async fn sweep(
        &mut self,
        cell: &Cell,
        configuration: &Configuration,
        mut left: Vec<usize>,
    ) -> Result<Vec<Outcome>, Halt> {
        let is_level4 = configuration.name == "level4";
        let flags =
            Vec::from_iter(configuration.flags.iter().cloned().chain(is_level4.then(|| PRINT_COMPILATION.into())));
        let (mut outcomes, mut failures) = (Vec::new(), 0);
        while !left.is_empty() && self.suspects + failures < MOST_SUSPECTS {
            let classes: Vec<_> = left.iter().map(|&index| self.programs[index].class()).collect();
            let test = test_of("stressctl.Batch", &self.modules, &flags, classes.clone(), self.timeout_ms);
            let attempt = self.lab.run(&test, cell, &self.built).await?;
            if attempt.status == Status::Error {
                let cause = attempt.reason.unwrap_or_default();
                return Err(Halt::Unfit(format!("{} cannot run as `{}`: {cause}", cell.name, configuration.name)));
            }
            let stdout = self.lab.stdout(&attempt);
            let checksums = output::checksums(&stdout);
            let mut finished = classes.iter().take_while(|class| checksums.contains_key(class.as_str())).count();
            // A VM that dies as it exits does so in the last program.
            finished -= usize::from(finished == classes.len() && attempt.status.is_failure());
            if is_level4 {
                self.count_level4(&left[..finished], &stdout);
            }
            let ran: Vec<_> = left.drain(..classes.len().min(finished + 1)).collect();
            for (at, &index) in ran.iter().enumerate() {
                let checksum = (at < finished).then(|| checksums[classes[at].as_str()]);
                let earlier = ran[..at].iter().map(|&index| self.programs[index].seed).collect();
                outcomes.push(Outcome { index, checksum, earlier, attempt: attempt.clone() });
            }
            failures += usize::from(finished < classes.len());
            if attempt.status == Status::Timeout {
                left.clear();
            }
            self.record.note_process(configuration, finished, attempt);
        }
        Ok(outcomes)
    }

    fn count_level4(&mut self, finished: &[usize], stdout: &str) {
        let top = || output::compilations(stdout).filter(|compilation| compilation.level == Some(4));
        let mut compiled: HashSet<_> = top().map(|compilation| compilation.method).collect();
        top().filter(|compilation| compilation.was_refused).for_each(|refused| _ = compiled.remove(refused.method));
        let has_reached = |program: &Program| {
            program.entries().iter().all(|entry| compiled.contains(format!("{}::{entry}", program.class()).as_str()))
        };
        self.record.harvest.at_level4 += finished.iter().filter(|&&index| has_reached(&self.programs[index])).count();
    }

    /// Whatever comes of it, the program is not compared again.
    async fn examine(
        &mut self,
        Outcome { index, checksum, earlier, attempt }: Outcome,
        configuration: &Configuration,
        expected: Option<i64>,
        against: Option<&str>,
    ) -> Result<(), Halt> {
        self.expected[index] = None;
        self.suspects += 1;
        if self.suspects > MOST_SUSPECTS {
            return Ok(());
        }
        let (program, against) = (self.programs[index].seed, against.map(str::to_owned));
        let (release, intrinsics) = (self.library.release(), self.library.called().to_vec());
        let (name, modules, configuration) = (&configuration.name, self.modules.clone(), configuration.clone());
        let origin = Origin { program, earlier, release, intrinsics, modules, configuration, expected, against };
        let class = self.programs[index].class();
        let suspect = Suspect { origin, checksum, sighting: attempt };
        match suspect.judge(&mut self.lab, self.cell, &self.built).await? {
            Judgement::Found(finding) => self.record.harvest.findings.push(*finding),
            Judgement::Unstable => {
                self.record.harvest.unstable += 1;
                self.record.notes.push(format!("{class} is unstable: its reference does not agree with itself"));
            }
            Judgement::Slow => self.record.notes.push(format!("{class} timed out under {name}, but does not hang")),
        }
        Ok(())
    }
}

impl Record {
    fn note_process(&mut self, Configuration { name, flags }: &Configuration, finished: usize, attempt: Attempt) {
        let (programs, cpu) = (units::count(finished, "program"), units::show_millis(attempt.cpu_ms));
        let _ =
            writeln!(self.log, "{name}: {programs} in {cpu} of CPU, {}: {}", attempt.status.name(), flags.join(" "));
        if !self.harvest.configurations.contains(name) {
            self.harvest.configurations.push(name.clone());
        }
        self.attempts.push(attempt);
    }

    fn conclude(self, attempt: &mut Attempt, run: &Path, lab: &Path) -> std::io::Result<()> {
        files::remove_tree(&if self.harvest.findings.is_empty() { lab.to_owned() } else { lab.join("classes") })?;
        std::fs::write(run.join(&attempt.stdout), self.log)?;
        std::fs::write(run.join(&attempt.stderr), attempt.reason.as_deref().unwrap_or_default())?;
        for process in &self.attempts {
            attempt.cpu_ms += process.cpu_ms;
            attempt.peak_memory_bytes = attempt.peak_memory_bytes.max(process.peak_memory_bytes);
            if process.launch == LaunchMode::Forked {
                attempt.launch = LaunchMode::Forked;
            }
        }
        (attempt.notes, attempt.harvest) = (self.notes, Some(Box::new(self.harvest)));
        Ok(())
    }
}
