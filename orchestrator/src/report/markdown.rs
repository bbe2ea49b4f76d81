//! `summary.md`, for a CI job's page. A test's text appears only as code, where Markdown and HTML mean nothing.
//!
//! The limits keep it under the 1 MiB that GitHub takes for a step's summary.

use std::io::{self, Write};

use super::bench::Figures;
use super::excerpt::Excerpt;
use super::rerun::repro_command;
use super::standing::Standing;
use super::verdicts::Change;
use super::{Group, Report, text, watchlist};
use crate::error::Result;
use crate::files;
use crate::store::{self, Status};
use crate::units::{count, show_instant, show_millis};
use crate::vm::Cell;

const GROUPS_SHOWN: usize = 15;
const BUILDS_SHOWN: usize = 100;
const CASES_SHOWN: usize = 8;
const BENCHMARKS_SHOWN: usize = 100;
const WATCHED_SHOWN: usize = 20;
const LONGEST_LINE: usize = 300;
const OUTPUT_BYTES: u64 = 1500;

pub fn write(report: &Report) -> Result<()> {
    files::replace_file(&report.run.folder.join(store::SUMMARY_FILE), |out| {
        let standing = Standing::of(report);
        head(report, &standing, out)?;
        for change in Change::ALL {
            let is_unknown = change == Change::New && standing.earlier_runs == 0;
            section(report, change, if is_unknown { "Failures" } else { change.title() }, out)?;
        }
        for list in watchlist::of_run(report.run).iter().chain([&watchlist::flaky(report)]) {
            watched(list, out)?;
        }
        benchmarks(report, out)
    })
}

fn watched(list: &watchlist::List, out: &mut dyn Write) -> io::Result<()> {
    for (number, (name, remark)) in list.entries.iter().enumerate() {
        match number {
            0 => writeln!(out, "\n### {} ({})\n", list.title, list.entries.len())?,
            WATCHED_SHOWN => return writeln!(out, "- and more, in results.json"),
            _ => {}
        }
        writeln!(out, "- {}: {}", code(name), code(remark))?;
    }
    Ok(())
}

fn benchmarks(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for (number, figures) in Figures::all(report.run).enumerate() {
        match number {
            0 => writeln!(out, "\n### Benchmarks\n")?,
            BENCHMARKS_SHOWN => return writeln!(out, "- and more, in the HTML report"),
            _ => {}
        }
        writeln!(out, "- {} {} {}", code(&figures.case.name), figures.shown().join(" ").trim_end(), figures.unit)?;
    }
    Ok(())
}

fn head(report: &Report, standing: &Standing, out: &mut dyn Write) -> io::Result<()> {
    let Standing { failures, new_failures, counts, gap, .. } = standing;
    let tests = count(standing.tests, "test");
    match (failures, gap) {
        (1.., _) if standing.earlier_runs > 0 => {
            writeln!(out, "## ❌ {failures} of {tests} failed, {new_failures} new")
        }
        (1.., _) => writeln!(out, "## ❌ {failures} of {tests} failed"),
        (0, Some(_)) => writeln!(out, "## ⚠️ Incomplete"),
        (0, None) if counts.known > 0 => writeln!(out, "## ✅ No failure in {tests} but {} known", counts.known),
        (0, None) => writeln!(out, "## ✅ No failure in {tests}"),
    }?;
    if let Some(gap) = gap {
        writeln!(out, "\n> **Incomplete:** {}", code(gap))?;
    }
    let columns = counts.by_status.iter().map(|(status, &number)| (status.name(), number));
    let columns = columns.chain([("not run", counts.not_run)]);
    let (titles, numbers): (Vec<_>, Vec<_>) = columns
        .filter(|&(title, number)| number > 0 || title == Status::Passed.name())
        .map(|(title, number)| (title, number.to_string()))
        .unzip();
    writeln!(out, "\n| {} |\n|{}\n| {} |", titles.join(" | "), " ---: |".repeat(titles.len()), numbers.join(" | "))?;
    writeln!(
        out,
        "\nStarted {}, and ran for {} in {} with seed {}.",
        show_instant(standing.started_ms),
        show_millis(standing.duration_ms as f64),
        count(standing.cells.len(), "cell"),
        report.run.header.settings.seed
    )?;
    writeln!(out)?;
    Cell::builds(&report.run.header.cells)
        .iter()
        .take(BUILDS_SHOWN)
        .try_for_each(|build| writeln!(out, "- {}", code(build)))
}

fn section(report: &Report, change: Change, title: &str, out: &mut dyn Write) -> io::Result<()> {
    let groups = report.groups(change);
    if groups.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n### {title} ({})", report.cases_with(change).count())?;
    groups.iter().take(GROUPS_SHOWN).try_for_each(|each| group(report, change, each, out))?;
    match groups.len().saturating_sub(GROUPS_SHOWN) {
        0 => Ok(()),
        more => writeln!(out, "\nThe HTML report has {}.", count(more, "more signature")),
    }
}

fn group(report: &Report, change: Change, group: &Group, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n#### {}\n", code(group.signature))?;
    for result in group.cases.iter().take(CASES_SHOWN).map(|&place| report.case(place)) {
        let reason = result.reason.as_deref().map(|reason| format!(": {}", code(reason)));
        writeln!(out, "- {} {}{}", code(&result.case.name), result.status.name(), reason.unwrap_or_default())?;
        if let Some(known) = result.known()
            && result.fails_run()
        {
            writeln!(out, "  - {}", code(&known.to_string()))?;
        }
    }
    if group.cases.len() > CASES_SHOWN {
        writeln!(out, "- and {} more", group.cases.len() - CASES_SHOWN)?;
    }
    let (folder, first) = (&report.run.folder, report.case(group.cases[0]));
    let Some(attempt) = first.telling_attempt() else { return Ok(()) };
    if change == Change::Fixed {
        return Ok(());
    }
    writeln!(out, "\n{}", fenced("sh", &text::line(&repro_command(folder, &first.case.name))))?;
    for (stream, log) in [("stdout", &attempt.stdout), ("stderr", &attempt.stderr)] {
        let Excerpt { text, .. } = Excerpt::read(folder, log, OUTPUT_BYTES).unwrap_or_default();
        if change == Change::New && !text.trim().is_empty() {
            writeln!(
                out,
                "\n<details><summary>{stream}</summary>\n\n{}\n\n</details>",
                fenced("text", text.trim_end())
            )?;
        }
    }
    Ok(())
}

/// Code ends only at as many backticks as began it. A space on each side is dropped by the reader.
fn code(text: &str) -> String {
    let text = text::headline(&text::line(text), LONGEST_LINE);
    let ticks = "`".repeat(most_backticks(&text) + 1);
    let space = if ticks.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{ticks}{space}{text}{space}{ticks}")
}

fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(most_backticks(text).max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}

fn most_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_end_the_code_that_holds_it() {
        assert_eq!([code("<b>a|b"), code("`x``"), code("a\n# b")], ["`<b>a|b`", "``` `x`` ```", "`a␊# b`"]);
        assert_eq!(fenced("text", "```\n# b"), "````text\n```\n# b\n````");
    }
}
