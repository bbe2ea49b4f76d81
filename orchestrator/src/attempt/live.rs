//! Shows tests' output as they print it, each stream on the runner's stream of the same name.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::report::text::printable;
use crate::slot::protocol::Source;

/// The attempt that printed last, by its log, and whether it left a line open.
static LAST: Mutex<Option<(PathBuf, bool)>> = Mutex::new(None);

/// A heading on standard error says whenever the output is another attempt's. A closed stream does not stop a run.
pub fn show(case: &str, log: &Path, source: Source, bytes: &[u8]) {
    let mut last = LAST.lock().expect("no holder panics");
    if last.as_ref().is_none_or(|(last, _)| last != log) {
        let line_end = if last.as_ref().is_some_and(|&(_, is_open)| is_open) { "\n" } else { "" };
        let heading = console::style(format!("==> {} <==", printable(case))).for_stderr().dim();
        let _ = writeln!(io::stderr(), "{line_end}{heading}");
    }
    *last = Some((log.to_owned(), !bytes.ends_with(b"\n")));
    let _ = match source {
        Source::Stdout => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        Source::Stderr => io::stderr().write_all(bytes),
    };
}
