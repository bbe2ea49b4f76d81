//! Derives a class from its file (JVMS 5.3.5).

use std::borrow::Cow;

use vm_classfile::{AccessFlags, ClassFile, FormatError, Hints, Name, ParseOptions};

use crate::class::build::Identity;
use crate::class::{build, describe, mirror};
use crate::events::{ClassBytes, ClassSource, Derivation};
use crate::library::{error, field, method};
use crate::link::access;
use crate::loader::{read_ahead, room};
use crate::metadata::module::package_name;
use crate::metadata::owner::Owner;
use crate::{
    Class, ClassRef, Handle, JavaResult, Loader, LoaderRef, ModuleRef, Thread, Thrown, events, flags, process,
};

#[derive(Default)]
pub struct Definition<'a> {
    /// The internal name that the file must have. A hidden class is given this name instead.
    pub name: Option<&'a str>,
    pub protection_domain: Option<Handle>,
    pub class_data: Option<Handle>,
    /// Where the bytes came from, for `-verbose:class`.
    pub origin: Option<&'a str>,
    pub hidden: Option<Hidden>,
}

#[derive(Clone, Copy)]
pub struct Hidden {
    /// The nest that the class joins; with `None` it is its own host.
    pub nest_host: Option<ClassRef>,
    /// Its annotations speak to the VM, whatever its loader.
    pub is_privileged: bool,
    /// It is unloaded only with its loader.
    pub is_strong: bool,
}

/// A class of which nothing is in the metaspace yet.
struct Candidate<'a> {
    bytes: &'a [u8],
    file: ClassFile,
    name: Name,
    superclass: Option<ClassRef>,
    interfaces: Box<[ClassRef]>,
}

/// The class stays loaded at least until the caller's handles are freed.
pub fn define(thread: &Thread, loader: LoaderRef, bytes: &[u8], definition: &Definition) -> JavaResult<ClassRef> {
    thread.with_pins(|| define_pinned(thread, loader, bytes, definition)).inspect(|class| _ = class.java_class(thread))
}

fn define_pinned(thread: &Thread, loader: LoaderRef, bytes: &[u8], definition: &Definition) -> JavaResult<ClassRef> {
    thread.scope(|| {
        let bytes = offer_to_agents(thread, loader, bytes, definition);
        let candidate = examine(thread, loader, bytes.current(), definition)?;
        // Before the class is made, since its metadata would stay for as long as the loader does.
        if let Some(first) = loader.find_loaded(&candidate.name)
            && definition.hidden.is_none()
        {
            return Err(duplicate(thread, loader, candidate.file.flags, &first));
        }
        let class = create(thread, loader, candidate, definition, loader.unnamed_module)?;
        if !class.is_hidden {
            class.base_bytes.get_or_init(|| bytes.base.into());
        }
        let first = if class.is_hidden { class } else { loader.record(thread, class)? };
        if first != class {
            return Err(duplicate(thread, loader, class.flags(), &first));
        }
        announce(thread, class, definition);
        if let Some(object) = loader.object(thread)
            && !class.is_hidden
        {
            method::ADD_CLASS.call(thread, &[object.into(), class.java_class(thread).into()])?;
        }
        Ok(class)
    })
}

/// `flags` are the second class's.
fn duplicate(thread: &Thread, loader: LoaderRef, flags: AccessFlags, first: &Class) -> Thrown {
    let (loader, kind, home) =
        (loader.name_and_id(thread), describe::kind_with(flags), describe::lineage(thread, first));
    thread
        .throw(&error::LINKAGE, format!("loader {loader} attempted duplicate {kind} definition for {first}. ({home})"))
}

/// Threads may race to load a boot class: all get the first one's.
pub(super) fn define_for_boot(
    thread: &Thread,
    bytes: &[u8],
    definition: &Definition,
    module: ModuleRef,
) -> JavaResult<ClassRef> {
    let bytes = offer_to_agents(thread, Loader::boot(), bytes, definition);
    let candidate = examine(thread, Loader::boot(), bytes.current(), definition)?;
    let class = create(thread, Loader::boot(), candidate, definition, module)?;
    if let Cow::Owned(changed) = bytes.base {
        class.base_bytes.get_or_init(|| changed.into());
    }
    let winner = Loader::boot().record(thread, class)?;
    if winner == class {
        class.package.origin.get_or_init(|| definition.origin.unwrap_or_default().into());
        announce(thread, class, definition);
    }
    Ok(winner)
}

