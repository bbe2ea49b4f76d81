//! The end of a run as the terminal shows it: the failures with their output, the slowest tests and the counts.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use console::{StyledObject, style};
use indexmap::{IndexMap, IndexSet};

use super::rerun::repro_command;
use super::text::printable;
use super::{Report, watchlist};
use crate::process::shell_word;
use crate::store::{Attempt, CaseResult, PAGE_FILE, Run, Status, open_inside};
use crate::units::{count, show_bytes, show_millis};
use crate::vm::Cell;

const FAILURES_WITH_OUTPUT: usize = 20;
const SLOWEST: usize = 5;
const LISTED: usize = 20;
const LINES_AT_EACH_END: usize = 20;
const BYTES_AT_EACH_END: u64 = 16 << 10;

pub fn label(status: Status) -> StyledObject<String> {
    let label = style(status.name().to_uppercase()).bold();
    match status {
        Status::Passed => label.green(),
        Status::Flaky | Status::Skipped => label.yellow(),
        _ => label.red(),
    }
}

pub fn print(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let troubled = run.cases.values().filter(|result| result.fails_run() || result.status == Status::Flaky);
    for (number, result) in troubled.enumerate() {
        print_case(run, result, number < FAILURES_WITH_OUTPUT, out)?;
    }
    watchlist::of_run(run).iter().try_for_each(|list| print_watchlist(list, out))?;
    print_notes(run, out)?;
    let is_skipped = |result: &CaseResult| result.status == Status::Skipped && result.was_reached();
    section(run, "Skipped", |result| result.reason.clone().filter(|_| is_skipped(result)), out)?;
    section(run, "Failure rates", |result| result.failure_rate().map(|rate| rate.to_string()), out)?;
    section(run, "Interesting outcomes", |result| result.outcomes()?.interesting(), out)?;
    print_slowest(run, out)?;
    super::bench::print(run, out)?;
    print_counts(run, out)
}

/// What `--fail-on-new` goes by.
pub fn print_new_failures(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let names: Vec<_> = report.new_failures().map(|result| result.case.name.clone()).collect();
    if names.is_empty() {
        return writeln!(out, "\nNo failure is new.");
    }
    print_list(&format!("New failures ({})", names.len()), &names, out)
}

pub fn print_flakiest(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    print_watchlist(&watchlist::flaky(report), out)
}

fn print_watchlist(list: &watchlist::List, out: &mut dyn Write) -> io::Result<()> {
    let lines: Vec<_> = list.entries.iter().map(|(name, remark)| format!("{name}: {remark}")).collect();
    print_list(list.title, &lines, out)
}

pub fn print_case(run: &Run, result: &CaseResult, with_output: bool, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n{} {}", label(result.status), style(printable(&result.case.name)).bold())?;
    for line in result.reason.iter().flat_map(|reason| reason.lines()) {
        writeln!(out, "  {}", printable(line))?;
    }
    if let Some(known) = result.known() {
        writeln!(out, "  {}", style(printable(&known.to_string())).yellow())?;
    }
    let Some(attempt) = result.telling_attempt() else { return Ok(()) };
    if !with_output {
        return Ok(());
    }
    for log in [&attempt.stdout, &attempt.stderr] {
        // A test can delete its own log.
        let lines = excerpt(&run.folder, log).unwrap_or_default();
        if !lines.is_empty() {
            writeln!(out, "  {}", style(format!("--- {}", run.folder.join(log).display())).dim())?;
            lines.iter().try_for_each(|line| writeln!(out, "  {line}"))?;
        }
    }
    for (what, file) in [("thread dump", &attempt.thread_dump), ("crash file", &attempt.crash_file)] {
        if let Some(file) = file {
            writeln!(out, "  {what}: {}", run.folder.join(file).display())?;
        }
    }
    writeln!(
        out,
        "  seed {}; to run it again: {}",
        attempt.seed,
        printable(&repro_command(&run.folder, &result.case.name))
    )
}

/// The first and last lines of a log of any size.
fn excerpt(folder: &Path, log: &str) -> io::Result<Vec<String>> {
    let (mut file, mut bytes) = (open_inside(folder, log)?, Vec::new());
    (&file).take(BYTES_AT_EACH_END).read_to_end(&mut bytes)?;
    let tail_start = file.metadata()?.len().saturating_sub(BYTES_AT_EACH_END);
    if tail_start > BYTES_AT_EACH_END {
        file.seek(SeekFrom::Start(tail_start))?;
        bytes.extend(b"\n...\n");
    }
    file.take(BYTES_AT_EACH_END).read_to_end(&mut bytes)?;
    let mut lines: Vec<String> = String::from_utf8_lossy(&bytes).lines().map(printable).collect();
    if lines.len() > 2 * LINES_AT_EACH_END + 1 {
        lines.splice(LINES_AT_EACH_END..lines.len() - LINES_AT_EACH_END, ["...".to_owned()]);
    }
    Ok(lines)
}

