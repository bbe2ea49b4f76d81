//! Programs that are compiled together, and run together under each configuration.

use std::collections::HashSet;
use std::sync::Arc;

use hunt_program::{FAMILIES, Program};

use super::activity::Activity;
use super::configuration::LEVEL4;
use super::lab::{Halt, modules_of, test_of};
use super::output::{self, PRINT_COMPILATION};
use super::round::Round;
use super::suspect::{Judgement, Suspect};
use super::{Configuration, CorpusFile, Origin};
use crate::build::Built;
use crate::store::{Attempt, Status};
use crate::vm::Cell;

/// A batch gets this long, and more for each program in the interpreter, or else for each millisecond that it took
/// there. Too short a limit costs only a rerun.
const TIMEOUT_MS: u64 = 5000;
const TIMEOUT_MS_FOR_EACH: u64 = 1000;
const SLOWDOWN: f64 = 30.0;

/// A VM that fails often is not worth more of one round's time.
const MOST_SUSPECTS: usize = 4;

pub struct Batch<'a, 'round> {
    round: &'a mut Round<'round>,
    kind: Kind,
    programs: Vec<Program>,
    modules: Vec<String>,
    built: Arc<Built>,
    /// The checksum of each program that is still to be compared, from the interpreter.
    expected: Vec<Option<i64>>,
    suspects: usize,
    timeout_ms: u64,
}

pub enum Kind {
    Generated,
    /// One program, of that file.
    Mutant(CorpusFile),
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

impl<'a, 'round> Batch<'a, 'round> {
    pub fn new(round: &'a mut Round<'round>, programs: Vec<Program>, built: Arc<Built>, kind: Kind) -> Self {
        let (modules, expected) = (modules_of(&programs), vec![None; programs.len()]);
        let timeout_ms = TIMEOUT_MS + TIMEOUT_MS_FOR_EACH * programs.len() as u64;
        Batch { round, kind, programs, modules, built, expected, suspects: 0, timeout_ms }
    }

    pub async fn interpret(&mut self) -> Result<(), Halt> {
        let interpreter = Configuration::interpreter();
        let outcomes = self.sweep(self.round.cell, &interpreter, (0..self.programs.len()).collect()).await?;
        if let Some(passed) = outcomes.iter().find(|outcome| outcome.attempt.status == Status::Passed) {
            self.timeout_ms = TIMEOUT_MS + (passed.attempt.duration_ms * SLOWDOWN) as u64;
        }
        for outcome in outcomes {
            match self.kind {
                // Nothing says that a program which we did not make ends, or ends well.
                Kind::Mutant(_) if outcome.checksum.is_none() && outcome.attempt.status != Status::Crashed => {
                    let reason = outcome.attempt.reason.as_deref().unwrap_or("it printed no checksum");
                    return Err(Halt::Unfit(format!("in the interpreter: {reason}")));
                }
                Kind::Mutant(_) => self.round.record.harvest.mutants += 1,
                Kind::Generated if self.is_variant(outcome.index) => self.round.record.harvest.variants += 1,
                Kind::Generated => self.round.record.harvest.programs += 1,
            }
            self.expected[outcome.index] = outcome.checksum;
            if outcome.checksum.is_none() {
                self.examine(outcome, &interpreter, None, None).await?;
            }
        }
        Ok(())
    }

    fn is_variant(&self, index: usize) -> bool {
        self.programs[index].seed >= FAMILIES
    }

    /// The other VM's interpreter judges ours. Its own failures are not this hunt's findings.
    pub async fn compare_with(&mut self, against: &str) -> Result<(), Halt> {
        let other = self.round.cell.vm.sibling(against).map_err(|error| Halt::Unfit(error.to_string()))?;
        if other.launcher == self.round.cell.vm.launcher {
            return Ok(());
        }
        let theirs = Configuration { name: "other-vm".to_owned(), ..Configuration::interpreter() };
        for outcome in self.sweep(&Cell::new(other, Vec::new()), &theirs, self.undisputed()).await? {
            if outcome.checksum.is_none() {
                self.round.record.notes.push(format!("{against} failed on {}", self.programs[outcome.index].class()));
            } else if outcome.checksum != self.expected[outcome.index] {
                let expected = outcome.checksum;
                self.examine(outcome, &Configuration::interpreter(), expected, Some(against)).await?;
            }
        }
        Ok(())
    }

