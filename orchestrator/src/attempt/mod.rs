//! One attempt at one case: its folder, its steps in order, and the record of what they did.
//!
//! An attempt is a task that owns its slot and shares nothing.

mod command;
mod concealment;
mod crash;
pub mod disk;
mod flag_notes;
mod fork;
mod harness;
mod judge;
mod live;
mod methods;
mod observe;
mod outcomes;
mod ready;
mod recording;
pub mod retain;
mod scratch;
pub mod slot_handle;
mod status_line;
mod verdict;
mod warm;
mod wrapper;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use self::command::STATUS_FILE;
pub use self::command::Stage;
pub use self::ready::Ready;
pub use self::recording::recorder_settings;
use self::slot_handle::SlotHandle;
use self::verdict::Verdict;
pub use self::wrapper::Wrapper;
use crate::build::{Built, SharedCompiler};
use crate::catalog::{DEFAULT_TIMEOUT_MS, Step, Test};
use crate::error::{IoContext, Result};
use crate::files;
use crate::jtreg::prebuild::Prebuilder;
use crate::plan::{Case, DEFAULT_OUTPUT_LIMIT, Settings};
use crate::schedule::{Placement, Topology};
use crate::slot::protocol::{End, Launch, Outcome};
use crate::store::{self, Attempt, LaunchMode, Status, StepResult, Turn};
use crate::units;
use crate::vm::VM_WORKER;
use crate::vm::test_jdk::TestJdks;

const THREAD_DUMP: &str = "thread-dump.txt";

/// What all attempts of a sitting share.
#[derive(Clone)]
pub struct Context {
    pub folder: PathBuf,
    pub settings: Settings,
    pub host: String,
    pub compiler: Arc<SharedCompiler>,
    pub hunt: Arc<crate::hunt::Memory>,
    pub prebuilder: Arc<Prebuilder>,
    pub test_jdks: Arc<TestJdks>,
}

pub struct Order {
    pub context: Arc<Context>,
    pub case: Case,
    pub built: Arc<Built>,
    pub fingerprint: String,
    pub turn: Turn,
    pub placement: Placement,
}

impl Context {
    pub fn new(folder: PathBuf, settings: Settings, host: String) -> Context {
        Context {
            folder,
            settings,
            host,
            compiler: Arc::default(),
            prebuilder: Arc::default(),
            hunt: Arc::default(),
            test_jdks: Arc::default(),
        }
    }

    /// The attempt of a test that did not compile, or whose definition has a mistake.
    pub fn unbuilt(&self, case: &Case, turn: Turn, fingerprint: String, messages: &str) -> Result<Attempt> {
        let folder = self.folder.join(store::attempt_folder(&turn));
        let attempt = self.blank(turn, fingerprint);
        let write = || {
            files::remove_tree(&folder)?;
            std::fs::create_dir_all(&folder)?;
            std::fs::write(self.folder.join(&attempt.stdout), "")?;
            std::fs::write(self.folder.join(&attempt.stderr), messages)
        };
        write().cannot("write to", &folder)?;
        let Verdict { status, reason, signature, .. } = match case.test.fault {
            Some(_) => Verdict::new(Status::Error, messages.to_owned()),
            None => verdict::not_compiled(messages),
        };
        Ok(Attempt { status, reason, signature, ..attempt })
    }

    pub fn blank(&self, turn: Turn, fingerprint: String) -> Attempt {
        let folder = store::attempt_folder(&turn);
        Attempt {
            status: Status::Passed,
            reason: None,
            signature: None,
            seed: self.settings.seed_of(turn.round),
            fingerprint,
            host: self.host.clone(),
            cpus: Vec::new(),
            numa_node: None,
            started_ms: units::now_ms(),
            duration_ms: 0.0,
            cpu_ms: 0.0,
            peak_memory_bytes: 0,
            launch: LaunchMode::Cold,
            stdout: format!("{folder}/stdout.log"),
            stderr: format!("{folder}/stderr.log"),
            thread_dump: None,
            crash_file: None,
            scratch: None,
            notes: Vec::new(),
            steps: Vec::new(),
            methods: Vec::new(),
            near_timeout: None,
            harvest: None,
            bench: None,
            outcomes: None,
            recording: None,
            turn,
        }
    }

    fn relative(&self, path: &Path) -> Option<String> {
        Some(path.strip_prefix(&self.folder).ok()?.to_str()?.to_owned())
    }
}

impl Order {
    pub fn folder(&self) -> PathBuf {
        self.context.folder.join(store::attempt_folder(&self.turn))
    }

