//! What an agent offers to the fleet, and how it answers a run's needs.

use super::error::Obstacle;
use super::wire::{Answer, Manifest, Member, Need, VERSION};
use crate::catalog::Test;
use crate::plan::{Disposition, Plan, Selection};
use crate::schedule::{Demand, Machine, Pin};
use crate::vm::{Cell, Vm};

pub struct Offer {
    pub name: String,
    pub machine: Machine,
    /// The builds that need not travel here.
    pub vms: Vec<Vm>,
    pub labels: Vec<String>,
}

/// What a need's tests take of this host, or why they do not run here.
pub type Fit = Result<Demand, Answer>;

impl Offer {
    /// Why this is not the kind of agent that a run asks for.
    pub(super) fn objection(&self, run: &Manifest) -> Option<Obstacle> {
        if let Some(label) = run.labels.iter().find(|label| !self.labels.contains(label)) {
            return Some(Obstacle::LacksLabel(label.clone()));
        }
        let pin = run.settings.conduct.pin;
        if pin != Pin::Node && pin != self.machine.pin {
            return Some(Obstacle::OtherPin);
        }
        let wrapper = &run.settings.wrapper.as_ref()?.program;
        which::which(wrapper).is_err().then(|| Obstacle::LacksWrapper(wrapper.clone()))
    }

    /// Plans a sample test for each need, as a local run would. `suites` has a test of each suite, without steps, as it
    /// is on this host. This blocks, since a suite's own code may compute its conditions on the VM.
    pub(super) fn judge(&self, cell: Cell, needs: &[&Need], suites: &[Test], selection: &Selection) -> Vec<Fit> {
        let sample = |(number, need): (usize, &&Need)| Test {
            name: number.to_string(),
            resources: need.resources,
            requires: need.requires.clone(),
            ..need.suite.map(|suite| suites[suite].clone()).unwrap_or_default()
        };
        let samples = needs.iter().enumerate().map(sample).collect();
        match Plan::new(samples, vec![cell], selection, &self.machine) {
            Err(error) => vec![Err(Answer::Unfit(error.to_string())); needs.len()],
            Ok(plan) => Vec::from_iter(plan.cases.into_iter().map(|(case, how)| match (how, &case.test.fault) {
                (_, Some(fault)) => Err(Answer::Unfit(fault.clone())),
                (Disposition::Run(demand), None) => Ok(demand),
                (Disposition::Skip(reason), None) => Err(Answer::Skips(reason)),
            })),
        }
    }

    pub(super) fn member(&self, draining: bool, running: Vec<String>) -> Member {
        Member {
            name: self.name.clone(),
            version: VERSION.to_owned(),
            draining,
            jobs: self.machine.jobs,
            topology: Some(self.machine.topology.clone()),
            vms: self.vms.iter().map(|vm| (vm.name.clone(), vm.jdk.version.clone())).collect(),
            labels: self.labels.clone(),
            running,
        }
    }
}
