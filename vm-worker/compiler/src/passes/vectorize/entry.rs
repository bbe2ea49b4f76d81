//! Puts a planned vector loop into its loop's preheader, with the tests that it needs.

use rustc_hash::FxHashMap;
use vm_classfile::bytecode::BinaryOp::*;
use vm_classfile::{BasicType, Kind};

use super::plan::{Argument, Plan, element_of, is_raw};
use crate::fold::{Claim, Editor};
use crate::graph::vector::size_of;
use crate::graph::{Args, Loop, Math, Node, Op, Relation, Value};
use crate::passes::induction::Counter;

struct Entry<'a> {
    editor: Editor<'a>,
    natural: &'a Loop,
    counter: Counter,
    /// What the header's parameters are when the loop is entered.
    entering: FxHashMap<Value, Value>,
    /// A long: the iterations that fill whole vectors.
    iterations: Value,
    /// The least value that the counter has in those.
    lowest: Value,
}

pub fn insert<'a>(plan: Plan, mut editor: Editor<'a>, natural: &'a Loop) {
    let Plan { counter, vector_loop, args, accumulator, pairs } = plan;
    editor.block = natural.preheader.expect("a counted loop has one");
    let jump = editor.graph.blocks[editor.block].nodes.pop().expect("a preheader ends in a jump");
    let parameters = editor.graph.blocks[natural.header].parameters.clone();
    let entering = parameters.iter().copied().zip(editor.graph.args(jump).to_vec()).collect();
    let iterations = whole_vectors(&mut editor, &counter, vector_loop.lanes);
    let last = editor.binary_with(Sub, iterations, 1);
    let lowest = if counter.step > 0 { counter.start } else { advanced(&mut editor, &counter, last) };
    let mut entry = Entry { editor, natural, counter, entering, iterations, lowest };

    let mut hazards: Vec<Claim> = pairs.iter().map(|&pair| entry.may_depend(pair, vector_loop.lanes)).collect();
    let mut operands = Args::new();
    for argument in args {
        operands.push(match argument {
            Argument::Value(value) => entry.value_at(value, lowest),
            Argument::Offset(access) => {
                hazards.extend(entry.wraps_around(access));
                entry.offset_at(access, lowest)
            }
        });
    }
    let Entry { mut editor, mut entering, .. } = entry;
    let zero = editor.long(0);
    let made = hazards.into_iter().fold(iterations, |made, is_unsafe| editor.select(is_unsafe, zero, made));
    operands.insert(0, made);
    let op = Op::Vector(editor.graph.vector_loops.len() as u32);
    let reduced = editor.append(Node::new(op, accumulator.map(|it| editor.graph.kind(it)), &operands));
    editor.graph.vector_loops.push(vector_loop);
    entering.insert(counter.parameter, advanced(&mut editor, &counter, made));
    entering.extend(accumulator.map(|accumulator| (accumulator, reduced)));
    editor.graph.nodes[jump].args = parameters.iter().map(|parameter| entering[parameter]).collect();
    editor.graph.blocks[editor.block].nodes.push(jump);
}

/// The loop has lost its poll, so its counter's ends have been checked to be near enough for their difference.
fn whole_vectors(editor: &mut Editor, counter: &Counter, lanes: u32) -> Value {
    let [start, limit] = [counter.start, counter.limit].map(|it| editor.convert(it, BasicType::Long));
    let (low, high) = if counter.step > 0 { (start, limit) } else { (limit, start) };
    let (distance, zero) = (editor.binary(Sub, high, low), editor.long(0));
    let all = editor.binary_with(Add, distance, counter.is_inclusive.into());
    let all = editor.pure(Op::Math(Math::Max), Kind::Long, &[all, zero]);
    editor.binary_with(And, all, -i64::from(lanes))
}

/// The counter after so many iterations.
fn advanced(editor: &mut Editor, counter: &Counter, iterations: Value) -> Value {
    let distance = editor.convert(iterations, counter.basic_type);
    editor.binary(if counter.step > 0 { Add } else { Sub }, counter.start, distance)
}

impl Entry<'_> {
    /// What an invariant, a parameter or an index is when the counter is `count`.
    fn value_at(&mut self, value: Value, count: Value) -> Value {
        let graph = &*self.editor.graph;
        match graph.op(value) {
            _ if value == self.counter.parameter => count,
            _ if self.natural.is_invariant(graph, value) => value,
            Op::Parameter => self.entering[&value],
            op => {
                let (kind, args) = (graph.kind(value), Args::from(graph.args(value)));
                let args: Args = args.into_iter().map(|arg| self.value_at(arg, count)).collect();
                self.editor.pure(op, kind, &args)
            }
        }
    }

    fn element_size(&self, access: Value) -> i64 {
        size_of(element_of(self.editor.graph.op(access)).expect("the plan has taken it")).into()
    }

    /// From the access's object to the first byte that it touches.
    fn offset_at(&mut self, access: Value, count: Value) -> Value {
        let op = self.editor.graph.op(access);
        let (Op::Load(place) | Op::Store(place)) = op else { unreachable!("{op:?} is no access") };
        let index = self.value_at(self.editor.graph.args(access)[1], count);
        let index = self.editor.convert(index, BasicType::Long);
        let distance = self.editor.binary_with(Mul, index, if is_raw(op) { 1 } else { self.element_size(access) });
        self.editor.binary_with(Add, distance, place.offset.into())
    }

    /// An array's indices are all inside it. But nothing has checked a raw offset, which may be computed with ints.
    fn wraps_around(&mut self, access: Value) -> Option<Claim> {
        if !is_raw(self.editor.graph.op(access)) {
            return None;
        }
        let steps = self.editor.binary_with(Sub, self.iterations, 1);
        let distance = self.editor.convert(steps, self.counter.basic_type);
        let highest = self.editor.binary(Add, self.lowest, distance);
        let [first, last] = [self.lowest, highest].map(|count| self.offset_at(access, count));
        let (span, expected) =
            (self.editor.binary(Sub, last, first), self.editor.binary_with(Mul, steps, self.element_size(access)));
        Some(!self.editor.test(Relation::Equal, span, expected))
    }

    /// That two accesses are to one object, at a distance at which the vector loop would change their order.
    fn may_depend(&mut self, pair: [Value; 2], lanes: u32) -> Claim {
        let [first, second] = pair.map(|access| self.editor.graph.args(access)[0]);
        let is_same_object = self.editor.test(Relation::Equal, first, second);
        let size = self.element_size(pair[0]);
        if size != self.element_size(pair[1]) {
            return is_same_object;
        }
        let [earlier, later] = pair.map(|access| self.offset_at(access, self.lowest));
        let distance = self.editor.binary(Sub, later, earlier);
        // Going upward, the later access must not reach what the earlier one does in a later lane. Going downward, the
        // whole order is reversed, so the two must coincide or be apart.
        let (distance, harmless) = if self.counter.step > 0 {
            (distance, self.editor.long(size * i64::from(lanes)))
        } else {
            let magnitude = self.editor.pure(Op::Math(Math::Abs), Kind::Long, &[distance]);
            (magnitude, self.editor.binary_with(Mul, self.iterations, size))
        };
        let [distance, harmless] = [distance, harmless].map(|it| self.editor.binary_with(Sub, it, 1));
        let is_near = self.editor.test(Relation::Below, distance, harmless);
        let [is_same_object, is_near] = [is_same_object, is_near].map(|claim| self.editor.materialize(claim));
        let both = self.editor.binary(And, is_same_object, is_near);
        self.editor.claim(both)
    }
}
