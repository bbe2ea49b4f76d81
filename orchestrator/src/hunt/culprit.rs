//! Finds the pass, the intrinsic or the flag without which a failure goes away.
//!
//! Turning something off also changes what the compiler does afterwards, so a culprit is a lead and no proof.

use std::sync::Arc;

use super::activity::Activity;
use super::flags::{DIAGNOSTIC, FlagList, LENIENT, name_in};
use super::lab::{Halt, Lab};
use super::{Culprit, Origin};
use crate::build::Built;
use crate::store::Status;
use crate::vm::Cell;

/// A cure must hold for so many trials. Otherwise luck would name the culprit.
const REPEATS: usize = 2;

/// A failure that does not show in each of the first runs must show in half of so many.
const RUNS_IF_INTERMITTENT: usize = 6;
/// One trial of such a failure is so many runs, which all pass by luck one time in 16.
const TRIAL_IF_INTERMITTENT: usize = 4;

/// How often a switch that cures only together with others is set aside, for the search to go on without it.
const SEARCHES: usize = 3;

/// A configuration's flags that say what is compiled and when. Nearly every failure needs them.
const STRUCTURAL: [&str; 9] = [
    "Compile",
    "Tier",
    "UseOnStackReplacement",
    "UnlockDiagnosticVMOptions",
    "IgnoreUnrecognizedVMOptions",
    "StressSeed",
    "GCALotInterval",
    "DeoptimizeALotInterval",
    "OmitStackTraceInFastThrow",
];

pub struct Inquiry<'a, 'lab> {
    pub lab: &'a mut Lab<'lab>,
    pub cell: &'a Cell,
    pub flags: &'a FlagList,
    pub origin: &'a Origin,
    pub built: &'a Arc<Built>,
}

impl Culprit {
    fn turned_off_by(flag: &str) -> Culprit {
        let name = flag.strip_prefix("-XX:DisableIntrinsic=").unwrap_or_else(|| name_in(flag));
        Culprit { name: name.to_owned(), remedy: format!("with {flag}") }
    }
}

impl Inquiry<'_, '_> {
    /// Those that `known` names are tried first, so that an old bug is not laid on something new.
    pub async fn culprit(&mut self, known: &[String]) -> Result<Option<Culprit>, Halt> {
        let log = self.lab.folder().join("culprit.xml");
        let (status, stdout) = self.run(&self.with(&Activity::flags(self.flags, &log))).await?;
        let activity = Activity::take(&stdout, &log);
        let Some(trial) = self.runs_in_a_trial(status).await? else { return Ok(None) };
        let proof = REPEATS * trial;
        let intrinsics = activity.intrinsics().into_iter().map(|name| format!("-XX:DisableIntrinsic={name}"));
        let mut switches: Vec<_> = intrinsics.chain(self.flags.switches()).collect();
        for switch in switches.iter().filter(|switch| known.contains(&Culprit::turned_off_by(switch).name)) {
            if self.passes(&self.with(std::slice::from_ref(switch)), proof).await? {
                return Ok(Some(Culprit::turned_off_by(switch)));
            }
        }
        for _ in 0..SEARCHES {
            let Some(last) = self.last_of_the_fewest(&switches, trial).await? else { break };
            let switch = switches.remove(last);
            if self.passes(&self.with(std::slice::from_ref(&switch)), proof).await? {
                return Ok(Some(Culprit::turned_off_by(&switch)));
            }
        }
        self.own_flag(proof).await
    }

    /// How many passes in a row say that the failure is gone. None if it is too rare to tell.
    async fn runs_in_a_trial(&mut self, first: Status) -> Result<Option<usize>, Halt> {
        let mut failures = usize::from(first.is_failure());
        for runs in 2..=RUNS_IF_INTERMITTENT {
            failures += usize::from(self.run(&self.with(&[])).await?.0.is_failure());
            if runs == REPEATS && failures == runs {
                return Ok(Some(1));
            }
        }
        Ok((2 * failures >= RUNS_IF_INTERMITTENT).then_some(TRIAL_IF_INTERMITTENT))
    }

    /// Bisects for the shortest start of the list with which the test passes.
    async fn last_of_the_fewest(&mut self, switches: &[String], trial: usize) -> Result<Option<usize>, Halt> {
        let (mut too_few, mut enough) = (0, switches.len());
        if enough == 0 || !self.passes(&self.with(switches), trial).await? {
            return Ok(None);
        }
        while enough - too_few > 1 {
            let middle = too_few.midpoint(enough);
            if self.passes(&self.with(&switches[..middle]), trial).await? {
                enough = middle;
            } else {
                too_few = middle;
            }
        }
        Ok(Some(too_few))
    }

    /// One of the configuration's, such as a stress flag or a collector.
    async fn own_flag(&mut self, proof: usize) -> Result<Option<Culprit>, Halt> {
        let own = &self.origin.configuration.flags;
        let is_structural = |flag: &str| STRUCTURAL.iter().any(|start| name_in(flag).starts_with(start));
        for flag in own.iter().filter(|flag| flag.starts_with("-XX:") && !is_structural(flag)) {
            let others: Vec<_> = own.iter().filter(|other| *other != flag).cloned().collect();
            if self.passes(&others, proof).await? {
                return Ok(Some(Culprit { name: name_in(flag).to_owned(), remedy: format!("without {flag}") }));
            }
        }
        Ok(None)
    }

    /// The configuration's flags, and then these, which win.
    fn with(&self, more: &[String]) -> Vec<String> {
        let unlocking = (!more.is_empty()).then_some([LENIENT, DIAGNOSTIC]).into_iter().flatten().map(str::to_owned);
        self.origin.configuration.flags.iter().cloned().chain(unlocking).chain(more.iter().cloned()).collect()
    }

    async fn passes(&mut self, flags: &[String], times: usize) -> Result<bool, Halt> {
        for _ in 0..times {
            if self.run(flags).await?.0 != Status::Passed {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn run(&mut self, flags: &[String]) -> Result<(Status, String), Halt> {
        let mut test = self.origin.test();
        test.steps[0].flags = flags.to_vec();
        let attempt = self.lab.run(&test, self.cell, self.built).await?;
        Ok((attempt.status, self.lab.stdout(&attempt)))
    }
}
