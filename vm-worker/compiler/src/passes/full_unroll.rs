//! Replaces a small loop that makes a few iterations, and always as many, with a copy of its blocks for each.
//!
//! The counter's start, step and limit are constants, so each test's outcome is known. Only the header's test may leave
//! the loop, so only the header's values are used after it. The header therefore stays, as the last test, and nothing
//! after it changes.

use rustc_hash::FxHashMap;

use super::copier::Copier;
use super::induction::Counter;
use crate::graph::{Block, Cfg, Graph, Loop, Op, Value};

const MAX_ITERATIONS: usize = 8;
/// Nodes in all iterations of one loop.
const MAX_SIZE: usize = 192;
/// Nodes in the graph, at which it stops growing.
const BUDGET: usize = 8_000;

/// Says whether any loop was replaced. One around it may be next, once the copies are folded.
pub fn run(graph: &mut Graph) -> bool {
    let cfg = Cfg::new(graph);
    let mut has_unrolled = false;
    for natural in Loop::find_all(&cfg).iter().filter(|natural| natural.is_innermost) {
        has_unrolled |= unroll(graph, &cfg, natural).is_some();
    }
    has_unrolled
}

fn unroll(graph: &mut Graph, cfg: &Cfg, natural: &Loop) -> Option<()> {
    let (header, preheader) = (natural.header, natural.preheader?);
    let counter = Counter::of(graph, cfg, natural).filter(|it| it.test == graph.terminator(header))?;
    let (body, iterations) = (counter.body?, constant_iterations(graph, &counter)?);
    let stays = |&block: &Block| graph.blocks[block].successors.iter().all(|&next| natural.contains(next));
    if !natural.blocks[1..].iter().all(stays) || !is_worthwhile(graph, natural, iterations) {
        return None;
    }
    let mut next = header;
    for _ in 0..iterations {
        next = copy_iteration(graph, natural, body, next, iterations);
    }
    graph.blocks[preheader].successors[0] = next;
    graph.remove_nodes(&[preheader], |_, op| op == Op::LoopEntry);
    graph.remove_nodes(&[header], |_, op| op == Op::LoopHeader);
    graph.blocks[header].frequency = graph.blocks[preheader].frequency;
    graph.blocks[header].nodes.pop();
    let after = *graph.blocks[header].successors.iter().find(|&&it| it != body).expect("the test has two ways");
    graph.jump(header, after, &[]);
    Some(())
}

fn constant_iterations(graph: &Graph, counter: &Counter) -> Option<usize> {
    let as_int = |end: Value| i32::try_from(graph.as_integer(end)?).ok();
    let first = i64::from(as_int(counter.start)?) + counter.lead;
    let last = i64::from(as_int(counter.limit)?) + counter.last_from_limit();
    let tested = |iteration: usize| first + iteration as i64 * counter.step;
    let iterations = (0..=MAX_ITERATIONS).find(|&iteration| (tested(iteration) - last) * counter.step > 0)?;
    // A counter that wraps around passes the test again.
    i32::try_from(tested(iterations)).is_ok().then_some(iterations)
}

/// An iteration that calls or allocates spends little of its time on the loop.
fn is_worthwhile(graph: &Graph, natural: &Loop, iterations: usize) -> bool {
    !graph.blocks[natural.header].cold
        && graph.nodes.len() <= BUDGET
        && natural.nodes(graph).filter(|&value| graph.op(value) != Op::LoopHeader).count() * iterations <= MAX_SIZE
        && natural.nodes(graph).map(|value| graph.op(value)).all(|op| op == Op::Poll || !op.is_safepoint())
}

/// Gives the copy of the header. The copies of the latches go on to `next`.
fn copy_iteration(graph: &mut Graph, natural: &Loop, body: Block, next: Block, iterations: usize) -> Block {
    let (mut copies, mut parameters) = (FxHashMap::default(), FxHashMap::default());
    for &block in &natural.blocks {
        let copy = graph.add_block(graph.blocks[block].frequency / iterations as f32, graph.blocks[block].cold);
        for parameter in graph.blocks[block].parameters.clone() {
            let new = graph.add_parameter(copy, graph.kind(parameter));
            graph.copy_type(parameter, new);
            parameters.insert(parameter, new);
        }
        copies.insert(block, copy);
    }
    let mut copier = Copier::new(graph, parameters);
    for &block in &natural.blocks {
        let (original, copy) = (copier.graph.blocks[block].clone(), copies[&block]);
        for value in original.nodes {
            if !matches!(copier.graph.op(value), Op::Poll | Op::LoopHeader) {
                copier.copy(value, copy);
            }
        }
        if block == natural.header {
            copier.graph.blocks[copy].nodes.pop();
            copier.graph.jump(copy, copies[&body], &[]);
        } else {
            let target = |&to: &Block| if to == natural.header { next } else { copies[&to] };
            copier.graph.blocks[copy].successors = original.successors.iter().map(target).collect();
        }
    }
    copies[&natural.header]
}
