//! What a run's page needs before any test is opened. It is in columns, and what repeats is referred to by its place
//! in a list, so that 50,000 cases take a few megabytes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::details::CASES_IN_SCRIPT;
use super::timing::Timing;
use crate::report::Report;
use crate::report::bench::{self, Plotted};
use crate::report::builds::Builds;
use crate::report::flakiness::Flakiness;
use crate::report::scores::{ScoreHistory, Trends};
use crate::report::standing::Standing;
use crate::report::verdicts::{Change, Verdicts};
use crate::store::{CaseResult, Expectation, Journal, KnownState, NearTimeout, Run, Sitting, Status, Tally};
use crate::vm::Cell;

#[derive(Serialize)]
pub struct Page<'a> {
    standing: Standing,
    serving: Option<Serving>,
    folder: String,
    /// Whether the folder above has a list of runs to go back to.
    listed: bool,
    /// When this data was made, if the runner had not ended by then.
    snapshot_ms: Option<u64>,
    /// How many cases have had all their attempts.
    finished: usize,
    version: &'a str,
    seed: i64,
    damaged_lines: usize,
    cases_in_script: usize,
    cells: &'a [Cell],
    sittings: &'a [Sitting],
    #[serde(flatten)]
    cases: Cases<'a>,
    verdicts: RunVerdicts<'a>,
    signatures: &'a BTreeMap<usize, String>,
    history: Vec<RunVerdicts<'a>>,
    timing: Timing<'a>,
    /// For each kind of change, its signatures with their cases.
    groups: IndexMap<&'static str, Vec<(&'a str, Vec<usize>)>>,
    /// Each distinct note with its cases, the most common first.
    notes: Vec<(&'a str, Vec<usize>)>,
    /// The cases that have a `known:`, each with what it comes to, also in words.
    quarantines: Vec<(usize, KnownState, String)>,
    near_timeout: Vec<(usize, NearTimeout)>,
    flaky_ranking: Vec<Flakiness<'a>>,
    timeline: Timeline<'a>,
    benchmarks: Vec<Plotted<'a>>,
    scores: Trends,
    outcomes: Vec<Sampled>,
    /// The cases that have a flight recording's digest, each with the tallies of its four topics.
    recordings: Vec<(usize, [Tally; 4])>,
    /// Cases that are under way, with their starts.
    running: Vec<(usize, u64)>,
}

/// What a page from `serve` knows beyond one that is a file.
#[derive(Clone, Serialize)]
pub struct Serving {
    pub live: bool,
    /// Changes whenever the page's data would.
    pub revision: String,
    /// Whether there is a list of runs to go back to.
    pub listed: bool,
}

#[derive(Default, Serialize)]
struct Cases<'a> {
    /// Each test's name, tags and summary.
    tests: IndexSet<(&'a str, &'a [String], Option<&'a str>)>,
    reasons: IndexSet<Option<&'a str>>,
    /// Each case's test, cell, reason and peak memory in KiB.
    cases: Vec<[usize; 4]>,
}

#[derive(Serialize)]
struct RunVerdicts<'a> {
    name: &'a str,
    started_ms: u64,
    statuses: &'a str,
    durations_ms: &'a [u32],
    builds: &'a Builds,
    /// Whether its report is beside this one, to link to.
    beside: bool,
}

/// A jcstress test's samples, and how many of them had an outcome of note.
#[derive(Serialize)]
struct Sampled {
    place: usize,
    samples: u64,
    interesting: u64,
    violations: u64,
}

#[derive(Default, Serialize)]
struct Timeline<'a> {
    /// Host, NUMA node and CPUs.
    places: IndexSet<(&'a str, Option<usize>, &'a [usize])>,
    /// Each attempt's case, its round and retry, its place, its start after the run's, its length and its status.
    attempts: Vec<(usize, [u32; 2], usize, u64, u64, Status)>,
}

