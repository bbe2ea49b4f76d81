//! Replaces a small loop that makes a few iterations, and always as many, with a copy of its blocks for each.
//!
//! The counter's start, step and limit are constants, so each test's outcome is known. Only the header's test may leave
//! the loop, so only the header's values are used after it. The header therefore stays, as the last test, and nothing
//! after it changes.

use super::copier::copy_blocks;
use super::induction::Counter;
use crate::graph::{Block, Cfg, Graph, Loop, Op, Place, Value};

struct Limits {
    iterations: usize,
    /// Nodes in all iterations of one loop.
    size: usize,
    /// Nodes in the graph, at which it stops growing.
    budget: usize,
}

const ORDINARY: Limits = Limits { iterations: 16, size: 192, budget: 8_000 };
/// With constant indices, escape analysis can remove a small new array.
const FOR_NEW_ARRAYS: Limits = Limits { iterations: MAX_ITERATIONS, size: 1_200, budget: 40_000 };
const MAX_ITERATIONS: usize = super::escape::MAX_ARRAY_LENGTH as usize;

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
    graph.blocks[header].frequency = graph.blocks[preheader].frequency;
    graph.leave_loop_at(header, body);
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
    let indexes_new_array = |value: Value| match (graph.op(value), graph.args(value)) {
        (Op::Load(access) | Op::Store(access), &[array, ..]) if access.place == Place::Element => {
            matches!(graph.op(array), Op::NewArray(_))
                && graph.as_integer(graph.args(array)[1]) == Some(iterations as i64)
        }
        _ => false,
    };
    let limits = if natural.nodes(graph).any(indexes_new_array) { FOR_NEW_ARRAYS } else { ORDINARY };
    !graph.blocks[natural.header].cold
        && iterations <= limits.iterations
        && graph.nodes.len() <= limits.budget
        && natural.nodes(graph).filter(|&value| graph.op(value) != Op::LoopHeader).count() * iterations <= limits.size
        && natural.nodes(graph).map(|value| graph.op(value)).all(|op| op == Op::Poll || !op.is_safepoint())
}

/// Gives the copy of the header. The copies of the latches go on to `next`.
fn copy_iteration(graph: &mut Graph, natural: &Loop, body: Block, next: Block, iterations: usize) -> Block {
    let copies = copy_blocks(graph, &natural.blocks, 1.0 / iterations as f32).blocks;
    let header = copies[&natural.header];
    graph.remove_nodes(&copies.values().copied().collect::<Vec<_>>(), |_, op| matches!(op, Op::Poll | Op::LoopHeader));
    graph.blocks[header].nodes.pop();
    graph.jump(header, copies[&body], &[]);
    for latch in &natural.latches {
        graph.blocks[copies[latch]].successors[0] = next;
    }
    header
}
