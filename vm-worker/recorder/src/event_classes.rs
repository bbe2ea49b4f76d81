//! Turns a subclass of the library's `Event` into one that records, as it is defined. Only the library's own events wait
//! for a recording, which redefines them.
//!
//! The VM adds the fields and the empty methods, and the library writes the methods' code.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashSet;
use vm_classfile::bytecode::op;
use vm_classfile::extend::{self, Member};
use vm_classfile::{AccessFlags, BasicType, ClassFile, Constant};
use vm_runtime::class::redefine;
use vm_runtime::class::redefine::Refusal;
use vm_runtime::events::{ClassBytes, Derivation, OnCreation};
use vm_runtime::library::error;
use vm_runtime::library::recorder::{self as known, STYLE};
use vm_runtime::memory::allocate;
use vm_runtime::{Class, ClassRef, FieldRef, Handle, JavaResult, Loader, LoaderRef, Method, Thread};

use super::constants;

const ADDED: AccessFlags = AccessFlags::SYNTHETIC;
const STAMP: AccessFlags = ADDED.union(AccessFlags::PRIVATE).union(AccessFlags::TRANSIENT);
const HANDLER: AccessFlags = ADDED.union(AccessFlags::PRIVATE).union(AccessFlags::STATIC);
const METHODS: [Member; 5] = [
    stub("begin", "()V", &[op::RETURN]),
    stub("end", "()V", &[op::RETURN]),
    stub("commit", "()V", &[op::RETURN]),
    stub("isEnabled", "()Z", &[op::ICONST_0, op::IRETURN]),
    stub("shouldCommit", "()Z", &[op::ICONST_0, op::IRETURN]),
];

static UNLOADED: AtomicU64 = AtomicU64::new(0);

