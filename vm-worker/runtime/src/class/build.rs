//! Puts a [`Class`] together from a parsed file and its loaded supertypes.

use std::mem::offset_of;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use rustc_hash::FxHashSet;
use vm_classfile::{AccessFlags, ClassFile, FieldInfo, Hints, MethodInfo, Name, descriptor};
use vm_heap::Shape;

use super::vtable::Entry;
use super::{layout, vtable};
use crate::arch::adapter;
use crate::kernels::math;
use crate::library::error;
use crate::metadata::class::{PRIMARY_SLOTS, SECONDARY_SLOTS};
use crate::metadata::owner::{Owner, OwnerRef};
use crate::metadata::{Category, Version, VersionRef};
use crate::{Class, ClassRef, Field, JavaResult, LoaderRef, Method, MethodRef, PackageRef, Thread, library};

static NEXT_SECONDARY_SLOT: AtomicUsize = AtomicUsize::new(0);

/// What every kind of class has.
pub(crate) struct Identity {
    pub name: Name,
    pub loader: LoaderRef,
    pub owner: OwnerRef,
    pub package: PackageRef,
    pub superclass: Option<ClassRef>,
    pub interfaces: Box<[ClassRef]>,
}

/// What the methods of one version share. Neither the class nor the version need be written yet.
pub(super) struct MethodHome<'a> {
    pub holder: ClassRef,
    pub version: VersionRef,
    pub file: &'a ClassFile,
    pub loader: LoaderRef,
    pub owner: OwnerRef,
}

impl MethodHome<'_> {
    pub fn method(&self, info: MethodInfo, index: u16, dispatch_offset: u32) -> MethodRef {
        let is_replaced = self.loader.is_boot() && math::function(&self.file.name, &info.name).is_some();
        let method =
            Method { dispatch_offset, ..Method::new(self.holder, self.version, index, self.file.version.major, info) };
        if is_replaced { method.made_native() } else { method }.move_into(&self.owner)
    }
}

/// For an array or a primitive type.
pub(super) fn with_empty_version(this: ClassRef, owner: OwnerRef) -> (ClassRef, VersionRef) {
    (this, owner.allocate(Version::new(this, ClassFile::default(), Box::default())))
}

pub(crate) fn instance_class(
    thread: &Thread,
    mut file: ClassFile,
    mut identity: Identity,
    is_hidden: bool,
) -> JavaResult<ClassRef> {
    let (superclass, is_boot, owner) = (identity.superclass, identity.loader.is_boot(), identity.owner);
    if is_boot {
        file.fields.extend(library::injected_fields(&file.name).iter().map(injected_field));
    }
    let placement = layout::place(&file, superclass.as_deref(), is_boot);
    let plan = vtable::plan(&file.methods, file.flags.is_interface(), superclass.as_deref(), identity.package);
    if let Some(method) = plan.overridden_final {
        let (class, holder) = (file.name.replace('/', "."), method.holder);
        let message = format!("class {class} overrides final method {holder}.{}{}", method.name(), method.descriptor());
        return Err(thread.throw(&error::INCOMPATIBLE_CLASS_CHANGE, message));
    }

    // SAFETY: fields and methods only keep the pointer, and `finish` writes the class.
    let this = unsafe { owner.reserve(plan.entries.len() * size_of::<MethodRef>()) };
    let fields = (std::mem::take(&mut file.fields).into_iter().zip(placement.offsets).zip(0..))
        .map(|((info, offset), index)| owner.allocate(Field { holder: this, offset, index, info }));
    // SAFETY: likewise, and it is written below.
    let version: VersionRef = unsafe { owner.reserve(0) };
    let infos = std::mem::take(&mut file.methods).into_iter().zip(plan.dispatch_offsets).zip(0..);
    let home = MethodHome { holder: this, version, file: &file, loader: identity.loader, owner };
    let methods: Box<[MethodRef]> = infos.map(|((info, offset), index)| home.method(info, index, offset)).collect();
    let table: Vec<MethodRef> = (plan.entries.into_iter())
        .map(|entry| match entry {
            Entry::Inherited(method) => method,
            Entry::Own(index) => methods[index],
        })
        .collect();
    if is_hidden {
        identity.name = format!("{}+0x{:016x}", identity.name, this.address()).into();
    }
    let depth = if !file.flags.is_interface() { superclass.map_or(Some(0), |class| class.depth_below()) } else { None };
    let is_nonempty_finalizer = |method: &MethodRef| {
        method.is_named("finalize", "()V") && method.code().is_none_or(|code| code.bytes.len() > 1)
    };
    let supertypes = identity.interfaces.iter().copied().chain(superclass).collect();
    let class = Class {
        modifiers: modifiers(&file),
        access_flags: i32::from(file.flags.bits()),
        fields: fields.collect(),
        is_hidden,
        has_finalizer: table.iter().any(is_nonempty_finalizer) && !crate::process::options().disables_finalization,
        layout: placement.layout,
        ..blank((this, version), identity, Category::Instance, placement.shape, depth, supertypes)
    };
    // SAFETY: both were reserved, and `this` with room for the table.
    unsafe {
        version.write(Version::new(this, file, methods));
        Ok(finish(this, class, &table))
    }
}

