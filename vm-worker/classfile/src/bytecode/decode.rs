//! Decodes instructions. A decoded branch target lies inside the code, though not always at an instruction's start.

use super::op::*;
use super::{BinaryOp, Comparands, Condition, Instruction, InvokeKind, Literal, StackOp, Switch};
use crate::reader::{Reader, Truncated};
use crate::{BasicType, Bci, Code, Kind};

/// What is wrong with a method's code, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem} at bytecode index {bci}")]
pub struct DecodeError {
    pub bci: Bci,
    pub problem: &'static str,
}

/// A method's instructions in order. It ends after an error.
#[derive(Clone, Debug)]
pub struct Instructions<'a> {
    code: &'a [u8],
    next: Bci,
}

impl Code {
    pub fn instructions(&self) -> Instructions<'_> {
        Instructions { code: &self.bytes, next: 0 }
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Result<(Bci, Instruction<'a>), DecodeError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let bci = self.next;
        self.code.get(usize::from(bci))?;
        let decoded = decode(self.code, bci);
        match decoded {
            Ok((_, next)) => self.next = next,
            Err(_) => self.code = &[],
        }
        Some(decoded.map(|(instruction, _)| (bci, instruction)))
    }
}

/// The instruction at `bci`, and where the next one starts.
pub fn decode(code: &[u8], bci: Bci) -> Result<(Instruction<'_>, Bci), DecodeError> {
    let code = &code[..code.len().min(Bci::MAX.into())];
    let reader = Reader::new(code.get(bci.into()..).unwrap_or_default());
    let mut decoder = Decoder { reader, bci, code_length: code.len() };
    let instruction = decoder.instruction().map_err(|Problem(problem)| DecodeError { bci, problem })?;
    Ok((instruction, (code.len() - decoder.reader.rest().len()) as Bci))
}

struct Problem(&'static str);

impl From<Truncated> for Problem {
    fn from(_: Truncated) -> Self {
        Problem("Bad instruction")
    }
}

// Families of opcodes are numbered in these orders.
const KINDS: [Kind; 5] = [Kind::Int, Kind::Long, Kind::Float, Kind::Double, Kind::Reference];
const ELEMENTS: [BasicType; 8] = {
    use BasicType::*;
    [Int, Long, Float, Double, Reference, Byte, Char, Short]
};
const NEWARRAY_TYPES: [BasicType; 8] = {
    use BasicType::*;
    [Boolean, Char, Float, Double, Byte, Short, Int, Long]
};
const CONVERSION_RESULTS: [BasicType; 15] = {
    use BasicType::*;
    [Long, Float, Double, Int, Float, Double, Int, Long, Double, Int, Long, Float, Byte, Char, Short]
};
const STACK_OPS: [StackOp; 9] = {
    use StackOp::*;
    [Pop, Pop2, Dup, DupX1, DupX2, Dup2, Dup2X1, Dup2X2, Swap]
};
const ARITHMETIC: [BinaryOp; 5] = [BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul, BinaryOp::Div, BinaryOp::Rem];
const BITWISE: [BinaryOp; 6] =
    [BinaryOp::Shl, BinaryOp::Shr, BinaryOp::Ushr, BinaryOp::And, BinaryOp::Or, BinaryOp::Xor];
const CONDITIONS: [Condition; 6] =
    [Condition::Eq, Condition::Ne, Condition::Lt, Condition::Ge, Condition::Gt, Condition::Le];

struct Decoder<'a> {
    reader: Reader<'a>,
    bci: Bci,
    code_length: usize,
}

