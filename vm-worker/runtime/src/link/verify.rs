//! Runs the bytecode verifier on a loaded class.

use vm_classfile::{ClassView, Constant, ConstantPool, Hierarchy, MemberRef, MemberTag, Name, VerifyFailure};

use super::members;
use crate::library::{class, error};
use crate::{Class, ClassRef, JavaResult, Thread, Thrown, flags};

struct Surroundings<'a> {
    thread: &'a Thread,
    class: &'a Class,
}

fn is_verified(class: &Class) -> bool {
    let flag =
        if class.loader.is_boot() { &flags::BYTECODE_VERIFICATION_LOCAL } else { &flags::BYTECODE_VERIFICATION_REMOTE };
    // Reflection's accessors break the rules on purpose, and start-up cannot load classes in the verifier's order.
    flag.get() && !class::MAGIC_ACCESSOR.is_supertype_of(class) && crate::process::is_booted()
}

pub(crate) fn verify(thread: &Thread, class: &Class) -> JavaResult<()> {
    if !is_verified(class) {
        return Ok(());
    }
    let version = class.version();
    let renamed = class.is_hidden.then(|| pool_with_hidden_name(class));
    let view = ClassView {
        name: &class.name,
        pool: renamed.as_ref().unwrap_or(&version.file.pool),
        fields: class.fields.iter().map(|field| &field.info).collect(),
        methods: version.methods.iter().map(|method| method.original.as_deref().unwrap_or(&method.info)).collect(),
        ..version.file.view()
    };
    verify_view(thread, class, &view)
}

/// The view is of the class's own file, or of one that is to replace it.
pub(crate) fn verify_view(thread: &Thread, class: &Class, view: &ClassView) -> JavaResult<()> {
    if !is_verified(class) {
        return Ok(());
    }
    thread.require_java()?;
    vm_classfile::verify(view, &mut Surroundings { thread, class }).map_err(|failure| match failure {
        VerifyFailure::Rejected(message) => thread.throw(&error::VERIFY, message),
        VerifyFailure::Malformed(message) => thread.throw(&error::CLASS_FORMAT, message),
        VerifyFailure::Hierarchy(thrown) => thrown,
    })
}

/// Only `this_class` stands for a hidden class: the same name in a descriptor means some other class.
fn pool_with_hidden_name(class: &Class) -> ConstantPool {
    let mut entries: Vec<Constant> = class.file.pool.iter().map(|(_, entry)| entry.clone()).collect();
    entries[usize::from(class.file.this_index)] = Constant::Class { name: entries.len() as u16 };
    entries.push(Constant::Utf8(class.name.clone()));
    ConstantPool::new(entries)
}

impl Surroundings<'_> {
    fn load(&self, name: &str) -> JavaResult<ClassRef> {
        if self.class.name == name { Ok(self.class.to_ref()) } else { self.class.loader.resolve(self.thread, name) }
    }
}

impl Hierarchy for Surroundings<'_> {
    type Error = Thrown;

    fn is_interface(&mut self, class: &str) -> JavaResult<bool> {
        Ok(self.load(class)?.is_interface())
    }

    fn superclasses(&mut self, class: &str) -> JavaResult<Vec<Name>> {
        Ok(self.load(class)?.ancestry().skip(1).map(|class| class.name.clone()).collect())
    }

    fn is_subclass(&mut self, class: &str, ancestor: &str) -> JavaResult<bool> {
        let ancestor = self.load(ancestor)?;
        Ok(self.load(class)?.is_subtype_of(&ancestor))
    }

    fn is_protected_elsewhere(&mut self, member: MemberRef) -> JavaResult<bool> {
        let class = self.load(member.class_name)?;
        let found = match member.tag {
            MemberTag::Field => {
                members::find_field(&class, member.name, member.descriptor).map(|f| (f.holder, f.flags()))
            }
            _ => members::find_method(&class, member.name, member.descriptor).map(|m| (m.holder, m.flags())),
        };
        Ok(found.is_some_and(|(holder, flags)| flags.is_protected() && holder.package != self.class.package))
    }
}
