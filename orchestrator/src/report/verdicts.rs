//! A run's verdicts in the compact form that history keeps, and what has changed between two of them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::builds::{self, Builds};
use super::conditions::CaseConditions;
use super::flakiness::Tally;
use crate::store::{CaseResult, KnownState, Run, Status};

/// In the order of [`Status::ALL`].
const LETTERS: &[u8; 7] = b"pfktces";
const NO_VERDICT: char = '-';

/// One run's result for each of a list of cases, which is kept apart from it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Verdicts {
    pub id: String,
    /// Of the run's folder.
    pub name: String,
    pub started_ms: u64,
    /// A letter for each case.
    pub statuses: String,
    pub durations_ms: Vec<u32>,
    /// By the case's place in the list.
    pub signatures: BTreeMap<usize, String>,
    #[serde(default)]
    pub conditions: CaseConditions,
    #[serde(default)]
    pub builds: Builds,
    /// For each case, up to and with this run.
    #[serde(default)]
    pub tallies: Vec<Tally>,
}

#[derive(Clone, Copy)]
pub struct Verdict<'a> {
    pub status: Status,
    pub signature: Option<&'a str>,
    pub duration_ms: u32,
    /// History does not keep it.
    pub known: Option<KnownState>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// It fails, and did not fail in this way the last time that it ran.
    New,
    Known,
    Flaky,
    Fixed,
}

impl Verdicts {
    pub fn of(run: &Run, name: String) -> Verdicts {
        let each = run.cases.values().map(Verdict::of);
        let verdicts = Verdicts::gather(&run.header.id, name, run.header.started_ms, each);
        Verdicts { conditions: CaseConditions::of(run), builds: builds::of(run), ..verdicts }
    }

    /// The same run's verdicts for another list of cases, given each one's place in the present list.
    pub fn rearranged(&self, places: impl Iterator<Item = Option<usize>>) -> Verdicts {
        let places: Vec<_> = places.collect();
        let each = places.iter().map(|&place| self.get(place?));
        let verdicts = Verdicts::gather(&self.id, self.name.clone(), self.started_ms, each);
        let tally =
            |place: &Option<usize>| place.and_then(|place| self.tallies.get(place)).copied().unwrap_or_default();
        let tallies = places.iter().map(tally).collect();
        Verdicts { conditions: self.conditions.rearranged(&places), builds: self.builds.clone(), tallies, ..verdicts }
    }

    fn gather<'a>(id: &str, name: String, started_ms: u64, each: impl Iterator<Item = Option<Verdict<'a>>>) -> Self {
        let (mut statuses, mut durations_ms, mut signatures) = (String::new(), Vec::new(), BTreeMap::new());
        for (place, verdict) in each.enumerate() {
            statuses.push(verdict.map_or(NO_VERDICT, |verdict| LETTERS[verdict.status as usize].into()));
            durations_ms.push(verdict.map_or(0, |verdict| verdict.duration_ms));
            signatures.extend(verdict.and_then(|verdict| Some((place, verdict.signature?.to_owned()))));
        }
        let (conditions, builds, tallies) = Default::default();
        Verdicts {
            id: id.to_owned(),
            name,
            started_ms,
            statuses,
            durations_ms,
            signatures,
            conditions,
            builds,
            tallies,
        }
    }

    /// None if the run did not have the case, or did not reach it.
    pub fn get(&self, place: usize) -> Option<Verdict<'_>> {
        let letter = self.statuses.as_bytes().get(place)?;
        Some(Verdict {
            status: Status::ALL[LETTERS.iter().position(|known| known == letter)?],
            signature: self.signatures.get(&place).map(String::as_str),
            duration_ms: *self.durations_ms.get(place)?,
            known: None,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.statuses.chars().all(|letter| letter == NO_VERDICT)
    }
}

impl<'a> Verdict<'a> {
    pub fn of(result: &'a CaseResult) -> Option<Verdict<'a>> {
        let attempt = result.telling_attempt();
        result.was_reached().then(|| Verdict {
            status: result.status,
            signature: result.signature(),
            duration_ms: attempt.map_or(0, |attempt| attempt.duration_ms.round() as u32),
            known: result.known().map(|known| known.state),
        })
    }

    pub fn ran(&self) -> bool {
        self.status != Status::Skipped
    }
}

impl Change {
    pub const ALL: [Change; 4] = [Change::New, Change::Known, Change::Flaky, Change::Fixed];

    pub fn between(before: Option<Verdict>, now: Verdict) -> Option<Change> {
        let failure = before.filter(|before| before.status.is_failure());
        let is_alike = |before: Verdict| before.status == now.status && cause(before) == cause(now);
        match now.status {
            Status::Skipped => None,
            Status::Passed => failure.map(|_| Change::Fixed),
            Status::Flaky => Some(Change::Flaky),
            _ if now.known == Some(KnownState::Failing) => Some(Change::Known),
            // A quarantine that has ended must not be prolonged by `--fail-on-new`.
            _ if now.known.is_some() => Some(Change::New),
            _ if failure.is_some_and(is_alike) => Some(Change::Known),
            _ => Some(Change::New),
        }
    }

    pub fn name(self) -> &'static str {
        ["new", "known", "flaky", "fixed"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["New failures", "Known failures", "Flaky", "Fixed"][self as usize]
    }
}

/// The signature without its line numbers and code offsets, which move with every edit and build.
fn cause(verdict: Verdict) -> String {
    static POSITION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\.[a-z]+)(:[0-9]+)+|\+0x[0-9a-f]+").expect("a valid pattern"));
    POSITION.replace_all(verdict.signature.unwrap_or_default(), "$1").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(status: Status, signature: &str) -> Verdict<'_> {
        Verdict { status, signature: Some(signature), duration_ms: 1, known: None }
    }

    #[test]
    fn a_failure_is_known_only_if_it_failed_the_same_way() {
        let now = verdict(Status::Failed, "Error at A.f(A.java:12)");
        let table = [
            (Some(verdict(Status::Failed, "Error at A.f(A.java:7)")), Change::Known),
            (Some(verdict(Status::Failed, "Error at A.g(A.java:12)")), Change::New),
            (Some(verdict(Status::Flaky, "Error at A.f(A.java:12)")), Change::New),
            (Some(verdict(Status::Passed, "")), Change::New),
            (None, Change::New),
        ];
        for (before, expected) in table {
            assert_eq!(Change::between(before, now), Some(expected));
        }
        let crashes = ["SIGSEGV in V [libjvm.so+0x5a1c] f()", "SIGSEGV in V [libjvm.so+0x77] f()"];
        let [before, now] = crashes.map(|site| verdict(Status::Crashed, site));
        assert_eq!(Change::between(Some(before), now), Some(Change::Known));
        assert_eq!(Change::between(Some(before), verdict(Status::Skipped, "")), None);
    }

    #[test]
    fn every_status_survives_its_letter() {
        let all = Verdicts::gather("", String::new(), 0, Status::ALL.into_iter().map(|it| Some(verdict(it, ""))));
        let reversed = all.rearranged((0..8).rev().map(Some));
        assert_eq!(reversed.statuses, "-sectkfp");
        assert!((0..7).map(|place| all.get(place).unwrap().status).eq(Status::ALL));
    }
}
