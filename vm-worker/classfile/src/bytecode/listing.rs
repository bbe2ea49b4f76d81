//! A whole method, decoded once for an analysis. Every branch and handler in it leads to the start of an instruction.

use super::{DecodeError, Instruction};
use crate::{Bci, Code};

const INSIDE: u16 = u16::MAX;

pub(crate) struct Listing<'a> {
    pub instructions: Vec<(Bci, Instruction<'a>)>,
    /// For each byte, the position of the instruction that starts there.
    positions: Vec<u16>,
}

impl<'a> Listing<'a> {
    pub fn new(code: &'a Code) -> Result<Self, DecodeError> {
        let length = code.bytes.len();
        let mut listing = Listing { instructions: Vec::with_capacity(length / 2 + 1), positions: vec![INSIDE; length] };
        for decoded in code.instructions() {
            let (bci, instruction) = decoded?;
            listing.positions[usize::from(bci)] = listing.instructions.len() as u16;
            listing.instructions.push((bci, instruction));
        }
        let expect_start = |bci, problem| listing.at(bci).map(drop).ok_or(DecodeError { bci, problem });
        expect_start(0, "Code is empty")?;
        for (bci, instruction) in &listing.instructions {
            if instruction.targets().any(|target| listing.at(target).is_none()) {
                return Err(DecodeError { bci: *bci, problem: "Illegal target of jump or branch" });
            }
        }
        for handler in &code.handlers {
            expect_start(handler.start, "Illegal exception table range")?;
            if usize::from(handler.end) != length {
                expect_start(handler.end, "Illegal exception table range")?;
            }
            expect_start(handler.handler, "Illegal exception table handler")?;
        }
        Ok(listing)
    }

    pub fn at(&self, bci: Bci) -> Option<&Instruction<'a>> {
        self.instructions.get(self.position(bci)).map(|(_, instruction)| instruction)
    }

    /// Where in `instructions` the one at `bci` is; past their end if none starts there.
    pub fn position(&self, bci: Bci) -> usize {
        self.positions.get(usize::from(bci)).map_or(INSIDE, |&position| position).into()
    }

    /// Where the instruction after the one at `position` starts. It is an error that there is none.
    pub fn successor(&self, position: usize) -> Result<Bci, DecodeError> {
        let falls_off =
            || DecodeError { bci: self.instructions[position].0, problem: "Control flow falls through code end" };
        self.instructions.get(position + 1).map(|&(bci, _)| bci).ok_or_else(falls_off)
    }

    /// The sorted starts of the runs of instructions that control enters only at the top. A run may have many exits.
    pub fn block_starts(&self, code: &Code) -> Vec<Bci> {
        let mut starts = vec![0];
        starts.extend(code.handlers.iter().map(|handler| handler.handler));
        for (position, (_, instruction)) in self.instructions.iter().enumerate() {
            starts.extend(instruction.targets());
            if !instruction.falls_through() {
                starts.extend(self.successor(position));
            }
        }
        starts.sort_unstable();
        starts.dedup();
        starts
    }
}