const fn stub(name: &'static str, descriptor: &'static str, code: &'static [u8]) -> Member<'static> {
    Member { code: Some(code), ..Member::new(ADDED.union(AccessFlags::PUBLIC), name, descriptor) }
}

fn added_fields(file: &ClassFile) -> [Member<'static>; 3] {
    // The events of `java.base` must not name a class of `jdk.jfr`.
    let is_in_base = file.name.starts_with(known::LIBRARY_EVENT_PACKAGES[0]);
    let handler_type = if is_in_base { "Ljava/lang/Object;" } else { STYLE.class_field_type };
    [
        Member::new(HANDLER, STYLE.class_field, handler_type),
        Member::new(STAMP, "startTime", "J"),
        Member::new(STAMP, "duration", "J"),
    ]
}

/// Changes the few classes of `jdk.jfr` that count on what only HotSpot does.
pub(crate) fn adapt_library(file: &mut ClassFile) {
    if file.name == known::EVENT.name {
        // Its methods are final only to keep javac from overriding them.
        file.methods.iter_mut().for_each(|method| method.flags -= AccessFlags::FINAL);
    } else if file.name == known::METADATA_LOADER.name {
        for method in file.methods.iter_mut().filter(|method| method.name == known::METADATA_READER) {
            method.flags |= AccessFlags::NATIVE;
            method.code = None;
        }
    } else if file.name == known::ENABLED_FIELD.0 {
        // No redefinition makes a compiled loop look at it again.
        let enabled = file.fields.iter_mut().filter(|field| field.name == known::ENABLED_FIELD.1);
        enabled.for_each(|field| field.flags |= AccessFlags::VOLATILE);
    }
}

fn is_concrete_event(flags: AccessFlags, superclass: Option<ClassRef>) -> bool {
    !flags.contains(AccessFlags::ABSTRACT)
        && superclass.is_some_and(|class| class.ancestry().any(|ancestor| known::BASE_EVENT.is(&ancestor)))
}

/// Replaces `file` if it is an event class. One that has a member of the VM's already stays as it is, and is silent.
pub(crate) fn instrument(thread: &Thread, derivation: &mut Derivation) -> JavaResult<Option<OnCreation>> {
    let Derivation { loader, superclass, redefined, bytes, parse, .. } = *derivation;
    let file = &mut *derivation.file;
    let superclass = match superclass {
        Some(class) if is_concrete_event(file.flags, superclass) => class,
        _ => return Ok(None),
    };
    let is_stub = |method: &vm_classfile::MethodInfo| {
        METHODS.iter().any(|stub| method.name == stub.name && method.descriptor == stub.descriptor)
    };
    let added_fields = added_fields(file);
    let is_added = |field: &vm_classfile::FieldInfo| {
        added_fields.iter().any(|added| field.name == added.name && field.descriptor == added.descriptor)
    };
    let is_free = !file.methods.iter().any(is_stub) && !file.fields.iter().any(is_added);
    let Some(bytes) = extend::add_members(bytes, &added_fields, &METHODS) else { return Ok(None) };
    if !is_free {
        return Ok(None);
    }
    if !is_worth_instrumenting(loader, file) {
        *file = parse(&bytes)?;
        return Ok(None);
    }

    // The library would reflect on the superclasses, which may load the very class that is being defined. So it is
    // shown their members as the class's own, unless only the real class can say what they mean.
    let (fields, settings) = inherited_members(file, &superclass);
    let registered = redefined.filter(|class| handler(thread, class).is_some());
    let needs_real_superclass =
        registered.is_some() || loader.is_boot() || hides_a_field(file, &superclass) || is_throttled(&superclass);
    let lent = if !needs_real_superclass { extend::add_members(&bytes, &fields, &settings) } else { None };
    let shown_superclass = if lent.is_some() { known::BASE_EVENT.load(thread)? } else { superclass };
    // The upcall for a new class would define a second handler for one that is registered.
    let (upcall, shown_class) = match registered {
        Some(class) => (&known::REINSTRUMENT, class),
        None => (&known::INSTRUMENT, shown_superclass),
    };
    // The id is written into the code, and must stay the one under which the class was registered.
    let type_id = redefined.map_or_else(constants::new_key, |class| constants::type_id(&class));
    let (own_fields, own_methods) = (file.fields.len(), file.methods.len());
    let mut arguments = vec![
        (type_id as i64).into(),
        true.into(),
        shown_class.java_class(thread).into(),
        allocate::primitive_array(thread, BasicType::Byte, lent.as_ref().unwrap_or(&bytes))?.into(),
    ];
    if STYLE.has_configurations {
        arguments.insert(2, loader.is_boot().into());
    }
    let instrumented = thread.non_null(upcall.call(thread, &arguments)?.reference())?;
    *file = parse(&instrumented.to_vec())?;
    file.fields.truncate(own_fields + added_fields.len());
    file.methods.truncate(own_methods + METHODS.len());
    Ok(Some(Box::new(move |class| adopt(class, type_id))))
}

/// Redefines the library's events that were loaded before there was a recorder.
pub fn instrument_early_ones(thread: &Thread) -> JavaResult<()> {
    let is_waiting = |class: &ClassRef| {
        handler_field(class).is_some() && !is_instrumented(class) && is_worth_instrumenting(class.loader, &class.file)
    };
    let mut replacements = Vec::new();
    for class in Loader::boot().defined_classes().into_iter().filter(is_waiting) {
        let Some(bytes) = redefine::base_bytes(&class) else { continue };
        adopt(&class, constants::type_id(&class));
        match redefine::check(thread, class, ClassBytes { base: bytes.into(), retransformed: None }) {
            Ok(replacement) => replacements.push(replacement),
            Err(Refusal::Thrown(thrown)) => return Err(thrown),
            Err(_) => return Err(thread.throw(&error::INTERNAL, format!("{class} cannot be instrumented"))),
        }
    }
    if !replacements.is_empty() {
        redefine::replace(thread, replacements);
    }
    Ok(())
}

/// The library's own events cost nothing until there is a recorder, and some of them are never committed.
fn is_worth_instrumenting(loader: LoaderRef, file: &ClassFile) -> bool {
    if !known::LIBRARY_EVENT_PACKAGES.iter().any(|package| file.name.starts_with(package)) {
        return true;
    }
    let is_mirror = file.annotations.find(&file.pool, known::MIRROR_ANNOTATION).is_some();
    let is_fed = !known::EVENTS_OF_REDEFINED_CLASSES.iter().any(|start| file.name.starts_with(start));
    !loader.is_boot() || super::is_created() && is_fed && !is_mirror
}

fn event_ancestors(superclass: &Class) -> impl Iterator<Item = &Class> {
    std::iter::successors(Some(superclass), |class| class.superclass.as_deref())
        .take_while(|class| !known::BASE_EVENT.is(class))
}

/// The fields, and the methods that define settings.
fn inherited_members<'a>(file: &ClassFile, superclass: &'a Class) -> (Vec<Member<'a>>, Vec<Member<'a>>) {
    let is_inherited = |flags: AccessFlags| !flags.intersects(AccessFlags::PRIVATE | AccessFlags::STATIC);
    let (mut fields, mut settings) = (Vec::new(), Vec::<Member>::new());
    for class in event_ancestors(superclass) {
        for field in class.fields.iter().filter(|field| is_inherited(field.flags())) {
            fields.push(Member::new(field.flags(), field.name(), &field.info.descriptor));
        }
        for method in class.methods.iter().filter(|method| is_inherited(method.flags())) {
            let is_overridden = file.methods.iter().any(|own| own.name == *method.name())
                || settings.iter().any(|nearer| method.name() == nearer.name);
            if !is_overridden
                && method.info.annotations.find(class.annotation_pool(), known::SETTING_ANNOTATION).is_some()
            {
                let declared = Member::new(AccessFlags::NATIVE, method.name(), method.descriptor());
                settings.push(Member { annotation: Some(known::SETTING_ANNOTATION), ..declared });
            }
        }
    }
    (fields, settings)
}

