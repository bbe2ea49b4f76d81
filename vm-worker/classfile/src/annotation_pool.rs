//! Makes a file's annotations refer to another constant pool (JVMS 4.7.16 to 4.7.22).

use rustc_hash::FxHashMap;

use crate::{Annotations, ClassFile, Constant, ConstantPool};

/// Bounds the recursion.
const MAX_DEPTH: usize = 256;

struct Mover<'a> {
    source: &'a ConstantPool,
    entries: Vec<Constant>,
    /// By the entry's bytes.
    indices: FxHashMap<Vec<u8>, u16>,
}

/// An attribute's body that is being rewritten in place.
struct Cursor<'a>(&'a mut [u8]);

impl ClassFile {
    /// Returns `base` with the constants that it lacked. What is malformed is left for reflection to report.
    pub fn move_annotations_to(&mut self, base: &ConstantPool) -> ConstantPool {
        let entries = base.iter().map(|(_, constant)| constant.clone()).collect();
        let indices = base.iter().map(|(index, constant)| (bytes_of(constant), index)).collect();
        let mut mover = Mover { source: &self.pool, entries, indices };
        let of_members = (self.fields.iter_mut().map(|field| &mut field.annotations))
            .chain(self.methods.iter_mut().map(|method| &mut method.annotations))
            .chain(self.record_components.iter_mut().flatten().map(|component| &mut component.annotations));
        for annotations in of_members.chain([&mut self.annotations]) {
            mover.attributes(annotations);
        }
        ConstantPool::new(mover.entries)
    }
}

fn bytes_of(constant: &Constant) -> Vec<u8> {
    let mut bytes = Vec::new();
    constant.write(&mut bytes);
    bytes
}

impl<'a> Cursor<'a> {
    fn take(&mut self, length: usize) -> Option<&'a mut [u8]> {
        self.0.split_off_mut(..length)
    }

    fn number(&mut self, width: usize) -> Option<usize> {
        Some(self.take(width)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }
}

impl Mover<'_> {
    fn attributes(&mut self, Annotations { declared, types, parameters, default }: &mut Annotations) {
        if let Some(bytes) = declared {
            self.annotations(&mut Cursor(bytes));
        }
        if let Some(bytes) = types {
            self.type_annotations(&mut Cursor(bytes));
        }
        if let Some(bytes) = parameters {
            let cursor = &mut Cursor(bytes);
            (0..cursor.number(1).unwrap_or(0)).try_for_each(|_| self.annotations(cursor));
        }
        if let Some(bytes) = default {
            self.value(&mut Cursor(bytes), 0);
        }
    }

    fn annotations(&mut self, cursor: &mut Cursor) -> Option<()> {
        (0..cursor.number(2)?).try_for_each(|_| self.annotation(cursor, 0))
    }

    /// Those of code are not kept, so each target is a declaration's.
    fn type_annotations(&mut self, cursor: &mut Cursor) -> Option<()> {
        for _ in 0..cursor.number(2)? {
            let target_length = match cursor.number(1)? {
                0x13..=0x15 => 0,
                0x00 | 0x01 | 0x16 => 1,
                0x10..=0x12 | 0x17 => 2,
                _ => return None,
            };
            cursor.take(target_length)?;
            let path_length = cursor.number(1)?;
            cursor.take(2 * path_length)?;
            self.annotation(cursor, 0)?;
        }
        Some(())
    }

    fn annotation(&mut self, cursor: &mut Cursor, depth: usize) -> Option<()> {
        self.index(cursor)?;
        (0..cursor.number(2)?).try_for_each(|_| self.index(cursor).and_then(|()| self.value(cursor, depth)))
    }

    fn value(&mut self, cursor: &mut Cursor, depth: usize) -> Option<()> {
        match cursor.number(1)? as u8 {
            _ if depth == MAX_DEPTH => None,
            b'@' => self.annotation(cursor, depth + 1),
            b'[' => (0..cursor.number(2)?).try_for_each(|_| self.value(cursor, depth + 1)),
            b'e' => self.index(cursor).and_then(|()| self.index(cursor)),
            _ => self.index(cursor),
        }
    }

    /// Zero stands for a constant that is missing, that no annotation may name, or that has no room.
    fn index(&mut self, cursor: &mut Cursor) -> Option<()> {
        let place = cursor.take(2)?;
        let moved = self.source.get(u16::from_be_bytes([place[0], place[1]])).and_then(|constant| self.add(constant));
        place.copy_from_slice(&moved.unwrap_or(0).to_be_bytes());
        Some(())
    }

    fn add(&mut self, constant: &Constant) -> Option<u16> {
        let slots = match constant {
            Constant::Utf8(_) | Constant::Integer(_) | Constant::Float(_) => 1,
            Constant::Long(_) | Constant::Double(_) => 2,
            _ => return None,
        };
        if let Some(&known) = self.indices.get(&bytes_of(constant)) {
            return Some(known);
        }
        let index = u16::try_from(self.entries.len() + slots).ok()? - slots as u16;
        self.entries.extend([constant.clone(), Constant::Unusable].into_iter().take(slots));
        self.indices.insert(bytes_of(constant), index);
        Some(index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_base_and_adds_only_what_it_lacks() {
        let text = |text: &str| Constant::Utf8(text.into());
        let base = ConstantPool::new(vec![Constant::Unusable, text("value"), text("LMark;")]);
        let pool = ConstantPool::new(vec![Constant::Unusable, text("LMark;"), text("value"), Constant::Long(7)]);
        let declared = Some([0, 1, 0, 1, 0, 1, 0, 2, b'[', 0, 2, b'J', 0, 3, b'J', 0, 9].into());
        let mut file =
            ClassFile { pool, annotations: Annotations { declared, ..Default::default() }, ..Default::default() };
        let merged = file.move_annotations_to(&base);
        assert_eq!(
            file.annotations.declared.as_deref(),
            Some(&[0, 1, 0, 2, 0, 1, 0, 1, b'[', 0, 2, b'J', 0, 3, b'J', 0, 0][..])
        );
        assert_eq!((merged.len(), merged.get(2), merged.get(3)), (5, Some(&text("LMark;")), Some(&Constant::Long(7))));
    }
}
