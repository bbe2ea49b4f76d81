//! Takes the poll out of an innermost counted loop, and still keeps a safepoint from waiting long for it.
//!
//! The poll can go if the loop makes no call, its counter cannot wrap around, and it makes at most a strip's worth of
//! iterations. That is known from its limits, or checked before it if the profile says that it is short. Any other
//! loop is cut into strips: its test gets a nearer limit, and where that stops it the old test decides whether to poll
//! and begin another strip. The strip begins with the values of the iteration that was stopped, which is sound because
//! that iteration has had no effect before its test. A loop that fits none of this keeps its poll.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{BasicType, Kind};

use super::induction::Counter;
use super::preheader::{Preheader, require};
use crate::fold::{Claim, Editor};
use crate::graph::{Args, Block, Cfg, Graph, Loop, Math, Node, Op, Relation, Value};
use crate::switches::StripLength;
use crate::vm::Vm;

/// The cost of a strip. If one node in eight misses every cache, that is about 3 ms.
const STRIP_COST: u32 = 1 << 18;
const SLOW_NODE_COST: u32 = 32;
/// A loop is taken to be short if a strip is this many times its mean length.
const SHORT_MARGIN: f32 = 8.0;

pub fn run(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, natural: &Loop, length: StripLength) {
    let Some(cost) = iteration_cost(graph, natural) else { return };
    let Some(counter) = Counter::of(graph, cfg, natural) else { return };
    let Some(preheader) = Preheader::of(vm, graph, natural) else { return };
    let iterations = match length {
        // A power of two leaves no remainder to a vector loop.
        StripLength::ByCost => 1 << (STRIP_COST / cost).max(1).ilog2(),
        StripLength::Iterations(iterations) => iterations,
        StripLength::Unlimited => u32::MAX,
    };
    if iterations <= 1 || !preheader.edit(vm, graph, cfg, |editor| preheader.require_end(editor, &counter)) {
        return;
    }
    let frequency = |block| graph.blocks[block].frequency;
    let is_short = SHORT_MARGIN * frequency(natural.header) <= iterations as f32 * frequency(preheader.block);
    let exit = if is_short { preheader.long_loop_exit() } else { None };
    let is_one_strip = preheader.edit(vm, graph, cfg, |editor| {
        let fits = fits_in_strip(editor, &counter, iterations);
        require(editor, fits, exit.as_ref())
    });
    if is_one_strip {
        graph.remove_nodes(&natural.blocks, |_, op| op == Op::Poll);
    } else if let Some(marker) = restart_marker(graph, cfg, natural, &counter) {
        graph.remove_nodes(&natural.blocks, |_, op| op == Op::Poll);
        let (outer, limit) = add_outer_header(vm, graph, natural, &counter, iterations);
        let next_strip = stop_at(graph, &counter, limit);
        graph.blocks[next_strip].frequency = graph.blocks[outer].frequency - graph.blocks[preheader.block].frequency;
        graph.append(next_strip, Node { op: Op::Poll, ..graph.nodes[marker].clone() });
        graph.jump(next_strip, outer, &graph.blocks[natural.header].parameters.clone());
    }
}

/// `None` if it has no bound: a callee may have a strip of its own, and a kernel's time depends on its arguments.
fn iteration_cost(graph: &Graph, natural: &Loop) -> Option<u32> {
    let cost = |value| match graph.op(value) {
        Op::Call | Op::Runtime(_) => None,
        Op::Function | Op::New(_) | Op::NewArray(_) | Op::Lock => Some(SLOW_NODE_COST),
        _ => Some(1),
    };
    if natural.is_innermost { natural.nodes(graph).map(cost).sum() } else { None }
}

fn fits_in_strip(editor: &mut Editor, counter: &Counter, iterations: u32) -> Claim {
    let [start, limit] = [counter.start, counter.limit].map(|end| editor.convert(end, BasicType::Long));
    let (low, high) = if counter.step > 0 { (start, limit) } else { (limit, start) };
    let (distance, span) = (editor.binary(BinaryOp::Sub, high, low), i64::from(iterations) * counter.step.abs());
    let span = editor.long(span);
    !editor.test(Relation::Less, span, distance)
}

