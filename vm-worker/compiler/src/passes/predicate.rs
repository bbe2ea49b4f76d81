//! Replaces the range checks of a counted loop with checks of its first and last iteration, made before the loop.
//!
//! The counter is first shown not to wrap around, so it stays between its first and last value. The checks are made in
//! 64 bits, where an index that is a linear function of the counter is between its two extremes. If both of those fit in
//! an int, the loop's own 32-bit arithmetic gives the same index.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{BasicType, Kind};

use super::hoist::{is_deliberate, is_worthwhile};
use super::induction::Counter;
use super::preheader::{Preheader, require};
use crate::fold::{Claim, Editor};
use crate::graph::{Cfg, Graph, Guard, Loop, Op, Relation, Value};
use crate::vm::Vm;

/// Bounds on an index's expression, which keep its 64-bit value from overflowing.
const MAX_DEPTH: u32 = 4;
const MAX_FACTOR: i64 = 1 << 6;

pub fn run(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, natural: &Loop) {
    let Some((counter, preheader)) = Counter::of(graph, cfg, natural).zip(Preheader::of(vm, graph, natural)) else {
        return;
    };
    let is_candidate = |&value: &Value| {
        matches!(graph.op(value), Op::Guard(_))
            && value != counter.test
            && is_worthwhile(graph, natural, graph.nodes[value].block)
            && !is_deliberate(graph, value)
            && is_monotonic(graph, natural, &counter, value)
            && (counter.lead != 0 || counter.protects(graph, cfg, value))
    };
    let guards: Vec<Value> = natural.nodes(graph).filter(is_candidate).collect();
    let exit = preheader.speculative_exit();
    if guards.is_empty() || exit.is_none() {
        return;
    }
    let are_replaced = preheader.edit(vm, graph, cfg, |editor| {
        preheader.require_end(editor, &counter) && {
            let all_pass = Predicates { editor, counter: &counter }.all_pass(&guards);
            require(editor, all_pass, exit)
        }
    });
    if are_replaced {
        graph.remove_nodes(&natural.blocks, |value, _| guards.contains(&value));
        // The new check passes for a loop that is skipped, so it protects nothing outside the loop.
        graph.pin_dependents(|guard| matches!(guard, Guard::Check(check) if guards.contains(&check)));
    }
}

fn is_linear(graph: &Graph, natural: &Loop, counter: &Counter, value: Value, depth: u32) -> bool {
    if value == counter.parameter || natural.is_invariant(graph, value) {
        return graph.kind(value) == Kind::Int;
    }
    let (Op::Binary(op), &[left, right], 1..) = (graph.op(value), graph.args(value), depth) else { return false };
    let is_small = |most: i64| graph.as_integer(right).is_some_and(|it| (0..=most).contains(&it));
    let scales = match op {
        BinaryOp::Add | BinaryOp::Sub => is_linear(graph, natural, counter, right, depth - 1),
        BinaryOp::Mul => is_small(MAX_FACTOR),
        BinaryOp::Shl => is_small(MAX_FACTOR.ilog2().into()),
        _ => false,
    };
    scales && is_linear(graph, natural, counter, left, depth - 1)
}

/// Whether a guard that passes for two values of the counter passes for all between them.
fn is_monotonic(graph: &Graph, natural: &Loop, counter: &Counter, guard: Value) -> bool {
    let condition = graph.args(guard)[0];
    let is_ordering = match (graph.op(condition), graph.op(guard)) {
        (Op::Test(Relation::Less), _) => true,
        (Op::Test(Relation::Below), Op::Guard(true)) => natural.is_invariant(graph, graph.args(condition)[1]),
        _ => false,
    };
    is_ordering && graph.args(condition).iter().all(|&arg| is_linear(graph, natural, counter, arg, MAX_DEPTH))
}

struct Predicates<'a, 'b> {
    editor: &'a mut Editor<'b>,
    counter: &'a Counter,
}

impl Predicates<'_, '_> {
    fn widened(&mut self, value: Value, addend: i64) -> Value {
        let wide = self.editor.convert(value, BasicType::Long);
        self.editor.binary_with(BinaryOp::Add, wide, addend)
    }

    fn fits_in_int(&mut self, wide: Value) -> Claim {
        let (shifted, span) =
            (self.editor.binary_with(BinaryOp::Sub, wide, i32::MIN.into()), self.editor.long(1 << 32));
        self.editor.test(Relation::Below, shifted, span)
    }

    /// That the guards pass in every iteration.
    fn all_pass(&mut self, guards: &[Value]) -> Claim {
        let Counter { start, step, limit, lead, .. } = *self.counter;
        let first = self.widened(start, 0);
        let mut last = self.widened(limit, self.counter.last_from_limit());
        if step.abs() > 1 {
            let distance = self.editor.binary(BinaryOp::Sub, last, first);
            let excess = self.editor.binary_with(BinaryOp::Rem, distance, step.abs());
            last = self.editor.binary(BinaryOp::Sub, last, excess);
        }
        let bound = self.widened(limit, self.counter.last_from_limit());
        let (lower, upper) = if step > 0 { (bound, first) } else { (first, bound) };
        let is_past = self.editor.test(Relation::Less, lower, upper);
        let is_past = self.editor.materialize(is_past);
        // A loop that tests at its end makes one iteration whatever its limit.
        let is_skipped = if lead == 0 { is_past } else { self.editor.boolean(false) };
        if lead != 0 {
            let is_past = self.editor.claim(is_past);
            last = self.editor.select(is_past, first, last);
        }
        let mut passes = self.editor.boolean(true);
        for (&guard, end) in guards.iter().flat_map(|guard| [(guard, first), (guard, last)]) {
            for claim in self.claims_at(guard, end) {
                let holds = self.editor.materialize(claim);
                passes = self.editor.binary(BinaryOp::And, passes, holds);
            }
        }
        let is_fine = self.editor.binary(BinaryOp::Or, passes, is_skipped);
        self.editor.claim(is_fine)
    }

    /// What must hold for the guard to pass when the counter is `end`.
    fn claims_at(&mut self, guard: Value, end: Value) -> Vec<Claim> {
        let graph = &*self.editor.graph;
        let (condition, expected) = (graph.args(guard)[0], graph.op(guard) == Op::Guard(true));
        let (op, left, right) = (graph.op(condition), graph.args(condition)[0], graph.args(condition)[1]);
        let (left, right) = (self.evaluate(left, end), self.evaluate(right, end));
        let is_less = self.editor.test(Relation::Less, left, right);
        if op == Op::Test(Relation::Below) {
            let zero = self.editor.long(0);
            return vec![!self.editor.test(Relation::Less, left, zero), is_less];
        }
        vec![if expected { is_less } else { !is_less }, self.fits_in_int(left), self.fits_in_int(right)]
    }

    /// A linear value as a long, when the counter is `end`.
    fn evaluate(&mut self, value: Value, end: Value) -> Value {
        let graph = &*self.editor.graph;
        let is_available = graph.as_constant(value).is_some()
            || self.editor.dominators.dominates(graph.nodes[value].block, self.editor.block);
        match (graph.op(value), graph.args(value)) {
            _ if value == self.counter.parameter => end,
            (Op::Binary(op), &[left, right]) if !is_available => {
                let left = self.evaluate(left, end);
                let right = if op.is_shift() { right } else { self.evaluate(right, end) };
                self.editor.binary(op, left, right)
            }
            _ => self.widened(value, 0),
        }
    }
}
