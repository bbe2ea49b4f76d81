//! Java's operations on whole registers. Where AVX2 has no instruction with Java's result, several make it.

use vm_classfile::BasicType::{self, Byte, Char, Double, Float, Int, Long, Short};
use vm_classfile::bytecode::BinaryOp::{self, Add, And, Div, Mul, Or, Shl, Shr, Sub, Ushr, Xor};

use super::encoding::{Instruction, Opcode, Operand, Register};
use super::selection::{Selector, VPSHUFB, op_0f, op_0f3a, op_0f38, op_f3_0f};
use crate::arch::Extension;
use crate::graph::vector::{Action, size_of};
use crate::graph::{Math, Op, Relation};

const VPAND: Opcode = op_0f(0xdb);
/// Inverts its first operand.
const VPANDN: Opcode = op_0f(0xdf);
const VPOR: Opcode = op_0f(0xeb);
const VPXOR: Opcode = op_0f(0xef);
const VPMULUDQ: Opcode = op_0f(0xf4);
const VPMADDUBSW: Opcode = op_0f38(0x04);
const VPMADDWD: Opcode = op_0f(0xf5);
const VPSADBW: Opcode = op_0f(0xf6);
const VPMOVSXDQ: Opcode = op_0f38(0x25);
const VROUNDPD: Opcode = op_0f3a(0x09);
const VFMADD231: Opcode = op_0f38(0xb8);

/// By the size of a lane.
const VPADD: [Opcode; 4] = [op_0f(0xfc), op_0f(0xfd), op_0f(0xfe), op_0f(0xd4)];
const VPSUB: [Opcode; 4] = [op_0f(0xf8), op_0f(0xf9), op_0f(0xfa), op_0f(0xfb)];
const VPCMPEQ: [Opcode; 4] = [op_0f(0x74), op_0f(0x75), op_0f(0x76), op_0f38(0x29)];
const VPCMPGT: [Opcode; 4] = [op_0f(0x64), op_0f(0x65), op_0f(0x66), op_0f38(0x37)];
const VPMINS: [Opcode; 3] = [op_0f38(0x38), op_0f(0xea), op_0f38(0x39)];
const VPMAXS: [Opcode; 3] = [op_0f38(0x3c), op_0f(0xee), op_0f38(0x3d)];
const VPABS: [Opcode; 3] = [op_0f38(0x1c), op_0f38(0x1d), op_0f38(0x1e)];
const VPMULLW: Opcode = op_0f(0xd5);
const VPMULLD: Opcode = op_0f38(0x40);

/// These take the prefix 66 for doubles, and none for floats.
const VSQRT: u8 = 0x51;
const VADD: u8 = 0x58;
const VMUL: u8 = 0x59;
const VCVT_PRECISION: u8 = 0x5a;
const VSUB: u8 = 0x5c;
const VMIN: u8 = 0x5d;
const VDIV: u8 = 0x5e;
const VCMP: u8 = 0xc2;

/// The predicates of `VCMP`.
const EQUAL: u8 = 0;
const LESS: u8 = 1;
const LESS_OR_EQUAL: u8 = 2;
const ORDERED: u8 = 7;

fn packed(byte: u8, lane: BasicType) -> Opcode {
    Opcode { prefix: u8::from(lane == Double), ..op_0f(byte) }
}