fn injected_field(&(name, field_descriptor): &(&str, &str)) -> FieldInfo {
    FieldInfo {
        flags: AccessFlags::PRIVATE,
        name: name.into(),
        descriptor: field_descriptor.into(),
        basic_type: descriptor::basic_type(field_descriptor).expect("an injected field is not void"),
        hints: Hints::STABLE,
        constant_value: None,
        generic_signature: None,
        annotations: Default::default(),
    }
}

/// A nested class's modifiers are in its InnerClasses entry.
fn modifiers(file: &ClassFile) -> i32 {
    let entry = file.inner_classes.iter().find(|entry| file.pool.class_name(entry.inner) == Some(&file.name));
    i32::from((entry.map_or(file.flags, |entry| entry.flags) - AccessFlags::SUPER - AccessFlags::MODULE).bits())
}

impl Class {
    /// The primary slot of a class that comes next after this one in a chain of supertypes, if it gets one.
    pub(super) fn depth_below(&self) -> Option<usize> {
        Some(self.display_slot() + 1).filter(|&depth| depth < PRIMARY_SLOTS)
    }
}

/// A class with no members. `supertypes` need list only those from which all the others follow.
pub(super) fn blank(
    (this, version): (ClassRef, VersionRef),
    identity: Identity,
    category: Category,
    shape: Shape,
    depth: Option<usize>,
    supertypes: Vec<ClassRef>,
) -> Class {
    let slot = depth.unwrap_or_else(|| PRIMARY_SLOTS + NEXT_SECONDARY_SLOT.fetch_add(1, Relaxed) % SECONDARY_SLOTS);
    let mut seen = FxHashSet::default();
    let supertypes: Box<[ClassRef]> = (supertypes.iter())
        .flat_map(|class| std::iter::once(class).chain(&class.supertypes).copied())
        .filter(|class| seen.insert(*class))
        .collect();
    let mut display = [0; PRIMARY_SLOTS + SECONDARY_SLOTS];
    for class in supertypes.iter().rev() {
        display[class.display_slot()] = class.address();
    }
    display[slot] = this.address();
    let mirror = identity.owner.root(None);
    Class {
        shape: Shape { owner: identity.owner.id(), ..shape },
        display,
        check_offset: (offset_of!(Class, display) + slot * size_of::<u32>()) as u32,
        mirror_slot: mirror.address(),
        component: None,
        modifiers: 0,
        access_flags: 0,
        category,
        initialized: AtomicBool::new(category != Category::Instance),
        interface_cache: [const { AtomicU64::new(0) }; _],
        name: identity.name,
        loader: identity.loader,
        owner: identity.owner,
        package: identity.package,
        superclass: identity.superclass,
        interfaces: identity.interfaces,
        supertypes,
        fields: Box::default(),
        version: version.address().into(),
        mirror,
        is_hidden: false,
        has_finalizer: false,
        primitive_type: None,
        layout: Default::default(),
        vtable_length: 0,
        state: Default::default(),
        array: Default::default(),
        nest_host: Default::default(),
        selections: Default::default(),
        family: Default::default(),
    }
}

/// # Safety
/// `this` was reserved with room for the table, and is not written yet.
pub(super) unsafe fn finish(this: ClassRef, class: Class, table: &[MethodRef]) -> ClassRef {
    // SAFETY: the table fills the trailing bytes that were reserved, and `this` is written once, here.
    unsafe {
        let first = (this.address() as usize + size_of::<Class>()) as *mut MethodRef;
        first.copy_from_nonoverlapping(table.as_ptr(), table.len());
        this.write(Class { vtable_length: table.len() as u32, ..class })
    }
}

impl Method {
    /// Moves it into the metaspace, where an unloaded method may have counted before.
    pub(crate) fn move_into(self, owner: &Owner) -> MethodRef {
        let method = owner.allocate(Method { entry: adapter::interpreter_adapter().into(), ..self });
        method.counters().clear();
        method
    }
}
