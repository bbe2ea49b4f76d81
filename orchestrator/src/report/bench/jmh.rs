//! `jmh.json`: the scores as JMH writes them with `-rf json`, for the viewers that read those.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::annotated::jmh::{BENCHMARK_AXIS, MODE_AXIS};
use crate::bench::Mode;
use crate::bench::statistics::Score;
use crate::catalog::{Action, variables};
use crate::error::Result;
use crate::files;
use crate::store::{self, Measured, Run};

/// The release of JMH whose fields these are.
const FORMAT_OF: &str = "1.37";

/// The secondary metrics of the sampling mode, each with the percentile that it is.
const SAMPLE_PERCENTILES: [(&str, &str); 8] = [
    ("p0.00", "0.0"),
    ("p0.50", "50.0"),
    ("p0.90", "90.0"),
    ("p0.95", "95.0"),
    ("p0.99", "99.0"),
    ("p0.999", "99.9"),
    ("p0.9999", "99.99"),
    ("p1.00", "100.0"),
];

/// A run without scores has no such file.
pub fn write(run: &Run) -> Result<()> {
    let path = run.folder.join(store::JMH_FILE);
    let all: Vec<_> = run.cases.values().filter_map(Measured::of).collect();
    if all.is_empty() {
        let _ = std::fs::remove_file(path);
        return Ok(());
    }
    // Viewers tell results apart by method and parameters, so what else sets them apart becomes a parameter.
    let mut first_entries = HashMap::new();
    let is_shared = all.iter().any(|measured| {
        let test = &measured.result.case.test;
        *first_entries.entry(name(measured)).or_insert((&test.file, &test.id)) != (&test.file, &test.id)
    });
    let results = all.iter().map(|measured| {
        let case = &measured.result.case;
        let mut params = case.test.parameters.clone();
        params.retain(|axis, _| axis != MODE_AXIS && axis != BENCHMARK_AXIS);
        params.extend(is_shared.then(|| ("@test".to_owned(), case.test.id.clone())));
        params.extend((run.header.cells.len() > 1).then(|| ("@cell".to_owned(), case.cell.name.clone())));
        result(measured, params)
    });
    files::replace_file(&path, |out| writeln!(out, "{:#}", Value::from_iter(results)))
}

fn name(measured: &Measured) -> String {
    let class = measured.result.case.test.steps.first().map(|step| &step.action);
    let class = if let Some(Action::Main(class)) = class { class.replace('$', ".") } else { String::new() };
    format!("{class}.{}", measured.forks[0].method)
}

fn result(measured: &Measured, params: IndexMap<String, String>) -> Value {
    let (Measured { result, bench, forks }, score) = (measured, measured.score());
    let (test, cell) = (&result.case.test, &result.case.cell);
    let time = |millis: u64| match bench.mode {
        Mode::SingleShot => "single-shot".to_owned(),
        _ if millis.is_multiple_of(1000) => format!("{} s", millis / 1000),
        _ => format!("{millis} ms"),
    };
    let own_flags = test.steps.iter().flat_map(|step| &step.flags).map(|flag| variables::finish(flag, |_| None));
    let mut fields = json!({
        "jmhVersion": FORMAT_OF,
        "benchmark": name(measured),
        "mode": bench.mode,
        "threads": measured.threads(),
        "forks": forks.len(),
        "jvm": cell.vm.launcher,
        "jvmArgs": Vec::from_iter(cell.flags.iter().cloned().chain(own_flags)),
        "jdkVersion": cell.vm.jdk.version,
        "vmName": forks[0].vm_name,
        "vmVersion": forks[0].vm_version,
        "warmupIterations": bench.warmup.iterations,
        "warmupTime": time(bench.warmup.time_ms),
        "warmupBatchSize": bench.warmup.batch,
        "measurementIterations": bench.measurement.iterations,
        "measurementTime": time(bench.measurement.time_ms),
        "measurementBatchSize": bench.measurement.batch,
    });
    if !params.is_empty() {
        fields["params"] = json!(params);
    }
    let (unit, mut secondary) = (bench.score_unit(), IndexMap::new());
    fields["primaryMetric"] = metric(&score, &unit, forks.iter().map(|fork| fork.measurement.as_slice()).collect());
    if bench.mode == Mode::Sample {
        // JMH has a histogram for each iteration, and we have one for all of a fork's.
        fields["primaryMetric"]["rawDataHistogram"] = forks.iter().map(|fork| json!([fork.samples])).collect();
        for (name, percentile) in SAMPLE_PERCENTILES {
            let value = score.percentiles[percentile];
            secondary.insert(name, metric(&Score::of(vec![value]), &unit, vec![&[value]]));
        }
    }
    for other in measured.secondary() {
        secondary.insert(other.name, metric(&other.score, other.unit, other.forks));
    }
    fields["secondaryMetrics"] = json!(secondary);
    fields
}

fn metric(score: &Score, unit: &str, forks: Vec<&[f64]>) -> Value {
    // JSON has no NaN, so JMH writes it as text.
    let by_error = |figure: &dyn Fn(f64) -> f64| score.error.map_or(json!("NaN"), |error| json!(figure(error)));
    json!({
        "score": score.score,
        "scoreError": by_error(&|error| error),
        "scoreConfidence": [by_error(&|error| score.score - error), by_error(&|error| score.score + error)],
        "scorePercentiles": score.percentiles,
        "scoreUnit": unit,
        "rawData": forks,
    })
}
