//! The unit of unloading: a class loader, or a hidden class that may go before its loader.
//!
//! An owner holds metadata and root slots. A full collection traces the slots only once it has reached the owner: through
//! an instance, a mirror, the loader's object, a frame or a pin. So a `ClassRef` is valid while any of those is held.

use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use vm_heap::{Object, Slot};

use crate::memory::metaspace;
use crate::memory::metaspace::Block;
use crate::memory::roots::RootAddress;
use crate::{Class, ClassRef, Meta, Root, flags};

pub type OwnerRef = Meta<Owner>;

static OWNERS: Owners =
    Owners { permanent: LazyLock::new(|| Meta::new(Owner::blank(true))), unloadable: Mutex::new(Vec::new()) };

struct Owners {
    permanent: LazyLock<OwnerRef>,
    unloadable: Mutex<Vec<OwnerRef>>,
}

/// The heap reads the first byte.
#[repr(C)]
pub struct Owner {
    /// Set only during a full collection.
    is_reached: AtomicBool,
    is_permanent: bool,
    holdings: Mutex<Holdings>,
}

#[derive(Default)]
struct Holdings {
    slots: Vec<RootAddress>,
    blocks: Vec<Block>,
    classes: Vec<ClassRef>,
    /// Bytes outside the metaspace's own memory.
    charged: usize,
    kept: FxHashSet<OwnerRef>,
    keepers: Vec<Root>,
}

impl Owner {
    fn blank(is_permanent: bool) -> Owner {
        Owner { is_reached: AtomicBool::new(false), is_permanent, holdings: Mutex::default() }
    }

    pub fn permanent() -> OwnerRef {
        *OWNERS.permanent
    }

    /// The caller makes it reachable before its next safepoint.
    pub fn create() -> OwnerRef {
        if !flags::CLASS_UNLOADING.get() {
            return Owner::permanent();
        }
        let owner = Meta::new(Owner::blank(false));
        OWNERS.unloadable.lock().push(owner);
        owner
    }

    #[inline]
    pub fn is_permanent(&self) -> bool {
        self.is_permanent
    }

    /// How shapes and objects name it: zero if the collector need not care.
    pub fn id(&self) -> u32 {
        if self.is_permanent { 0 } else { std::ptr::from_ref(self) as usize as u32 }
    }

    /// After a full collection's tracing.
    pub fn is_alive(&self) -> bool {
        self.is_permanent || self.is_reached.load(Relaxed)
    }

    /// A slot that keeps its object alive for as long as this owner lives.
    pub fn root(&self, object: Option<Object>) -> Root {
        let root = if self.is_permanent { Root::empty() } else { Root::conditional() };
        root.set(object);
        if !self.is_permanent {
            self.holdings.lock().slots.push(root.place());
        }
        root
    }

    pub fn allocate<T>(&self, value: T) -> Meta<T> {
        // SAFETY: it is written at once.
        unsafe { self.reserve::<T>(0).write(value) }
    }

    /// # Safety
    /// As for [`Meta::reserve`], and the write comes before the next safepoint.
    pub unsafe fn reserve<T>(&self, trailing: usize) -> Meta<T> {
        // SAFETY: the caller writes the value before anything reads it, and before a collection can free the block.
        let pointer = unsafe { Meta::<T>::reserve(trailing) };
        if !self.is_permanent {
            self.holdings.lock().blocks.push(pointer.block(trailing));
        }
        pointer
    }

    /// `parsed_size` counts against the metaspace's limit.
    pub fn add_class(&self, class: ClassRef, parsed_size: usize) {
        self.charge(parsed_size);
        if !self.is_permanent {
            self.holdings.lock().classes.push(class);
        }
    }

    /// For what its metadata holds outside the metaspace's own memory.
    pub(crate) fn charge(&self, bytes: usize) {
        metaspace::charge(bytes);
        if !self.is_permanent {
            self.holdings.lock().charged += bytes;
        }
    }

    /// This owner's metadata refers to the class, which must not go first.
    pub fn keep(&self, class: &Class) {
        if !class.owner.is_permanent && class.owner.id() != self.id() && self.holdings.lock().kept.insert(class.owner) {
            let keeper = self.root(class.mirror.object());
            self.holdings.lock().keepers.push(keeper);
        }
    }

    /// Visits the slots, if this is the first time that the collection gets here.
    pub fn reach(&self, visit: &mut dyn FnMut(Slot)) {
        if !self.is_alive() && !self.is_reached.swap(true, Relaxed) {
            self.holdings.lock().slots.iter().copied().map(RootAddress::slot).for_each(visit);
        }
    }

    pub fn slots(&self) -> Vec<Slot> {
        self.holdings.lock().slots.iter().copied().map(RootAddress::slot).collect()
    }

    pub fn classes(&self) -> Vec<ClassRef> {
        self.holdings.lock().classes.clone()
    }
}

/// All but the permanent one.
pub(crate) fn unloadable() -> Vec<OwnerRef> {
    OWNERS.unloadable.lock().clone()
}

/// Ends a full collection. `forget` removes every pointer to the dead owners' metadata, which is then freed.
pub(crate) fn free_unreached(forget: impl FnOnce(&[OwnerRef])) {
    let dead: Vec<OwnerRef> = OWNERS.unloadable.lock().extract_if(.., |owner| !owner.is_alive()).collect();
    forget(&dead);
    for owner in dead {
        let holdings = std::mem::take(&mut *owner.holdings.lock());
        metaspace::refund(holdings.charged);
        for block in holdings.blocks.into_iter().chain([owner.block(0)]) {
            // SAFETY: nothing reaches the owner, and `forget` has removed the weak pointers.
            unsafe { block.free() };
        }
    }
    for owner in OWNERS.unloadable.lock().iter() {
        owner.is_reached.store(false, Relaxed);
    }
}
