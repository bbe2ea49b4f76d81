//! Verification by type checking (JVMS 4.10.1): one pass, in which every edge must fit the stack map at its target.

use super::stack_map::StackMap;
use super::{Hierarchy, Type, Verdict, Verifier, malformed, rejected, require};
use crate::Bci;
use crate::bytecode::{Instruction, Listing};

impl<H: Hierarchy> Verifier<'_, '_, H> {
    pub(super) fn check_types(&mut self, listing: &Listing) -> Verdict<(), H> {
        let caught = self.caught_types(&self.code.handlers)?;
        self.check_variable_scopes(listing)?;
        let map = self.read_stack_map(listing)?;
        let mut frames = map.frames.iter().peekable();
        let (mut falls_through, mut locals_changed) = (true, true);
        for (bci, instruction) in &listing.instructions {
            self.bci = *bci;
            if let Some(mapped) = frames.next_if(|mapped| mapped.bci == *bci) {
                if falls_through {
                    self.check_edge(&map, *bci, None)?;
                }
                map.slots[mapped.locals.clone()].clone_into(&mut self.frame.locals);
                map.slots[mapped.stack.clone()].clone_into(&mut self.frame.stack);
                self.frame.this_uninitialized = mapped.this_uninitialized;
                locals_changed = true;
            } else {
                require(falls_through, "Expecting a stack map frame")?;
            }
            self.check_operands(instruction)?;
            self.check_handlers(&map, &caught, locals_changed)?;
            self.step(instruction, listing)?;
            locals_changed = matches!(instruction, Instruction::Store(..));
            if !caught.is_empty() && self.constructs(instruction) {
                self.check_handlers(&map, &caught, true)?;
            }
            instruction.targets().try_for_each(|target| self.check_edge(&map, target, None))?;
            falls_through = instruction.falls_through();
        }
        require(!falls_through, "Control flow falls through code end")
    }

    fn check_handlers(&mut self, map: &StackMap, caught: &[Type], locals_changed: bool) -> Verdict<(), H> {
        for (handler, &caught) in self.code.handlers.iter().zip(caught) {
            if handler.needs_locals(self.bci, locals_changed) {
                self.check_edge(map, handler.handler, Some(caught))?;
            }
        }
        Ok(())
    }

    /// On the edge to a handler the stack holds only what was `caught`.
    fn check_edge(&mut self, map: &StackMap, target: Bci, caught: Option<Type>) -> Verdict<(), H> {
        let place = if caught.is_some() { "exception handler" } else { "branch target" };
        let Ok(found) = map.frames.binary_search_by_key(&target, |mapped| mapped.bci) else {
            return Err(rejected(format!("Expecting a stackmap frame at {place} {target}")));
        };
        let mapped = &map.frames[found];
        let problem = || match caught {
            Some(_) => format!("Stack map does not match the one at {place} {target}"),
            None => format!("Inconsistent stackmap frames at {place} {target}"),
        };
        let stack = if caught.is_some() { caught.as_slice() } else { &self.frame.stack };
        if stack.len() != mapped.stack.len() || (self.frame.this_uninitialized && !mapped.this_uninitialized) {
            return Err(rejected(problem()));
        }
        let locals = (0..).map(|index| self.frame.local(index)).zip(&map.slots[mapped.locals.clone()]);
        for (found, &expected) in locals.chain(stack.iter().copied().zip(&map.slots[mapped.stack.clone()])) {
            if !self.types.is_assignable(found, expected)? {
                return Err(self.mismatch(&problem(), found, expected));
            }
        }
        Ok(())
    }

    fn check_variable_scopes(&self, listing: &Listing) -> Verdict<(), H> {
        let is_boundary = |bci: Bci| listing.at(bci).is_some() || usize::from(bci) == self.code.bytes.len();
        for variable in &self.code.local_variables {
            if !is_boundary(variable.start) || !variable.start.checked_add(variable.length).is_some_and(is_boundary) {
                let (start, length) = (variable.start, variable.length);
                return Err(malformed(format!("Illegal local variable table start_pc {start} or length {length}")));
            }
        }
        Ok(())
    }
}
