//! Translates an iteration of a loop into the steps of a vector loop.

use rustc_hash::FxHashMap;
use vm_classfile::bytecode::BinaryOp::*;
use vm_classfile::{BasicType, Kind};

use crate::arch::vector::VECTOR_BYTES;
use crate::graph::vector::{Action, Elements, Reduction, Step, VectorLoop, size_of};
use crate::graph::{Graph, Loop, Math, Op, Order, Place, Value};
use crate::passes::induction::{Counter, split_constant};
use crate::vm::Constant;

/// Each pair of accesses that may overlap costs a test before the loop.
const MAX_PAIRS: usize = 10;

pub struct Plan {
    pub counter: Counter,
    pub vector_loop: VectorLoop,
    /// After the number of iterations.
    pub args: Vec<Argument>,
    pub accumulator: Option<Value>,
    /// Accesses that may overlap and are not both loads, the earlier one first.
    pub pairs: Vec<[Value; 2]>,
}

#[derive(Clone, Copy)]
pub enum Argument {
    /// As it is in the lowest iteration.
    Value(Value),
    /// From this access's object to what it touches in that iteration.
    Offset(Value),
}

struct Planner<'a> {
    graph: &'a Graph,
    natural: &'a Loop,
    int_lane: BasicType,
    plan: Plan,
    steps: FxHashMap<Value, usize>,
}

/// `None` unless it is a plain access to a primitive element, or to raw memory.
pub fn element_of(op: Op) -> Option<BasicType> {
    let (Op::Load(access) | Op::Store(access)) = op else { return None };
    let is_plain = matches!(access.place, Place::Element | Place::Bytes) && access.order == Order::Plain;
    (is_plain && access.basic_type != BasicType::Reference).then_some(access.basic_type)
}

/// Whether its second argument counts bytes, and not elements.
pub fn is_raw(op: Op) -> bool {
    matches!(op, Op::Load(access) | Op::Store(access) if access.place == Place::Bytes)
}

impl Plan {
    pub fn new(
        graph: &Graph,
        natural: &Loop,
        counter: Counter,
        accesses: &[Value],
        int_lane: BasicType,
    ) -> Option<Plan> {
        let vector_loop = VectorLoop::default();
        let plan = Plan { counter, vector_loop, args: Vec::new(), accumulator: None, pairs: Vec::new() };
        let mut planner = Planner { graph, natural, int_lane, plan, steps: FxHashMap::default() };
        for &access in accesses {
            planner.add_access(access)?;
        }
        let parameters = &graph.blocks[natural.header].parameters;
        for (&parameter, &next) in parameters.iter().zip(graph.args(graph.terminator(natural.latches[0]))) {
            if parameter != counter.parameter {
                planner.add_reduction(parameter, next)?;
            }
        }
        let steps = &planner.plan.vector_loop.steps;
        planner.plan.vector_loop.lanes = VECTOR_BYTES / steps.iter().map(|step| size_of(step.lane)).max()?;
        planner.find_pairs(accesses)?;
        Some(planner.plan)
    }
}

