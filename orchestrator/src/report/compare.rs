//! What changed from one run to another.

use std::collections::BTreeSet;
use std::io::{self, Write};

use console::style;
use serde::Serialize;

use super::bench::compare::Pairs;
use super::builds::BuildChange;
use super::conditions::{Aspect, Conditions};
use super::text::printable;
use super::verdicts::{Change, Verdict};
use crate::store::{CaseResult, Run, Status};
use crate::units::{count, show_millis};

/// A test's time has changed if it did by this factor and by this much. Less is the noise of a shared machine.
const NOTABLE_FACTOR: u32 = 2;
const NOTABLE_MS: u32 = 1000;

/// Long lists are cut on the terminal, but for the one that decides.
const LISTED: usize = 50;

#[derive(Default, Serialize)]
pub struct Comparison<'a> {
    changed_builds: Vec<BuildChange>,
    pub new_failures: Vec<Difference<'a>>,
    known_failures: Vec<Difference<'a>>,
    flaky: Vec<Difference<'a>>,
    fixed: Vec<Difference<'a>>,
    /// They ran before, and are now skipped or gone.
    no_longer_run: Vec<Difference<'a>>,
    /// They pass, and did not run before.
    added: Vec<Difference<'a>>,
    slower: Vec<Difference<'a>>,
    faster: Vec<Difference<'a>>,
    times_not_compared: NotCompared,
    #[serde(flatten)]
    pub pairs: Pairs<'a>,
    /// Why the new run is not complete.
    incomplete: Option<String>,
}

/// Tests that passed in both runs, under different conditions.
#[derive(Default, Serialize)]
struct NotCompared {
    tests: usize,
    differences: BTreeSet<Aspect>,
}

#[derive(Clone, Serialize)]
pub struct Difference<'a> {
    name: &'a str,
    old: Option<Side<'a>>,
    new: Option<Side<'a>>,
}

