//! Merges a block into its only predecessor, and removes a branch whose ways meet again with nothing done.
//!
//! Both ways of such a branch are then computed, which is sound because they have only arithmetic that cannot fault.

use vm_classfile::Kind;
use vm_classfile::bytecode::BinaryOp;

use crate::graph::{Args, Block, Cfg, Graph, Node, Op, Value};
use crate::vm::Constant;

/// A branch that goes one way more often than this is predicted well enough to beat a conditional move.
const PREDICTABLE: f32 = 0.85;
/// How many nodes of each way may be computed in vain.
const MAX_SPECULATED: usize = 2;

pub fn run(graph: &mut Graph, makes_moves: bool) {
    loop {
        merge_chains(graph);
        let cfg = Cfg::new(graph);
        let mut has_flattened = false;
        for &block in &cfg.order {
            has_flattened |= flatten_diamond(graph, block, makes_moves);
        }
        if !has_flattened {
            return;
        }
        super::parameters::run(graph);
    }
}

fn merge_chains(graph: &mut Graph) {
    let cfg = Cfg::new(graph);
    for &block in &cfg.order {
        while let [next] = graph.blocks[block].successors[..]
            && graph.op(graph.terminator(block)) == Op::Jump
            && cfg.predecessors[next].len() == 1
            && graph.blocks[next].parameters.is_empty()
        {
            let absorbed = std::mem::take(&mut graph.blocks[next]);
            for &value in &absorbed.nodes {
                graph.nodes[value].block = block;
            }
            let data = &mut graph.blocks[block];
            data.nodes.pop();
            data.nodes.extend(absorbed.nodes);
            data.successors = absorbed.successors;
        }
    }
}

/// Whether a block only computes a little, with nothing that can fail, and jumps.
fn is_light(graph: &Graph, block: Block) -> bool {
    let Some((&last, rest)) = graph.blocks[block].nodes.split_last() else { return false };
    let is_cheap = |&value: &Value| match graph.op(value) {
        Op::Binary(op) => !matches!(op, BinaryOp::Div | BinaryOp::Rem),
        op => op == Op::Math(crate::graph::Math::Negate),
    };
    graph.op(last) == Op::Jump && rest.len() <= MAX_SPECULATED && rest.iter().all(is_cheap)
}

/// Then the branch's condition, or its opposite, is the value.
fn are_zero_and_one(graph: &Graph, first: Value, second: Value) -> bool {
    use Constant::Int;
    matches!(
        [first, second].map(|it| graph.as_constant(it)),
        [Some(Int(0)), Some(Int(1))] | [Some(Int(1)), Some(Int(0))]
    )
}

fn flatten_diamond(graph: &mut Graph, block: Block, makes_moves: bool) -> bool {
    let [then, otherwise] = graph.blocks[block].successors[..] else { return false };
    let branch = graph.terminator(block);
    let meets = graph.blocks[then].successors == graph.blocks[otherwise].successors;
    if graph.op(branch) != Op::Branch || !meets || !is_light(graph, then) || !is_light(graph, otherwise) {
        return false;
    }
    let [first, second] = [then, otherwise].map(|way| Args::from(graph.args(graph.terminator(way))));
    let needs_select = |&(&a, &b): &(&Value, &Value)| a != b && !are_zero_and_one(graph, a, b);
    let choices: Vec<_> = first.iter().zip(&second).filter(needs_select).collect();
    let (taken, other) = (graph.blocks[then].frequency, graph.blocks[otherwise].frequency);
    let is_unpredictable = taken.max(other) < PREDICTABLE * (taken + other) && taken != other;
    let is_integral = choices.iter().all(|&(&a, _)| matches!(graph.kind(a), Kind::Int | Kind::Long));
    let is_worthwhile = choices.is_empty() || (makes_moves && is_unpredictable && is_integral && choices.len() <= 2);
    if !is_worthwhile {
        return false;
    }
    let (condition, merge) = (graph.args(branch)[0], graph.blocks[then].successors[0]);
    graph.blocks[block].nodes.pop();
    for way in [then, otherwise] {
        let mut nodes = std::mem::take(&mut graph.blocks[way]).nodes;
        nodes.pop();
        for &value in &nodes {
            graph.nodes[value].block = block;
        }
        graph.blocks[block].nodes.extend(nodes);
    }
    let arguments: Args = first.into_iter().zip(second).map(|(a, b)| choose(graph, block, condition, a, b)).collect();
    graph.jump(block, merge, &arguments);
    true
}

fn choose(graph: &mut Graph, block: Block, condition: Value, first: Value, second: Value) -> Value {
    let kind = Some(graph.kind(first));
    match (graph.as_constant(first), graph.as_constant(second)) {
        _ if first == second => first,
        (Some(Constant::Int(1)), Some(Constant::Int(0))) => condition,
        (Some(Constant::Int(0)), Some(Constant::Int(1))) => {
            graph.append(block, Node::new(Op::Binary(BinaryOp::Xor), kind, &[condition, second]))
        }
        _ => graph.append(block, Node::new(Op::Select, kind, &[condition, first, second])),
    }
}
