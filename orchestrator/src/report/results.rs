//! `results.json`: each case's verdict, with the facts of the attempt that explains it, and all its attempts.

use std::io::{BufWriter, Write};

use indexmap::IndexMap;
use serde::Serialize;

use super::Report;
use super::bench::Figures;
use super::finding::Diagnosis;
use super::flakiness::Flakiness;
use crate::error::Result;
use crate::files;
use crate::plan::Shard;
use crate::store::{self, Attempt, CaseResult, Counts, FailureRate, LaunchMode, Recording, Run, Status};
use crate::units;
use crate::vm::Cell;

#[derive(Serialize)]
struct Results<'a> {
    format: u32,
    complete: bool,
    id: &'a str,
    started: String,
    duration_ms: u64,
    seed: i64,
    shard: Option<Shard>,
    missing_shards: Vec<Shard>,
    cells: &'a [Cell],
    counts: Counts,
    flaky_ranking: Vec<Flakiness<'a>>,
    tests: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    id: &'a str,
    vm: &'a str,
    cell: &'a str,
    host: Option<&'a str>,
    failing_host: Option<&'a str>,
    status: Status,
    reason: Option<&'a str>,
    signature: Option<&'a str>,
    known: Option<store::Quarantine<'a>>,
    near_timeout: Option<store::NearTimeout>,
    started: bool,
    finished: bool,
    duration_ms: f64,
    cpu_ms: f64,
    peak_memory_bytes: u64,
    cpus: &'a [usize],
    numa_node: Option<usize>,
    launch: Option<LaunchMode>,
    seed: Option<i64>,
    stdout: Option<&'a str>,
    stderr: Option<&'a str>,
    thread_dump: Option<&'a str>,
    crash_file: Option<&'a str>,
    notes: &'a [String],
    summary: Option<&'a str>,
    tags: &'a [String],
    bugs: &'a [String],
    parameters: &'a IndexMap<String, String>,
    failure_rate: Option<FailureRate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bench: Option<Box<Figures<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recording: Option<&'a Recording>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcomes: Option<Box<crate::store::Outcomes>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    methods: &'a [store::MethodResult],
    #[serde(flatten)]
    diagnosis: Option<Diagnosis<'a>>,
    attempts: &'a [Attempt],
}

pub fn write(report: &Report) -> Result<()> {
    let (run, header) = (report.run, &report.run.header);
    let results = Results {
        format: store::FORMAT,
        complete: run.is_complete(),
        id: &header.id,
        started: units::show_instant(header.started_ms),
        duration_ms: run.duration_ms(),
        seed: header.settings.seed,
        shard: header.settings.selection.shard,
        missing_shards: run.missing_shards(),
        cells: &header.cells,
        counts: run.counts(),
        flaky_ranking: report.flaky_ranking(),
        tests: run.cases.values().map(|result| row(run, result)).collect(),
    };
    files::replace_file(&run.folder.join(store::RESULTS_FILE), |out| {
        // A buffer of a known type spares a virtual call for each token.
        let mut out = BufWriter::with_capacity(64 << 10, out);
        serde_json::to_writer_pretty(&mut out, &results)?;
        writeln!(out).and_then(|()| out.flush())
    })
}

fn row<'a>(run: &'a Run, result: &'a CaseResult) -> Row<'a> {
    let (case, attempt) = (&result.case, result.telling_attempt());
    Row {
        name: &case.name,
        id: &case.test.id,
        vm: &case.cell.vm.name,
        cell: &case.cell.name,
        host: attempt.map(|attempt| attempt.host.as_str()),
        failing_host: result.failing_host(),
        status: result.status,
        reason: result.reason.as_deref(),
        signature: result.signature(),
        known: result.known(),
        near_timeout: result.near_timeout(),
        started: result.started,
        finished: result.finished,
        duration_ms: attempt.map_or(0.0, |attempt| attempt.duration_ms),
        cpu_ms: attempt.map_or(0.0, |attempt| attempt.cpu_ms),
        peak_memory_bytes: attempt.map_or(0, |attempt| attempt.peak_memory_bytes),
        cpus: attempt.map_or(&[], |attempt| &attempt.cpus),
        numa_node: attempt.and_then(|attempt| attempt.numa_node),
        launch: attempt.map(|attempt| attempt.launch),
        seed: attempt.map(|attempt| attempt.seed),
        stdout: attempt.map(|attempt| attempt.stdout.as_str()),
        stderr: attempt.map(|attempt| attempt.stderr.as_str()),
        thread_dump: attempt.and_then(|attempt| attempt.thread_dump.as_deref()),
        crash_file: attempt.and_then(|attempt| attempt.crash_file.as_deref()),
        notes: attempt.map_or(&[], |attempt| &attempt.notes),
        summary: case.test.summary.as_deref(),
        tags: &case.test.tags,
        bugs: &case.test.bugs,
        parameters: &case.test.parameters,
        failure_rate: result.failure_rate(),
        bench: Figures::of(run, result).map(Box::new),
        recording: attempt.and_then(|attempt| attempt.recording.as_deref()),
        outcomes: result.outcomes().map(Box::new),
        methods: attempt.map_or(&[], |attempt| &attempt.methods),
        diagnosis: Diagnosis::of(result),
        attempts: &result.attempts,
    }
}