fn offer_to_agents<'a>(thread: &Thread, loader: LoaderRef, bytes: &'a [u8], definition: &Definition) -> ClassBytes<'a> {
    let mut bytes = ClassBytes { base: Cow::Borrowed(bytes), retransformed: None };
    if definition.hidden.is_none() {
        for listener in events::CLASS_BYTES_READ.listeners() {
            let Definition { name, protection_domain, .. } = *definition;
            listener(thread, &ClassSource { loader, name, protection_domain, redefined: None }, &mut bytes);
        }
    }
    bytes
}

fn announce(thread: &Thread, class: ClassRef, definition: &Definition) {
    class.loader.defined.lock().push(class);
    for listener in events::CLASS_DEFINED.listeners() {
        listener(thread, class, definition.origin);
    }
}

/// Parses the file, checks its name and loads its supertypes.
fn examine<'a>(
    thread: &Thread,
    loader: LoaderRef,
    bytes: &'a [u8],
    definition: &Definition,
) -> JavaResult<Candidate<'a>> {
    // Errors need boot classes, so those are never refused.
    if !loader.is_boot() || definition.hidden.is_some() {
        room::make_room(thread, bytes.len())?;
    }
    let file = parse(thread, &loader, bytes, definition)?;
    let name = definition.name.map_or_else(|| file.name.clone(), Name::from);
    if name != file.name && definition.hidden.is_none() {
        return Err(thread.throw(&error::NO_CLASS_DEF_FOUND, format!("{name} (wrong name: {})", file.name)));
    }
    if name.starts_with("java/") && !loader.is_privileged() {
        let package = package_name(&name).replace('/', ".");
        return Err(thread.throw(&error::SECURITY, format!("Prohibited package name: {package}")));
    }
    let (superclass, interfaces) = load_supertypes(thread, loader, &file, definition.hidden.is_some())?;
    for supertype in superclass.iter().chain(&interfaces) {
        loader.check_package_access(thread, supertype, || definition.protection_domain)?;
    }
    Ok(Candidate { bytes, file, name, superclass, interfaces })
}

/// `module` takes the class's package if no module has that yet.
fn create(
    thread: &Thread,
    loader: LoaderRef,
    Candidate { bytes, mut file, name, superclass, interfaces }: Candidate,
    definition: &Definition,
    module: ModuleRef,
) -> JavaResult<ClassRef> {
    let parse = |bytes: &[u8]| parse(thread, &loader, bytes, definition);
    let mut on_creation = Vec::new();
    for listener in events::CLASS_DERIVING.listeners() {
        on_creation.extend(listener(
            thread,
            &mut Derivation { loader, superclass, redefined: None, bytes, file: &mut file, parse: &parse },
        )?);
    }
    let package = loader.add_package(package_name(&name), module);
    let owner = match definition.hidden {
        Some(Hidden { is_strong: false, .. }) => Owner::create(),
        _ => loader.owner,
    };
    if owner != loader.owner {
        thread.pins.lock().owners.push(owner);
    }
    let identity = Identity { name, loader, owner, package, superclass, interfaces };
    let class = build::instance_class(thread, file, identity, definition.hidden.is_some())?;
    owner.add_class(class, bytes.len());
    for finish in on_creation {
        finish(&class);
    }
    for &supertype in class.superclass.iter().chain(&class.interfaces) {
        check_supertype(thread, &class, supertype)?;
    }
    if let Some(hidden) = definition.hidden {
        owner.keep(class.nest_host.get_or_init(|| hidden.nest_host.unwrap_or(class)));
    }
    mirror::create(thread, &class, definition.protection_domain)?;
    if definition.class_data.is_some() {
        class.java_class(thread).set_reference(thread, &field::CLASS_DATA, definition.class_data);
    }
    Ok(class)
}

/// Starts to parse the classes of start-up on another thread.
pub(crate) fn read_boot_classes_ahead() {
    read_ahead::start(parse_options(true));
}