fn is_throttled(superclass: &Class) -> bool {
    event_ancestors(superclass)
        .any(|class| class.file.annotations.find(&class.file.pool, known::THROTTLE_ANNOTATION).is_some())
}

fn hides_a_field(file: &ClassFile, superclass: &Class) -> bool {
    let mut nearer: FxHashSet<&str> =
        file.fields.iter().map(|field| &*field.name).chain(added_fields(file).map(|field| field.name)).collect();
    let mut fields = event_ancestors(superclass).flat_map(|class| &class.fields);
    fields.any(|field| !nearer.insert(field.name()) && !field.flags().contains(AccessFlags::PRIVATE))
}

/// The new code calls into a package that the library exports only when the class is registered, if at all.
fn adopt(class: &Class, type_id: u64) {
    constants::assign_key(class, type_id);
    if let Some(handlers) = Loader::boot().find_package(STYLE.package) {
        handlers.exports.write().modules.insert(class.module());
        class.module().reads.write().modules.insert(handlers.module);
    }
}

/// Whether it is an event class that was left as it is, for having one of the VM's members.
pub fn is_excluded(class: &Class) -> bool {
    is_concrete_event(class.flags(), class.superclass) && handler_field(class).is_none()
}

/// Whether the library has written its methods.
pub fn is_instrumented(class: &Class) -> bool {
    let [.., is_enabled, _] = METHODS;
    let method = class.declared_method(is_enabled.name, is_enabled.descriptor);
    method.is_some_and(|method| method.code().is_some_and(|code| Some(&*code.bytes) != is_enabled.code))
}

/// The static field for the library's handler or configuration, which only an event class has.
pub fn handler_field(class: &Class) -> Option<FieldRef> {
    class.fields.iter().copied().find(|field| field.flags() == HANDLER && field.name() == STYLE.class_field)
}

/// Whether it is `begin`, `commit` or one of their kin in an event class.
pub(crate) fn is_added_method(method: &Method) -> bool {
    METHODS.iter().any(|added| {
        method.flags() == added.flags && method.name() == added.name && method.descriptor() == added.descriptor
    }) && is_concrete_event(method.holder.flags(), method.holder.superclass)
        && handler_field(&method.holder).is_some()
}

pub fn handler(thread: &Thread, class: &Class) -> Option<Handle> {
    class.java_class(thread).get_reference(thread, &*handler_field(class)?)
}

/// Comes before a class's own initializer.
pub(crate) fn register(thread: &Thread, class: &Class) -> JavaResult<()> {
    let is_event = is_concrete_event(class.flags(), class.superclass) && handler_field(class).is_some();
    if is_event && class.ancestry().find_map(|class| asks_for_registration(&class)) == Some(true) {
        known::REGISTER.call(thread, &[class.java_class(thread).into()])?;
    }
    Ok(())
}

/// What the class's own `@Registered` says.
fn asks_for_registration(class: &Class) -> Option<bool> {
    let pool = class.annotation_pool();
    Some(match *class.file.annotations.find(pool, known::REGISTERED_ANNOTATION)? {
        [.., b'Z', high, low] => pool.get(u16::from_be_bytes([high, low])) != Some(&Constant::Integer(0)),
        _ => true,
    })
}

/// The event classes that are initialized, or have got as far as being registered.
pub fn all(thread: &Thread) -> Vec<Handle> {
    let is_in_use = |class: &ClassRef| class.is_initialized() || handler(thread, class).is_some();
    let classes = Loader::all().into_iter().flat_map(|loader| loader.defined_classes());
    let events = classes.filter(|class| is_concrete_event(class.flags(), class.superclass)).filter(is_in_use);
    events.map(|class| class.java_class(thread)).collect()
}

pub(super) fn count_unloaded(classes: &[ClassRef]) {
    let events = classes.iter().filter(|class| is_concrete_event(class.flags(), class.superclass));
    UNLOADED.fetch_add(events.count() as u64, Relaxed);
}

pub fn unloaded_count() -> u64 {
    UNLOADED.load(Relaxed)
}