    /// None if the run stopped first.
    pub async fn run_steps(&self, slot: &mut SlotHandle) -> Result<Option<Attempt>> {
        let (Context { settings, .. }, folder) = (&*self.context, &self.folder());
        let Some(prebuilt) = slot.unless_stopped(self.context.prebuilder.build(&self.built, settings)).await else {
            return Ok(None);
        };
        prebuilt?;
        let mut attempt = self.context.blank(self.turn.clone(), self.fingerprint.clone());
        (attempt.cpus, attempt.numa_node) = (self.placement.cpus.clone(), self.placement.node);
        let test_jdk = &self.context.test_jdks.of(&self.case.cell.vm)?;
        let stage = Stage { case: &self.case, built: &self.built, test_jdk, settings, seed: attempt.seed, folder };
        let _terminal = observe::take_terminal(settings).await;
        // A runner that was killed may have left this attempt's files.
        files::remove_tree(folder).cannot("write to", folder)?;
        let ready = Ready::set_up(&stage)?;

        let (test, mut spent, mut recorded) = (&*self.case.test, Duration::ZERO, Vec::new());
        let forks = test.bench.as_ref().map_or(1, |bench| bench.processes());
        for (index, step) in test.steps.iter().flat_map(|step| std::iter::repeat_n(step, forks)).enumerate() {
            if ready.is_done(index)? {
                continue;
            }
            let (limit, left) = self.time_for(step, spent);
            let mut launch = self.launch(&ready, step, &attempt, left);
            if let Some(litmus) = test.litmus {
                launch.command.args.extend(litmus.placements(&Topology::detect()?, &self.placement.cpus));
            }
            if settings.record && step.action.is_under_test() {
                launch.command.args.splice(..0, recording::flags(&stage, index + 1)?);
                recorded.push(index + 1);
            }
            let Some(outcome) = self.observe(step, &mut launch, slot).await? else { return Ok(None) };
            scratch::restore(&launch.directory).cannot("write to", folder)?;
            if step.action.is_under_test() && self.case.cell.vm.kind == VM_WORKER {
                flag_notes::add(&launch.command, &mut attempt.notes);
            }
            let mut verdict = judge::judge(step, &launch, &outcome, limit);
            if let Some(bench) = test.bench.as_ref()
                && verdict.status == Status::Passed
            {
                verdict = fork::collect(folder, bench, index, &mut attempt);
            }
            if test.litmus.is_some() {
                verdict = outcomes::collect(folder, step, verdict, &mut attempt);
            }
            let _ = std::fs::remove_file(launch.directory.join(STATUS_FILE));
            methods::collect(folder, &verdict, &mut attempt.methods);
            spent += outcome.wall;
            self.note_nearness(limit - left + outcome.wall, limit, &mut attempt);
            add_step(&mut attempt, step, launch, outcome, verdict.status);
            if verdict.status != Status::Passed {
                attempt.reason = verdict.reason.map(|reason| place(test, index) + &reason);
                attempt.crash_file = verdict.crash_file.and_then(|file| self.context.relative(&file));
                (attempt.status, attempt.signature) = (verdict.status, verdict.signature);
                // jtreg goes on after a skip, and a later action may still fail.
                if verdict.status != Status::Skipped || step.action.jtreg().is_none() {
                    break;
                }
            }
        }
        attempt.duration_ms = units::millis(spent);
        if !recording::collect(&stage, &recorded, &self.placement, slot, &mut attempt).await? {
            return Ok(None);
        }
        self.clear_up(&stage, &mut attempt).await?;
        self.conceal(&mut attempt).await?;
        Ok(Some(attempt))
    }

