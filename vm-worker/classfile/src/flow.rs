//! Finds the kind of every local variable and operand at every instruction, by dataflow.
//!
//! The collector takes the roots of interpreter frames from it, and on-stack replacement the types of its entry. It
//! reads no StackMapTable, since old and trusted classes may have none. A slot whose kind depends on the path is `None`:
//! valid code writes it before it reads it again, so a reference in it may go stale.

use std::collections::BTreeSet;

use crate::bytecode::{DecodeError, Effect, Instruction, Listing};
use crate::{Bci, Code, ConstantPool, Kind, MethodInfo};

/// Bounds the memory that one method's analysis takes: blocks times slots.
pub(crate) const MAX_STATE_SLOTS: usize = 1 << 26;

/// One entry for each slot. A long or a double has its kind in its first slot and `None` in its second.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// Always `max_locals` long.
    pub locals: Vec<Option<Kind>>,
    /// From the bottom up.
    pub stack: Vec<Option<Kind>>,
}

/// Keeps a frame for each block's entry, and replays the block's instructions from there.
#[derive(Clone, Debug)]
pub struct FrameKinds {
    block_starts: Box<[Bci]>,
    /// `None` for a block that cannot be reached.
    entries: Box<[Option<Frame>]>,
    effects: Box<[(Bci, Effect)]>,
}

impl FrameKinds {
    /// Fails for a method without code, with subroutines (inline them first), or with code that is not valid.
    pub fn analyze(method: &MethodInfo, pool: &ConstantPool) -> Result<FrameKinds, DecodeError> {
        let code = method.code.as_ref().ok_or(DecodeError { bci: 0, problem: "Method has no code" })?;
        let listing = Listing::new(code)?;
        let effects = listing.instructions.iter().map(|&(bci, instruction)| {
            let effect = match instruction {
                Instruction::Jsr(_) | Instruction::Ret(_) => Err("Subroutine was not inlined"),
                _ => Effect::of(&instruction, pool).ok_or("Illegal constant pool index"),
            };
            Ok((bci, effect.map_err(|problem| DecodeError { bci, problem })?))
        });
        let effects = effects.collect::<Result<_, _>>()?;
        let block_starts: Box<[Bci]> = listing.block_starts(code).into();
        if block_starts.len() * (usize::from(code.max_locals) + usize::from(code.max_stack)) > MAX_STATE_SLOTS {
            return Err(DecodeError { bci: 0, problem: "Method is too complex to analyse" });
        }
        let kinds = FrameKinds { entries: vec![None; block_starts.len()].into(), block_starts, effects };
        let mut analysis = Analysis { code, listing, kinds, pending: BTreeSet::new() };
        let entry = Frame::on_entry(method, code)?;
        analysis.flow_to(0, &entry.locals, &[])?;
        while let Some(block) = analysis.pending.pop_first() {
            analysis.run_block(block)?;
        }
        Ok(analysis.kinds)
    }

    /// The state before the instruction at `bci`. `None` if none starts there, or if it cannot be reached.
    pub fn at(&self, bci: Bci) -> Option<Frame> {
        let position = |bci| self.effects.binary_search_by_key(&bci, |&(start, _)| start).ok();
        let block = self.block_of(bci);
        let mut frame = self.entries[block].clone()?;
        for &(_, effect) in &self.effects[position(self.block_starts[block])?..position(bci)?] {
            frame.apply(effect).ok()?;
        }
        Some(frame)
    }

    fn block_of(&self, bci: Bci) -> usize {
        self.block_starts.partition_point(|&start| start <= bci) - 1
    }
}

struct Analysis<'a> {
    code: &'a Code,
    listing: Listing<'a>,
    kinds: FrameKinds,
    /// The blocks whose entry has changed since they were run.
    pending: BTreeSet<usize>,
}

