//! The format checks that a trusted class is spared (JVMS 4.8): legal names, descriptors and flags, and no duplicates.

use std::hash::Hash;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Context, FormatError, Result, require};
use crate::{AccessFlags as Flags, ClassFile, Constant, LocalVariable, MemberTag, MethodInfo, ReferenceKind};

const VISIBILITY: Flags = Flags::PUBLIC.union(Flags::PRIVATE).union(Flags::PROTECTED);

pub(super) fn check_class(context: Context, class: &ClassFile) -> Result<()> {
    context.pool.iter().try_for_each(|(index, entry)| check_constant(context, index, entry))?;
    let (class_name, major, in_interface) = (context.class_name, context.version.major, class.flags.is_interface());
    let malformed = |message| Err(FormatError::Malformed(message));

    for flags in class.inner_classes.iter().map(|inner| inner.flags).chain([class.flags]) {
        if !are_class_flags(flags, major) {
            return malformed(format!("Illegal class modifiers in class {class_name}: 0x{flags:X}"));
        }
    }
    for field in &class.fields {
        if !are_field_flags(field.flags, in_interface, major) {
            return malformed(format!("Illegal field modifiers in class {class_name}: 0x{:X}", field.flags));
        }
        context.check_field(&field.name, &field.descriptor)?;
    }
    for method @ MethodInfo { name, flags, .. } in &class.methods {
        if in_interface && name == "<init>" {
            return malformed(format!("Interface cannot have a method named <init>, class file {class_name}"));
        }
        context.check_method(name, &method.descriptor)?;
        if name != "<clinit>" && !are_method_flags(*flags, name == "<init>", in_interface, major) {
            return malformed(format!("Method {name} in class {class_name} has illegal modifiers: 0x{flags:X}"));
        }
    }
    for component in class.record_components.iter().flatten() {
        context.check_field(&component.name, &component.descriptor)?;
    }
    let is_root = class.super_name.is_none();
    require!(context, !is_root || class.interfaces.is_empty(), "java.lang.Object cannot implement an interface");
    check_duplicates(context, class)
}

fn check_constant(context: Context, index: u16, entry: &Constant) -> Result<()> {
    let pool = context.pool;
    let expect_sort = |is_method: bool| match pool.name_and_type_of(index) {
        Some((name, descriptor)) if descriptor.starts_with('(') != is_method => {
            Err(context.illegal_signature(if is_method { "Method" } else { "Field" }, name, descriptor))
        }
        _ => Ok(()),
    };
    let name_of = |member| pool.name_and_type_of(member).map_or("", |(name, _)| name);
    match *entry {
        Constant::Class { name } => context.check_class_name(context.utf8(name, "class name")?)?,
        Constant::NameAndType { name, descriptor } => {
            let (name, descriptor) = (context.utf8(name, "name")?, context.utf8(descriptor, "signature")?);
            let check = if descriptor.starts_with('(') { Context::check_method } else { Context::check_field };
            check(&context, name, descriptor)?;
        }
        Constant::Member { tag: MemberTag::Field, .. } | Constant::Dynamic { .. } => expect_sort(false)?,
        Constant::Member { tag: MemberTag::InterfaceMethod, .. } | Constant::InvokeDynamic { .. } => expect_sort(true)?,
        Constant::Member { tag: MemberTag::Method, .. } => {
            expect_sort(true)?;
            require!(context, name_of(index) != "<clinit>", "Bad method name at constant pool index {index}");
        }
        Constant::MethodHandle { kind, member } if kind as u8 >= ReferenceKind::InvokeVirtual as u8 => {
            let fits = (name_of(member) == "<init>") == (kind == ReferenceKind::NewInvokeSpecial);
            require!(context, fits, "Bad method name at constant pool index {member}");
        }
        Constant::MethodType { descriptor } => {
            let descriptor = context.utf8(descriptor, "method type")?;
            if !context.is_method_descriptor(descriptor) {
                return Err(context.illegal_signature("Method", "", descriptor));
            }
        }
        _ => {}
    }
    Ok(())
}

/// JVMS 4.1.
fn are_class_flags(flags: Flags, major: u16) -> bool {
    let since_5 = |forbidden| major < 49 || !flags.intersects(forbidden);
    if flags.is_interface() {
        flags.is_abstract() && !flags.is_final() && since_5(Flags::SUPER | Flags::ENUM)
    } else {
        !flags.contains(Flags::ABSTRACT | Flags::FINAL) && since_5(Flags::ANNOTATION)
    }
}

