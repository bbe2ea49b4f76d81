//! The host's nodes, cores and memory, within the affinity mask and the cgroup limits that this process was given.

use std::collections::BTreeSet;
use std::path::Path;

use super::CpuMask;
use crate::error::{IoContext, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Topology {
    /// The nodes on which we may use a CPU.
    pub nodes: Vec<Node>,
    /// How many CPUs we may keep busy: fewer than the nodes hold under a cgroup's quota.
    pub cpu_limit: usize,
    pub memory: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub id: usize,
    /// Each physical core's CPUs: its SMT siblings.
    pub cores: Vec<Vec<usize>>,
    /// None where memory cannot be bound to the node: it has none, or we may not use it.
    pub memory: Option<u64>,
}

impl Node {
    pub fn cpus(&self) -> impl Iterator<Item = usize> {
        self.cores.iter().flatten().copied()
    }

    pub fn cpu_count(&self) -> usize {
        self.cores.iter().map(Vec::len).sum()
    }
}

impl Topology {
    pub fn detect() -> Result<Topology> {
        let cpus = CpuMask::ours().cannot_do("read the affinity mask")?.cpus();
        Ok(Topology {
            nodes: read_nodes(Path::new("/sys/devices/system"), &cpus, &super::numa::bindable_nodes()),
            cpu_limit: std::thread::available_parallelism().cannot_do("count the CPUs")?.get(),
            memory: usable_memory().map_err(std::io::Error::other).cannot_do("read the size of memory")?,
        })
    }

    pub fn cpu_count(&self) -> usize {
        self.nodes.iter().map(Node::cpu_count).sum()
    }
}

fn usable_memory() -> Result<u64, sysinfo::Error> {
    let (mut system, us) = (sysinfo::System::new()?, sysinfo::get_current_pid()?);
    system.refresh_memory();
    system.refresh_processes_specifics(
        sysinfo::ProcessesToUpdate::Some(&[us]),
        false,
        sysinfo::ProcessRefreshKind::nothing(),
    );
    let limits = system.process(us).and_then(sysinfo::Process::cgroup_limits);
    Ok(limits.map_or(u64::MAX, |limits| limits.total_memory).min(system.total_memory()))
}

/// A kernel without NUMA lists no nodes, and has all its CPUs on node 0.
fn read_nodes(system: &Path, allowed_cpus: &BTreeSet<usize>, bindable: &BTreeSet<usize>) -> Vec<Node> {
    let read = |file: String| std::fs::read_to_string(system.join(file)).unwrap_or_default();
    let cores_of = |cpus: BTreeSet<usize>| {
        let core_of = |&cpu: &usize| {
            let mut siblings = parse_list(&read(format!("cpu/cpu{cpu}/topology/thread_siblings_list")));
            siblings.insert(cpu);
            siblings.intersection(&cpus).copied().collect::<Vec<_>>()
        };
        Vec::from_iter(cpus.iter().map(core_of).collect::<BTreeSet<_>>())
    };
    let node = |id: usize| {
        let meminfo = read(format!("node/node{id}/meminfo"));
        let kilobytes = meminfo.split_whitespace().skip_while(|&word| word != "MemTotal:").nth(1);
        let memory = kilobytes.and_then(|text| text.parse::<u64>().ok()).map(|kilobytes| kilobytes << 10);
        Node {
            id,
            cores: cores_of(&parse_list(&read(format!("node/node{id}/cpulist"))) & allowed_cpus),
            memory: memory.filter(|&bytes| bytes > 0 && bindable.contains(&id)),
        }
    };
    let online = parse_list(&read("node/online".into()));
    let nodes: Vec<Node> = online.into_iter().map(node).filter(|node| !node.cores.is_empty()).collect();
    if nodes.is_empty() { vec![Node { id: 0, cores: cores_of(allowed_cpus.clone()), memory: None }] } else { nodes }
}

/// Reads the kernel's `0-3,8`.
fn parse_list(text: &str) -> BTreeSet<usize> {
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    text.trim().split(',').filter_map(range).flatten().collect()
}

/// Writes sorted numbers as the kernel does: `0-3,8`.
pub fn show_list(numbers: &[usize]) -> String {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_nodes_within_the_mask() {
        let system = tempfile::tempdir().unwrap();
        let write = |file: String, text: &str| {
            let path = system.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        };
        write("node/online".into(), "0-2,4\n");
        for (node, cpus, kilobytes) in [(0, "0-1,4-5", 1024), (1, "2,6", 2048), (2, "", 4096), (4, "3,7", 0)] {
            write(format!("node/node{node}/cpulist"), cpus);
            write(format!("node/node{node}/meminfo"), &format!("Node {node} MemTotal:  {kilobytes} kB\n"));
        }
        for cpu in 0..8 {
            write(format!("cpu/cpu{cpu}/topology/thread_siblings_list"), &format!("{},{}\n", cpu % 4, cpu % 4 + 4));
        }
        let nodes = read_nodes(system.path(), &parse_list("0-4,6"), &parse_list("0,2,4"));
        let expected = [
            Node { id: 0, cores: vec![vec![0, 4], vec![1]], memory: Some(1 << 20) },
            Node { id: 1, cores: vec![vec![2, 6]], memory: None },
            Node { id: 4, cores: vec![vec![3]], memory: None },
        ];
        assert_eq!(nodes, expected);
    }

    #[test]
    fn a_kernel_without_numa_has_one_node() {
        let nodes = read_nodes(Path::new("/nonexistent"), &parse_list("2-3"), &BTreeSet::new());
        assert_eq!(nodes, [Node { id: 0, cores: vec![vec![2], vec![3]], memory: None }]);
    }

    #[test]
    fn lists_round_trip() {
        assert_eq!(show_list(&Vec::from_iter(parse_list("0-3,8,10-11"))), "0-3,8,10-11");
    }
}
