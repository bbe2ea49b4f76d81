//! Reads fields and methods (JVMS 4.5, 4.6).

use super::attribute::{self, Attribute};
use super::{Context, Result, code, list, require};
use crate::reader::Reader;
use crate::{AccessFlags, BasicType, Constant, FieldInfo, MethodInfo, MethodParameter, Signature, descriptor};

const FIELD_FLAGS: u16 = 0x50DF;
const METHOD_FLAGS: u16 = 0x1DFF;
const MAX_ARGUMENT_SLOTS: usize = 255;

pub(super) fn read_field(context: Context, reader: &mut Reader) -> Result<FieldInfo> {
    let mut flags = AccessFlags::from_bits_retain(reader.u16()? & FIELD_FLAGS);
    let name = context.utf8(reader.u16()?, "field name")?;
    let descriptor = context.utf8(reader.u16()?, "field signature")?;
    let basic_type = match descriptor::basic_type(descriptor) {
        Some(basic_type) if descriptor::is_field(descriptor) => basic_type,
        _ => return Err(context.illegal_signature("Field", name, descriptor)),
    };

    let mut constant_value = None;
    let declaration = attribute::read_declaration(context, reader, attribute::FIELD, |_constant_value, body| {
        // JVMS 4.7.2: it is ignored on an instance field.
        if !flags.is_static() {
            body.take_rest();
            return Ok(());
        }
        require!(context, constant_value.is_none(), "Duplicate ConstantValue attribute");
        let index = body.u16()?;
        let fits = match context.pool.get(index) {
            Some(Constant::String { .. }) => descriptor == "Ljava/lang/String;",
            Some(Constant::Integer(_) | Constant::Long(_) | Constant::Float(_) | Constant::Double(_)) => {
                context.pool.loadable_kind(index) == Some(BasicType::kind(basic_type))
            }
            _ => false,
        };
        require!(context, fits, "Inconsistent constant value type");
        constant_value = Some(index);
        Ok(())
    })?;
    if declaration.synthetic {
        flags |= AccessFlags::SYNTHETIC;
    }
    Ok(FieldInfo {
        flags,
        name: name.clone(),
        descriptor: descriptor.clone(),
        basic_type,
        hints: declaration.hints,
        constant_value,
        generic_signature: declaration.generic_signature,
        annotations: declaration.annotations,
    })
}

pub(super) fn read_method(context: Context, reader: &mut Reader) -> Result<MethodInfo> {
    let mut flags = AccessFlags::from_bits_retain(reader.u16()? & METHOD_FLAGS);
    let name = context.utf8(reader.u16()?, "method name")?;
    let descriptor = context.utf8(reader.u16()?, "method signature")?;
    let signature =
        Signature::parse(descriptor).ok_or_else(|| context.illegal_signature("Method", name, descriptor))?;
    if name == "<clinit>" {
        require!(context, flags.is_static() || context.version.major < 51, "Method <clinit> is not static");
        flags = AccessFlags::STATIC;
    }
    let argument_slots = signature.parameter_slots() + usize::from(!flags.is_static());
    require!(context, argument_slots <= MAX_ARGUMENT_SLOTS, "Too many arguments in method signature");

    let has_body = !flags.is_native() && !flags.is_abstract();
    let (mut code, mut exceptions, mut parameters) = (None, Vec::new(), None);
    let declaration = attribute::read_declaration(context, reader, attribute::METHOD, |attribute, body| {
        match attribute {
            Attribute::Code => {
                require!(context, has_body, "Code attribute in native or abstract methods");
                code = Some(code::read(context, body, argument_slots)?);
            }
            Attribute::Exceptions => exceptions = list(body, |body| context.class_index(body, "thrown class"))?,
            _method_parameters => {
                let count = body.u8()?;
                let read = |_| Ok(MethodParameter { name_index: body.u16()?, flags: body.u16()? });
                parameters = Some((0..count).map(read).collect::<Result<_>>()?);
            }
        }
        Ok(())
    })?;
    require!(context, code.is_some() == has_body, "Absent Code attribute in method that is not native or abstract");
    if declaration.synthetic {
        flags |= AccessFlags::SYNTHETIC;
    }
    Ok(MethodInfo {
        flags,
        name: name.clone(),
        descriptor: descriptor.clone(),
        signature,
        hints: declaration.hints,
        code,
        exceptions: exceptions.into(),
        parameters,
        generic_signature: declaration.generic_signature,
        annotations: declaration.annotations,
    })
}
