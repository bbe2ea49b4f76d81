//! What decides a test's time besides its code and the VM's build. Two times are compared only if these are equal.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::plan::Settings;
use crate::store::{CaseResult, LaunchMode, Run};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Conditions {
    pub recorded: bool,
    pub forked: bool,
    pub stress_time_ms: Option<u64>,
    /// The timeout, iteration and thread factors, as text so that they can be hashed.
    pub factors: String,
    pub host: String,
    pub flags: Vec<String>,
}

/// A way in which two cases ran differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum Aspect {
    Recording,
    Launch,
    StressTime,
    Factors,
    Host,
    Flags,
}

/// The conditions of each of a list of cases. Most are shared, so each is stored once.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CaseConditions {
    distinct: IndexSet<Conditions>,
    of_case: Vec<Option<usize>>,
}

impl Conditions {
    /// Of the attempt that explains the verdict, which is the one whose time is shown.
    pub fn of(result: &CaseResult, settings: &Settings) -> Option<Conditions> {
        let attempt = result.telling_attempt()?;
        let [iteration, thread] = [settings.iteration_factor, settings.thread_factor].map(|it| it.unwrap_or(1.0));
        Some(Conditions {
            recorded: settings.record || attempt.recording.is_some(),
            forked: attempt.launch == LaunchMode::Forked,
            stress_time_ms: settings.stress_time_ms,
            factors: format!("{} {iteration} {thread}", settings.timeout_factor),
            host: attempt.host.clone(),
            flags: result.case.cell.flags.clone(),
        })
    }

    pub fn differences(&self, other: &Conditions) -> Vec<Aspect> {
        let aspects = [
            (Aspect::Recording, self.recorded != other.recorded),
            (Aspect::Launch, self.forked != other.forked),
            (Aspect::StressTime, self.stress_time_ms != other.stress_time_ms),
            (Aspect::Factors, self.factors != other.factors),
            (Aspect::Host, self.host != other.host),
            (Aspect::Flags, self.flags != other.flags),
        ];
        aspects.into_iter().filter(|&(_, differs)| differs).map(|(aspect, _)| aspect).collect()
    }
}

impl From<Aspect> for &str {
    fn from(aspect: Aspect) -> Self {
        match aspect {
            Aspect::Recording => "recording",
            Aspect::Launch => "launch",
            Aspect::StressTime => "stress time",
            Aspect::Factors => "factors",
            Aspect::Host => "host",
            Aspect::Flags => "VM flags",
        }
    }
}

impl CaseConditions {
    pub fn of(run: &Run) -> CaseConditions {
        let mut distinct = IndexSet::new();
        let each = run.cases.values().map(|result| Conditions::of(result, &run.header.settings));
        let of_case = each.map(|conditions| Some(distinct.insert_full(conditions?).0)).collect();
        CaseConditions { distinct, of_case }
    }

    /// For another list of cases, given each one's place in the present list.
    pub fn rearranged(&self, places: &[Option<usize>]) -> CaseConditions {
        let of_case = places.iter().map(|&place| *self.of_case.get(place?)?).collect();
        CaseConditions { distinct: self.distinct.clone(), of_case }
    }

    /// None if the case had no attempt, or if its run is remembered from a release that kept no conditions.
    pub fn get(&self, place: usize) -> Option<&Conditions> {
        self.distinct.get_index((*self.of_case.get(place)?)?)
    }
}