fn parse_options(is_boot: bool) -> ParseOptions {
    let checked = if is_boot { &flags::BYTECODE_VERIFICATION_LOCAL } else { &flags::BYTECODE_VERIFICATION_REMOTE };
    ParseOptions {
        trusted: !checked.get(),
        preview: process::options().enable_preview,
        latest_major: process::jdk().class_file_version(),
    }
}

pub(crate) fn parse(thread: &Thread, loader: &Loader, bytes: &[u8], definition: &Definition) -> JavaResult<ClassFile> {
    let ready = match definition.name {
        Some(name) if loader.is_boot() => read_ahead::take(name, bytes),
        _ => None,
    };
    let parse_now = || ClassFile::parse_named(bytes, definition.name, parse_options(loader.is_boot()));
    let mut file = ready.map_or_else(parse_now, Ok).map_err(|cause| {
        let class = match cause {
            FormatError::Malformed(_) => &error::CLASS_FORMAT,
            FormatError::UnsupportedVersion(_) => &error::UNSUPPORTED_CLASS_VERSION,
            FormatError::NotAClass(_) => &error::NO_CLASS_DEF_FOUND,
        };
        thread.throw(class, cause.to_string())
    })?;
    if !loader.is_privileged() && !definition.hidden.is_some_and(|hidden| hidden.is_privileged) {
        file.hints = Hints::empty();
        file.fields.iter_mut().for_each(|field| field.hints = Hints::empty());
        let kept = if flags::RESTRICT_RESERVED_STACK.get() { Hints::empty() } else { Hints::RESERVED_STACK_ACCESS };
        file.methods.iter_mut().for_each(|method| method.hints &= kept);
    }
    if loader.is_boot() {
        for listener in events::BOOT_CLASS_PARSED.listeners() {
            listener(&mut file);
        }
    }
    Ok(file)
}

fn load_supertypes(
    thread: &Thread,
    loader: LoaderRef,
    file: &ClassFile,
    is_hidden: bool,
) -> JavaResult<(Option<ClassRef>, Box<[ClassRef]>)> {
    let refuse_circle = |name: &Name| {
        let is_under_way = thread.defining.borrow().contains(&(loader, name.clone()));
        if is_under_way && loader.find_loaded(name).is_none() {
            return Err(thread.throw(&error::CLASS_CIRCULARITY, &**name));
        }
        Ok(())
    };
    let load = |name: &Name, wants_interface: bool| {
        // The loader need not be able to find a class that it was handed as bytes.
        refuse_circle(name)?;
        let supertype = loader.resolve(thread, name)?;
        let class = file.name.replace('/', ".");
        let message = match (supertype.is_interface(), wants_interface) {
            (true, false) => format!("class {class} has interface {supertype} as super class"),
            (false, true) => format!(
                "class {class} can not implement {supertype}, because it is not an interface ({supertype} is in {})",
                describe::home(thread, &supertype)
            ),
            _ if supertype.flags().is_final() => format!("class {class} cannot inherit from final class {supertype}"),
            _ => return Ok(supertype),
        };
        Err(thread.throw(&error::INCOMPATIBLE_CLASS_CHANGE, message))
    };
    let depth = thread.defining.borrow().len();
    // No name stands for a hidden class, so it cannot be among its own supertypes.
    if !is_hidden {
        refuse_circle(&file.name)?;
        thread.defining.borrow_mut().push((loader, file.name.clone()));
    }
    let interfaces: JavaResult<_> = file.interfaces.iter().map(|name| load(name, true)).collect();
    let superclass = || file.super_name.as_ref().map(|name| load(name, false)).transpose();
    let supertypes = interfaces.and_then(|interfaces| Ok((superclass()?, interfaces)));
    thread.defining.borrow_mut().truncate(depth);
    supertypes
}

fn check_supertype(thread: &Thread, class: &Class, supertype: ClassRef) -> JavaResult<()> {
    crate::link::sealing::check(thread, class, &supertype)?;
    // Reflection's accessors extend package-private classes of java.base.
    if class.loader.is_for_reflection() {
        return Ok(());
    }
    access::check_supertype(thread, class, &supertype)
}
