//! Proves that a method's locking is structured (JVMS 2.11.10), so that running it need not keep track.
//!
//! A value is named after the instruction that made it, and from its `monitorenter` on after that one. The proof fails
//! for some code that is in order, such as code that fetches the object again to unlock it, but never for javac's.

use std::collections::{BTreeMap, BTreeSet};

use crate::bytecode::op::{MONITORENTER, MONITOREXIT};
use crate::bytecode::{BinaryOp, Effect, Instruction, Listing, StackOp};
use crate::flow::MAX_STATE_SLOTS;
use crate::{Bci, Code, ConstantPool, Kind};

/// Whether on every path each lock is released, innermost first, and no other.
pub fn is_structured(code: &Code, pool: &ConstantPool) -> bool {
    !has_monitors(code) || prove(code, pool).is_some()
}

/// The slots with the objects that `monitorenter` has locked before the instruction at `bci`, oldest first. The
/// operands' slots follow the locals'. `None` if the locking is not structured, or no path gets there.
///
/// An object that the frame no longer has is left out: it can never be unlocked.
pub fn held_at(code: &Code, pool: &ConstantPool, bci: Bci) -> Option<Vec<u16>> {
    if !has_monitors(code) {
        return Some(Vec::new());
    }
    let mut analysis = prove(code, pool)?;
    let start = *analysis.block_starts.iter().rfind(|&&start| start <= bci)?;
    let State { locals, stack, held } = analysis.run_block(start, Some(bci))?;
    let slot_of = |lock: &Slot| locals.iter().chain(&stack).position(|slot| slot == lock);
    Some(held.iter().filter_map(slot_of).map(|slot| slot as u16).collect())
}

pub fn has_monitors(code: &Code) -> bool {
    let is_monitor = |instruction| matches!(instruction, Ok((_, Instruction::MonitorEnter | Instruction::MonitorExit)));
    // Looking at the bytes is quicker, and settles it for most methods.
    code.bytes.iter().any(|&byte| byte == MONITORENTER || byte == MONITOREXIT) && code.instructions().any(is_monitor)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot {
    Unknown,
    Made(Bci),
    Locked(Bci),
}

#[derive(Clone)]
struct State {
    locals: Vec<Slot>,
    stack: Vec<Slot>,
    /// Outermost first.
    held: Vec<Slot>,
}

struct Analysis<'a> {
    code: &'a Code,
    pool: &'a ConstantPool,
    listing: Listing<'a>,
    block_starts: Vec<Bci>,
    entries: BTreeMap<Bci, State>,
    pending: BTreeSet<Bci>,
}

fn prove<'a>(code: &'a Code, pool: &'a ConstantPool) -> Option<Analysis<'a>> {
    let listing = Listing::new(code).ok()?;
    let block_starts = listing.block_starts(code);
    if block_starts.len() * (usize::from(code.max_locals) + usize::from(code.max_stack)) > MAX_STATE_SLOTS {
        return None;
    }
    let mut analysis =
        Analysis { code, pool, listing, block_starts, entries: BTreeMap::new(), pending: BTreeSet::new() };
    analysis.flow_to(0, &vec![Slot::Unknown; code.max_locals.into()], &[], &[])?;
    while let Some(start) = analysis.pending.pop_first() {
        analysis.run_block(start, None)?;
    }
    Some(analysis)
}

