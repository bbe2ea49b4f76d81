//! Sorts a run's tests by what they need of a host, and deals those needs out to a bounded number of queues.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use crate::catalog::jtreg::Layout;
use crate::catalog::{Resources, Test};
use crate::error::Result;
use crate::execute::work::Work;
use crate::fleet::builds;
use crate::fleet::wire::{self, Need};
use crate::plan::{Case, Disposition, Plan, Selection};
use crate::schedule::{Demand, Machine};
use crate::vm::Cell;

/// Each is a consumer on the server, and each idle agent asks each once a second.
pub const MOST_QUEUES: usize = 32;

pub struct Needs {
    pub cells: Vec<Cell>,
    /// For each suite whose conditions the agents judge, a test that has only what those need.
    pub suites: Vec<Test>,
    pub needs: Vec<Need>,
    /// The need of each work.
    pub of_works: Vec<usize>,
}

/// The condition of a test, if another host might judge it otherwise. A suite's own code may look at anything.
pub fn host_condition(test: &Test) -> Option<&String> {
    let may_differ = |condition: &&String| test.jtreg.is_some() || condition.contains("os.");
    test.requires.as_ref().filter(may_differ).filter(|_| test.fault.is_none())
}

/// Takes back the skips that this host is the cause of, since agents judge for themselves.
pub fn defer_to_agents(plan: &mut Plan, selection: &Selection, machine: &Machine) -> Result<()> {
    let mut doubtful = IndexMap::<String, Vec<&mut (Case, Disposition)>>::new();
    for planned in &mut plan.cases {
        let (Case { test, cell, .. }, how) = &*planned;
        if how.skip().is_some() && (host_condition(test).is_some() || machine.domains(&test.resources).is_err()) {
            doubtful.entry(cell.name.clone()).or_default().push(planned);
        }
    }
    // Each is planned again without what it asks of a host, which leaves any other reason to skip it.
    let undemanding = |test: &Test| Test {
        requires: test.requires.clone().filter(|_| host_condition(test).is_none()),
        resources: Resources::default(),
        ..test.clone()
    };
    for cases in doubtful.into_values() {
        let tests = cases.iter().map(|(case, _)| undemanding(&case.test)).collect();
        let again = Plan::new(tests, vec![Cell::clone(&cases[0].0.cell)], &for_conditions(selection), machine)?;
        for ((case, how), (planned, planned_how)) in cases.into_iter().zip(again.cases) {
            if planned_how.skip().is_none() && planned.test.fault == case.test.fault {
                let (requires, resources) = (case.test.requires.clone(), case.test.resources);
                // A suite's test is completed for its cell only if it is to run.
                if case.test.jtreg.is_some() {
                    case.test = Arc::new(Test { requires, resources, ..Test::clone(&planned.test) });
                }
                *how = Disposition::Run(Demand { resources, domains: Vec::new() });
            }
        }
    }
    Ok(())
}

/// The part of a selection that a condition can ask about.
pub fn for_conditions(selection: &Selection) -> Selection {
    let mut kept = Selection::default();
    kept.jtreg.thread_factory = selection.jtreg.thread_factory;
    kept
}

impl Needs {
    pub fn of(works: &[Work]) -> Needs {
        // The order of the works changes with the history, and a resumed run must find its needs by the same numbers.
        let mut by_name: Vec<_> = works.iter().map(|work| &work.case).collect();
        by_name.sort_by_key(|case| &case.name);
        let (mut cells, mut suites, mut needs) = (IndexMap::new(), IndexMap::new(), IndexSet::new());
        let mut of_cases = HashMap::new();
        for Case { name, test, cell } in by_name {
            let cell_entry = cells.entry(&cell.name);
            let mut need = Need {
                cell: cell_entry.index(),
                resources: test.resources,
                requires: host_condition(test).cloned(),
                suite: None,
            };
            cell_entry.or_insert_with(|| builds::as_submitted(cell));
            if let Some(layout) = test.jtreg.as_deref()
                && need.requires.is_some()
            {
                let suite_entry = suites.entry(&layout.root);
                need.suite = Some(suite_entry.index());
                suite_entry.or_insert_with(|| sample_of(layout));
            }
            of_cases.insert(name, needs.insert_full(need).0);
        }
        Needs {
            cells: cells.into_values().collect(),
            suites: suites.into_values().collect(),
            needs: needs.into_iter().collect(),
            of_works: works.iter().map(|work| of_cases[&work.case.name]).collect(),
        }
    }
}

fn sample_of(layout: &Layout) -> Test {
    let (libraries, jars, frameworks, assembler) = Default::default();
    let layout = Layout { libraries, jars, frameworks, assembler, ..layout.clone() };
    Test { file: layout.root.join("TEST.ROOT"), jtreg: Some(layout.into()), ..Test::default() }
}

/// The queue of each need. An agent hands back a job that it cannot run, so where needs must share a queue, those do
/// that hosts are likeliest to answer alike.
pub fn deal(needs: &[Need], queues: usize) -> Vec<usize> {
    let keys: [fn(&Need) -> String; 4] = [
        |need| wire::digest(need),
        |need| wire::digest(&(need.resources, &need.requires)),
        |need| wire::digest(&(need.resources, need.requires.is_some())),
        |need| wire::digest(&(need.resources.exclusive, need.resources.cpus.ilog2(), need.requires.is_some())),
    ];
    let mut dealt = Vec::new();
    for key in keys {
        let mut distinct = IndexSet::new();
        dealt = needs.iter().map(|need| distinct.insert_full(key(need)).0).collect();
        if distinct.len() <= queues {
            break;
        }
    }
    dealt.into_iter().map(|queue| queue % queues).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn needs_share_a_queue_only_if_there_are_too_few() {
        for seed in 0..100 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (count, queues) = (random.usize(1..80), random.usize(1..=MOST_QUEUES));
            let need = |cell| Need {
                cell,
                resources: Resources { cpus: random.usize(1..9), exclusive: random.bool(), ..Resources::default() },
                requires: random.bool().then(|| format!("os.processors > {}", random.u8(..))),
                suite: None,
            };
            let dealt = deal(&Vec::from_iter((0..count).map(need)), queues);
            assert!(dealt.len() == count && dealt.iter().all(|&queue| queue < queues), "seed {seed}");
            assert!(count > queues || IndexSet::<_>::from_iter(dealt).len() == count, "seed {seed}");
        }
    }
}