    pub async fn try_under(&mut self, configuration: &Configuration) -> Result<(), Halt> {
        for outcome in self.sweep(self.round.cell, configuration, self.undisputed()).await? {
            let expected = self.expected[outcome.index];
            if outcome.checksum != expected {
                self.examine(outcome, configuration, expected, None).await?;
            }
        }
        Ok(())
    }

    /// A configuration that the VM refuses is only noted.
    pub async fn try_if_accepted(&mut self, configuration: &Configuration) -> Result<(), Halt> {
        match self.try_under(configuration).await {
            Err(Halt::Refused(cause)) => self.round.record.notes.push(cause),
            tried => tried?,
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
        let is_watched = configuration.name == LEVEL4 && matches!(self.kind, Kind::Generated);
        let (mut flags, log) = (configuration.flags.clone(), self.round.lab.folder().join("compilations.xml"));
        if is_watched {
            flags.extend(Activity::flags(&self.round.flags, &log).into_iter().chain([PRINT_COMPILATION.to_owned()]));
        }
        let (mut outcomes, mut failures) = (Vec::new(), 0);
        while !left.is_empty() && self.suspects + failures < MOST_SUSPECTS {
            let classes: Vec<_> = left.iter().map(|&index| self.programs[index].class()).collect();
            let test = test_of("stressctl.Batch", &self.modules, &flags, classes.clone(), self.timeout_ms);
            let attempt = self.round.lab.run(&test, cell, &self.built).await?;
            if attempt.status == Status::Error {
                let cause = attempt.reason.unwrap_or_default();
                return Err(Halt::Refused(format!("{} cannot run as `{}`: {cause}", cell.name, configuration.name)));
            }
            let stdout = self.round.lab.stdout(&attempt);
            let checksums = output::checksums(&stdout);
            let mut finished = classes.iter().take_while(|class| checksums.contains_key(class.as_str())).count();
            // A VM that dies as it exits does so in the last program.
            finished -= usize::from(finished == classes.len() && attempt.status.is_failure());
            if is_watched {
                self.count_level4(&left[..finished], &stdout);
                self.learn(&left[..finished], &Activity::take(&stdout, &log));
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
            self.round.record.note_process(configuration, finished, attempt);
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
        let new = finished.iter().filter(|&&index| !self.is_variant(index));
        self.round.record.harvest.at_level4 += new.filter(|&&index| has_reached(&self.programs[index])).count();
    }

    fn learn(&mut self, finished: &[usize], activity: &Activity) {
        let mut lessons = self.round.memory.lessons();
        let steering = lessons.steering.entry(self.round.cell.name.clone()).or_default();
        for program in finished.iter().map(|&index| &self.programs[index]) {
            if let Some(compilations) = activity.0.get(&program.class()) {
                self.round.record.harvest.novelties += steering.learn(program.seed, compilations);
            }
        }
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
        let round = &mut *self.round;
        let origin = Origin {
            program: self.programs[index].seed,
            earlier,
            release: round.library.release(),
            intrinsics: round.library.called().to_vec(),
            modules: self.modules.clone(),
            corpus_file: if let Kind::Mutant(file) = &self.kind { Some(file.clone()) } else { None },
            configuration: configuration.clone(),
            expected,
            against: against.map(str::to_owned),
            culprit: None,
            reduced: None,
            verdicts: Vec::new(),
        };
        let (class, name) = (origin.class(), &configuration.name);
        let symptom = attempt.reason.clone().filter(|_| checksum.is_none()).unwrap_or("a wrong result".to_owned());
        let suspect = Suspect { origin, checksum, sighting: attempt };
        let judged = suspect.judge(&mut round.lab, round.cell, &self.built).await;
        if matches!(judged, Err(Halt::Stopped)) {
            round.record.harvest.unjudged += 1;
            round
                .record
                .notes
                .push(format!("{class} was not judged. Under {}: {symptom}", configuration.flags.join(" ")));
        }
        match judged? {
            Judgement::Found(finding, built) => {
                let is_new = round.diagnose(*finding, &built).await?;
                // A known bug must not use up the round.
                self.suspects -= usize::from(!is_new);
            }
            Judgement::Unstable => {
                round.record.harvest.unstable += 1;
                let note = format!("{class} is unstable: its reference does not agree with itself");
                if let Kind::Mutant(_) = self.kind {
                    return Err(Halt::Unfit(note));
                }
                round.record.notes.push(note);
            }
            Judgement::Slow => round.record.notes.push(format!("{class} timed out under {name}, but does not hang")),
        }
        Ok(())
    }
}
