//! What does not fail a run but wants someone's attention, as lists that the terminal and `summary.md` both show.

use super::Report;
use crate::store::{KnownState, Run};

pub struct List<'a> {
    pub title: &'static str,
    /// Cases' names, each with a remark.
    pub entries: Vec<(&'a str, String)>,
}

/// Quarantined failures, those that have begun to pass, and tests that are near their timeout.
pub fn of_run(run: &Run) -> [List<'_>; 3] {
    let (mut quarantined, mut passing, mut near) = (Vec::new(), Vec::new(), Vec::new());
    for (name, result) in &run.cases {
        match result.known() {
            Some(known) if result.is_quarantined() => quarantined.push((name.as_str(), known.to_string())),
            Some(known) if known.state == KnownState::Passing => passing.push((name.as_str(), known.to_string())),
            _ => {}
        }
        near.extend(result.near_timeout().map(|time| (name.as_str(), time)));
    }
    near.sort_by(|(_, a), (_, b)| b.share().total_cmp(&a.share()));
    let near = near.into_iter().map(|(name, time)| (name, time.to_string())).collect();
    [
        List { title: "Quarantined", entries: quarantined },
        List { title: "Known failures that now pass", entries: passing },
        List { title: "Close to their timeout", entries: near },
    ]
}

/// Empty for a first run, whose flaky tests are listed anyway.
pub fn flaky<'a>(report: &Report<'a>) -> List<'a> {
    let ranking = if report.history.runs.is_empty() { Vec::new() } else { report.flaky_ranking() };
    List {
        title: "Flakiest over all runs",
        entries: ranking.iter().map(|test| (test.name, test.to_string())).collect(),
    }
}
