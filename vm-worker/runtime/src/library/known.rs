//! Classes and members of the library that the VM names. Each is looked up at its first use.
//!
//! Dereferencing one panics if the library lacks it. It reaches a safepoint only if the class is not loaded yet.

use std::ops::Deref;
use std::sync::OnceLock;

use crate::memory::allocate;
use crate::{Class, ClassRef, Field, FieldRef, Handle, JavaResult, Loader, Method, MethodRef, Thread, Value};

/// A class of the boot loader.
pub struct KnownClass {
    pub name: &'static str,
    resolved: OnceLock<ClassRef>,
}

impl KnownClass {
    pub const fn new(name: &'static str) -> KnownClass {
        KnownClass { name, resolved: OnceLock::new() }
    }

    pub fn load(&self, thread: &Thread) -> JavaResult<ClassRef> {
        match self.if_loaded() {
            Some(class) => Ok(class),
            None => Loader::boot().resolve(thread, self.name),
        }
    }

    #[inline]
    pub(crate) fn if_loaded(&self) -> Option<ClassRef> {
        let look_up = || Loader::boot().find_loaded(self.name).map(|class| *self.resolved.get_or_init(|| class));
        self.resolved.get().copied().or_else(look_up)
    }

    /// Loads nothing.
    #[inline]
    pub fn is(&self, class: &Class) -> bool {
        match self.resolved.get() {
            Some(known) => known.address() == class.address(),
            None => class.name == self.name && class.loader.is_boot(),
        }
    }

    /// Loads nothing.
    pub fn is_supertype_of(&self, class: &Class) -> bool {
        self.if_loaded().is_some_and(|known| class.is_subtype_of(&known))
    }

    #[cold]
    fn demand(&self) -> &ClassRef {
        let class = self.if_loaded().or_else(|| self.load(Thread::current()?).ok());
        self.resolved.get_or_init(|| class.unwrap_or_else(|| panic!("the class library has no {}", self.name)))
    }
}

impl Deref for KnownClass {
    type Target = Class;

    #[inline]
    fn deref(&self) -> &Class {
        self.resolved.get().unwrap_or_else(|| self.demand())
    }
}

/// A field that its class declares.
pub struct KnownField {
    pub class: &'static KnownClass,
    name: &'static str,
    resolved: OnceLock<FieldRef>,
}

impl KnownField {
    pub const fn new(class: &'static KnownClass, name: &'static str) -> KnownField {
        KnownField { class, name, resolved: OnceLock::new() }
    }

    #[cold]
    fn demand(&self) -> &FieldRef {
        let field = self.class.fields.iter().find(|field| field.name() == self.name).copied();
        self.resolved.get_or_init(|| field.unwrap_or_else(|| panic!("{} has no field {}", self.class.name, self.name)))
    }
}

impl Deref for KnownField {
    type Target = Field;

    #[inline]
    fn deref(&self) -> &Field {
        self.resolved.get().unwrap_or_else(|| self.demand())
    }
}

/// A method that its class declares. Calling it initializes the class.
pub struct KnownMethod {
    pub class: &'static KnownClass,
    name: &'static str,
    descriptor: &'static str,
    resolved: OnceLock<MethodRef>,
}

impl KnownMethod {
    pub const fn new(class: &'static KnownClass, name: &'static str, descriptor: &'static str) -> KnownMethod {
        KnownMethod { class, name, descriptor, resolved: OnceLock::new() }
    }

    fn initialized(&self, thread: &Thread) -> JavaResult<&Method> {
        self.class.load(thread)?.initialize(thread)?;
        Ok(self)
    }

    /// A receiver comes first among the arguments.
    pub fn call(&self, thread: &Thread, arguments: &[Value]) -> JavaResult<Value> {
        self.initialized(thread)?.invoke(thread, arguments)
    }

    pub fn call_virtual(&self, thread: &Thread, arguments: &[Value]) -> JavaResult<Value> {
        self.initialized(thread)?.invoke_virtual(thread, arguments)
    }

    /// For a constructor: makes the object too.
    pub fn construct(&self, thread: &Thread, arguments: &[Value]) -> JavaResult<Handle> {
        let object = allocate::instantiate(thread, &*self.class.load(thread)?)?;
        self.invoke(thread, &[&[object.into()], arguments].concat())?;
        Ok(object)
    }
}

impl Deref for KnownMethod {
    type Target = Method;

    fn deref(&self) -> &Method {
        self.resolved.get().unwrap_or_else(|| {
            let method = self.class.declared_method(self.name, self.descriptor);
            let missing = || panic!("{} has no method {}{}", self.class.name, self.name, self.descriptor);
            self.resolved.get_or_init(|| method.unwrap_or_else(missing))
        })
    }
}

/// Declares [`KnownClass`]es: `NAME = "java/lang/Name";`.
#[macro_export]
macro_rules! known_classes {
    ($($constant:ident = $name:literal;)*) => {
        $(pub static $constant: $crate::library::KnownClass = $crate::library::KnownClass::new($name);)*
    };
}

/// Declares [`KnownField`]s: `NAME = CLASS, "name";`.
#[macro_export]
macro_rules! known_fields {
    ($($constant:ident = $class:expr, $name:literal;)*) => {
        $(pub static $constant: $crate::library::KnownField = $crate::library::KnownField::new(&$class, $name);)*
    };
}

/// Declares [`KnownMethod`]s: `NAME = CLASS, "name", "()V";`.
#[macro_export]
macro_rules! known_methods {
    ($($constant:ident = $class:expr, $name:literal, $descriptor:literal;)*) => {$(
        pub static $constant: $crate::library::KnownMethod = $crate::library::KnownMethod::new(&$class, $name, $descriptor);
    )*};
}
