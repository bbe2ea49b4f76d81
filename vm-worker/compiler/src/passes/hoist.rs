//! Moves loads, checks and arithmetic that give the same result in every turn to before their loop.
//!
//! A check moves on a bet: if it fails there, the loop is compiled again with its checks in place. A load moves only if
//! no test that stays in the loop, and comes before it, looks at its object.

use cranelift_entity::EntitySet;
use vm_classfile::bytecode::BinaryOp;

use super::carry;
use super::loads::Writes;
use crate::graph::{Block, Cfg, Exit, Graph, Loop, Op, Place, Value};
use crate::output::Reason;
use crate::vm::Vm;

/// Nothing moves out of a block that runs in a smaller share of the turns.
const WORTHWHILE: f32 = 0.05;

/// The place before a loop, and the exit that checks there may take.
pub struct Entry {
    pub block: Block,
    pub exit: Option<Exit>,
    /// No check has failed here yet, so even one that not every turn makes may be made.
    pub is_bold: bool,
}

impl Entry {
    pub fn of(vm: &dyn Vm, graph: &Graph, natural: &Loop) -> Option<Entry> {
        let block = natural.preheader?;
        // Whatever follows the marker was moved out of this loop, and has no effect.
        let has_effect = |op: Op| !op.is_removable() && !matches!(op, Op::Guard(_) | Op::Jump);
        let marker = graph.blocks[block].nodes.iter().rev().find(|&&value| has_effect(graph.op(value)));
        let exit = marker.filter(|&&it| graph.op(it) == Op::LoopEntry).and_then(|&it| graph.nodes[it].exit.as_deref());
        let failures = exit
            .map(|exit| &graph.states[exit.state])
            .map(|it| vm.exit_count(it.method, it.bci, Reason::LoopPredicate));
        Some(Entry { block, exit: exit.filter(|_| failures < Some(2)).cloned(), is_bold: failures == Some(0) })
    }

    /// The exit for a check that is moved out of this block, if it may be.
    pub fn exit_for(&self, cfg: &Cfg, natural: &Loop, block: Block) -> Option<&Exit> {
        self.exit.as_ref().filter(|_| self.is_bold || natural.runs_every_turn(cfg, block))
    }
}

pub fn is_worthwhile(graph: &Graph, natural: &Loop, block: Block) -> bool {
    !graph.blocks[block].cold && graph.blocks[block].frequency >= WORTHWHILE * graph.blocks[natural.header].frequency
}

/// The values that tests in the loop have looked at so far.
#[derive(Default)]
struct Tested {
    values: EntitySet<Value>,
    lengths: EntitySet<Value>,
    /// A check that is known to fail no longer says what it looked at, and protects all that follows it.
    has_certain_failure: bool,
}

impl Tested {
    fn note(&mut self, graph: &Graph, value: Value) {
        if !self.values.insert(value) {
            return;
        }
        match graph.op(value) {
            Op::ArrayLength => _ = self.lengths.insert(graph.args(value)[0]),
            op if op.is_pure() => graph.args(value).iter().for_each(|&arg| self.note(graph, arg)),
            _ => {}
        }
    }
}

/// Whether it is computed from constants alone. The last clean-up may have left it unfolded.
fn is_settled(graph: &Graph, value: Value) -> bool {
    graph.as_constant(value).is_some()
        || (graph.op(value).is_pure() && graph.args(value).iter().all(|&arg| is_settled(graph, arg)))
}

pub fn run(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, natural: &Loop) {
    let Some(entry) = Entry::of(vm, graph, natural) else { return };
    let writes = Writes::of(graph, natural.nodes(graph));
    let mut tested = Tested::default();
    let mut overwritten = Vec::new();
    let jump = graph.blocks[entry.block].nodes.pop();
    for &block in &natural.blocks {
        let is_worthwhile = is_worthwhile(graph, natural, block);
        for value in std::mem::take(&mut graph.blocks[block].nodes) {
            let is_invariant = is_worthwhile && graph.args(value).iter().all(|&arg| natural.is_invariant(graph, arg));
            let moves = match graph.op(value) {
                Op::Guard(_) => {
                    let exit =
                        entry.exit_for(cfg, natural, block).filter(|_| is_invariant && !is_deliberate(graph, value));
                    exit.map(|exit| graph.nodes[value].exit = Some(Box::new(exit.clone()))).is_some()
                }
                _ => is_invariant && is_safe_early(graph, value, &writes, &tested),
            };
            if !moves && matches!(graph.op(value), Op::Guard(_) | Op::Branch | Op::Table(_)) {
                let condition = graph.args(value)[0];
                tested.has_certain_failure |= is_settled(graph, condition);
                tested.note(graph, condition);
            }
            if !moves
                && is_invariant
                && matches!(graph.op(value), Op::Load(_))
                && is_safe_early(graph, value, &Writes::default(), &tested)
            {
                overwritten.push(value);
            }
            let home = if moves { entry.block } else { block };
            graph.nodes[value].block = home;
            graph.blocks[home].nodes.push(value);
        }
    }
    graph.blocks[entry.block].nodes.extend(jump);
    carry::run(graph, cfg, natural, &overwritten);
}

/// The guard is no bet: it is expected to fail at times, and then to do so at its own instruction.
pub fn is_deliberate(graph: &Graph, guard: Value) -> bool {
    graph.nodes[guard].exit.as_ref().is_some_and(|exit| matches!(exit.reason, Reason::Unlinked | Reason::Invalidated))
}

fn is_safe_early(graph: &Graph, value: Value, writes: &Writes, tested: &Tested) -> bool {
    let args = graph.args(value);
    let is_untested = |arg: &Value| {
        !tested.has_certain_failure && (graph.as_constant(*arg).is_some() || !tested.values.contains(*arg))
    };
    match graph.op(value) {
        Op::Binary(BinaryOp::Div | BinaryOp::Rem) => is_untested(&args[1]),
        Op::ClassOf | Op::ArrayLength | Op::Mirror | Op::MirroredClass | Op::IsSubtype => args.iter().all(is_untested),
        Op::Load(access) if access.place == Place::Element => {
            let is_bounded = !tested.lengths.contains(args[0]) && args.iter().all(is_untested);
            // The length of a new array is its argument, which a test may have looked at instead.
            is_bounded && !matches!(graph.op(args[0]), Op::NewArray(_)) && !writes.may_change(access)
        }
        Op::Load(access) => {
            args.iter().all(is_untested) && (access.place == Place::Metadata || !writes.may_change(access))
        }
        op => op.is_pure(),
    }
}
