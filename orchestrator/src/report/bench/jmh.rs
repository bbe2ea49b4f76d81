//! `jmh.json`: the scores as JMH writes them with `-rf json`, for the viewers that read those.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::catalog::Action;
use crate::error::Result;
use crate::files;
use crate::store::{self, Measured, Run};

/// The release of JMH whose fields these are.
const FORMAT_OF: &str = "1.37";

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
    // JSON has no NaN, so JMH writes it as text.
    let by_error = |figure: &dyn Fn(f64) -> f64| score.error.map_or(json!("NaN"), |error| json!(figure(error)));
    let time =
        |millis: u64| if millis.is_multiple_of(1000) { format!("{} s", millis / 1000) } else { format!("{millis} ms") };
    let mut fields = json!({
        "jmhVersion": FORMAT_OF,
        "benchmark": name(measured),
        "mode": bench.mode,
        "threads": bench.threads,
        "forks": forks.len(),
        "jvm": cell.vm.launcher,
        "jvmArgs": Vec::from_iter(cell.flags.iter().chain(test.steps.iter().flat_map(|step| &step.flags))),
        "jdkVersion": cell.vm.jdk.version,
        "vmName": forks[0].vm_name,
        "vmVersion": forks[0].vm_version,
        "warmupIterations": bench.warmup.iterations,
        "warmupTime": time(bench.warmup.time_ms),
        "warmupBatchSize": 1,
        "measurementIterations": bench.measurement.iterations,
        "measurementTime": time(bench.measurement.time_ms),
        "measurementBatchSize": 1,
    });
    if !params.is_empty() {
        fields["params"] = json!(params);
    }
    fields["primaryMetric"] = json!({
        "score": score.score,
        "scoreError": by_error(&|error| error),
        "scoreConfidence": [by_error(&|error| score.score - error), by_error(&|error| score.score + error)],
        "scorePercentiles": score.percentiles,
        "scoreUnit": bench.score_unit(),
        "rawData": Vec::from_iter(forks.iter().map(|fork| &fork.measurement)),
    });
    fields["secondaryMetrics"] = json!({});
    fields
}
