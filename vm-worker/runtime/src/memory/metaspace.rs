//! The home of classes, methods and other metadata, and the 32-bit pointer to them.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::Deref;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::free_ranges::FreeRanges;
use super::mapping::METASPACE;

const ALIGNMENT: usize = 8;

/// What may be in use. The rest is for gaps, and for the reserve.
const CAPACITY: usize = (METASPACE.end - METASPACE.start) / 8 * 7;
/// For what cannot be refused, such as a monitor, and for a class of any size that has just been admitted.
const RESERVE: usize = 40 << 20;
/// A class's structures are at most this many times its file's size, beside the virtual table that it inherits.
const MOST_GROWTH: usize = 64;
const LARGEST_INHERITED_TABLE: usize = 256 << 10;

static SPACE: Metaspace = Metaspace { ranges: Mutex::new(FreeRanges::new(METASPACE)), charged: AtomicUsize::new(0) };

struct Metaspace {
    ranges: Mutex<FreeRanges>,
    /// The bytes of the parsed class files, which lie elsewhere.
    charged: AtomicUsize,
}

/// Whether metadata could lie at this address.
pub fn contains(address: usize) -> bool {
    (METASPACE.start..METASPACE.start + extent()).contains(&address) && address.is_multiple_of(ALIGNMENT)
}

/// With the parsed class files.
pub fn used_bytes() -> usize {
    SPACE.ranges.lock().taken_bytes() + SPACE.charged.load(Relaxed)
}

/// How many bytes from its start lie below the last that is in use.
pub(crate) fn extent() -> usize {
    SPACE.ranges.lock().fresh().start - METASPACE.start
}

/// Whether a class with a file of this size can be made, however the free room is scattered.
pub(crate) fn has_room_for_class(file_size: usize) -> bool {
    let ranges = SPACE.ranges.lock();
    let fits_a_gap = ranges.largest_freed() >= file_size * MOST_GROWTH + LARGEST_INHERITED_TABLE;
    ranges.taken_bytes() <= CAPACITY && (ranges.fresh().len() >= RESERVE || fits_a_gap)
}

pub(crate) fn charge(bytes: usize) {
    SPACE.charged.fetch_add(bytes, Relaxed);
}

pub(crate) fn refund(bytes: usize) {
    SPACE.charged.fetch_sub(bytes, Relaxed);
}

fn block_size<T>(trailing: usize) -> usize {
    (size_of::<T>() + trailing).next_multiple_of(ALIGNMENT)
}

/// An allocation of any type.
pub(crate) struct Block {
    address: u32,
    size: u32,
    drop: unsafe fn(usize),
}

impl Block {
    /// # Safety
    /// The value is written, and is not used again.
    pub unsafe fn free(self) {
        // SAFETY: `drop` was made for the type that was written here, and a `Block` is freed only once, by value.
        unsafe { (self.drop)(self.address as usize) };
        SPACE.ranges.lock().give_back(self.address as usize..(self.address + self.size) as usize);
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
        let address =
            SPACE.ranges.lock().take(block_size::<T>(trailing)).expect("the metaspace has used up its reserve");
        Meta(NonZeroU32::new(address as u32).expect("the metaspace does not start at zero"), PhantomData)
    }

    /// # Safety
    /// The pointer comes from [`Meta::reserve`], and this is the one write to it.
    pub(crate) unsafe fn write(self, value: T) -> Meta<T> {
        // SAFETY: `reserve` took an aligned block of at least this type's size, which nothing has read yet.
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

    pub(crate) fn block(self, trailing: usize) -> Block {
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
