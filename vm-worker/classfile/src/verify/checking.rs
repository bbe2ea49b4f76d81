//! Verification by type checking (JVMS 4.10.1): one pass, in which every edge must fit the stack map at its target.

use super::stack_map::StackMap;
use super::{Hierarchy, Type, Verdict, Verifier, malformed, rejected_because, require};
use crate::Bci;
use crate::bytecode::{Instruction, Listing};

const MISSING_FRAME: &str = "Expected stackmap frame at this location.";

#[derive(Clone, Copy)]
enum Edge {
    FallThrough,
    Branch,
    /// The stack holds only what was caught.
    Exception(Type),
}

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
                    self.check_edge(&map, *bci, Edge::FallThrough)?;
                }
                map.slots[mapped.locals.clone()].clone_into(&mut self.frame.locals);
                map.slots[mapped.stack.clone()].clone_into(&mut self.frame.stack);
                self.frame.this_uninitialized = mapped.this_uninitialized;
                locals_changed = true;
            } else if !falls_through {
                return Err(rejected_because("Expecting a stack map frame", MISSING_FRAME));
            }
            self.check_operands(instruction)?;
            self.check_handlers(&map, &caught, locals_changed)?;
            self.step(instruction, listing)?;
            locals_changed = matches!(instruction, Instruction::Store(..));
            if !caught.is_empty() && self.constructs(instruction) {
                self.check_handlers(&map, &caught, true)?;
            }
            instruction.targets().try_for_each(|target| self.check_edge(&map, target, Edge::Branch))?;
            falls_through = instruction.falls_through();
        }
        self.bci = self.code.bytes.len() as Bci;
        require(!falls_through, "Control flow falls through code end")
    }

    fn check_handlers(&mut self, map: &StackMap, caught: &[Type], locals_changed: bool) -> Verdict<(), H> {
        for (handler, &caught) in self.code.handlers.iter().zip(caught) {
            if handler.needs_locals(self.bci, locals_changed) {
                self.check_edge(map, handler.handler, Edge::Exception(caught))?;
            }
        }
        Ok(())
    }

    fn check_edge(&mut self, map: &StackMap, target: Bci, edge: Edge) -> Verdict<(), H> {
        let Ok(found) = map.frames.binary_search_by_key(&target, |mapped| mapped.bci) else {
            let problem = format!("Expecting a stackmap frame at branch target {target}");
            return Err(rejected_because(problem, MISSING_FRAME));
        };
        let mapped = &map.frames[found];
        let problem = || match edge {
            Edge::FallThrough => "Instruction type does not match stack map".into(),
            Edge::Branch => format!("Inconsistent stackmap frames at branch target {target}"),
            Edge::Exception(_) => format!("Stack map does not match the one at exception handler {target}"),
        };
        let stack = if let Edge::Exception(caught) = &edge { std::slice::from_ref(caught) } else { &self.frame.stack };
        if stack.len() != mapped.stack.len() {
            return Err(rejected_because(problem(), "Current frame's stack size doesn't match stackmap."));
        }
        if self.frame.this_uninitialized && !mapped.this_uninitialized {
            return Err(rejected_because(problem(), "Current frame's flags are not assignable to stack map frame's."));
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
