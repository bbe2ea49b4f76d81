//! Judges `within`: whether a benchmark stays within so many times another.
//!
//! It fails only if the data show that it does not.

use std::fmt;

use indexmap::IndexSet;
use serde::Serialize;

use super::{CaseResult, Measured, Run, Status};
use crate::bench::statistics::Ratio;
use crate::plan::Case;

#[derive(Serialize)]
pub struct Judgement<'a> {
    pub baseline: &'a str,
    pub times: f64,
    pub verdict: Verdict,
    pub measured: Option<Ratio>,
    pub spans_hosts: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Holds,
    Exceeded,
    Inconclusive,
    /// The run has no score for the baseline.
    Unchecked,
}

pub fn judge<'a>(run: &Run, own: &Measured<'a>) -> Vec<Judgement<'a>> {
    let judgements = own.bench.bounds.iter().map(|bound| {
        let baseline = run.cases.get(&Case::name_of(&bound.baseline, &own.result.case.cell.name));
        let baseline = baseline.and_then(Measured::of);
        let measured = baseline.as_ref().map(|baseline| own.against(baseline));
        let verdict = match measured.map(|ratio| ratio.interval) {
            None => Verdict::Unchecked,
            Some(Some([_, high])) if high <= bound.times => Verdict::Holds,
            Some(Some([low, _])) if low > bound.times => Verdict::Exceeded,
            Some(_) => Verdict::Inconclusive,
        };
        let spans_hosts = baseline.is_some_and(|baseline| own.spans_hosts(&baseline));
        Judgement { baseline: &bound.baseline, times: bound.times, verdict, measured, spans_hosts }
    });
    judgements.collect()
}

/// Fails each benchmark that would pass but for a bound. Its attempts stay as they were recorded.
pub fn enforce(run: &mut Run) {
    for place in 0..run.cases.len() {
        let result = &run.cases[place];
        let Some(own) = Measured::of(result) else { continue };
        if result.status.is_failure() {
            continue;
        }
        if let Some(reason) =
            judge(run, &own).iter().find(|it| it.verdict == Verdict::Exceeded).map(|it| it.to_string())
        {
            let result = &mut run.cases[place];
            (result.status, result.reason, result.exceeds_bound) = (Status::Failed, Some(reason), true);
        }
    }
}

/// What has to run for a failure to recur: the case, and its baselines if it exceeds a bound.
pub fn with_baselines<'a>(run: &'a Run, result: &'a CaseResult) -> Vec<&'a Case> {
    let case = &result.case;
    let bounds = case.test.bench.iter().filter(|_| result.exceeds_bound).flat_map(|bench| &bench.bounds);
    let names = IndexSet::<_>::from_iter(bounds.map(|bound| Case::name_of(&bound.baseline, &case.cell.name)));
    [case].into_iter().chain(names.iter().filter_map(|name| Some(&run.cases.get(name)?.case))).collect()
}

impl fmt::Display for Judgement<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let verdict = ["holds", "exceeded", "inconclusive", "unchecked"][self.verdict as usize];
        write!(f, "within {} times {}: {verdict}, ", self.times, self.baseline)?;
        match self.measured {
            Some(ratio) => write!(f, "at {ratio}{}", if self.spans_hosts { ", across hosts" } else { "" }),
            None => write!(f, "since the run has no score for that"),
        }
    }
}
