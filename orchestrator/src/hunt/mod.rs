//! The search for VM bugs with generated [programs](crate::program).
//!
//! A hunt is an ordinary run of one test, the search, that is repeated until the budget ends. Each of its rounds makes a
//! batch of programs from the round's seed, wherever the scheduler has placed it. What a round finds becomes a test of
//! its own when the round is journalled: a plain program that checks its own result.

mod batch;
mod configuration;
mod finding;
pub mod lab;
pub mod output;
mod suspect;

use serde::{Deserialize, Serialize};

pub use self::batch::search;
pub use self::configuration::{Configuration, names as configuration_names};
pub use self::finding::{Finding, Origin, journal_findings, signature, with_sources_found};
use crate::catalog::{Action, Step, Test};
use crate::store::Run;
use crate::units::count;

/// What the search looks through. The journal stores it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Search {
    /// Keeps the rounds of hunts with neighbouring seeds apart.
    pub salt: i64,
    /// Programs in a round.
    pub batch: u32,
    /// The other VM that results are compared with, as `--vm` takes it.
    pub against: Option<String>,
    /// The configurations to sample. Empty means all.
    pub only: Vec<String>,
}

/// What a round did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Harvest {
    pub programs: usize,
    /// Those whose entry methods the VM reported compiling at level 4.
    pub at_level4: usize,
    /// Those that gave different results in the reference itself.
    pub unstable: usize,
    /// The names of the configurations that ran.
    pub configurations: Vec<String>,
    /// On their way to the journal, where they are tests.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
}

impl Search {
    pub fn into_test(self) -> Test {
        Test {
            name: "hunt/search".to_owned(),
            id: "search".to_owned(),
            summary: Some("Generates programs and compares their results across configurations".to_owned()),
            tags: vec!["hunt".to_owned()],
            steps: vec![Step::new(Action::Hunt(Box::new(self)))],
            ..Test::default()
        }
    }

    pub fn of_test(test: &Test) -> Option<&Search> {
        if let [Step { action: Action::Hunt(search), .. }] = &test.steps[..] { Some(search) } else { None }
    }

    /// None unless the run is a hunt.
    pub fn of_run(run: &Run) -> Option<&Search> {
        run.cases.values().find_map(|result| Search::of_test(&result.case.test))
    }
}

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
