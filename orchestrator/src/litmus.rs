//! jcstress tests: what the plan knows of one, and the CPUs that its actors are pinned to.

use crate::schedule::Topology;

/// The class that runs one.
pub const HARNESS: &str = "stressctl.litmus.Litmus";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Litmus {
    /// One for each actor, and one for a signal.
    pub threads: usize,
}

type Core = Vec<usize>;

impl Litmus {
    /// `cores=0,1`, for each distance between actors that the CPUs in `mask` allow. [`HARNESS`] takes these after the
    /// test's class.
    pub fn placements(&self, topology: &Topology, mask: &[usize]) -> Vec<String> {
        let allowed = |core: &Core| Core::from_iter(core.iter().copied().filter(|cpu| mask.contains(cpu)));
        let mut nodes: Vec<Vec<Core>> = Vec::new();
        for node in &topology.nodes {
            let mut cores: Vec<_> = node.cores.iter().map(allowed).filter(|core| !core.is_empty()).collect();
            cores.sort_by_key(|core| std::cmp::Reverse(core.len()));
            nodes.extend((!cores.is_empty()).then_some(cores));
        }
        let first_fitting = |cpus_of: &dyn Fn(&[Core]) -> Vec<usize>| {
            nodes.iter().map(|cores| cpus_of(cores)).find(|cpus| cpus.len() >= self.threads)
        };
        let has_peers = self.threads > 1;
        let siblings =
            first_fitting(&|cores| if has_peers && cores[0].len() > 1 { cores.concat() } else { Vec::new() });
        let cores = first_fitting(&|cores| cores.iter().map(|core| core[0]).collect());
        let across = in_turn(&Vec::from_iter(nodes.iter().map(|cores| in_turn(cores))));
        let across = (has_peers && nodes.len() > 1 && across.len() >= self.threads).then_some(across);

        let mut placements = Vec::new();
        for (name, cpus) in [("smt", siblings), ("cores", cores), ("nodes", across)] {
            if let Some(cpus) = cpus {
                let cpus: Vec<_> = cpus[..self.threads].iter().map(usize::to_string).collect();
                placements.push(format!("{name}={}", cpus.join(",")));
            }
        }
        placements
    }
}

/// The first of each list, then the second of each, and so on.
fn in_turn(lists: &[Vec<usize>]) -> Vec<usize> {
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    (0..longest).flat_map(|index| lists.iter().filter_map(move |list| list.get(index).copied())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schedule::Node;

    #[test]
    fn actors_are_placed_at_each_distance_that_the_mask_allows() {
        let node = |id, cores: [[usize; 2]; 2]| Node { id, cores: cores.map(Vec::from).into(), memory: None };
        let nodes = vec![node(0, [[0, 4], [1, 5]]), node(1, [[2, 6], [3, 7]])];
        let topology = Topology { nodes, cpu_limit: 8, memory: 0 };
        let all = &[0, 1, 2, 3, 4, 5, 6, 7][..];
        let table = [
            (1, all, "cores=0"),
            (2, all, "smt=0,4 cores=0,1 nodes=0,2"),
            (3, all, "smt=0,4,1 nodes=0,2,1"),
            (5, all, "nodes=0,2,1,3,4"),
            (2, &[0, 1], "cores=0,1"),
            (2, &[3, 7], "smt=3,7"),
            (2, &[4, 2, 3, 7], "smt=3,7 cores=3,2 nodes=4,3"),
        ];
        for (threads, mask, expected) in table {
            assert_eq!(Litmus { threads }.placements(&topology, mask).join(" "), expected);
        }
    }
}
