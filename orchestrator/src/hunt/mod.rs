//! The search for VM bugs with generated [programs](hunt_program).
//!
//! A hunt is an ordinary run of one test, the search, that is repeated until the budget ends. Each of its rounds makes a
//! batch of programs from the round's seed, wherever the scheduler has placed it. What a round finds becomes a test of
//! its own when the round is journalled: a plain program that checks its own result.

mod activity;
mod batch;
mod configuration;
mod corpus;
mod culprit;
mod diagnosis;
mod error;
mod finding;
mod flags;
mod known;
pub mod lab;
mod library;
mod memory;
pub mod output;
mod round;
mod steering;
mod suspect;

pub use self::configuration::{check_chosen as check_configurations, names as configuration_names};
pub use self::corpus::files_in as corpus_files;
pub use self::error::Error;
pub use self::finding::{REDUCED_FOLDER, journal_findings, signature, with_sources_found};
pub use self::known::read_known;
pub use self::library::library_of;
pub use self::memory::Memory;
pub use self::round::search;
pub use crate::catalog::hunt::{Configuration, CorpusFile, Culprit, HuntedBuild, Origin, Search, Verdict};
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
    let mut line =
        format!("{programs}, {rate:.1} a second; {at_level4} reached level 4, {unstable} unstable; {findings}");
    if let known @ 1.. = sum(|it| it.known) {
        line += &format!(", and {known} known");
    }
    if let unjudged @ 1.. = sum(|it| it.unjudged) {
        line += &format!("; {} not judged before the stop, which the search's notes name", count(unjudged, "suspect"));
    }
    for (number, noun) in [(sum(|it| it.variants), "variant"), (sum(|it| it.mutants), "mutant")] {
        if number > 0 {
            line += &format!("; {}", count(number, noun));
        }
    }
    line
}

pub fn findings(run: &Run) -> impl Iterator<Item = &crate::store::CaseResult> {
    run.cases.values().filter(|result| result.case.test.origin.is_some())
}
