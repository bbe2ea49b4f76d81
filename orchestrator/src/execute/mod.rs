//! Runs a plan's attempts on this host, and records what happened.
//!
//! The dispatcher alone holds the scheduler and the journal.

pub mod admission;
pub mod changed;
mod dispatch;
mod fingerprint;
mod host_lock;
mod lock_file;
mod reserve;
mod stop;
pub mod work;

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;

pub use self::dispatch::Dispatcher;
pub use self::fingerprint::Fingerprints;
pub use self::host_lock::HostLock;
pub use self::stop::{StopSignals, Termination};
use crate::attempt::slot_handle::SlotHandle;
use crate::attempt::{self, Order};
use crate::build::{Build, BuildError, Built, Toolchain, build};
use crate::catalog::Test;
use crate::error::Result;
use crate::hunt::{self, Search};
use crate::jtreg::prebuild::Prebuilder;
use crate::plan::{Case, Settings};
use crate::store::Attempt;
use crate::vm::{Jdk, Vm};

/// Builds each test with its cell's compiler, but for what `prebuilder` takes over. `inputs` are those of the cases.
pub async fn build_tests(
    cases: &[&Case],
    inputs: &Fingerprints,
    prebuilder: &mut Prebuilder,
    threads: usize,
    mut progress: impl FnMut(usize, usize),
) -> Result<Vec<Build>> {
    let mut by_compiler = IndexMap::<&Jdk, Vec<usize>>::new();
    for (place, case) in cases.iter().enumerate() {
        by_compiler.entry(case.cell.vm.compiler()).or_default().push(place);
    }
    let mut builds = BTreeMap::new();
    for (compiler, places) in by_compiler {
        let tests: Vec<_> = places.iter().map(|&place| &cases[place].test).collect();
        let toolchain = inputs.toolchain(compiler);
        builds
            .extend(places.into_iter().zip(build_with(&tests, &toolchain, prebuilder, threads, &mut progress).await?));
    }
    Ok(builds.into_values().collect())
}

async fn build_with(
    tests: &[&Arc<Test>],
    toolchain: &Toolchain<'_>,
    prebuilder: &mut Prebuilder,
    threads: usize,
    progress: impl FnMut(usize, usize),
) -> Result<Vec<Build>> {
    let classes: Vec<_> = tests.iter().map(|test| &test.classes).collect();
    let builds = build(&classes, toolchain, threads, progress).await?;
    let unless_faulty =
        |(test, build): (&&Arc<Test>, Build)| test.fault.as_deref().map_or(build, |fault| Err(fault.into()));
    let mut builds: Vec<_> = tests.iter().zip(builds).map(unless_faulty).collect();
    prebuilder.plan(tests, &mut builds, toolchain.jdk)?;
    Ok(builds)
}

/// For a command that has no use for a test that does not build.
pub async fn build_alone(test: &Test, vm: &Vm) -> Result<Arc<Built>> {
    let (toolchain, mut prebuilder) = (Toolchain::survey(vm.compiler())?, Prebuilder::default());
    let build = build_with(&[&Arc::new(test.clone())], &toolchain, &mut prebuilder, 1, |_, _| ()).await?.remove(0);
    let built = build.map_err(BuildError::OnlyTestFails)?;
    prebuilder.build(&built, &Settings::default()).await?;
    Ok(built)
}

/// None if the run stopped first. An attempt that gets no record leaves no files, which also frees a full disk.
pub async fn carry_out(order: Order, slot: &mut SlotHandle) -> Result<Option<Attempt>> {
    let attempt = match Search::of_test(&order.case.test) {
        Some(search) => hunt::search(&order, search, slot).await,
        None => match order.run_steps(slot).await {
            Err(error) => order.blame_for(error).await.map(Some),
            ended => ended,
        },
    };
    if !matches!(attempt, Ok(Some(_))) {
        attempt::remove(order.folder()).await;
    }
    attempt
}