#[derive(Clone, Serialize)]
struct Side<'a> {
    status: Status,
    reason: Option<&'a str>,
    signature: Option<&'a str>,
    duration_ms: u32,
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a Run, new: &'a Run) -> Comparison<'a> {
        let mut comparison = Comparison {
            changed_builds: BuildChange::between(old, new),
            incomplete: new.gap(),
            pairs: Pairs::of_runs(old, new),
            ..Comparison::default()
        };
        let gone = old.cases.keys().filter(|&name| !new.cases.contains_key(name));
        for name in new.cases.keys().chain(gone) {
            let results = [old, new].map(|run| run.cases.get(name));
            let [before, now] = results.map(|result| Verdict::of(result?).filter(Verdict::ran));
            let differences = differences(name, old, new);
            let [old, new] = results.map(|result| result.map(Side::of));
            let is_benchmark = results.into_iter().flatten().any(|result| result.case.test.bench.is_some());
            if let Some(list) = comparison.list_for(before, now, is_benchmark, differences) {
                list.push(Difference { name, old, new });
            }
        }
        comparison
    }

    /// How long a benchmark ran says nothing of its speed.
    fn list_for(
        &mut self,
        before: Option<Verdict>,
        now: Option<Verdict>,
        is_benchmark: bool,
        differences: Vec<Aspect>,
    ) -> Option<&mut Vec<Difference<'a>>> {
        let Some(now) = now else { return before.map(|_| &mut self.no_longer_run) };
        let outlasts = |long: Verdict, short: Verdict| {
            let [long, short] = [long.duration_ms, short.duration_ms];
            long / NOTABLE_FACTOR >= short && long - short >= NOTABLE_MS
        };
        Some(match (Change::between(before, now), before) {
            (Some(Change::New), _) => &mut self.new_failures,
            (Some(Change::Known), _) => &mut self.known_failures,
            (Some(Change::Flaky), _) => &mut self.flaky,
            (Some(Change::Fixed), _) => &mut self.fixed,
            (None, None) => &mut self.added,
            (None, Some(before)) if before.status != Status::Passed || is_benchmark => return None,
            (None, Some(_)) if !differences.is_empty() => {
                self.times_not_compared.tests += 1;
                self.times_not_compared.differences.extend(differences);
                return None;
            }
            (None, Some(before)) if outlasts(now, before) => &mut self.slower,
            (None, Some(before)) if outlasts(before, now) => &mut self.faster,
            (None, Some(_)) => return None,
        })
    }

    pub fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        if !self.changed_builds.is_empty() {
            writeln!(out, "{}", style("Changed builds").bold())?;
            self.changed_builds.iter().try_for_each(|change| writeln!(out, "  {}", printable(&change.to_string())))?;
            writeln!(out)?;
        }
        let sections = [
            (Change::New.title(), &self.new_failures, usize::MAX),
            (Change::Known.title(), &self.known_failures, LISTED),
            (Change::Flaky.title(), &self.flaky, LISTED),
            (Change::Fixed.title(), &self.fixed, LISTED),
            ("No longer run", &self.no_longer_run, LISTED),
            ("Added", &self.added, LISTED),
            ("Slower", &self.slower, LISTED),
            ("Faster", &self.faster, LISTED),
        ];
        for (title, differences, most) in sections.into_iter().filter(|(_, differences, _)| !differences.is_empty()) {
            writeln!(out, "{}", style(format!("{title} ({})", differences.len())).bold())?;
            differences.iter().take(most).try_for_each(|difference| writeln!(out, "  {}", difference.describe()))?;
            if differences.len() > most {
                writeln!(out, "  and {} more; --json lists them all", differences.len() - most)?;
            }
            writeln!(out)?;
        }
        if let NotCompared { tests: tests @ 1.., differences } = &self.times_not_compared {
            let differences = Vec::from_iter(differences.iter().map(|&aspect| <&str>::from(aspect))).join(", ");
            writeln!(out, "Times not compared for {}: the runs differ in {differences}\n", count(*tests, "test"))?;
        }
        self.pairs.print(out)?;
        let [new, known, flaky, fixed] =
            [&self.new_failures, &self.known_failures, &self.flaky, &self.fixed].map(Vec::len);
        writeln!(out, "{}", style(format!("{new} new, {known} known, {flaky} flaky, {fixed} fixed")).bold())?;
        self.incomplete.iter().try_for_each(|gap| writeln!(out, "The new run is incomplete: {}", printable(gap)))
    }
}

/// What makes a case's two times incomparable. Flags do not, since two runs are often made to compare flags.
fn differences(name: &str, old: &Run, new: &Run) -> Vec<Aspect> {
    let conditions = |run: &Run| Conditions::of(run.cases.get(name)?, &run.header.settings);
    let (Some(old), Some(new)) = (conditions(old), conditions(new)) else { return Vec::new() };
    old.differences(&new).into_iter().filter(|&aspect| aspect != Aspect::Flags).collect()
}

impl<'a> Side<'a> {
    fn of(result: &'a CaseResult) -> Side<'a> {
        let verdict = Verdict::of(result);
        Side {
            status: result.status,
            reason: result.reason.as_deref(),
            signature: verdict.and_then(|verdict| verdict.signature),
            duration_ms: verdict.map_or(0, |verdict| verdict.duration_ms),
        }
    }
}

impl Difference<'_> {
    fn describe(&self) -> String {
        let sides = [&self.old, &self.new];
        let always_passed = sides.iter().all(|side| side.as_ref().is_some_and(|side| side.status == Status::Passed));
        let [old, new] = sides.map(|side| match side {
            None => "absent".to_owned(),
            Some(side) if always_passed => show_millis(side.duration_ms.into()),
            Some(side) => side.status.name().to_owned(),
        });
        let reason = self.new.as_ref().and_then(|side| side.reason?.lines().next()).map(|line| format!(": {line}"));
        printable(&format!("{}  {old} -> {new}{}", self.name, reason.unwrap_or_default()))
    }
}
