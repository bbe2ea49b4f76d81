//! A test's `bench`, with the defaults filled in.

use std::time::Duration;

use indexmap::IndexMap;

use super::BenchError;
use crate::units;
use crate::vm::Vm;

/// The class that runs one fork.
pub const HARNESS: &str = "stressctl.bench.Fork";

/// Of forks, threads, and iterations in a phase.
pub(super) const MOST: u32 = 1000;

#[derive(Clone, Debug, PartialEq)]
pub struct Benchmark {
    /// None for the class's only benchmark.
    pub method: Option<String>,
    pub mode: Mode,
    pub unit: Unit,
    pub forks: u32,
    pub warmup: Phase,
    pub measurement: Phase,
    pub threads: u32,
    /// The values of its `@Param` fields.
    pub params: IndexMap<String, String>,
    pub bounds: Vec<Bound>,
    /// Whether these settings began with JMH's annotations. Only those give the fields below.
    pub is_jmh: bool,
    /// Forks that run first, and whose scores are dropped.
    pub warmup_forks: u32,
    /// In place of `threads`.
    pub cpu_share: Option<CpuShare>,
    /// How many operations one call stands for.
    pub operations: u32,
    /// After how long threads that are still in an iteration are interrupted.
    pub interrupt_ms: Option<u64>,
    /// Each as `-XX:CompileCommand` takes it.
    pub compile_commands: Vec<String>,
}

/// A number of threads that the fork works out from its CPUs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CpuShare {
    All,
    Half,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Phase {
    pub iterations: u32,
    /// Of each iteration.
    pub time_ms: u64,
    /// How many calls count as one operation.
    pub batch: u32,
}

/// An operation may take at most `times` as long as one of another benchmark in the same cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Bound {
    /// A test's name.
    pub baseline: String,
    pub times: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    AverageTime,
    Throughput,
    Sample,
    SingleShot,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Ns,
    Us,
    Ms,
    S,
    Min,
    Hr,
    Day,
}

impl Default for Benchmark {
    fn default() -> Self {
        let phase = Phase { iterations: 5, time_ms: 1000, batch: 1 };
        Benchmark {
            method: None,
            mode: Mode::AverageTime,
            unit: Unit::Us,
            forks: 5,
            warmup: phase,
            measurement: phase,
            threads: 1,
            params: IndexMap::new(),
            bounds: Vec::new(),
            is_jmh: false,
            warmup_forks: 0,
            cpu_share: None,
            operations: 1,
            interrupt_ms: None,
            compile_commands: Vec::new(),
        }
    }
}

impl Benchmark {
    /// What [`HARNESS`] takes after the benchmark's class.
    pub fn arguments(&self) -> Vec<String> {
        let threads = match self.cpu_share {
            Some(CpuShare::All) => "max".to_owned(),
            Some(CpuShare::Half) => "half".to_owned(),
            None => self.threads.to_string(),
        };
        let mut arguments = vec![
            format!("method={}", self.method.as_deref().unwrap_or_default()),
            format!("jmh={}", self.is_jmh),
            format!("mode={}", self.mode.name()),
            format!("unit={}", self.score_unit()),
            format!("timeUnit={}", self.unit.java_name()),
            format!("operations={}", self.operations),
            format!("threads={threads}"),
            format!("forks={}", self.forks),
            format!("warmupForks={}", self.warmup_forks),
        ];
        for (name, Phase { iterations, time_ms, batch }) in [("warmup", self.warmup), ("measurement", self.measurement)]
        {
            arguments.extend([
                format!("{name}={iterations}"),
                format!("{name}Millis={time_ms}"),
                format!("{name}Batch={batch}"),
            ]);
        }
        arguments.extend(self.interrupt_ms.map(|millis| format!("timeoutMillis={millis}")));
        arguments.extend(self.params.iter().map(|(name, value)| format!("param.{name}={value}")));
        arguments
    }

    /// What the harness needs of the VM's compilers. These come before the cell's flags and the test's.
    pub fn vm_flags(&self, vm: &Vm) -> Vec<String> {
        let (mut flags, mut commands) = (Vec::new(), self.compile_commands.clone());
        if vm.has_compiler_blackholes() {
            flags.extend(["-XX:+UnlockExperimentalVMOptions", "-Dstressctl.compilerBlackhole=true"].map(String::from));
            commands.push("blackhole,stressctl/bench/Blackhole.sink".to_owned());
        }
        commands.push("inline,stressctl/bench/Blackhole.consume".to_owned());
        commands.push("dontinline,org/openjdk/jmh/infra/Blackhole.consumeCPU".to_owned());
        commands.insert(0, "quiet".to_owned());
        flags.extend(commands.iter().map(|command| format!("-XX:CompileCommand={command}")));
        flags
    }

