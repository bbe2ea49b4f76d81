//! Bounds an integer by looking at how it is computed.

use vm_classfile::Kind;
use vm_classfile::bytecode::BinaryOp;

use super::Editor;
use crate::graph::{Math, Op, Range, Value};

/// How many operations deep to look.
const DEPTH: u32 = 4;

impl Editor<'_> {
    pub fn range(&self, value: Value) -> Range {
        self.range_to_depth(value, DEPTH)
    }

    fn range_to_depth(&self, value: Value, depth: u32) -> Range {
        let whole = Range::whole(self.graph.kind(value));
        let operand = |index: usize| self.range_to_depth(self.graph.args(value)[index], depth - 1);
        let range = match self.graph.op(value) {
            Op::Constant(_) => self.graph.as_integer(value).map(|number| Range(number, number)),
            Op::Parameter | Op::Call => self.graph.ranges.get(&value).copied(),
            Op::ArrayLength => Some(Range(0, i32::MAX.into())),
            Op::Compare { .. } => Some(Range(-1, 1)),
            Op::Math(Math::LeadingZeros | Math::TrailingZeros | Math::BitCount) => Some(Range(0, 64)),
            Op::Load(access) => Some(Range::of(access.basic_type)),
            op if op.is_condition() => Some(Range(0, 1)),
            _ if depth == 0 => None,
            Op::Convert(to) if matches!(self.graph.kind(self.graph.args(value)[0]), Kind::Int | Kind::Long) => {
                Some(operand(0)).filter(|range| range.is_within(Range::of(to))).or(Some(Range::of(to)))
            }
            Op::Math(op @ (Math::Min | Math::Max)) => {
                let (left, right, pick) = (operand(0), operand(1), if op == Math::Min { i64::min } else { i64::max });
                Some(Range(pick(left.0, right.0), pick(left.1, right.1)))
            }
            Op::Binary(op) => combine(op, operand(0), operand(1), whole),
            _ => None,
        };
        range.filter(|range| range.is_within(whole)).unwrap_or(whole)
    }
}

fn combine(op: BinaryOp, left: Range, right: Range, whole: Range) -> Option<Range> {
    let bits = i64::from(whole.1.count_ones()) + 1;
    let distance = (right.0 == right.1).then_some(right.0 & (bits - 1));
    match op {
        BinaryOp::Add => Some(Range(left.0.checked_add(right.0)?, left.1.checked_add(right.1)?)),
        BinaryOp::Sub => Some(Range(left.0.checked_sub(right.1)?, left.1.checked_sub(right.0)?)),
        BinaryOp::Mul if right.0 == right.1 && right.0 >= 0 => {
            Some(Range(left.0.checked_mul(right.0)?, left.1.checked_mul(right.0)?))
        }
        BinaryOp::And => [left, right].iter().filter(|it| it.0 >= 0).map(|it| it.1).min().map(|most| Range(0, most)),
        BinaryOp::Or | BinaryOp::Xor if left.0 >= 0 && right.0 >= 0 => {
            Some(Range(0, i64::MAX >> ((left.1 | right.1).leading_zeros() - 1)))
        }
        BinaryOp::Rem if right.0 > 0 => Some(Range(if left.0 >= 0 { 0 } else { 1 - right.1 }, right.1 - 1)),
        BinaryOp::Shr => distance.map(|distance| Range(left.0 >> distance, left.1 >> distance)),
        BinaryOp::Ushr if left.0 >= 0 => Some(Range(0, left.1 >> distance.unwrap_or(0))),
        BinaryOp::Ushr => distance.filter(|&distance| distance > 0).map(|distance| Range(0, whole.1 >> (distance - 1))),
        _ => None,
    }
}