impl Planner<'_> {
    fn argument(&mut self, argument: Argument) -> usize {
        self.plan.args.push(argument);
        self.plan.args.len()
    }

    fn push(&mut self, lane: BasicType, action: Action) -> usize {
        let steps = &mut self.plan.vector_loop.steps;
        steps.push(Step { lane, action });
        steps.len() - 1
    }

    fn is_narrow(&self) -> bool {
        self.int_lane != BasicType::Int
    }

    fn lane_of(&self, kind: Kind) -> Option<BasicType> {
        match kind {
            Kind::Int => Some(self.int_lane),
            _ if self.is_narrow() => None,
            Kind::Long => Some(BasicType::Long),
            Kind::Float => Some(BasicType::Float),
            Kind::Double => Some(BasicType::Double),
            Kind::Reference => None,
        }
    }

    /// How much a value grows with the counter, unless it wraps around. It has the counter in it once.
    fn stride(&self, value: Value) -> Option<i64> {
        let graph = self.graph;
        let is_fixed = |value| self.natural.is_invariant(graph, value);
        let small = |value| graph.as_integer(value).filter(|number| (1..=8).contains(number));
        match (graph.op(value), graph.args(value)) {
            _ if value == self.plan.counter.parameter => Some(1),
            _ if is_fixed(value) || !matches!(graph.kind(value), Kind::Int | Kind::Long) => None,
            (Op::Convert(BasicType::Int | BasicType::Long), &[operand]) => self.stride(operand),
            (Op::Binary(Add | Sub), &[left, right]) if is_fixed(right) => self.stride(left),
            (Op::Binary(Add), &[left, right]) if is_fixed(left) => self.stride(right),
            (Op::Binary(Mul), &[left, right]) => self.stride(left)?.checked_mul(small(right)?),
            (Op::Binary(Shl), &[left, right]) => self.stride(left)?.checked_mul(1 << small(right)?),
            _ => None,
        }
    }

    fn add_access(&mut self, access: Value) -> Option<()> {
        let (op, args) = (self.graph.op(access), self.graph.args(access));
        let element = element_of(op)?;
        let stride = if is_raw(op) { size_of(element).into() } else { 1 };
        if !self.natural.is_invariant(self.graph, args[0]) || self.stride(args[1]) != Some(stride) {
            return None;
        }
        let [base, _] = [Argument::Value(args[0]), Argument::Offset(access)].map(|it| self.argument(it));
        let action = match args.get(2) {
            Some(&stored) => Action::Store(Elements { base, element }, self.step_of(self.truncated(stored, element))?),
            None => Action::Load(Elements { base, element }),
        };
        let step = self.push(self.lane_of(element.kind())?, action);
        self.steps.insert(access, step);
        Some(())
    }

    /// The value without a cast that leaves the low bits of this type as they are.
    fn truncated(&self, value: Value, to: BasicType) -> Value {
        match (self.graph.op(value), self.graph.args(value)) {
            (Op::Convert(cast), &[operand])
                if cast.kind() == Kind::Int
                    && self.graph.kind(operand) == Kind::Int
                    && size_of(cast) >= size_of(to) =>
            {
                operand
            }
            _ => value,
        }
    }

    /// At one index, lanes do not affect each other, whichever arrays are the same.
    fn find_pairs(&mut self, accesses: &[Value]) -> Option<()> {
        let graph = self.graph;
        for (position, &earlier) in accesses.iter().enumerate() {
            for &later in &accesses[position + 1..] {
                let ops = [earlier, later].map(|access| graph.op(access));
                let are_alike = element_of(ops[0]) == element_of(ops[1]) && is_raw(ops[0]) == is_raw(ops[1]);
                let may_overlap = ops.into_iter().any(is_raw) || are_alike;
                if !may_overlap || !ops.iter().any(|op| matches!(op, Op::Store(_))) {
                    continue;
                }
                let [first, second] = [earlier, later].map(|access| graph.args(access));
                let [from, to] = [first[1], second[1]].map(|index| split_constant(graph, index));
                let is_known = are_alike && !is_raw(ops[0]) && from.0 == to.0;
                let lanes = i64::from(self.plan.vector_loop.lanes);
                let is_harmless =
                    from.1 == to.1 || (self.plan.counter.step > 0 && !(1..lanes).contains(&(to.1 - from.1)));
                match (is_known, is_harmless) {
                    (true, true) => {}
                    (true, false) if first[0] == second[0] => return None,
                    _ => self.plan.pairs.push([earlier, later]),
                }
            }
        }
        (self.plan.pairs.len() <= MAX_PAIRS).then_some(())
    }

    /// No step can use the accumulator, so nothing but the next iteration sees its value in this one.
    fn add_reduction(&mut self, parameter: Value, next: Value) -> Option<()> {
        let op = self.graph.op(next);
        let commutes = matches!(op, Op::Binary(Add | Mul | And | Or | Xor) | Op::Math(Math::Min | Math::Max));
        let is_integral = matches!(self.graph.kind(parameter), Kind::Int | Kind::Long);
        if !commutes || !is_integral || self.is_narrow() || self.plan.accumulator.replace(parameter).is_some() {
            return None;
        }
        let (mut pending, mut terms) = (vec![next], Vec::new());
        while let Some(value) = pending.pop() {
            if self.graph.op(value) == op && !self.natural.is_invariant(self.graph, value) {
                pending.extend(self.graph.args(value));
            } else {
                terms.push(value);
            }
            if terms.len() > super::MAX_NODES {
                return None;
            }
        }
        terms.remove(terms.iter().position(|&term| term == parameter)?);
        let steps = terms.into_iter().map(|term| self.step_of(term)).collect::<Option<_>>()?;
        self.plan.vector_loop.reduction =
            Some(Reduction { op, initial: self.argument(Argument::Value(parameter)), steps });
        Some(())
    }

    /// The step that has a value for each lane, if there can be one.
    fn step_of(&mut self, value: Value) -> Option<usize> {
        if let Some(&step) = self.steps.get(&value) {
            return Some(step);
        }
        let graph = self.graph;
        let (op, args, lane) = (graph.op(value), graph.args(value), self.lane_of(graph.kind(value))?);
        let action = match op {
            Op::Constant(Constant::Float(bits)) => Action::Constant(bits.into()),
            Op::Constant(Constant::Double(bits)) => Action::Constant(bits as i64),
            Op::Constant(_) => Action::Constant(graph.as_integer(value)?),
            _ if self.natural.is_invariant(graph, value) => Action::Splat(self.argument(Argument::Value(value))),
            _ if value == self.plan.counter.parameter => Action::Counter(self.argument(Argument::Value(value))),
            _ if self.truncated(value, lane) != value => return self.step_of(args[0]),
            _ if self.is_narrow() => self.compute(self.in_narrow_lanes(value)?, args)?,
            Op::Test(_) => {
                let mask = self.mask_of(value)?;
                let [one, zero] = [1, 0].map(|bits| self.push(lane, Action::Constant(bits)));
                Action::Compute(Op::Select, [mask, one, zero].into())
            }
            Op::Select => {
                Action::Compute(op, [self.mask_of(args[0])?, self.step_of(args[1])?, self.step_of(args[2])?].into())
            }
            Op::Binary(_) | Op::Math(_) | Op::Convert(_) | Op::Reinterpret => self.compute(op, args)?,
            _ => return None,
        };
        let step = self.push(lane, action);
        self.steps.insert(value, step);
        Some(step)
    }

    fn compute(&mut self, op: Op, args: &[Value]) -> Option<Action> {
        Some(Action::Compute(op, args.iter().map(|&arg| self.step_of(arg)).collect::<Option<_>>()?))
    }

    fn mask_of(&mut self, condition: Value) -> Option<usize> {
        let (op @ Op::Test(_), args) = (self.graph.op(condition), self.graph.args(condition)) else { return None };
        let (lane, action) = (self.lane_of(self.graph.kind(args[0]))?, self.compute(op, args)?);
        Some(self.push(lane, action))
    }

    /// The operation that gives a node's low bits from those of its operands. An element has no others but its sign.
    fn in_narrow_lanes(&self, value: Value) -> Option<Op> {
        let (op, args) = (self.graph.op(value), self.graph.args(value));
        let loaded = |&arg: &Value| self.steps.get(&arg).and(element_of(self.graph.op(arg)));
        let is_signed = |arg| matches!(loaded(arg), Some(BasicType::Byte | BasicType::Short));
        let bits = 8 * i64::from(size_of(self.int_lane));
        let is_short_shift = || match self.graph.as_integer(args[1]) {
            Some(distance) => (0..bits).contains(&distance),
            None => self.int_lane == BasicType::Short && self.natural.is_invariant(self.graph, args[1]),
        };
        match op {
            Op::Binary(Add | Sub | Mul | And | Or | Xor) | Op::Math(Math::Negate) => Some(op),
            Op::Binary(Shl) if is_short_shift() => Some(op),
            Op::Binary(Shr) if is_short_shift() && is_signed(&args[0]) => Some(op),
            Op::Binary(Shr | Ushr) if is_short_shift() && loaded(&args[0]) == Some(BasicType::Char) => {
                Some(Op::Binary(Ushr))
            }
            Op::Math(Math::Abs | Math::Min | Math::Max) if args.iter().all(is_signed) => Some(op),
            _ => None,
        }
    }
}
