//! What is recorded of a run and of each attempt at a test. [`super::schema`] says how it is stored.
//! Instants are milliseconds since the Unix epoch.

use super::{Ending, LaunchMode, Recording, Scores, Span, Status, Turn};
use crate::plan::{Conduct, Settings, Shard, Whole};
use crate::process::CommandLine;
use crate::schedule::Topology;
use crate::vm::Cell;

#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub format: u32,
    /// Tells this run from every other, wherever its folder is moved.
    pub id: String,
    /// Of stressctl.
    pub version: String,
    pub started_ms: u64,
    pub settings: Settings,
    pub cells: Vec<Cell>,
    pub whole: Whole,
    /// The runs that `merge` joined into this one.
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub id: String,
    pub shard: Option<Shard>,
    pub whole: Whole,
    /// The flags of each of its cells.
    pub flags: Vec<Vec<String>>,
}

/// One runner's work on a run. A run that was resumed or merged has several.
#[derive(Clone, Debug, PartialEq)]
pub struct Sitting {
    pub host: String,
    pub topology: Topology,
    pub command: Vec<String>,
    pub conduct: Conduct,
    pub started_ms: u64,
    /// None while it lasts, and if the runner was killed.
    pub end: Option<Ending>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    pub turn: Turn,
    pub status: Status,
    pub reason: Option<String>,
    /// Equal for failures of one cause: the exception and its frame, or the crash site.
    pub signature: Option<String>,
    pub seed: i64,
    /// Of the contents of the test's inputs and its VM. A run that is resumed keeps only attempts at the same.
    pub fingerprint: String,
    pub host: String,
    pub cpus: Vec<usize>,
    pub numa_node: Option<usize>,
    pub started_ms: u64,
    pub duration_ms: f64,
    pub cpu_ms: f64,
    pub peak_memory_bytes: u64,
    /// Forked if any step was.
    pub launch: LaunchMode,
    /// The output of all steps, in order. A compiler's messages are in `stderr`.
    pub stdout: String,
    pub stderr: String,
    pub thread_dump: Option<String>,
    pub crash_file: Option<String>,
    /// What a test that did not pass left in its working folder.
    pub scratch: Option<String>,
    /// What the verdict does not say: processes that leaked, output that was cut.
    pub notes: Vec<String>,
    /// The steps that ran. None did if the test could not be built.
    pub steps: Vec<StepResult>,
    /// Of the step that came nearest to its limit, if any came near.
    pub near_timeout: Option<super::NearTimeout>,
    /// Of TestNG and JUnit.
    pub methods: Vec<super::MethodResult>,
    /// Of a round of a hunt's search.
    pub harvest: Option<Box<super::Harvest>>,
    /// These two are boxed, since a run keeps every attempt in memory and most have neither.
    pub bench: Option<Box<Scores>>,
    pub recording: Option<Box<Recording>>,
    /// Of a jcstress test.
    pub outcomes: Option<Box<super::Outcomes>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StepResult {
    pub title: String,
    pub command: CommandLine,
    pub status: Status,
    pub exit_code: Option<i32>,
    pub signal: Option<i32>,
    pub launch: LaunchMode,
    pub duration_ms: f64,
    pub cpu_ms: f64,
    pub peak_memory_bytes: u64,
    pub stdout: Span,
    pub stderr: Span,
}

impl Header {
    pub fn new(settings: Settings, cells: Vec<Cell>, whole: Whole) -> Header {
        Header {
            format: super::FORMAT,
            id: format!("{:016x}", fastrand::u64(..)),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            started_ms: crate::units::now_ms(),
            settings,
            cells,
            whole,
            parts: Vec::new(),
        }
    }

    /// What a merge takes over from this run: its parts, or itself as one.
    pub fn own_parts(&self) -> Vec<Part> {
        if !self.parts.is_empty() {
            return self.parts.clone();
        }
        let flags = self.cells.iter().map(|cell| cell.flags.clone()).collect();
        vec![Part { id: self.id.clone(), shard: self.settings.selection.shard, whole: self.whole.clone(), flags }]
    }
}

impl Part {
    /// Equal for the shards of one run.
    pub fn selection(&self) -> (&str, &[Vec<String>]) {
        (&self.whole.digest, &self.flags)
    }
}

impl Attempt {
    /// Whether trying again is pointless: the test did not build, or it says that it cannot run here.
    pub fn is_conclusive(&self) -> bool {
        let skips = self.status == Status::Skipped && self.turn.retry == 0;
        skips || (self.status == Status::Error && self.steps.is_empty())
    }

    /// Whether its round has failed so far. A retry that skips shows nothing, so the failure before it stands.
    pub fn leaves_round_failed(&self) -> bool {
        self.status.is_failure() || (self.status == Status::Skipped && self.turn.retry > 0)
    }

    /// Every path in it, each relative to the run folder.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let optional = [&mut self.thread_dump, &mut self.crash_file, &mut self.scratch].into_iter().flatten();
        let recordings = self.recording.iter_mut().flat_map(|recording| &mut recording.files);
        optional.chain(recordings).chain([&mut self.stdout, &mut self.stderr])
    }

    /// Whether no retry follows it.
    pub fn settles_round(&self, settings: &Settings) -> bool {
        !self.status.is_failure() || self.is_conclusive() || self.turn.retry >= settings.retries
    }
}
