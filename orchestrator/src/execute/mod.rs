//! Runs a plan's attempts on this host, and records what happened.
//!
//! The dispatcher alone holds the scheduler and the journal.

pub mod admission;
mod dispatch;
mod host_lock;
mod stop;
pub mod work;

pub use self::dispatch::Dispatcher;
pub use self::host_lock::HostLock;
pub use self::stop::StopSignals;
use crate::attempt::slot_handle::SlotHandle;
use crate::attempt::{self, Order};
use crate::build::{Build, build};
use crate::catalog::Test;
use crate::error::Result;
use crate::hunt::{self, Search};
use crate::store::Attempt;
use crate::vm::Jdk;

/// Builds all that each test needs before it starts.
pub async fn build_tests(
    tests: &[&Test],
    jdk: &Jdk,
    threads: usize,
    mut progress: impl FnMut(usize, usize),
) -> Result<Vec<Build>> {
    let classes: Vec<_> = tests.iter().map(|test| &test.classes).collect();
    let builds = build(&classes, jdk, threads, &mut progress).await?;
    let unless_faulty = |(test, build): (&&Test, Build)| test.fault.as_deref().map_or(build, |fault| Err(fault.into()));
    let mut builds: Vec<_> = tests.iter().zip(builds).map(unless_faulty).collect();
    crate::jtreg::prebuild::prebuild(tests, &mut builds, jdk, threads, progress).await?;
    Ok(builds)
}

/// None if the run stopped first. An attempt that gets no record leaves no files, which also frees a full disk.
pub async fn carry_out(order: Order, slot: &mut SlotHandle) -> Result<Option<Attempt>> {
    let attempt = match Search::of_test(&order.case.test) {
        Some(search) => hunt::search(&order, search, slot).await,
        None => order.run_steps(slot).await,
    };
    if !matches!(attempt, Ok(Some(_))) {
        attempt::remove(order.folder()).await;
    }
    attempt
}
