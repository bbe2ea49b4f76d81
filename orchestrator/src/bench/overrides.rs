//! The options that win over what a catalog says of its benchmarks.

use super::{BenchError, Benchmark, Mode, count_from};
use crate::error::{Result, did_you_mean};
use crate::units::parse_some_millis;

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Benchmarks")]
#[group(skip)]
pub struct Overrides {
    /// How many new processes run each benchmark
    #[arg(long, value_name = "N", value_parser = count_from::<1>)]
    pub forks: Option<u32>,
    /// Warm-up iterations in each fork
    #[arg(long, value_name = "N", value_parser = count_from::<0>)]
    pub warmup: Option<u32>,
    /// The length of each warm-up iteration
    #[arg(long = "warmup-time", value_name = "DURATION", value_parser = parse_some_millis)]
    pub warmup_ms: Option<u64>,
    /// Measured iterations in each fork
    #[arg(long, value_name = "N", value_parser = count_from::<1>)]
    pub measurement: Option<u32>,
    /// The length of each measured iteration
    #[arg(long = "measurement-time", value_name = "DURATION", value_parser = parse_some_millis)]
    pub measurement_ms: Option<u64>,
    /// How many threads run each benchmark
    #[arg(long, value_name = "N", value_parser = count_from::<1>)]
    pub threads: Option<u32>,
    /// Score average time (avgt), throughput (thrpt), sampled times (sample) or single shots (ss)
    #[arg(long, value_name = "MODE", value_parser = Mode::parse)]
    pub mode: Option<Mode>,
    /// The values of a parameter, in the benchmarks that have it; repeatable
    #[arg(long = "param", value_name = "NAME=A,B", value_parser = parameter)]
    pub params: Vec<(String, Vec<String>)>,
}

impl Overrides {
    /// These options, with those of an `earlier` run where none is given.
    pub fn laid_over(&self, earlier: &Overrides) -> Overrides {
        Overrides {
            forks: self.forks.or(earlier.forks),
            warmup: self.warmup.or(earlier.warmup),
            warmup_ms: self.warmup_ms.or(earlier.warmup_ms),
            measurement: self.measurement.or(earlier.measurement),
            measurement_ms: self.measurement_ms.or(earlier.measurement_ms),
            threads: self.threads.or(earlier.threads),
            mode: self.mode.or(earlier.mode),
            params: if self.params.is_empty() { &earlier.params } else { &self.params }.clone(),
        }
    }

    pub fn apply(&self, bench: &mut Benchmark) {
        bench.forks = self.forks.unwrap_or(bench.forks);
        bench.warmup.iterations = self.warmup.unwrap_or(bench.warmup.iterations);
        bench.warmup.time_ms = self.warmup_ms.unwrap_or(bench.warmup.time_ms);
        bench.measurement.iterations = self.measurement.unwrap_or(bench.measurement.iterations);
        bench.measurement.time_ms = self.measurement_ms.unwrap_or(bench.measurement.time_ms);
        bench.set_threads(self.threads);
        bench.mode = self.mode.unwrap_or(bench.mode);
    }

    pub fn mode(&self) -> Option<Mode> {
        self.mode
    }

    /// Each value that is given for a parameter, once.
    pub fn values_of(&self, name: &str) -> Option<Vec<&str>> {
        let given = self.params.iter().filter(|(own, _)| own == name).flat_map(|(_, values)| values);
        let values: indexmap::IndexSet<_> = given.map(String::as_str).collect();
        (!values.is_empty()).then(|| values.into_iter().collect())
    }

    /// A misspelt parameter would silently leave the catalog's values in place.
    pub fn check_params<'a>(&self, benchmarks: impl Iterator<Item = &'a Benchmark> + Clone) -> Result<()> {
        let known = || benchmarks.clone().flat_map(|bench| bench.params.keys());
        let Some((name, _)) = self.params.iter().find(|(name, _)| known().all(|own| own != name)) else {
            return Ok(());
        };
        let advice = did_you_mean(name, known().map(String::as_str));
        Err(BenchError::UnknownParameter { name: name.clone(), advice }.into())
    }

    /// As they would be typed.
    pub fn options(&self) -> impl Iterator<Item = (&'static str, String)> {
        let [forks, warmup, measurement, threads] =
            [self.forks, self.warmup, self.measurement, self.threads].map(|count| Some(count?.to_string()));
        let [warmup_time, measurement_time] =
            [self.warmup_ms, self.measurement_ms].map(|millis| Some(format!("{}ms", millis?)));
        let single = [
            ("--forks", forks),
            ("--warmup", warmup),
            ("--warmup-time", warmup_time),
            ("--measurement", measurement),
            ("--measurement-time", measurement_time),
            ("--threads", threads),
            ("--mode", self.mode.map(|mode| mode.name().to_owned())),
        ];
        let params = self.params.iter().map(|(name, values)| ("--param", format!("{name}={}", values.join(","))));
        single.into_iter().filter_map(|(option, value)| Some((option, value?))).chain(params)
    }
}

fn parameter(text: &str) -> Result<(String, Vec<String>), BenchError> {
    let (name, values) = text.split_once('=').ok_or(BenchError::NotAParameter)?;
    Ok((name.to_owned(), values.split(',').map(str::to_owned).collect()))
}
