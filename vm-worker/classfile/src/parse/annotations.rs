//! Finds the VM's hints, and other marks, among annotations (JVMS 4.7.16). Malformed annotations are for reflection to report.

use crate::reader::{Reader, Truncated};
use crate::{Annotations, ConstantPool, Hints};

/// Bounds the recursion. No annotation that is a hint stands beside one nested this deeply.
const MAX_DEPTH: usize = 32;

pub(super) fn hints(pool: &ConstantPool, annotations: &[u8]) -> Hints {
    each(annotations)
        .filter_map(|(type_index, _)| pool.utf8(type_index))
        .map(|name| Hints::of_annotation(name))
        .collect()
}

impl Annotations {
    /// The bytes of the declared annotation whose type has this descriptor.
    pub fn find(&self, pool: &ConstantPool, descriptor: &str) -> Option<&[u8]> {
        let is_wanted = |&(type_index, _): &(u16, _)| pool.utf8(type_index).is_some_and(|name| name == descriptor);
        each(self.declared.as_deref()?).find(is_wanted).map(|(_, bytes)| bytes)
    }
}

/// The index of each one's type, and its bytes.
fn each(annotations: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let mut reader = Reader::new(annotations);
    (0..reader.u16().unwrap_or(0)).map_while(move |_| {
        let start = reader.rest();
        let type_index = read_annotation(&mut reader, 0).ok()?;
        Some((type_index, &start[..start.len() - reader.rest().len()]))
    })
}

/// Returns the index of the annotation's type.
fn read_annotation(reader: &mut Reader, depth: usize) -> Result<u16, Truncated> {
    let type_index = reader.u16()?;
    for _ in 0..reader.u16()? {
        let _element_name = reader.u16()?;
        skip_value(reader, depth)?;
    }
    Ok(type_index)
}

fn skip_value(reader: &mut Reader, depth: usize) -> Result<(), Truncated> {
    match reader.u8()? {
        b'@' | b'[' if depth == MAX_DEPTH => Err(Truncated),
        b'@' => read_annotation(reader, depth + 1).map(drop),
        b'[' => (0..reader.u16()?).try_for_each(|_| skip_value(reader, depth + 1)),
        b'e' => reader.u32().map(drop),
        _ => reader.u16().map(drop),
    }
}
