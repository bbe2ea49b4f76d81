//! What is derived from a [`Run`]: the files of its folder, and what the terminal shows.

pub mod progress;
mod results;
pub mod summary;

use crate::error::Result;
use crate::store::Run;

/// Writes every derived file of the run's folder, each atomically.
pub fn write_all(run: &Run) -> Result<()> {
    results::write(run)
}