    /// How many CPUs it reserves, unless a catalog says. JMH runs more threads than there are CPUs, so we do for it.
    pub fn cpus(&self) -> usize {
        let of_host = std::thread::available_parallelism().map_or(1, usize::from);
        match self.cpu_share {
            Some(_) => of_host,
            None if self.is_jmh => of_host.min(self.threads as usize),
            None => self.threads as usize,
        }
    }

    /// A number of threads that wins over any share of the CPUs.
    pub fn set_threads(&mut self, threads: Option<u32>) {
        if let Some(threads) = threads {
            (self.threads, self.cpu_share) = (threads, None);
        }
    }

    /// With those that only warm up.
    pub fn processes(&self) -> usize {
        (self.warmup_forks + self.forks) as usize
    }

    /// How long one fork is told to run.
    pub fn planned_time(&self) -> Duration {
        if self.mode == Mode::SingleShot {
            return Duration::ZERO;
        }
        let [warmup, measurement] =
            [self.warmup, self.measurement].map(|phase| phase.time_ms.saturating_mul(phase.iterations.into()));
        Duration::from_millis(warmup.saturating_add(measurement)).min(units::LONGEST)
    }

    pub fn score_unit(&self) -> String {
        match self.mode {
            Mode::Throughput => format!("ops/{}", self.unit.name()),
            _ => format!("{}/op", self.unit.name()),
        }
    }

    /// The nanoseconds for an operation that a score stands for.
    pub fn nanos(&self, score: f64) -> f64 {
        match self.mode {
            Mode::Throughput => self.unit.nanos() as f64 / score,
            _ => self.unit.nanos() as f64 * score,
        }
    }
}

impl CpuShare {
    /// Reads `Threads.MAX` and `Threads.HALF_MAX`.
    pub fn of_jmh(threads: i64) -> Option<CpuShare> {
        match threads {
            -1 => Some(CpuShare::All),
            -2 => Some(CpuShare::Half),
            _ => None,
        }
    }
}

impl Mode {
    /// In JMH's order.
    pub const ALL: [Mode; 4] = [Mode::Throughput, Mode::AverageTime, Mode::Sample, Mode::SingleShot];

    pub fn parse(text: &str) -> Result<Mode, BenchError> {
        Mode::ALL.into_iter().find(|mode| mode.name() == text).ok_or_else(|| BenchError::Mode(text.to_owned()))
    }

    pub fn name(self) -> &'static str {
        ["avgt", "thrpt", "sample", "ss"][self as usize]
    }

    pub fn java_name(self) -> &'static str {
        ["AverageTime", "Throughput", "SampleTime", "SingleShotTime"][self as usize]
    }
}

impl Unit {
    const ALL: [Unit; 7] = [Unit::Ns, Unit::Us, Unit::Ms, Unit::S, Unit::Min, Unit::Hr, Unit::Day];

    pub fn parse(text: &str) -> Result<Unit, BenchError> {
        let known = Unit::ALL.into_iter().find(|unit| unit.name() == text);
        known.ok_or_else(|| BenchError::Unit(text.to_owned()))
    }

    /// Reads a constant of `TimeUnit`.
    pub fn of_java(name: &str) -> Option<Unit> {
        Unit::ALL.into_iter().find(|unit| unit.java_name() == name)
    }

    fn name(self) -> &'static str {
        ["ns", "us", "ms", "s", "min", "hr", "day"][self as usize]
    }

    fn java_name(self) -> &'static str {
        ["NANOSECONDS", "MICROSECONDS", "MILLISECONDS", "SECONDS", "MINUTES", "HOURS", "DAYS"][self as usize]
    }

    pub fn nanos(self) -> u64 {
        const SECOND: u64 = 1_000_000_000;
        [1, 1000, 1_000_000, SECOND, 60 * SECOND, 3600 * SECOND, 24 * 3600 * SECOND][self as usize]
    }
}

pub fn count_from<const LEAST: u32>(text: &str) -> Result<u32, BenchError> {
    let count = text.parse().ok().filter(|count| (LEAST..=MOST).contains(count));
    count.ok_or_else(|| BenchError::Count { least: LEAST, found: text.to_owned() })
}