impl<'a> Decoder<'a> {
    #[inline]
    fn instruction(&mut self) -> Result<Instruction<'a>, Problem> {
        use Instruction::*;
        let reader = &mut self.reader;
        let opcode = reader.u8()?;
        let after = |first: u8| usize::from(opcode - first);
        Ok(match opcode {
            NOP => Nop,
            ACONST_NULL => Push(Literal::Null),
            ICONST_M1..=ICONST_5 => Push(Literal::Int(after(ICONST_M1) as i32 - 1)),
            LCONST_0 | LCONST_1 => Push(Literal::Long(after(LCONST_0) as i64)),
            FCONST_0..=FCONST_2 => Push(Literal::Float(after(FCONST_0) as f32)),
            DCONST_0 | DCONST_1 => Push(Literal::Double(after(DCONST_0) as f64)),
            BIPUSH => Push(Literal::Int((reader.u8()? as i8).into())),
            SIPUSH => Push(Literal::Int((reader.u16()? as i16).into())),
            LDC => LoadConstant(reader.u8()?.into()),
            LDC_W | LDC2_W => LoadConstant(reader.u16()?),
            ILOAD..=ALOAD => Load(KINDS[after(ILOAD)], reader.u8()?.into()),
            ILOAD_0..=ALOAD_3 => Load(KINDS[after(ILOAD_0) / 4], after(ILOAD_0) as u16 % 4),
            IALOAD..=SALOAD => ArrayLoad(ELEMENTS[after(IALOAD)]),
            ISTORE..=ASTORE => Store(KINDS[after(ISTORE)], reader.u8()?.into()),
            ISTORE_0..=ASTORE_3 => Store(KINDS[after(ISTORE_0) / 4], after(ISTORE_0) as u16 % 4),
            IASTORE..=SASTORE => ArrayStore(ELEMENTS[after(IASTORE)]),
            POP..=SWAP => Stack(STACK_OPS[after(POP)]),
            IADD..=DREM => Binary(ARITHMETIC[after(IADD) / 4], KINDS[after(IADD) % 4]),
            INEG..=DNEG => Negate(KINDS[after(INEG)]),
            ISHL..=LXOR => Binary(BITWISE[after(ISHL) / 2], KINDS[after(ISHL) % 2]),
            IINC => Increment { local: reader.u8()?.into(), delta: (reader.u8()? as i8).into() },
            I2L..=I2S => Convert { from: KINDS[after(I2L) / 3 % 4], to: CONVERSION_RESULTS[after(I2L)] },
            LCMP => Compare { kind: Kind::Long, unordered: 0 },
            FCMPL | FCMPG => Compare { kind: Kind::Float, unordered: [-1, 1][after(FCMPL)] },
            DCMPL | DCMPG => Compare { kind: Kind::Double, unordered: [-1, 1][after(DCMPL)] },
            IFEQ..=IFLE => self.branch(CONDITIONS[after(IFEQ)], Comparands::IntAndZero)?,
            IF_ICMPEQ..=IF_ICMPLE => self.branch(CONDITIONS[after(IF_ICMPEQ)], Comparands::Ints)?,
            IF_ACMPEQ | IF_ACMPNE => self.branch(CONDITIONS[after(IF_ACMPEQ)], Comparands::References)?,
            IFNULL | IFNONNULL => self.branch(CONDITIONS[after(IFNULL)], Comparands::ReferenceAndNull)?,
            GOTO => Goto(self.near_target()?),
            GOTO_W => Goto(self.far_target()?),
            JSR => Jsr(self.near_target()?),
            JSR_W => Jsr(self.far_target()?),
            RET => Ret(reader.u8()?.into()),
            TABLESWITCH | LOOKUPSWITCH => Switch(self.switch(opcode == TABLESWITCH)?),
            IRETURN..=ARETURN => Return(Some(KINDS[after(IRETURN)])),
            RETURN => Return(None),
            GETSTATIC => GetStatic(reader.u16()?),
            PUTSTATIC => PutStatic(reader.u16()?),
            GETFIELD => GetField(reader.u16()?),
            PUTFIELD => PutField(reader.u16()?),
            INVOKEVIRTUAL => Invoke(InvokeKind::Virtual, reader.u16()?),
            INVOKESPECIAL => Invoke(InvokeKind::Special, reader.u16()?),
            INVOKESTATIC => Invoke(InvokeKind::Static, reader.u16()?),
            INVOKEINTERFACE => Invoke(InvokeKind::Interface, (reader.u32()? >> 16) as u16),
            INVOKEDYNAMIC => Invoke(InvokeKind::Dynamic, (reader.u32()? >> 16) as u16),
            NEW => New(reader.u16()?),
            NEWARRAY => {
                let position = usize::from(reader.u8()?.wrapping_sub(4));
                NewArray(*NEWARRAY_TYPES.get(position).ok_or(Problem("Illegal newarray instruction"))?)
            }
            ANEWARRAY => NewReferenceArray(reader.u16()?),
            MULTIANEWARRAY => NewMultiArray { class: reader.u16()?, dimensions: reader.u8()? },
            ARRAYLENGTH => ArrayLength,
            ATHROW => Throw,
            CHECKCAST => CheckCast(reader.u16()?),
            INSTANCEOF => InstanceOf(reader.u16()?),
            MONITORENTER => MonitorEnter,
            MONITOREXIT => MonitorExit,
            WIDE => self.wide()?,
            _ => return Err(Problem("Bad instruction")),
        })
    }

    fn wide(&mut self) -> Result<Instruction<'a>, Problem> {
        let (opcode, local) = (self.reader.u8()?, self.reader.u16()?);
        Ok(match opcode {
            ILOAD..=ALOAD => Instruction::Load(KINDS[usize::from(opcode - ILOAD)], local),
            ISTORE..=ASTORE => Instruction::Store(KINDS[usize::from(opcode - ISTORE)], local),
            IINC => Instruction::Increment { local, delta: self.reader.u16()? as i16 },
            RET => Instruction::Ret(local),
            _ => return Err(Problem("Bad wide instruction")),
        })
    }

    fn branch(&mut self, condition: Condition, comparands: Comparands) -> Result<Instruction<'a>, Problem> {
        Ok(Instruction::If { condition, comparands, target: self.near_target()? })
    }

    fn switch(&mut self, is_table: bool) -> Result<Switch<'a>, Problem> {
        self.reader.take(3 - usize::from(self.bci) % 4)?;
        let default = self.far_target()?;
        let (low, word_count) = if is_table {
            let (low, high) = (self.reader.i32()?, self.reader.i32()?);
            if low > high {
                return Err(Problem("low must be less than or equal to high in tableswitch"));
            }
            (Some(low), high.abs_diff(low) as usize + 1)
        } else {
            (None, self.reader.u32()? as usize * 2)
        };
        let (words, _) = self.reader.take(word_count * 4)?.as_chunks();
        let switch = Switch { default, low, bci: self.bci, words };
        switch.offsets().try_for_each(|(_, offset)| self.target(offset).map(drop))?;
        Ok(switch)
    }

    fn near_target(&mut self) -> Result<Bci, Problem> {
        let offset = self.reader.u16()? as i16;
        self.target(offset.into())
    }

    fn far_target(&mut self) -> Result<Bci, Problem> {
        let offset = self.reader.i32()?;
        self.target(offset)
    }

    fn target(&self, offset: i32) -> Result<Bci, Problem> {
        let target = usize::from(self.bci).checked_add_signed(offset as isize);
        let target = target.filter(|&target| target < self.code_length);
        target.map(|target| target as Bci).ok_or(Problem("Illegal target of jump or branch"))
    }
}
