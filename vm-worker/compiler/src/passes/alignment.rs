//! Replaces a counted loop's checks of alignment with one of its first iteration, made before the loop.
//!
//! A memory segment tests the low bits of each address. The low bits of a sum, a product or a bitwise operation depend
//! only on the low bits of its operands, whether or not it overflows. So if the counter's step cannot reach the bits that
//! are tested, the test has the same outcome in every iteration.

use vm_classfile::bytecode::BinaryOp::{Add, And, Mul, Or, Shl, Sub, Xor};
use vm_classfile::{BasicType, Kind};

use super::hoist::is_predicable;
use super::induction::Counter;
use super::preheader::{Preheader, remove_checks, require};
use crate::fold::Editor;
use crate::graph::{Args, Cfg, Graph, Loop, Op, Relation, Value};
use crate::vm::Vm;

/// How many operations deep to look into an address.
const MAX_DEPTH: u32 = 8;
/// No more low bits are tracked, so that a conversion between int and long keeps them all.
const MAX_BITS: u32 = 31;

pub fn run(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, natural: &Loop) {
    let Some(counter) = Counter::of(graph, cfg, natural) else { return };
    let Some(preheader) = Preheader::of(vm, graph, natural) else { return };
    let Some(exit) = preheader.speculative_exit() else { return };
    let is_candidate =
        |&value: &Value| is_predicable(graph, natural, value) && tests_fixed_bits(graph, natural, &counter, value);
    let mut checks: Vec<Value> = natural.nodes(graph).filter(is_candidate).collect();
    preheader.edit(vm, graph, cfg, |editor| {
        checks.retain(|&check| {
            let (condition, expected) = (editor.graph.args(check)[0], editor.graph.op(check) == Op::Guard(true));
            let condition = in_first_iteration(editor, natural, &counter, condition);
            let claim = editor.claim(condition);
            require(editor, if expected { claim } else { !claim }, Some(exit))
        });
    });
    remove_checks(graph, natural, &checks);
}

/// Whether the check is `address & mask == constant`, for a mask of bits that no iteration changes.
fn tests_fixed_bits(graph: &Graph, natural: &Loop, counter: &Counter, check: Value) -> bool {
    let condition = graph.args(check)[0];
    let (Op::Test(Relation::Equal), &[masked, wanted]) = (graph.op(condition), graph.args(condition)) else {
        return false;
    };
    let (Op::Binary(And), &[address, mask]) = (graph.op(masked), graph.args(masked)) else { return false };
    let (Some(mask), Some(_)) = (graph.as_integer(mask), graph.as_integer(wanted)) else { return false };
    fixed_bits(graph, natural, counter, address, MAX_DEPTH).is_some_and(|bits| mask >> bits == 0)
}

/// How many of the value's low bits are the same in every iteration. `None` unless [`in_first_iteration`] can compute it.
fn fixed_bits(graph: &Graph, natural: &Loop, counter: &Counter, value: Value, depth: u32) -> Option<u32> {
    if !matches!(graph.kind(value), Kind::Int | Kind::Long) {
        return None;
    }
    let of = |operand| fixed_bits(graph, natural, counter, operand, depth.checked_sub(1)?);
    let bits = match (graph.op(value), graph.args(value)) {
        _ if value == counter.parameter => counter.step.trailing_zeros(),
        _ if natural.is_invariant(graph, value) => MAX_BITS,
        (Op::Convert(BasicType::Int | BasicType::Long), &[operand]) => of(operand)?,
        (Op::Binary(Add | Sub | And | Or | Xor), &[left, right]) => of(left)?.min(of(right)?),
        (Op::Binary(Mul), &[left, right]) => of(left)? + graph.as_integer(right)?.trailing_zeros(),
        (Op::Binary(Shl), &[left, right]) => match graph.as_integer(right)? {
            distance @ 0..32 => of(left)? + distance as u32,
            _ => return None,
        },
        _ => return None,
    };
    Some(bits.min(MAX_BITS))
}

fn in_first_iteration(editor: &mut Editor, natural: &Loop, counter: &Counter, value: Value) -> Value {
    if value == counter.parameter {
        return counter.start;
    }
    if natural.is_invariant(editor.graph, value) {
        return value;
    }
    debug_assert!(!editor.graph.nodes[value].can_fault(), "only arithmetic that cannot fault is computed early");
    let mut args = Args::from(editor.graph.args(value));
    for arg in &mut args {
        *arg = in_first_iteration(editor, natural, counter, *arg);
    }
    editor.pure(editor.graph.op(value), editor.graph.kind(value), &args)
}
