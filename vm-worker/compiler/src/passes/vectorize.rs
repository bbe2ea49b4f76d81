//! Puts a vector loop before a counted loop that computes array elements one by one, which is left the last few.
//!
//! The loop must have lost its checks and its poll, so every access of an iteration that it would make is safe. It may
//! pass its counter and one integer reduction from one iteration to the next, and nothing else: floats are not reduced,
//! since their sum depends on the order. An array that is written is touched at one index only, which a test before the
//! loop makes sure of. No other order of iterations can then be told from the loop's own, so the vector loop goes upward.

use rustc_hash::FxHashMap;
use vm_classfile::bytecode::BinaryOp::{self, *};
use vm_classfile::{BasicType, Kind};

use super::induction::{Counter, has_many_iterations};
use crate::fold::Editor;
use crate::graph::vector::{Reduction, Step, VECTOR_BYTES, VectorLoop};
use crate::graph::{Args, Cfg, Graph, Loop, Math, Node, Op, Order, Place, Relation, Value};
use crate::vm::Vm;

const MAX_NODES: usize = 64;
/// Each pair of arrays that must differ costs a test before the loop.
const MAX_DISTINCT_PAIRS: usize = 6;

/// Says whether it made a vector loop.
pub fn run(vm: &dyn Vm, graph: &mut Graph, cfg: &Cfg, natural: &Loop) -> bool {
    let Some(plan) = Planner::plan(vm, graph, cfg, natural) else { return false };
    plan.insert(Editor::new(vm, graph, cfg.dominators.clone()), natural);
    true
}

struct Plan {
    counter: Counter,
    vector_loop: VectorLoop,
    /// After the two that every vector loop has. An index is still in terms of the counter.
    args: Vec<Value>,
    accumulator: Option<Value>,
    /// Arrays that are touched at different indices, of which one is written.
    must_differ: Vec<[Value; 2]>,
}

struct Planner<'a> {
    vm: &'a dyn Vm,
    graph: &'a Graph,
    natural: &'a Loop,
    plan: Plan,
    steps: FxHashMap<Value, usize>,
}

fn element_type(op: Op) -> Option<BasicType> {
    let (Op::Load(access) | Op::Store(access)) = op else { return None };
    let is_plain = access.place == Place::Element && access.order == Order::Plain;
    (is_plain && access.basic_type != BasicType::Reference).then_some(access.basic_type)
}

