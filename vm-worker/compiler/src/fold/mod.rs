//! Adds nodes to a graph, folding each with what is known where it is added, and reusing an equal one that dominates.
//!
//! The translator and the passes share it. What is learned in a block holds from there on and in the blocks below it,
//! so a block must be finished before those that it dominates are begun.

mod arithmetic;
mod comparison;
mod objects;
mod proof;
mod range;

use std::cell::RefCell;
use std::ops::Not;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use vm_classfile::bytecode::BinaryOp;
use vm_classfile::{BasicType, Kind};

use crate::graph::{Args, Block, Dominators, ENTRY, Graph, Guard, Guards, Node, Op, Relation, Type, Value};
use crate::vm::{ClassId, Constant, Vm};

/// That a value which is 0 or 1 is the one or the other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Claim {
    pub condition: Value,
    pub holds: bool,
}

impl Not for Claim {
    type Output = Claim;

    fn not(self) -> Claim {
        Claim { holds: !self.holds, ..self }
    }
}

/// Each entry holds below its block.
type Scoped<T> = SmallVec<[(Block, T); 1]>;

pub struct Editor<'a> {
    pub vm: &'a dyn Vm,
    pub graph: &'a mut Graph,
    pub dominators: Dominators,
    /// Where nodes are added.
    pub block: Block,
    numbering: FxHashMap<(Op, Args), Scoped<Value>>,
    truths: FxHashMap<Value, Scoped<(bool, Guard)>>,
    /// Each is all that is known from there on, with the guard that added the last of it, if a guard did.
    refinements: FxHashMap<Value, Scoped<(Type, Option<Guard>)>>,
    /// During a proof: the guards of the truths that folding has used.
    evidence: RefCell<Option<Guards>>,
}

