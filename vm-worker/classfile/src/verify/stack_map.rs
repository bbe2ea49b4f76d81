//! Expands the StackMapTable attribute (JVMS 4.7.4).

use std::ops::Range;

use super::{Fault, Hierarchy, Type, Verdict, Verifier, malformed, require};
use crate::Bci;
use crate::bytecode::{Instruction, Listing};
use crate::flow::MAX_STATE_SLOTS;
use crate::reader::{Reader, Truncated};

/// A tool that rewrites code and leaves the table alone causes this, so version 50 falls back on inference.
const BAD_SIZE: &str = "StackMapTable format error: bad type array size";

#[derive(Default)]
pub(super) struct StackMap {
    /// Sorted by `bci`.
    pub frames: Vec<MappedFrame>,
    /// What the frames' ranges index. A frame that repeats the locals before it shares them.
    pub slots: Vec<Type>,
}

pub(super) struct MappedFrame {
    pub bci: Bci,
    pub locals: Range<usize>,
    pub stack: Range<usize>,
    pub this_uninitialized: bool,
}

impl<E> From<Truncated> for Box<Fault<E>> {
    fn from(_: Truncated) -> Self {
        format_error("access beyond the end of attribute")
    }
}

fn format_error<E>(problem: &'static str) -> Box<Fault<E>> {
    Box::new(Fault::UnreadableStackMap(problem))
}

impl<H: Hierarchy> Verifier<'_, '_, H> {
    /// The current frame must be the method's first.
    pub(super) fn read_stack_map(&mut self, listing: &Listing) -> Verdict<StackMap, H> {
        let Some(bytes) = self.code.stack_map.as_deref().filter(|bytes| !bytes.is_empty()) else {
            return Ok(StackMap::default());
        };
        let reader = &mut Reader::new(bytes);
        let count = reader.u16()?;
        let mut map = StackMap { frames: Vec::with_capacity(count.into()), slots: self.frame.locals.clone() };
        let mut locals = 0..map.slots.len();
        for _ in 0..count {
            let (delta, stack) = self.read_frame(reader, listing, &mut map.slots, &mut locals)?;
            if locals.len() > self.code.max_locals.into() || stack.len() > self.code.max_stack.into() {
                return Err(malformed(BAD_SIZE));
            }
            let bci = map.frames.last().map_or(0, |previous| previous.bci + 1).saturating_add(delta);
            require(listing.at(bci).is_some(), "StackMapTable error: bad offset")?;
            require(map.slots.len() <= MAX_STATE_SLOTS, "Method is too complex to verify")?;
            let this_uninitialized = map.slots[locals.clone()].contains(&Type::UninitializedThis);
            map.frames.push(MappedFrame { bci, locals: locals.clone(), stack, this_uninitialized });
        }
        if reader.rest().is_empty() { Ok(map) } else { Err(format_error("wrong attribute size")) }
    }

    /// Updates `locals`, and returns the frame's offset delta and its stack.
    fn read_frame(
        &mut self,
        reader: &mut Reader,
        listing: &Listing,
        slots: &mut Vec<Type>,
        locals: &mut Range<usize>,
    ) -> Verdict<(u16, Range<usize>), H> {
        let tag = u16::from(reader.u8()?);
        let delta = match tag {
            0..128 => tag % 64,
            128..247 => return Err(format_error("reserved frame type")),
            _ => reader.u16()?,
        };
        let mut stack_count = 0;
        match tag {
            64..128 | 247 => stack_count = 1,
            248..=250 => {
                for _ in tag..251 {
                    locals.end -= match slots[locals.clone()] {
                        [] => return Err(malformed(BAD_SIZE)),
                        [.., first_half, _] if first_half.is_wide() => 2,
                        _ => 1,
                    };
                }
            }
            252..=254 => {
                let start = slots.len();
                slots.extend_from_within(locals.clone());
                *locals = start..self.read_types(tag - 251, reader, listing, slots)?.end;
            }
            255 => {
                *locals = self.read_types(reader.u16()?, reader, listing, slots)?;
                stack_count = reader.u16()?;
            }
            _ => {}
        }
        Ok((delta, self.read_types(stack_count, reader, listing, slots)?))
    }

    fn read_types(
        &mut self,
        count: u16,
        reader: &mut Reader,
        listing: &Listing,
        slots: &mut Vec<Type>,
    ) -> Verdict<Range<usize>, H> {
        use Type::*;
        let start = slots.len();
        for _ in 0..count {
            let read = match reader.u8()? {
                tag @ 0..=6 => [Top, Int, Float, Double, Long, Null, UninitializedThis][usize::from(tag)],
                7 => self.class_type(reader.u16()?).map_err(|_| format_error("bad class index"))?,
                8 => match reader.u16()? {
                    bci if matches!(listing.at(bci), Some(Instruction::New(_))) => Uninitialized(bci),
                    _ => return Err(malformed("StackMapTable format error: bad offset for Uninitialized")),
                },
                _ => return Err(format_error("bad verification type")),
            };
            slots.extend(read.slots());
        }
        Ok(start..slots.len())
    }
}
