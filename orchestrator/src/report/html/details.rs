//! `details/N.js`: the attempts and the logs of a hundred cases, which the page loads when one of them is opened.
//! A page that is served asks for one case at a time.

use std::path::Path;

use indexmap::IndexMap;
use serde::Serialize;
use walkdir::WalkDir;

use crate::catalog::Test;
use crate::process::CommandLine;
use crate::report::excerpt::Excerpt;
use crate::report::finding::Diagnosis;
use crate::report::rerun::rerun_command;
use crate::store::{Attempt, CaseResult, Outcomes, Run, Span, StepResult, Turn, attempt_folder};

pub const CASES_IN_SCRIPT: usize = 100;

/// The page links to the whole files, so these limits only bound what is stored twice.
const BYTES_OF_FAILURE: u64 = 64 << 10;
const BYTES_OF_PASS: u64 = 8 << 10;
const ATTEMPTS_WITH_LOGS: usize = 10;
const SCRATCH_FILES: usize = 50;

const STDERR: &str = "Standard error";
const STDOUT: &str = "Standard output";

#[derive(Serialize)]
pub struct Details<'a> {
    bugs: &'a [String],
    requires: Option<&'a str>,
    file: &'a Path,
    failure_rate: Option<String>,
    rerun: Option<String>,
    outcomes: Option<Outcomes>,
    diagnosis: Option<Diagnosis<'a>>,
    /// The attempt that explains the verdict.
    telling: Option<usize>,
    attempts: Vec<AttemptDetails<'a>>,
    /// Attempts that have begun and have no result: they are running, or were when the runner was killed.
    unfinished: Vec<Unfinished<'a>>,
}

#[derive(Serialize)]
struct Unfinished<'a> {
    #[serde(flatten)]
    turn: &'a Turn,
    started_ms: u64,
    logs: Vec<Log>,
}

#[derive(Serialize)]
struct AttemptDetails<'a> {
    record: &'a Attempt,
    /// As text, since a script's numbers stop being exact at 2^53.
    seed: String,
    /// Of each step.
    commands: Vec<String>,
    logs: Vec<Log>,
    scratch_files: Vec<String>,
}

#[derive(Serialize)]
struct Log {
    title: &'static str,
    path: String,
    /// None if it is only linked to.
    excerpt: Option<Excerpt>,
}

pub fn script(run: &Run, number: usize) -> Vec<u8> {
    script_of(run, run.cases.values().skip(number * CASES_IN_SCRIPT).take(CASES_IN_SCRIPT))
}

/// The run's id comes first, since the folder may hold another run by the time that a page loads this.
pub fn script_of<'a>(run: &'a Run, cases: impl IntoIterator<Item = &'a CaseResult>) -> Vec<u8> {
    let here = std::env::current_dir().unwrap_or_default();
    let each = cases.into_iter().map(|result| (&result.case.name, Details::of(run, result, &here, BYTES_OF_PASS)));
    let details: IndexMap<_, _> = each.collect();
    let mut script = b"receiveDetails(".to_vec();
    serde_json::to_writer(&mut script, &(&run.header.id, details)).expect("data that came from JSON");
    script.extend(b");\n");
    script
}

impl<'a> Details<'a> {
    /// Nothing is stored, so a pass is quoted at the length that it was while it ran.
    pub fn served(run: &'a Run, result: &'a CaseResult) -> Details<'a> {
        Details::of(run, result, &std::env::current_dir().unwrap_or_default(), BYTES_OF_FAILURE)
    }

    fn of(run: &'a Run, result: &'a CaseResult, here: &Path, bytes_of_pass: u64) -> Details<'a> {
        let Test { bugs, requires, file, .. } = &*result.case.test;
        let file = file.strip_prefix(here).unwrap_or(file);
        let telling = result.telling_attempt();
        let mut failures = 0;
        let attempts = result.attempts.iter().enumerate().map(|(number, attempt)| {
            failures += usize::from(attempt.status.is_failure());
            let rank = if attempt.status.is_failure() { failures } else { number + 1 };
            let quotes_logs = rank <= ATTEMPTS_WITH_LOGS || telling.is_some_and(|it| it.turn == attempt.turn);
            let limit = if attempt.status.is_failure() { BYTES_OF_FAILURE } else { bytes_of_pass };
            AttemptDetails::of(&run.folder, attempt, quotes_logs.then_some(limit))
        });
        let unfinished = run.running.iter().filter(|(turn, _)| turn.case == result.case.name);
        Details {
            bugs,
            requires: requires.as_deref(),
            file,
            failure_rate: result.failure_rate().map(|rate| rate.to_string()),
            rerun: rerun_command(result, file, &run.header.settings),
            outcomes: result.outcomes(),
            diagnosis: Diagnosis::of(result),
            telling: telling.and_then(|it| result.attempts.iter().position(|attempt| attempt.turn == it.turn)),
            attempts: attempts.collect(),
            unfinished: unfinished.map(|(turn, &start)| Unfinished::of(&run.folder, turn, start)).collect(),
        }
    }
}

impl<'a> Unfinished<'a> {
    fn of(folder: &Path, turn: &'a Turn, started_ms: u64) -> Unfinished<'a> {
        let logs = [(STDERR, "stderr.log"), (STDOUT, "stdout.log")].into_iter().filter_map(|(title, file)| {
            Log::read(folder, title, &format!("{}/{file}", attempt_folder(turn)), Some(BYTES_OF_FAILURE))
        });
        Unfinished { turn, started_ms, logs: logs.collect() }
    }
}

impl Log {
    /// Without a limit it is only linked to. None if it is to be quoted, and is empty or missing.
    fn read(folder: &Path, title: &'static str, path: &str, limit: Option<u64>) -> Option<Log> {
        let excerpt = match limit {
            Some(limit) => Some(Excerpt::read(folder, path, limit).ok().filter(|excerpt| excerpt.bytes > 0)?),
            None => None,
        };
        Some(Log { title, path: path.to_owned(), excerpt })
    }
}

impl<'a> AttemptDetails<'a> {
    fn of(folder: &Path, record: &'a Attempt, limit: Option<u64>) -> AttemptDetails<'a> {
        // Most streams are empty, and the record says so without a look at the file.
        let has_output = |span: fn(&StepResult) -> Span| {
            record.steps.is_empty() || record.steps.iter().any(|step| span(step).length > 0)
        };
        let files = [
            ("Crash file", record.crash_file.as_ref()),
            (STDERR, has_output(|step| step.stderr).then_some(&record.stderr)),
            (STDOUT, has_output(|step| step.stdout).then_some(&record.stdout)),
            ("Thread dump", record.thread_dump.as_ref()),
        ];
        let logs = files.into_iter().filter_map(|(title, path)| Log::read(folder, title, path?, limit));
        AttemptDetails {
            record,
            seed: record.seed.to_string(),
            commands: record.steps.iter().map(|step| &step.command).map(CommandLine::to_shell).collect(),
            logs: logs.collect(),
            scratch_files: record.scratch.iter().flat_map(|scratch| scratch_files(folder, scratch)).collect(),
        }
    }
}

fn scratch_files(folder: &Path, scratch: &str) -> Vec<String> {
    let entries = WalkDir::new(folder.join(scratch)).follow_root_links(false).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file()).take(SCRATCH_FILES);
    let paths = files.filter_map(|file| Some(file.path().strip_prefix(folder).ok()?.to_str()?.to_owned()));
    paths.filter(|path| crate::store::open_inside(folder, path).is_ok()).collect()
}