impl<'a> Editor<'a> {
    pub fn new(vm: &'a dyn Vm, graph: &'a mut Graph, dominators: Dominators) -> Editor<'a> {
        let (numbering, truths, refinements, evidence) = Default::default();
        Editor { vm, graph, dominators, block: ENTRY, numbering, truths, refinements, evidence }
    }

    pub fn append(&mut self, node: Node) -> Value {
        self.graph.append(self.block, node)
    }

    pub fn pure(&mut self, op: Op, kind: Kind, args: &[Value]) -> Value {
        self.simplify(op, kind, args).unwrap_or_else(|| {
            let value = self.append(Node::new(op, Some(kind), args));
            self.number(value);
            value
        })
    }

    /// A value that is already there, or simpler, and equals this pure operation.
    pub fn simplify(&mut self, op: Op, kind: Kind, args: &[Value]) -> Option<Value> {
        if let Some(value) = self.find(op, args) {
            return Some(self.truth(value).map_or(value, |truth| self.boolean(truth)));
        }
        let folded = self.fold(op, kind, args)?;
        self.graph.history.note_fold(op);
        Some(folded)
    }

    fn fold(&mut self, op: Op, kind: Kind, args: &[Value]) -> Option<Value> {
        match op {
            Op::Binary(op) => self.fold_binary(op, kind, args[0], args[1]),
            Op::Math(op) => self.fold_math(op, kind, args),
            Op::Convert(to) => self.fold_conversion(to, args[0]),
            Op::Reinterpret => self.fold_reinterpretation(args[0]),
            Op::Compare { .. } => {
                let ordering = self.graph.as_integer(args[0])?.cmp(&self.graph.as_integer(args[1])?);
                Some(self.int(ordering as i32))
            }
            Op::Test(relation) => self.fold_test(relation, args[0], args[1]),
            Op::Select => self.truth(args[0]).map(|truth| args[if truth { 1 } else { 2 }]),
            _ => self.fold_object_query(op, args),
        }
    }

    /// Makes a pure node of the current block available for reuse.
    pub fn number(&mut self, value: Value) {
        let node = &self.graph.nodes[value];
        self.numbering.entry((node.op, node.args.clone())).or_default().push((self.block, value));
    }

    pub fn find(&self, op: Op, args: &[Value]) -> Option<Value> {
        self.newest(self.numbering.get(&(op, args.into())))
    }

    fn newest<T: Copy>(&self, entries: Option<&Scoped<T>>) -> Option<T> {
        let mut entries = entries?.iter().rev();
        entries.find(|&&(block, _)| self.dominators.dominates(block, self.block)).map(|&(_, entry)| entry)
    }

    pub fn truth(&self, condition: Value) -> Option<bool> {
        if let Some(number) = self.graph.as_integer(condition) {
            return Some(number != 0);
        }
        let (truth, guard) = self.newest(self.truths.get(&condition))?;
        self.cite(guard);
        Some(truth)
    }

    pub fn decide(&self, claim: Claim) -> Option<bool> {
        self.truth(claim.condition).map(|truth| truth == claim.holds)
    }

    /// The claim holds from here on, because of this guard.
    pub fn assume(&mut self, claim: Claim, guard: Guard) {
        self.truths.entry(claim.condition).or_default().push((self.block, (claim.holds, guard)));
        self.learn_types(claim, guard);
    }

    /// That an int is not zero, in terms of the condition that it was made from.
    pub fn claim(&mut self, value: Value) -> Claim {
        match (self.graph.op(value), self.graph.args(value)) {
            (Op::Binary(BinaryOp::Xor), &[negated, one])
                if self.graph.as_integer(one) == Some(1) && self.graph.op(negated).is_condition() =>
            {
                Claim { condition: negated, holds: false }
            }
            (op, _) if op.is_condition() || matches!(op, Op::Constant(_)) => Claim { condition: value, holds: true },
            _ => !self.is_zero(value),
        }
    }

    /// The claim as 0 or 1.
    pub fn materialize(&mut self, claim: Claim) -> Value {
        if claim.holds { claim.condition } else { self.binary_with(BinaryOp::Xor, claim.condition, 1) }
    }

    pub fn select(&mut self, claim: Claim, then: Value, otherwise: Value) -> Value {
        let (first, second) = if claim.holds { (then, otherwise) } else { (otherwise, then) };
        self.pure(Op::Select, self.graph.kind(then), &[claim.condition, first, second])
    }

    pub fn test(&mut self, relation: Relation, left: Value, right: Value) -> Claim {
        let value = self.pure(Op::Test(relation), Kind::Int, &[left, right]);
        self.claim(value)
    }

    /// That a number is zero, or a reference null.
    pub fn is_zero(&mut self, value: Value) -> Claim {
        let zero = self.graph.zero(self.graph.kind(value));
        self.test(Relation::Equal, value, zero)
    }

    /// That a long lies between these two, which are included.
    pub fn is_between(&mut self, value: Value, least: i64, greatest: i64) -> Claim {
        let distance = self.binary_with(BinaryOp::Sub, value, least);
        let count = self.long(greatest - least + 1);
        self.test(Relation::Below, distance, count)
    }

    pub fn fits_in_int(&mut self, wide: Value) -> Claim {
        self.is_between(wide, i32::MIN.into(), i32::MAX.into())
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.pure(Op::Binary(op), self.graph.kind(left), &[left, right])
    }

    pub fn binary_with(&mut self, op: BinaryOp, left: Value, right: i64) -> Value {
        let right = self.integer(if op.is_shift() { Kind::Int } else { self.graph.kind(left) }, right);
        self.binary(op, left, right)
    }

    pub fn convert(&mut self, value: Value, to: BasicType) -> Value {
        self.pure(Op::Convert(to), to.kind(), &[value])
    }

    /// What an int becomes when it is stored as this type. Other values stay as they are.
    pub fn narrow(&mut self, value: Value, to: BasicType) -> Value {
        match to {
            BasicType::Boolean => self.binary_with(BinaryOp::And, value, 1),
            BasicType::Byte | BasicType::Char | BasicType::Short => self.convert(value, to),
            _ => value,
        }
    }

    pub fn int(&mut self, number: i32) -> Value {
        self.graph.constant(Constant::Int(number))
    }

    pub fn long(&mut self, number: i64) -> Value {
        self.graph.constant(Constant::Long(number))
    }

    pub fn boolean(&mut self, truth: bool) -> Value {
        self.int(truth.into())
    }

    pub fn class(&mut self, class: ClassId) -> Value {
        self.int(class.0 as i32)
    }

    /// An int, which wraps around, or a long.
    pub fn integer(&mut self, kind: Kind, number: i64) -> Value {
        if kind == Kind::Long { self.long(number) } else { self.int(number as i32) }
    }
}