/// A note that many tests share, as those of one cell do, is printed once.
fn print_notes(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let mut results: Vec<_> = run.cases.values().collect();
    results.sort_by_key(|result| result.status == Status::Passed);
    let mut names_by_note = IndexMap::<&str, IndexSet<&str>>::new();
    for result in results {
        for note in result.attempts.iter().flat_map(|attempt| &attempt.notes) {
            names_by_note.entry(note).or_default().insert(&result.case.name);
        }
    }
    let lines = names_by_note.iter().map(|(note, names)| match names.len() - 1 {
        0 => format!("{}: {note}", names[0]),
        more => format!("{} and {more} more: {note}", names[0]),
    });
    print_list("Notes", &lines.collect::<Vec<_>>(), out)
}

fn section(
    run: &Run,
    title: &str,
    remark: impl Fn(&CaseResult) -> Option<String>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut remarks: Vec<_> = run.cases.values().filter_map(|result| Some((result, remark(result)?))).collect();
    remarks.sort_by_key(|(result, _)| result.status == Status::Passed);
    let lines: Vec<_> = remarks.iter().map(|(result, remark)| format!("{}: {remark}", result.case.name)).collect();
    print_list(title, &lines, out)
}

fn print_list(title: &str, lines: &[String], out: &mut dyn Write) -> io::Result<()> {
    if !lines.is_empty() {
        writeln!(out, "\n{}", style(title).bold())?;
    }
    for line in lines.iter().take(LISTED) {
        writeln!(out, "  {}", printable(line))?;
    }
    if lines.len() > LISTED {
        writeln!(out, "  and {} more", lines.len() - LISTED)?;
    }
    Ok(())
}

fn print_slowest(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let ran = run.cases.values().filter_map(CaseResult::telling_attempt).filter(|attempt| !attempt.steps.is_empty());
    let mut attempts: Vec<&Attempt> = ran.collect();
    attempts.sort_by(|a, b| b.duration_ms.total_cmp(&a.duration_ms));
    if !attempts.is_empty() {
        writeln!(out, "\n{}", style(format!("{:<9}{:>5}{:>12}{:>12}", "Slowest", "wall", "CPU", "memory")).bold())?;
    }
    attempts.iter().take(SLOWEST).try_for_each(|attempt| {
        let [wall, cpu] = [attempt.duration_ms, attempt.cpu_ms].map(show_millis);
        let (memory, name) = (show_bytes(attempt.peak_memory_bytes), printable(&attempt.turn.case));
        writeln!(out, "{wall:>14}{cpu:>12}{memory:>12}  {name}")
    })
}

fn print_counts(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let counts = run.counts();
    let shown = counts.by_status.iter().filter(|&(&status, &number)| number > 0 || status == Status::Passed);
    let mut parts: Vec<_> = shown.map(|(status, number)| format!("{number} {}", status.name())).collect();
    parts.extend((counts.not_run > 0).then(|| format!("{} not run", counts.not_run)));
    let (tests, time) = (count(run.cases.len(), "test"), show_millis(run.duration_ms() as f64));
    let known = if counts.known > 0 { format!(" ({})", count(counts.known, "known failure")) } else { String::new() };
    let line = style(format!("{tests} in {time}: {}{known}", parts.join(", "))).bold();
    let gap = run.gap();
    let line = match gap {
        _ if run.has_failures() => line.red(),
        Some(_) => line.yellow(),
        None => line.green(),
    };
    writeln!(out, "\n{line}")?;
    if let Some(gap) = gap {
        write!(out, "Incomplete: {gap}.")?;
        if !run.is_complete() {
            let folder = shell_word(&run.folder.to_string_lossy());
            let command = if run.search().is_some() { "hunt" } else { "run" };
            write!(out, " To go on: stressctl {command} --resume --out {folder}")?;
        }
        writeln!(out)?;
    }
    for build in Cell::builds(&run.header.cells) {
        writeln!(out, "Build:   {}", printable(&build))?;
    }
    writeln!(out, "Results: {}", run.folder.display())?;
    writeln!(out, "Report:  {}", run.folder.join(PAGE_FILE).display())
}
