//! The part of a host that a run uses, and what a test can ask of it.

use serde::{Deserialize, Serialize};

use super::{Node, Topology};
use crate::catalog::{Numa, Resources};
use crate::units::show_bytes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Pin {
    /// To one NUMA node's CPUs and memory
    Node,
    /// To as many CPUs of its own as the test reserves
    Core,
    /// Leave placement to the kernel
    None,
}

#[derive(Clone, Debug)]
pub struct Machine {
    pub topology: Topology,
    /// How many CPUs the running tests may reserve together.
    pub jobs: usize,
    pub pin: Pin,
}

/// Where a test's CPUs and memory come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// An index into [`Topology::nodes`].
    Node(usize),
    Whole,
}

/// What a test needs. It fits each of its domains when the machine is idle.
#[derive(Clone, Debug)]
pub struct Demand {
    pub resources: Resources,
    pub domains: Vec<Domain>,
}

/// What a test gets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// Its affinity mask, sorted.
    pub cpus: Vec<usize>,
    /// The id of the node that it is confined to.
    pub node: Option<usize>,
    pub memory: MemoryPolicy,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MemoryPolicy {
    Inherit,
    Bind(usize),
    Interleave(Vec<usize>),
}

/// Why a test can never run on a machine.
#[derive(Debug, thiserror::Error)]
pub enum Shortfall {
    #[error("needs {wanted} CPUs, and {place} gives us {given}")]
    Cpus { wanted: usize, place: String, given: usize },
    #[error("needs {} of memory, and {place} gives us {}", show_bytes(*wanted), show_bytes(*given))]
    Memory { wanted: u64, place: String, given: u64 },
    #[error("needs NUMA node {0}, where this host gives us no CPU")]
    Node(usize),
}

impl Machine {
    /// More jobs than CPUs is allowed, for tests that mostly wait, unless each test is to have CPUs of its own.
    pub fn new(topology: Topology, jobs: Option<usize>, pin: Pin) -> Machine {
        let jobs = jobs.unwrap_or(topology.cpu_limit);
        let jobs = if pin == Pin::Core { jobs.min(topology.cpu_count()) } else { jobs };
        Machine { topology, jobs, pin }
    }

    /// Where a test could ever run here, or why it never can.
    pub fn domains(&self, wanted: &Resources) -> Result<Vec<Domain>, Shortfall> {
        let Topology { nodes, cpu_limit, memory } = &self.topology;
        room_for(wanted, "this host", *cpu_limit, *memory)?;
        let room_on = |node: &Node| {
            room_for(wanted, &format!("node {}", node.id), node.cpu_count(), node.memory.unwrap_or(*memory))
        };
        let fitting: Vec<usize> = match wanted.numa {
            Numa::Interleave => Vec::new(),
            Numa::Local => (0..nodes.len()).filter(|&index| room_on(&nodes[index]).is_ok()).collect(),
            Numa::Node(id) => {
                let index = nodes.iter().position(|node| node.id == id);
                let index = index.ok_or(Shortfall::Node(id))?;
                room_on(&nodes[index])?;
                vec![index]
            }
        };
        let unconfined = fitting.is_empty() || self.pin == Pin::None;
        Ok(if unconfined { vec![Domain::Whole] } else { fitting.into_iter().map(Domain::Node).collect() })
    }

    /// The indices of a domain's nodes.
    pub fn nodes_of(&self, domain: Domain) -> std::ops::Range<usize> {
        match domain {
            Domain::Node(index) => index..index + 1,
            Domain::Whole => 0..self.topology.nodes.len(),
        }
    }

    /// What `Runtime.availableProcessors()` will say.
    pub fn processors_seen(&self, wanted: &Resources, domain: Domain) -> usize {
        let in_domain = self.topology.nodes[self.nodes_of(domain)].iter().map(Node::cpu_count).sum();
        self.topology.cpu_limit.min(if self.pin == Pin::Core { wanted.cpus } else { in_domain })
    }

    pub fn memory_of(&self, domain: Domain) -> u64 {
        let on_node = if let Domain::Node(index) = domain { self.topology.nodes[index].memory } else { None };
        self.topology.memory.min(on_node.unwrap_or(u64::MAX))
    }
}

fn room_for(wanted: &Resources, place: &str, cpus: usize, memory: u64) -> Result<(), Shortfall> {
    match wanted.memory {
        _ if wanted.cpus > cpus => Err(Shortfall::Cpus { wanted: wanted.cpus, place: place.to_owned(), given: cpus }),
        Some(bytes) if bytes > memory => {
            Err(Shortfall::Memory { wanted: bytes, place: place.to_owned(), given: memory })
        }
        _ => Ok(()),
    }
}
