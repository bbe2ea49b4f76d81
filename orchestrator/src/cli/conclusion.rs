//! How each command that makes a run folder ends.

use std::path::Path;

use crate::error::{Error, Exit, Result};
use crate::report;
use crate::store::{Run, RunFolder, Stop};

/// Writes the reports of a sitting that has ended, lets `show` print it, and gives the exit status.
pub fn conclude(folder: &RunFolder, stop: Stop, show: impl FnOnce(&Run) -> Result<()>) -> Result<Exit> {
    let here = std::env::current_dir().unwrap_or_default();
    let nearby = folder.path().strip_prefix(&here).ok().filter(|relative| *relative != Path::new(""));
    let run = Run::load(nearby.unwrap_or(folder.path()))?;
    let (written, shown) = (report::write_all(&run), show(&run));
    if let Stop::Fault(cause) = stop {
        let folder = run.folder.display();
        return Err(Error::Fault(format!(
            "{cause}\nThe finished tests are kept in {folder}, and --resume runs the rest."
        )));
    }
    written.and(shown)?;
    Ok(match stop {
        Stop::Interrupted => Exit::Interrupted,
        _ if run.has_failures() => Exit::TestsFailed,
        _ => Exit::Success,
    })
}
