//! Puts a vector loop before a counted loop that computes elements one by one, which is left the last few.
//!
//! The loop must have lost its checks and its poll, so every access of an iteration that it would make is safe. It may
//! pass its counter and one integer reduction from one iteration to the next, and nothing else: floats are not reduced,
//! since their sum depends on the order.
//!
//! The vector loop goes upward, and makes each access for a whole vector before the next access. Tests before the loop
//! make sure that nobody can tell this from the loop's own order. If one fails, the old loop makes all iterations.

mod entry;
mod plan;

use super::induction::{Counter, has_many_iterations, mean_iterations};
use crate::arch::vector::assemble;
use crate::fold::Editor;
use crate::graph::vector::size_of;
use crate::graph::{Cfg, Graph, Loop, Op, Value};
use crate::vm::Vm;
use plan::{Plan, element_of};
use vm_classfile::BasicType;

const MAX_NODES: usize = 96;

/// Says whether it made a vector loop.
pub fn run(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, natural: &Loop) -> bool {
    let Some(plan) = choose_plan(graph, cfg, natural) else { return false };
    entry::insert(plan, Editor::new(vm, graph, cfg.dominators.clone()), natural);
    true
}

fn choose_plan(graph: &Graph, cfg: &Cfg, natural: &Loop) -> Option<Plan> {
    let &[header, body] = &natural.blocks[..] else { return None };
    let counter = Counter::of(graph, cfg, natural).filter(|it| it.body == Some(body) && it.lead == 0)?;
    let iteration = &graph.blocks[body].nodes[..graph.blocks[body].nodes.len() - 1];
    let only_tests = |&value: &Value| value == counter.test || graph.op(value).is_pure();
    let fits = counter.step.abs() == 1
        && iteration.len() <= MAX_NODES
        && graph.blocks[header].nodes.iter().all(only_tests)
        && has_many_iterations(graph, natural);
    if !fits {
        return None;
    }
    let touches_memory = |&value: &Value| !graph.op(value).is_pure() && graph.op(value) != Op::KeepAlive;
    let accesses: Vec<Value> = iteration.iter().copied().filter(touches_memory).collect();
    let sizes = accesses.iter().map(|&access| element_of(graph.op(access)).map(size_of)).collect::<Option<Vec<_>>>()?;
    // Narrow lanes make more iterations at a time, but not every operation works in them.
    let narrow_lane = match sizes.first() {
        _ if sizes.iter().any(|&size| size != sizes[0]) => None,
        Some(1) => Some(BasicType::Byte),
        Some(2) => Some(BasicType::Short),
        _ => None,
    };
    let plans = narrow_lane.into_iter().chain([BasicType::Int]);
    plans.filter_map(|int_lane| Plan::new(graph, natural, counter, &accesses, int_lane)).find(|plan| {
        mean_iterations(graph, natural) >= plan.vector_loop.lanes as f32 && assemble(&plan.vector_loop).is_some()
    })
}
