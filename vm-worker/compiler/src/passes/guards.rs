//! Names the guards that protect each node that can fault.
//!
//! It walks the blocks in order, learns from each check and each edge of a branch, and has
//! [`Editor::guards_for`] prove every such node safe from what dominates it. A node without a proof is pinned, so a gap
//! in the prover costs speed and never safety. The names are derived afresh, and not handed on by each fold, because a
//! fold that forgot would fail the other way.

use crate::fold::{Claim, Editor};
use crate::graph::{Block, Cfg, Graph, Guard, Op, Value};
use crate::vm::Vm;

pub fn run(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg) {
    let mut editor = Editor::new(vm, graph, cfg.dominators.clone());
    for &block in &cfg.order {
        editor.block = block;
        // The nodes that proofs add to the block are dropped at its end.
        let nodes = std::mem::take(&mut editor.graph.blocks[block].nodes);
        if let Some(claim) = edge_claim(editor.graph, cfg, block) {
            assume(&mut editor, claim, Guard::Edge(block));
        }
        for &value in &nodes {
            visit(&mut editor, value);
        }
        editor.graph.blocks[block].nodes = nodes;
    }
}

/// What holds in a block that only a branch leads to.
pub fn edge_claim(graph: &Graph, cfg: &Cfg, block: Block) -> Option<Claim> {
    let [from] = cfg.predecessors[block][..] else { return None };
    let branch = graph.terminator(from);
    let holds = graph.blocks[from].successors[0] == block;
    (graph.op(branch) == Op::Branch).then(|| Claim { condition: graph.args(branch)[0], holds })
}

fn visit(editor: &mut Editor, value: Value) {
    if editor.graph.nodes[value].can_fault() {
        editor.graph.nodes[value].guards = editor.guards_for(value);
    }
    let (op, args) = (editor.graph.op(value), editor.graph.args(value));
    match op {
        Op::Guard(holds) => assume(editor, Claim { condition: args[0], holds }, Guard::Check(value)),
        Op::Assume(class) => editor.assume_class(value, class),
        _ if op.is_pure() && editor.find(op, args).is_none() => editor.number(value),
        _ => {}
    }
}

/// Of equal conditions the first stands for all, and of the guards that show the same the earliest.
fn assume(editor: &mut Editor, Claim { condition, holds }: Claim, guard: Guard) {
    let first = editor.find(editor.graph.op(condition), editor.graph.args(condition));
    let claim = editor.claim(first.unwrap_or(condition));
    let claim = if holds { claim } else { !claim };
    if editor.decide(claim).is_none() {
        editor.assume(claim, guard);
    }
}
