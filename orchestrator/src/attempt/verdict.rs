//! A step's verdict, and the parts of its output that a reason quotes.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::slot::protocol::{Launch, Outcome};
use crate::store::Status;

/// What is read of a file that a test could have made as large as it liked.
pub const MOST_READ: u64 = 64 << 10;
const LINES_QUOTED: usize = 6;
const LONGEST_QUOTE: usize = 1000;

pub struct Verdict {
    pub status: Status,
    pub reason: Option<String>,
    pub signature: Option<String>,
    pub crash_file: Option<PathBuf>,
}

impl Verdict {
    pub const PASSED: Verdict = Verdict { status: Status::Passed, reason: None, signature: None, crash_file: None };

    pub fn new(status: Status, reason: String) -> Verdict {
        Verdict { status, signature: Some(reason.clone()), reason: Some(reason), crash_file: None }
    }

    pub fn signed(self, signature: impl Into<String>) -> Verdict {
        Verdict { signature: Some(signature.into()), ..self }
    }
}

pub fn not_compiled(messages: &str) -> Verdict {
    let line = messages.lines().find(|line| line.contains("error")).or(messages.lines().next()).unwrap_or_default();
    let without_folder =
        line.split_once(".java:").and_then(|(path, _)| path.rfind('/')).map_or(line, |at| &line[at + 1..]);
    Verdict::new(Status::Error, format!("does not compile: {without_folder}"))
}

pub fn not_started(launch: &Launch, outcome: &Outcome, code: i32) -> Verdict {
    Verdict::new(Status::Error, format!("the VM did not start (exit status {code}){}", last_words(launch, outcome)))
}

/// HotSpot refuses some flags on standard error and others on standard output.
pub fn last_words(launch: &Launch, outcome: &Outcome) -> String {
    let said =
        read_from(&launch.stderr, outcome.stderr.span.offset) + &read_from(&launch.stdout, outcome.stdout.span.offset);
    let lines = said.lines().filter(|line| !line.trim().is_empty()).take(LINES_QUOTED);
    let quote: String = lines.collect::<Vec<_>>().join("\n").chars().take(LONGEST_QUOTE).collect();
    if quote.is_empty() { quote } else { format!(": {quote}") }
}

/// What cannot be read says nothing.
pub fn read_from(path: &Path, offset: u64) -> String {
    let mut bytes = Vec::new();
    if let Some(mut file) = path.is_file().then(|| File::open(path).ok()).flatten() {
        let _ = file.seek(SeekFrom::Start(offset)).and_then(|_| file.take(MOST_READ).read_to_end(&mut bytes));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
