//! Removes `jsr` and `ret` (JVMS 4.10.2.5), so that nothing downstream has to know them.
//!
//! An instruction is copied once for each set of return addresses that can be live at it. In each copy a `ret` has one
//! possible target and becomes a `goto`; a `jsr` becomes a `goto` that pushes null. Code that leaves a subroutine by a
//! branch or an exception has no live address, and so is shared again. Unreachable code is dropped.

mod addresses;
mod emit;

use std::collections::BTreeMap;

use crate::bytecode::{DecodeError, Instruction, Listing, op};
use crate::{Bci, Code};
use addresses::{Context, Tracker};

const TOO_LARGE: DecodeError = DecodeError { bci: 0, problem: "Method is too large with its subroutines inlined" };

/// One copy of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Instance {
    context: Context,
    bci: Bci,
}

/// Where control goes from an instance, exceptions aside.
struct Exits {
    /// For a conditional branch or a switch, in the order of `Instruction::targets`.
    targets: Vec<Instance>,
    /// Where it goes otherwise.
    next: Option<Instance>,
}

/// `None` if the code has no subroutines. The result has no stack map, so verify the class first.
///
/// A return address is lost, and its `ret` is an error, if it lies on the operand stack during an instruction that
/// names a constant or a member. Compilers store the address at once.
pub fn inline(code: &Code) -> Result<Option<Code>, DecodeError> {
    if !code.bytes.iter().any(|byte| matches!(*byte, op::JSR | op::JSR_W | op::RET)) {
        return Ok(None);
    }
    let listing = Listing::new(code)?;
    if !listing.instructions.iter().any(|(_, it)| matches!(it, Instruction::Jsr(_) | Instruction::Ret(_))) {
        return Ok(None);
    }
    let mut tracker = Tracker::new(code, &listing);
    let mut instances = BTreeMap::new();
    let mut pending = vec![Instance { context: Context::EMPTY, bci: 0 }];
    while let Some(instance) = pending.pop() {
        if instances.contains_key(&instance) {
            continue;
        }
        let exits = tracker.exits(instance)?;
        pending.extend(exits.targets.iter().chain(&exits.next));
        let handlers = code.handlers.iter().filter(|handler| handler.covers(instance.bci));
        pending.extend(handlers.map(|handler| tracker.catcher(instance, handler)));
        pending.dedup();
        instances.insert(instance, exits);
        if instances.len() > Bci::MAX.into() {
            return Err(TOO_LARGE);
        }
    }
    emit::emit(code, &listing, &instances, &mut tracker).map(Some)
}