/// JVMS 4.5.
fn are_field_flags(flags: Flags, in_interface: bool, major: u16) -> bool {
    if in_interface {
        let ignored = if major < 49 { Flags::SYNTHETIC | Flags::ENUM } else { Flags::SYNTHETIC };
        flags - ignored == Flags::PUBLIC | Flags::STATIC | Flags::FINAL
    } else {
        has_one_visibility(flags) && !flags.contains(Flags::FINAL | Flags::VOLATILE)
    }
}

/// JVMS 4.6.
fn are_method_flags(flags: Flags, is_constructor: bool, in_interface: bool, major: u16) -> bool {
    let when = |condition: bool, flags: Flags| if condition { flags } else { Flags::empty() };
    let since_5 = major >= 49;
    let mut forbidden = Flags::empty();
    if flags.is_abstract() {
        forbidden |= Flags::FINAL | Flags::NATIVE | Flags::STATIC | when(since_5 || !in_interface, Flags::PRIVATE);
        forbidden |= when(since_5, Flags::SYNCHRONIZED) | when(since_5 && major < 61, Flags::STRICT);
    }
    if is_constructor {
        forbidden |= Flags::STATIC | Flags::FINAL | Flags::SYNCHRONIZED | Flags::NATIVE | Flags::ABSTRACT;
        forbidden |= when(since_5, Flags::BRIDGE);
    }
    if in_interface {
        forbidden |= Flags::FINAL | Flags::NATIVE | when(since_5, Flags::PROTECTED | Flags::SYNCHRONIZED);
    }
    let has_required = match (in_interface, major) {
        (false, _) => has_one_visibility(flags),
        (true, 52..) => flags.is_public() != flags.is_private(),
        (true, _) => flags.contains(Flags::PUBLIC | Flags::ABSTRACT),
    };
    has_required && !flags.intersects(forbidden)
}

fn has_one_visibility(flags: Flags) -> bool {
    (flags & VISIBILITY).bits().count_ones() <= 1
}

fn check_duplicates(context: Context, class: &ClassFile) -> Result<()> {
    if let Some(name) = first_duplicate(class.interfaces.iter()) {
        return Err(context.error(format_args!("Duplicate interface name \"{name}\"")));
    }
    let field = first_duplicate(class.fields.iter().map(|field| ("field", &field.name, &field.descriptor)));
    let method = first_duplicate(class.methods.iter().map(|method| ("method", &method.name, &method.descriptor)));
    if let Some((sort, name, descriptor)) = field.or(method) {
        return Err(context.error(format_args!("Duplicate {sort} name \"{name}\" with signature \"{descriptor}\"")));
    }
    let inner = first_duplicate(class.inner_classes.iter().map(|it| (it.inner, it.outer, &it.simple_name, it.flags)));
    require!(context, inner.is_none() || context.version.major < 49, "Duplicate entry in InnerClasses attribute");
    Ok(())
}

/// `generic` holds the entries of the LocalVariableTypeTable, each of which adds to one of `variables`.
pub(super) fn check_variables(context: Context, variables: &[LocalVariable], generic: &[LocalVariable]) -> Result<()> {
    let identity = |variable: &LocalVariable| (variable.name, variable.start, variable.length, variable.slot);
    let name = |index| context.utf8(index, "local variable name");
    generic.iter().try_for_each(|variable| context.check_field_name(name(variable.name)?))?;
    for variable in variables {
        context.check_field(name(variable.name)?, context.utf8(variable.descriptor, "local variable signature")?)?;
    }
    if context.version.major < 49 || variables.is_empty() {
        return Ok(());
    }
    for (table, entries) in [("LocalVariableTable", variables), ("LocalVariableTypeTable", generic)] {
        if let Some((index, ..)) = first_duplicate(entries.iter().map(identity)) {
            return Err(context.error(format_args!("Duplicated {table} attribute entry '{}'", name(index)?)));
        }
    }
    if !generic.is_empty() {
        let declared: FxHashSet<_> = variables.iter().map(identity).collect();
        for variable in generic {
            let known = declared.contains(&identity(variable));
            require!(context, known, "LVTT entry for '{}' does not match any LVT entry", name(variable.name)?);
        }
    }
    Ok(())
}

fn first_duplicate<T: Copy + Eq + Hash>(mut items: impl ExactSizeIterator<Item = T>) -> Option<T> {
    if items.len() < 2 {
        return None;
    }
    let mut seen = FxHashSet::with_capacity_and_hasher(items.len(), FxBuildHasher);
    items.find(|&item| !seen.insert(item))
}
