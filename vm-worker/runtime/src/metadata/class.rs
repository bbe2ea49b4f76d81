//! A loaded class. It is immutable once defined, but for its state, its caches and its [`Version`].

use std::fmt;
use std::mem::offset_of;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Acquire;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use parking_lot::{Condvar, Mutex, RwLock};
use rustc_hash::FxHashMap;
use vm_classfile::{AccessFlags, BasicType, Name};
use vm_heap::{Object, Scan, Shape, layout};

use crate::{FieldRef, LoaderRef, Meta, MethodRef, ModuleRef, PackageRef, Root};

pub type ClassRef = Meta<Class>;

/// Classes this near to `Object` have a slot of their own in a subtype's `display`. The others share slots.
pub(crate) const PRIMARY_SLOTS: usize = 8;

pub(crate) const SECONDARY_SLOTS: usize = 24;

pub(crate) const INTERFACE_CACHE_SLOTS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Category {
    Instance,
    Array,
    Primitive,
}

/// The table of virtual methods follows it in memory. It dereferences to its newest [`Version`].
#[repr(C)]
pub struct Class {
    pub shape: Shape,
    /// The addresses of supertypes, each at its `check_offset`. Where two compete for a slot, the first has it.
    pub(crate) display: [u32; PRIMARY_SLOTS + SECONDARY_SLOTS],
    pub(crate) check_offset: u32,
    pub(crate) mirror_slot: u32,
    pub component: Option<ClassRef>,
    /// What `Class.getModifiers` returns.
    pub modifiers: i32,
    /// What `Reflection.getClassAccessFlags` returns.
    pub access_flags: i32,
    pub category: Category,
    pub(crate) initialized: AtomicBool,
    /// An interface method's address in the low half, and in the high half that of the method which it selects.
    pub(crate) interface_cache: [AtomicU64; INTERFACE_CACHE_SLOTS],

    /// In internal form: `java/lang/String`, `[I`, `int`. A hidden class's ends in `+0x` and its address.
    pub name: Name,
    pub loader: LoaderRef,
    pub owner: crate::metadata::owner::OwnerRef,
    /// For an array, its innermost element's.
    pub package: PackageRef,
    /// `Object` for an interface or an array.
    pub superclass: Option<ClassRef>,
    /// The direct ones.
    pub interfaces: Box<[ClassRef]>,
    /// Every proper supertype, once.
    pub supertypes: Box<[ClassRef]>,
    /// The declared ones in the file's order, then those that the VM has injected.
    pub fields: Box<[FieldRef]>,
    pub(crate) version: AtomicU32,
    pub mirror: Root,
    pub is_hidden: bool,
    pub has_finalizer: bool,
    /// For a primitive type but `void`.
    pub primitive_type: Option<BasicType>,
    pub(crate) layout: Layout,
    pub(crate) vtable_length: u32,
    pub(crate) state: Lifecycle,
    /// The address of the class of its arrays, or zero. Compiled code reads it.
    pub(crate) array: AtomicU32,
    pub(crate) nest_host: OnceLock<ClassRef>,
    pub(crate) selections: RwLock<FxHashMap<MethodRef, MethodRef>>,
    pub(crate) family: Family,
}

impl Class {
    #[inline]
    pub fn of(object: Object) -> ClassRef {
        // SAFETY: an object's header holds the address of its class, which outlives it.
        unsafe { Meta::at(object.class_address()) }
    }

    #[inline]
    pub fn address(&self) -> u32 {
        std::ptr::from_ref(self) as usize as u32
    }

    #[inline]
    pub fn to_ref(&self) -> ClassRef {
        // SAFETY: every class lives in the metaspace.
        unsafe { Meta::at(self.address()) }
    }

    pub fn flags(&self) -> AccessFlags {
        AccessFlags::from_bits_retain(self.access_flags as u16)
    }

    #[inline]
    pub fn is_array(&self) -> bool {
        self.category == Category::Array
    }

    pub fn is_primitive(&self) -> bool {
        self.category == Category::Primitive
    }

    pub fn is_interface(&self) -> bool {
        self.flags().is_interface()
    }

    pub fn is_instantiable(&self) -> bool {
        !self.flags().intersects(AccessFlags::INTERFACE | AccessFlags::ABSTRACT)
    }

    /// How values of this type are stored. `Reference` for `void` too.
    pub fn basic_type(&self) -> BasicType {
        self.primitive_type.unwrap_or(BasicType::Reference)
    }

