//! How classes relate in source: inner classes, nests and sealed hierarchies.

use vm_classfile::InnerClass;
use vm_runtime::library::class::OBJECT;
use vm_runtime::library::error;
use vm_runtime::library::reflection::class::VIRTUAL_MACHINE_ERROR;
use vm_runtime::memory::allocate;
use vm_runtime::metadata::Version;
use vm_runtime::{ClassRef, Handle, JavaResult, Thread, export};

use super::{class_array, optional_name};

export! {
    JVM_GetDeclaredClasses => declared_classes,
    JVM_GetDeclaringClass => declaring_class,
    JVM_GetSimpleBinaryName => simple_binary_name,
    JVM_GetEnclosingMethodInfo => enclosing_method,
    JVM_GetNestHost => |thread: &Thread, class: ClassRef| class.nest_host(thread),
    JVM_GetNestMembers => nest_members,
    JVM_AreNestMates => are_nestmates,
    JVM_GetPermittedSubclasses => permitted_subclasses,
}

/// Whether a constant of `owner` stands for `class`. It is resolved only if it has the right name.
fn refers_to(thread: &Thread, owner: &Version, index: u16, class: ClassRef) -> JavaResult<bool> {
    let may_match = index == owner.file.this_index || owner.file.pool.class_name(index) == Some(&class.name);
    Ok(may_match && owner.resolve_class(thread, index)? == class)
}

/// The entry for `inner` in the InnerClasses attribute of `owner`.
fn entry_for<'a>(thread: &Thread, owner: &'a Version, inner: ClassRef) -> JavaResult<Option<&'a InnerClass>> {
    for entry in &owner.file.inner_classes {
        if refers_to(thread, owner, entry.inner, inner)? {
            return Ok(Some(entry));
        }
    }
    Ok(None)
}

/// An inner class's claim counts only if the outer class makes it too.
fn check_agreement(thread: &Thread, outer: ClassRef, inner: ClassRef, is_member: bool) -> JavaResult<()> {
    let version = outer.version();
    let agrees = match entry_for(thread, &version, inner)?.map(|entry| entry.outer) {
        Some(Some(index)) => is_member && refers_to(thread, &version, index, outer)?,
        Some(None) => !is_member,
        None => false,
    };
    if agrees {
        return Ok(());
    }
    let message = format!("{outer} and {inner} disagree on InnerClasses attribute");
    Err(thread.throw(&error::INCOMPATIBLE_CLASS_CHANGE, message))
}

fn declared_classes(thread: &Thread, class: ClassRef) -> JavaResult<Handle> {
    let (mut members, version) = (Vec::new(), class.version());
    for entry in &version.file.inner_classes {
        if entry.outer.map_or(Ok(false), |outer| refers_to(thread, &version, outer, class))? {
            members.push(version.resolve_class(thread, entry.inner)?);
        }
    }
    class_array(thread, &members)
}

fn declaring_class(thread: &Thread, class: ClassRef) -> JavaResult<Option<ClassRef>> {
    let version = class.version();
    let Some(entry) = entry_for(thread, &version, class)? else { return Ok(None) };
    let enclosing = version.file.enclosing_method.as_ref().map(|enclosing| enclosing.class);
    let Some(index) = entry.outer.or(enclosing) else { return Ok(None) };
    let (outer, is_member) = (version.resolve_class(thread, index)?, entry.outer.is_some());
    check_agreement(thread, outer, class, is_member)?;
    Ok(is_member.then_some(outer))
}

fn simple_binary_name(thread: &Thread, class: ClassRef) -> JavaResult<Option<Handle>> {
    optional_name(thread, entry_for(thread, &class, class)?.and_then(|entry| entry.simple_name.as_deref()))
}

/// The class, and the method's name and descriptor.
fn enclosing_method(thread: &Thread, class: ClassRef) -> JavaResult<Option<Handle>> {
    let Some(enclosing) = &class.file.enclosing_method else { return Ok(None) };
    let (name, descriptor) = enclosing.method.as_ref().map(|(name, descriptor)| (&**name, &**descriptor)).unzip();
    let outer = class.resolve_class(thread, enclosing.class)?.java_class(thread);
    let parts = [Some(outer), optional_name(thread, name)?, optional_name(thread, descriptor)?];
    allocate::array_of(thread, &OBJECT, parts, Ok).map(Some)
}

/// Those of the listed classes that can be resolved.
fn resolvable(thread: &Thread, owner: &Version, indices: &[u16]) -> JavaResult<Vec<ClassRef>> {
    let mut classes = Vec::new();
    for &index in indices {
        match owner.resolve_class(thread, index) {
            Ok(class) => classes.extend(Some(class).filter(|class| !class.is_array())),
            Err(_) => {
                if let Some(fatal) = thread.catch(&VIRTUAL_MACHINE_ERROR) {
                    return Err(thread.throw_object(fatal));
                }
                thread.take_exception();
            }
        }
    }
    Ok(classes)
}

fn nest_members(thread: &Thread, class: ClassRef) -> JavaResult<Handle> {
    let host = class.nest_host(thread)?;
    let mut members = vec![host];
    let version = host.version();
    for member in resolvable(thread, &version, &version.file.nest_members)? {
        if member.nest_host(thread)? == host {
            members.push(member);
        }
    }
    class_array(thread, &members)
}

fn are_nestmates(thread: &Thread, first: ClassRef, second: ClassRef) -> JavaResult<bool> {
    Ok(first.nest_host(thread)? == second.nest_host(thread)?)
}

fn permitted_subclasses(thread: &Thread, class: ClassRef) -> JavaResult<Option<Handle>> {
    let Some(permitted) = &class.file.permitted_subclasses else { return Ok(None) };
    class_array(thread, &resolvable(thread, &class, permitted)?).map(Some)
}
