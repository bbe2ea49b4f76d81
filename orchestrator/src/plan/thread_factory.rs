//! `--thread-factory`: each wrapper makes the main thread that a system property asks for.

use crate::catalog::jtreg::ThreadFactory;
use crate::catalog::{Action, Test};
use crate::error::{Error, Result};
use crate::vm::Cell;

/// The first release that has virtual threads outside a preview.
const VIRTUAL_THREADS: u32 = 21;

/// Gives the property to a catalog's tests. A suite's get it with jtreg's others.
pub fn apply(factory: ThreadFactory, tests: &mut [Test], cells: &[Cell]) -> Result<()> {
    if let Some(Cell { name, vm, .. }) = cells.iter().find(|cell| cell.vm.jdk.release() < VIRTUAL_THREADS) {
        let version = &vm.jdk.version;
        return Err(Error::Usage(format!(
            "--thread-factory virtual needs JDK {VIRTUAL_THREADS} or later; {name} runs on {version}, which has no \
             virtual threads"
        )));
    }
    for step in tests.iter_mut().flat_map(|test| &mut test.steps) {
        if matches!(step.action, Action::Main(_)) {
            step.flags.insert(0, format!("-D{}={}", ThreadFactory::PROPERTY, factory.name()));
        }
    }
    Ok(())
}
