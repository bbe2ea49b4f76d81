//! Ties loaders and modules to the library's `ClassLoader` and `Module` objects. Nothing here reaches a safepoint.

use crate::library::{class, field};
use crate::memory::strings;
use crate::metadata::loader::LOADERS;
use crate::metadata::owner::Owner;
use crate::{Class, ClassRef, Handle, Loader, LoaderRef, Meta, Module, ModuleRef, Root, Thread};

impl Loader {
    /// The VM's side of a `java.lang.ClassLoader`; null is the boot loader. There is no safepoint.
    pub fn of(thread: &Thread, object: Option<Handle>) -> LoaderRef {
        let Some(object) = object else { return Loader::boot() };
        // SAFETY: only this function sets the field.
        let existing = || unsafe { Meta::from_address(object.get(&field::LOADER_ADDRESS)) };
        existing().unwrap_or_else(|| {
            let mut loaders = LOADERS.others.lock();
            existing().unwrap_or_else(|| {
                let is_built_in =
                    [&class::PLATFORM_LOADER, &class::APPLICATION_LOADER].iter().any(|known| known.is(&object.class()));
                let loader = Loader::create(
                    if is_built_in { Owner::permanent() } else { Owner::create() },
                    Some(object.object()),
                );
                object.set(&field::LOADER_OWNER, loader.owner.id());
                if let Some(module) = object.get_reference(thread, &field::LOADER_UNNAMED_MODULE) {
                    loader.unnamed_module.bind(module);
                }
                object.set(&field::LOADER_ADDRESS, loader.address());
                loaders.push(loader);
                loader
            })
        })
    }

    fn is_instance_of(&self, class: &crate::library::KnownClass) -> bool {
        self.object.as_ref().and_then(Root::object).is_some_and(|object| class.is(&Class::of(object)))
    }

    /// The boot and platform loaders may define `java.*`, and their classes' annotations speak to the VM.
    pub fn is_privileged(&self) -> bool {
        self.is_boot() || self.is_instance_of(&class::PLATFORM_LOADER)
    }

    /// One of those that hold reflection's generated accessors.
    pub fn is_for_reflection(&self) -> bool {
        self.is_instance_of(&class::REFLECTION_LOADER)
    }

    pub fn object(&self, thread: &Thread) -> Option<Handle> {
        self.object.as_ref()?.get(thread)
    }

    /// `'app'`, or the loader's class and identity hash.
    pub fn name_and_id(&self, thread: &Thread) -> String {
        let Some(object) = self.object(thread) else { return "'bootstrap'".into() };
        let name = object.get_reference(thread, &field::LOADER_NAME_AND_ID);
        name.map_or_else(|| object.class().external_name(), |name| strings::to_text(thread, name))
    }
}

impl Module {
    /// The VM's side of a `java.lang.Module`; `None` for a named one that was never defined.
    pub fn of(thread: &Thread, object: Handle) -> Option<ModuleRef> {
        // SAFETY: only `bind` sets the field.
        let bound = unsafe { Meta::from_address(object.get(&field::MODULE_ADDRESS)) };
        let loader = || Loader::of(thread, object.get_reference(thread, &field::MODULE_LOADER));
        bound.or_else(|| object.get_reference(thread, &field::MODULE_NAME).is_none().then(|| loader().unnamed_module))
    }

    pub fn bind(&self, object: Handle) {
        self.object.set(Some(object.object()));
        object.set(&field::MODULE_ADDRESS, std::ptr::from_ref(self) as usize as u32);
    }

    /// Gives the classes that were defined before the module had an object their `Class.module`.
    pub fn adopt_early_classes(&self, thread: &Thread) {
        let elements = self.loader.defined_classes().into_iter().chain(Class::primitives().iter().copied());
        let classes =
            elements.flat_map(|class| std::iter::successors(Some(class), |class: &ClassRef| class.known_array_class()));
        for class in classes.filter(|class| std::ptr::eq(&*class.module(), self)) {
            thread.scope(|| class.java_class(thread).set_reference(thread, &field::CLASS_MODULE, self.object(thread)));
        }
    }

    pub fn object(&self, thread: &Thread) -> Option<Handle> {
        self.object.get(thread)
    }
}
