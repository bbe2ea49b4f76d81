//! Finds and defines classes. Names that come from C are in internal form and modified UTF-8.

use vm_runtime::library::error;
use vm_runtime::library::reflection::definition_flags::{HIDDEN, NESTMATE, STRONG, VM_ANNOTATIONS};
use vm_runtime::loader::define;
use vm_runtime::loader::define::{Definition, Hidden};
use vm_runtime::memory::strings;
use vm_runtime::{Class, ClassRef, Handle, JavaResult, Loader, Thread, export};

use crate::jni::CText;

export! {
    JVM_FindPrimitiveClass => find_primitive,
    JVM_FindClassFromBootLoader => find_in_boot_loader,
    JVM_FindClassFromCaller => for_name,
    JVM_FindLoadedClass => find_loaded,
    JVM_DefineClassWithSource => define_class,
    JVM_LookupDefineClass => define_beside,
}

fn find_primitive(thread: &Thread, name: CText) -> JavaResult<ClassRef> {
    let name = name.or_empty();
    let mut primitives = Class::primitives().iter().copied();
    primitives.find(|class| class.name == *name).ok_or_else(|| thread.throw(&error::CLASS_NOT_FOUND, &name))
}

fn find_in_boot_loader(thread: &Thread, name: CText) -> JavaResult<Option<ClassRef>> {
    name.get().map_or(Ok(None), |name| Loader::boot().load(thread, &name))
}

fn for_name(
    thread: &Thread,
    name: CText,
    initializes: bool,
    loader: Option<Handle>,
    caller: Option<ClassRef>,
) -> JavaResult<ClassRef> {
    let (name, loader) = (name.or_empty(), Loader::of(thread, loader));
    let class = loader.load(thread, &name)?.ok_or_else(|| thread.throw(&error::CLASS_NOT_FOUND, &name))?;
    loader.check_package_access(thread, &class, || caller?.protection_domain(thread))?;
    if initializes {
        class.initialize(thread)?;
    }
    Ok(class)
}

fn find_loaded(thread: &Thread, loader: Option<Handle>, binary_name: Option<Handle>) -> JavaResult<Option<ClassRef>> {
    let name = binary_name.map(|name| strings::to_text(thread, name).replace('.', "/"));
    Ok(name.and_then(|name| Loader::of(thread, loader).find_loaded(&name)))
}

/// # Safety
/// `start` points at `length` bytes that outlive the result, unless `length` is zero.
unsafe fn class_file<'a>(start: *const u8, length: i32) -> &'a [u8] {
    // SAFETY: the length is not zero, so the pointer is to that many bytes.
    if length > 0 { unsafe { std::slice::from_raw_parts(start, length as usize) } } else { &[] }
}

fn define_class(
    thread: &Thread,
    name: CText,
    loader: Option<Handle>,
    start: *const u8,
    length: i32,
    protection_domain: Option<Handle>,
    origin: CText,
) -> JavaResult<ClassRef> {
    let (name, origin) = (name.get(), origin.get());
    let definition =
        Definition { name: name.as_deref(), protection_domain, origin: origin.as_deref(), ..Definition::default() };
    // SAFETY: the library keeps the bytes until this returns.
    define::define(thread, Loader::of(thread, loader), unsafe { class_file(start, length) }, &definition)
}

/// `Lookup.defineClass` and `Lookup.defineHiddenClass`.
#[expect(clippy::too_many_arguments, reason = "the library fixes the signature")]
fn define_beside(
    thread: &Thread,
    neighbour: ClassRef,
    name: CText,
    start: *const u8,
    length: i32,
    protection_domain: Option<Handle>,
    initializes: bool,
    flags: i32,
    class_data: Option<Handle>,
) -> JavaResult<ClassRef> {
    let nest_host = (flags & NESTMATE != 0).then(|| neighbour.nest_host(thread)).transpose()?;
    let hidden = (flags & HIDDEN != 0).then_some(Hidden {
        nest_host,
        is_privileged: flags & VM_ANNOTATIONS != 0,
        is_strong: flags & STRONG != 0,
    });
    let origin = nest_host.map_or_else(|| "__JVM_LookupDefineClass__".into(), |host| host.external_name());
    let name = name.get();
    let definition = Definition { name: name.as_deref(), protection_domain, class_data, origin: Some(&origin), hidden };
    // SAFETY: the library keeps the bytes until this returns.
    let class = define::define(thread, neighbour.loader, unsafe { class_file(start, length) }, &definition)?;
    // The library puts the hidden classes of method handles' proxies in packages of their own.
    if class.package != neighbour.package && (hidden.is_none() || nest_host.is_some()) {
        return Err(thread.throw(&error::ILLEGAL_ARGUMENT, "Lookup class and defined class are in different packages"));
    }
    if initializes { class.initialize(thread) } else { class.link(thread) }.map(|()| class)
}