    /// The limit that will run out first, the step's or the test's, and how much of it is left. Each fork of a
    /// benchmark has the whole limit, beyond the time of its iterations.
    fn time_for(&self, step: &Step, spent: Duration) -> (Duration, Duration) {
        let limit = |millis| self.context.settings.limit(millis);
        if let Some(bench) = &self.case.test.bench {
            let whole = limit(self.case.test.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS)) + bench.planned_time();
            return (whole, whole);
        }
        let of_step = step.timeout_ms.map(limit).map(|limit| (limit, limit));
        let of_test = self.case.test.timeout_ms.map(limit).map(|limit| (limit, limit.saturating_sub(spent)));
        let default = limit(DEFAULT_TIMEOUT_MS);
        of_step.into_iter().chain(of_test).min_by_key(|&(_, left)| left).unwrap_or((default, default))
    }

    fn note_nearness(&self, used: Duration, limit: Duration, attempt: &mut Attempt) {
        let iterations = self.case.test.bench.as_ref().map_or(Duration::ZERO, |bench| bench.planned_time());
        let near = store::NearTimeout::of(used, limit, self.context.settings.limit(0) + iterations);
        attempt.near_timeout =
            attempt.near_timeout.into_iter().chain(near).max_by(|a, b| a.share().total_cmp(&b.share()));
    }

    /// A suite's `maxOutputSize` raises the default, and leaves a limit that the user chose.
    fn output_limit(&self) -> u64 {
        let limit = self.context.settings.conduct.output_limit;
        match self.case.test.jtreg.as_ref().and_then(|layout| layout.output_limit) {
            Some(wanted) if limit == DEFAULT_OUTPUT_LIMIT => limit.max(wanted),
            _ => limit,
        }
    }

    fn launch(&self, ready: &Ready, step: &Step, attempt: &Attempt, timeout: Duration) -> Launch {
        let (Context { folder, settings, .. }, stage) = (&*self.context, ready.stage);
        // A template's warm-up would leave traces in a benchmark's classes and heap, and be missing from a recording.
        let must_be_new = settings.conduct.no_fork || settings.record || self.case.test.bench.is_some();
        let may_fork = step.action.runs_a_class() && self.case.cell.vm.can_fork() && !must_be_new;
        Launch {
            command: ready.command(step, true),
            is_vm: step.action.runs_a_class(),
            warm_up: may_fork.then(|| self.built.support.clone()),
            directory: stage.scratch(),
            placement: self.placement.clone(),
            timeout,
            memory_limit: self.case.test.resources.memory,
            stdout: folder.join(&attempt.stdout),
            stderr: folder.join(&attempt.stderr),
            thread_dump: stage.folder.join(THREAD_DUMP),
            output_limit: self.output_limit(),
            expect: step.expect.clone(),
        }
    }

    /// What a test wrote is kept only if it helps to explain a failure, or `--retain` asks for it.
    async fn clear_up(&self, stage: &Stage<'_>, attempt: &mut Attempt) -> Result<()> {
        let scratch = stage.scratch();
        if attempt.status.is_failure() {
            disk::clear_if_filled(self, attempt)?;
            files::check_space(&self.context.folder)?;
            let kept = |path: PathBuf| self.context.relative(&path).filter(|_| path.exists());
            let _ = std::fs::remove_dir(&scratch);
            (attempt.scratch, attempt.thread_dump) = (kept(scratch), kept(stage.folder.join(THREAD_DUMP)));
        } else {
            remove(stage.classes()).await;
            if retain::keep_only(&scratch, &self.context.settings.conduct.retain).await {
                attempt.scratch = self.context.relative(&scratch);
            } else {
                remove(scratch).await;
            }
        }
        Ok(())
    }
}

/// How a reason says which step or fork it is about.
fn place(Test { steps, bench, .. }: &Test, index: usize) -> String {
    if bench.is_some() {
        return format!("fork {}: ", index + 1);
    }
    let action = &steps[index].action;
    match action.jtreg() {
        Some(tag) => format!("line {} ({}): ", tag.line, action.title()),
        None if steps.len() > 1 => format!("step {} ({}): ", index + 1, action.title()),
        None => String::new(),
    }
}

fn add_step(attempt: &mut Attempt, step: &Step, launch: Launch, outcome: Outcome, status: Status) {
    if !outcome.leaked.is_empty() {
        attempt.notes.push(format!("leaked processes, which were killed: {}", outcome.leaked.join(", ")));
    }
    for (name, output) in [("stdout", &outcome.stdout), ("stderr", &outcome.stderr)] {
        let cut = output.span.cut;
        attempt
            .notes
            .extend((cut > 0).then(|| format!("{} of {name} was cut; see --output-limit", units::show_bytes(cut))));
    }
    attempt.cpu_ms += units::millis(outcome.cpu);
    attempt.peak_memory_bytes = attempt.peak_memory_bytes.max(outcome.peak_memory);
    if outcome.launch == LaunchMode::Forked {
        attempt.launch = LaunchMode::Forked;
    }
    attempt.steps.push(StepResult {
        title: step.action.title(),
        command: launch.command,
        status,
        exit_code: if let End::Exited(code) = outcome.end { Some(code) } else { None },
        signal: if let End::Signalled(signal) = outcome.end { Some(signal) } else { None },
        launch: outcome.launch,
        duration_ms: units::millis(outcome.wall),
        cpu_ms: units::millis(outcome.cpu),
        peak_memory_bytes: outcome.peak_memory,
        stdout: outcome.stdout.span,
        stderr: outcome.stderr.span,
    });
}

/// Most scratch folders are empty. A full one is removed off the runner's thread, and what cannot be removed stays.
pub async fn remove(folder: PathBuf) {
    if std::fs::remove_dir(&folder).is_err() {
        let _ = tokio::task::spawn_blocking(move || files::remove_tree(&folder)).await;
    }
}
