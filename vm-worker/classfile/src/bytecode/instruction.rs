//! The decoded form of an instruction (JVMS 6.5).

use crate::{BasicType, Bci, Kind};

/// A bare `u16` is a local variable in `Load`, `Store` and `Ret`, and a constant pool index elsewhere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction<'a> {
    Nop,
    Push(Literal),
    /// `ldc`, `ldc_w` and `ldc2_w`.
    LoadConstant(u16),
    Load(Kind, u16),
    Store(Kind, u16),
    Increment {
        local: u16,
        delta: i16,
    },
    /// `Byte` stands for arrays of booleans too.
    ArrayLoad(BasicType),
    /// `Byte` stands for arrays of booleans too.
    ArrayStore(BasicType),
    Stack(StackOp),
    /// A shift's right operand is an int whatever the kind.
    Binary(BinaryOp, Kind),
    Negate(Kind),
    Convert {
        from: Kind,
        to: BasicType,
    },
    /// Pushes −1, 0 or 1; `unordered` if an operand is NaN (0 for longs).
    Compare {
        kind: Kind,
        unordered: i8,
    },
    If {
        condition: Condition,
        comparands: Comparands,
        target: Bci,
    },
    Goto(Bci),
    Jsr(Bci),
    Ret(u16),
    Switch(Switch<'a>),
    Return(Option<Kind>),
    GetStatic(u16),
    PutStatic(u16),
    GetField(u16),
    PutField(u16),
    Invoke(InvokeKind, u16),
    New(u16),
    /// `newarray`: the element type is primitive.
    NewArray(BasicType),
    /// `anewarray`: the constant is the element's class.
    NewReferenceArray(u16),
    /// The constant is the array's class.
    NewMultiArray {
        class: u16,
        dimensions: u8,
    },
    ArrayLength,
    Throw,
    CheckCast(u16),
    InstanceOf(u16),
    MonitorEnter,
    MonitorExit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Null,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StackOp {
    Pop,
    Pop2,
    Dup,
    DupX1,
    DupX2,
    Dup2,
    Dup2X1,
    Dup2X2,
    Swap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Ushr,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

/// What a conditional branch pops and compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparands {
    IntAndZero,
    Ints,
    ReferenceAndNull,
    References,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InvokeKind {
    Virtual,
    Special,
    Static,
    Interface,
    Dynamic,
}

/// A `tableswitch` or a `lookupswitch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switch<'a> {
    pub default: Bci,
    /// The lowest key of a `tableswitch`, whose keys are consecutive.
    pub low: Option<i32>,
    pub(super) bci: Bci,
    /// Offsets for a `tableswitch`; else keys and offsets in turn.
    pub(super) words: &'a [[u8; 4]],
}

impl<'a> Switch<'a> {
    /// Each key with its target, in the file's order, which is ascending in verified code.
    pub fn cases(self) -> impl ExactSizeIterator<Item = (i32, Bci)> + Clone + use<'a> {
        self.offsets().map(move |(key, offset)| (key, self.bci.wrapping_add(offset as u16)))
    }

    pub(super) fn offsets(self) -> impl ExactSizeIterator<Item = (i32, i32)> + Clone + use<'a> {
        let stride = if self.low.is_some() { 1 } else { 2 };
        self.words.chunks_exact(stride).enumerate().map(move |(position, case)| {
            let key = self.low.map_or(i32::from_be_bytes(case[0]), |low| low.wrapping_add(position as i32));
            (key, i32::from_be_bytes(case[stride - 1]))
        })
    }
}

impl<'a> Instruction<'a> {
    /// Whether control can pass straight to the next instruction. After `jsr` it gets there only by `ret`.
    pub fn falls_through(&self) -> bool {
        use Instruction::*;
        !matches!(self, Goto(_) | Jsr(_) | Ret(_) | Switch(_) | Return(_) | Throw)
    }

    /// Where it may branch to, a switch's default first. A target may repeat.
    pub fn targets(&self) -> impl Iterator<Item = Bci> + use<'a> {
        let (first, switch) = match *self {
            Instruction::If { target, .. } | Instruction::Goto(target) | Instruction::Jsr(target) => {
                (Some(target), None)
            }
            Instruction::Switch(switch) => (Some(switch.default), Some(switch)),
            _ => (None, None),
        };
        first.into_iter().chain(switch.into_iter().flat_map(Switch::cases).map(|(_, target)| target))
    }
}

impl Literal {
    pub const fn kind(self) -> Kind {
        match self {
            Literal::Null => Kind::Reference,
            Literal::Int(_) => Kind::Int,
            Literal::Long(_) => Kind::Long,
            Literal::Float(_) => Kind::Float,
            Literal::Double(_) => Kind::Double,
        }
    }
}

impl StackOp {
    /// How many slots it pops, and which of them it then pushes, numbered from the deepest.
    pub const fn shuffle(self) -> (usize, &'static [usize]) {
        match self {
            StackOp::Pop => (1, &[]),
            StackOp::Pop2 => (2, &[]),
            StackOp::Dup => (1, &[0, 0]),
            StackOp::DupX1 => (2, &[1, 0, 1]),
            StackOp::DupX2 => (3, &[2, 0, 1, 2]),
            StackOp::Dup2 => (2, &[0, 1, 0, 1]),
            StackOp::Dup2X1 => (3, &[1, 2, 0, 1, 2]),
            StackOp::Dup2X2 => (4, &[2, 3, 0, 1, 2, 3]),
            StackOp::Swap => (2, &[1, 0]),
        }
    }
}

impl BinaryOp {
    pub const fn is_shift(self) -> bool {
        matches!(self, BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr)
    }
}

impl Comparands {
    /// The kind of the operands, and how many are popped.
    pub const fn operands(self) -> (Kind, usize) {
        match self {
            Comparands::IntAndZero => (Kind::Int, 1),
            Comparands::Ints => (Kind::Int, 2),
            Comparands::ReferenceAndNull => (Kind::Reference, 1),
            Comparands::References => (Kind::Reference, 2),
        }
    }
}

impl InvokeKind {
    pub const fn has_receiver(self) -> bool {
        !matches!(self, InvokeKind::Static | InvokeKind::Dynamic)
    }
}
