//! Property tests: random jobs on random machines of up to 8 nodes and 512 CPUs, run to the end in simulated time.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::*;
use crate::catalog::{Numa, Resources};

const GIB: u64 = 1 << 30;

struct Running {
    job: usize,
    ends_at: u64,
    reservation: Reservation,
}

/// Nodes differ in size and have gaps in their ids, some have no memory, and SMT siblings are numbered apart.
fn machine(random: &mut Rng) -> Machine {
    let (threads, widest) = (random.usize(1..=2), *random.choice(&[1, 2, 4, 32]).unwrap());
    let mut next_core = 0..;
    let mut node = |index: usize, random: &mut Rng| {
        let cores = next_core.by_ref().take(if random.bool() { widest } else { random.usize(1..=widest) });
        let cores = cores.map(|core| (0..threads).map(|thread| core + 256 * thread).collect()).collect();
        Node { id: 2 * index, cores, memory: (random.u8(..8) > 0).then(|| random.u64(1..=16) * GIB) }
    };
    let nodes: Vec<Node> = (0..random.usize(1..=8)).map(|index| node(index, random)).collect();
    let cpus: usize = nodes.iter().map(Node::cpu_count).sum();
    let cpu_limit = if random.u8(..4) == 0 { random.usize(1..=cpus) } else { cpus };
    let topology = Topology { nodes, cpu_limit, memory: random.u64(4..=64) * GIB };
    let jobs = (random.u8(..3) == 0).then(|| random.usize(1..=2 * cpus));
    Machine::new(topology, jobs, *random.choice(&[Pin::Node, Pin::Core, Pin::None]).unwrap())
}

fn resources(random: &mut Rng, machine: &Machine) -> Resources {
    Resources {
        cpus: if random.u8(..4) == 0 {
            random.usize(1..=machine.topology.cpu_count() + 1)
        } else {
            random.usize(1..=2)
        },
        memory: (random.u8(..3) == 0).then(|| random.u64(1..=20) * GIB),
        exclusive: random.u8(..25) == 0,
        numa: match random.u8(..8) {
            0 => Numa::Interleave,
            1 => Numa::Node(random.usize(..8)),
            _ => Numa::Local,
        },
    }
}

fn check_placement(machine: &Machine, wanted: &Resources, placement: &Placement) {
    let nodes = machine.topology.nodes.iter().filter(|node| placement.node.is_none_or(|id| id == node.id));
    let available: BTreeSet<usize> = nodes.clone().flat_map(Node::cpus).collect();
    let given: BTreeSet<usize> = placement.cpus.iter().copied().collect();
    match machine.pin {
        Pin::Core => assert!(given.len() == wanted.cpus && given.is_subset(&available)),
        Pin::Node | Pin::None => assert!(given == available && given.len() >= wanted.cpus),
    }
    let bindable: Vec<usize> = nodes.filter(|node| node.memory.is_some()).map(|node| node.id).collect();
    match (machine.pin, wanted.numa, placement.node) {
        (Pin::None, ..) => assert_eq!((placement.node, &placement.memory), (None, &MemoryPolicy::Inherit)),
        (_, Numa::Node(id), node) if node != Some(id) => panic!("asked for node {id}, got {node:?}"),
        _ if bindable.is_empty() => assert_eq!(placement.memory, MemoryPolicy::Inherit),
        (_, Numa::Interleave, _) => assert_eq!(placement.memory, MemoryPolicy::Interleave(bindable)),
        (_, _, node) => assert_eq!(placement.memory, node.map_or(MemoryPolicy::Inherit, MemoryPolicy::Bind)),
    }
}

fn check_not_overbooked(machine: &Machine, jobs: &[Demand], running: &[Running]) {
    let on = |node: Option<usize>| {
        let here = running.iter().filter(move |one| node.is_none() || one.reservation.placement.node == node);
        here.map(|one| jobs[one.job].resources)
    };
    let cpus = |node| on(node).map(|wanted| wanted.cpus).sum::<usize>();
    let memory = |node| on(node).filter_map(|wanted| wanted.memory).sum::<u64>();
    assert!(running.len() == 1 || (cpus(None) <= machine.jobs && on(None).all(|wanted| !wanted.exclusive)));
    assert!(memory(None) <= machine.topology.memory);
    for node in &machine.topology.nodes {
        assert!(memory(Some(node.id)) <= node.memory.unwrap_or(u64::MAX));
        assert!(cpus(Some(node.id)) <= node.cpu_count() || machine.jobs > machine.topology.cpu_count());
    }
    if machine.pin == Pin::Core {
        let owned: BTreeSet<_> = running.iter().flat_map(|one| &one.reservation.placement.cpus).collect();
        assert_eq!(owned.len(), cpus(None), "a CPU has two owners");
    }
}