impl Analysis<'_> {
    fn run_block(&mut self, block: usize) -> Result<(), DecodeError> {
        let Some(mut frame) = self.kinds.entries[block].clone() else { return Ok(()) };
        let next_block = self.kinds.block_starts.get(block + 1).copied();
        let mut locals_changed = true;
        for position in self.listing.position(self.kinds.block_starts[block]).. {
            let ((bci, instruction), (_, effect)) = (self.listing.instructions[position], self.kinds.effects[position]);
            for handler in &self.code.handlers {
                if handler.needs_locals(bci, locals_changed) {
                    self.flow_to(handler.handler, &frame.locals, &[Some(Kind::Reference)])?;
                }
            }
            locals_changed = matches!(effect, Effect::Store(..));
            frame.apply(effect).map_err(|problem| DecodeError { bci, problem })?;
            if frame.stack.len() > self.code.max_stack.into() {
                return Err(DecodeError { bci, problem: "Operand stack overflow" });
            }
            for target in instruction.targets() {
                self.flow_to(target, &frame.locals, &frame.stack)?;
            }
            if !instruction.falls_through() {
                break;
            }
            let next = self.listing.successor(position)?;
            if Some(next) == next_block {
                return self.flow_to(next, &frame.locals, &frame.stack);
            }
        }
        Ok(())
    }

    fn flow_to(&mut self, bci: Bci, locals: &[Option<Kind>], stack: &[Option<Kind>]) -> Result<(), DecodeError> {
        let block = self.kinds.block_of(bci);
        let changed = match &mut self.kinds.entries[block] {
            Some(entry) if entry.stack.len() != stack.len() => {
                return Err(DecodeError { bci, problem: "Inconsistent stack height" });
            }
            Some(entry) => forget_conflicts(&mut entry.locals, locals) | forget_conflicts(&mut entry.stack, stack),
            unreached => {
                *unreached = Some(Frame { locals: locals.to_vec(), stack: stack.to_vec() });
                true
            }
        };
        if changed {
            self.pending.insert(block);
        }
        Ok(())
    }
}

/// Returns whether anything was forgotten.
fn forget_conflicts(known: &mut [Option<Kind>], incoming: &[Option<Kind>]) -> bool {
    let conflicts = known.iter_mut().zip(incoming).filter(|(known, incoming)| known.is_some() && *known != *incoming);
    conflicts.map(|(known, _)| *known = None).count() > 0
}

impl Frame {
    fn on_entry(method: &MethodInfo, code: &Code) -> Result<Frame, DecodeError> {
        let receiver = (!method.flags.is_static()).then_some(Kind::Reference);
        let arguments = receiver.into_iter().chain(method.signature.parameters.iter().map(|it| it.kind()));
        let mut locals: Vec<_> = arguments.flat_map(slots_of).collect();
        if locals.len() > code.max_locals.into() {
            return Err(DecodeError { bci: 0, problem: "Arguments can't fit into locals" });
        }
        locals.resize(code.max_locals.into(), None);
        Ok(Frame { locals, stack: Vec::new() })
    }

    fn apply(&mut self, effect: Effect) -> Result<(), &'static str> {
        const UNDERFLOW: &str = "Operand stack underflow";
        match effect {
            Effect::Compute(popped, pushed) => {
                self.stack.truncate(self.stack.len().checked_sub(popped.into()).ok_or(UNDERFLOW)?);
                self.stack.extend(pushed.into_iter().flat_map(slots_of));
            }
            Effect::Load(kind, local) => {
                if self.locals.get(usize::from(local)) != Some(&Some(kind)) {
                    return Err("Bad local variable type");
                }
                self.stack.extend(slots_of(kind));
            }
            Effect::Store(kind, local) => {
                let base = self.stack.len().checked_sub(kind.slots()).ok_or(UNDERFLOW)?;
                if self.stack[base] != Some(kind) {
                    return Err("Bad type on operand stack");
                }
                let local = usize::from(local);
                let slots = self.locals.get_mut(local..local + kind.slots()).ok_or("Illegal local variable number")?;
                slots.copy_from_slice(&self.stack[base..]);
                self.stack.truncate(base);
                if let Some(before) = self.locals[..local].last_mut() {
                    before.take_if(|kind| kind.slots() == 2);
                }
            }
            Effect::Shuffle(op) => op.apply(&mut self.stack).ok_or(UNDERFLOW)?,
        }
        Ok(())
    }
}

fn slots_of(kind: Kind) -> impl Iterator<Item = Option<Kind>> {
    [Some(kind), None].into_iter().take(kind.slots())
}
