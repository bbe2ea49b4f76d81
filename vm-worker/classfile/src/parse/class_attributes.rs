//! Reads the attributes of the class itself (JVMS 4.7).

use super::attribute::{self, Attribute};
use super::{Context, Result, list, require};
use crate::reader::Reader;
use crate::{AccessFlags, BootstrapMethod, ClassFile, Constant, EnclosingMethod, InnerClass, RecordComponent};

pub(super) fn read(context: Context, reader: &mut Reader, class: &mut ClassFile) -> Result<()> {
    let (mut has_nest_members, mut has_bootstraps) = (false, false);
    let declaration = attribute::read_declaration(context, reader, attribute::CLASS, |attribute, body| {
        match attribute {
            Attribute::SourceFile => class.source_file = Some(context.utf8(body.u16()?, "SourceFile")?.clone()),
            Attribute::SourceDebugExtension => class.source_debug_extension = Some(body.take_rest().into()),
            Attribute::InnerClasses => {
                class.inner_classes = list(body, |body| read_inner_class(context, body))?;
                if context.version.major < 49 {
                    body.take_rest();
                }
            }
            Attribute::EnclosingMethod => class.enclosing_method = Some(read_enclosing_method(context, body)?),
            Attribute::BootstrapMethods => {
                has_bootstraps = true;
                class.bootstrap_methods = list(body, |body| read_bootstrap(context, body))?;
            }
            Attribute::NestHost => class.nest_host = Some(context.class_index(body, "nest host")?),
            Attribute::NestMembers => {
                has_nest_members = true;
                class.nest_members = list(body, |body| context.class_index(body, "nest member"))?;
            }
            Attribute::Record => class.record_components = Some(list(body, |body| read_component(context, body))?),
            _permitted_subclasses => {
                require!(context, !class.flags.is_final(), "PermittedSubclasses attribute in final class");
                class.permitted_subclasses = Some(list(body, |body| context.class_index(body, "permitted subclass"))?);
            }
        }
        Ok(())
    })?;
    require!(
        context,
        class.nest_host.is_none() || !has_nest_members,
        "Conflicting NestHost and NestMembers attributes"
    );
    for (_, entry) in context.pool.iter() {
        if let &(Constant::Dynamic { bootstrap, .. } | Constant::InvokeDynamic { bootstrap, .. }) = entry {
            require!(context, has_bootstraps, "Missing BootstrapMethods attribute");
            require!(context, class.bootstrap_methods.len() > bootstrap.into(), "Short length on BootstrapMethods");
        }
    }
    if declaration.synthetic {
        class.flags |= AccessFlags::SYNTHETIC;
    }
    class.generic_signature = declaration.generic_signature;
    class.annotations = declaration.annotations;
    class.hints = declaration.hints;
    Ok(())
}

fn read_optional_index(reader: &mut Reader) -> Result<Option<u16>> {
    Ok(Some(reader.u16()?).filter(|&index| index != 0))
}

fn read_inner_class(context: Context, reader: &mut Reader) -> Result<InnerClass> {
    let inner = context.class_index(reader, "inner class")?;
    let outer = read_optional_index(reader)?;
    if let Some(outer) = outer {
        let is_array = context.class(outer, "outer class")?.starts_with('[');
        require!(context, !is_array, "Outer class is an array class in InnerClasses attribute");
        require!(context, inner != outer || !context.strict, "Class is both outer and inner class");
    }
    let simple_name = read_optional_index(reader)?.map(|index| context.utf8(index, "inner class name")).transpose()?;
    Ok(InnerClass { inner, outer, simple_name: simple_name.cloned(), flags: context.class_flags(reader.u16()?)? })
}

fn read_enclosing_method(context: Context, reader: &mut Reader) -> Result<EnclosingMethod> {
    let class = context.class_index(reader, "enclosing class")?;
    let index = reader.u16()?;
    let method = context.pool.name_and_type(index).map(|(name, descriptor)| (name.clone(), descriptor.clone()));
    require!(
        context,
        index == 0 || method.is_some(),
        "Invalid or out-of-range method index in EnclosingMethod attribute"
    );
    Ok(EnclosingMethod { class, method })
}

fn read_bootstrap(context: Context, reader: &mut Reader) -> Result<BootstrapMethod> {
    let handle = reader.u16()?;
    let is_handle = matches!(context.pool.get(handle), Some(Constant::MethodHandle { .. }));
    require!(context, is_handle, "bootstrap_method_index {handle} has bad constant type");
    let arguments = list(reader, |reader| {
        let index = reader.u16()?;
        require!(context, context.pool.loadable_kind(index).is_some(), "argument_index {index} has bad constant type");
        Ok(index)
    })?;
    Ok(BootstrapMethod { handle, arguments: arguments.into() })
}

fn read_component(context: Context, reader: &mut Reader) -> Result<RecordComponent> {
    let name = context.utf8(reader.u16()?, "name in Record attribute")?.clone();
    let descriptor = context.utf8(reader.u16()?, "descriptor in Record attribute")?.clone();
    let attribute::Declaration { generic_signature, annotations, .. } =
        attribute::read_declaration(context, reader, attribute::COMPONENT, |_, _| Ok(()))?;
    Ok(RecordComponent { name, descriptor, generic_signature, annotations })
}