/// The jobs in the order in which they started.
fn simulate(machine: &Machine, jobs: &[Demand], random: &mut Rng) -> Vec<usize> {
    let mut scheduler = Scheduler::new(machine.clone());
    jobs.iter().enumerate().for_each(|(job, demand)| scheduler.push(job, demand.clone()));
    let (mut now, mut running, mut started) = (0, Vec::<Running>::new(), Vec::new());
    while scheduler.has_waiting() || !running.is_empty() {
        while let Some(offer) = scheduler.offer(&BTreeSet::new()) {
            let (job, reservation) = scheduler.accept(offer);
            check_placement(machine, &jobs[job].resources, &reservation.placement);
            running.push(Running { job, ends_at: now + random.u64(1..100), reservation });
            started.push(job);
        }
        check_not_overbooked(machine, jobs, &running);
        let first = (0..running.len()).min_by_key(|&at| running[at].ends_at).expect("an idle machine fits any job");
        let ended = running.swap_remove(first);
        now = ended.ends_at;
        scheduler.release(&ended.reservation);
    }
    assert!(scheduler.is_idle());
    started
}

fn demand(machine: &Machine, resources: Resources) -> Option<Demand> {
    Some(Demand { resources, domains: machine.domains(&resources).ok()? })
}

#[test]
fn earlier_durations_reorder_only_jobs_that_share_the_machine() {
    let durations = [Some(10.0), None, Some(500.0)];
    let order = |exclusive| {
        let resources = Resources { cpus: 1, memory: None, exclusive, numa: Numa::Local };
        let demand = Demand { resources, domains: Vec::new() };
        let mut jobs = [0, 1, 2];
        jobs.sort_by_key(|&job| priority(&demand, durations[job]));
        jobs
    };
    assert_eq!(order(false), [1, 2, 0]);
    assert_eq!(order(true), [0, 1, 2]);
}

#[test]
fn every_job_runs_once_within_its_reservation() {
    for seed in 0..200 {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let machine = machine(&mut random);
        let jobs: Vec<_> = (0..40).filter_map(|_| demand(&machine, resources(&mut random, &machine))).collect();
        let mut started = simulate(&machine, &jobs, &mut random);
        started.sort_unstable();
        assert_eq!(started, Vec::from_iter(0..jobs.len()));
    }
}

#[test]
fn a_stream_of_small_jobs_does_not_starve_a_wide_one() {
    for seed in 0..30 {
        let mut random = Rng::with_seed(seed);
        let machine = machine(&mut random);
        let wide = Resources { cpus: machine.topology.cpu_limit, exclusive: random.bool(), ..Resources::default() };
        let mut jobs = vec![demand(&machine, Resources::default()).unwrap(); 2 * machine.jobs + 10];
        jobs[1] = demand(&machine, wide).unwrap();
        let place = simulate(&machine, &jobs, &mut random).iter().position(|&job| job == 1).unwrap();
        assert!(place <= 1 + machine.jobs, "seed {seed}: started as number {place}");
    }
}

#[test]
fn small_jobs_fill_the_largest_machine_evenly_and_take_whole_cores_first() {
    let cores = |node: usize| (32 * node..32 * node + 32).map(|core| vec![core, core + 256]).collect();
    let nodes = (0..8).map(|id| Node { id, cores: cores(id), memory: Some(GIB) }).collect();
    let machine = Machine::new(Topology { nodes, cpu_limit: 512, memory: 8 * GIB }, None, Pin::Core);
    let mut scheduler = Scheduler::new(machine.clone());
    (0..600).for_each(|job| scheduler.push(job, demand(&machine, Resources::default()).unwrap()));
    let next = || scheduler.offer(&BTreeSet::new()).map(|offer| scheduler.accept(offer).1.placement);
    let placements: Vec<_> = std::iter::from_fn(next).collect();
    assert_eq!(placements.len(), 512);
    assert!(placements.chunks(8).all(|eight| eight.iter().map(|one| one.node).collect::<BTreeSet<_>>().len() == 8));
    assert!(placements[..256].iter().all(|placement| placement.cpus[0] < 256));
}

#[test]
fn another_runners_cpus_are_left_alone() {
    for seed in 0..100 {
        let mut random = Rng::with_seed(seed);
        let machine = Machine::new(machine(&mut random).topology, Some(usize::MAX), Pin::Core);
        let cpus = machine.topology.nodes.iter().flat_map(Node::cpus);
        let (foreign, free): (BTreeSet<usize>, BTreeSet<usize>) = cpus.partition(|_| random.bool());
        let mut scheduler = Scheduler::new(machine.clone());
        (0..machine.jobs).for_each(|job| scheduler.push(job, demand(&machine, Resources::default()).unwrap()));
        let next = || scheduler.offer(&foreign).map(|offer| scheduler.accept(offer).1.placement.cpus[0]);
        assert_eq!(std::iter::from_fn(next).collect::<BTreeSet<_>>(), free, "seed {seed}");
    }
}
