//! Verification by type inference (JVMS 4.10.2), for classes without stack maps. Subroutines are inlined first.

use std::collections::BTreeSet;

use super::frame::Frame;
use super::{Hierarchy, Type, Verdict, Verifier, require};
use crate::bytecode::{Instruction, Listing};
use crate::flow::MAX_STATE_SLOTS;
use crate::{Bci, Code, Handler, subroutines};

struct Blocks {
    starts: Vec<Bci>,
    /// `None` for a block that has not been reached.
    entries: Vec<Option<Frame>>,
    /// The blocks whose entry has changed since they were run.
    pending: BTreeSet<usize>,
    /// The total size of the entries.
    slots: usize,
}

impl<H: Hierarchy> Verifier<'_, '_, H> {
    pub(super) fn infer_types(&mut self, listing: Listing) -> Verdict<(), H> {
        // Operands and handlers of unreachable code are checked too, so this comes before inlining drops them.
        for (bci, instruction) in &listing.instructions {
            self.bci = *bci;
            self.check_operands(instruction)?;
        }
        let caught = self.caught_types(&self.code.handlers)?;
        let Some(code) = subroutines::inline(self.code)? else {
            return self.infer(self.code, &listing, &caught);
        };
        let caught = self.caught_types(&code.handlers)?;
        self.infer(&code, &Listing::new(&code)?, &caught)
    }

    fn infer(&mut self, code: &Code, listing: &Listing, caught: &[Type]) -> Verdict<(), H> {
        let starts = listing.block_starts(code);
        let mut blocks = Blocks { entries: vec![None; starts.len()], starts, pending: BTreeSet::new(), slots: 0 };
        let handlers: Vec<_> = code.handlers.iter().copied().zip(caught.iter().copied()).collect();
        self.flow_to(&mut blocks, 0, None)?;
        while let Some(block) = blocks.pending.pop_first() {
            self.frame = blocks.entries[block].clone().unwrap_or_default();
            self.run_block(&mut blocks, block, listing, &handlers)?;
        }
        Ok(())
    }

    fn run_block(
        &mut self,
        blocks: &mut Blocks,
        block: usize,
        listing: &Listing,
        handlers: &[(Handler, Type)],
    ) -> Verdict<(), H> {
        let mut locals_changed = true;
        for position in listing.position(blocks.starts[block]).. {
            let (bci, instruction) = &listing.instructions[position];
            self.bci = *bci;
            self.flow_to_handlers(blocks, handlers, locals_changed)?;
            self.step(instruction, listing)?;
            locals_changed = matches!(instruction, Instruction::Store(..));
            if self.constructs(instruction) {
                self.flow_to_handlers(blocks, handlers, true)?;
            }
            instruction.targets().try_for_each(|target| self.flow_to(blocks, target, None))?;
            if !instruction.falls_through() {
                break;
            }
            let next = listing.successor(position)?;
            if blocks.starts.get(block + 1) == Some(&next) {
                return self.flow_to(blocks, next, None);
            }
        }
        Ok(())
    }

    fn flow_to_handlers(&mut self, blocks: &mut Blocks, handlers: &[(Handler, Type)], changed: bool) -> Verdict<(), H> {
        let bci = self.bci;
        let mut affected = handlers.iter().filter(|(handler, _)| handler.needs_locals(bci, changed));
        affected.try_for_each(|&(handler, caught)| self.flow_to(blocks, handler.handler, Some(caught)))
    }

    /// On the edge to a handler the stack holds only what was `caught`.
    fn flow_to(&mut self, blocks: &mut Blocks, target: Bci, caught: Option<Type>) -> Verdict<(), H> {
        let block = blocks.starts.partition_point(|&start| start < target);
        let frame = &self.frame;
        let stack = if caught.is_some() { caught.as_slice() } else { &frame.stack };
        let Some(entry) = &mut blocks.entries[block] else {
            blocks.entries[block] = Some(Frame { locals: frame.locals.clone(), stack: stack.to_vec(), ..*frame });
            blocks.pending.insert(block);
            blocks.slots += frame.locals.len() + stack.len();
            return require(blocks.slots <= MAX_STATE_SLOTS, "Method is too complex to verify");
        };
        require(entry.stack.len() == stack.len(), "Inconsistent stack height")?;
        let mut changed = frame.this_uninitialized && !entry.this_uninitialized;
        entry.this_uninitialized |= frame.this_uninitialized;
        for (known, &incoming) in entry.stack.iter_mut().zip(stack) {
            let merged = self.types.merge(*known, incoming)?;
            require(merged != Type::Top || *known == incoming, "Mismatched stack types")?;
            changed |= std::mem::replace(known, merged) != merged;
        }
        for (index, known) in entry.locals.iter_mut().enumerate() {
            let merged = self.types.merge(*known, frame.local(index))?;
            changed |= std::mem::replace(known, merged) != merged;
        }
        if changed {
            blocks.pending.insert(block);
        }
        Ok(())
    }
}
