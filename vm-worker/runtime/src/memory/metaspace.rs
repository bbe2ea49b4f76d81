//! The home of classes, methods and other metadata, and the 32-bit pointer to them.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::Deref;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::mapping::METASPACE;

const ALIGNMENT: usize = 8;

/// Classes differ in size by their tables, so large blocks are rounded up to fit each other's places.
const LARGE_BLOCK: usize = 512;
const LARGE_ALIGNMENT: usize = 256;
/// What may be in use, with room to spare for what is not checked against it.
pub(crate) const CAPACITY: usize = (METASPACE.end - METASPACE.start) / 8 * 7;

static NEXT: AtomicUsize = AtomicUsize::new(METASPACE.start);
static USED: AtomicUsize = AtomicUsize::new(0);
/// Free blocks by size.
static FREE: Mutex<BTreeMap<usize, Vec<usize>>> = Mutex::new(BTreeMap::new());

/// With the parsed class files, which lie elsewhere.
pub fn used_bytes() -> usize {
    USED.load(Relaxed)
}

/// How many bytes from its start have been given out.
pub(crate) fn extent() -> usize {
    NEXT.load(Relaxed) - METASPACE.start
}

pub(super) fn charge(bytes: usize) {
    USED.fetch_add(bytes, Relaxed);
}

pub(super) fn refund(bytes: usize) {
    USED.fetch_sub(bytes, Relaxed);
}

fn block_size<T>(trailing: usize) -> usize {
    let size = size_of::<T>() + trailing;
    size.next_multiple_of(if size > LARGE_BLOCK { LARGE_ALIGNMENT } else { ALIGNMENT })
}

/// An allocation of any type.
pub(super) struct Block {
    address: u32,
    size: u32,
    drop: unsafe fn(usize),
}

impl Block {
    /// # Safety
    /// The value is written, and is not used again.
    pub unsafe fn free(self) {
        // SAFETY: the caller's contract.
        unsafe { (self.drop)(self.address as usize) };
        refund(self.size as usize);
        FREE.lock().entry(self.size as usize).or_default().push(self.address as usize);
    }
}

/// Points at metadata, and is valid while the class loader that owns the metadata is. Equality is identity.
#[repr(transparent)]
pub struct Meta<T>(NonZeroU32, PhantomData<T>);

impl<T> Meta<T> {
    pub(crate) fn new(value: T) -> Meta<T> {
        // SAFETY: the value is written before anything can read it.
        unsafe { Self::reserve(0).write(value) }
    }

    /// Gives a value its address first, so that its parts can point back at it. `trailing` bytes follow it.
    ///
    /// # Safety
    /// The pointer is not dereferenced before [`Meta::write`].
    pub(crate) unsafe fn reserve(trailing: usize) -> Meta<T> {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        let size = block_size::<T>(trailing);
        charge(size);
        let address = FREE.lock().get_mut(&size).and_then(Vec::pop).unwrap_or_else(|| NEXT.fetch_add(size, Relaxed));
        assert!(address + size <= METASPACE.end, "the metaspace is full");
        Meta(NonZeroU32::new(address as u32).expect("the metaspace does not start at zero"), PhantomData)
    }

    /// # Safety
    /// The pointer comes from [`Meta::reserve`], and this is the one write to it.
    pub(crate) unsafe fn write(self, value: T) -> Meta<T> {
        // SAFETY: the caller's contract.
        unsafe { (self.address() as usize as *mut T).write(value) };
        self
    }

    /// # Safety
    /// `address` is zero, or what [`Meta::address`] gave for a `T` that is still alive.
    #[inline]
    pub unsafe fn from_address(address: u32) -> Option<Meta<T>> {
        NonZeroU32::new(address).map(|address| Meta(address, PhantomData))
    }

    /// # Safety
    /// `address` is what [`Meta::address`] gave for a `T` that is still alive.
    #[inline]
    pub unsafe fn at(address: u32) -> Meta<T> {
        // SAFETY: no metadata lies at zero.
        Meta(unsafe { NonZeroU32::new_unchecked(address) }, PhantomData)
    }

    pub(super) fn block(self, trailing: usize) -> Block {
        // SAFETY: `Block::free` passes the address of a live `T`.
        let drop = |address: usize| unsafe { (address as *mut T).drop_in_place() };
        Block { address: self.address(), size: block_size::<T>(trailing) as u32, drop }
    }

    #[inline]
    pub fn address(self) -> u32 {
        self.0.get()
    }
}

impl<T> Deref for Meta<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: every constructor demands the address of a live, written `T`.
        unsafe { &*(self.0.get() as usize as *const T) }
    }
}

impl<T> Clone for Meta<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Meta<T> {}

impl<T> PartialEq for Meta<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Meta<T> {}

impl<T> Hash for Meta<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T: fmt::Display> fmt::Display for Meta<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        T::fmt(self, formatter)
    }
}
