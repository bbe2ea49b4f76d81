//! What submitters and agents say to each other, as JSON.
//!
//! Only programs of one [`VERSION`] work together. So that the others can be refused by name, the `version`
//! fields, and the `id` and `name` of an agent never change.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::build::Built;
use crate::catalog::{Resources, Test};
use crate::plan::Settings;
use crate::schedule::Topology;
use crate::store::{Attempt, Turn};
use crate::vm::Cell;

pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (protocol 2)");

/// How many agents may be lost with a job before it is an error.
pub const MOST_DELIVERIES: u32 = 3;

/// What a run asks of the fleet.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub version: String,
    pub settings: Settings,
    pub lease: Duration,
    /// An agent must have them all.
    pub labels: Vec<String>,
    pub cells: Vec<Cell>,
    /// The JDKs and launchers of the cells.
    pub builds: Vec<Bundled>,
    pub suites: Vec<Suite>,
    pub needs: Vec<Need>,
    /// The queue of each need.
    pub queues: Vec<usize>,
}

/// What it takes to judge the `@requires` of a jtreg suite's tests.
#[derive(Serialize, Deserialize)]
pub struct Suite {
    pub sample: Test,
    pub bundles: Vec<Bundled>,
}

/// The part of any version's manifest that can be read.
#[derive(Deserialize)]
pub struct Versioned {
    pub version: String,
}

/// All that decides where a test can run. Its cell and its suite are places in the manifest's lists.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Need {
    pub cell: usize,
    pub resources: Resources,
    pub requires: Option<String>,
    pub suite: Option<usize>,
}

/// Names an attempt in a message's header, which must be short and ASCII.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct JobId {
    /// A digest of the case's name.
    pub case: String,
    pub round: u32,
    pub retry: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub turn: Turn,
    pub need: usize,
    pub fingerprint: String,
    pub test: Arc<Test>,
    pub inputs: Arc<Inputs>,
    /// The hosts on which it should rather not run, and how often those have handed it back.
    pub avoid: Vec<String>,
    pub refusals: u32,
    /// The deliveries that came to nothing before this message was published.
    pub losses: u32,
}

/// How a job ended. The attempt's files follow it in the same parcel.
#[derive(Clone, Serialize, Deserialize)]
pub enum Report {
    Ran(Box<Attempt>),
    NotRun { host: Option<String>, reason: String },
}

/// An agent's news for a submitter. It is not stored.
#[derive(Serialize, Deserialize)]
pub enum Notice {
    Present(Presence),
    Started {
        job: JobId,
        agent: String,
        delivery: u32,
    },
    /// A report that the store has refused. The submitter replies when it is in the journal.
    Reported {
        job: JobId,
        report: Report,
    },
    /// The hash of a build that the agent lacks. The submitter replies with a [`Supply`].
    Wanted(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Supply {
    Coming,
    Stored,
    Refused(String),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Presence {
    pub id: String,
    pub name: String,
    pub version: String,
    pub jobs: usize,
    pub readiness: Readiness,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Readiness {
    /// It is getting the run's builds, or judging its needs.
    Preparing,
    /// The hash of an object with an [`Answer`] for each need. They may be too many for a message, and agents that are
    /// alike share them.
    Ready { answers: String },
    /// The server or its own host is in the way, for this reason. It goes on trying.
    Unable(String),
    #[default]
    Leaving,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Serves,
    /// A local run on that host would skip the tests, for this reason.
    Skips(String),
    /// It is not the kind of agent that the run asks for.
    Unfit(String),
}

/// An agent, as `agent list` shows it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Member {
    pub name: String,
    pub version: String,
    pub draining: bool,
    pub jobs: usize,
    pub topology: Option<Topology>,
    /// Each one's Java version, by its name.
    pub vms: BTreeMap<String, String>,
    pub labels: Vec<String>,
    /// The cases that it holds.
    pub running: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Inputs {
    pub built: Built,
    /// One for each of the test's roots.
    pub bundles: Vec<Bundled>,
}

/// A file or folder of the submitter's, and the hash of the bundle that holds it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Bundled {
    pub path: PathBuf,
    /// What it is called in the bundle.
    pub name: PathBuf,
    pub hash: String,
    /// A build is stored only when an agent asks for it.
    pub is_build: bool,
}

impl JobId {
    pub fn of(turn: &Turn) -> JobId {
        JobId { case: digest(&turn.case), round: turn.round, retry: turn.retry }
    }
}

impl Report {
    pub fn lost(host: Option<String>) -> Report {
        let reason = format!("its agent was lost each of the {MOST_DELIVERIES} times that it was delivered");
        Report::NotRun { host, reason }
    }
}

/// A short name for a value.
pub fn digest(value: &impl Serialize) -> String {
    blake3::hash(&serde_json::to_vec(value).expect("our messages have text for keys")).to_hex()[..20].to_owned()
}
