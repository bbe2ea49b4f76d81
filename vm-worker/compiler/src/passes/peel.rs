//! Copies a loop's first iteration before it, if a flag such as `isFirst` is then the same in all the others.
//!
//! The flag is a parameter of the header. Each way back to the header gives it one constant, or leaves it as it is after
//! a test has shown that it is that constant. The copy is the whole iteration, so nothing else needs to hold.

use super::copier::Copier;
use super::duplicate::{Duplicates, is_worth_copying};
use super::guards::edge_claim;
use super::induction::mean_iterations;
use super::preheader::Preheader;
use crate::graph::{Block, Cfg, Graph, Loop, Op, Relation, Value};
use crate::output::Reason;
use crate::vm::Vm;

/// Nodes in the loop.
const MAX_SIZE: usize = 120;

/// Says whether it changed anything.
pub fn run(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, loops: &[Loop]) -> bool {
    // Copying changes edges, so all that needs `cfg` comes first.
    let plans: Vec<_> = loops.iter().filter_map(|it| Some((it, settling_flag(graph, cfg, it)?))).collect();
    let mut duplicates = Duplicates::default();
    for (natural, (index, constant)) in plans {
        let preheader = Preheader::of(vm, graph, natural).expect("its iterations were counted from one");
        for &latch in &natural.latches {
            let jump = graph.terminator(latch);
            graph.nodes[jump].args[index] = constant;
        }
        let first = duplicates.add(graph, &natural.blocks, 1.0 / mean_iterations(graph, natural));
        graph.blocks[preheader.block].successors[0] = first[&natural.header];
        let entry = add_entry(graph, natural, &preheader);
        for latch in &natural.latches {
            graph.blocks[first[latch]].successors[0] = entry;
        }
    }
    duplicates.finish(graph)
}

/// The position of such a parameter, and its constant.
fn settling_flag(graph: &Graph, cfg: &Cfg, natural: &Loop) -> Option<(usize, Value)> {
    if !is_worth_copying(graph, natural, MAX_SIZE) {
        return None;
    }
    natural.nodes(graph).filter(|&value| graph.op(value) == Op::Branch).find_map(|branch| {
        let condition = graph.args(branch)[0];
        let (Op::Test(Relation::Equal), &[flag, compared]) = (graph.op(condition), graph.args(condition)) else {
            return None;
        };
        let index = graph.blocks[natural.header].parameters.iter().position(|&it| it == flag)?;
        graph.as_integer(compared)?;
        let mut outcomes = Vec::new();
        let settling = Settling { graph, cfg, natural, flag, condition, compared };
        for &latch in &natural.latches {
            settling.collect(latch, index, &mut outcomes, &mut Vec::new());
        }
        let is_settled = outcomes.iter().all(|&it| it == outcomes[0]) && graph.as_integer(outcomes[0]).is_some();
        is_settled.then_some((index, outcomes[0]))
    })
}

struct Settling<'a> {
    graph: &'a Graph,
    cfg: &'a Cfg,
    natural: &'a Loop,
    flag: Value,
    /// That the flag equals `compared`.
    condition: Value,
    compared: Value,
}

impl Settling<'_> {
    /// Collects what an argument of this block's jump may be, through the merges within the iteration.
    fn collect(&self, block: Block, index: usize, outcomes: &mut Vec<Value>, merged: &mut Vec<Value>) {
        let Settling { graph, cfg, natural, .. } = *self;
        let value = graph.args(graph.terminator(block))[index];
        let home = graph.nodes[value].block;
        if value == self.flag && self.is_tested_before(block) {
            outcomes.push(self.compared);
        } else if graph.op(value) != Op::Parameter || home == natural.header || !natural.contains(home) {
            outcomes.push(value);
        } else if !merged.contains(&value) {
            merged.push(value);
            let index = graph.blocks[home].parameters.iter().position(|&it| it == value).expect("it is its block's");
            for &from in &cfg.predecessors[home] {
                self.collect(from, index, outcomes, merged);
            }
        }
    }

    fn is_tested_before(&self, block: Block) -> bool {
        let dominators = std::iter::successors(Some(block), |&it| Some(self.cfg.dominators.parent(it)));
        let within = dominators.take_while(|&it| it != self.natural.header);
        within
            .filter_map(|it| edge_claim(self.graph, self.cfg, it))
            .any(|it| it.condition == self.condition && it.holds)
    }
}

/// The new preheader. Checks that are moved there exit with the state at the start of the second iteration.
fn add_entry(graph: &mut Graph, natural: &Loop, old: &Preheader) -> Block {
    let entry = graph.add_block(graph.blocks[old.block].frequency, false);
    let header = graph.blocks[natural.header].clone();
    let parameters: Vec<Value> = header.parameters.iter().map(|&it| graph.add_parameter_like(entry, it)).collect();
    let marker = header.nodes.iter().position(|&value| !graph.op(value).is_pure());
    if let Some(marker) = marker.filter(|&at| old.speculates() && graph.op(header.nodes[at]) == Op::LoopHeader) {
        let mut copier = Copier::new(graph, header.parameters.into_iter().zip(parameters.iter().copied()).collect());
        for &value in &header.nodes[..=marker] {
            copier.copy(value, entry);
        }
        let copy = graph.terminator(entry);
        graph.nodes[copy].op = Op::LoopEntry;
        graph.nodes[copy].exit.as_mut().expect("a marker has an exit").reason = Reason::LoopPredicate;
    }
    graph.jump(entry, natural.header, &parameters);
    entry
}