impl<'a> Page<'a> {
    pub fn new(report: &'a Report, serving: Option<Serving>) -> Page<'a> {
        let (run, header) = (report.run, &report.run.header);
        let groups = |change| report.groups(change).into_iter().map(|group| (group.signature, group.cases)).collect();
        let is_beside = |name: &str, id: &str| {
            let is_reachable = serving.as_ref().is_none_or(|serving| serving.listed);
            is_reachable && Journal::header(&run.folder.join("..").join(name)).is_ok_and(|header| header.id == id)
        };
        let earlier = |verdicts: &'a Verdicts| RunVerdicts::new(verdicts, is_beside(&verdicts.name, &verdicts.id));
        let scores = ScoreHistory::join([&report.scores, &report.history.scores], |_, _| true);
        let with_verdict = || run.cases.values().enumerate().filter(|&(place, _)| report.verdicts.get(place).is_some());
        let running = run.running.iter().filter_map(|(turn, &at)| Some((run.cases.get_index_of(&turn.case)?, at)));
        Page {
            standing: Standing::of(report),
            folder: run.folder.to_string_lossy().into_owned(),
            listed: serving.as_ref().map_or_else(|| super::is_listed(&run.folder), |serving| serving.listed),
            snapshot_ms: run.stop().is_none().then(crate::units::now_ms),
            finished: run.cases.values().filter(|result| result.finished).count(),
            version: &header.version,
            seed: header.settings.seed,
            damaged_lines: run.damaged_lines,
            cases_in_script: CASES_IN_SCRIPT,
            cells: &header.cells,
            sittings: &run.sittings,
            cases: Cases::of(report),
            verdicts: RunVerdicts::new(&report.verdicts, false),
            signatures: &report.verdicts.signatures,
            history: report.history.runs.iter().map(earlier).collect(),
            timing: Timing::of(report),
            groups: Change::ALL.into_iter().map(|change| (change.name(), groups(change))).collect(),
            notes: notes(run),
            quarantines: with_verdict()
                .filter_map(|(place, it)| it.known().map(|it| (place, it.state, it.to_string())))
                .collect(),
            near_timeout: with_verdict().filter_map(|(place, it)| Some((place, it.near_timeout()?))).collect(),
            flaky_ranking: report.flaky_ranking(),
            timeline: Timeline::of(report),
            benchmarks: bench::plotted(run),
            scores: Trends::of(scores, |night| is_beside(&night.name, &night.id)),
            outcomes: run.cases.values().enumerate().filter_map(|(place, it)| Sampled::of(place, it)).collect(),
            recordings: run.cases.values().enumerate().filter_map(|(place, it)| Some((place, tallies(it)?))).collect(),
            running: running.collect(),
            serving,
        }
    }
}

impl<'a> RunVerdicts<'a> {
    fn new(verdicts: &'a Verdicts, beside: bool) -> RunVerdicts<'a> {
        let Verdicts { name, started_ms, statuses, durations_ms, builds, .. } = verdicts;
        RunVerdicts { name, started_ms: *started_ms, statuses, durations_ms, builds, beside }
    }
}

impl Sampled {
    fn of(place: usize, result: &CaseResult) -> Option<Sampled> {
        let outcomes = result.outcomes()?;
        let interesting = outcomes.seen.iter().filter(|outcome| outcome.expect == Expectation::Interesting);
        Some(Sampled {
            place,
            samples: outcomes.samples,
            interesting: interesting.map(|outcome| outcome.count).sum(),
            violations: outcomes.violations().map(|outcome| outcome.count).sum(),
        })
    }
}

fn notes(run: &Run) -> Vec<(&str, Vec<usize>)> {
    let mut cases = IndexMap::<&str, Vec<usize>>::new();
    for (place, result) in run.cases.values().enumerate() {
        let notes: IndexSet<_> = result.attempts.iter().flat_map(|attempt| &attempt.notes).collect();
        for note in notes {
            cases.entry(note).or_default().push(place);
        }
    }
    cases.sort_by_key(|_, places| Reverse(places.len()));
    cases.into_iter().collect()
}

fn tallies(result: &CaseResult) -> Option<[Tally; 4]> {
    let digest = result.telling_attempt()?.recording.as_ref()?.digest.as_ref()?;
    Some([&digest.compilations, &digest.deoptimizations, &digest.pauses, &digest.allocations].map(|topic| topic.all))
}

impl<'a> Cases<'a> {
    fn of(report: &'a Report) -> Cases<'a> {
        let cells: HashMap<&String, usize> = report.run.header.cells.iter().map(|cell| &cell.name).zip(0..).collect();
        let mut all = Cases::default();
        for result in report.run.cases.values() {
            let test = &result.case.test;
            all.cases.push([
                all.tests.insert_full((&test.name, &test.tags, test.summary.as_deref())).0,
                cells[&result.case.cell.name],
                all.reasons.insert_full(result.reason.as_deref()).0,
                result.telling_attempt().map_or(0, |attempt| attempt.peak_memory_bytes >> 10) as usize,
            ]);
        }
        all
    }
}

impl<'a> Timeline<'a> {
    fn of(report: &'a Report) -> Timeline<'a> {
        let mut timeline = Timeline::default();
        for (case, result) in report.run.cases.values().enumerate() {
            for attempt in result.attempts.iter().filter(|it| !it.steps.is_empty()) {
                let place = timeline.places.insert_full((&attempt.host, attempt.numa_node, &attempt.cpus)).0;
                let start = attempt.started_ms.saturating_sub(report.run.header.started_ms);
                let turn = [attempt.turn.round, attempt.turn.retry];
                timeline.attempts.push((case, turn, place, start, attempt.duration_ms as u64, attempt.status));
            }
        }
        timeline
    }
}
