//! `junit.xml`, within `junit-10.xsd`, the schema of Jenkins' xUnit plugin. It has a suite for each cell.
//!
//! The schema allows no attribute that it does not name, and Surefire's elements for reruns.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use quick_xml::events::{BytesDecl, BytesText, Event};

use super::excerpt::Excerpt;
use super::rerun::repro_command;
use super::{Report, text, watchlist};
use crate::error::Result;
use crate::files;
use crate::store::{self, Attempt, CaseResult, MethodResult, Run, Status};
use crate::units;
use crate::vm::Cell;

const OUTPUT_BYTES: u64 = 16 << 10;
const RERUNS_SHOWN: usize = 20;
const LONGEST_MESSAGE: usize = 500;

type Xml<'a> = quick_xml::Writer<&'a mut dyn Write>;

pub fn write(report: &Report) -> Result<()> {
    let run = report.run;
    let mut by_cell = HashMap::<&str, Vec<&CaseResult>>::new();
    run.cases.values().for_each(|result| by_cell.entry(&result.case.cell.name).or_default().push(result));
    // No test stands for a shard that is missing, so without this the reader would show green.
    let loss = if !run.header.parts.is_empty() && run.has_lost_results() { run.gap() } else { None };
    let watched = Vec::from_iter(watchlist::of_run(run).into_iter().chain([watchlist::flaky(report)]));
    let mut tally = Tally::of(run.cases.values());
    tally.tests += usize::from(loss.is_some());
    tally.errors += usize::from(loss.is_some());

    files::replace_file(&run.folder.join(store::JUNIT_FILE), |out| {
        let mut xml = Xml::new_with_indent(out, ' ', 2);
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        element(&mut xml, "testsuites", &tally.attributes("stressctl")).write_inner_content(|xml| {
            for cell in &run.header.cells {
                by_cell.get(cell.name.as_str()).map_or(Ok(()), |results| suite(xml, run, cell, results, &watched))?;
            }
            loss.as_deref().map_or(Ok(()), |gap| lost_results(xml, gap))
        })?;
        writeln!(xml.get_mut())
    })
}

#[derive(Default)]
struct Tally {
    tests: usize,
    failures: usize,
    errors: usize,
    skipped: usize,
    millis: f64,
}

impl Tally {
    fn of<'a>(results: impl Iterator<Item = &'a CaseResult>) -> Tally {
        let mut tally = Tally::default();
        for result in results {
            tally.count(if result.is_quarantined() { Status::Skipped } else { result.status });
            for method in methods(result) {
                tally.count(method.status);
            }
            tally.millis += millis(result);
        }
        tally
    }

    fn count(&mut self, status: Status) {
        self.tests += 1;
        self.failures += usize::from(status == Status::Failed);
        self.errors += usize::from(status.is_failure() && status != Status::Failed);
        self.skipped += usize::from(status == Status::Skipped);
    }

    /// Those that the root and a suite have in common.
    fn attributes(&self, name: &str) -> Vec<(&'static str, String)> {
        let counts = [("tests", self.tests), ("failures", self.failures), ("errors", self.errors)];
        let counts = counts.map(|(key, count)| (key, count.to_string()));
        [("name", name.to_owned())].into_iter().chain(counts).chain([("time", seconds(self.millis))]).collect()
    }
}

fn suite(
    xml: &mut Xml,
    run: &Run,
    cell: &Cell,
    results: &[&CaseResult],
    watched: &[watchlist::List],
) -> io::Result<()> {
    let tally = Tally::of(results.iter().copied());
    let mut attributes = tally.attributes(&cell.name);
    attributes.push(("skipped", tally.skipped.to_string()));
    attributes.push(("timestamp", units::show_instant(run.header.started_ms)));
    let properties = [
        ("vm", cell.vm.launcher.to_string_lossy().into_owned()),
        ("java.version", cell.vm.jdk.version.clone()),
        ("java.runtime.version", cell.vm.jdk.build.clone()),
        ("java.vendor", cell.vm.jdk.vendor.clone()),
        ("jdk.debug", cell.vm.jdk.debug.clone()),
        ("flags", cell.flags.join(" ")),
        ("seed", run.header.settings.seed.to_string()),
    ];
    element(xml, "testsuite", &attributes).write_inner_content(|xml| {
        xml.create_element("properties").write_inner_content(|xml| {
            properties.into_iter().try_for_each(|(name, value)| {
                element(xml, "property", &[("name", name.to_owned()), ("value", value)]).write_empty().map(drop)
            })
        })?;
        for result in results {
            case(xml, &run.folder, result)?;
            methods(result).iter().try_for_each(|method| method_case(xml, result, method))?;
        }
        remarks(xml, run, cell, watched)
    })?;
    Ok(())
}