impl Planner<'_> {
    fn plan(vm: &dyn Vm, graph: &Graph, cfg: &Cfg, natural: &Loop) -> Option<Plan> {
        let &[header, body] = &natural.blocks[..] else { return None };
        let counter = Counter::of(graph, cfg, natural).filter(|it| it.body == Some(body) && it.lead == 0)?;
        let iteration = &graph.blocks[body].nodes[..graph.blocks[body].nodes.len() - 1];
        let only_tests = |&value: &Value| value == counter.test || graph.op(value).is_pure();
        let fits = counter.step.abs() == 1
            && counter.basic_type == BasicType::Int
            && iteration.len() <= MAX_NODES
            && graph.blocks[header].nodes.iter().all(only_tests);
        if !fits || !has_many_iterations(graph, natural) {
            return None;
        }
        let accesses: Vec<Value> = iteration.iter().copied().filter(|&value| !graph.op(value).is_pure()).collect();
        let lane_shift = vm.abi().size_shift(element_type(graph.op(*accesses.first()?))?);
        let vector_loop = VectorLoop { lane_shift, ..VectorLoop::default() };
        let plan = Plan { counter, vector_loop, args: Vec::new(), accumulator: None, must_differ: Vec::new() };
        let mut planner = Planner { vm, graph, natural, plan, steps: FxHashMap::default() };
        for &access in &accesses {
            planner.add_access(access)?;
        }
        planner.separate(&accesses)?;
        let carried = graph.blocks[header].parameters.iter().zip(graph.args(graph.terminator(body)));
        for (&parameter, &next) in carried {
            if parameter != planner.plan.counter.parameter {
                planner.add_reduction(parameter, next)?;
            }
        }
        Some(planner.plan)
    }

    fn argument(&mut self, value: Value) -> usize {
        self.plan.args.push(value);
        self.plan.args.len() + 1
    }

    fn push(&mut self, value: Value, step: Step) -> usize {
        let steps = &mut self.plan.vector_loop.steps;
        self.steps.insert(value, steps.len());
        steps.push(step);
        steps.len() - 1
    }

    /// Whether an index is the counter plus something that does not change.
    fn follows_counter(&self, index: Value) -> bool {
        let is_fixed = |value| self.natural.is_invariant(self.graph, value);
        match (self.graph.op(index), self.graph.args(index)) {
            (Op::Binary(Add | Sub), &[left, right]) if is_fixed(right) && !is_fixed(left) => self.follows_counter(left),
            (Op::Binary(Add), &[left, right]) if is_fixed(left) && !is_fixed(right) => self.follows_counter(right),
            _ => index == self.plan.counter.parameter,
        }
    }

    fn add_access(&mut self, access: Value) -> Option<()> {
        let (element, args) = (element_type(self.graph.op(access))?, self.graph.args(access));
        let fills_lanes = self.vm.abi().size_shift(element) == self.plan.vector_loop.lane_shift;
        if !fills_lanes || !self.natural.is_invariant(self.graph, args[0]) || !self.follows_counter(args[1]) {
            return None;
        }
        let [array, _] = [args[0], args[1]].map(|arg| self.argument(arg));
        let step = match args.get(2) {
            Some(&stored) => Step::Store { array, step: self.step_of(stored)? },
            None => Step::Load { array, is_float: matches!(element, BasicType::Float | BasicType::Double) },
        };
        self.push(access, step);
        Some(())
    }

    /// At one index, lanes do not affect each other, whichever arrays are the same.
    fn separate(&mut self, accesses: &[Value]) -> Option<()> {
        let graph = self.graph;
        for &store in accesses.iter().filter(|&&access| matches!(graph.op(access), Op::Store(_))) {
            for &other in accesses {
                let (written, touched) = (graph.args(store), graph.args(other));
                if element_type(graph.op(store)) == element_type(graph.op(other)) && written[1] != touched[1] {
                    let pair = [written[0].min(touched[0]), written[0].max(touched[0])];
                    if !self.plan.must_differ.contains(&pair) {
                        self.plan.must_differ.push(pair);
                    }
                }
            }
        }
        let pairs = &self.plan.must_differ;
        (pairs.len() <= MAX_DISTINCT_PAIRS && pairs.iter().all(|[first, second]| first != second)).then_some(())
    }

    /// No step can use the accumulator, so nothing but the next iteration sees its value in this one.
    fn add_reduction(&mut self, parameter: Value, next: Value) -> Option<()> {
        let (op, lane_shift) = (self.graph.op(next), self.plan.vector_loop.lane_shift);
        let commutes = matches!(op, Op::Binary(Add | And | Or | Xor) | Op::Math(Math::Min | Math::Max));
        let fills_lanes = matches!((self.graph.kind(parameter), lane_shift), (Kind::Int, 2) | (Kind::Long, 3));
        if !commutes || !fills_lanes || self.plan.accumulator.replace(parameter).is_some() {
            return None;
        }
        let args = self.graph.args(next);
        let step = self.step_of(args[1 - args.iter().position(|&arg| arg == parameter)?])?;
        self.plan.vector_loop.reduction = Some(Reduction { op, initial: self.argument(parameter), step });
        Some(())
    }

    /// The step that has a value for each lane, if there can be one.
    fn step_of(&mut self, value: Value) -> Option<usize> {
        if let Some(&step) = self.steps.get(&value) {
            return Some(step);
        }
        let (graph, lane_shift) = (self.graph, self.plan.vector_loop.lane_shift);
        let (op, kind, args) = (graph.op(value), graph.kind(value), graph.args(value));
        if !matches!((kind, lane_shift), (Kind::Int, 0..=2) | (Kind::Float, 2) | (Kind::Long | Kind::Double, 3)) {
            return None;
        }
        let step = match op {
            _ if self.natural.is_invariant(graph, value) => Step::Splat(self.argument(value)),
            _ if value == self.plan.counter.parameter => Step::Counter,
            Op::Convert(to) if to.kind() == Kind::Int && graph.kind(args[0]) == Kind::Int => {
                let keeps_lane = self.vm.abi().size_shift(to) >= lane_shift;
                return if keeps_lane { self.step_of(args[0]) } else { None };
            }
            Op::Binary(shift) if self.is_lane_shift(shift, value) => {
                Step::Shift(op, self.step_of(args[0])?, self.argument(args[1]))
            }
            _ if works_on_lanes(op, kind, lane_shift) => {
                Step::Compute(op, [self.step_of(args[0])?, self.step_of(args[args.len() - 1])?])
            }
            _ => return None,
        };
        Some(self.push(value, step))
    }

    /// A narrow lane lacks the bits that come from the left, and takes the distance modulo its own width.
    fn is_lane_shift(&self, op: BinaryOp, value: Value) -> bool {
        let lane_shift = self.plan.vector_loop.lane_shift;
        let distance = self.graph.args(value)[1];
        match op {
            Shl if lane_shift < 2 => {
                self.graph.as_integer(distance).is_some_and(|it| (0..8 << lane_shift).contains(&it))
            }
            _ => op.is_shift() && lane_shift >= 2 && self.natural.is_invariant(self.graph, distance),
        }
    }
}

