//! Lays the copies of the instructions out as new code, and carries the method's tables over to it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Exits, Instance, TOO_LARGE, Tracker};
use crate::bytecode::{DecodeError, Instruction, Listing, Switch, op};
use crate::{Bci, Code, Handler, LineNumber, LocalVariable};

pub(super) fn emit(
    code: &Code,
    listing: &Listing,
    instances: &BTreeMap<Instance, Exits>,
    tracker: &mut Tracker,
) -> Result<Code, DecodeError> {
    let assemble = |far| Assembler { far, ..Assembler::default() }.assemble(code, listing, instances);
    let Assembler { bytes, placed, .. } = assemble(false).or_else(|| assemble(true)).ok_or(TOO_LARGE)?;

    let mut handlers = Vec::new();
    for handler in &code.handlers {
        let catcher = |instance: Instance| handler.covers(instance.bci).then(|| tracker.catcher(instance, handler));
        handlers.extend(runs(&placed, catcher).into_iter().map(|(Range { start, end }, catcher)| Handler {
            start,
            end,
            handler: placed[&catcher].start,
            catch_type: handler.catch_type,
        }));
        if handlers.len() > u16::MAX.into() {
            return Err(TOO_LARGE);
        }
    }
    let lines = runs(&placed, |instance| code.line_at(instance.bci));
    let local_variables = code.local_variables.iter().flat_map(|&variable| {
        let in_scope = |it: Instance| it.bci.checked_sub(variable.start).is_some_and(|offset| offset < variable.length);
        let scopes = runs(&placed, |instance| in_scope(instance).then_some(())).into_iter();
        scopes.map(move |(scope, ())| LocalVariable { start: scope.start, length: scope.end - scope.start, ..variable })
    });
    Ok(Code {
        max_stack: code.max_stack,
        max_locals: code.max_locals,
        bytes: bytes.into(),
        handlers: handlers.into(),
        lines: lines.into_iter().map(|(range, line)| LineNumber { start: range.start, line }).collect(),
        local_variables: local_variables.take(u16::MAX.into()).collect(),
        stack_map: None,
    })
}

/// The longest stretches of new code over which `property` has one value.
fn runs<T: PartialEq>(
    placed: &BTreeMap<Instance, Range<Bci>>,
    mut property: impl FnMut(Instance) -> Option<T>,
) -> Vec<(Range<Bci>, T)> {
    let mut runs: Vec<(Range<Bci>, T)> = Vec::new();
    for (&instance, range) in placed.iter().filter(|(_, range)| !range.is_empty()) {
        let Some(value) = property(instance) else { continue };
        match runs.last_mut() {
            Some((last, same)) if last.end == range.start && *same == value => last.end = range.end,
            _ => runs.push((range.clone(), value)),
        }
    }
    runs
}

/// A branch offset that is written when every instance has its place.
struct Fixup {
    instruction: usize,
    bytes: Range<usize>,
    target: Instance,
}

#[derive(Default)]
struct Assembler {
    /// Whether every branch gets a 32-bit offset.
    far: bool,
    bytes: Vec<u8>,
    placed: BTreeMap<Instance, Range<Bci>>,
    fixups: Vec<Fixup>,
}

impl Assembler {
    /// `None` if the code or an offset does not fit.
    fn assemble(mut self, code: &Code, listing: &Listing, instances: &BTreeMap<Instance, Exits>) -> Option<Self> {
        let mut followers = instances.keys().skip(1);
        for (&instance, exits) in instances {
            let start = self.bytes.len();
            let position = listing.position(instance.bci);
            let end = listing.successor(position).map_or(code.bytes.len(), usize::from);
            let original = &code.bytes[instance.bci.into()..end];
            let (_, instruction) = listing.instructions[position];
            match instruction {
                Instruction::Jsr(_) => self.bytes.push(op::ACONST_NULL),
                Instruction::Goto(_) | Instruction::Ret(_) => {}
                Instruction::If { .. } => self.branch(original[0], exits.targets[0]),
                Instruction::Switch(switch) => self.switch(switch, &exits.targets),
                _ => self.bytes.extend_from_slice(original),
            }
            let follower = followers.next();
            if let Some(next) = exits.next.filter(|next| Some(next) != follower) {
                self.goto(next);
            }
            self.placed.insert(instance, start as Bci..self.bytes.len().try_into().ok()?);
        }
        for Fixup { instruction, bytes, target } in &self.fixups {
            let offset = i32::from(self.placed[target].start) - *instruction as i32;
            match &mut self.bytes[bytes.clone()] {
                near @ [_, _] => near.copy_from_slice(&i16::try_from(offset).ok()?.to_be_bytes()),
                far => far.copy_from_slice(&offset.to_be_bytes()),
            }
        }
        Some(self)
    }

    fn goto(&mut self, target: Instance) {
        let (opcode, width) = if self.far { (op::GOTO_W, 4) } else { (op::GOTO, 2) };
        self.bytes.push(opcode);
        self.offset(self.bytes.len() - 1, width, target);
    }

    fn branch(&mut self, opcode: u8, target: Instance) {
        if self.far {
            // The opposite condition, which is the neighbouring opcode, skips itself and a goto_w.
            let first = if opcode >= op::IFNULL { op::IFNULL } else { op::IFEQ };
            self.bytes.extend([first + ((opcode - first) ^ 1), 0, 8]);
            self.goto(target);
        } else {
            self.bytes.push(opcode);
            self.offset(self.bytes.len() - 1, 2, target);
        }
    }

    fn switch(&mut self, switch: Switch, targets: &[Instance]) {
        let start = self.bytes.len();
        self.bytes.push(if switch.low.is_some() { op::TABLESWITCH } else { op::LOOKUPSWITCH });
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.offset(start, 4, targets[0]);
        let count = switch.cases().len() as i32;
        match switch.low {
            Some(low) => self.bytes.extend([low, low + (count - 1)].into_iter().flat_map(i32::to_be_bytes)),
            None => self.bytes.extend(count.to_be_bytes()),
        }
        for ((key, _), &target) in switch.cases().zip(&targets[1..]) {
            if switch.low.is_none() {
                self.bytes.extend(key.to_be_bytes());
            }
            self.offset(start, 4, target);
        }
    }

    fn offset(&mut self, instruction: usize, width: usize, target: Instance) {
        let bytes = self.bytes.len()..self.bytes.len() + width;
        self.bytes.resize(bytes.end, 0);
        self.fixups.push(Fixup { instruction, bytes, target });
    }
}
