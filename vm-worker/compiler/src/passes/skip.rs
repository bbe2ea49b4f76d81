//! Skips those iterations of a counted loop that leave no trace.
//!
//! Only the counter's test may leave the loop, and the counter is shown not to wrap around, so the number of iterations
//! is known before the first. A value that grows by the same amount in each can be advanced by any number of them at once.
//! If the loop does nothing else, it is removed.
//!
//! It may also store to places that do not change and that it does not read, or pass on values that the next iteration
//! does not use. The last iteration overwrites all of those, so the loop starts there. No other thread is owed a sight
//! of the plain stores before it (JLS 17.4.5). A loop with a blackhole stays whole, since a benchmark means to time it.

use vm_classfile::bytecode::BinaryOp::{self, Add, Div, Mul, Sub};
use vm_classfile::{BasicType, Kind};

use super::induction::{Counter, mean_iterations};
use super::loads::{Region, Writes};
use super::preheader::Preheader;
use crate::fold::Editor;
use crate::graph::{Cfg, Graph, Loop, Math, Op, Value};
use crate::vm::Vm;

/// A shorter loop is not worth finding its last iteration.
const MIN_ITERATIONS: f32 = 4.0;

/// Says whether it changed anything. A loop around one that is removed may be next.
pub fn run(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, loops: &[Loop]) -> bool {
    let mut has_changed = false;
    for natural in loops.iter().filter(|natural| natural.is_innermost) {
        has_changed |= skip(vm, graph, cfg, natural).is_some();
    }
    has_changed
}

fn skip(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, natural: &Loop) -> Option<()> {
    let (counter, preheader) = (Counter::of(graph, cfg, natural)?, Preheader::of(vm, graph, natural)?);
    let parameters = graph.blocks[natural.header].parameters.clone();
    let growths: Vec<_> = (0..parameters.len()).map(|index| growth(graph, natural, index)).collect();
    let is_used = |parameter: &Value| natural.nodes(graph).any(|value| graph.args(value).contains(parameter));
    let writes = Writes::of(graph, natural.nodes(graph));
    if parameters.iter().zip(&growths).any(|(parameter, growth)| growth.is_none() && is_used(parameter))
        || !natural.nodes(graph).all(|value| value == counter.test || is_skippable(graph, cfg, natural, &writes, value))
    {
        return None;
    }
    let leaves_trace =
        growths.contains(&None) || natural.nodes(graph).any(|value| matches!(graph.op(value), Op::Store(_)));
    let removed_body = counter.body.filter(|_| !leaves_trace && counter.test == graph.terminator(natural.header));
    if removed_body.is_none() && mean_iterations(graph, natural) < MIN_ITERATIONS {
        return None;
    }

    let jump = graph.terminator(preheader.block);
    preheader.edit(vm, graph, cfg, |editor| {
        if !preheader.require_end(editor, &counter) {
            return None;
        }
        let skipped = passing_iterations(editor, &counter, i64::from(removed_body.is_none()));
        for (index, &(op, amount)) in growths.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?))) {
            let is_long = editor.graph.kind(amount) == Kind::Long;
            let times = editor.convert(skipped, if is_long { BasicType::Long } else { BasicType::Int });
            let (start, total) = (editor.graph.args(jump)[index], editor.binary(Mul, times, amount));
            editor.graph.nodes[jump].args[index] = editor.binary(op, start, total);
        }
        Some(())
    })?;
    // The marker has the state before the iterations that were skipped, which is as good a place to start again.
    let share = 1.0 / mean_iterations(graph, natural).max(1.0);
    for &block in &natural.blocks {
        graph.blocks[block].frequency *= share;
    }
    if let Some(body) = removed_body {
        graph.leave_loop_at(natural.header, body);
    }
    Some(())
}

/// How a parameter of the header changes in each iteration, if that is always the same.
fn growth(graph: &Graph, natural: &Loop, index: usize) -> Option<(BinaryOp, Value)> {
    let parameter = graph.blocks[natural.header].parameters[index];
    let of = |&latch| {
        let next = graph.args(graph.terminator(latch))[index];
        match (graph.op(next), graph.args(next)) {
            (Op::Binary(op @ (Add | Sub)), &[left, right]) if left == parameter => Some((op, right)),
            (Op::Binary(Add), &[left, right]) if right == parameter => Some((Add, left)),
            _ => None,
        }
    };
    let (op, amount) = of(&natural.latches[0])?;
    let is_linear = matches!(graph.kind(parameter), Kind::Int | Kind::Long)
        && natural.is_invariant(graph, amount)
        && natural.latches.iter().all(|latch| of(latch) == Some((op, amount)));
    is_linear.then_some((op, amount))
}

fn is_skippable(graph: &Graph, cfg: &Cfg, natural: &Loop, writes: &Writes, value: Value) -> bool {
    let (block, args) = (graph.nodes[value].block, graph.args(value));
    match graph.op(value) {
        op if op.is_pure() || op.is_marker() => true,
        Op::Poll | Op::KeepAlive | Op::Function => true,
        Op::Jump | Op::Branch | Op::Table(_) => graph.blocks[block].successors.iter().all(|&to| natural.contains(to)),
        Op::Load(access) => !writes.may_change(access),
        Op::Store(access) => {
            Region::of(access).is_some()
                && natural.runs_every_iteration(cfg, block)
                && args[..args.len() - 1].iter().all(|&arg| natural.is_invariant(graph, arg))
        }
        _ => false,
    }
}

/// As a long: how many iterations pass the test, less `kept` of them, or else zero.
fn passing_iterations(editor: &mut Editor, counter: &Counter, kept: i64) -> Value {
    let [start, limit] = [counter.start, counter.limit].map(|end| editor.convert(end, BasicType::Long));
    let span = editor.binary(Sub, limit, start);
    let span = editor.binary_with(Add, span, counter.last_from_limit() - counter.lead + (1 - kept) * counter.step);
    let (iterations, zero) = (editor.binary_with(Div, span, counter.step), editor.long(0));
    editor.pure(Op::Math(Math::Max), Kind::Long, &[iterations, zero])
}
