//! Puts a loop that makes several iterations at a time before a small counted loop, which is left the last few.
//!
//! The loop must be a header with the test, and one block of straight code. The new loop's limit is nearer by as many
//! steps as it skips tests, without wrapping around, so each of those tests would have passed. Values leave the new
//! loop only as the old one's starting values, so nothing after the loops changes.

use vm_classfile::Kind;
use vm_classfile::bytecode::BinaryOp;

use super::copier::Copier;
use super::induction::{Counter, has_many_iterations};
use crate::fold::Editor;
use crate::graph::{Args, Block, Cfg, Graph, Loop, Math, Node, Op, Range, Relation, Value};
use crate::vm::Vm;

/// Nodes in the new loop.
const MAX_SIZE: usize = 64;
const MAX_FACTOR: usize = 4;

pub fn run(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, natural: &Loop) {
    let (&[header, body], Some(preheader)) = (&natural.blocks[..], natural.preheader) else { return };
    let Some(counter) = Counter::of(graph, cfg, natural).filter(|it| it.body == Some(body) && it.lead == 0) else {
        return;
    };
    let iteration: Vec<Value> = natural.nodes(graph).filter(|&value| value != counter.test).collect();
    let factor = (MAX_SIZE / iteration.len()).min(MAX_FACTOR);
    let is_plain =
        |&value: &Value| !graph.op(value).is_safepoint() && !matches!(graph.op(value), Op::Runtime(_) | Op::Function);
    if factor < 2 || !has_many_iterations(graph, natural) || !iteration.iter().all(is_plain) {
        return;
    }
    let entry_jump = graph.blocks[preheader].nodes.pop().expect("a preheader ends in a jump");
    let limit = reduced_limit(vm, graph, cfg, preheader, &counter, factor);
    let frequency = graph.blocks[header].frequency / factor as f32;
    let [new_header, new_body] = [(); 2].map(|()| graph.add_block(frequency, false));
    let rest = graph.add_block(graph.blocks[preheader].frequency, false);
    graph.jump(preheader, new_header, &graph.nodes[entry_jump].args.clone());

    let old_parameters = graph.blocks[header].parameters.clone();
    let parameters: Args = old_parameters.iter().map(|&it| graph.add_parameter(new_header, graph.kind(it))).collect();
    let count = parameters[old_parameters.iter().position(|&it| it == counter.parameter).expect("it is the header's")];
    let operands = if counter.step > 0 { [count, limit] } else { [limit, count] };
    let has_room = graph.append(new_header, Node::new(Op::Test(Relation::Less), Some(Kind::Int), &operands));
    graph.append(new_header, Node::new(Op::Branch, None, &[has_room]));
    graph.blocks[new_header].successors = [new_body, rest].into();
    graph.jump(rest, header, &parameters);

    let (&back_jump, work) = iteration.split_last().expect("a loop's body ends in a jump");
    let mut current = parameters;
    for _ in 0..factor {
        let mut copier = Copier::new(graph, old_parameters.iter().copied().zip(current).collect());
        for &value in work {
            copier.copy(value, new_body);
        }
        current = copier.renamed_args(back_jump);
    }
    graph.jump(new_body, new_header, &current);
    for block in [header, body] {
        graph.blocks[block].frequency = graph.blocks[rest].frequency * factor as f32 / 2.0;
    }
}

/// While the counter is strictly before this, `factor` more iterations pass the test.
fn reduced_limit(
    vm: &dyn Vm,
    graph: &mut Graph,
    cfg: &Cfg,
    preheader: Block,
    counter: &Counter,
    factor: usize,
) -> Value {
    let mut editor = Editor::new(vm, graph, cfg.dominators.clone());
    editor.block = preheader;
    let (kind, skipped) = (counter.basic_type.kind(), (factor as i64 - 1) * counter.step);
    let Range(least, greatest) = Range::of(counter.basic_type);
    let (clamp, extreme) = if counter.step > 0 { (Math::Max, least) } else { (Math::Min, greatest) };
    let bound = editor.integer(kind, extreme + skipped);
    let clamped = editor.pure(Op::Math(clamp), kind, &[counter.limit, bound]);
    editor.binary_with(BinaryOp::Sub, clamped, skipped)
}
