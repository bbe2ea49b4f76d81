//! What a hunt has learnt about one of its findings, as `results.json` and the page have it.

use serde::Serialize;

use crate::store::CaseResult;

#[derive(Serialize)]
pub struct Diagnosis<'a> {
    culprit: Option<&'a str>,
    remedy: Option<&'a str>,
    reduced_source: Option<&'a str>,
    builds: Vec<Build<'a>>,
}

#[derive(Serialize)]
struct Build<'a> {
    cell: &'a str,
    build: &'a str,
    fails: Option<bool>,
}

impl Diagnosis<'_> {
    /// None unless it is a finding.
    pub fn of(result: &CaseResult) -> Option<Diagnosis<'_>> {
        let origin = result.case.test.origin.as_ref()?;
        let builds = origin.verdicts.iter().map(|it| Build { cell: &it.cell, build: &it.build, fails: it.fails });
        Some(Diagnosis {
            culprit: origin.culprit.as_ref().map(|culprit| culprit.name.as_str()),
            remedy: origin.culprit.as_ref().map(|culprit| culprit.remedy.as_str()),
            reduced_source: origin.reduced.as_deref(),
            builds: builds.collect(),
        })
    }
}