/// The schema has no place for them but the suite's output.
fn remarks(xml: &mut Xml, run: &Run, cell: &Cell, watched: &[watchlist::List]) -> io::Result<()> {
    let mut lines = String::new();
    for list in watched {
        for (name, remark) in list.entries.iter().filter(|(name, _)| run.cases[*name].case.cell.name == cell.name) {
            lines += &format!("{}: {name}: {remark}\n", list.title);
        }
    }
    if !lines.is_empty() {
        xml.create_element("system-out").write_text_content(BytesText::new(&text::block(&lines)))?;
    }
    Ok(())
}

/// Readers make packages of the dots in a class name.
fn class_name(result: &CaseResult) -> String {
    let path = result.case.test.name.split('[').next().unwrap_or_default();
    path.rsplit_once('/').map_or(path, |(catalog, _)| catalog).replace('/', ".")
}

/// A flaky test counts as a pass, so its methods are those of the attempt that passed.
fn methods(result: &CaseResult) -> &[MethodResult] {
    let attempt = match result.status {
        Status::Flaky => result.attempts.iter().find(|attempt| attempt.status == Status::Passed),
        _ => result.telling_attempt(),
    };
    // Under `/fail` a test passes because a method fails, which must not turn a reader red.
    let is_expected = |methods: &[MethodResult]| {
        !result.status.is_failure() && methods.iter().any(|method| method.status.is_failure())
    };
    match attempt {
        Some(attempt) if !is_expected(&attempt.methods) => &attempt.methods,
        _ => &[],
    }
}

fn method_case(xml: &mut Xml, result: &CaseResult, method: &MethodResult) -> io::Result<()> {
    let name = format!("{}?{}@{}", result.case.test.name, method.name, result.case.cell.name);
    let class = format!("{}.{}", class_name(result), method.class.rsplit('.').next().unwrap_or_default());
    let case = element(xml, "testcase", &[("name", name), ("classname", class), ("time", seconds(method.duration_ms))]);
    let message = ("message", text::headline(method.reason.as_deref().unwrap_or_default(), LONGEST_MESSAGE));
    let kind = ("type", method.status.name().to_owned());
    let (tag, attributes) = match method.status {
        Status::Passed | Status::Flaky => return case.write_empty().map(drop),
        Status::Skipped => ("skipped", vec![message]),
        Status::Failed => ("failure", vec![kind, message]),
        Status::Timeout | Status::Crashed | Status::Error => ("error", vec![kind, message]),
    };
    case.write_inner_content(|xml| element(xml, tag, &attributes).write_empty().map(drop)).map(drop)
}

