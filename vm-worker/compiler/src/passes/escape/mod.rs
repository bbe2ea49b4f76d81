//! Replaces an object that never leaves the compiled code with its fields' values, and drops its locking.
//!
//! An object stays if anything but an access to its own fields, a comparison, a lock or a frame uses it. So no other value
//! is the same object, no other thread can see it or contend for it, and each load reads the last store on its path. Exits
//! describe what a removed object holds and how often it is locked, so that the runtime can allocate it after all.
//!
//! A box may be the library's cached one, which others share. So it stays if anything but a load or a frame uses it.

mod candidate;
mod merges;
mod replacement;
pub mod sinking;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use crate::graph::{Block, Cfg, Graph, Op, Substitutions, Value};
use crate::switches::{Optimization, Switches};
use crate::vm::Vm;
pub use candidate::MAX_ARRAY_LENGTH;
use candidate::{Candidate, Tolerance};
use replacement::Replacement;

/// The nodes that use a value, as an argument or in a frame.
#[derive(Default)]
struct Uses {
    nodes: EntitySet<Value>,
    blocks: Vec<Block>,
}

/// Says whether it changed anything.
pub fn run(vm: &dyn Vm, graph: &mut Graph, switches: &Switches) -> bool {
    let cfg = Cfg::new(graph);
    let tolerance = Tolerance {
        locks: switches.allows(Optimization::LockElimination),
        comparisons: switches.allows(Optimization::PointerComparison),
    };
    let mut has_changed = switches.allows(Optimization::AllocationMerges) && merges::run(vm, graph, &cfg, tolerance);
    let mut substitutions = Substitutions::default();
    let mut candidates: Vec<_> = find_candidates(vm, graph, &cfg, tolerance).into_iter().collect();
    candidates.sort_by_key(|&(object, _)| object);
    for (object, (candidate, uses)) in candidates {
        let region = live_region(graph, &cfg, object, &uses.blocks);
        if let Some(locks) = count_locks(graph, &cfg, object, &region) {
            let (users, substitutions) = (uses.nodes, &mut substitutions);
            Replacement { vm, graph, cfg: &cfg, object, candidate, users, substitutions }.run(&region, &locks);
            has_changed = true;
        }
    }
    graph.substitute(&substitutions);
    has_changed
}

/// Puts its object in the place of each box that has stayed.
pub fn unwrap_boxes(graph: &mut Graph) {
    let (blocks, mut substitutions) = (Cfg::new(graph).order, Substitutions::default());
    for &value in blocks.iter().flat_map(|&block| &graph.blocks[block].nodes) {
        if let Op::Box(_) = graph.op(value) {
            substitutions.insert(value, graph.args(value)[0]);
        }
    }
    graph.remove_nodes(&blocks, |_, op| matches!(op, Op::Box(_)));
    graph.substitute(&substitutions);
}

fn find_candidates(vm: &dyn Vm, graph: &Graph, cfg: &Cfg, tolerance: Tolerance) -> FxHashMap<Value, (Candidate, Uses)> {
    let mut candidates = FxHashMap::<Value, (Candidate, Uses)>::default();
    for &value in cfg.order.iter().flat_map(|&block| &graph.blocks[block].nodes) {
        let node = &graph.nodes[value];
        for (position, arg) in node.args.iter().enumerate() {
            if let Some((candidate, _)) = candidates.get_mut(arg)
                && !candidate.admit(vm, graph, value, position, tolerance)
            {
                candidates.remove(arg);
            }
        }
        if !candidates.is_empty() {
            graph.for_each_use(value, |used| {
                if let Some((_, uses)) = candidates.get_mut(&used) {
                    uses.nodes.insert(value);
                    uses.blocks.push(node.block);
                }
            });
        }
        if let Some(candidate) = Candidate::of(vm, graph, value) {
            candidates.insert(value, (candidate, Uses::default()));
        }
    }
    candidates
}

/// The blocks on the paths from the object's definition to its uses, in order. The definition's own comes first, and the
/// object is live at the start of each other.
fn live_region(graph: &Graph, cfg: &Cfg, object: Value, users: &[Block]) -> Vec<Block> {
    let home = graph.nodes[object].block;
    let (mut region, mut pending, mut seen) = (vec![home], users.to_vec(), EntitySet::new());
    seen.insert(home);
    while let Some(block) = pending.pop() {
        if seen.insert(block) {
            region.push(block);
            pending.extend(&cfg.predecessors[block]);
        }
    }
    region.sort_by_key(|&block| cfg.position(block));
    region
}

/// How often the object is locked at the start of each block, unless that depends on the path.
fn count_locks(graph: &Graph, cfg: &Cfg, object: Value, region: &[Block]) -> Option<FxHashMap<Block, u32>> {
    let (mut at_start, mut at_end) = (FxHashMap::default(), FxHashMap::<Block, u32>::default());
    for &block in region {
        let mut locks = if block == region[0] { 0 } else { *at_end.get(&cfg.predecessors[block][0])? };
        at_start.insert(block, locks);
        for &value in graph.blocks[block].nodes.iter().filter(|&&value| graph.args(value) == [object]) {
            locks = locks.checked_add_signed(lock_change(graph.op(value)))?;
        }
        at_end.insert(block, locks);
    }
    let agrees = |block: &Block| cfg.predecessors[*block].iter().all(|from| at_end[from] == at_start[block]);
    if region[1..].iter().all(agrees) { Some(at_start) } else { None }
}

fn lock_change(op: Op) -> i32 {
    match op {
        Op::Lock => 1,
        Op::Unlock => -1,
        _ => 0,
    }
}
