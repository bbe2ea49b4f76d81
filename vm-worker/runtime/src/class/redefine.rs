//! Gives loaded classes new versions. Code and attributes may change, but no member may be added or removed, so every
//! layout and every dispatch offset stays as it is.
//!
//! An old version is freed only with its class.

use std::sync::atomic::Ordering::{Relaxed, Release};

use parking_lot::Mutex;
use vm_classfile::{AccessFlags, ClassFile, MethodInfo, Name, equivalence};

use super::build::MethodHome;
use crate::events::{ClassBytes, Derivation};
use crate::jit::dependencies;
use crate::library::{agents, continuations};
use crate::link::verify;
use crate::loader::define::Definition;
use crate::loader::{define, room};
use crate::metadata::version::{Succession, Version, VersionRef};
use crate::thread::safepoint;
use crate::{Class, ClassRef, Loader, Thread, Thrown, events, loader};

/// Held from the first change to the last, so that each version that is replaced has had its code invalidated.
static REPLACING: Mutex<()> = Mutex::new(());

pub enum Refusal {
    OtherName,
    OtherSupertypes,
    OtherModifiers,
    /// Its nest, its permitted subclasses or its record components.
    OtherAttributes,
    OtherFields,
    MethodAdded,
    MethodDeleted,
    OtherMethodModifiers,
    /// It is malformed, fails verification, or has no room.
    Thrown(Thrown),
}

impl From<Thrown> for Refusal {
    fn from(thrown: Thrown) -> Refusal {
        Refusal::Thrown(thrown)
    }
}

/// A file that may replace its class's.
pub struct Replacement {
    class: ClassRef,
    /// Its methods are in the class's order.
    file: ClassFile,
    base_bytes: Box<[u8]>,
}

pub fn is_modifiable(class: &Class) -> bool {
    !class.is_array() && !class.is_primitive() && !class.is_hidden && !continuations::CONTINUATION.is(class)
}

/// The class's file, without the changes of agents that can retransform it.
pub fn base_bytes(class: &Class) -> Option<Vec<u8>> {
    class.base_bytes.get().map(|bytes| bytes.to_vec()).or_else(|| loader::read_boot_class(class))
}

/// Parses, compares and verifies. The caller keeps the class loaded.
pub fn check(thread: &Thread, class: ClassRef, bytes: ClassBytes) -> Result<Replacement, Refusal> {
    room::make_room(thread, bytes.current().len())?;
    let parse = |bytes: &[u8]| define::parse(thread, &class.loader, bytes, &Definition::default());
    let mut file = parse(bytes.current())?;
    require(file.name == class.name, Refusal::OtherName)?;
    for listener in events::CLASS_DERIVING.listeners() {
        let (loader, superclass, bytes) = (class.loader, class.superclass, bytes.current());
        listener(
            thread,
            &mut Derivation { loader, superclass, redefined: Some(class), bytes, file: &mut file, parse: &parse },
        )?;
    }
    compare_classes(&class, &file)?;
    file.methods = in_order_of(&class, std::mem::take(&mut file.methods))?;
    class.link(thread)?;
    verify::verify_view(thread, &class, &file.view())?;
    Ok(Replacement { class, file, base_bytes: bytes.base.into() })
}

fn require(condition: bool, refusal: Refusal) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(refusal) }
}

fn compare_classes(class: &Class, new: &ClassFile) -> Result<(), Refusal> {
    let old = &class.file;
    require(new.super_name == old.super_name && new.interfaces == old.interfaces, Refusal::OtherSupertypes)?;
    require(new.flags == old.flags, Refusal::OtherModifiers)?;
    require(relations(new) == relations(old), Refusal::OtherAttributes)?;
    let declared = class.fields.iter().filter(|field| !field.is_injected()).map(|field| &field.info);
    let [old_fields, new_fields] = [Vec::from_iter(declared), Vec::from_iter(&new.fields)]
        .map(|fields| Vec::from_iter(fields.into_iter().map(|field| (field.flags, &field.name, &field.descriptor))));
    require(new_fields == old_fields, Refusal::OtherFields)
}

