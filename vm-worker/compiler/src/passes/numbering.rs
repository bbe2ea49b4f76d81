//! Folds every node again with what is now known, and drops repeated computations, loads and checks.
//!
//! A node is replaced only by a value that dominates it and is equal there, and a test is dropped only where the tests
//! that dominate it decide it. Nothing moves, so whatever can fault stays behind the tests that it was behind.

use super::guards::edge_claim;
use super::loads::Loads;
use crate::fold::Editor;
use crate::graph::{Block, Cfg, Graph, Guard, Node, Op, Substitutions, Value};
use crate::switches::{Optimization, Switches};
use crate::vm::{ClassId, Vm};

pub fn run(vm: &dyn Vm, graph: &mut Graph, switches: &Switches) {
    let cfg = Cfg::new(graph);
    let loads = Loads::new(graph, &cfg);
    let editor = Editor::new(vm, graph, cfg.dominators.clone());
    let eliminates_loads = switches.allows(Optimization::LoadElimination);
    let mut pass = Numbering { editor, cfg: &cfg, loads, eliminates_loads, substitutions: Substitutions::default() };
    for &block in &cfg.order {
        pass.rebuild(block);
    }
    let substitutions = pass.substitutions;
    graph.substitute(&substitutions);
}

struct Numbering<'a> {
    editor: Editor<'a>,
    cfg: &'a Cfg,
    loads: Loads,
    eliminates_loads: bool,
    substitutions: Substitutions,
}

impl Numbering<'_> {
    fn rebuild(&mut self, block: Block) {
        self.editor.block = block;
        self.loads.enter(self.cfg, block);
        if let Some(claim) = edge_claim(self.editor.graph, self.cfg, block) {
            self.editor.assume(claim, Guard::Edge(block));
        }
        for value in std::mem::take(&mut self.editor.graph.blocks[block].nodes) {
            for arg in &mut self.editor.graph.nodes[value].args {
                *arg = self.substitutions.resolve(*arg);
            }
            self.visit(value);
        }
        self.loads.leave(block);
    }

    fn keep(&mut self, value: Value) {
        self.editor.graph.blocks[self.editor.block].nodes.push(value);
    }

    fn visit(&mut self, value: Value) {
        let Node { op, kind, ref args, .. } = self.editor.graph.nodes[value];
        let args = args.clone();
        let replacement = match (op, kind) {
            (Op::Guard(expected), _) => return self.guard(value, expected),
            (Op::Assume(class), _) => return self.assumption(value, class),
            (Op::Branch, _) => return self.branch(value),
            (_, Some(kind)) if op.is_pure() => self.editor.simplify(op, kind, &args),
            _ if self.eliminates_loads => self.loads.visit(&mut self.editor, value),
            _ => None,
        };
        match replacement {
            Some(replacement) => self.substitutions.insert(value, replacement),
            None if op.is_pure() => {
                self.keep(value);
                self.editor.number(value);
            }
            None => self.keep(value),
        }
    }

    /// One that always fails stays, so that the blocks after it keep their place.
    fn guard(&mut self, value: Value, expected: bool) {
        let claim = self.editor.claim(self.editor.graph.args(value)[0]);
        let claim = if expected { claim } else { !claim };
        if self.editor.decide(claim) != Some(true) {
            let node = &mut self.editor.graph.nodes[value];
            (node.op, node.args[0]) = (Op::Guard(claim.holds), claim.condition);
            self.keep(value);
            self.editor.assume(claim, Guard::Check(value));
        }
    }

    fn assumption(&mut self, value: Value, class: ClassId) {
        if !self.editor.is_known_instance(self.editor.graph.args(value)[0], class) {
            self.keep(value);
            self.editor.assume_class(value, class);
        }
    }

    fn branch(&mut self, value: Value) {
        let (block, claim) = (self.editor.block, self.editor.claim(self.editor.graph.args(value)[0]));
        if let Some(truth) = self.editor.decide(claim) {
            let taken = self.editor.graph.blocks[block].successors[usize::from(!truth)];
            return self.editor.graph.jump(block, taken, &[]);
        }
        if !claim.holds {
            self.editor.graph.blocks[block].successors.reverse();
        }
        self.editor.graph.nodes[value].args[0] = claim.condition;
        self.keep(value);
    }
}
