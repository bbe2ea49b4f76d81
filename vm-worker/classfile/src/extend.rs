//! Adds members to the bytes of a class file, and leaves every existing index as it is.

use crate::reader::{Reader, Truncated};
use crate::{AccessFlags, text};

/// The magic number and the version.
const POOL_START: usize = 8;
const UTF8: u8 = 1;

#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub flags: AccessFlags,
    pub name: &'a str,
    pub descriptor: &'a str,
    /// Straight code that needs at most one local and one operand.
    pub code: Option<&'a [u8]>,
    /// The descriptor of a run-time annotation without elements.
    pub annotation: Option<&'a str>,
}

impl<'a> Member<'a> {
    pub const fn new(flags: AccessFlags, name: &'a str, descriptor: &'a str) -> Self {
        Member { flags, name, descriptor, code: None, annotation: None }
    }
}

/// The pool's count, and the entries that are new.
struct Additions {
    count: u16,
    entries: Vec<u8>,
}

/// The new members come after the old. `None` if the file is malformed, or would have too many of something.
pub fn add_members(bytes: &[u8], fields: &[Member], methods: &[Member]) -> Option<Vec<u8>> {
    let reader = &mut Reader::new(bytes.get(POOL_START..)?);
    let (count, old_entries) = table(reader, skip_constant, 1).ok()?;
    let mut pool = Additions { count, entries: Vec::new() };
    let mut rest = reader.take(6).ok()?.to_vec();
    let (count, interfaces) = table(reader, |reader| reader.u16().map(|_| 1), 0).ok()?;
    rest.extend(count.to_be_bytes().iter().chain(interfaces));
    for members in [fields, methods] {
        let (count, old) = table(reader, skip_member, 0).ok()?;
        rest.extend(count.checked_add(members.len().try_into().ok()?)?.to_be_bytes().iter().chain(old));
        members.iter().try_for_each(|member| pool.put_member(&mut rest, member))?;
    }
    Some([&bytes[..POOL_START], &pool.count.to_be_bytes(), old_entries, &pool.entries, &rest, reader.rest()].concat())
}

/// Reads a count and its items. `skip` says how many an item counts for.
fn table<'a>(
    reader: &mut Reader<'a>,
    skip: fn(&mut Reader) -> Result<u32, Truncated>,
    mut index: u32,
) -> Result<(u16, &'a [u8]), Truncated> {
    let (count, items) = (reader.u16()?, reader.rest());
    while index < count.into() {
        index += skip(reader)?;
    }
    Ok((count, &items[..items.len() - reader.rest().len()]))
}

/// JVMS 4.4.
fn skip_constant(reader: &mut Reader) -> Result<u32, Truncated> {
    let (size, slots) = match reader.u8()? {
        UTF8 => (reader.u16()?, 1),
        5 | 6 => (8, 2),
        7 | 8 | 16 | 19 | 20 => (2, 1),
        15 => (3, 1),
        _ => (4, 1),
    };
    reader.take(size.into()).map(|_| slots)
}

fn skip_member(reader: &mut Reader) -> Result<u32, Truncated> {
    reader.take(6)?;
    for _ in 0..reader.u16()? {
        let (_name, length) = (reader.u16()?, reader.u32()?);
        reader.take(length as usize)?;
    }
    Ok(1)
}

impl Additions {
    fn utf8(&mut self, text: &str) -> Option<[u8; 2]> {
        let (bytes, index) = (text::to_modified_utf8(text), self.count);
        self.count = index.checked_add(1)?;
        self.entries.push(UTF8);
        self.entries.extend(u16::try_from(bytes.len()).ok()?.to_be_bytes().iter().chain(&*bytes));
        Some(index.to_be_bytes())
    }

    fn put_member(&mut self, out: &mut Vec<u8>, member: &Member) -> Option<()> {
        let mut attributes = Vec::new();
        if let Some(code) = member.code {
            attributes.push(("Code", [&[0, 1, 0, 1], &(code.len() as u32).to_be_bytes(), code, &[0; 4]].concat()));
        }
        if let Some(annotation) = member.annotation {
            attributes.push(("RuntimeVisibleAnnotations", [[0, 1], self.utf8(annotation)?, [0, 0]].concat()));
        }
        let (flags, count) = (member.flags.bits().to_be_bytes(), (attributes.len() as u16).to_be_bytes());
        out.extend([flags, self.utf8(member.name)?, self.utf8(member.descriptor)?, count].concat());
        for (name, body) in attributes {
            out.extend([&self.utf8(name)?[..], &(body.len() as u32).to_be_bytes(), &body].concat());
        }
        Some(())
    }
}
