//! The interpreter's instruction set. There is one word for each bytecode instruction.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

/// "Wide" means two slots. A branch's `b` is the distance to its target in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
#[rustfmt::skip]
pub(crate) enum Op {
    Nop,
    /// Ends `run`: the caller is not interpreted.
    Leave,
    /// Resolves what the instruction names, and rewrites it.
    Link,
    /// Needs the instruction decoded again each time.
    Rare,
    /// Stands for every instruction under a debugger.
    Observe,

    /// `b` is the value; for a wide one, the distance to it. `PushRoot`'s is a root slot.
    Push, PushWide, PushRoot,
    /// `a` is the local.
    Load, LoadWide, Store, StoreWide, Increment,
    Pop, Pop2, Dup, DupX1, DupX2, Dup2, Dup2X1, Dup2X2, Swap,

    IAdd, ISub, IMul, IDiv, IRem, IShl, IShr, IUshr, IAnd, IOr, IXor, INeg,
    LAdd, LSub, LMul, LDiv, LRem, LShl, LShr, LUshr, LAnd, LOr, LXor, LNeg,
    FAdd, FSub, FMul, FDiv, FRem, FNeg,
    DAdd, DSub, DMul, DDiv, DRem, DNeg,
    I2L, I2F, I2D, I2B, I2C, I2S, L2I, L2F, L2D, F2I, F2L, F2D, D2I, D2L, D2F,
    /// `b` is the result for NaN.
    LCompare, FCompare, DCompare,

    IfEq, IfNe, IfLt, IfGe, IfGt, IfLe,
    IfIntsEq, IfIntsNe, IfIntsLt, IfIntsGe, IfIntsGt, IfIntsLe,
    IfNull, IfNonNull, IfSame, IfNotSame, Goto,
    /// `b` is the distance to `a` cases, each a key and a distance, with the default before them.
    TableSwitch, LookupSwitch,

    /// `ReturnNarrow` cuts the result down to the method's type.
    ReturnVoid, Return, ReturnWide, ReturnNarrow,

    ByteAt, CharAt, ShortAt, IntAt, LongAt, ReferenceAt,
    SetByteAt, SetShortAt, SetIntAt, SetLongAt, SetReferenceAt, ArrayLength,

    /// `b` is the offset.
    GetByte, GetChar, GetShort, GetInt, GetLong, GetReference,
    PutBoolean, PutByte, PutShort, PutInt, PutLong, PutReference,
    /// `b` is the mirror's root slot, and `a` the offset.
    GetStaticInt, GetStaticLong, GetStaticReference,
    /// `b` is the field, which may be static or volatile.
    GetAny, PutAny,

    /// `a` is the number of argument slots, and `b` the method; for `InvokeVirtual`, its dispatch offset.
    InvokeStatic, InvokeDirect, InvokeVirtual, InvokeInterface,
    /// `b` is a `Call`.
    InvokeLinked,
    /// A call of `Object.<init>`, which is `b`.
    InitObject,

    /// `b` is the class.
    New, NewArray, CheckCast, InstanceOf,
    MonitorEnter, MonitorExit,

    /// Each of these does the next word's work too, and skips it. That word stays in place for branches to it.
    LoadLoad, LoadGetInt, LoadGetReference, PushIAdd, IncrementGoto,
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Word(u64);

/// Where a word is kept. Threads may race to rewrite it, always to words that mean the same.
#[repr(transparent)]
pub(crate) struct Cell(AtomicU64);

impl Word {
    pub(crate) const fn new(op: Op, a: u16, b: u32) -> Word {
        Word(op as u64 | (a as u64) << 16 | (b as u64) << 32)
    }

    pub(crate) const fn of(op: Op) -> Word {
        Word::new(op, 0, 0)
    }

    /// A constant or a switch's case, which is never executed.
    pub(crate) const fn data(bits: u64) -> Word {
        Word(bits)
    }

    pub(crate) const fn case(key: i32, distance: i32) -> Word {
        Word(key as u32 as u64 | (distance as u64) << 32)
    }

    /// # Safety
    /// The word is not data.
    #[inline(always)]
    pub(crate) unsafe fn op(self) -> Op {
        // SAFETY: `new` put an `Op` there.
        unsafe { std::mem::transmute(self.0 as u16) }
    }

    pub(crate) fn is(self, op: Op) -> bool {
        self.0 as u16 == op as u16
    }

    #[inline(always)]
    pub(crate) fn a(self) -> usize {
        usize::from((self.0 >> 16) as u16)
    }

    #[inline(always)]
    pub(crate) fn b(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    pub(crate) fn distance(self) -> isize {
        (self.0 as i64 >> 32) as isize
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> u64 {
        self.0
    }
}

impl Cell {
    pub(crate) const fn new(word: Word) -> Cell {
        Cell(AtomicU64::new(word.0))
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> Word {
        Word(self.0.load(Acquire))
    }

    pub(crate) fn set(&self, word: Word) {
        self.0.store(word.0, Release);
    }
}
