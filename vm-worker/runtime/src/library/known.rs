//! Classes and members of the library that the VM names. Each is looked up at its first use.
//!
//! Where libraries differ, the VM asks `is_present` and never for a version, since updates of one release differ too.
//!
//! Dereferencing an entry is invisible at the place of use, so it never loads a class and never reaches a safepoint. It
//! panics unless the class is loaded: by start-up, by `load` or `is_present`, or because an instance is at hand.

use std::ops::Deref;
use std::sync::OnceLock;

use crate::{Class, ClassRef, Field, FieldRef, Loader, Method, MethodRef};

/// A class of the boot loader.
pub struct KnownClass {
    pub name: &'static str,
    pub(super) resolved: OnceLock<Option<ClassRef>>,
}

impl KnownClass {
    pub const fn new(name: &'static str) -> KnownClass {
        KnownClass { name, resolved: OnceLock::new() }
    }

    #[inline]
    pub fn if_loaded(&self) -> Option<ClassRef> {
        match self.resolved.get() {
            Some(class) => *class,
            None => Loader::boot().find_loaded(self.name).inspect(|&class| _ = self.resolved.set(Some(class))),
        }
    }

    /// Loads nothing.
    #[inline]
    pub fn is(&self, class: &Class) -> bool {
        match self.resolved.get() {
            Some(known) => known.is_some_and(|known| known.address() == class.address()),
            None => class.name == self.name && class.loader.is_boot(),
        }
    }

    /// Loads nothing.
    pub fn is_supertype_of(&self, class: &Class) -> bool {
        self.if_loaded().is_some_and(|known| class.is_subtype_of(&known))
    }

    /// `None` if the library is known to lack it.
    #[inline]
    fn loaded(&self) -> Option<&ClassRef> {
        self.resolved.get().unwrap_or_else(|| self.look_up()).as_ref()
    }

    #[cold]
    fn look_up(&self) -> &Option<ClassRef> {
        let class = self.if_loaded().unwrap_or_else(|| panic!("{} is used before it is loaded", self.name));
        self.resolved.get_or_init(|| Some(class))
    }
}

impl Deref for KnownClass {
    type Target = Class;

    #[inline]
    fn deref(&self) -> &Class {
        self.loaded().unwrap_or_else(|| panic!("the class library has no {}", self.name))
    }
}

/// A field that its class declares, under the first of these names that it has.
pub struct KnownField {
    pub class: &'static KnownClass,
    pub(super) names: &'static [&'static str],
    resolved: OnceLock<Option<FieldRef>>,
}

impl KnownField {
    pub const fn new(class: &'static KnownClass, names: &'static [&'static str]) -> KnownField {
        KnownField { class, names, resolved: OnceLock::new() }
    }

    /// Like `is_present`, for a class that is loaded.
    #[inline]
    pub fn is_declared(&self) -> bool {
        self.find().is_some()
    }

    #[inline]
    fn find(&self) -> Option<&FieldRef> {
        self.resolved.get().unwrap_or_else(|| self.demand()).as_ref()
    }

    #[cold]
    fn demand(&self) -> &Option<FieldRef> {
        let named = |name: &&str| self.class.loaded()?.fields.iter().find(|field| field.name() == name).copied();
        let found = self.names.iter().find_map(named);
        self.resolved.get_or_init(|| found)
    }
}

impl Deref for KnownField {
    type Target = Field;

    #[inline]
    fn deref(&self) -> &Field {
        self.find().unwrap_or_else(|| panic!("{} has no field {}", self.class.name, self.names[0]))
    }
}

/// A method that its class declares, with the first of these descriptors that it has. Calling it initializes the class.
pub struct KnownMethod {
    pub class: &'static KnownClass,
    pub(super) name: &'static str,
    pub(super) descriptors: &'static [&'static str],
    resolved: OnceLock<Option<MethodRef>>,
}

impl KnownMethod {
    pub const fn new(class: &'static KnownClass, name: &'static str, descriptors: &'static [&'static str]) -> Self {
        KnownMethod { class, name, descriptors, resolved: OnceLock::new() }
    }

    pub(super) fn find(&self) -> Option<&MethodRef> {
        let demand = || {
            let declared = |descriptor: &&str| self.class.loaded()?.declared_method(self.name, descriptor);
            let found = self.descriptors.iter().find_map(declared);
            self.resolved.get_or_init(|| found)
        };
        self.resolved.get().unwrap_or_else(demand).as_ref()
    }
}

impl Deref for KnownMethod {
    type Target = Method;

    fn deref(&self) -> &Method {
        self.find().unwrap_or_else(|| panic!("{} has no method {}{}", self.class.name, self.name, self.descriptors[0]))
    }
}
