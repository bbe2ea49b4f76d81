//! Gives some of the jumps to a merge their own copy of its first test, when their argument decides that test.
//!
//! An inlined method that returns a boolean, or an object or null, leaves this shape. The copy is the whole code up to
//! the test, so nothing needs to hold. Value numbering then folds the test in the copy, and often in the original.

use super::duplicate::Duplicates;
use crate::graph::{Block, Cfg, Graph, Op, Relation, Value};

/// Nodes up to the test, and in the whole graph.
const MAX_SIZE: usize = 5;
const BUDGET: usize = 12_000;

/// Says whether it changed anything. The ways after the test may lead to another such merge.
pub fn run(graph: &mut Graph) -> bool {
    let cfg = Cfg::new(graph);
    let is_candidate = |&&block: &&Block| !cfg.is_loop_header(block) && !graph.blocks[block].cold;
    let plans: Vec<Plan> = cfg.order[1..].iter().filter(is_candidate).filter_map(|&it| plan(graph, &cfg, it)).collect();
    // A jump that one plan redirects may end another's block, so all blocks are cut before any is copied.
    let jumps: Vec<Vec<Value>> =
        plans.iter().map(|it| it.deciding.iter().map(|&from| graph.terminator(from)).collect()).collect();
    for plan in &plans {
        cut_after(graph, plan.block, plan.test);
    }
    let mut duplicates = Duplicates::default();
    for (plan, jumps) in plans.iter().zip(jumps) {
        let deciding: Vec<Block> = jumps.iter().map(|&jump| graph.nodes[jump].block).collect();
        let frequency: f32 = deciding.iter().map(|&from| graph.blocks[from].frequency).sum();
        let whole = graph.blocks[plan.block].frequency.max(frequency).max(f32::MIN_POSITIVE);
        let copy = duplicates.add(graph, &[plan.block], frequency / whole)[&plan.block];
        graph.blocks[plan.block].frequency = whole - frequency;
        graph.blocks[copy].cold = deciding.iter().all(|&from| graph.blocks[from].cold);
        for from in deciding {
            graph.blocks[from].successors[0] = copy;
        }
    }
    duplicates.finish(graph)
}

struct Plan {
    block: Block,
    /// A guard, or the block's branch.
    test: Value,
    /// The predecessors that pass one constant.
    deciding: Vec<Block>,
}

fn plan(graph: &Graph, cfg: &Cfg, block: Block) -> Option<Plan> {
    let data = &graph.blocks[block];
    let is_light = |op: Op| op.is_pure() || matches!(op, Op::Load(_));
    let test = *data.nodes.iter().take(MAX_SIZE).find(|&&value| !is_light(graph.op(value)))?;
    if !matches!(graph.op(test), Op::Branch | Op::Guard(_)) || graph.nodes.len() > BUDGET {
        return None;
    }
    let condition = graph.args(test)[0];
    let tested = match (graph.op(condition), graph.args(condition)) {
        (Op::Test(Relation::Equal | Relation::Less), &[left, right]) if graph.as_constant(right).is_some() => left,
        (Op::InstanceOf { .. }, &[object]) => object,
        _ => return None,
    };
    let index = data.parameters.iter().position(|&parameter| parameter == tested)?;
    let passed = |from: Block| graph.args(graph.terminator(from))[index];
    let predecessors = &cfg.predecessors[block];
    let constant = predecessors
        .iter()
        .map(|&from| passed(from))
        .find(|&it| graph.is_null(it) || graph.as_integer(it).is_some())?;
    let deciding: Vec<Block> = predecessors.iter().copied().filter(|&from| passed(from) == constant).collect();
    (deciding.len() < predecessors.len()).then_some(Plan { block, test, deciding })
}

/// Moves what follows a guard to a new block.
fn cut_after(graph: &mut Graph, block: Block, test: Value) {
    if graph.op(test) == Op::Branch {
        return;
    }
    let rest = graph.add_block(graph.blocks[block].frequency, false);
    let position = graph.blocks[block].nodes.iter().position(|&value| value == test).expect("it is its block's");
    graph.blocks[rest].nodes = graph.blocks[block].nodes.split_off(position + 1);
    graph.blocks[rest].successors = std::mem::take(&mut graph.blocks[block].successors);
    for value in graph.blocks[rest].nodes.clone() {
        graph.nodes[value].block = rest;
    }
    graph.jump(block, rest, &[]);
}
