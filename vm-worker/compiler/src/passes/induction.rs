//! Recognizes a counted loop: one whose int or long counter goes by a constant step toward a limit that does not change.

use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{BasicType, Kind};

use crate::graph::{Block, Cfg, Graph, Loop, Op, Relation, Value};

/// Keeps sums of a few steps far from overflowing.
const MAX_STEP: i64 = 1 << 16;
const MANY_ITERATIONS: f32 = 12.0;

#[derive(Clone, Copy)]
pub struct Counter {
    pub parameter: Value,
    /// `Int` or `Long`.
    pub basic_type: BasicType,
    pub start: Value,
    pub step: i64,
    pub limit: Value,
    /// The test looks at the counter plus this: zero, or the step.
    pub lead: i64,
    /// Whether the loop goes on at the limit itself.
    pub is_inclusive: bool,
    /// The branch or guard that ends the loop.
    pub test: Value,
    /// For a branch: its successor in the loop.
    pub body: Option<Block>,
}

/// Whether the loop usually makes enough iterations to pay for a faster one before it.
pub fn has_many_iterations(graph: &Graph, natural: &Loop) -> bool {
    mean_iterations(graph, natural) >= MANY_ITERATIONS
}

/// By the profile. Zero for a loop without a preheader.
pub fn mean_iterations(graph: &Graph, natural: &Loop) -> f32 {
    let frequency = |block| graph.blocks[block].frequency;
    natural.preheader.map_or(0.0, |preheader| frequency(natural.header) / frequency(preheader).max(f32::MIN_POSITIVE))
}

/// A value as another one plus a constant.
pub fn split_constant(graph: &Graph, value: Value) -> (Value, i64) {
    match (graph.op(value), graph.args(value)) {
        (Op::Binary(BinaryOp::Add), &[base, addend]) => graph.as_integer(addend).map_or((value, 0), |it| (base, it)),
        _ => (value, 0),
    }
}

/// For a guard, or a branch that may leave the loop: the condition's value with which the loop goes on.
pub fn goes_on_if(graph: &Graph, natural: &Loop, test: Value) -> Option<bool> {
    match (graph.op(test), &graph.blocks[graph.nodes[test].block].successors[..]) {
        (Op::Guard(expected), _) => Some(expected),
        (Op::Branch, &[then, otherwise]) if natural.contains(then) != natural.contains(otherwise) => {
            Some(natural.contains(then))
        }
        _ => None,
    }
}

impl Counter {
    pub fn of(graph: &Graph, cfg: &Cfg, natural: &Loop) -> Option<Counter> {
        let blocks = natural.blocks.iter().filter(|&&block| natural.runs_every_iteration(cfg, block));
        blocks.flat_map(|&block| &graph.blocks[block].nodes).find_map(|&test| Counter::tested_by(graph, natural, test))
    }

    fn tested_by(graph: &Graph, natural: &Loop, test: Value) -> Option<Counter> {
        let goes_on_if = goes_on_if(graph, natural, test)?;
        let successors = &graph.blocks[graph.nodes[test].block].successors;
        let body = match graph.op(test) {
            Op::Branch => Some(successors[if goes_on_if { 0 } else { 1 }]),
            _ => None,
        };
        let condition = graph.args(test)[0];
        let (Op::Test(Relation::Less), &[left, right]) = (graph.op(condition), graph.args(condition)) else {
            return None;
        };
        let counts_left = natural.is_invariant(graph, right);
        let (counted, limit) = if counts_left { (left, right) } else { (right, left) };
        let (parameter, lead) = split_constant(graph, counted);
        let index = graph.blocks[natural.header].parameters.iter().position(|&it| it == parameter)?;
        let incoming = |from: Block| graph.args(graph.terminator(from))[index];
        let (base, step) = split_constant(graph, incoming(natural.latches[0]));
        let basic_type = match graph.kind(parameter) {
            Kind::Int => BasicType::Int,
            Kind::Long => BasicType::Long,
            _ => return None,
        };
        let toward_limit = if counts_left == goes_on_if { step } else { step.saturating_neg() };
        let is_counted = natural.is_invariant(graph, limit)
            && base == parameter
            && natural.latches.iter().all(|&latch| split_constant(graph, incoming(latch)) == (base, step))
            && (1..=MAX_STEP).contains(&toward_limit)
            && (lead == 0 || lead == step);
        if !is_counted {
            return None;
        }
        let start = incoming(natural.preheader?);
        Some(Counter { parameter, basic_type, start, step, limit, lead, is_inclusive: !goes_on_if, test, body })
    }

    /// From the limit to the last value that passes the test.
    pub fn last_from_limit(&self) -> i64 {
        if self.is_inclusive { 0 } else { -self.step.signum() }
    }

    /// Whether a node of the loop runs only after the test has passed in the same iteration.
    pub fn protects(&self, graph: &Graph, cfg: &Cfg, value: Value) -> bool {
        let (block, home) = (graph.nodes[value].block, graph.nodes[self.test].block);
        match self.body {
            Some(body) => cfg.dominators.dominates(body, block),
            None if block == home => {
                graph.blocks[home].nodes.iter().find(|&&it| it == value || it == self.test) != Some(&value)
            }
            None => cfg.dominators.dominates(home, block),
        }
    }
}
