//! Reads the constant pool and checks that its entries refer to each other properly (JVMS 4.4).

use arcstr::ArcStr;

use super::{Context, Result, require};
use crate::reader::Reader;
use crate::{Constant, ConstantPool, MemberTag, ReferenceKind, text};

/// Also returns the tag of a Module or Package constant, which is an error unless the file describes a module.
pub(super) fn read(context: Context, reader: &mut Reader) -> Result<(ConstantPool, Option<u8>)> {
    let count = usize::from(reader.u16()?);
    require!(context, count >= 1, "Illegal constant pool size {count}");
    let mut entries = Vec::with_capacity(count);
    entries.push(Constant::Unusable);
    // The Utf8 entries are filled in last, when their shared buffer is complete.
    let mut buffer = Vec::with_capacity(reader.rest().len());
    let mut texts = Vec::with_capacity(count);
    let mut module_tag = None;
    while entries.len() < count {
        let tag = reader.u8()?;
        if tag == 1 {
            let start = buffer.len();
            read_text(context, reader, &mut buffer)?;
            texts.push((entries.len(), start..buffer.len()));
            entries.push(Constant::Unusable);
            continue;
        }
        if matches!(tag, 19 | 20) && context.version.major >= 53 {
            module_tag = module_tag.or(Some(tag));
            reader.u16()?;
            entries.push(Constant::Unusable);
            continue;
        }
        let index = entries.len();
        entries.push(read_entry(context, reader, tag)?);
        if matches!(entries.last(), Some(Constant::Long(_) | Constant::Double(_))) {
            require!(context, index + 1 < count, "Invalid constant pool entry {index}");
            entries.push(Constant::Unusable);
        }
    }
    let buffer = str::from_utf8(&buffer).ok().filter(|buffer| u32::try_from(buffer.len()).is_ok());
    let buffer = ArcStr::from(buffer.ok_or_else(|| context.error(format_args!("Constant pool too large")))?);
    for (index, range) in texts {
        entries[index] = Constant::Utf8(buffer.substr(range));
    }
    Ok((ConstantPool::new(entries), module_tag))
}

fn read_text(context: Context, reader: &mut Reader, buffer: &mut Vec<u8>) -> Result<()> {
    let length = reader.u16()?;
    let bytes = reader.take(length.into())?;
    if text::is_plain_ascii(bytes) {
        buffer.extend_from_slice(bytes);
        return Ok(());
    }
    // Compilers before Java 1.4 wrote needlessly long encodings.
    let shortest_only = context.strict && context.version.major > 47;
    let decoded = text::from_modified_utf8(bytes)
        .filter(|decoded| !shortest_only || text::to_modified_utf8(decoded) == bytes)
        .ok_or_else(|| context.error(format_args!("Illegal UTF8 string in constant pool")))?;
    buffer.extend_from_slice(decoded.as_bytes());
    Ok(())
}

fn read_entry(context: Context, reader: &mut Reader, tag: u8) -> Result<Constant> {
    let first_major = match tag {
        15 | 16 | 18 => 51,
        17 => 55,
        _ => 0,
    };
    require!(context, context.version.major >= first_major, "Class file version does not support constant tag {tag}");
    let mut member = |tag| Ok(Constant::Member { tag, class: reader.u16()?, name_and_type: reader.u16()? });
    Ok(match tag {
        3 => Constant::Integer(reader.i32()?),
        4 => Constant::Float(f32::from_be_bytes(reader.array()?)),
        5 => Constant::Long(i64::from_be_bytes(reader.array()?)),
        6 => Constant::Double(f64::from_be_bytes(reader.array()?)),
        7 => Constant::Class { name: reader.u16()? },
        8 => Constant::String { utf8: reader.u16()? },
        9 => return member(MemberTag::Field),
        10 => return member(MemberTag::Method),
        11 => return member(MemberTag::InterfaceMethod),
        12 => Constant::NameAndType { name: reader.u16()?, descriptor: reader.u16()? },
        15 => {
            let kind = ReferenceKind::from_number(reader.u8()?);
            let kind = kind.ok_or_else(|| context.error(format_args!("Bad method handle kind")))?;
            Constant::MethodHandle { kind, member: reader.u16()? }
        }
        16 => Constant::MethodType { descriptor: reader.u16()? },
        17 => Constant::Dynamic { bootstrap: reader.u16()?, name_and_type: reader.u16()? },
        18 => Constant::InvokeDynamic { bootstrap: reader.u16()?, name_and_type: reader.u16()? },
        _ => return Err(context.error(format_args!("Unknown constant tag {tag}"))),
    })
}

pub(super) fn check_references(context: Context) -> Result<()> {
    let expect = |index: u16, is_right: fn(&Constant) -> bool| {
        require!(context, context.pool.get(index).is_some_and(is_right), "Invalid constant pool index {index}");
        Ok(())
    };
    let is_utf8 = |entry: &Constant| matches!(entry, Constant::Utf8(_));
    let is_name_and_type = |entry: &Constant| matches!(entry, Constant::NameAndType { .. });
    for (_, entry) in context.pool.iter() {
        match *entry {
            Constant::Class { name: text }
            | Constant::String { utf8: text }
            | Constant::MethodType { descriptor: text } => expect(text, is_utf8)?,
            Constant::Member { class, name_and_type, .. } => {
                expect(class, |entry| matches!(entry, Constant::Class { .. }))?;
                expect(name_and_type, is_name_and_type)?;
            }
            Constant::NameAndType { name, descriptor } => {
                expect(name, is_utf8)?;
                expect(descriptor, is_utf8)?;
            }
            Constant::MethodHandle { kind, member } => {
                let fits = matches!(context.pool.get(member),
                    Some(&Constant::Member { tag, .. }) if handle_accepts(kind, tag, context.version.major));
                require!(context, fits, "Invalid constant pool index {member} for a method handle of kind {kind:?}");
            }
            Constant::Dynamic { name_and_type, .. } | Constant::InvokeDynamic { name_and_type, .. } => {
                expect(name_and_type, is_name_and_type)?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// JVMS 4.4.8.
fn handle_accepts(kind: ReferenceKind, tag: MemberTag, major: u16) -> bool {
    use ReferenceKind::*;
    match kind {
        GetField | GetStatic | PutField | PutStatic => tag == MemberTag::Field,
        InvokeVirtual | NewInvokeSpecial => tag == MemberTag::Method,
        InvokeStatic | InvokeSpecial => tag == MemberTag::Method || (tag == MemberTag::InterfaceMethod && major >= 52),
        InvokeInterface => tag == MemberTag::InterfaceMethod,
    }
}
