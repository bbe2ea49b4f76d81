//! What the running tests have reserved, and where the next one fits.

use std::collections::BTreeSet;

use super::{Demand, Domain, Machine, MemoryPolicy, Node, Pin, Placement};
use crate::catalog::{Numa, Resources};

/// A test's share of the machine, to be given back when it ends.
#[derive(Clone, Debug)]
pub struct Reservation {
    pub placement: Placement,
    pub exclusive: bool,
    /// Whether the placement's CPUs are the test's alone.
    pub owns_cpus: bool,
    domain: Domain,
    jobs: usize,
    memory: u64,
    /// The CPUs that it keeps busy on each node, by index.
    load: Vec<(usize, usize)>,
}

pub struct Ledger {
    machine: Machine,
    jobs: usize,
    memory: u64,
    exclusive: bool,
    node_load: Vec<usize>,
    node_memory: Vec<u64>,
    owned_cpus: BTreeSet<usize>,
}

impl Ledger {
    pub fn new(machine: Machine) -> Ledger {
        let nodes = machine.topology.nodes.len();
        Ledger {
            machine,
            jobs: 0,
            memory: 0,
            exclusive: false,
            node_load: vec![0; nodes],
            node_memory: vec![0; nodes],
            owned_cpus: BTreeSet::new(),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.jobs == 0
    }

    pub fn is_full(&self) -> bool {
        self.exclusive || self.jobs >= self.machine.jobs
    }

    pub fn capacity(&self) -> usize {
        self.machine.jobs
    }

    /// A reservation in the least loaded domain that has room now. `foreign` are the CPUs that other runners own.
    pub fn fit(&self, demand: &Demand, foreign: &BTreeSet<usize>) -> Option<Reservation> {
        let wanted = &demand.resources;
        let blocked = self.exclusive
            || (wanted.exclusive && !self.is_idle())
            || self.jobs + self.jobs_of(wanted) > self.machine.jobs
            || self.memory + wanted.memory.unwrap_or(0) > self.machine.topology.memory;
        if blocked {
            return None;
        }
        let mut domains = demand.domains.clone();
        domains.sort_by_key(|&domain| self.machine.nodes_of(domain).map(|node| self.crowding(node)).max());
        domains.into_iter().find_map(|domain| self.fit_in(wanted, domain, foreign))
    }

    pub fn take(&mut self, reservation: &Reservation) {
        self.jobs += reservation.jobs;
        self.memory += reservation.memory;
        self.exclusive = reservation.exclusive;
        reservation.load.iter().for_each(|&(node, cpus)| self.node_load[node] += cpus);
        if let Domain::Node(node) = reservation.domain {
            self.node_memory[node] += reservation.memory;
        }
        if reservation.owns_cpus {
            self.owned_cpus.extend(&reservation.placement.cpus);
        }
    }

    pub fn give_back(&mut self, reservation: &Reservation) {
        self.jobs -= reservation.jobs;
        self.memory -= reservation.memory;
        self.exclusive = false;
        reservation.load.iter().for_each(|&(node, cpus)| self.node_load[node] -= cpus);
        if let Domain::Node(node) = reservation.domain {
            self.node_memory[node] -= reservation.memory;
        }
        if reservation.owns_cpus {
            self.owned_cpus.retain(|cpu| !reservation.placement.cpus.contains(cpu));
        }
    }

    /// A test that is wider than `-j` runs, alone.
    fn jobs_of(&self, wanted: &Resources) -> usize {
        wanted.cpus.min(self.machine.jobs)
    }

    fn node(&self, index: usize) -> &Node {
        &self.machine.topology.nodes[index]
    }

    /// Reserved CPUs for each thousand that the node has.
    fn crowding(&self, node: usize) -> usize {
        self.node_load[node] * 1000 / self.node(node).cpu_count()
    }

    /// With more jobs than CPUs, each node takes its share of the excess.
    fn room_on(&self, node: usize) -> usize {
        let cpus = self.node(node).cpu_count();
        let share = self.machine.jobs.saturating_mul(cpus).div_ceil(self.machine.topology.cpu_count());
        cpus.max(share).saturating_sub(self.node_load[node])
    }

    fn fit_in(&self, wanted: &Resources, domain: Domain, foreign: &BTreeSet<usize>) -> Option<Reservation> {
        let memory = wanted.memory.unwrap_or(0);
        let confined_to = if let Domain::Node(index) = domain { Some(index) } else { None };
        if confined_to.is_some_and(|node| self.node_memory[node] + memory > self.machine.memory_of(domain)) {
            return None;
        }
        let owns_cpus = self.machine.pin == Pin::Core;
        let nodes = self.machine.nodes_of(domain);
        let (mut cpus, mut load, mut missing) = (Vec::new(), Vec::new(), wanted.cpus);
        let mut least_crowded_first: Vec<usize> = nodes.clone().collect();
        least_crowded_first.sort_by_key(|&node| self.crowding(node));
        for node in least_crowded_first {
            let taken = if owns_cpus {
                let free = self.free_cpus(node, foreign);
                cpus.extend(free.iter().take(missing));
                free.len().min(missing)
            } else {
                cpus.extend(self.node(node).cpus());
                self.room_on(node).min(missing)
            };
            load.push((node, taken));
            missing -= taken;
        }
        cpus.sort_unstable();

        let bindable: Vec<usize> =
            nodes.map(|node| self.node(node)).filter(|node| node.memory.is_some()).map(|node| node.id).collect();
        let policy = match (bindable.first(), confined_to) {
            (Some(&id), Some(_)) => MemoryPolicy::Bind(id),
            (Some(_), None) if wanted.numa == Numa::Interleave && self.machine.pin != Pin::None => {
                MemoryPolicy::Interleave(bindable)
            }
            _ => MemoryPolicy::Inherit,
        };
        let placement = Placement { cpus, node: confined_to.map(|node| self.node(node).id), memory: policy };
        let jobs = self.jobs_of(wanted);
        (missing == 0).then_some(Reservation {
            placement,
            exclusive: wanted.exclusive,
            owns_cpus,
            domain,
            jobs,
            memory,
            load,
        })
    }

    /// Best first: SMT siblings slow each other down, so a core is shared only when every core is in use.
    fn free_cpus(&self, node: usize, foreign: &BTreeSet<usize>) -> Vec<usize> {
        let is_free = |cpu: &&usize| !self.owned_cpus.contains(cpu) && !foreign.contains(cpu);
        let mut ranked: Vec<(usize, usize)> = Vec::new();
        for core in &self.node(node).cores {
            let busy = core.len() - core.iter().filter(is_free).count();
            ranked.extend((busy..).zip(core.iter().filter(is_free).copied()));
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, cpu)| cpu).collect()
    }
}
