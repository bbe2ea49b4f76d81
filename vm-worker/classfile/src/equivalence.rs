//! Whether two versions of a method have the same code, wherever their files keep its constants.

use crate::bytecode::op;
use crate::{ClassFile, Code, Constant};

/// A dynamic constant may be among its own arguments.
const MAX_DEPTH: usize = 16;

/// Each comes with the file whose pool it indexes.
pub fn same_code((old, old_file): (Option<&Code>, &ClassFile), (new, new_file): (Option<&Code>, &ClassFile)) -> bool {
    let (Some(old), Some(new)) = (old, new) else { return old.is_none() && new.is_none() };
    let files = [old_file, new_file];
    let (Some((old_bytes, old_indices)), Some((new_bytes, new_indices))) = (split(old), split(new)) else {
        return false;
    };
    let ranges = |code: &Code| Vec::from_iter(code.handlers.iter().map(|it| (it.start, it.end, it.handler)));
    old_bytes == new_bytes
        && ranges(old) == ranges(new)
        && old_indices.into_iter().zip(new_indices).all(|(old, new)| same_constant(files, [old, new], 0))
}

/// The code with zeros for its pool indices, and those indices followed by the handlers'.
fn split(code: &Code) -> Option<(Vec<u8>, Vec<u16>)> {
    let (mut bytes, mut indices) = (code.bytes.to_vec(), Vec::new());
    for decoded in code.instructions() {
        let at = usize::from(decoded.ok()?.0);
        let width = match bytes[at] {
            op::LDC => 1,
            op::LDC_W | op::LDC2_W | op::GETSTATIC..=op::NEW | op::ANEWARRAY => 2,
            op::CHECKCAST | op::INSTANCEOF | op::MULTIANEWARRAY => 2,
            _ => continue,
        };
        let operand = &mut bytes[at + 1..][..width];
        indices.push(operand.iter().fold(0, |index, &byte| index << 8 | u16::from(byte)));
        operand.fill(0);
    }
    indices.extend(code.handlers.iter().map(|handler| handler.catch_type));
    Some((bytes, indices))
}

fn same_constant(files: [&ClassFile; 2], [old, new]: [u16; 2], depth: usize) -> bool {
    let (Some(old), Some(new)) = (parts(files[0], old), parts(files[1], new)) else { return false };
    depth < MAX_DEPTH
        && old.0 == new.0
        && old.1.len() == new.1.len()
        && old.1.into_iter().zip(new.1).all(|(old, new)| same_constant(files, [old, new], depth + 1))
}

/// The entry's bytes without its indices, and the entries that it refers to.
fn parts(file: &ClassFile, index: u16) -> Option<(Vec<u8>, Vec<u16>)> {
    let constant = file.pool.get(index)?;
    let mut bytes = Vec::new();
    constant.write(&mut bytes);
    let (own_length, referred) = match *constant {
        Constant::Class { name: index }
        | Constant::String { utf8: index }
        | Constant::MethodType { descriptor: index } => (1, vec![index]),
        Constant::Member { class, name_and_type, .. } => (1, vec![class, name_and_type]),
        Constant::NameAndType { name, descriptor } => (1, vec![name, descriptor]),
        Constant::MethodHandle { member, .. } => (2, vec![member]),
        Constant::Dynamic { bootstrap, name_and_type } | Constant::InvokeDynamic { bootstrap, name_and_type } => {
            let bootstrap = file.bootstrap_methods.get(usize::from(bootstrap))?;
            (1, [&[name_and_type, bootstrap.handle], &*bootstrap.arguments].concat())
        }
        _ => (bytes.len(), Vec::new()),
    };
    bytes.truncate(own_length);
    Some((bytes, referred))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ConstantPool;

    fn loads_text(texts: [&str; 2], index: u8) -> (Code, ClassFile) {
        let [first, second] = texts.map(|text| Constant::Utf8(text.into()));
        let strings = [1, 2].map(|utf8| Constant::String { utf8 });
        let pool = ConstantPool::new([Constant::Unusable, first, second].into_iter().chain(strings).collect());
        (
            Code { bytes: [op::LDC, index, op::ARETURN].into(), ..Code::default() },
            ClassFile { pool, ..Default::default() },
        )
    }

    #[test]
    fn compares_constants_by_value_and_not_by_index() {
        let same = |old: &(Code, ClassFile), new: &(Code, ClassFile)| {
            same_code((Some(&old.0), &old.1), (Some(&new.0), &new.1))
        };
        let original = loads_text(["a", "b"], 3);
        assert!(same(&original, &loads_text(["b", "a"], 4)));
        assert!(!same(&original, &loads_text(["b", "a"], 3)));
        assert!(!same_code((Some(&original.0), &original.1), (None, &original.1)));
    }
}
