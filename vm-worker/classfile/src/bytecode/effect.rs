//! What an instruction does to the slots of its frame, whatever their values.

use super::{Instruction, StackOp};
use crate::{BasicType, ConstantPool, Kind, descriptor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Pops that many slots, then pushes a value.
    Compute(u16, Option<Kind>),
    Load(Kind, u16),
    Store(Kind, u16),
    Shuffle(StackOp),
}

impl Effect {
    /// `None` if the effect depends on a constant that the pool does not have.
    pub fn of(instruction: &Instruction, pool: &ConstantPool) -> Option<Effect> {
        use Instruction::*;
        use Kind::{Int, Reference};
        let field = |index| Some(descriptor::basic_type(pool.name_and_type_of(index)?.1)?.kind());
        let (popped, pushed) = match *instruction {
            Load(kind, local) => return Some(Effect::Load(kind, local)),
            Store(kind, local) => return Some(Effect::Store(kind, local)),
            Stack(op) => return Some(Effect::Shuffle(op)),
            Nop | Increment { .. } | Goto(_) | Ret(_) | Return(None) => (0, None),
            Push(literal) => (0, Some(literal.kind())),
            LoadConstant(index) => (0, Some(pool.loadable_kind(index)?)),
            ArrayLoad(element) => (2, Some(element.kind())),
            ArrayStore(element) => (2 + element.kind().slots(), None),
            Binary(op, kind) if op.is_shift() => (kind.slots() + 1, Some(kind)),
            Binary(_, kind) => (2 * kind.slots(), Some(kind)),
            Negate(kind) => (kind.slots(), Some(kind)),
            Convert { from, to } => (from.slots(), Some(to.kind())),
            Compare { kind, .. } => (2 * kind.slots(), Some(Int)),
            If { comparands, .. } => (comparands.operands().1, None),
            Switch(_) | Throw | MonitorEnter | MonitorExit => (1, None),
            Return(Some(kind)) => (kind.slots(), None),
            GetStatic(index) => (0, Some(field(index)?)),
            PutStatic(index) => (field(index)?.slots(), None),
            GetField(index) => (1, Some(field(index)?)),
            PutField(index) => (1 + field(index)?.slots(), None),
            Invoke(kind, index) => {
                let (parameters, result) = descriptor::split(pool.name_and_type_of(index)?.1)?;
                let slots: usize = parameters.filter_map(descriptor::basic_type).map(|it| it.kind().slots()).sum();
                (slots + usize::from(kind.has_receiver()), descriptor::basic_type(result).map(BasicType::kind))
            }
            New(_) | Jsr(_) => (0, Some(Reference)),
            NewArray(_) | NewReferenceArray(_) | CheckCast(_) => (1, Some(Reference)),
            NewMultiArray { dimensions, .. } => (dimensions.into(), Some(Reference)),
            ArrayLength | InstanceOf(_) => (1, Some(Int)),
        };
        Some(Effect::Compute(popped.try_into().ok()?, pushed))
    }
}

impl StackOp {
    /// Applies the operation to a stack with one element a slot. `None`, and no change, if the stack is too short.
    pub fn apply<T: Copy>(self, stack: &mut Vec<T>) -> Option<()> {
        let (popped, pushed) = self.shuffle();
        let base = stack.len().checked_sub(popped)?;
        for slot in pushed {
            stack.push(stack[base + slot]);
        }
        stack.drain(base..base + popped);
        Some(())
    }
}