impl Analysis<'_> {
    /// Gives the state before `stop`, or else at the block's end.
    fn run_block(&mut self, start: Bci, stop: Option<Bci>) -> Option<State> {
        let mut state = self.entries.get(&start)?.clone();
        for position in self.listing.position(start).. {
            let (bci, instruction) = self.listing.instructions[position];
            if stop == Some(bci) {
                break;
            }
            if can_throw(&instruction) {
                self.throw(bci, &state)?;
            }
            match instruction {
                Instruction::MonitorEnter => state.lock(bci, self.copy_before(position, start))?,
                Instruction::MonitorExit => state.unlock()?,
                Instruction::Return(_) if !state.held.is_empty() => return None,
                _ => state.apply(bci, Effect::of(&instruction, self.pool)?)?,
            }
            for target in instruction.targets() {
                self.flow_to(target, &state.locals, &state.stack, &state.held)?;
            }
            if !instruction.falls_through() {
                break;
            }
            let next = self.listing.successor(position).ok()?;
            if self.block_starts.binary_search(&next).is_ok() {
                self.flow_to(next, &state.locals, &state.stack, &state.held)?;
                break;
            }
        }
        Some(state)
    }

    /// The local that has just been given a copy of the operand, as in javac's `dup; astore; monitorenter`.
    fn copy_before(&self, position: usize, block_start: Bci) -> Option<u16> {
        match self.listing.instructions[..position] {
            [.., (bci, Instruction::Stack(StackOp::Dup)), (_, Instruction::Store(Kind::Reference, local))] => {
                (bci >= block_start).then_some(local)
            }
            _ => None,
        }
    }

    fn throw(&mut self, bci: Bci, state: &State) -> Option<()> {
        for handler in self.code.handlers.iter().filter(|handler| handler.covers(bci)) {
            self.flow_to(handler.handler, &state.locals, &[Slot::Unknown], &state.held)?;
            if handler.catch_type == 0 {
                return Some(());
            }
        }
        state.held.is_empty().then_some(())
    }

    fn flow_to(&mut self, bci: Bci, locals: &[Slot], stack: &[Slot], held: &[Slot]) -> Option<()> {
        let Some(entry) = self.entries.get_mut(&bci) else {
            self.entries.insert(bci, State { locals: locals.to_vec(), stack: stack.to_vec(), held: held.to_vec() });
            self.pending.insert(bci);
            return Some(());
        };
        for (known, incoming) in entry.locals.iter_mut().zip(locals).chain(entry.stack.iter_mut().zip(stack)) {
            if known != incoming && *known != Slot::Unknown {
                *known = Slot::Unknown;
                self.pending.insert(bci);
            }
        }
        (entry.held == held).then_some(())
    }
}

/// A `monitorexit` of the innermost lock cannot, and any other fails the proof.
fn can_throw(instruction: &Instruction) -> bool {
    use Instruction::*;
    match instruction {
        Binary(op, kind) => matches!(op, BinaryOp::Div | BinaryOp::Rem) && matches!(kind, Kind::Int | Kind::Long),
        Nop | Push(_) | Load(..) | Store(..) | Increment { .. } | Stack(_) | Negate(_) | Convert { .. } => false,
        Compare { .. } | If { .. } | Goto(_) | Switch(_) | Return(_) | MonitorExit => false,
        _ => true,
    }
}

impl State {
    /// A `copy` alone gets the lock's name, so it does not matter where the object came from, or what else holds it.
    fn lock(&mut self, bci: Bci, copy: Option<u16>) -> Option<()> {
        let lock = match (self.stack.pop()?, copy) {
            (_, Some(local)) => {
                *self.locals.get_mut(usize::from(local))? = Slot::Locked(bci);
                Slot::Locked(bci)
            }
            (Slot::Unknown, None) => return None,
            (again @ Slot::Locked(_), None) => again,
            (made, None) => {
                self.rename(made, Slot::Locked(bci));
                Slot::Locked(bci)
            }
        };
        self.held.push(lock);
        Some(())
    }

    fn unlock(&mut self) -> Option<()> {
        let lock = self.held.pop().filter(|&lock| Some(lock) == self.stack.pop())?;
        if !self.held.contains(&lock) {
            self.rename(lock, Slot::Unknown);
        }
        Some(())
    }

    fn rename(&mut self, old: Slot, new: Slot) {
        self.locals.iter_mut().chain(&mut self.stack).filter(|slot| **slot == old).for_each(|slot| *slot = new);
    }

    fn apply(&mut self, bci: Bci, effect: Effect) -> Option<()> {
        match effect {
            Effect::Compute(popped, pushed) => {
                self.stack.truncate(self.stack.len().checked_sub(popped.into())?);
                self.stack.extend(std::iter::repeat_n(Slot::Made(bci), pushed.map_or(0, Kind::slots)));
            }
            Effect::Load(kind, local) => {
                let local = self.locals.get_mut(usize::from(local))?;
                if *local == Slot::Unknown {
                    *local = Slot::Made(bci);
                }
                self.stack.extend(std::iter::repeat_n(*local, kind.slots()));
            }
            Effect::Store(kind, local) => {
                for offset in (0..kind.slots()).rev() {
                    *self.locals.get_mut(usize::from(local) + offset)? = self.stack.pop()?;
                }
            }
            Effect::Shuffle(op) => op.apply(&mut self.stack)?,
        }
        Some(())
    }
}
