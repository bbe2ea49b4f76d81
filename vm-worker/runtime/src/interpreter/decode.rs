//! Translates bytecode into words. What names a constant is left to `quicken`.

use vm_classfile::bytecode::{Comparands, DecodeError, Instruction, Literal, Switch};
use vm_classfile::{BasicType, Bci, Code, Constant, Kind};

use crate::library::{class, error};
use crate::metadata::body::Body;
use crate::metadata::word::{Op, Word};
use crate::{Class, JavaResult, Method, Thread, debug};

struct Decoder<'a> {
    method: &'a Method,
    bcis: &'a [Bci],
    /// Follows the words.
    data: Vec<Word>,
}

/// The words with their data, and the bytecode index of each.
pub(crate) fn decode(method: &Method, code: &Code) -> Result<(Vec<Word>, Vec<Bci>), DecodeError> {
    let instructions: Vec<(Bci, Instruction)> = code.instructions().collect::<Result<_, _>>()?;
    let bcis: Vec<Bci> = instructions.iter().map(|&(bci, _)| bci).collect();
    let mut decoder = Decoder { method, bcis: &bcis, data: Vec::new() };
    let translate = |(index, &(bci, instruction)): (usize, &(Bci, Instruction))| {
        decoder.word(index, instruction).ok_or(DecodeError { bci, problem: "Illegal target of jump or branch" })
    };
    let mut words: Vec<Word> = instructions.iter().enumerate().map(translate).collect::<Result<_, _>>()?;
    if !crate::debug::is_enabled() {
        fuse(&mut words, &instructions);
    }
    words.append(&mut decoder.data);
    Ok((words, bcis))
}

impl Decoder<'_> {
    fn word(&mut self, index: usize, instruction: Instruction) -> Option<Word> {
        use Op::*;
        let sized = |kind: Kind, narrow: Op, wide: Op| if kind.slots() == 1 { narrow } else { wide };
        Some(match instruction {
            Instruction::Push(literal) => self.literal(index, literal),
            Instruction::LoadConstant(constant) => match self.method.pool().get(constant) {
                Some(&Constant::Integer(value)) => self.literal(index, Literal::Int(value)),
                Some(&Constant::Float(value)) => self.literal(index, Literal::Float(value)),
                Some(&Constant::Long(value)) => self.literal(index, Literal::Long(value)),
                Some(&Constant::Double(value)) => self.literal(index, Literal::Double(value)),
                _ => Word::of(Link),
            },
            Instruction::Load(kind, local) => Word::new(sized(kind, Load, LoadWide), local, 0),
            Instruction::Store(kind, local) => Word::new(sized(kind, Store, StoreWide), local, 0),
            Instruction::Increment { local, delta } => Word::new(Increment, local, i32::from(delta) as u32),
            Instruction::Compare { kind, unordered } => {
                Word::new([LCompare, LCompare, FCompare, DCompare][kind as usize], 0, i32::from(unordered) as u32)
            }
            Instruction::If { condition, comparands, target } => {
                let ops: &[Op] = match comparands {
                    Comparands::IntAndZero => &[IfEq, IfNe, IfLt, IfGe, IfGt, IfLe],
                    Comparands::Ints => &[IfIntsEq, IfIntsNe, IfIntsLt, IfIntsGe, IfIntsGt, IfIntsLe],
                    Comparands::ReferenceAndNull => &[IfNull, IfNonNull],
                    Comparands::References => &[IfSame, IfNotSame],
                };
                Word::new(ops[condition as usize], 0, self.distance(index, target)? as u32)
            }
            Instruction::Goto(target) => Word::new(Goto, 0, self.distance(index, target)? as u32),
            Instruction::Switch(switch) => self.switch(index, switch)?,
            Instruction::MonitorEnter | Instruction::MonitorExit if self.method.may_misuse_locks() => Word::of(Rare),
            Instruction::Return(_) => Word::of(self.return_op()),
            Instruction::NewArray(element) => Word::new(NewArray, 0, Class::primitive_array(element).address()),
            other => Word::of(plain_op(other)),
        })
    }

    fn distance(&self, index: usize, target: Bci) -> Option<i32> {
        Some(self.bcis.binary_search(&target).ok()? as i32 - index as i32)
    }

    fn distance_to_data(&self, index: usize) -> u32 {
        (self.bcis.len() + self.data.len() - index) as u32
    }

    fn literal(&mut self, index: usize, literal: Literal) -> Word {
        let wide = match literal {
            Literal::Null => return Word::of(Op::Push),
            Literal::Int(value) => return Word::new(Op::Push, 0, value as u32),
            Literal::Float(value) => return Word::new(Op::Push, 0, value.to_bits()),
            Literal::Long(value) => value as u64,
            Literal::Double(value) => value.to_bits(),
        };
        let word = Word::new(Op::PushWide, 0, self.distance_to_data(index));
        self.data.push(Word::data(wide));
        word
    }

    fn switch(&mut self, index: usize, switch: Switch) -> Option<Word> {
        self.data.push(Word::case(switch.low.unwrap_or(0), self.distance(index, switch.default)?));
        let op = if switch.low.is_some() { Op::TableSwitch } else { Op::LookupSwitch };
        let word = Word::new(op, switch.cases().len() as u16, self.distance_to_data(index));
        for (key, target) in switch.cases() {
            self.data.push(Word::case(key, self.distance(index, target)?));
        }
        Some(word)
    }

    fn return_op(&self) -> Op {
        let method = self.method;
        match method.info.signature.result {
            _ if method.takes_lock() || method.may_misuse_locks() => Op::Rare,
            None if method.is_constructor() && class::OBJECT.is(&method.holder) => Op::Rare,
            None => Op::ReturnVoid,
            Some(BasicType::Long | BasicType::Double) => Op::ReturnWide,
            Some(BasicType::Int | BasicType::Float | BasicType::Reference) => Op::Return,
            Some(_) => Op::ReturnNarrow,
        }
    }
}

