//! A class loader's tables: what it has loaded, and its modules and packages.

use std::sync::LazyLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;
use vm_classfile::Name;
use vm_heap::Object;

use super::owner::{Owner, OwnerRef};
use crate::{ClassRef, Meta, Module, ModuleRef, PackageRef, Root};

pub type LoaderRef = Meta<Loader>;

pub(crate) static LOADERS: Loaders = Loaders {
    boot: LazyLock::new(|| Loader::create(Owner::permanent(), None)),
    others: Mutex::new(Vec::new()),
    created: AtomicU64::new(0),
};

/// Locks are taken in this order, and none is held across a safepoint: `others` or the loading constraints, a loader's
/// tables, an owner's holdings. The metaspace and the root pools come last.
pub(crate) struct Loaders {
    pub(crate) boot: LazyLock<LoaderRef>,
    pub(crate) others: Mutex<Vec<LoaderRef>>,
    pub(crate) created: AtomicU64,
}

pub struct Loader {
    pub(crate) object: Option<Root>,
    pub owner: OwnerRef,
    /// Never used again, unlike its address. A later loader has a higher one.
    pub serial: u64,
    pub unnamed_module: ModuleRef,
    pub named_modules: Mutex<Vec<ModuleRef>>,
    /// The classes that it has defined or initiated, but for arrays and hidden classes.
    pub(crate) dictionary: RwLock<FxHashMap<Name, ClassRef>>,
    /// Hidden ones too.
    pub(crate) defined: Mutex<Vec<ClassRef>>,
    pub(super) packages: RwLock<FxHashMap<Name, PackageRef>>,
}

impl Loader {
    pub(crate) fn create(owner: OwnerRef, object: Option<Object>) -> LoaderRef {
        // SAFETY: the module only keeps the pointer.
        unsafe {
            let this = owner.reserve::<Loader>(0);
            this.write(Loader {
                object: object.map(|object| owner.root(Some(object))),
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
}
