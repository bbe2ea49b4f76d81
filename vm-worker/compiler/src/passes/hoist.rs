//! Moves loads, checks and arithmetic that give the same result in every iteration to before their loop.
//!
//! All three need arguments that the loop does not change. A load also needs a place that the loop does not write, and
//! a loop without an acquire, which could make another thread's write visible. A node that can fault moves only if it
//! names its guards and all of them are outside the loop: as the loop has one entry, they then dominate the end of the
//! preheader. A check can always be made early, since its exit lets the interpreter run the loop as written. If it
//! fails there, the loop is compiled again with its checks in place. An assumed class holds only where it is assumed,
//! so it moves as a check of that class.

use vm_classfile::Kind;

use super::carry;
use super::loads::Writes;
use super::preheader::Preheader;
use crate::graph::{Block, Cfg, Exit, Graph, Guard, Loop, Node, Op, Value};
use crate::output::Reason;
use crate::switches::{Optimization, Switches};
use crate::vm::Vm;

/// Nothing moves out of a block that runs in a smaller share of the iterations.
const WORTHWHILE: f32 = 0.05;

fn is_worthwhile(graph: &Graph, natural: &Loop, block: Block) -> bool {
    !graph.blocks[block].cold && graph.blocks[block].frequency >= WORTHWHILE * graph.blocks[natural.header].frequency
}

/// Says whether naming the guards again may let more move: a check that has moved now dominates the whole loop.
pub fn run(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, natural: &Loop, switches: &Switches) -> bool {
    let Some(preheader) = Preheader::of(vm, graph, natural) else { return false };
    let body: Vec<Value> = natural.nodes(graph).collect();
    let writes = Writes::of(graph, body.iter().copied());
    let (mut has_moved_check, mut has_left_unprotected) = (false, false);
    let mut overwritten = Vec::new();
    let jump = graph.blocks[preheader.block].nodes.pop();
    for &block in &natural.blocks {
        let is_worthwhile = is_worthwhile(graph, natural, block);
        let may_predicate = switches.allows(Optimization::LoopPredication);
        let exit = if may_predicate { preheader.exit_for(cfg, natural, block) } else { None };
        for value in std::mem::take(&mut graph.blocks[block].nodes) {
            let is_invariant = is_worthwhile && graph.args(value).iter().all(|&arg| natural.is_invariant(graph, arg));
            let moves = match (graph.op(value), exit) {
                _ if !is_invariant => false,
                (Op::Guard(_), Some(exit)) if !is_deliberate(graph, value) => {
                    check_early(graph, value, exit);
                    has_moved_check = true;
                    true
                }
                (Op::Assume(class), Some(exit)) if graph.has_dependents(Guard::Check(value), body.iter().copied()) => {
                    let test = Node::new(Op::InstanceOf { class, if_null: true }, Some(Kind::Int), graph.args(value));
                    let condition = graph.append(preheader.block, test);
                    graph.nodes[value] = Node::new(Op::Guard(true), None, &[condition]);
                    check_early(graph, value, exit);
                    has_moved_check = true;
                    true
                }
                (op, _) if !is_protected_outside(graph, natural, value) => {
                    has_left_unprotected |= !is_changed_by(op, &writes);
                    false
                }
                (op @ Op::Load(_), _) if is_changed_by(op, &writes) => {
                    overwritten.push(value);
                    false
                }
                (op, _) => !is_changed_by(op, &writes),
            };
            let home = if moves { preheader.block } else { block };
            graph.nodes[value].block = home;
            graph.blocks[home].nodes.push(value);
        }
    }
    graph.blocks[preheader.block].nodes.extend(jump);
    if switches.allows(Optimization::FieldCarrying) {
        carry::run(graph, cfg, natural, &overwritten);
    }
    has_moved_check && has_left_unprotected
}

fn check_early(graph: &mut Graph, guard: Value, loop_entry: &Exit) {
    graph.nodes[guard].exit = Some(Box::new(loop_entry.clone()));
}

/// The guard is no speculation: it is expected to fail at times, and then to do so at its own instruction.
fn is_deliberate(graph: &Graph, guard: Value) -> bool {
    graph.nodes[guard].exit.as_ref().is_some_and(|exit| matches!(exit.reason, Reason::Unlinked | Reason::Invalidated))
}

/// Whether the node is a check that a predicate before the loop may replace.
pub fn is_predicable(graph: &Graph, natural: &Loop, value: Value) -> bool {
    matches!(graph.op(value), Op::Guard(_))
        && is_worthwhile(graph, natural, graph.nodes[value].block)
        && !is_deliberate(graph, value)
}

fn is_protected_outside(graph: &Graph, natural: &Loop, value: Value) -> bool {
    let node = &graph.nodes[value];
    match &node.guards {
        Some(guards) => guards.iter().all(|&guard| !natural.contains(graph.block_of(guard))),
        None => !node.can_fault(),
    }
}

/// Whether the same arguments may give another result after these writes.
fn is_changed_by(op: Op, writes: &Writes) -> bool {
    match op {
        _ if op.is_pure() => false,
        Op::Load(access) => writes.may_change(access),
        _ => true,
    }
}
