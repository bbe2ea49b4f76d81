//! Follows return addresses through the operand stack and the local variables.

use std::collections::HashMap;

use super::{Exits, Instance};
use crate::bytecode::{DecodeError, Effect, Instruction, Listing};
use crate::{Bci, Code, ConstantPool, Handler, Kind};

/// How deep an address may lie on the stack. It stops a subroutine that calls itself without storing its address.
const MAX_DEPTH: usize = 256;

/// Names one [`Addresses`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Context(usize);

impl Context {
    pub const EMPTY: Context = Context(0);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ReturnAddress {
    /// The position of the `jsr` in the listing.
    call: usize,
    /// The addresses that the caller will need again, though the subroutine does not.
    caller: Context,
}

/// Where a frame holds return addresses.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Addresses {
    /// Sorted by local variable.
    locals: Vec<(u16, ReturnAddress)>,
    /// The top of the operand stack, from the deepest address up.
    stack: Vec<Option<ReturnAddress>>,
}

pub(super) struct Tracker<'a> {
    listing: &'a Listing<'a>,
    liveness: Liveness,
    contexts: Vec<Addresses>,
    known: HashMap<Addresses, Context>,
}

impl<'a> Tracker<'a> {
    pub fn new(code: &Code, listing: &'a Listing<'a>) -> Self {
        let known = HashMap::from([(Addresses::default(), Context::EMPTY)]);
        Tracker { listing, liveness: Liveness::new(code, listing), contexts: vec![Addresses::default()], known }
    }

    pub fn exits(&mut self, Instance { context, bci }: Instance) -> Result<Exits, DecodeError> {
        let position = self.listing.position(bci);
        let (_, instruction) = self.listing.instructions[position];
        let mut addresses = self.contexts[context.0].clone();
        let mut targets = Vec::new();
        let next = match instruction {
            Instruction::Jsr(target) => {
                let after = self.listing.successor(position).unwrap_or(target);
                let caller = self.enter(after, Addresses { stack: Vec::new(), ..addresses.clone() }).context;
                addresses.stack.push(Some(ReturnAddress { call: position, caller }));
                Some(target)
            }
            Instruction::Ret(local) => {
                let problem = "Register does not contain return address";
                let address = addresses.local(local).ok_or(DecodeError { bci, problem })?;
                addresses.locals = self.contexts[address.caller.0].locals.clone();
                Some(self.listing.successor(address.call)?)
            }
            Instruction::Goto(target) => Some(target),
            _ => {
                let effect = Effect::of(&instruction, &ConstantPool::default());
                addresses.apply(effect).map_err(|problem| DecodeError { bci, problem })?;
                targets.extend(instruction.targets().map(|target| self.enter(target, addresses.clone())));
                instruction.falls_through().then(|| self.listing.successor(position)).transpose()?
            }
        };
        if addresses.stack.len() > MAX_DEPTH {
            return Err(DecodeError { bci, problem: "Return address lies too deep in the operand stack" });
        }
        Ok(Exits { targets, next: next.map(|next| self.enter(next, addresses)) })
    }

    /// The copy of a handler that catches what `thrower` throws.
    pub fn catcher(&mut self, thrower: Instance, handler: &Handler) -> Instance {
        let locals = self.contexts[thrower.context.0].locals.clone();
        self.enter(handler.handler, Addresses { locals, stack: Vec::new() })
    }

    fn enter(&mut self, bci: Bci, mut addresses: Addresses) -> Instance {
        let live = self.liveness.before[self.listing.position(bci)];
        addresses.locals.retain(|&(local, _)| self.liveness.bit(local).is_some_and(|bit| live & bit == bit));
        addresses.stack.drain(..addresses.stack.iter().take_while(|slot| slot.is_none()).count());
        let context = *self.known.entry(addresses).or_insert_with_key(|addresses| {
            self.contexts.push(addresses.clone());
            Context(self.contexts.len() - 1)
        });
        Instance { context, bci }
    }
}

impl Addresses {
    fn local(&self, wanted: u16) -> Option<ReturnAddress> {
        self.locals.iter().find(|&&(local, _)| local == wanted).map(|&(_, address)| address)
    }

    fn apply(&mut self, effect: Option<Effect>) -> Result<(), &'static str> {
        const MISUSE: &str = "Return address is used as a value";
        let (popped, pushed) = match effect {
            None => {
                self.stack.clear();
                return Ok(());
            }
            Some(Effect::Shuffle(op)) => {
                // The slots under the deepest address are not recorded.
                self.stack.splice(..0, [None; 4]);
                return op.apply(&mut self.stack).ok_or(MISUSE);
            }
            Some(Effect::Store(kind, first)) => {
                let overwritten = first..=first.saturating_add(kind.slots() as u16 - 1);
                self.locals.retain(|(local, _)| !overwritten.contains(local));
                if let Some(slot) = self.stack.last_mut()
                    && kind == Kind::Reference
                {
                    self.locals.extend(slot.take().map(|address| (first, address)));
                    self.locals.sort_by_key(|&(local, _)| local);
                }
                (kind.slots(), None)
            }
            Some(Effect::Load(_, local)) if self.local(local).is_some() => return Err(MISUSE),
            Some(Effect::Load(kind, _)) => (0, Some(kind)),
            Some(Effect::Compute(popped, pushed)) => (popped.into(), pushed),
        };
        if self.stack.drain(self.stack.len().saturating_sub(popped)..).any(|slot| slot.is_some()) {
            return Err(MISUSE);
        }
        self.stack.extend(std::iter::repeat_n(None, pushed.map_or(0, Kind::slots)));
        Ok(())
    }
}

/// Which of the local variables that `ret` reads may still be read, before each instruction.
struct Liveness {
    /// Sorted. The first 128 have a bit each; any others count as always live.
    locals: Vec<u16>,
    before: Vec<u128>,
}

impl Liveness {
    fn new(code: &Code, listing: &Listing) -> Liveness {
        let read = |&(_, instruction)| if let Instruction::Ret(local) = instruction { Some(local) } else { None };
        let mut locals: Vec<u16> = listing.instructions.iter().filter_map(read).collect();
        locals.sort_unstable();
        locals.dedup();
        let mut liveness = Liveness { locals, before: vec![0; listing.instructions.len()] };
        while liveness.sweep(code, listing) {}
        liveness
    }

    /// `None` for a variable that no `ret` reads.
    fn bit(&self, local: u16) -> Option<u128> {
        Some(1u128.unbounded_shl(self.locals.binary_search(&local).ok()? as u32))
    }

    /// Returns whether anything changed.
    fn sweep(&mut self, code: &Code, listing: &Listing) -> bool {
        let mut changed = false;
        for (position, &(bci, instruction)) in listing.instructions.iter().enumerate().rev() {
            let add = |live, bci| live | self.before[listing.position(bci)];
            let goes_on = instruction.falls_through() || matches!(instruction, Instruction::Jsr(_));
            let next = if goes_on { listing.successor(position).ok() } else { None };
            let after = instruction.targets().chain(next).fold(0, add);
            let live = match instruction {
                Instruction::Ret(local) => self.bit(local).unwrap_or(0),
                Instruction::Store(_, local) => after & !self.bit(local).unwrap_or(0),
                _ => after,
            };
            let live = code.handlers.iter().filter(|it| it.covers(bci)).map(|it| it.handler).fold(live, add);
            changed |= std::mem::replace(&mut self.before[position], live) != live;
        }
        changed
    }
}
