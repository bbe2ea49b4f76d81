//! Finds the VM's hints among annotations (JVMS 4.7.16). Malformed annotations are for reflection to report.

use crate::reader::{Reader, Truncated};
use crate::{ConstantPool, Hints};

/// Bounds the recursion. No annotation that is a hint stands beside one nested this deeply.
const MAX_DEPTH: usize = 32;

pub(super) fn hints(pool: &ConstantPool, annotations: &[u8]) -> Hints {
    let mut reader = Reader::new(annotations);
    let mut hints = Hints::empty();
    for _ in 0..reader.u16().unwrap_or(0) {
        let Ok(type_index) = read_annotation(&mut reader, 0) else { break };
        hints |= pool.utf8(type_index).map_or(Hints::empty(), |name| Hints::of_annotation(name));
    }
    hints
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
