//! The uses of the library's names that may load a class, and so may reach a safepoint.

use crate::library::known::{KnownClass, KnownField, KnownMethod};
use crate::memory::{allocate, oop};
use crate::{ClassRef, Handle, JavaResult, Loader, Method, Thread, Value};

impl KnownClass {
    pub fn load(&self, thread: &Thread) -> JavaResult<ClassRef> {
        match self.if_loaded() {
            Some(class) => Ok(class),
            None => Loader::boot().resolve(thread, self.name),
        }
    }

    /// Loads the class, if the library has it, and so may reach a safepoint.
    #[inline]
    pub fn is_present(&self) -> bool {
        self.resolved.get().unwrap_or_else(|| self.demand()).is_some()
    }

    #[cold]
    fn demand(&self) -> &Option<ClassRef> {
        let load = || {
            oop::assert_safepoint_allowed();
            Thread::with_current(|thread| Loader::boot().load(thread, self.name).ok())?
        };
        let found = self.if_loaded().map(Some).or_else(load);
        // A class that exists and could not be loaded must not be remembered as absent.
        let found = found.unwrap_or_else(|| panic!("{} could not be loaded", self.name));
        self.resolved.get_or_init(|| found)
    }
}

impl KnownField {
    /// Loads its class.
    #[inline]
    pub fn is_present(&self) -> bool {
        self.class.is_present() && self.is_declared()
    }
}

impl KnownMethod {
    /// Loads its class.
    pub fn is_present(&self) -> bool {
        self.class.is_present() && self.find().is_some()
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
