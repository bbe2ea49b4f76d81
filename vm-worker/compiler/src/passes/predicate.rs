//! Replaces the range checks of a counted loop with checks of its first and last iteration, made before the loop.
//!
//! The counter is first shown not to wrap around, so it stays between its first and last value. An index that is a
//! linear function of the counter is then between its two extremes. Those are computed exactly, in 64 bits: each long
//! that goes into an index is checked to be small enough for that. The loop's own 32-bit arithmetic agrees with the exact
//! value modulo 2^32, so it gives the same where both extremes fit in an int.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{BasicType, Kind};

use super::hoist::is_predicable;
use super::induction::Counter;
use super::preheader::{Preheader, remove_checks, require};
use crate::fold::{Claim, Editor};
use crate::graph::{Cfg, Graph, Loop, Op, Relation, Value};
use crate::vm::Vm;

/// Bounds on an index's expression: its operations from the root to a leaf, and its [`weight`].
const MAX_DEPTH: u32 = 6;
const MAX_WEIGHT: i64 = 1 << 24;
/// No part of an index gets further from zero than this.
const MAX_MAGNITUDE: i64 = 1 << 61;

pub fn run(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, natural: &Loop) {
    let Some(counter) = Counter::of(graph, cfg, natural) else { return };
    let Some(preheader) = Preheader::of(vm, graph, natural) else { return };
    let Some(exit) = preheader.speculative_exit() else { return };
    let is_candidate = |&value: &Value| {
        is_predicable(graph, natural, value)
            && value != counter.test
            && is_monotonic(graph, natural, &counter, value)
            && (counter.lead != 0 || counter.protects(graph, cfg, value))
    };
    let checks: Vec<Value> = natural.nodes(graph).filter(is_candidate).collect();
    if checks.is_empty() {
        return;
    }
    let are_replaced = preheader.edit(vm, graph, cfg, |editor| {
        if !preheader.require_end(editor, &counter) {
            return false;
        }
        let all_pass = Predicates { editor, natural, counter: &counter, claims: Vec::new() }.all_pass(&checks);
        require(editor, all_pass, Some(exit))
    });
    if are_replaced {
        remove_checks(graph, natural, &checks);
    }
}

/// For a linear function of the counter and of invariants: the sum of its coefficients' magnitudes.
fn weight(graph: &Graph, natural: &Loop, counter: &Counter, value: Value, depth: u32) -> Option<i64> {
    if !matches!(graph.kind(value), Kind::Int | Kind::Long) {
        return None;
    }
    if value == counter.parameter || natural.is_invariant(graph, value) {
        return Some(1);
    }
    let of = |operand| weight(graph, natural, counter, operand, depth.checked_sub(1)?);
    let total = match (graph.op(value), graph.args(value)) {
        (Op::Convert(BasicType::Int | BasicType::Long), &[operand]) => of(operand)?,
        (Op::Binary(BinaryOp::Add | BinaryOp::Sub), &[left, right]) => of(left)? + of(right)?,
        (Op::Binary(BinaryOp::Mul), &[left, right]) => {
            of(left)?.checked_mul(graph.as_integer(right)?.checked_abs()?)?
        }
        (Op::Binary(BinaryOp::Shl), &[left, right]) => match graph.as_integer(right)? {
            distance @ 0..32 => of(left)? << distance,
            _ => return None,
        },
        _ => return None,
    };
    (1..=MAX_WEIGHT).contains(&total).then_some(total)
}

/// Whether a check that passes for two values of the counter passes for all between them.
fn is_monotonic(graph: &Graph, natural: &Loop, counter: &Counter, check: Value) -> bool {
    let condition = graph.args(check)[0];
    let is_ordering = match (graph.op(condition), graph.op(check)) {
        (Op::Test(Relation::Less), _) => true,
        (Op::Test(Relation::Below), Op::Guard(true)) => natural.is_invariant(graph, graph.args(condition)[1]),
        _ => false,
    };
    is_ordering && graph.args(condition).iter().all(|&arg| weight(graph, natural, counter, arg, MAX_DEPTH).is_some())
}

struct Predicates<'a, 'b> {
    editor: &'a mut Editor<'b>,
    natural: &'a Loop,
    counter: &'a Counter,
    /// Together they say that the checks pass.
    claims: Vec<Claim>,
}

impl Predicates<'_, '_> {
    fn widened(&mut self, value: Value, addend: i64) -> Value {
        let wide = self.editor.convert(value, BasicType::Long);
        self.editor.binary_with(BinaryOp::Add, wide, addend)
    }

