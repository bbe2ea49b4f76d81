//! The search for VM bugs with generated [programs](hunt_program).
//!
//! A hunt is an ordinary run of one test, the search, that is repeated until the budget ends. Each of its rounds makes a
//! batch of programs from the round's seed, wherever the scheduler has placed it. What a round finds becomes a test of
//! its own when the round is journalled: a plain program that checks its own result.

mod batch;
mod configuration;
mod error;
mod finding;
pub mod lab;
mod library;
mod memory;
pub mod output;
mod suspect;

pub use self::batch::search;
pub use self::configuration::{check_chosen as check_configurations, names as configuration_names};
pub use self::error::Error;
pub use self::finding::{journal_findings, signature, with_sources_found};
pub use self::library::library_of;
pub use self::memory::Memory;
pub use crate::catalog::hunt::{Configuration, Origin, Search};
use crate::store::{Finding, Harvest, Run};
use crate::units::count;

/// One line on all that a hunt has been through.
pub fn tally(run: &Run) -> String {
    let attempts = run.cases.values().flat_map(|result| &result.attempts);
    let harvests: Vec<_> = attempts.filter_map(|attempt| attempt.harvest.as_deref()).collect();
    let sum = |part: fn(&Harvest) -> usize| harvests.iter().map(|harvest| part(harvest)).sum::<usize>();
    let (programs, at_level4, unstable) = (sum(|it| it.programs), sum(|it| it.at_level4), sum(|it| it.unstable));
    let rate = programs as f64 * 1000.0 / run.duration_ms().max(1) as f64;
    let (programs, findings) = (count(programs, "program"), count(findings(run).count(), "finding"));
    format!("{programs}, {rate:.1} a second; {at_level4} reached level 4, {unstable} unstable; {findings}")
}

pub fn findings(run: &Run) -> impl Iterator<Item = &crate::store::CaseResult> {
    run.cases.values().filter(|result| result.case.test.origin.is_some())
}
