//! Arithmetic, conversions and comparisons.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{self, BlockArg, InstBuilder, MemFlagsData};
use vm_classfile::BasicType;
use vm_classfile::bytecode::BinaryOp;

use super::{Lowering, type_of};
use crate::graph::{Math, Op, Relation, Value};

impl Lowering<'_> {
    pub(super) fn compute(&mut self, value: Value) -> ir::Value {
        let args = self.operands(value);
        let is_float = self.type_of_lowered(args[0]).is_float();
        match self.graph.op(value) {
            Op::Binary(BinaryOp::Div)
                if !is_float && self.graph.as_integer(self.graph.args(value)[1]).is_none_or(|it| it == -1) =>
            {
                self.divide(args[0], args[1])
            }
            Op::Binary(op) => self.binary(op, is_float, args[0], args[1]),
            Op::Math(op) => self.math(op, is_float, &args),
            Op::Convert(to) => self.convert(args[0], to),
            Op::Reinterpret => self.reinterpret(args[0], type_of(self.graph.kind(value))),
            Op::Compare { unordered } => self.three_way(unordered, args[0], args[1]),
            Op::Test(relation) => self.test(relation, args[0], args[1]),
            Op::Select => {
                let condition = self.condition(self.graph.args(value)[0]);
                self.cursor.ins().select(condition, args[1], args[2])
            }
            op => unreachable!("{op:?} is not computed from its operands"),
        }
    }

    /// Not zero if the condition holds.
    pub(super) fn condition(&mut self, value: Value) -> ir::Value {
        self.values[value].unwrap_or_else(|| self.operand(value))
    }

    pub(super) fn reinterpret(&mut self, value: ir::Value, to: ir::Type) -> ir::Value {
        if self.type_of_lowered(value) == to {
            value
        } else {
            self.cursor.ins().bitcast(to, MemFlagsData::new(), value)
        }
    }

    /// The processor traps on the least integer divided by −1, which Java wraps around.
    fn divide(&mut self, dividend: ir::Value, divisor: ir::Value) -> ir::Value {
        let (negate, done) = (self.new_block(true), self.next_block());
        let negates = self.cursor.ins().icmp_imm_s(IntCC::Equal, divisor, -1);
        self.divert_if(negates, negate);
        let quotient = self.cursor.ins().sdiv(dividend, divisor);
        self.cursor.ins().jump(done, &[BlockArg::Value(quotient)]);
        self.cursor.goto_bottom(negate);
        let negated = self.cursor.ins().ineg(dividend);
        self.cursor.ins().jump(done, &[BlockArg::Value(negated)]);
        self.cursor.goto_bottom(done);
        let width = self.type_of_lowered(divisor);
        self.cursor.func.dfg.append_block_param(done, width)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, is_float: bool, left: ir::Value, right: ir::Value) -> ir::Value {
        let ins = self.cursor.ins();
        match (op, is_float) {
            (BinaryOp::Add, true) => ins.fadd(left, right),
            (BinaryOp::Sub, true) => ins.fsub(left, right),
            (BinaryOp::Mul, true) => ins.fmul(left, right),
            (BinaryOp::Div, true) => ins.fdiv(left, right),
            (BinaryOp::Add, _) => ins.iadd(left, right),
            (BinaryOp::Sub, _) => ins.isub(left, right),
            (BinaryOp::Mul, _) => ins.imul(left, right),
            (BinaryOp::Div, _) => ins.sdiv(left, right),
            (BinaryOp::Rem, _) => ins.srem(left, right),
            (BinaryOp::Shl, _) => ins.ishl(left, right),
            (BinaryOp::Shr, _) => ins.sshr(left, right),
            (BinaryOp::Ushr, _) => ins.ushr(left, right),
            (BinaryOp::And, _) => ins.band(left, right),
            (BinaryOp::Or, _) => ins.bor(left, right),
            (BinaryOp::Xor, _) => ins.bxor(left, right),
        }
    }

    pub(super) fn math(&mut self, op: Math, is_float: bool, args: &[ir::Value]) -> ir::Value {
        let (ins, first) = (self.cursor.ins(), args[0]);
        match (op, is_float) {
            (Math::Negate, true) => ins.fneg(first),
            (Math::Abs, true) => ins.fabs(first),
            (Math::Min, true) => ins.fmin(first, args[1]),
            (Math::Max, true) => ins.fmax(first, args[1]),
            (Math::Negate, _) => ins.ineg(first),
            (Math::Abs, _) => ins.iabs(first),
            (Math::Min, _) => ins.smin(first, args[1]),
            (Math::Max, _) => ins.smax(first, args[1]),
            (Math::Sqrt, _) => ins.sqrt(first),
            (Math::Floor, _) => ins.floor(first),
            (Math::Ceil, _) => ins.ceil(first),
            (Math::Rint, _) => ins.nearest(first),
            (Math::Fma, _) => ins.fma(first, args[1], args[2]),
            (Math::CopySign, _) => ins.fcopysign(first, args[1]),
            (Math::LeadingZeros, _) => ins.clz(first),
            (Math::TrailingZeros, _) => ins.ctz(first),
            (Math::BitCount, _) => ins.popcnt(first),
            (Math::ReverseBytes, _) => ins.bswap(first),
            (Math::RotateLeft, _) => ins.rotl(first, args[1]),
            (Math::RotateRight, _) => ins.rotr(first, args[1]),
            (Math::MultiplyHigh, _) => ins.smulhi(first, args[1]),
            (Math::UnsignedMultiplyHigh, _) => ins.umulhi(first, args[1]),
            (Math::UnsignedDivide, _) => ins.udiv(first, args[1]),
            (Math::UnsignedRemainder, _) => ins.urem(first, args[1]),
        }
    }

    fn convert(&mut self, value: ir::Value, to: BasicType) -> ir::Value {
        let (from, target) = (self.type_of_lowered(value), type_of(to.kind()));
        let ins = self.cursor.ins();
        match (from, target) {
            (I32, I32) => {
                let narrow = ins.ireduce(if to == BasicType::Byte { I8 } else { I16 }, value);
                self.widen(narrow, to)
            }
            (I32, I64) => ins.sextend(I64, value),
            (I64, I32) => ins.ireduce(I32, value),
            (F32, F64) => ins.fpromote(F64, value),
            (F64, F32) => ins.fdemote(F32, value),
            (F32 | F64, _) => ins.fcvt_to_sint_sat(target, value),
            _ => ins.fcvt_from_sint(target, value),
        }
    }

    /// Makes an int of eight or sixteen bits.
    pub(super) fn widen(&mut self, narrow: ir::Value, basic_type: BasicType) -> ir::Value {
        let is_signed = matches!(basic_type, BasicType::Byte | BasicType::Short);
        if is_signed { self.cursor.ins().sextend(I32, narrow) } else { self.cursor.ins().uextend(I32, narrow) }
    }

    fn test(&mut self, relation: Relation, left: ir::Value, right: ir::Value) -> ir::Value {
        let (integer, float) = match relation {
            Relation::Equal => (IntCC::Equal, FloatCC::Equal),
            Relation::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Relation::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Relation::Below => (IntCC::UnsignedLessThan, FloatCC::LessThan),
        };
        if self.type_of_lowered(left).is_float() {
            self.cursor.ins().fcmp(float, left, right)
        } else {
            self.cursor.ins().icmp(integer, left, right)
        }
    }

    fn three_way(&mut self, unordered: i8, left: ir::Value, right: ir::Value) -> ir::Value {
        let [greater, less] =
            [(right, left, unordered > 0), (left, right, unordered < 0)].map(|(a, b, if_unordered)| {
                if if_unordered {
                    self.cursor.ins().fcmp(FloatCC::UnorderedOrLessThan, a, b)
                } else {
                    self.test(Relation::Less, a, b)
                }
            });
        let difference = self.cursor.ins().isub(greater, less);
        self.cursor.ins().sextend(I32, difference)
    }
}