    fn demand(&mut self, claim: Claim) {
        if !self.claims.contains(&claim) {
            self.claims.push(claim);
        }
    }

    fn demand_int(&mut self, wide: Value) {
        let fits = self.editor.fits_in_int(wide);
        self.demand(fits);
    }

    /// That the checks pass in every iteration.
    fn all_pass(mut self, checks: &[Value]) -> Claim {
        let Counter { start, step, limit, lead, .. } = *self.counter;
        let first = self.widened(start, 0);
        let bound = self.widened(limit, self.counter.last_from_limit());
        let mut last = bound;
        if step.abs() > 1 {
            let distance = self.editor.binary(BinaryOp::Sub, last, first);
            let excess = self.editor.binary_with(BinaryOp::Rem, distance, step.abs());
            last = self.editor.binary(BinaryOp::Sub, last, excess);
        }
        let (lower, upper) = if step > 0 { (bound, first) } else { (first, bound) };
        let is_past = self.editor.test(Relation::Less, lower, upper);
        let is_skipped = if lead == 0 {
            self.editor.materialize(is_past)
        } else {
            // A loop that tests at its end makes one iteration whatever its limit.
            last = self.editor.select(is_past, first, last);
            self.editor.boolean(false)
        };
        for &check in checks {
            self.demand_passing(check, first);
            self.demand_passing(check, last);
        }
        let mut passes = self.editor.boolean(true);
        for claim in self.claims {
            let holds = self.editor.materialize(claim);
            passes = self.editor.binary(BinaryOp::And, passes, holds);
        }
        let is_fine = self.editor.binary(BinaryOp::Or, passes, is_skipped);
        self.editor.claim(is_fine)
    }

    /// Demands that the check passes when the counter is `end`.
    fn demand_passing(&mut self, check: Value, end: Value) {
        let graph = &*self.editor.graph;
        let (condition, expected) = (graph.args(check)[0], graph.op(check) == Op::Guard(true));
        let (op, operands) = (graph.op(condition), [graph.args(condition)[0], graph.args(condition)[1]]);
        let compares_ints = graph.kind(operands[0]) == Kind::Int;
        let [left, right] = operands.map(|operand| self.operand_at(operand, end));
        let is_less = self.editor.test(Relation::Less, left, right);
        self.demand(if expected { is_less } else { !is_less });
        if op == Op::Test(Relation::Below) {
            let zero = self.editor.long(0);
            let is_negative = self.editor.test(Relation::Less, left, zero);
            self.demand(!is_negative);
        } else if compares_ints {
            self.demand_int(left);
            self.demand_int(right);
        }
    }

    /// An operand of a check as a long, when the counter is `end`. One that computes nothing may have any value.
    fn operand_at(&mut self, operand: Value, end: Value) -> Value {
        if operand == self.counter.parameter {
            return end;
        }
        if self.natural.is_invariant(self.editor.graph, operand) {
            return self.widened(operand, 0);
        }
        let weight = weight(self.editor.graph, self.natural, self.counter, operand, MAX_DEPTH);
        self.evaluate(operand, end, MAX_MAGNITUDE / weight.expect("the check is monotonic"))
    }

    /// The exact value of a linear function whose leaves are at most `leaf_bound` from zero, which every int is.
    fn evaluate(&mut self, value: Value, end: Value, leaf_bound: i64) -> Value {
        let graph = &*self.editor.graph;
        let is_long = graph.kind(value) == Kind::Long;
        if value == self.counter.parameter || self.natural.is_invariant(graph, value) {
            let leaf = if value == self.counter.parameter { end } else { self.widened(value, 0) };
            if is_long {
                let is_small = self.editor.is_between(leaf, -leaf_bound, leaf_bound);
                self.demand(is_small);
            }
            return leaf;
        }
        match (graph.op(value), graph.args(value)) {
            (Op::Convert(_), &[operand]) => {
                let exact = self.evaluate(operand, end, leaf_bound);
                if is_long {
                    self.demand_int(exact);
                }
                exact
            }
            (Op::Binary(op), &[left, right]) => {
                let left = self.evaluate(left, end, leaf_bound);
                let right = match op {
                    BinaryOp::Shl => right,
                    BinaryOp::Mul => self.widened(right, 0),
                    _ => self.evaluate(right, end, leaf_bound),
                };
                self.editor.binary(op, left, right)
            }
            (op, _) => unreachable!("{op:?} is not linear"),
        }
    }
}
