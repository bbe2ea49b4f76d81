//! Judges a jtreg action whose process has exited, by jtreg's protocol of exit statuses and status lines.

use std::path::Path;

use super::verdict::{MOST_READ, Verdict, last_words, not_compiled, not_started, read_from};
use crate::catalog::Step;
use crate::catalog::jtreg::{Action, EXIT_ERROR, EXIT_FAILED, EXIT_PASSED, Work};
use crate::slot::protocol::{Launch, Outcome};
use crate::store::{Span, Status};

const COMPILE_ERROR: i32 = 1;

/// The cause of a pass after which the wrapper lets the VM end with status 0.
const RETURNED: &str = "Returned.";

/// What launchers say when they give up before `main`.
const REFUSALS: [&str; 4] = [
    "Could not create the Java Virtual Machine",
    "Error occurred during initialization",
    "Could not find or load main class",
    "Unrecognized VM option",
];

pub fn judge(action: &Action, step: &Step, launch: &Launch, outcome: &Outcome, code: i32) -> Verdict {
    let must_fail = step.expect.exit.is_some_and(|expected| expected != EXIT_PASSED);
    let unexpected_pass = || Verdict::new(Status::Failed, "it passed, but has `/fail`".to_owned());
    let by_code =
        |reason| Verdict::new(Status::Failed, reason).signed(format!("exit status {code} in {}", action.title()));
    match &action.work {
        Work::Run(_) => match (code, Line::last_in(&tail(&launch.stderr, &outcome.stderr.span))) {
            (0, Some(Line { exit: EXIT_PASSED, cause: RETURNED, .. })) if must_fail => unexpected_pass(),
            (0, Some(Line { exit: EXIT_PASSED, cause: RETURNED, .. })) => Verdict::PASSED,
            (_, Some(line)) if line.exit != code => {
                Verdict::new(Status::Error, format!("exit status {code}, after a verdict that calls for {}", line.exit))
            }
            (EXIT_PASSED, _) if must_fail => unexpected_pass(),
            (EXIT_PASSED, Some(line)) if let Some(reason) = line.cause.strip_prefix("Skipped: ") => {
                Verdict { status: Status::Skipped, reason: Some(reason.to_owned()), ..Verdict::PASSED }
            }
            (EXIT_PASSED, _) => Verdict::PASSED,
            (EXIT_FAILED, _) if must_fail => Verdict::PASSED,
            (EXIT_FAILED, Some(line)) => line.failure(),
            (EXIT_ERROR, Some(line)) => Verdict::new(Status::Error, format!("cannot run it: {}", line.cause)),
            (1, None) if REFUSALS.iter().any(|refusal| last_words(launch, outcome).contains(refusal)) => {
                not_started(launch, outcome, code)
            }
            _ => by_code(format!("exited with status {code}; only {EXIT_PASSED} is a pass")),
        },
        _ if code == 0 && must_fail => unexpected_pass(),
        Work::Shell(_) if code == 0 || must_fail => Verdict::PASSED,
        Work::Shell(_) => by_code(format!("exit status {code}")),
        Work::Compile(compilation) if code == 0 || (code == COMPILE_ERROR && must_fail) => {
            compilation.reference.as_ref().map_or(Verdict::PASSED, |reference| by_reference(reference, launch, outcome))
        }
        Work::Clean(_) if code == 0 => Verdict::PASSED,
        Work::Compile(_) | Work::Clean(_) => not_compiled(&read_from(&launch.stderr, outcome.stderr.span.offset)),
    }
}

/// What the wrapper printed last; `Wrapper.java` describes it.
struct Line<'a> {
    exit: i32,
    cause: &'a str,
    frame: Option<&'a str>,
}

impl<'a> Line<'a> {
    fn last_in(output: &'a str) -> Option<Self> {
        let (word, rest) = output.lines().rev().find_map(|line| line.strip_prefix("STATUS:")?.split_once('.'))?;
        let exits = [("Passed", EXIT_PASSED), ("Failed", EXIT_FAILED), ("Error", EXIT_ERROR)];
        let (cause, frame) = rest.split_once('\t').map_or((rest, None), |(cause, frame)| (cause, Some(frame)));
        Some(Line { exit: exits.iter().find(|(known, _)| *known == word)?.1, cause: cause.trim_start(), frame })
    }

    /// The signature leaves out the message, which tends to hold values that differ from one failure to the next.
    fn failure(&self) -> Verdict {
        let exception = self.cause.split(':').next().unwrap_or_default();
        let signature = self.frame.map_or_else(|| self.cause.to_owned(), |frame| format!("{exception} at {frame}"));
        Verdict::new(Status::Failed, self.cause.to_owned()).signed(signature)
    }
}

fn tail(log: &Path, span: &Span) -> String {
    read_from(log, span.offset + span.length.saturating_sub(MOST_READ))
}

/// Line by line, so the ends of lines do not count. An annotation processor's output comes before the compiler's.
fn by_reference(reference: &Path, launch: &Launch, outcome: &Outcome) -> Verdict {
    let whole = |file: &Path, from: u64| {
        let bytes = std::fs::read(file).unwrap_or_default();
        encoding_rs::UTF_8.decode(bytes.get(from as usize..).unwrap_or_default()).0.into_owned()
    };
    let said = whole(&launch.stdout, outcome.stdout.span.offset) + &whole(&launch.stderr, outcome.stderr.span.offset);
    let expected = whole(reference, 0);
    if said.lines().eq(expected.lines()) {
        return Verdict::PASSED;
    }
    let line = 1 + said.lines().zip(expected.lines()).take_while(|(said, expected)| said == expected).count();
    Verdict::new(Status::Failed, format!("the compiler's output differs from {} at line {line}", reference.display()))
}
