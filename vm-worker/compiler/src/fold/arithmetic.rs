//! Folds arithmetic and conversions. Floating-point arithmetic is left to Cranelift.

use vm_classfile::bytecode::BinaryOp::{self, *};
use vm_classfile::{BasicType, Kind};

use super::Editor;
use crate::graph::{Math, Op, Range, Value};
use crate::vm::Constant;

impl Editor<'_> {
    pub(super) fn fold_binary(&mut self, op: BinaryOp, kind: Kind, left: Value, right: Value) -> Option<Value> {
        if !matches!(kind, Kind::Int | Kind::Long) {
            return None;
        }
        match (self.graph.as_integer(left), self.graph.as_integer(right)) {
            (Some(left), Some(right)) => Some(self.integer(kind, evaluate(op, kind, left, right)?)),
            (Some(_), None) if matches!(op, Add | Mul | And | Or | Xor) => Some(self.binary(op, right, left)),
            (None, Some(right)) => self.fold_with_constant(op, kind, left, right),
            _ if op == Rem => self.remainder_from_quotient(Op::Binary(Div), left, right),
            _ if left == right && matches!(op, Sub | Xor) => Some(self.graph.zero(kind)),
            _ if left == right && matches!(op, And | Or) => Some(left),
            _ => None,
        }
    }

    /// A multiplication is quicker than a second division.
    fn remainder_from_quotient(&mut self, division: Op, dividend: Value, divisor: Value) -> Option<Value> {
        let product = self.binary(Mul, self.find(division, &[dividend, divisor])?, divisor);
        Some(self.binary(Sub, dividend, product))
    }

    fn fold_with_constant(&mut self, op: BinaryOp, kind: Kind, left: Value, right: i64) -> Option<Value> {
        let is_power_of_two = |number: i64| number > 0 && number.count_ones() == 1;
        match (op, right) {
            (Add | Sub | Or | Xor | Shl | Shr | Ushr, 0) | (Mul | Div, 1) | (And, -1) => Some(left),
            (Mul | And, 0) | (Rem, 1 | -1) => Some(self.graph.zero(kind)),
            (Mul | Div, -1) => Some(self.pure(Op::Math(Math::Negate), kind, &[left])),
            (Sub, _) => Some(self.binary_with(Add, left, right.wrapping_neg())),
            (And, _) if is_power_of_two(right.wrapping_add(1)) && self.range(left).is_within(Range(0, right)) => {
                Some(left)
            }
            (Rem, _) if is_power_of_two(right) && self.range(left).0 >= 0 => {
                Some(self.binary_with(And, left, right - 1))
            }
            (Div, _) if is_power_of_two(right) && self.range(left).0 >= 0 => {
                Some(self.binary_with(Shr, left, right.trailing_zeros().into()))
            }
            (Add | Mul | And | Or | Xor, _) if self.graph.op(left) == Op::Binary(op) => {
                let (inner, constant) = (self.graph.args(left)[0], self.graph.args(left)[1]);
                let combined = evaluate(op, kind, self.graph.as_integer(constant)?, right)?;
                Some(self.binary_with(op, inner, combined))
            }
            _ => None,
        }
    }

    pub(super) fn fold_math(&mut self, op: Math, kind: Kind, args: &[Value]) -> Option<Value> {
        if op == Math::UnsignedRemainder {
            return self.remainder_from_quotient(Op::Math(Math::UnsignedDivide), args[0], args[1]);
        }
        let first = self.graph.as_integer(args[0])?;
        let unused_bits = if kind == Kind::Int { 32 } else { 0 };
        let result = match op {
            Math::Negate => first.wrapping_neg(),
            Math::Abs => first.wrapping_abs(),
            Math::Min => first.min(self.graph.as_integer(args[1])?),
            Math::Max => first.max(self.graph.as_integer(args[1])?),
            Math::LeadingZeros => (first << unused_bits).leading_zeros().min(64 - unused_bits).into(),
            Math::TrailingZeros => first.trailing_zeros().min(64 - unused_bits).into(),
            Math::BitCount => (first << unused_bits).count_ones().into(),
            _ => return None,
        };
        Some(self.integer(kind, result))
    }

    pub(super) fn fold_conversion(&mut self, to: BasicType, value: Value) -> Option<Value> {
        if let Some(number) = self.graph.as_integer(value) {
            return Some(self.graph.constant(match to {
                BasicType::Byte => Constant::Int((number as i8).into()),
                BasicType::Char => Constant::Int((number as u16).into()),
                BasicType::Short => Constant::Int((number as i16).into()),
                BasicType::Long => Constant::Long(number),
                BasicType::Float => Constant::Float((number as f32).to_bits()),
                BasicType::Double => Constant::Double((number as f64).to_bits()),
                _ => Constant::Int(number as i32),
            }));
        }
        if to == BasicType::Int && self.graph.op(value) == Op::Convert(BasicType::Long) {
            return Some(self.graph.args(value)[0]).filter(|&source| self.graph.kind(source) == Kind::Int);
        }
        let is_redundant = match (self.graph.kind(value), to.kind()) {
            (Kind::Int, Kind::Int) => self.range(value).is_within(Range::of(to)),
            (Kind::Long, Kind::Long) => true,
            _ => false,
        };
        is_redundant.then_some(value)
    }

    pub(super) fn fold_reinterpretation(&mut self, value: Value) -> Option<Value> {
        let constant = match self.graph.op(value) {
            Op::Reinterpret => return Some(self.graph.args(value)[0]),
            Op::Constant(Constant::Int(bits)) => Constant::Float(bits as u32),
            Op::Constant(Constant::Long(bits)) => Constant::Double(bits as u64),
            Op::Constant(Constant::Float(bits)) => Constant::Int(bits as i32),
            Op::Constant(Constant::Double(bits)) => Constant::Long(bits as i64),
            _ => return None,
        };
        Some(self.graph.constant(constant))
    }
}

/// An int's result is right in its low half.
fn evaluate(op: BinaryOp, kind: Kind, left: i64, right: i64) -> Option<i64> {
    let distance = right & if kind == Kind::Int { 31 } else { 63 };
    Some(match op {
        Div | Rem if right == 0 => return None,
        Add => left.wrapping_add(right),
        Sub => left.wrapping_sub(right),
        Mul => left.wrapping_mul(right),
        Div => left.wrapping_div(right),
        Rem => left.wrapping_rem(right),
        Shl => left << distance,
        Shr => left >> distance,
        Ushr if kind == Kind::Int => (left as u32 >> distance).into(),
        Ushr => (left as u64 >> distance) as i64,
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
    })
}
