//! Run-time modules and packages (JVMS 5.3.6). The library decides what reads and exports what; this records it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, OnceLock};

use parking_lot::RwLock;
use rustc_hash::FxHashSet;
use vm_classfile::Name;

use super::owner::OwnerRef;
use crate::{Loader, LoaderRef, Meta, Root};

pub type ModuleRef = Meta<Module>;
pub type PackageRef = Meta<Package>;

static JAVA_BASE: LazyLock<ModuleRef> = LazyLock::new(|| Module::create(Loader::boot(), Some("java.base".into())));

pub struct Module {
    /// `None` for a loader's unnamed module.
    pub name: Option<String>,
    pub loader: LoaderRef,
    pub version: OnceLock<String>,
    pub location: OnceLock<String>,
    /// Every package is exported.
    pub is_open: AtomicBool,
    pub reads: RwLock<Audience>,
    pub(crate) object: Root,
}

/// A run-time package: two classes are in the same one if they have the same [`PackageRef`].
pub struct Package {
    /// In internal form, and empty for the unnamed package.
    pub name: Name,
    pub module: ModuleRef,
    pub exports: RwLock<Audience>,
    /// For the boot loader: where the first class that it defined here came from.
    pub origin: OnceLock<String>,
}

/// A set of modules.
#[derive(Default)]
pub struct Audience {
    pub everyone: bool,
    pub all_unnamed: bool,
    pub modules: FxHashSet<ModuleRef>,
}

impl Audience {
    fn includes(&self, module: ModuleRef) -> bool {
        self.everyone || (self.all_unnamed && module.name.is_none()) || self.modules.contains(&module)
    }
}

impl Module {
    /// It has no object until [`Module::bind`], and no packages until [`Loader::add_package`].
    pub fn create(loader: LoaderRef, name: Option<String>) -> ModuleRef {
        Module::create_in(loader.owner, loader, name)
    }

    pub(super) fn create_in(owner: OwnerRef, loader: LoaderRef, name: Option<String>) -> ModuleRef {
        owner.allocate(Module {
            name,
            loader,
            version: OnceLock::new(),
            location: OnceLock::new(),
            is_open: AtomicBool::new(false),
            reads: RwLock::default(),
            object: owner.root(None),
        })
    }

    /// It exists before the library defines it, and holds every class until then.
    pub fn java_base() -> ModuleRef {
        *JAVA_BASE
    }

    pub fn is_bound(&self) -> bool {
        self.object.object().is_some()
    }

    pub(crate) fn can_read(&self, other: ModuleRef) -> bool {
        self.name.is_none() || other == Module::java_base() || self.reads.read().includes(other)
    }
}

impl Package {
    /// Whether it is to any module.
    pub fn is_exported(&self) -> bool {
        self.is_exported_to(self.module.loader.unnamed_module) || !self.exports.read().modules.is_empty()
    }

    pub(crate) fn is_exported_to(&self, module: ModuleRef) -> bool {
        self.module.name.is_none() || self.module.is_open.load(Relaxed) || self.exports.read().includes(module)
    }
}

pub(crate) fn package_name(class_name: &str) -> &str {
    class_name.rsplit_once('/').map_or("", |(package, _)| package)
}

impl Loader {
    /// By internal name.
    pub fn find_package(&self, name: &str) -> Option<PackageRef> {
        self.packages.read().get(name).copied()
    }

    /// Removes the modules of unloaded loaders from what its own read and export to.
    pub(crate) fn forget_dead_modules(&self) {
        let prune =
            |audience: &RwLock<Audience>| audience.write().modules.retain(|module| module.loader.owner.is_alive());
        self.named_modules.lock().iter().for_each(|module| prune(&module.reads));
        self.packages.read().values().for_each(|package| prune(&package.exports));
    }

    pub fn packages(&self) -> Vec<PackageRef> {
        self.packages.read().values().copied().collect()
    }

    /// If the loader has the package already, returns that one, which may be in another module.
    pub fn add_package(&self, name: &str, module: ModuleRef) -> PackageRef {
        let create = |name: &Name| {
            self.owner.allocate(Package {
                name: name.clone(),
                module,
                exports: RwLock::default(),
                origin: OnceLock::new(),
            })
        };
        self.find_package(name).unwrap_or_else(|| *self.packages.write().entry(name.into()).or_insert_with_key(create))
    }
}
