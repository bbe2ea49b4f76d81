//! `details/N.js`: the attempts and the logs of a hundred cases, which the page loads when one of them is opened.

use std::path::Path;

use indexmap::IndexMap;
use serde::Serialize;
use walkdir::WalkDir;

use crate::catalog::Test;
use crate::process::CommandLine;
use crate::report::excerpt::Excerpt;
use crate::report::rerun::rerun_command;
use crate::store::{Attempt, CaseResult, Run, Span, StepResult};

pub const CASES_IN_SCRIPT: usize = 100;

/// The page links to the whole files, so these limits only bound what is stored twice.
const BYTES_OF_FAILURE: u64 = 64 << 10;
const BYTES_OF_PASS: u64 = 8 << 10;
const ATTEMPTS_WITH_LOGS: usize = 10;
const SCRATCH_FILES: usize = 50;

#[derive(Serialize)]
struct Details<'a> {
    bugs: &'a [String],
    requires: Option<&'a str>,
    file: &'a Path,
    failure_rate: Option<String>,
    rerun: Option<String>,
    /// The attempt that explains the verdict.
    telling: Option<usize>,
    attempts: Vec<AttemptDetails<'a>>,
}

#[derive(Serialize)]
struct AttemptDetails<'a> {
    record: &'a Attempt,
    /// As text, since a script's numbers stop being exact at 2^53.
    seed: String,
    /// Of each step.
    commands: Vec<String>,
    logs: Vec<Log<'a>>,
    scratch_files: Vec<String>,
}

#[derive(Serialize)]
struct Log<'a> {
    title: &'static str,
    path: &'a str,
    /// None if it is only linked to.
    excerpt: Option<Excerpt>,
}

pub fn script(run: &Run, number: usize) -> Vec<u8> {
    let here = std::env::current_dir().unwrap_or_default();
    let cases = run.cases.iter().skip(number.saturating_mul(CASES_IN_SCRIPT)).take(CASES_IN_SCRIPT);
    let details: IndexMap<_, _> = cases.map(|(name, result)| (name, Details::of(run, result, &here))).collect();
    let mut script = b"receiveDetails(".to_vec();
    serde_json::to_writer(&mut script, &details).expect("data that came from JSON");
    script.extend(b");\n");
    script
}

impl<'a> Details<'a> {
    fn of(run: &Run, result: &'a CaseResult, here: &Path) -> Details<'a> {
        let Test { bugs, requires, file, .. } = &*result.case.test;
        let file = file.strip_prefix(here).unwrap_or(file);
        let telling = result.telling_attempt();
        let mut failures = 0;
        let attempts = result.attempts.iter().enumerate().map(|(number, attempt)| {
            failures += usize::from(attempt.status.is_failure());
            let rank = if attempt.status.is_failure() { failures } else { number + 1 };
            let quotes_logs = rank <= ATTEMPTS_WITH_LOGS || telling.is_some_and(|it| it.turn == attempt.turn);
            AttemptDetails::of(&run.folder, attempt, quotes_logs)
        });
        Details {
            bugs,
            requires: requires.as_deref(),
            file,
            failure_rate: result.failure_rate().map(|rate| rate.to_string()),
            rerun: rerun_command(result, file, &run.header.settings),
            telling: telling.and_then(|it| result.attempts.iter().position(|attempt| attempt.turn == it.turn)),
            attempts: attempts.collect(),
        }
    }
}

impl<'a> AttemptDetails<'a> {
    fn of(folder: &Path, record: &'a Attempt, quotes_logs: bool) -> AttemptDetails<'a> {
        let limit = if record.status.is_failure() { BYTES_OF_FAILURE } else { BYTES_OF_PASS };
        // Most streams are empty, and the record says so without a look at the file.
        let has_output = |span: fn(&StepResult) -> Span| {
            record.steps.is_empty() || record.steps.iter().any(|step| span(step).length > 0)
        };
        let files = [
            ("Crash file", record.crash_file.as_ref()),
            ("Standard error", has_output(|step| step.stderr).then_some(&record.stderr)),
            ("Standard output", has_output(|step| step.stdout).then_some(&record.stdout)),
            ("Thread dump", record.thread_dump.as_ref()),
        ];
        let logs = files.into_iter().filter_map(|(title, path)| {
            let excerpt = if quotes_logs { Some(Excerpt::read(folder, path?, limit).ok()?) } else { None };
            Some(Log { title, path: path?, excerpt })
        });
        AttemptDetails {
            record,
            seed: record.seed.to_string(),
            commands: record.steps.iter().map(|step| &step.command).map(CommandLine::to_shell).collect(),
            logs: logs.filter(|log| log.excerpt.as_ref().is_none_or(|excerpt| excerpt.bytes > 0)).collect(),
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
