//! Judges `known:`. A quarantined failure keeps its status, and does not fail the run.
//!
//! The date is that of each attempt, so a report says the same whenever it is made.

use std::fmt;

use serde::Serialize;

use super::{Attempt, CaseResult, Status};
use crate::catalog::{Known, output_pattern};

#[derive(Clone, Copy, Serialize)]
pub struct Quarantine<'a> {
    pub bug: Option<&'a str>,
    pub until: Option<&'a str>,
    pub state: KnownState,
}

/// From the mildest to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum KnownState {
    Passing,
    /// As is expected.
    Failing,
    Expired,
    Different,
}

impl CaseResult {
    /// None unless it has a `known:`, and ran.
    pub fn known(&self) -> Option<Quarantine<'_>> {
        let known = self.case.test.known.as_deref().filter(|_| self.status != Status::Skipped)?;
        let mut state = self.attempts.iter().map(|attempt| attempt.state_under(known)).max()?;
        if self.exceeds_bound {
            let texts = [self.signature(), self.reason.as_deref()];
            state = state.max(state_of(known, self.status, texts, self.telling_attempt()?.started_ms));
        }
        Some(Quarantine { bug: known.bug.as_deref(), until: known.until.as_deref(), state })
    }

    pub fn is_quarantined(&self) -> bool {
        self.status.is_failure() && self.known().is_some_and(|known| known.state == KnownState::Failing)
    }

    pub fn fails_run(&self) -> bool {
        self.status.is_failure() && !self.is_quarantined()
    }
}

impl Attempt {
    pub fn state_under(&self, known: &Known) -> KnownState {
        state_of(known, self.status, [self.signature.as_deref(), self.reason.as_deref()], self.started_ms)
    }
}

fn state_of(known: &Known, status: Status, texts: [Option<&str>; 2], at_ms: u64) -> KnownState {
    if !status.is_failure() {
        return KnownState::Passing;
    }
    let is_expected = match &known.signature {
        Some(pattern) => output_pattern(pattern)
            .is_ok_and(|pattern| texts.into_iter().flatten().any(|text| pattern.is_match(text.as_bytes()))),
        // A test that does not build or start has not met the bug.
        None => status != Status::Error,
    };
    if !is_expected {
        KnownState::Different
    } else if known.has_expired_by(at_ms) {
        KnownState::Expired
    } else {
        KnownState::Failing
    }
}

impl fmt::Display for Quarantine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let failure = self.bug.map_or("known failure".to_owned(), |bug| format!("known failure {bug}"));
        match (self.state, self.until) {
            (KnownState::Passing, _) => write!(f, "passes despite its {failure}; if that is fixed, remove `known`"),
            (KnownState::Failing, None) => write!(f, "{failure}"),
            (KnownState::Failing, Some(until)) => write!(f, "{failure}, until {until}"),
            (KnownState::Expired, until) => write!(f, "its {failure} expired after {}", until.unwrap_or_default()),
            (KnownState::Different, _) => write!(f, "this is not its {failure}"),
        }
    }
}
