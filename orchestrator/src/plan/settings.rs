//! The choices that make a run, with defaults filled in. The journal stores them, so that a run can be resumed or repeated.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use super::PlanError;
use crate::schedule::Pin;
use crate::units;

/// A project's default paths and options.
pub const PROJECT_FILE: &str = "stressctl.yaml";

pub const DEFAULT_OUTPUT_LIMIT: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub selection: Selection,
    /// How many rounds of each test to run.
    pub repeat: Option<u32>,
    pub until_fail: bool,
    /// How often a round that failed is tried again.
    pub retries: u32,
    /// The first round's seed. Each later round's is one more.
    pub seed: i64,
    pub timeout_factor: f64,
    pub stress_time_ms: Option<u64>,
    pub iteration_factor: Option<f64>,
    pub thread_factor: Option<f64>,
    /// Whether each VM under test keeps a flight recording.
    pub record: bool,
    pub wrapper: Option<crate::attempt::Wrapper>,
    pub conduct: Conduct,
}

/// Which tests are in the run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    pub paths: Vec<PathBuf>,
    pub tags: Vec<String>,
    pub filters: Vec<String>,
    /// Only the cases of these names: the failures of an earlier run.
    pub only: Option<Vec<String>>,
    pub shard: Option<Shard>,
    /// The run whose times balance the shards and order the queue.
    pub durations: Option<PathBuf>,
    pub jtreg: crate::jtreg::Options,
    pub bench: crate::bench::Overrides,
}

/// How the run is carried out. These may change when it is resumed.
#[derive(Clone, Debug, PartialEq)]
pub struct Conduct {
    /// CPUs to use; by default, all that we were given.
    pub jobs: Option<usize>,
    pub pin: Pin,
    pub no_fork: bool,
    pub fail_fast: bool,
    pub budget_ms: Option<u64>,
    /// Bytes kept of each stream of each step.
    pub output_limit: u64,
    pub live: bool,
    /// Globs of the files that are kept of a test that passes.
    pub retain: Vec<String>,
    pub on_timeout: Option<String>,
    pub no_native_stacks: bool,
    /// Each VM under test waits for a Java debugger at this port of loopback. Zero is any that is free.
    pub debug_port: Option<u16>,
}

/// Part `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            selection: Selection::default(),
            repeat: None,
            until_fail: false,
            retries: 0,
            seed: 0,
            timeout_factor: 1.0,
            stress_time_ms: None,
            iteration_factor: None,
            thread_factor: None,
            record: false,
            wrapper: None,
            conduct: Conduct::default(),
        }
    }
}

impl Default for Conduct {
    fn default() -> Self {
        Conduct {
            jobs: None,
            pin: Pin::Node,
            no_fork: false,
            fail_fast: false,
            budget_ms: None,
            output_limit: DEFAULT_OUTPUT_LIMIT,
            live: false,
            retain: Vec::new(),
            on_timeout: None,
            no_native_stacks: false,
            debug_port: None,
        }
    }
}

impl Settings {
    /// The seed is small, to be easy to type and exact in any reader of JSON.
    pub fn with_random_seed() -> Settings {
        Settings { seed: fastrand::i64(0..1_000_000_000), ..Settings::default() }
    }

    /// What a run that repeats some of this one's tests takes over: all but its share of the work and of the machine,
    /// and the terminal.
    pub fn for_another_run(&self) -> Settings {
        Settings {
            selection: Selection { shard: None, durations: None, ..self.selection.clone() },
            conduct: Conduct {
                jobs: None,
                fail_fast: false,
                budget_ms: None,
                live: false,
                debug_port: None,
                ..self.conduct.clone()
            },
            wrapper: self.wrapper.clone().filter(|wrapper| !wrapper.is_interactive),
            ..self.clone()
        }
    }

    /// The options of `run` that give one round these settings and that seed, as they would be typed.
    pub fn options(&self, seed: i64) -> String {
        let factor = |name, factor: Option<f64>| Some(format!("--{name}-factor {}", factor?));
        let options = [
            Some(format!("--seed {seed}")),
            self.stress_time_ms.map(|millis| format!("--stress-time {millis}ms")),
            factor("timeout", Some(self.timeout_factor).filter(|&factor| factor != 1.0)),
            factor("iteration", self.iteration_factor),
            factor("thread", self.thread_factor),
            self.record.then(|| "--record".to_owned()),
            self.conduct.no_fork.then(|| "--no-fork".to_owned()),
            (self.conduct.pin == Pin::Core).then(|| "--pin core".to_owned()),
        ];
        options.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// Whether a person drives the VMs, through a debugger.
    pub fn is_interactive(&self) -> bool {
        self.conduct.debug_port.is_some() || self.wrapper.as_ref().is_some_and(|wrapper| wrapper.is_interactive)
    }

    pub fn rounds(&self) -> u32 {
        self.repeat.unwrap_or(if self.until_fail { u32::MAX } else { 1 })
    }

    /// The seed of a round, counted from 1.
    pub fn seed_of(&self, round: u32) -> i64 {
        self.seed.wrapping_add(i64::from(round) - 1)
    }

    /// A catalog's timeout as it applies in this run: time that the test is told to spend does not count against it.
    pub fn limit(&self, timeout_ms: u64) -> Duration {
        let millis = timeout_ms as f64 * self.timeout_factor + self.stress_time_ms.unwrap_or(0) as f64;
        Duration::from_millis(millis as u64).min(units::LONGEST)
    }
}

impl Shard {
    /// How many of `whole` cases it is dealt by name.
    pub fn size(&self, whole: usize) -> usize {
        (whole + 1).saturating_sub(self.index).div_ceil(self.count.max(1))
    }
}

impl FromStr for Shard {
    type Err = PlanError;

    fn from_str(text: &str) -> Result<Self, PlanError> {
        let parts = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        match parts {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Shard { index, count }),
            _ => Err(PlanError::NotAShard),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
