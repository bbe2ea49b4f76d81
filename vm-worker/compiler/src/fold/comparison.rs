//! Folds comparisons, and brings them into one form so that equal ones are found.

use vm_classfile::bytecode::{BinaryOp, Condition};
use vm_classfile::{BasicType, Kind};

use super::{Claim, Editor};
use crate::graph::{Op, Relation, Value};

impl Editor<'_> {
    /// A bytecode's comparison of two ints, longs or references.
    pub fn compare(&mut self, condition: Condition, left: Value, right: Value) -> Claim {
        if let (Op::Compare { unordered }, Some(0)) = (self.graph.op(left), self.graph.as_integer(right)) {
            let (left, right) = (self.graph.args(left)[0], self.graph.args(left)[1]);
            return match self.graph.kind(left) {
                Kind::Long => self.compare(condition, left, right),
                _ => self.compare_floats(condition, unordered, left, right),
            };
        }
        match condition {
            Condition::Eq => self.test(Relation::Equal, left, right),
            Condition::Ne => !self.test(Relation::Equal, left, right),
            Condition::Lt => self.test(Relation::Less, left, right),
            Condition::Ge => !self.test(Relation::Less, left, right),
            Condition::Gt => self.test(Relation::Less, right, left),
            Condition::Le => !self.test(Relation::Less, right, left),
        }
    }

    fn compare_floats(&mut self, condition: Condition, unordered: i8, left: Value, right: Value) -> Claim {
        match condition {
            Condition::Eq => self.test(Relation::Equal, left, right),
            Condition::Lt if unordered > 0 => self.test(Relation::Less, left, right),
            Condition::Lt => !self.test(Relation::LessOrEqual, right, left),
            Condition::Gt => self.compare_floats(Condition::Lt, -unordered, right, left),
            Condition::Ne => !self.compare_floats(Condition::Eq, unordered, left, right),
            Condition::Ge => !self.compare_floats(Condition::Lt, unordered, left, right),
            Condition::Le => !self.compare_floats(Condition::Gt, unordered, left, right),
        }
    }

    pub(super) fn fold_test(&mut self, relation: Relation, left: Value, right: Value) -> Option<Value> {
        let rank = |value: Value| (self.graph.as_constant(value).is_some(), self.graph.is_null(value), value);
        if relation == Relation::Equal && rank(left) > rank(right) {
            return Some(self.pure(Op::Test(relation), Kind::Int, &[right, left]));
        }
        match self.graph.kind(left) {
            Kind::Float | Kind::Double => None,
            Kind::Reference => self.fold_identity(left, right),
            Kind::Int | Kind::Long => match self.decide_integers(relation, left, right) {
                Some(truth) => Some(self.boolean(truth)),
                None => self.rewrite_test(relation, left, right).map(|claim| self.materialize(claim)),
            },
        }
    }

    fn decide_integers(&mut self, relation: Relation, left: Value, right: Value) -> Option<bool> {
        if left == right {
            return Some(relation == Relation::Equal);
        }
        let (low, high) = (self.range(left), self.range(right));
        let zero = self.graph.zero(self.graph.kind(left));
        let known = |relation, left, right| self.find(Op::Test(relation), &[left, right]).and_then(|it| self.truth(it));
        let is_less = if low.1 < high.0 { Some(true) } else { (low.0 >= high.1).then_some(false) };
        let is_index = |index, length| self.range(length).0 >= 0 && known(Relation::Below, index, length) == Some(true);
        match relation {
            Relation::Equal => (low.1 < high.0 || low.0 > high.1).then_some(false),
            Relation::Below if low.0 >= 0 || known(Relation::Less, left, zero) == Some(false) => {
                let is_less = is_less.or_else(|| known(Relation::Less, left, right));
                is_less.filter(|&is_less| is_less || high.0 >= 0)
            }
            Relation::Below => (low.1 < 0 && high.0 >= 0).then_some(false),
            _ => is_less.or_else(|| is_index(left, right).then_some(true)),
        }
    }

    fn rewrite_test(&mut self, relation: Relation, left: Value, right: Value) -> Option<Claim> {
        let widened = |value: Value| {
            let is_conversion = self.graph.op(value) == Op::Convert(BasicType::Long);
            is_conversion.then(|| self.graph.args(value)[0]).filter(|&source| self.graph.kind(source) == Kind::Int)
        };
        if let (Some(left), Some(right)) = (widened(left), widened(right)) {
            return Some(self.test(relation, left, right));
        }
        if relation != Relation::Equal {
            return None;
        }
        let constant = self.graph.as_integer(right)?;
        match (self.graph.op(left), self.graph.args(left)) {
            (op, _) if op.is_condition() => Some(Claim { condition: left, holds: constant == 1 }),
            (Op::Binary(BinaryOp::Xor), &[inner, mask]) => {
                let expected = self.integer(self.graph.kind(left), constant ^ self.graph.as_integer(mask)?);
                Some(self.test(Relation::Equal, inner, expected))
            }
            _ => None,
        }
    }
}