/// The node with the state at the header, if an iteration that its test has stopped can begin there again.
fn restart_marker(graph: &Graph, cfg: &Cfg, natural: &Loop, counter: &Counter) -> Option<Value> {
    let marker = *graph.blocks[natural.header].nodes.iter().find(|&&value| !graph.op(value).is_pure())?;
    let has_no_effect =
        |op: Op| op.is_removable() || op.is_marker() || matches!(op, Op::Guard(_) | Op::Branch | Op::Jump);
    let is_harmless = |value| has_no_effect(graph.op(value)) || counter.protects(graph, cfg, value);
    (graph.op(marker) == Op::LoopHeader && natural.nodes(graph).all(is_harmless)).then_some(marker)
}

/// Puts the header of the loop over the strips before the loop's own. Gives it, and the strip's limit.
fn add_outer_header(
    vm: &dyn Vm,
    graph: &mut Graph,
    natural: &Loop,
    counter: &Counter,
    iterations: u32,
) -> (Block, Value) {
    let preheader = natural.preheader.expect("a counted loop has one");
    let frequency = graph.blocks[preheader].frequency + graph.blocks[natural.header].frequency / iterations as f32;
    let outer = graph.add_block(frequency, graph.blocks[natural.header].cold);
    graph.blocks[preheader].successors[0] = outer;
    let inner = graph.blocks[natural.header].parameters.clone();
    let parameters: Args = inner.iter().map(|&it| graph.add_parameter(outer, graph.kind(it))).collect();
    let start = parameters[inner.iter().position(|&it| it == counter.parameter).expect("it is the header's")];

    let mut editor = Editor::new(vm, graph, Default::default());
    editor.block = outer;
    let [start, limit] = [start, counter.limit].map(|end| editor.convert(end, BasicType::Long));
    let last = counter.lead + i64::from(iterations) * counter.step - counter.step.signum();
    let end = editor.binary_with(BinaryOp::Add, start, last - counter.last_from_limit());
    let nearer = editor.pure(Op::Math(if counter.step > 0 { Math::Min } else { Math::Max }), Kind::Long, &[end, limit]);
    let limit = editor.convert(nearer, counter.basic_type);
    graph.jump(outer, natural.header, &parameters);
    (outer, limit)
}

/// Makes the loop's test a branch on this limit, with the old test on the way out. Gives the unfinished block in which
/// the old test has passed.
fn stop_at(graph: &mut Graph, counter: &Counter, limit: Value) -> Block {
    let (test, block) = (counter.test, graph.nodes[counter.test].block);
    let position = graph.blocks[block].nodes.iter().position(|&it| it == test).expect("a node is in its block");
    let after_test = graph.blocks[block].nodes.split_off(position + 1);
    graph.blocks[block].nodes.pop();
    let mut successors = std::mem::take(&mut graph.blocks[block].successors);

    let stopped = graph.add_block(0.0, false);
    graph.nodes[test].block = stopped;
    graph.blocks[stopped].nodes.push(test);
    let (going_on, leaving) = if counter.is_inclusive { (1, 0) } else { (0, 1) };
    let (body, next_strip) = match counter.body {
        Some(body) => {
            let next_strip = graph.add_block(0.0, true);
            successors[going_on] = next_strip;
            let exit = &graph.blocks[successors[leaving]];
            (graph.blocks[stopped].frequency, graph.blocks[stopped].cold) = (exit.frequency, exit.cold);
            graph.blocks[stopped].successors = successors;
            (body, next_strip)
        }
        None => {
            let body = graph.add_block(graph.blocks[block].frequency, graph.blocks[block].cold);
            for &value in &after_test {
                graph.nodes[value].block = body;
            }
            (graph.blocks[body].nodes, graph.blocks[body].successors) = (after_test, successors);
            (body, stopped)
        }
    };

    let old_operands = graph.args(graph.args(test)[0]);
    let operands: Args = old_operands.iter().map(|&it| if it == counter.limit { limit } else { it }).collect();
    let condition = graph.append(block, Node::new(Op::Test(Relation::Less), Some(Kind::Int), &operands));
    graph.append(block, Node::new(Op::Branch, None, &[condition]));
    graph.blocks[block].successors = if counter.is_inclusive { [stopped, body] } else { [body, stopped] }.into();
    next_strip
}
