//! Class loaders (JVMS 5.3): what each has loaded, and how it is asked for more.

mod boot_path;
pub(crate) mod constraints;
pub mod define;
pub mod module;
mod package_access;
pub mod unload;

use std::sync::LazyLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub use boot_path::{is_jar, read_image};
pub(crate) use boot_path::{open as open_boot_path, read_boot_class};
use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;
use vm_classfile::{Name, descriptor};

use crate::class::describe;
use crate::library::{class, error, field, method};
use crate::memory::owner::{Owner, OwnerRef};
use crate::memory::strings;
use crate::thread::monitor;
use crate::{Class, ClassRef, Handle, JavaResult, Meta, Module, ModuleRef, PackageRef, Root, Thread, events};

pub type LoaderRef = Meta<Loader>;

static LOADERS: Loaders = Loaders {
    boot: LazyLock::new(|| Loader::create(Owner::permanent(), None)),
    others: Mutex::new(Vec::new()),
    created: AtomicU64::new(0),
};

/// Locks are taken in this order, and none is held across a safepoint: `others` or the loading constraints, a loader's
/// tables, an owner's holdings. The metaspace and the root pools come last.
struct Loaders {
    boot: LazyLock<LoaderRef>,
    others: Mutex<Vec<LoaderRef>>,
    created: AtomicU64,
}

pub struct Loader {
    object: Option<Root>,
    pub owner: OwnerRef,
    /// Never used again, unlike its address. A later loader has a higher one.
    pub serial: u64,
    pub unnamed_module: ModuleRef,
    pub named_modules: Mutex<Vec<ModuleRef>>,
    /// The classes that it has defined or initiated, but for arrays and hidden classes.
    dictionary: RwLock<FxHashMap<Name, ClassRef>>,
    /// Hidden ones too.
    defined: Mutex<Vec<ClassRef>>,
    packages: RwLock<FxHashMap<Name, PackageRef>>,
}

impl Loader {
    fn create(owner: OwnerRef, object: Option<Handle>) -> LoaderRef {
        // SAFETY: the module only keeps the pointer.
        unsafe {
            let this = owner.reserve::<Loader>(0);
            this.write(Loader {
                object: object.map(|object| owner.root(Some(object.object()))),
                owner,
                serial: LOADERS.created.fetch_add(1, Relaxed),
                unnamed_module: Module::create_in(owner, this, None),
                named_modules: Mutex::default(),
                dictionary: RwLock::default(),
                defined: Mutex::default(),
                packages: RwLock::default(),
            })
        }
    }

    pub fn boot() -> LoaderRef {
        *LOADERS.boot
    }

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
                let loader =
                    Loader::create(if is_built_in { Owner::permanent() } else { Owner::create() }, Some(object));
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

    pub fn all() -> Vec<LoaderRef> {
        std::iter::once(Loader::boot()).chain(LOADERS.others.lock().iter().copied()).collect()
    }

    pub fn to_ref(&self) -> LoaderRef {
        // SAFETY: every loader lives in the metaspace.
        unsafe { Meta::at(std::ptr::from_ref(self) as usize as u32) }
    }

    #[inline]
    pub fn is_boot(&self) -> bool {
        self.object.is_none()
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

    /// Neither arrays nor primitive types.
    pub fn defined_classes(&self) -> Vec<ClassRef> {
        self.defined.lock().clone()
    }

    /// Those that it has defined or been asked for, but for arrays and hidden classes.
    pub fn initiated_classes(&self) -> Vec<ClassRef> {
        self.dictionary.read().values().copied().collect()
    }

    /// By internal name. It is never an array.
    pub fn find_loaded(&self, name: &str) -> Option<ClassRef> {
        self.dictionary.read().get(name).copied()
    }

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