fn case(xml: &mut Xml, folder: &Path, result: &CaseResult) -> io::Result<()> {
    let (name, class) = (&result.case.name, class_name(result));
    let case =
        element(xml, "testcase", &[("name", name.clone()), ("classname", class), ("time", seconds(millis(result)))]);
    if result.status == Status::Passed {
        return case.write_empty().map(drop);
    }
    case.write_inner_content(|xml| {
        let Some(telling) = result.telling_attempt().filter(|_| result.status != Status::Skipped) else {
            let reason = text::headline(result.reason.as_deref().unwrap_or_default(), LONGEST_MESSAGE);
            return element(xml, "skipped", &[("message", reason)]).write_empty().map(drop);
        };
        let known = result.known().map(|known| format!("{known}: ")).unwrap_or_default();
        // The format has no expected failure, and any failure turns a reader red.
        if result.is_quarantined() {
            let message =
                text::headline(&format!("{known}{}", result.reason.as_deref().unwrap_or_default()), LONGEST_MESSAGE);
            element(xml, "skipped", &[("message", message)]).write_empty()?;
            return output(xml, folder, telling);
        }
        let is_flaky = result.status == Status::Flaky;
        if !is_flaky {
            let (reason, signature) = (result.reason.clone(), result.signature().map(str::to_owned));
            let of_bound =
                result.exceeds_bound.then(|| Attempt { status: result.status, reason, signature, ..telling.clone() });
            let telling = of_bound.as_ref().unwrap_or(telling);
            let story = format!("{known}{}\nTo run it again: {}", story(telling), repro_command(folder, name));
            let tag = if telling.status == Status::Failed { "failure" } else { "error" };
            element(xml, tag, &problem(telling)).write_text_content(BytesText::new(&text::block(&story)))?;
        }
        let is_rerun = |attempt: &&Attempt| attempt.status.is_failure() && (is_flaky || attempt.turn != telling.turn);
        let mut reruns = result.attempts.iter().filter(is_rerun).take(RERUNS_SHOWN);
        reruns.try_for_each(|attempt| rerun(xml, folder, attempt, is_flaky))?;
        if is_flaky { Ok(()) } else { output(xml, folder, telling) }
    })?;
    Ok(())
}

fn rerun(xml: &mut Xml, folder: &Path, attempt: &Attempt, is_flaky: bool) -> io::Result<()> {
    let tag = match (is_flaky, attempt.status == Status::Failed) {
        (true, true) => "flakyFailure",
        (true, false) => "flakyError",
        (false, true) => "rerunFailure",
        (false, false) => "rerunError",
    };
    element(xml, tag, &problem(attempt)).write_inner_content(|xml| {
        xml.create_element("stackTrace").write_text_content(BytesText::new(&text::block(&story(attempt))))?;
        output(xml, folder, attempt)
    })?;
    Ok(())
}

fn problem(attempt: &Attempt) -> [(&'static str, String); 2] {
    let message = text::headline(attempt.reason.as_deref().unwrap_or_default(), LONGEST_MESSAGE);
    [("type", attempt.status.name().to_owned()), ("message", message)]
}

fn story(attempt: &Attempt) -> String {
    let [reason, signature] = [&attempt.reason, &attempt.signature].map(|text| text.as_deref().unwrap_or_default());
    format!(
        "{reason}\nSignature: {signature}\nRound {}, seed {}, on {}",
        attempt.turn.round, attempt.seed, attempt.host
    )
}

fn output(xml: &mut Xml, folder: &Path, attempt: &Attempt) -> io::Result<()> {
    for (tag, log) in [("system-out", &attempt.stdout), ("system-err", &attempt.stderr)] {
        let Excerpt { text, .. } = Excerpt::read(folder, log, OUTPUT_BYTES).unwrap_or_default();
        if !text.is_empty() {
            xml.create_element(tag).write_text_content(BytesText::new(&text))?;
        }
    }
    Ok(())
}

fn lost_results(xml: &mut Xml, gap: &str) -> io::Result<()> {
    let tally = Tally { tests: 1, errors: 1, ..Tally::default() };
    element(xml, "testsuite", &tally.attributes("stressctl")).write_inner_content(|xml| {
        let attributes = [("name", "every shard has reported".to_owned()), ("classname", "stressctl".to_owned())];
        let case = element(xml, "testcase", &attributes).write_inner_content(|xml| {
            let problem = [("type", "incomplete".to_owned()), ("message", gap.to_owned())];
            element(xml, "error", &problem).write_empty().map(drop)
        });
        case.map(drop)
    })?;
    Ok(())
}

fn element<'a, 'b>(
    xml: &'a mut Xml<'b>,
    tag: &'static str,
    attributes: &[(&str, String)],
) -> quick_xml::ElementWriter<'a, &'b mut dyn Write> {
    let start = xml.create_element(tag);
    attributes.iter().fold(start, |element, (key, value)| element.with_attribute((*key, &*text::line(value))))
}

fn millis(result: &CaseResult) -> f64 {
    result.attempts.iter().fold(0.0, |sum, attempt| sum + attempt.duration_ms)
}

fn seconds(millis: f64) -> String {
    format!("{:.3}", millis / 1000.0)
}
