//! What an agent offers to the fleet, and which of a run's queues it can therefore serve.

use std::sync::Arc;

use super::wire::{Answer, Manifest, Member, Need, VERSION};
use crate::catalog::{Classes, Test};
use crate::plan::{Disposition, Plan, Selection};
use crate::schedule::{Demand, Machine, Pin};
use crate::vm::{Cell, Vm};

pub struct Offer {
    pub name: String,
    pub machine: Machine,
    pub vms: Vec<Vm>,
    pub labels: Vec<String>,
}

impl Offer {
    /// The cell with this host's VM in it, and what its tests take of this host.
    pub(super) fn meet(&self, need: &Need, run: &Manifest) -> Result<(Arc<Cell>, Demand), Answer> {
        if let Some(label) = run.labels.iter().find(|label| !self.labels.contains(label)) {
            return Err(Answer::Unfit(format!("lacks the label `{label}`")));
        }
        let pin = run.settings.conduct.pin;
        if pin != Pin::Node && pin != self.machine.pin {
            return Err(Answer::Unfit("was started with another --pin".into()));
        }
        let (name, java) = (&need.cell.vm.name, need.cell.vm.jdk.release());
        let Some(vm) = self.vms.iter().find(|vm| vm.name == *name && vm.jdk.release() == java) else {
            return Err(Answer::Unfit(format!("lacks the VM `{name}` for Java {java}")));
        };
        let sample = Test {
            resources: need.resources,
            requires: need.requires.clone(),
            classes: Classes { modules: need.modules.clone(), ..Classes::default() },
            ..Test::default()
        };
        let cell = Cell { vm: vm.clone(), ..need.cell.clone() };
        let plan = Plan::new(vec![sample], vec![cell], &Selection::default(), &self.machine);
        match plan.map(|mut plan| plan.cases.swap_remove(0)) {
            Ok((case, Disposition::Run(demand))) => Ok((case.cell, demand)),
            Ok((_, Disposition::Skip(reason))) => Err(Answer::Skips(reason)),
            Err(error) => Err(Answer::Unfit(error.to_string())),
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
