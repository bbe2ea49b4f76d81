//! `--thread-factory`: each wrapper makes the main thread that a system property asks for.

use super::PlanError;
use crate::catalog::jtreg::ThreadFactory;
use crate::catalog::{Action, Test};
use crate::error::Result;
use crate::vm::Cell;

/// The first release that has virtual threads outside a preview.
pub(super) const VIRTUAL_THREADS: u32 = 21;

/// Gives the property to a catalog's tests. A suite's get it with jtreg's others.
pub fn apply(factory: ThreadFactory, tests: &mut [Test], cells: &[Cell]) -> Result<()> {
    if let Some(Cell { name, vm, .. }) = cells.iter().find(|cell| cell.vm.jdk.release() < VIRTUAL_THREADS) {
        return Err(PlanError::NoVirtualThreads { cell: name.clone(), version: vm.jdk.version.clone() }.into());
    }
    for step in tests.iter_mut().flat_map(|test| &mut test.steps) {
        if matches!(step.action, Action::Main(_)) {
            step.flags.insert(0, format!("-D{}={}", ThreadFactory::PROPERTY, factory.name()));
        }
    }
    Ok(())
}