/// The tables are in the order of the class file crate's enums.
fn plain_op(instruction: Instruction) -> Op {
    use Op::*;
    match instruction {
        Instruction::Nop => Nop,
        Instruction::Stack(op) => [Pop, Pop2, Dup, DupX1, DupX2, Dup2, Dup2X1, Dup2X2, Swap][op as usize],
        Instruction::Binary(op, kind) => {
            let ops: [&[Op]; 4] = [
                &[IAdd, ISub, IMul, IDiv, IRem, IShl, IShr, IUshr, IAnd, IOr, IXor],
                &[LAdd, LSub, LMul, LDiv, LRem, LShl, LShr, LUshr, LAnd, LOr, LXor],
                &[FAdd, FSub, FMul, FDiv, FRem],
                &[DAdd, DSub, DMul, DDiv, DRem],
            ];
            ops[kind as usize][op as usize]
        }
        Instruction::Negate(kind) => [INeg, LNeg, FNeg, DNeg][kind as usize],
        Instruction::Convert { to: BasicType::Byte, .. } => I2B,
        Instruction::Convert { to: BasicType::Char, .. } => I2C,
        Instruction::Convert { to: BasicType::Short, .. } => I2S,
        Instruction::Convert { from, to } => {
            let ops = [[Nop, I2L, I2F, I2D], [L2I, Nop, L2F, L2D], [F2I, F2L, Nop, F2D], [D2I, D2L, D2F, Nop]];
            ops[from as usize][to.kind() as usize]
        }
        Instruction::ArrayLoad(element) => {
            [ByteAt, ByteAt, CharAt, ShortAt, IntAt, LongAt, IntAt, LongAt, ReferenceAt][element as usize]
        }
        Instruction::ArrayStore(element) => {
            let ops = [SetByteAt, SetByteAt, SetShortAt, SetShortAt, SetIntAt, SetLongAt, SetIntAt, SetLongAt];
            ops.get(element as usize).copied().unwrap_or(SetReferenceAt)
        }
        Instruction::ArrayLength => ArrayLength,
        Instruction::MonitorEnter => MonitorEnter,
        Instruction::MonitorExit => MonitorExit,
        Instruction::Throw | Instruction::NewMultiArray { .. } | Instruction::Jsr(_) | Instruction::Ret(_) => Rare,
        _ => Link,
    }
}

fn fuse(words: &mut [Word], instructions: &[(Bci, Instruction)]) {
    for index in 1..words.len() {
        let (first, second) = (words[index - 1], words[index]);
        // A load is of more use fused with the `getfield` behind it, once that is linked.
        let precedes_get = matches!(instructions.get(index + 1), Some((_, Instruction::GetField(_))));
        if first.is(Op::Load) && second.is(Op::Load) && !precedes_get {
            words[index - 1] = Word::new(Op::LoadLoad, first.a() as u16, second.a() as u32);
        } else if first.is(Op::Push) && second.is(Op::IAdd) {
            words[index - 1] = Word::new(Op::PushIAdd, 0, first.b());
        } else if first.is(Op::Push) && second.is(Op::ISub) {
            words[index - 1] = Word::new(Op::PushIAdd, 0, first.b().wrapping_neg());
        } else if first.is(Op::Increment) && second.is(Op::Goto) {
            words[index - 1] = Word::new(Op::IncrementGoto, first.a() as u16, first.b());
        }
    }
}

impl Body {
    /// The method has code. There is no safepoint, unless it throws.
    pub(crate) fn of<'a>(thread: &Thread, method: &'a Method) -> JavaResult<&'a Body> {
        if let Some(body) = method.body.get() {
            return Ok(body);
        }
        let code = method.code().expect("the method has code");
        let (words, bcis) =
            decode(method, code).map_err(|cause| thread.throw(&error::VERIFY, format!("{cause} in '{method}'")))?;
        Ok(method.body.get_or_init(|| Body::new(method, words, bcis, debug::is_enabled())))
    }
}
