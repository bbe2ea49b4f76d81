//! Computes a counted loop's other counters from the one that it tests, as for `to[j++] = from[i++]`.
//!
//! If one goes by a multiple of the other's step, its difference from that multiple of the other never changes, modulo
//! the size of their type. Its range checks can then be predicated, and its accesses vectorized.

use vm_classfile::bytecode::BinaryOp::{Add, Mul, Sub};

use super::induction::{Counter, split_constant};
use super::parameters;
use super::preheader::Preheader;
use crate::graph::{Cfg, Graph, Loop, Node, Op, Substitutions, Value};
use crate::vm::Vm;

const MAX_RATIO: i64 = 8;

pub fn run(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, natural: &Loop) {
    let Some(counter) = Counter::of(graph, cfg, natural) else { return };
    let Some(preheader) = Preheader::of(vm, graph, natural) else { return };
    let mut substitutions = Substitutions::default();
    for index in (0..graph.blocks[natural.header].parameters.len()).rev() {
        let other = graph.blocks[natural.header].parameters[index];
        let Some(ratio) = ratio(graph, natural, &counter, index) else { continue };
        let start = graph.args(graph.terminator(preheader.block))[index];
        let (ratio, difference) = preheader.edit(vm, graph, cfg, |editor| {
            let scaled = editor.binary_with(Mul, counter.start, ratio);
            (editor.integer(counter.basic_type.kind(), ratio), editor.binary(Sub, start, scaled))
        });
        let rest = std::mem::take(&mut graph.blocks[natural.header].nodes);
        let append = |graph: &mut Graph, op, args: [Value; 2]| {
            graph.append(natural.header, Node::new(Op::Binary(op), Some(counter.basic_type.kind()), &args))
        };
        let is_parallel = graph.as_integer(ratio) == Some(1);
        let scaled = if is_parallel { counter.parameter } else { append(graph, Mul, [counter.parameter, ratio]) };
        substitutions.insert(other, append(graph, Add, [scaled, difference]));
        graph.blocks[natural.header].nodes.extend(rest);
        parameters::retain(graph, cfg, natural.header, |_, _, kept| kept != other);
    }
    graph.substitute(&substitutions);
}

/// The step of another parameter of the header, over the counter's.
fn ratio(graph: &Graph, natural: &Loop, counter: &Counter, index: usize) -> Option<i64> {
    let other = graph.blocks[natural.header].parameters[index];
    let next = |latch| split_constant(graph, graph.args(graph.terminator(latch))[index]);
    let (base, step) = next(natural.latches[0]);
    let is_counter = other != counter.parameter
        && base == other
        && graph.kind(other) == counter.basic_type.kind()
        && natural.latches.iter().all(|&latch| next(latch) == (base, step))
        && step.checked_rem(counter.step) == Some(0);
    if !is_counter {
        return None;
    }
    Some(step / counter.step).filter(|ratio| (-MAX_RATIO..=MAX_RATIO).contains(ratio))
}