impl Selector<'_> {
    pub fn compute(&mut self, op: Op, operands: &[usize]) -> Option<Register> {
        let values: Vec<Register> = operands.iter().map(|&step| self.value(step)).collect();
        let (from, bits) = (self.steps[operands[0]].lane, 8 * size_of(self.lane) as u8);
        let distance = match self.steps[operands[operands.len() - 1]].action {
            Action::Constant(distance) => Some(distance as u8 % bits),
            _ => None,
        };
        match (op, distance) {
            (Op::Reinterpret, _) => Some(values[0]),
            (Op::Convert(to), _) => self.convert(values[0], from, to),
            (Op::Select, _) if size_of(from) == size_of(self.lane) => Some(self.blend(values[0], values[1], values[2])),
            (Op::Binary(op), None) if op.is_shift() && self.lane == Short => {
                Some(self.shift_shorts(op, values[0], values[1]))
            }
            (Op::Binary(op), Some(distance)) if op.is_shift() => Some(self.shift(op, values[0], distance)),
            (Op::Binary(op), None) if op.is_shift() => self.shift_each(op, values[0], values[1]),
            (Op::Math(op @ (Math::RotateLeft | Math::RotateRight)), Some(distance)) => {
                let left = if op == Math::RotateLeft { distance } else { (bits - distance) % bits };
                let (high, low) = (self.shift(Shl, values[0], left), self.shift(Ushr, values[0], (bits - left) % bits));
                Some(self.binary(VPOR, high, low))
            }
            (Op::Math(op @ (Math::RotateLeft | Math::RotateRight)), None) => {
                let back = self.in_lanes(Int, |this| this.arithmetic(Op::Math(Math::Negate), &values[1..]))?;
                let [left, right] = if op == Math::RotateLeft { [values[1], back] } else { [back, values[1]] };
                let (high, low) = (self.shift_each(Shl, values[0], left)?, self.shift_each(Ushr, values[0], right)?);
                Some(self.binary(VPOR, high, low))
            }
            _ => self.arithmetic(op, &values),
        }
    }

    /// The operands and the result have the current type.
    pub fn arithmetic(&mut self, op: Op, operands: &[Register]) -> Option<Register> {
        if matches!(self.lane, Float | Double) { self.of_floats(op, operands) } else { self.of_integers(op, operands) }
    }

    fn by_size(&self, opcodes: &[Opcode]) -> Opcode {
        opcodes[size_of(self.lane).ilog2() as usize]
    }

    fn sign_bits(&mut self) -> Register {
        self.splat(self.lane, 1 << (8 * size_of(self.lane) - 1))
    }

    fn blend(&mut self, mask: Register, then: Register, otherwise: Register) -> Register {
        let (chosen, others) = (self.binary(VPAND, mask, then), self.binary(VPANDN, mask, otherwise));
        self.binary(VPOR, chosen, others)
    }

    /// `(value ^ mask) - mask`. That extends a sign from the mask's one bit, or negates where all its bits are set.
    fn flip_and_subtract(&mut self, value: Register, mask: Register) -> Register {
        let flipped = self.binary(VPXOR, value, mask);
        self.binary(self.by_size(&VPSUB), flipped, mask)
    }

    fn of_integers(&mut self, op: Op, operands: &[Register]) -> Option<Register> {
        let (left, right) = (operands[0], operands[operands.len() - 1]);
        let opcode = match (op, self.lane) {
            (Op::Binary(Add), _) => self.by_size(&VPADD),
            (Op::Binary(Sub), _) => self.by_size(&VPSUB),
            (Op::Binary(And), _) => VPAND,
            (Op::Binary(Or), _) => VPOR,
            (Op::Binary(Xor), _) => VPXOR,
            (Op::Binary(Mul), Short) => VPMULLW,
            (Op::Binary(Mul), Int) => VPMULLD,
            (Op::Math(Math::Min), Byte | Short | Int) => self.by_size(&VPMINS),
            (Op::Math(Math::Max), Byte | Short | Int) => self.by_size(&VPMAXS),
            (Op::Test(Relation::Equal), _) => self.by_size(&VPCMPEQ),
            _ => return self.composed(op, left, right),
        };
        Some(self.binary(opcode, left, right))
    }

    fn composed(&mut self, op: Op, left: Register, right: Register) -> Option<Register> {
        let greater = self.by_size(&VPCMPGT);
        Some(match (op, self.lane) {
            (Op::Test(Relation::Less), _) => self.binary(greater, right, left),
            (Op::Test(Relation::Below), _) => {
                let signs = self.sign_bits();
                let [left, right] = [left, right].map(|operand| self.binary(VPXOR, operand, signs));
                self.binary(greater, right, left)
            }
            (Op::Math(op @ (Math::Min | Math::Max)), _) => {
                let is_greater = self.binary(greater, left, right);
                if op == Math::Max { self.blend(is_greater, left, right) } else { self.blend(is_greater, right, left) }
            }
            (Op::Math(Math::Negate), _) => {
                let zero = self.splat(Long, 0);
                self.binary(self.by_size(&VPSUB), zero, left)
            }
            (Op::Math(Math::Abs), Long) => {
                let zero = self.splat(Long, 0);
                let is_negative = self.binary(greater, zero, left);
                self.flip_and_subtract(left, is_negative)
            }
            (Op::Math(Math::Abs), _) => self.unary(self.by_size(&VPABS), left),
            (Op::Binary(Mul), Long) => self.multiply_longs(left, right),
            (Op::Math(Math::BitCount), _) => self.count_bits(left),
            (Op::Math(Math::ReverseBytes), _) => {
                let last = size_of(self.lane) as usize - 1;
                let reversed = self.constant(Byte, |index| ((index % 16) ^ last) as i64);
                self.binary(VPSHUFB, left, reversed)
            }
            _ => return None,
        })
    }

    fn multiply_longs(&mut self, left: Register, right: Register) -> Register {
        let [left_high, right_high] = [left, right].map(|factor| self.shift(Ushr, factor, 32));
        let [low, first, second] =
            [(left, right), (left_high, right), (left, right_high)].map(|it| self.binary(VPMULUDQ, it.0, it.1));
        let middle = self.binary(self.by_size(&VPADD), first, second);
        let high = self.shift(Shl, middle, 32);
        self.binary(self.by_size(&VPADD), low, high)
    }

    /// Looks up the count of each half of a byte, and adds those of a lane.
    fn count_bits(&mut self, value: Register) -> Register {
        let (table, low_halves) = (self.constant(Byte, |index| (index % 16).count_ones().into()), self.splat(Byte, 15));
        let [low, high] = [value, self.shift(Ushr, value, 4)].map(|bits| {
            let halves = self.binary(VPAND, bits, low_halves);
            self.binary(VPSHUFB, table, halves)
        });
        let of_bytes = self.binary(VPADD[0], low, high);
        if self.lane == Long {
            let zero = self.splat(Long, 0);
            return self.binary(VPSADBW, of_bytes, zero);
        }
        let [byte_ones, short_ones] = [Byte, Short].map(|lane| self.splat(lane, 1));
        let of_shorts = self.binary(VPMADDUBSW, of_bytes, byte_ones);
        self.binary(VPMADDWD, of_shorts, short_ones)
    }

    /// The distance is less than a lane's bits.
    fn shift(&mut self, op: BinaryOp, value: Register, distance: u8) -> Register {
        if op == Shr && matches!(self.lane, Byte | Long) {
            let sign = self.splat(self.lane, 1 << (8 * size_of(self.lane) - 1 - u32::from(distance)));
            let unsigned = self.shift(Ushr, value, distance);
            return self.flip_and_subtract(unsigned, sign);
        }
        // Bytes are shifted as shorts, and then lose what has come from their neighbours.
        let opcode = self.by_size(&[0x71, 0x71, 0x72, 0x73].map(op_0f));
        let reg = Operand::Extension(match op {
            Ushr => 2,
            Shr => 4,
            _ => 6,
        });
        let (rm, immediate) = (Operand::Register(value), Some(distance));
        let shifted =
            self.emit(&[rm], |result, is_wide| Instruction { opcode, is_wide, reg, vvvv: Some(result), rm, immediate });
        if self.lane != Byte {
            return shifted;
        }
        let own_bits = self.splat(Byte, if op == Shl { 0xff << distance } else { 0xff >> distance });
        self.binary(VPAND, shifted, own_bits)
    }

    /// All lanes have the same distance. The instruction reads it from the low 64 bits, and takes it beyond 15 too.
    fn shift_shorts(&mut self, op: BinaryOp, value: Register, distances: Register) -> Register {
        let first_only = self.constant(Long, |_| 31);
        let distance = self.binary(VPAND, distances, first_only);
        let opcode = match op {
            Ushr => 0xd1,
            Shr => 0xe1,
            _ => 0xf1,
        };
        self.binary(op_0f(opcode), value, distance)
    }

    /// Each lane has its own distance, which is an int.
    fn shift_each(&mut self, op: BinaryOp, value: Register, distances: Register) -> Option<Register> {
        let (distances, mask) = match self.lane {
            Int => (distances, self.splat(Int, 31)),
            Long => (self.unary(VPMOVSXDQ, distances), self.splat(Long, 63)),
            _ => return None,
        };
        let distances = self.binary(VPAND, distances, mask);
        // vpsrlv, vpsrav and vpsllv.
        let [logical, arithmetic, left] = [0x45, 0x46, 0x47].map(|it| Opcode { w: self.lane == Long, ..op_0f38(it) });
        Some(match (op, self.lane) {
            (Shl, _) => self.binary(left, value, distances),
            (Ushr, _) => self.binary(logical, value, distances),
            (_, Int) => self.binary(arithmetic, value, distances),
            _ => {
                let [unsigned, sign] = [value, self.sign_bits()].map(|bits| self.binary(logical, bits, distances));
                self.flip_and_subtract(unsigned, sign)
            }
        })
    }

    fn compare_floats(&mut self, predicate: u8, left: Register, right: Register) -> Register {
        self.general(packed(VCMP, self.lane), Some(left), Operand::Register(right), Some(predicate))
    }

    /// The instruction gives its second operand for two zeros, or if one is NaN. Both orders together have the bits of a
    /// negative zero or of a NaN.
    fn least_float(&mut self, left: Register, right: Register) -> Register {
        let [first, second] = [(left, right), (right, left)].map(|it| self.binary(packed(VMIN, self.lane), it.0, it.1));
        self.binary(VPOR, first, second)
    }

    fn of_floats(&mut self, op: Op, operands: &[Register]) -> Option<Register> {
        let (lane, left, right) = (self.lane, operands[0], operands[operands.len() - 1]);
        // The mode's fourth bit suppresses the exception for an inexact result.
        let round = |this: &mut Self, mode: u8| this.general(VROUNDPD, None, Operand::Register(left), Some(mode | 8));
        Some(match op {
            Op::Binary(Add) => self.binary(packed(VADD, lane), left, right),
            Op::Binary(Sub) => self.binary(packed(VSUB, lane), left, right),
            Op::Binary(Mul) => self.binary(packed(VMUL, lane), left, right),
            Op::Binary(Div) => self.binary(packed(VDIV, lane), left, right),
            Op::Math(Math::Sqrt) => self.unary(packed(VSQRT, lane), left),
            Op::Math(Math::Min) => self.least_float(left, right),
            Op::Math(Math::Rint) if lane == Double => round(self, 0),
            Op::Math(Math::Floor) if lane == Double => round(self, 1),
            Op::Math(Math::Ceil) if lane == Double => round(self, 2),
            Op::Math(Math::Fma) if Extension::FusedMultiplyAdd.is_present() => {
                let sum = self.variable(operands[2], true);
                self.update(Opcode { w: lane == Double, ..VFMADD231 }, sum, left, operands[1]);
                sum
            }
            Op::Test(Relation::Equal) => self.compare_floats(EQUAL, left, right),
            Op::Test(Relation::Less) => self.compare_floats(LESS, left, right),
            Op::Test(Relation::LessOrEqual) => self.compare_floats(LESS_OR_EQUAL, left, right),
            Op::Math(op @ (Math::Negate | Math::Abs | Math::CopySign | Math::Max)) => self.by_signs(op, left, right),
            _ => return None,
        })
    }

    fn by_signs(&mut self, op: Math, left: Register, right: Register) -> Register {
        let signs = self.sign_bits();
        match op {
            Math::Negate => self.binary(VPXOR, left, signs),
            Math::Abs => self.binary(VPANDN, signs, left),
            Math::CopySign => self.blend(signs, right, left),
            _ => {
                let [left, right] = [left, right].map(|operand| self.binary(VPXOR, operand, signs));
                let least = self.least_float(left, right);
                self.binary(VPXOR, least, signs)
            }
        }
    }

    fn convert(&mut self, value: Register, from: BasicType, to: BasicType) -> Option<Register> {
        Some(match (from, to) {
            (Int, Byte | Short | Char) => {
                let distance = 32 - 8 * size_of(to) as u8;
                let at_top = self.shift(Shl, value, distance);
                self.shift(if to == Char { Ushr } else { Shr }, at_top, distance)
            }
            (Int, Long) => self.unary(VPMOVSXDQ, value),
            (Long, Int) => self.in_lanes(Long, |this| this.permute_ints(value, |index| 2 * index)),
            // vcvtdq2ps and vcvtdq2pd.
            (Int, Float) => self.unary(packed(0x5b, Float), value),
            (Int, Double) => self.unary(op_f3_0f(0xe6), value),
            (Float, Double) | (Double, Float) => {
                self.in_lanes(Double, |this| this.unary(packed(VCVT_PRECISION, from), value))
            }
            (Float | Double, Int) => self.in_lanes(from, |this| this.saturate_to_int(value)),
            _ => return None,
        })
    }

    /// The instructions give the least int for NaN and for all that is too large, where Java has zero and the greatest.
    fn saturate_to_int(&mut self, value: Register) -> Register {
        let is_number = self.compare_floats(ORDERED, value, value);
        let number = self.binary(VPAND, value, is_number);
        if self.lane == Double {
            let greatest = self.splat(Double, f64::from(i32::MAX).to_bits() as i64);
            let clamped = self.binary(packed(VMIN, Double), number, greatest);
            // vcvttpd2dq
            return self.unary(op_0f(0xe6), clamped);
        }
        let beyond = self.splat(Float, (-(i32::MIN as f32)).to_bits().into());
        let is_too_large = self.compare_floats(LESS_OR_EQUAL, beyond, number);
        // vcvttps2dq
        let truncated = self.unary(op_f3_0f(0x5b), number);
        self.binary(VPXOR, truncated, is_too_large)
    }
}
