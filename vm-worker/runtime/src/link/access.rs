//! Access control (JVMS 5.4.4).

use vm_classfile::AccessFlags;

use crate::class::describe;
use crate::library::{KnownClass, class, error};
use crate::{Class, JavaResult, Module, Thread};

/// Why a class is out of reach.
enum Barrier {
    PackagePrivate,
    Unread,
    Unexported,
}

fn is_exempt(accessor: &Class) -> bool {
    class::MAGIC_ACCESSOR.is_supertype_of(accessor)
}

fn barrier(accessor: &Class, class: &Class) -> Option<Barrier> {
    let class = class.innermost_element();
    let (from, to) = (accessor.module(), class.module());
    let barrier = if accessor.package == class.package || class.is_primitive() {
        None
    } else if !class.flags().is_public() {
        Some(Barrier::PackagePrivate)
    } else if from == to {
        None
    } else if !from.can_read(to) {
        Some(Barrier::Unread)
    } else {
        (!class.package.is_exported_to(from)).then_some(Barrier::Unexported)
    };
    if barrier.is_some() && is_exempt(accessor) { None } else { barrier }
}

fn module_text(thread: &Thread, module: &Module) -> String {
    let hash = |object: crate::Handle| crate::memory::allocate::identity_hash(thread, object.object());
    let unnamed = || format!("unnamed module @0x{:x}", module.object(thread).map_or(0, hash));
    module.name.as_ref().map_or_else(unnamed, |name| format!("module {name}"))
}

/// `None` for a barrier that has nothing to do with modules.
fn module_message(thread: &Thread, accessor: &Class, class: &Class, barrier: Barrier) -> Option<String> {
    let (from, to) = (module_text(thread, &accessor.module()), module_text(thread, &class.module()));
    let reason = match barrier {
        Barrier::PackagePrivate => return None,
        Barrier::Unread => format!("{from} does not read {to}"),
        Barrier::Unexported => format!("{to} does not export {} to {from}", class.package.name.replace('/', ".")),
    };
    Some(format!("class {accessor} (in {from}) cannot access class {class} (in {to}) because {reason}"))
}

pub fn check_class(thread: &Thread, accessor: &Class, class: &Class) -> JavaResult<()> {
    let Some(barrier) = barrier(accessor, class) else { return Ok(()) };
    let class = class.innermost_element();
    let message = module_message(thread, accessor, &class, barrier).unwrap_or_else(|| {
        format!("failed to access class {class} from class {accessor} ({})", describe::homes(thread, &class, accessor))
    });
    Err(thread.throw(&error::ILLEGAL_ACCESS, message))
}

pub(crate) fn check_supertype(thread: &Thread, class: &Class, supertype: &Class) -> JavaResult<()> {
    // Such a class would be exempt from every check, this one and the verifier's included.
    if is_exempt(supertype) && !class.loader.is_boot() {
        let loader = class.loader.name_and_id(thread);
        let message =
            format!("class {class} loaded by {loader} cannot access jdk/internal/reflect superclass {supertype}");
        return Err(thread.throw(&error::ILLEGAL_ACCESS, message));
    }
    let Some(barrier) = barrier(class, supertype) else { return Ok(()) };
    let role = if supertype.is_interface() { "superinterface" } else { "superclass" };
    let message = match module_message(thread, class, supertype, barrier) {
        Some(message) => {
            format!("{role} {}check failed: {message}", if supertype.is_interface() { "" } else { "access " })
        }
        None => {
            let prefix = if describe::kind(supertype) == "abstract class" { "abstract " } else { "" };
            let homes = describe::homes(thread, class, supertype);
            format!("class {class} cannot access its {prefix}{role} {supertype} ({homes})")
        }
    };
    Err(thread.throw(&error::ILLEGAL_ACCESS, message))
}

impl Class {
    /// For the `new` instruction.
    pub(crate) fn check_new(&self, thread: &Thread) -> JavaResult<()> {
        self.check_instantiation(thread, &error::INSTANTIATION_ERROR, &error::ILLEGAL_ACCESS)
    }

    /// For reflection, JNI and `Unsafe`.
    pub fn check_allocation(&self, thread: &Thread) -> JavaResult<()> {
        self.check_instantiation(thread, &error::INSTANTIATION_EXCEPTION, &error::ILLEGAL_ACCESS_EXCEPTION)
    }

    /// Only the VM may make a `java.lang.Class`, since the collector reads its size from it.
    fn check_instantiation(&self, thread: &Thread, if_abstract: &KnownClass, if_mirror: &KnownClass) -> JavaResult<()> {
        match self.is_instantiable() {
            false => Err(thread.throw(if_abstract, self.external_name())),
            true if class::CLASS.is(self) => Err(thread.throw(if_mirror, self.external_name())),
            true => Ok(()),
        }
    }
}

/// `named` is the class that the reference names, and `holder` the one that declares the member.
pub fn can_access_member(
    thread: &Thread,
    accessor: &Class,
    named: &Class,
    holder: &Class,
    flags: AccessFlags,
) -> JavaResult<bool> {
    if flags.is_public() || accessor.address() == holder.address() || is_exempt(accessor) {
        return Ok(true);
    }
    if flags.is_private() {
        return Ok(accessor.package == holder.package && accessor.nest_host(thread)? == holder.nest_host(thread)?);
    }
    let is_related = flags.is_static() || named.is_subtype_of(accessor) || accessor.is_subtype_of(named);
    let is_inherited = flags.is_protected() && accessor.is_subtype_of(holder) && !accessor.is_interface() && is_related;
    Ok(accessor.package == holder.package || is_inherited)
}
