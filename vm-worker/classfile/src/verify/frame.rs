//! The types of a frame's slots, and the checked ways to read and write them.

use super::{Fault, Hierarchy, Type, Verdict, Verifier, rejected_because, require};
use crate::bytecode::StackOp;
use crate::{Kind, descriptor};

pub(super) const BAD_OPERAND: &str = "Bad type on operand stack";

#[derive(Clone, Debug, Default)]
pub(super) struct Frame {
    /// Those beyond its end are `Top`.
    pub locals: Vec<Type>,
    pub stack: Vec<Type>,
    /// Whether a constructor may not yet have called another on `this`.
    pub this_uninitialized: bool,
}

impl Frame {
    pub fn local(&self, index: usize) -> Type {
        self.locals.get(index).copied().unwrap_or(Type::Top)
    }

    pub fn store(&mut self, index: usize, value: Type) {
        let end = index + 1 + usize::from(value.is_wide());
        if self.locals.len() < end {
            self.locals.resize(end, Type::Top);
        }
        self.locals[end - 1] = Type::Top;
        self.locals[index] = value;
        if let Some(before) = self.locals[..index].last_mut().filter(|before| before.is_wide()) {
            *before = Type::Top;
        }
    }

    pub fn initialize(&mut self, uninitialized: Type, initialized: Type) {
        for slot in self.locals.iter_mut().chain(&mut self.stack).filter(|slot| **slot == uninitialized) {
            *slot = initialized;
        }
    }
}

impl<H: Hierarchy> Verifier<'_, '_, H> {
    pub(super) fn enter_method(&mut self) -> Verdict<(), H> {
        let Frame { locals, stack, this_uninitialized } = &mut self.frame;
        locals.clear();
        stack.clear();
        *this_uninitialized = self.method.name == "<init>" && self.class.super_name.is_some();
        if !self.method.flags.is_static() {
            locals.push(if *this_uninitialized { Type::UninitializedThis } else { self.types.this });
        }
        for parameter in descriptor::parameters(&self.method.descriptor) {
            locals.extend(self.types.of_descriptor(parameter).slots());
        }
        require(locals.len() <= self.code.max_locals.into(), "Arguments can't fit into locals")
    }

    #[inline]
    pub(super) fn push(&mut self, value: Type) -> Verdict<(), H> {
        self.frame.stack.push(value);
        if value.is_wide() {
            self.frame.stack.push(Type::Top);
        }
        self.check_height()
    }

    fn check_height(&self) -> Verdict<(), H> {
        if self.frame.stack.len() <= self.code.max_stack.into() {
            return Ok(());
        }
        Err(rejected_because(self.worded("Operand stack overflow", "Stack size too large"), "Exceeded max stack size."))
    }

    #[cold]
    fn underflow(&self) -> Box<Fault<H::Error>> {
        let problem = self.worded("Operand stack underflow", "Unable to pop operand off an empty stack");
        rejected_because(problem, "Attempt to pop empty stack.")
    }

    /// Returns the value's own type.
    #[inline]
    pub(super) fn pop(&mut self, expected: Type) -> Verdict<Type, H> {
        // A wide type is always followed by its second half, so the top slot needs no look.
        if expected.is_wide() {
            self.frame.stack.pop();
        }
        let found = self.pop_slot()?;
        if expected != Type::Top && self.types.is_assignable(found, expected)? {
            return Ok(found);
        }
        Err(self.mismatch(BAD_OPERAND, found, expected))
    }

    pub(super) fn pop_slot(&mut self) -> Verdict<Type, H> {
        self.frame.stack.pop().ok_or_else(|| self.underflow())
    }

    /// Unlike `pop`, it takes an uninitialized object for a reference.
    pub(super) fn pop_kind(&mut self, kind: Kind) -> Verdict<Type, H> {
        if self.frame.stack.last().is_some_and(|top| top.is_uninitialized()) && kind == Kind::Reference {
            return self.pop_slot();
        }
        self.pop(Type::of(kind))
    }

    /// Pops null, or an array that passes the test.
    pub(super) fn pop_array(&mut self, is_right: impl Fn(Type) -> bool) -> Verdict<Type, H> {
        let array = self.pop_slot()?;
        if array == Type::Null || is_right(array) {
            return Ok(array);
        }
        let problem = if array.is_reference() { self.in_instruction(BAD_OPERAND) } else { BAD_OPERAND.into() };
        Err(rejected_because(problem, format!("Invalid type: {}", self.types.describe(array))))
    }

    pub(super) fn read_local(&self, kind: Kind, index: u16) -> Verdict<Type, H> {
        let found = self.frame.local(index.into());
        if found == Type::of(kind) || (kind == Kind::Reference && found.is_reference()) {
            return Ok(found);
        }
        Err(self.mismatch("Bad local variable type", found, Type::of(kind)))
    }

    pub(super) fn shuffle(&mut self, op: StackOp) -> Verdict<(), H> {
        let (popped, pushed) = op.shuffle();
        let start = self.frame.stack.len().checked_sub(popped).ok_or_else(|| self.underflow())?;
        let stack = &mut self.frame.stack;
        let taken = &stack[start..];
        // The slots move as one or two groups, and no group may begin in the middle of a value.
        let upper_group = pushed.first().copied().unwrap_or(0);
        let is_second_half = |slot: usize| slot != 0 && slot != upper_group && taken[slot - 1].is_wide();
        require((0..popped).all(|slot| taken[slot] != Type::Top || is_second_half(slot)), BAD_OPERAND)?;
        op.apply(stack);
        self.check_height()
    }

    #[cold]
    pub(super) fn mismatch(&self, problem: &str, found: Type, expected: Type) -> Box<Fault<H::Error>> {
        let [found, expected] = [found, expected].map(|it| self.types.describe(it));
        rejected_because(problem, format!("Type {found} is not assignable to {expected}"))
    }
}
