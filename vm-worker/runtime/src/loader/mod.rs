//! Class loading (JVMS 5.3): how a loader is asked for a class.

mod boot_path;
pub(crate) mod constraints;
pub mod define;
mod objects;
mod package_access;
mod read_ahead;
pub(crate) mod room;
pub mod unload;

pub use boot_path::{is_jar, read_image};
pub(crate) use boot_path::{open as open_boot_path, read_boot_class};
use vm_classfile::descriptor;

use crate::class::describe;
use crate::library::{error, field, method};
use crate::memory::strings;
use crate::thread::monitor;
use crate::{Class, ClassRef, Handle, JavaResult, Loader, Thread, events};

impl Loader {
    /// By internal name, or an array's descriptor. The boot loader answers `None` for a class that it lacks, and so
    /// does a loader that returns null or a class of another name; other loaders throw.
    pub fn load(&self, thread: &Thread, name: &str) -> JavaResult<Option<ClassRef>> {
        if let Some(class) = self.find_loaded(name) {
            return Ok(Some(class));
        }
        if let Some(component) = name.strip_prefix('[') {
            let component = match descriptor::class_name(component) {
                _ if !descriptor::is_field(name) || descriptor::dimensions(name) > 255 => None,
                Some(component) => self.load(thread, component)?,
                None => Some(Class::primitive(descriptor::basic_type(component))),
            };
            return component.map(|component| component.array_class(thread)).transpose();
        }
        thread.require_java()?;
        thread.check_stack()?;
        let start = events::CLASS_LOADED.start();
        let found = self.search(thread, name)?;
        if let Some(class) = found {
            for listener in events::CLASS_LOADED.listeners() {
                listener(thread, start, class, self.to_ref());
            }
        }
        Ok(found)
    }

    fn search(&self, thread: &Thread, name: &str) -> JavaResult<Option<ClassRef>> {
        thread.scope(|| match self.object(thread) {
            None => boot_path::load(thread, name),
            // Reflection's loaders only ever delegate, and their classes must see private ones of the parent.
            Some(object) if self.is_for_reflection() => {
                let parent = Loader::of(thread, object.get_reference(thread, &field::LOADER_PARENT));
                parent.load(thread, name)?.map(|class| self.record(thread, class)).transpose()
            }
            Some(object) if object.get_reference(thread, &field::LOADER_LOCK_MAP).is_some() => {
                self.ask(thread, object, name)
            }
            Some(object) => monitor::synchronized(thread, object, || self.ask(thread, object, name)),
        })
    }

    fn ask(&self, thread: &Thread, object: Handle, name: &str) -> JavaResult<Option<ClassRef>> {
        let binary_name = strings::new(thread, &name.replace('/', "."))?;
        let mirror = method::LOAD_CLASS.call_virtual(thread, &[object.into(), binary_name.into()])?.reference();
        let class = mirror.map(Handle::mirrored_class).filter(|class| class.name == name && !class.is_primitive());
        class.map(|class| self.record(thread, class)).transpose()
    }

    /// Returns the class that the name stands for from now on: the first one recorded.
    fn record(&self, thread: &Thread, class: ClassRef) -> JavaResult<ClassRef> {
        self.enter(class).inspect(|entered| self.owner.keep(entered)).map_err(|rival| {
            let message = format!(
                "loader constraint violation: loader {} wants to load {} {class}. A different {} with the same name \
                 was previously loaded by {}. ({})",
                self.name_and_id(thread),
                describe::kind(&class),
                describe::kind(&rival),
                rival.loader.name_and_id(thread),
                describe::lineage(thread, &rival),
            );
            thread.throw(&error::LINKAGE, message)
        })
    }

    /// Loads as resolution does: a class that is not found is a `NoClassDefFoundError`.
    pub fn resolve(&self, thread: &Thread, name: &str) -> JavaResult<ClassRef> {
        let missing = |cause| thread.throw_with_cause(&error::NO_CLASS_DEF_FOUND, name, cause);
        thread.scope(|| match self.load(thread, name) {
            Ok(class) => class.ok_or_else(|| missing(None)),
            Err(thrown) => Err(thread.catch(&error::CLASS_NOT_FOUND).map_or(thrown, |cause| missing(Some(cause)))),
        })
    }

    /// The class of a field descriptor, or of `V`.
    pub(crate) fn resolve_descriptor(&self, thread: &Thread, field_descriptor: &str) -> JavaResult<ClassRef> {
        match descriptor::class_name(field_descriptor) {
            Some(name) => self.resolve(thread, name),
            None => Ok(Class::primitive(descriptor::basic_type(field_descriptor))),
        }
    }
}
