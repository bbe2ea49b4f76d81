//! Judges a step by how its process ended, what the wrapper reported, and what the catalog expects.

use std::time::Duration;

use nix::sys::signal::Signal;

use super::command::STATUS_FILE;
use super::verdict::{Verdict, not_compiled, not_started, read_from};
use super::{crash, status_line};
use crate::catalog::{Action, Expect, Step};
use crate::slot::protocol::{End, Launch, Outcome};
use crate::store::Status;
use crate::units::{self, show_bytes, show_millis};

/// Frames in these packages are where a failure was noticed, not where it came from.
const INFRASTRUCTURE: [&str; 5] = ["java.", "javax.", "jdk.", "sun.", "stressctl."];

/// `limit` is the timeout that applied.
pub fn judge(step: &Step, launch: &Launch, outcome: &Outcome, limit: Duration) -> Verdict {
    let verdict = match &outcome.end {
        End::NotStarted(cause) => {
            Verdict::new(Status::Error, format!("cannot start {}: {cause}", launch.command.program.display()))
        }
        End::TimedOut => {
            let reason = format!("timed out after {}", show_millis(units::millis(limit)));
            Verdict::new(Status::Timeout, reason).signed(format!("timeout in {}", step.action.title()))
        }
        End::OverMemory => {
            let [limit, peak] = [launch.memory_limit.unwrap_or(0), outcome.peak_memory].map(show_bytes);
            Verdict::new(Status::Crashed, format!("exceeded its memory of {limit}, with {peak}"))
                .signed("exceeded its memory")
        }
        End::SlotKilled => Verdict::new(Status::Crashed, "its parent process was killed".into()),
        End::Signalled(signal) if step.expect.exit == Some(128 + signal) => by_output(outcome),
        End::Signalled(signal) => {
            let name = Signal::try_from(*signal).map_or_else(|_| format!("signal {signal}"), |known| known.to_string());
            Verdict::new(Status::Crashed, format!("killed by {name}"))
        }
        End::Exited(code) if let Some(action) = step.action.jtreg() => {
            status_line::judge(action, step, launch, outcome, *code)
        }
        End::Exited(code) if step.action.runs_a_class() => by_report(step, launch, outcome, *code),
        End::Exited(code) if step.expect.exit.unwrap_or(0) == *code => by_output(outcome),
        End::Exited(_) if step.expect.exit.is_none() && matches!(step.action, Action::Compile(_)) => {
            not_compiled(&read_from(&launch.stderr, outcome.stderr.span.offset))
        }
        End::Exited(code) => {
            let verdict = wrong_exit(*code, &step.expect);
            verdict.signed(format!("exit status {code} in {}", step.action.title()))
        }
    };
    if verdict.status.is_failure() { with_crash_file(verdict, launch, outcome) } else { verdict }
}

fn by_report(step: &Step, launch: &Launch, outcome: &Outcome, code: i32) -> Verdict {
    let text = read_from(&launch.directory.join(STATUS_FILE), 0);
    let (report, expect) = (Report::parse(&text), &step.expect);
    let is_expected = expect.exit == Some(code);
    // A test of the launcher's own errors has to say which one it wants, or a misspelt flag would pass it.
    let expects_refusal = is_expected && expect.stdout.len() + expect.stderr.len() > 0;
    match report.word {
        "" if expects_refusal => by_output(outcome),
        "" => not_started(launch, outcome, code),
        "error" => Verdict::new(Status::Error, format!("cannot run {}: {}", step.action.title(), report.thrown())),
        "skipped" if code != 0 && !is_expected => wrong_exit(code, expect),
        "skipped" => Verdict { status: Status::Skipped, reason: Some(report.message.to_owned()), ..Verdict::PASSED },
        // As under plain `java`, an exception is exit status 1.
        "failed" if is_expected && code == 1 => by_output(outcome),
        "failed" => Verdict::new(Status::Failed, report.thrown()).signed(report.signature()),
        "passed" if expect.exit.unwrap_or(0) == code => by_output(outcome),
        _ if is_expected => by_output(outcome),
        "started" if expect.exit.is_none() => {
            let reason =
                format!("exited with status {code} before main returned; if it should, say so in `expect.exit`");
            Verdict::new(Status::Failed, reason).signed(format!("exit status {code} in {}", step.action.title()))
        }
        _ => wrong_exit(code, expect),
    }
}

fn wrong_exit(code: i32, expect: &Expect) -> Verdict {
    Verdict::new(Status::Failed, format!("exit status {code}, expected {}", expect.exit.unwrap_or(0)))
}

fn by_output(outcome: &Outcome) -> Verdict {
    let streams = [("stdout", &outcome.stdout), ("stderr", &outcome.stderr)];
    let miss = streams.into_iter().find_map(|(name, output)| Some((name, output.unmatched.first()?)));
    miss.map_or(Verdict::PASSED, |(name, pattern)| {
        Verdict::new(Status::Failed, format!("{name} does not match `{pattern}`"))
    })
}

/// A VM that has written a crash file has crashed, whether it then aborted, exited or hung.
fn with_crash_file(verdict: Verdict, launch: &Launch, outcome: &Outcome) -> Verdict {
    let Some(file) = crash::find(&launch.directory, outcome.pid, !launch.is_vm) else { return verdict };
    let site = crash::signature(&read_from(&file, 0));
    let how = verdict.reason.filter(|_| verdict.status == Status::Crashed).map(|how| format!(" ({how})"));
    let reason = format!("fatal error in the VM: {site}{}", how.unwrap_or_default());
    Verdict { crash_file: Some(file), ..Verdict::new(Status::Crashed, reason).signed(site) }
}

/// The last thing that `MainWrapper` wrote; that class describes the format.
#[derive(Default)]
struct Report<'a> {
    word: &'a str,
    exception: &'a str,
    message: &'a str,
    frames: Vec<&'a str>,
}

impl<'a> Report<'a> {
    fn parse(text: &'a str) -> Self {
        let mut report = Report::default();
        for line in text.lines() {
            match line.split_once(' ') {
                None => report = Report { word: line, ..Report::default() },
                Some(("exception", name)) => report.exception = name,
                Some(("message", message)) => report.message = message,
                Some(("frame", frame)) => report.frames.push(frame),
                Some(_) => {}
            }
        }
        report
    }

    fn thrown(&self) -> String {
        match (self.exception, self.message) {
            ("", _) => "a thread threw an exception".to_owned(),
            (exception, "") => exception.to_owned(),
            (exception, message) => format!("{exception}: {message}"),
        }
    }

    /// Without the message, which tends to hold values that differ from one failure to the next.
    fn signature(&self) -> String {
        let own = self.frames.iter().find(|frame| !INFRASTRUCTURE.iter().any(|package| frame.starts_with(package)));
        own.or(self.frames.first()).map_or_else(|| self.thrown(), |frame| format!("{} at {frame}", self.exception))
    }
}
