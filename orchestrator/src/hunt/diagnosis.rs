//! What follows a confirmed finding: its culprit, and for the first of its group a reduced case and the builds that fail.

use std::sync::Arc;
use std::time::Duration;

use super::culprit::Inquiry;
use super::finding::signature;
use super::flags::LENIENT;
use super::lab::{Halt, Lab, TIMEOUT_MS};
use super::round::Round;
use super::{Finding, HuntedBuild, Origin, Verdict};
use crate::build::Built;
use crate::reduce::write::write;
use crate::reduce::{Candidate, Reducer, Signature, Suspects};
use crate::store::Status;
use crate::vm::{Cell, JdkChoice, Vm};

/// How often a case may pass before it counts as passing, while it is reduced or tried on another build.
const TRIALS: u32 = 4;

impl Round<'_> {
    /// Says whether the finding is new. It is kept with what has been learnt, whatever stops the round.
    pub(super) async fn diagnose(&mut self, mut finding: Finding, built: &Arc<Built>) -> Result<bool, Halt> {
        let Some(failure) = finding.attempts.last().filter(|last| last.status.is_failure()).cloned() else {
            self.record.harvest.findings.push(finding);
            return Ok(true);
        };
        let known = &self.search.known;
        let is_known = |origin: &Origin| {
            let culprit = origin.culprit.as_ref().map(|culprit| culprit.name.clone());
            culprit.into_iter().chain(signature(&failure, origin)).any(|name| known.contains(&name))
        };
        if !is_known(&finding.origin) {
            let (cell, flags, origin) = (self.cell, &*self.flags, &finding.origin);
            match (Inquiry { lab: &mut self.lab, cell, flags, origin, built }).culprit(known).await {
                Ok(culprit) => finding.origin.culprit = culprit,
                Err(halt) => {
                    // Without its culprit, a known finding would pass for a new one.
                    self.record.harvest.findings.extend(known.is_empty().then_some(finding));
                    return Err(halt);
                }
            }
        }
        let group = signature(&failure, &finding.origin).unwrap_or_default();
        if is_known(&finding.origin) {
            self.record.harvest.known += 1;
            self.record.notes.push(format!("{} is known: {group}", finding.origin.class()));
            return Ok(false);
        }
        let is_first = self.memory.lessons().groups.insert(group.clone());
        let signature = Signature { status: failure.status, text: group };
        let studied = if is_first { self.study(&mut finding.origin, signature, built).await } else { Ok(()) };
        self.record.harvest.findings.push(finding);
        studied.map(|()| true)
    }

    async fn study(&mut self, origin: &mut Origin, signature: Signature, built: &Arc<Built>) -> Result<(), Halt> {
        let (cell, program) = (self.cell.clone(), Some(origin.program()));
        let mut case = Candidate { test: origin.test(), cell, built: built.clone(), program };
        if self.search.reduce_ms > 0 {
            self.reduce(&mut case, origin, signature).await?;
        }
        for HuntedBuild { cell, vm, jdk } in &self.search.builds {
            let choice = JdkChoice { home: Some(jdk.clone()), compile_jdk: None };
            let (build, fails) = match Vm::resolve(vm, &choice) {
                _ if *cell == self.cell.name => (self.cell.vm.jdk.describe(), Some(true)),
                Ok(vm) => {
                    let other = Cell::new(vm, case.cell.flags.clone());
                    (other.vm.jdk.describe(), fails_on(&other, &case, origin, &mut self.lab).await?)
                }
                // An agent need not have it.
                Err(_) => (String::new(), None),
            };
            origin.verdicts.push(Verdict { cell: cell.clone(), build, fails });
        }
        Ok(())
    }

    async fn reduce(&mut self, case: &mut Candidate, origin: &mut Origin, signature: Signature) -> Result<(), Halt> {
        let (lab, cell) = (self.lab.lend(Duration::from_millis(self.search.reduce_ms)), self.cell.clone());
        let (best, remarks) = (case.clone(), Vec::new());
        let mut reducer = Reducer { lab, best, cell, signature, trials: None, runs: 0, remarks, say: &|_| {} };
        let ended = reducer.reduce(TRIALS, &Suspects::Builds(Vec::new())).await;
        if reducer.trials.is_some() {
            if ended.is_err() {
                reducer.remarks.push("It may not be minimal, since its time ran out".to_owned());
            }
            let summary = format!("On {}: {}", self.cell.vm.name, reducer.signature.text);
            let written = write(&reducer.best, &summary, &reducer.remarks, &reducer.lab.folder().join("case"))?;
            (origin.reduced, *case) = (Some(written.minimal_case), reducer.best);
        }
        match ended {
            Err(Halt::OutOfTime) => Ok(()),
            ended => ended,
        }
    }
}

/// None if that build cannot compile or run the case. Its own interpreter is the reference, unless that is the suspect.
async fn fails_on(cell: &Cell, case: &Candidate, origin: &Origin, lab: &mut Lab<'_>) -> Result<Option<bool>, Halt> {
    let built = match lab.compile(case.program.as_slice(), cell, &case.built).await {
        Err(Halt::Unfit(_)) => return Ok(None),
        compiled => compiled?,
    };
    let mut test = case.test.clone();
    test.steps[0].flags.insert(0, LENIENT.to_owned());
    if origin.expected.is_some() && origin.against.is_none() {
        let (Some(checksum), _) = origin.consult_reference(lab, cell, &built, TIMEOUT_MS).await? else {
            return Ok(None);
        };
        test.steps[0].args = vec![checksum.to_string()];
    }
    for _ in 0..TRIALS {
        match lab.run(&test, cell, &built).await?.status {
            Status::Error => return Ok(None),
            status if status.is_failure() => return Ok(Some(true)),
            _ => {}
        }
    }
    Ok(Some(false))
}
