//! Replaces the range checks of a counted loop with checks of the first and the last turn, made before the loop. An
//! innermost counted loop that makes no call loses its poll as well: it ends soon enough.
//!
//! The checks are made in 64 bits, so an index that is a linear function of the counter is between its two extremes.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{BasicType, Kind};

use super::hoist::{Entry, is_deliberate, is_worthwhile};
use super::induction::Counter;
use crate::fold::{Claim, Editor};
use crate::graph::{Cfg, Exit, Graph, Loop, Node, Op, Relation, Value};
use crate::vm::Vm;

/// Bounds on an index's expression, which keep its 64-bit value from overflowing.
const MAX_DEPTH: u32 = 4;
const MAX_FACTOR: i64 = 1 << 6;

pub fn run(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, natural: &Loop) {
    let Some((counter, entry)) = Counter::of(graph, cfg, natural).zip(Entry::of(vm, graph, natural)) else { return };
    let is_candidate = |&value: &Value| {
        let block = graph.nodes[value].block;
        matches!(graph.op(value), Op::Guard(_))
            && value != counter.test
            && entry.is_bold
            && is_worthwhile(graph, natural, block)
            && !is_deliberate(graph, value)
            && is_monotonic(graph, natural, &counter, value)
            && (counter.lead != 0 || counter.protects(graph, cfg, value))
    };
    let guards: Vec<Value> = natural.nodes(graph).filter(is_candidate).collect();
    let is_short = natural.is_innermost
        && !natural
            .nodes(graph)
            .any(|value| graph.op(value) == Op::Call && !graph.blocks[graph.nodes[value].block].cold);
    if guards.is_empty() && !is_short {
        return;
    }
    let jump = graph.blocks[entry.block].nodes.pop();
    let mut editor = Editor::new(vm, graph, cfg.dominators.clone());
    editor.block = entry.block;
    let mut predicates = Predicates { editor, counter: &counter, exit: entry.exit.as_ref().filter(|_| entry.is_bold) };
    let ends = predicates.require_end();
    if ends && !guards.is_empty() {
        predicates.require_all(&guards);
    }
    graph.blocks[entry.block].nodes.extend(jump);
    for &block in natural.blocks.iter().filter(|_| ends) {
        graph.blocks[block]
            .nodes
            .retain(|value| !(guards.contains(value) || (is_short && graph.nodes[*value].op == Op::Poll)));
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

struct Predicates<'a> {
    editor: Editor<'a>,
    counter: &'a Counter,
    exit: Option<&'a Exit>,
}

impl Predicates<'_> {
    /// Says whether the claim holds from here on.
    fn require(&mut self, claim: Claim) -> bool {
        match (self.editor.decide(claim), self.exit) {
            (Some(true), _) => true,
            (_, None) => false,
            (_, Some(exit)) => {
                self.editor.append(Node::new(Op::Guard(claim.holds), None, &[claim.condition]).with_exit(exit.clone()));
                true
            }
        }
    }

    fn widened(&mut self, value: Value, addend: i64) -> Value {
        let wide = self.editor.convert(value, BasicType::Long);
        self.editor.binary_with(BinaryOp::Add, wide, addend)
    }

    fn fits_in_int(&mut self, wide: Value) -> Claim {
        let (shifted, span) =
            (self.editor.binary_with(BinaryOp::Sub, wide, i32::MIN.into()), self.editor.long(1 << 32));
        self.editor.test(Relation::Below, shifted, span)
    }

    /// Makes sure that the counter does not wrap around before the test stops it.
    fn require_end(&mut self) -> bool {
        let Counter { start, step, limit, lead, .. } = *self.counter;
        let overshoot = self.counter.last_from_limit() + step;
        [(limit, overshoot), (start, lead)].into_iter().filter(|it| it.1 != 0).all(|(value, addend)| {
            let bound = self.editor.int((if step > 0 { i32::MAX } else { i32::MIN }) - addend as i32);
            let (lower, upper) = if step > 0 { (bound, value) } else { (value, bound) };
            let wraps = self.editor.test(Relation::Less, lower, upper);
            self.require(!wraps)
        })
    }

    fn require_all(&mut self, guards: &[Value]) {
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
        // A loop that tests at its end makes one turn whatever its limit.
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
        let is_fine = self.editor.claim(is_fine);
        self.require(is_fine);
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
