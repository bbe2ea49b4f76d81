//! Reads the Code attribute and its tables (JVMS 4.7.3, 4.7.12 to 4.7.14). The instructions are left to the verifier.

use rustc_hash::FxHashMap;

use super::attribute::{self, Attribute};
use super::{Context, Result, legality, list, require};
use crate::reader::Reader;
use crate::{Code, Handler, LineNumber, LocalVariable};

pub(super) fn read(context: Context, reader: &mut Reader, argument_slots: usize) -> Result<Code> {
    let (max_stack, max_locals, length) = (reader.u16()?, reader.u16()?, reader.u32()?);
    require!(context, argument_slots <= max_locals.into(), "Arguments can't fit into locals");
    require!(context, (1..=u16::MAX.into()).contains(&length), "Invalid method Code length {length}");
    let length = length as u16;
    let bytes = reader.take(length.into())?.into();
    let handlers = list(reader, |reader| read_handler(context, reader, length))?.into();

    let (mut lines, mut variables, mut generic_variables, mut stack_map) = (Vec::new(), Vec::new(), Vec::new(), None);
    attribute::for_each(context, reader, attribute::CODE, |attribute, body| {
        let variable = |body: &mut Reader| read_variable(context, body, attribute, length, max_locals);
        match attribute {
            Attribute::LineNumberTable => append(&mut lines, list(body, |body| read_line(context, body, length))?),
            Attribute::LocalVariableTable => append(&mut variables, list(body, variable)?),
            Attribute::LocalVariableTypeTable => append(&mut generic_variables, list(body, variable)?),
            _stack_map_table => stack_map = Some(body.take_rest().into()),
        }
        Ok(())
    })?;
    if context.strict {
        legality::check_variables(context, &variables, &generic_variables)?;
    }
    if !generic_variables.is_empty() {
        let identity = |variable: &LocalVariable| (variable.name, variable.start, variable.length, variable.slot);
        let signatures: FxHashMap<_, _> = generic_variables.iter().map(|it| (identity(it), it.descriptor)).collect();
        for variable in &mut variables {
            variable.generic_signature = signatures.get(&identity(variable)).copied().unwrap_or(0);
        }
    }
    let (lines, local_variables) = (lines.into(), variables.into());
    Ok(Code { max_stack, max_locals, bytes, handlers, lines, local_variables, stack_map })
}

/// A table is nearly always in one piece, whose allocation is then kept.
fn append<T>(table: &mut Vec<T>, piece: Vec<T>) {
    if table.is_empty() { *table = piece } else { table.extend(piece) }
}

fn read_handler(context: Context, reader: &mut Reader, code_length: u16) -> Result<Handler> {
    let (start, end, handler, catch_type) = (reader.u16()?, reader.u16()?, reader.u16()?, reader.u16()?);
    require!(context, start < end && end <= code_length, "Illegal exception table range");
    require!(context, handler < code_length, "Illegal exception table handler");
    let is_class = catch_type == 0 || context.pool.class_name(catch_type).is_some();
    require!(context, is_class, "Catch type in exception table has bad constant type");
    Ok(Handler { start, end, handler, catch_type })
}

fn read_line(context: Context, reader: &mut Reader, code_length: u16) -> Result<LineNumber> {
    let (start, line) = (reader.u16()?, reader.u16()?);
    require!(context, start < code_length, "Invalid pc in LineNumberTable");
    Ok(LineNumber { start, line })
}

fn read_variable(
    context: Context,
    reader: &mut Reader,
    table: Attribute,
    code_length: u16,
    max_locals: u16,
) -> Result<LocalVariable> {
    let (start, length) = (reader.u16()?, reader.u16()?);
    let (name, descriptor, slot) = (reader.u16()?, reader.u16()?, reader.u16()?);
    context.utf8(name, "local variable name")?;
    let type_text = context.utf8(descriptor, "local variable signature")?;
    if context.strict {
        require!(context, start < code_length, "Invalid pc {start} in {table:?}");
        require!(context, length <= code_length - start, "Invalid length {length} in {table:?}");
        let is_wide = table == Attribute::LocalVariableTable && matches!(type_text.as_str(), "J" | "D");
        require!(context, slot.saturating_add(is_wide.into()) < max_locals, "Invalid index {slot} in {table:?}");
    }
    Ok(LocalVariable { start, length, name, descriptor, generic_signature: 0, slot })
}
