//! What a verdict belongs to. `--resume` and `--changed` keep an earlier one only if it is at the same inputs.

use std::collections::HashMap;
use std::sync::Arc;

use crate::build::inputs::{Inputs, Lister, Survey};
use crate::build::{Cache, Toolchain, libraries_version};
use crate::error::Result;
use crate::plan::Case;
use crate::store::{CaseResult, Run};
use crate::vm::Jdk;

/// The inputs of some cases, as they were when this was made.
pub struct Fingerprints {
    survey: Survey,
    /// Many cases share a test or a cell, and so a list.
    lists: Vec<Inputs>,
    /// By the case's name.
    cases: HashMap<String, Fingerprint>,
}

struct Fingerprint {
    text: String,
    /// The places of its test's list and its cell's.
    lists: [usize; 2],
}

impl Fingerprints {
    pub fn take<'a>(cases: impl IntoIterator<Item = &'a Case>) -> Result<Fingerprints> {
        let (mut lister, mut lists, mut places) = (Lister::default(), Vec::new(), HashMap::<*const (), usize>::new());
        let mut listed = Vec::new();
        for case in cases {
            let mut place_of = |shared: *const (), list: &dyn Fn(&mut Lister) -> Inputs| {
                *places.entry(shared).or_insert_with(|| {
                    lists.push(list(&mut lister));
                    lists.len() - 1
                })
            };
            let of_test = place_of(Arc::as_ptr(&case.test).cast(), &|lister| lister.of_test(&case.test));
            let of_cell = place_of(Arc::as_ptr(&case.cell).cast(), &|lister| lister.of_cell(&case.cell));
            listed.push((case, [of_test, of_cell]));
        }
        let survey = Survey::take(&lists, &Cache::open()?);
        let digests: Vec<_> = lists.iter().map(|inputs| survey.digest(inputs)).collect();
        let ours = libraries_version();
        let cases = listed.into_iter().map(|(case, lists)| {
            let mut key = ours.clone();
            key.add(&case.cell.vm.jdk.build).add(digests[lists[0]].as_bytes()).add(digests[lists[1]].as_bytes());
            (case.name.clone(), Fingerprint { text: format!("{:016x}", key.number()), lists })
        });
        Ok(Fingerprints { survey, cases: cases.collect(), lists })
    }

    pub fn of(&self, case: &Case) -> &str {
        &self.cases[&case.name].text
    }

    /// `compiler` is that of one of the cases.
    pub fn toolchain<'a>(&self, compiler: &'a Jdk) -> Toolchain<'a> {
        Toolchain::surveyed(compiler, &self.survey)
    }

    /// The cases whose inputs have been written to since. Their attempts may have read other contents than these.
    pub fn touched_cases(&self) -> Vec<String> {
        let touched = self.survey.touched(&self.lists);
        let is_touched: Vec<_> = self.lists.iter().map(|list| list.iter().any(|it| touched.contains(it))).collect();
        let cases = self.cases.iter().filter(|(_, case)| case.lists.iter().any(|&place| is_touched[place]));
        let mut names: Vec<_> = cases.map(|(name, _)| name.clone()).collect();
        names.sort_unstable();
        names
    }

    /// Whether all the attempts of `result`, a case of `run`, were certainly at these inputs.
    pub fn vouch_for(&self, result: &CaseResult, run: &Run) -> bool {
        let (name, attempts) = (&result.case.name, &result.attempts);
        let Some(now) = self.cases.get(name) else { return false };
        if attempts.iter().any(|attempt| attempt.fingerprint != now.text) {
            return false;
        }
        let last_change_ms = now.lists.map(|place| self.survey.last_change_ms(&self.lists[place]));
        let first_start_ms = attempts.iter().map(|attempt| attempt.started_ms).min().unwrap_or(u64::MAX);
        run.sittings.iter().enumerate().all(|(number, sitting)| {
            let next_start_ms = run.sittings.get(number + 1).map_or(u64::MAX, |next| next.started_ms);
            let was_touched = match &sitting.end {
                Some(ending) => ending.touched.binary_search(name).is_ok(),
                // A runner that was killed could not look.
                None => last_change_ms.iter().any(|&change_ms| change_ms >= sitting.started_ms),
            };
            !was_touched || first_start_ms >= next_start_ms
        })
    }
}
