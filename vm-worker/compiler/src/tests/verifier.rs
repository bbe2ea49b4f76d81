//! The verifier refuses each kind of broken graph, by the invariant's name.

use vm_classfile::Kind;
use vm_classfile::bytecode::BinaryOp;

use super::graphs::sample_vm;
use super::request;
use crate::graph::{Cfg, Graph, Guard, Node, Op, Value};
use crate::vm::Level;
use crate::{passes, translate};

/// Damages the graph of a sample, in which the nodes name their guards.
fn refuses(class: &str, name: &str, violation: &str, damage: impl FnOnce(&mut Graph)) {
    let vm = sample_vm();
    let mut methods = vm.classes.methods(vm.classes.load(class).unwrap());
    let method = methods.find(|&it| vm.classes.method(it).name == name).unwrap();
    let mut graph = translate::translate(&vm, &request(method, Level::Optimized)).unwrap().graph;
    let cfg = Cfg::new(&graph);
    passes::guards::run(&vm, &mut graph, &cfg);
    graph.verify(&vm, &"translation").unwrap();
    damage(&mut graph);
    let error = graph.verify(&vm, &"the damage").unwrap_err().to_string();
    assert!(error.lines().next().unwrap().contains(violation), "{error}");
}

fn first(graph: &Graph, is_wanted: impl Fn(Op) -> bool) -> Value {
    graph.blocks.values().flat_map(|block| &block.nodes).copied().find(|&value| is_wanted(graph.op(value))).unwrap()
}

fn division(graph: &Graph) -> Value {
    first(graph, |op| op == Op::Binary(BinaryOp::Div))
}

fn insert_before(graph: &mut Graph, value: Value, next: Value) {
    let block = graph.nodes[next].block;
    let position = graph.blocks[block].nodes.iter().position(|&it| it == next).unwrap();
    graph.blocks[block].nodes.insert(position, value);
    graph.nodes[value].block = block;
}

#[test]
fn a_node_above_its_guard() {
    refuses("Guards", "division", "names a guard that does not dominate it", |graph| {
        let division = division(graph);
        let Some(&[Guard::Edge(edge)]) = graph.nodes[division].guards.as_deref() else { panic!("it has no edge") };
        let branch = graph.terminator(Cfg::new(graph).predecessors[edge][0]);
        graph.remove_nodes(&[edge], |value, _| value == division);
        insert_before(graph, division, branch);
    });
}

#[test]
fn a_guard_that_was_removed() {
    refuses("Hoisting", "invariant", "names a guard that is gone", |graph| {
        graph.remove_nodes(&Cfg::new(graph).order, |_, op| matches!(op, Op::Guard(_)));
    });
}

#[test]
fn a_use_before_its_definition() {
    refuses("Guards", "division", "has an argument that does not dominate it", |graph| {
        let (xor, division) = (first(graph, |op| op == Op::Binary(BinaryOp::Xor)), division(graph));
        graph.nodes[xor].args[0] = division;
    });
}

#[test]
fn an_argument_of_the_wrong_kind() {
    refuses("Guards", "division", "wrong kinds", |graph| {
        let (division, long) = (division(graph), graph.zero(Kind::Long));
        graph.nodes[division].args[0] = long;
    });
}

#[test]
fn a_jump_with_too_few_arguments() {
    refuses("Guards", "division", "do not fit the parameters", |graph| {
        let header = graph.nodes[first(graph, |op| op == Op::LoopHeader)].block;
        graph.add_parameter(header, Kind::Int);
    });
}

#[test]
fn a_state_with_a_later_value() {
    refuses("Guards", "division", "has a state with a value that does not dominate it", |graph| {
        let state = graph.nodes[first(graph, |op| op == Op::LoopEntry)].exit.as_ref().unwrap().state;
        graph.states[state].slots[0] = Some(division(graph));
    });
}

#[test]
fn an_address_across_a_safepoint() {
    refuses("Intrinsics", "copy", "takes an address from before a safepoint", |graph| {
        let poll = graph.nodes.push(Node { scope: Some(0), ..Node::new(Op::Poll, None, &[]) });
        insert_before(graph, poll, first(graph, |op| matches!(op, Op::Runtime(_))));
    });
}
