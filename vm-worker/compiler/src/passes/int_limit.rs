//! Makes a counted loop of one whose int counter is compared with a long, as in `i < segment.byteSize()`.
//!
//! A check before the loop shows that the limit fits in an int. Comparing the two as ints then gives the same answer as
//! comparing them as longs, so the test is changed in place.

use vm_classfile::{BasicType, Kind};

use super::induction::{Counter, goes_on_if, split_constant};
use super::preheader::{Preheader, require};
use crate::graph::{Cfg, Graph, Loop, Op, Relation, Value};
use crate::vm::Vm;

pub fn run(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, natural: &Loop) {
    if Counter::of(graph, cfg, natural).is_some() {
        return;
    }
    let Some(preheader) = Preheader::of(vm, graph, natural) else { return };
    let mut tests = natural.nodes(graph).filter(|&test| natural.runs_every_iteration(cfg, graph.nodes[test].block));
    let Some(MixedTest { condition, counted, limit }) = tests.find_map(|test| MixedTest::of(graph, natural, test))
    else {
        return;
    };
    drop(tests);
    preheader.edit(vm, graph, cfg, |editor| {
        let fits = editor.fits_in_int(limit);
        if require(editor, fits, preheader.speculative_exit()) {
            let narrow_limit = editor.convert(limit, BasicType::Int);
            for operand in &mut editor.graph.nodes[condition].args {
                *operand = if *operand == limit { narrow_limit } else { counted };
            }
        }
    });
}

struct MixedTest {
    condition: Value,
    /// The int, before it is widened.
    counted: Value,
    limit: Value,
}

impl MixedTest {
    fn of(graph: &Graph, natural: &Loop, test: Value) -> Option<MixedTest> {
        goes_on_if(graph, natural, test)?;
        let condition = graph.args(test)[0];
        let (Op::Test(Relation::Less), &[left, right]) = (graph.op(condition), graph.args(condition)) else {
            return None;
        };
        let (widened, limit) = if natural.is_invariant(graph, right) { (left, right) } else { (right, left) };
        let (Op::Convert(BasicType::Long), &[counted]) = (graph.op(widened), graph.args(widened)) else { return None };
        let is_counter = graph.blocks[natural.header].parameters.contains(&split_constant(graph, counted).0);
        let is_mixed = is_counter && graph.kind(counted) == Kind::Int && natural.is_invariant(graph, limit);
        is_mixed.then_some(MixedTest { condition, counted, limit })
    }
}
