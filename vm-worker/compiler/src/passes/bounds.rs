//! Bounds a loop's counter by its first value, where a test in every iteration keeps it from wrapping around.
//!
//! The counter moves by one, and goes on only while it is strictly before some value of its own kind. So the next value
//! is at most that one, and by induction the counter never passes its start in the other direction.

use super::induction::{goes_on_if, split_constant};
use crate::fold::Editor;
use crate::graph::{Cfg, Graph, Loop, Op, Range, Relation, Value};
use crate::vm::Vm;

pub fn run(vm: &dyn Vm, graph: &mut Graph) {
    let cfg = Cfg::new(graph);
    let editor = Editor::new(vm, graph, Default::default());
    for natural in Loop::find_all(&cfg).iter().rev() {
        for index in 0..editor.graph.blocks[natural.header].parameters.len() {
            if let Some(range) = bound(&editor, &cfg, natural, index) {
                editor.graph.ranges.insert(editor.graph.blocks[natural.header].parameters[index], range);
            }
        }
    }
}

fn bound(editor: &Editor, cfg: &Cfg, natural: &Loop, index: usize) -> Option<Range> {
    let graph = &*editor.graph;
    let counter = graph.blocks[natural.header].parameters[index];
    let incoming = |from| graph.args(graph.terminator(from))[index];
    let step = [1, -1]
        .into_iter()
        .find(|&step| natural.latches.iter().all(|&latch| split_constant(graph, incoming(latch)) == (counter, step)))?;
    let (start, whole) = (editor.range(incoming(natural.preheader?)), Range::whole(graph.kind(counter)));
    let stops_short = |test: Value| {
        let Some(goes_on) = goes_on_if(graph, natural, test) else { return false };
        let condition = graph.args(test)[0];
        let (Op::Test(Relation::Less), &[left, right]) = (graph.op(condition), graph.args(condition)) else {
            return false;
        };
        match (step, goes_on) {
            (1, true) => left == counter,
            (1, false) => right == counter && editor.range(left).1 < whole.1,
            (_, true) => right == counter,
            (_, false) => left == counter && editor.range(right).0 > whole.0,
        }
    };
    let mut tests = natural.nodes(graph).filter(|&test| natural.runs_every_iteration(cfg, graph.nodes[test].block));
    let range = if step > 0 { Range(start.0, whole.1) } else { Range(whole.0, start.1) };
    tests.any(stops_short).then_some(range)
}
