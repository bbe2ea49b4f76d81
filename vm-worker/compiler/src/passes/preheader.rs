//! The place before a loop, and the checks that may be made there.
//!
//! Such a check exits with the state in which the loop is entered. That is right for as long as nothing with an effect
//! stands between the `LoopEntry` that holds the state and the jump to the header.

use vm_classfile::BasicType;

use super::induction::Counter;
use crate::fold::{Claim, Editor};
use crate::graph::{Block, Cfg, Exit, Graph, Guard, Loop, Node, Op, Relation, Value};
use crate::output::Reason;
use crate::vm::Vm;

/// A long counter stays within this distance of zero, so that the difference of two of its values cannot overflow.
const LONG_COUNTER_BOUND: i64 = 1 << 61;

pub struct Preheader {
    pub block: Block,
    exit: Option<Exit>,
    /// How often a check that was moved here has failed.
    failures: u32,
    has_run_long: bool,
}

impl Preheader {
    pub fn of(vm: &dyn Vm, graph: &Graph, natural: &Loop) -> Option<Preheader> {
        let block = natural.preheader?;
        let has_effect = |op: Op| !op.is_removable() && !matches!(op, Op::Guard(_) | Op::Assume(_) | Op::Jump);
        let exit = match graph.blocks[block].nodes.iter().rev().find(|&&value| has_effect(graph.op(value))) {
            Some(&marker) if graph.op(marker) == Op::LoopEntry => graph.nodes[marker].exit.as_deref(),
            _ => None,
        };
        let state = exit.map(|exit| &graph.states[exit.state]);
        let count = |reason| state.map_or(0, |state| vm.exit_count(state.method, state.bci, reason));
        let (failures, has_run_long) = (count(Reason::LoopPredicate), count(Reason::LongLoop) > 0);
        Some(Preheader { block, exit: exit.cloned(), failures, has_run_long })
    }

    pub fn speculates(&self) -> bool {
        self.exit.is_some()
    }

    /// Lets checks be made in a new preheader, which follows this one with nothing done.
    pub fn mark_entry(&self, graph: &mut Graph, block: Block) {
        if let Some(exit) = &self.exit {
            graph.append(block, Node::new(Op::LoopEntry, None, &[]).with_exit(exit.clone()));
        }
    }

    /// The exit for a check that the loop might never have made. There is none once a check has failed here.
    pub fn speculative_exit(&self) -> Option<&Exit> {
        if self.failures == 0 { self.exit.as_ref() } else { None }
    }

    /// The exit for a check that is moved out of this block, if it may be. One that every iteration makes gets a second
    /// chance.
    pub fn exit_for(&self, cfg: &Cfg, natural: &Loop, block: Block) -> Option<&Exit> {
        let tolerated = if natural.runs_every_iteration(cfg, block) { 1 } else { 0 };
        if self.failures <= tolerated { self.exit.as_ref() } else { None }
    }

    /// The exit for a check that the loop is short, unless one has failed here.
    pub fn long_loop_exit(&self) -> Option<Exit> {
        if self.has_run_long {
            return None;
        }
        Some(Exit { reason: Reason::LongLoop, ..self.exit.clone()? })
    }

    /// Adds nodes before the jump to the header.
    pub fn edit<T>(&self, vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, add: impl FnOnce(&mut Editor) -> T) -> T {
        let jump = graph.blocks[self.block].nodes.pop();
        let mut editor = Editor::new(vm, graph, cfg.dominators.clone());
        editor.block = self.block;
        let result = add(&mut editor);
        graph.blocks[self.block].nodes.extend(jump);
        result
    }

    /// Makes sure that the counter does not wrap around before its test stops it, and says whether it could. From then
    /// on its values and their differences can be computed as longs.
    pub fn require_end(&self, editor: &mut Editor, counter: &Counter) -> bool {
        let Counter { start, step, limit, lead, .. } = *counter;
        if counter.basic_type == BasicType::Long {
            return [limit, start].into_iter().all(|end| {
                let is_bounded = editor.is_between(end, -LONG_COUNTER_BOUND, LONG_COUNTER_BOUND);
                require(editor, is_bounded, self.speculative_exit())
            });
        }
        let overshoot = counter.last_from_limit() + step;
        [(limit, overshoot), (start, lead)].into_iter().filter(|it| it.1 != 0).all(|(value, addend)| {
            let bound = editor.int((if step > 0 { i32::MAX } else { i32::MIN }) - addend as i32);
            let (lower, upper) = if step > 0 { (bound, value) } else { (value, bound) };
            let wraps = editor.test(Relation::Less, lower, upper);
            require(editor, !wraps, self.speculative_exit())
        })
    }
}

/// Removes checks that a predicate has replaced. A predicate may pass for a loop that is skipped, so it protects nothing
/// outside the loop: what the checks protected stays where it is.
pub fn remove_checks(graph: &mut Graph, natural: &Loop, checks: &[Value]) {
    graph.remove_nodes(&natural.blocks, |value, _| checks.contains(&value));
    graph.pin_dependents(|guard| matches!(guard, Guard::Check(check) if checks.contains(&check)));
}

/// Checks the claim if need be, and if there is an exit. Says whether it holds from here on.
pub fn require(editor: &mut Editor, claim: Claim, exit: Option<&Exit>) -> bool {
    match (editor.decide(claim), exit) {
        (Some(truth), _) => truth,
        (None, None) => false,
        (None, Some(exit)) => {
            editor.append(Node::new(Op::Guard(claim.holds), None, &[claim.condition]).with_exit(exit.clone()));
            true
        }
    }
}