    pub fn element_type(&self) -> Option<BasicType> {
        self.component.map(|component| component.basic_type())
    }

    /// The class itself, unless it is an array.
    pub fn innermost_element(&self) -> ClassRef {
        self.component.map_or(self.to_ref(), |component| component.innermost_element())
    }

    pub fn module(&self) -> ModuleRef {
        self.package.module
    }

    /// Whether a value of this class can be assigned to the other, which may be the same.
    #[inline]
    pub fn is_subtype_of(&self, other: &Class) -> bool {
        let found = self.display[other.display_slot() % self.display.len()];
        found == other.address() || (other.is_secondary() && found != 0 && self.supertypes.contains(&other.to_ref()))
    }

    #[inline]
    pub(crate) fn display_slot(&self) -> usize {
        (self.check_offset as usize - offset_of!(Class, display)) / size_of::<u32>()
    }

    #[inline]
    pub(crate) fn is_secondary(&self) -> bool {
        self.display_slot() >= PRIMARY_SLOTS
    }

    /// This class, then its superclasses.
    pub fn ancestry(&self) -> impl Iterator<Item = ClassRef> + use<> {
        std::iter::successors(Some(self.to_ref()), |class| class.superclass)
    }

    /// Every interface that it implements or extends, at any distance.
    pub(crate) fn all_interfaces(&self) -> impl Iterator<Item = ClassRef> {
        self.supertypes.iter().copied().filter(|class| class.is_interface())
    }

    pub fn declared_method(&self, name: &str, descriptor: &str) -> Option<MethodRef> {
        self.methods.iter().copied().find(|method| method.is_named(name, descriptor))
    }

    pub fn declared_field(&self, name: &str, descriptor: &str) -> Option<FieldRef> {
        self.fields.iter().copied().find(|field| field.name() == name && field.info.descriptor == descriptor)
    }

    /// What `Class.getName` returns.
    pub fn external_name(&self) -> String {
        let mut name = self.name.replace('/', ".");
        if let Some(plus) = name.rfind('+')
            && self.innermost_element().is_hidden
        {
            name.replace_range(plus..=plus, "/");
        }
        name
    }

    /// `Ljava/lang/String;`, `[I`, `I` or `V`.
    pub fn descriptor(&self) -> String {
        match self.category {
            Category::Instance => format!("L{};", self.name),
            Category::Array => self.name.to_string(),
            Category::Primitive => PRIMITIVE_LETTERS[self.basic_type() as usize..][..1].into(),
        }
    }

    #[inline]
    pub fn is_initialized(&self) -> bool {
        self.initialized.load(Acquire)
    }

    /// Whether its initializer has thrown.
    pub fn has_failed(&self) -> bool {
        *self.state.phase.lock() == Phase::Failed
    }

    pub fn is_linked(&self) -> bool {
        self.state.linked.load(Acquire) || self.is_initialized()
    }

    /// The class that a `java.lang.Class` stands for; `None` for any other object.
    #[inline]
    pub fn mirrored_by(object: Object) -> Option<ClassRef> {
        // SAFETY: a mirror holds its class's address in this word.
        (object.shape().scan == Scan::Mirror).then(|| unsafe { Meta::at(object.load(layout::MIRROR_CLASS)) })
    }

    pub fn known_array_class(&self) -> Option<ClassRef> {
        let address = self.array.load(Acquire);
        // SAFETY: it is a class's address, and an array class lives as long as its component.
        (address != 0).then(|| unsafe { ClassRef::at(address) })
    }
}

impl fmt::Display for Class {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.external_name())
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Layout {
    /// Where a subclass's fields may start.
    pub fields_end: usize,
    pub statics_size: usize,
    pub static_references: usize,
}

#[derive(Default)]
pub(crate) struct Lifecycle {
    pub(crate) linked: AtomicBool,
    pub(crate) phase: Mutex<Phase>,
    pub(crate) changed: Condvar,
    /// The cause of every later `NoClassDefFoundError`.
    pub(crate) failure: OnceLock<Root>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Phase {
    #[default]
    Fresh,
    /// By the thread with this id.
    Running(u32),
    Done,
    Failed,
}

#[derive(Default)]
pub(crate) struct Family {
    pub(crate) is_added: AtomicBool,
    /// The direct ones.
    pub(crate) subtypes: Mutex<Vec<ClassRef>>,
}

/// In the order of `BasicType`, with `void` in the place of `Reference`.
pub(crate) const PRIMITIVE_LETTERS: &str = "ZBCSIJFDV";
