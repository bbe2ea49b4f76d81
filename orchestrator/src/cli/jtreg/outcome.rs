//! A run's verdicts in jtreg's words: the lines of `summary.txt`, and the totals of `stats.txt`.

use std::collections::BTreeMap;
use std::fmt;

use crate::plan::MISSING_MODULE;
use crate::report::text::line;
use crate::store::{CaseResult, Run, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Passed,
    Failed,
    Error,
}

/// Why a test was passed over, in the order of jtreg's totals.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filter {
    Excluded,
    NotMatched,
    Keywords,
    Modules,
    Requires,
    PriorStatus,
}

#[derive(Default)]
pub struct Totals {
    kinds: BTreeMap<Kind, usize>,
    /// Those that the run was stopped before.
    not_run: usize,
    /// Those that skipped themselves. They count as passed too.
    skipped: usize,
    filtered: BTreeMap<Filter, usize>,
}

impl Kind {
    /// None if the test did not run. jtreg calls it a failure if code does not compile or the VM does not start, both
    /// of which are exit status 1.
    pub fn of(result: &CaseResult) -> Option<Kind> {
        let exit_code = result.telling_attempt()?.steps.last().and_then(|step| step.exit_code);
        Some(match result.status {
            Status::Passed | Status::Flaky | Status::Skipped => Kind::Passed,
            Status::Failed | Status::Crashed => Kind::Failed,
            Status::Error if exit_code == Some(1) => Kind::Failed,
            Status::Error | Status::Timeout => Kind::Error,
        })
    }
}

/// A line for each test that ran or was meant to.
pub fn summary(run: &Run) -> String {
    let planned = || run.cases.values().filter(|result| result.skip.is_none());
    let width = planned().map(|result| result.case.test.id.chars().count()).max().unwrap_or(0);
    let describe = |result: &CaseResult| {
        let reason = line(result.reason.as_deref().unwrap_or_default());
        let status = match Kind::of(result) {
            None => format!("Not run. {reason}"),
            Some(Kind::Passed) if result.status == Status::Skipped => format!("Passed. Skipped: {reason}"),
            Some(Kind::Passed) => "Passed. Execution successful".to_owned(),
            Some(Kind::Failed) => format!("Failed. {reason}"),
            Some(Kind::Error) => format!("Error. {reason}"),
        };
        format!("{:width$}  {status}\n", result.case.test.id)
    };
    planned().map(describe).collect()
}

/// What `-verbose` prints.
pub fn brief_lines(run: &Run, with_passes: bool) -> String {
    let describe = |result: &CaseResult| {
        let label = match Kind::of(result)? {
            Kind::Passed if with_passes => "Passed:",
            Kind::Passed => return None,
            Kind::Failed => "FAILED:",
            Kind::Error => "Error: ",
        };
        Some(format!("{label} {}\n", line(&result.case.test.id)))
    };
    run.cases.values().filter_map(describe).collect()
}

impl Totals {
    pub fn pass_over(&mut self, filter: Filter) {
        *self.filtered.entry(filter).or_default() += 1;
    }

    pub fn add(&mut self, run: &Run) {
        for result in run.cases.values() {
            match (&result.skip, Kind::of(result)) {
                (Some(reason), _) if reason.starts_with(MISSING_MODULE) => self.pass_over(Filter::Modules),
                (Some(_), _) => self.pass_over(Filter::Requires),
                (None, None) => self.not_run += 1,
                (None, Some(kind)) => {
                    *self.kinds.entry(kind).or_default() += 1;
                    self.skipped += usize::from(result.status == Status::Skipped);
                }
            }
        }
    }

    /// None if no test ran.
    pub fn worst(&self) -> Option<Kind> {
        if self.not_run > 0 { Some(Kind::Error) } else { self.kinds.keys().copied().max() }
    }
}

/// OpenJDK's makefiles read this line.
impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.worst().is_none() {
            return write!(f, "Test results: no tests selected");
        }
        let mut counts = Vec::new();
        for (kind, &count) in &self.kinds {
            let label = match kind {
                Kind::Passed => "passed",
                Kind::Failed => "failed",
                Kind::Error => "error",
            };
            counts.push((label, count));
        }
        counts.extend([("not run", self.not_run), ("skipped", self.skipped)]);
        for (filter, &count) in &self.filtered {
            let label = match filter {
                Filter::Excluded => "excluded",
                Filter::NotMatched => "not in match-list",
                Filter::Keywords => "did not match keywords",
                Filter::Modules => "did not meet module requirements",
                Filter::Requires => "did not meet platform requirements",
                Filter::PriorStatus => "did not match prior status",
            };
            counts.push((label, count));
        }
        counts.retain(|(_, count)| *count > 0);
        let parts: Vec<_> = counts.iter().map(|(label, count)| format!("{label}: {count}")).collect();
        write!(f, "Test results: {}", parts.join("; "))
    }
}