/// In a narrow lane, only those whose low bits depend on no higher ones.
fn works_on_lanes(op: Op, kind: Kind, lane_shift: u32) -> bool {
    match (op, kind) {
        (Op::Binary(Add | Sub | And | Or | Xor) | Op::Math(Math::Negate), _) => true,
        (Op::Binary(Mul | Div) | Op::Math(Math::Abs | Math::Sqrt), Kind::Float | Kind::Double) => true,
        (Op::Binary(Mul), Kind::Int) => lane_shift > 0,
        (Op::Math(Math::Abs | Math::Min | Math::Max), Kind::Int) => lane_shift == 2,
        _ => false,
    }
}

impl Plan {
    fn insert(self, mut editor: Editor, natural: &Loop) {
        editor.block = natural.preheader.expect("a counted loop has one");
        let jump = editor.graph.blocks[editor.block].nodes.pop().expect("a preheader ends in a jump");
        let parameters = editor.graph.blocks[natural.header].parameters.clone();
        let mut entering: FxHashMap<_, _> = parameters.iter().copied().zip(editor.graph.args(jump).to_vec()).collect();
        let iterations = self.count_iterations(&mut editor);
        let done = editor.convert(iterations, BasicType::Int);
        let is_rising = self.counter.step > 0;
        let next = editor.binary(if is_rising { Add } else { Sub }, self.counter.start, done);
        let lowest = if is_rising { self.counter.start } else { editor.binary_with(Add, next, 1) };
        entering.insert(self.counter.parameter, lowest);
        let in_first_iteration = self.args.iter().map(|&arg| at_entry(&mut editor, natural, &entering, arg));
        let args: Args = [lowest, iterations].into_iter().chain(in_first_iteration).collect();
        let op = Op::Vector(editor.graph.vector_loops.len() as u32);
        let reduced = editor.append(Node::new(op, self.accumulator.map(|it| editor.graph.kind(it)), &args));
        editor.graph.vector_loops.push(self.vector_loop);
        entering.insert(self.counter.parameter, next);
        if let Some(accumulator) = self.accumulator {
            entering.insert(accumulator, reduced);
        }
        editor.graph.nodes[jump].args = parameters.iter().map(|parameter| entering[parameter]).collect();
        editor.graph.blocks[editor.block].nodes.push(jump);
    }

    /// A long, which is zero if two arrays that must differ are the same.
    fn count_iterations(&self, editor: &mut Editor) -> Value {
        let [start, limit] = [self.counter.start, self.counter.limit].map(|it| editor.convert(it, BasicType::Long));
        let (low, high) = if self.counter.step > 0 { (start, limit) } else { (limit, start) };
        let (distance, zero) = (editor.binary(Sub, high, low), editor.long(0));
        let all = editor.binary_with(Add, distance, self.counter.is_inclusive.into());
        let all = editor.pure(Op::Math(Math::Max), Kind::Long, &[all, zero]);
        let whole = editor.binary_with(And, all, -i64::from(VECTOR_BYTES >> self.vector_loop.lane_shift));
        self.must_differ.iter().fold(whole, |iterations, &[first, second]| {
            let is_same = editor.test(Relation::Equal, first, second);
            editor.select(is_same, zero, iterations)
        })
    }
}

/// What an invariant, a parameter or an index is in the first iteration.
fn at_entry(editor: &mut Editor, natural: &Loop, entering: &FxHashMap<Value, Value>, value: Value) -> Value {
    match (editor.graph.op(value), editor.graph.args(value)) {
        (Op::Binary(op), &[left, right]) if !natural.is_invariant(editor.graph, value) => {
            let [left, right] = [left, right].map(|operand| at_entry(editor, natural, entering, operand));
            editor.binary(op, left, right)
        }
        _ => entering.get(&value).copied().unwrap_or(value),
    }
}
