//! One round of the search: a batch of programs, the variants and the mutants, each under a few configurations.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use fastrand::Rng;
use hunt_program::{FAMILIES, Library, Program};

use super::batch::{Batch, Kind};
use super::flags::FlagList;
use super::lab::{Halt, LAB_FOLDER, Lab};
use super::{Configuration, Harvest, Memory, Search};
use crate::attempt::Order;
use crate::attempt::slot_handle::SlotHandle;
use crate::build::{Built, Key};
use crate::error::{IoContext, Result};
use crate::store::{Attempt, LaunchMode, Status};
use crate::vm::Cell;
use crate::{files, units};

/// The other VM starts cold, so it sees every second batch.
const ROUNDS_FOR_EACH_COMPARISON: i64 = 2;

/// A batch has at most one variant for so many new programs.
const PROGRAMS_FOR_EACH_VARIANT: usize = 4;

pub struct Round<'a> {
    pub lab: Lab<'a>,
    pub cell: &'a Cell,
    pub search: &'a Search,
    /// The search's own, which has the support library.
    pub built: &'a Built,
    pub memory: &'a Memory,
    pub library: Arc<Library>,
    pub flags: Arc<FlagList>,
    pub record: Record,
}

#[derive(Default)]
pub struct Record {
    pub harvest: Harvest,
    pub notes: Vec<String>,
    log: String,
    /// Those of whole batches.
    attempts: Vec<Attempt>,
}

/// Carries out a round. It passes whatever it finds, and is an error only if the hunt cannot go on.
pub async fn search(order: &Order, search: &Search, slot: &mut SlotHandle) -> Result<Option<Attempt>> {
    let (context, began) = (&*order.context, Instant::now());
    let mut attempt = context.blank(order.turn.clone(), order.fingerprint.clone());
    (attempt.cpus, attempt.numa_node) = (order.placement.cpus.clone(), order.placement.node);
    let folder = order.folder();
    files::remove_tree(&folder).cannot("write to", &folder)?;

    let (cell, built, memory) = (&*order.case.cell, &*order.built, &*context.hunt);
    let (library, flags) = (memory.library(cell.vm.compiler(), &built.support).await?, memory.flags(cell).await);
    let lab = Lab::new(context, folder.join(LAB_FOLDER), attempt.seed, slot, order.placement.clone());
    let mut round = Round { lab, cell, search, built, memory, library, flags, record: Record::default() };
    let (ended, mut record) = (round.play(attempt.seed).await, round.record);
    match ended {
        Ok(()) => {}
        Err(Halt::Stopped | Halt::OutOfTime) if record.harvest.findings.is_empty() && record.harvest.unjudged == 0 => {
            return Ok(None);
        }
        Err(Halt::Stopped | Halt::OutOfTime) => record.notes.push("the round was cut short".to_owned()),
        Err(Halt::Error(error)) => return Err(error),
        Err(Halt::Unfit(cause) | Halt::Refused(cause)) => {
            attempt.signature = cause.lines().next().map(str::to_owned);
            (attempt.status, attempt.reason) = (Status::Error, Some(cause));
        }
    }
    record.conclude(&mut attempt, &context.folder, &folder.join(LAB_FOLDER)).cannot("write to", &folder)?;
    attempt.duration_ms = units::millis(began.elapsed());
    Ok(Some(attempt))
}

impl Round<'_> {
    async fn play(&mut self, seed: i64) -> Result<(), Halt> {
        let Round { cell, search, .. } = *self;
        if !self.library.unreached().is_empty() {
            let names = self.library.unreached().join(" ");
            let _ = writeln!(self.record.log, "No rule reaches these intrinsics: {names}");
        }
        let mut random = Rng::with_seed(Key::default().add(search.salt.to_le_bytes()).add(seed.to_le_bytes()).number());
        let mut seeds: Vec<_> = (0..search.batch).map(|_| random.u64(..FAMILIES)).collect();
        let level4 = Configuration::level4(&cell.vm, &mut random);
        let sampled = Configuration::sampled(&cell.vm, &self.flags, &search.only, seed as u64, &mut random);
        let stress = Configuration::stress(&cell.vm, &self.flags, &search.only, &mut random);
        let mut others: Vec<_> = sampled.into_iter().chain(stress).collect();
        // What other rounds have taught must not change the rest of this one.
        let mut of_corpus = random.fork();
        let most = seeds.len() / PROGRAMS_FOR_EACH_VARIANT;
        seeds.extend(self.memory.lessons().steering.entry(cell.name.clone()).or_default().variants(most, &mut random));

        let mut programs = seeds.into_iter().map(|seed| Program::generate(seed, &self.library)).collect();
        let built = self.compile(&mut programs).await?;
        let mut batch = Batch::new(self, programs, built, Kind::Generated);
        batch.interpret().await?;
        if let Some(against) = &search.against
            && seed.wrapping_sub(search.salt) % ROUNDS_FOR_EACH_COMPARISON == 0
        {
            batch.compare_with(against).await?;
        }
        batch.try_under(&level4).await?;
        for configuration in &others {
            batch.try_if_accepted(configuration).await?;
        }
        others.insert(0, level4);
        self.try_mutants(&others, &mut of_corpus).await
    }

    /// javac has bugs too. A program that it refuses is left out, unless none would be left.
    async fn compile(&mut self, programs: &mut Vec<Program>) -> Result<Arc<Built>, Halt> {
        loop {
            let messages = match self.lab.compile(programs, self.cell, self.built).await {
                Err(Halt::Unfit(messages)) => messages,
                compiled => return compiled,
            };
            let before = programs.len();
            programs.retain(|program| !messages.contains(&format!("{}.java:", program.class())));
            if programs.is_empty() || programs.len() == before {
                return Err(Halt::Unfit(messages));
            }
            self.record.notes.push(messages);
        }
    }
}

impl Record {
    pub fn note_process(&mut self, Configuration { name, flags }: &Configuration, finished: usize, attempt: Attempt) {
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