/// The names in the attributes that must not change.
fn relations(file: &ClassFile) -> [Option<Vec<&Name>>; 4] {
    let sorted = |indices: &[u16]| {
        let mut names: Vec<&Name> = indices.iter().filter_map(|&index| file.pool.class_name(index)).collect();
        names.sort_by_key(|name| name.as_str());
        names
    };
    let components = file.record_components.as_ref();
    [
        file.nest_host.map(|host| sorted(&[host])),
        Some(sorted(&file.nest_members)),
        file.permitted_subclasses.as_deref().map(sorted),
        components.map(|components| {
            components
                .iter()
                .flat_map(|it| [&it.name, &it.descriptor, it.generic_signature.as_ref().unwrap_or(&it.descriptor)])
                .collect()
        }),
    ]
}

fn in_order_of(class: &Class, methods: Vec<MethodInfo>) -> Result<Vec<MethodInfo>, Refusal> {
    let mut ordered = vec![None; class.methods.len()];
    for info in methods {
        let old = class.declared_method(&info.name, &info.descriptor).ok_or(Refusal::MethodAdded)?;
        require(
            (old.flags() ^ info.flags) - AccessFlags::NATIVE == AccessFlags::empty(),
            Refusal::OtherMethodModifiers,
        )?;
        ordered[usize::from(old.index)] = Some(info);
    }
    ordered.into_iter().collect::<Option<_>>().ok_or(Refusal::MethodDeleted)
}

/// Every call that begins after this returns runs the new code. No thread sees some of the classes replaced and others not.
pub fn replace(thread: &Thread, replacements: Vec<Replacement>) {
    let _only_one = thread.blocking(|| REPLACING.lock());
    let classes: Vec<ClassRef> = replacements.iter().map(|replacement| replacement.class).collect();
    let redefined_count = &*agents::REDEFINED_COUNT;
    // First the old methods leave compiled code, and the interpreter takes every call of them.
    dependencies::change_methods(thread, || {
        for method in classes.iter().flat_map(|class| class.methods.iter()) {
            method.is_superseded.store(true, Relaxed);
        }
    });
    safepoint::stop_the_world(thread, |_| {
        for replacement in replacements {
            install(replacement);
        }
        let loaded = Loader::all().into_iter().flat_map(|loader| loader.defined_classes());
        for class in loaded.filter(|class| classes.iter().any(|redefined| class.is_subtype_of(redefined))) {
            // SAFETY: the world is stopped.
            unsafe { class.select_newest_methods() };
            thread.scope(|| {
                // Reflection drops what it has cached.
                let mirror = class.java_class(thread);
                mirror.set(redefined_count, mirror.get::<i32>(redefined_count).wrapping_add(1));
            });
        }
    });
}

fn install(Replacement { class, mut file, base_bytes }: Replacement) {
    let previous = class.version();
    let first = previous.succession.get().map_or(previous, |succession| succession.first);
    let annotation_pool = file.move_annotations_to(previous.annotation_pool());
    // SAFETY: the methods only keep the pointer, and it is written before they are published.
    let version: VersionRef = unsafe { class.owner.reserve(0) };
    let infos = std::mem::take(&mut file.methods).into_iter().zip(&previous.methods);
    let home = MethodHome { holder: class, version, file: &file, loader: class.loader, owner: class.owner };
    let methods = infos.map(|(info, old)| home.method(info, old.index, old.dispatch_offset));
    let methods = methods.collect();
    class.owner.charge(base_bytes.len());
    let succession = Box::new(Succession { first, previous, annotation_pool }).into();
    // SAFETY: it was reserved above.
    unsafe {
        version.write(Version { base_bytes: base_bytes.into(), succession, ..Version::new(class, file, methods) })
    };

    for (old, new) in previous.methods.iter().zip(&version.methods) {
        // A call of it must now look for the newest version.
        if let Some(body) = old.body.get() {
            body.has_plain_entry.store(false, Relaxed);
        }
        // The same class may be listed twice.
        old.is_superseded.store(true, Relaxed);
        new.native_function.store(old.native_function.load(Relaxed), Relaxed);
        if !equivalence::same_code((old.code(), &previous.file), (new.code(), &version.file)) {
            for earlier in old.versions().take_while(|earlier| !earlier.is_obsolete()) {
                earlier.has_been_changed.store(true, Relaxed);
            }
        }
    }
    class.version.store(version.address(), Release);
}
