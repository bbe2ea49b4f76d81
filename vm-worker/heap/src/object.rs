//! A raw pointer to a Java object. It is valid until the thread's next safepoint; keep a handle to go further.

use std::num::NonZeroUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use crate::{Scan, Shape, Slot, reference_size};

/// Offsets in bytes. The collector owns the two lowest bits of the lock word, and the first eight bytes of an object
/// that it has moved.
pub mod layout {
    pub const LOCK: usize = 0;
    pub const HASH: usize = 4;
    /// The hash word's top bit. A generational collector sets it in an old object, until the next store of a reference.
    pub const UNLOGGED: u32 = 1 << 31;
    pub const CLASS: usize = 8;
    pub const HEADER_SIZE: usize = 12;
    pub const ARRAY_LENGTH: usize = 12;
    pub const ARRAY_BASE: usize = 16;
    pub const ALIGNMENT: usize = 8;

    /// A mirror starts with three 32-bit words of the VM's own.
    pub const MIRROR_CLASS: usize = 12;
    pub const MIRROR_SIZE: usize = 16;
    pub const MIRROR_STATIC_REFERENCES: usize = 20;
    pub const MIRROR_HEADER_SIZE: usize = 24;

    #[inline]
    pub const fn array_size(element_shift: u8, length: usize) -> usize {
        (ARRAY_BASE + (length << element_shift)).next_multiple_of(ALIGNMENT)
    }
}

/// A number that a field can hold. Accesses are atomic, because Java programs may race.
pub trait Primitive: Copy + Default + 'static {
    /// # Safety
    /// `address` is readable and aligned.
    unsafe fn load(address: usize) -> Self;
    /// # Safety
    /// `address` is writable and aligned.
    unsafe fn store(self, address: usize);
}

macro_rules! primitives {
    ($($number:ty: $atomic:ty, $bits:ty;)*) => {$(
        impl Primitive for $number {
            #[inline]
            unsafe fn load(address: usize) -> Self {
                // SAFETY: the address is aligned and live, and every access to it is atomic.
                Self::from_ne_bytes(unsafe { <$atomic>::from_ptr(address as _) }.load(Acquire).to_ne_bytes())
            }

            #[inline]
            unsafe fn store(self, address: usize) {
                // SAFETY: the address is aligned and live, and every access to it is atomic.
                unsafe { <$atomic>::from_ptr(address as _) }.store(<$bits>::from_ne_bytes(self.to_ne_bytes()), Release)
            }
        }
    )*};
}

primitives! {
    i8: AtomicU8, u8;
    u8: AtomicU8, u8;
    i16: AtomicU16, u16;
    u16: AtomicU16, u16;
    i32: AtomicU32, u32;
    u32: AtomicU32, u32;
    f32: AtomicU32, u32;
    i64: AtomicU64, u64;
    u64: AtomicU64, u64;
    f64: AtomicU64, u64;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Object(NonZeroUsize);

impl Object {
    /// # Safety
    /// `address` is zero or a live object's.
    #[inline]
    pub unsafe fn from_bits(address: usize) -> Option<Object> {
        NonZeroUsize::new(address).map(Object)
    }

    #[inline]
    pub fn bits(object: Option<Object>) -> usize {
        object.map_or(0, Object::address)
    }

    #[inline]
    pub fn address(self) -> usize {
        self.0.get()
    }

    /// # Safety
    /// The object has a field or element of this size at `offset`.
    #[inline]
    pub unsafe fn load<T: Primitive>(self, offset: usize) -> T {
        // SAFETY: a field is aligned to its size, and lies inside its object.
        unsafe { T::load(self.address() + offset) }
    }

    /// # Safety
    /// The object has a primitive field or element of this size at `offset`.
    #[inline]
    pub unsafe fn store<T: Primitive>(self, offset: usize, value: T) {
        // SAFETY: a field is aligned to its size, and a primitive needs no barrier.
        unsafe { value.store(self.address() + offset) }
    }

    /// # Safety
    /// The object has a reference field or element at `offset`.
    #[inline]
    pub unsafe fn slot(self, offset: usize) -> Slot {
        // SAFETY: a reference field has the heap's width.
        unsafe { Slot::in_heap(self.address() + offset) }
    }

    #[inline]
    fn header_word(&self, offset: usize) -> &AtomicU32 {
        // SAFETY: every object is at least 16 bytes long, and callers pass a header offset.
        unsafe { AtomicU32::from_ptr((self.address() + offset) as *mut u32) }
    }

    #[inline]
    pub fn lock_word(&self) -> &AtomicU32 {
        self.header_word(layout::LOCK)
    }

    /// Zero until it is assigned.
    #[inline]
    pub fn identity_hash(self) -> u32 {
        self.header_word(layout::HASH).load(Relaxed) & !layout::UNLOGGED
    }

    /// Makes a hash of the random bits, unless the object has one.
    pub fn assign_identity_hash(self, random: u32) {
        let hash = (random & !layout::UNLOGGED).max(1);
        let with_hash = |word| (word & !layout::UNLOGGED == 0).then_some(word | hash);
        _ = self.header_word(layout::HASH).fetch_update(Relaxed, Relaxed, with_hash);
    }

    #[inline]
    pub(crate) fn is_unlogged(self) -> bool {
        self.header_word(layout::HASH).load(Relaxed) & layout::UNLOGGED != 0
    }

    #[inline]
    pub fn class_address(self) -> u32 {
        self.header_word(layout::CLASS).load(Acquire)
    }

    #[inline]
    pub fn shape(&self) -> &Shape {
        // SAFETY: a class starts with its shape and outlives its instances.
        unsafe { &*(self.class_address() as usize as *const Shape) }
    }

    /// Meaningless unless this is an array.
    #[inline]
    pub fn array_length(self) -> usize {
        self.header_word(layout::ARRAY_LENGTH).load(Acquire) as usize
    }

    #[inline]
    pub fn size(self) -> usize {
        let shape = self.shape();
        match shape.scan {
            Scan::Instance | Scan::Reference(_) => shape.instance_size as usize,
            Scan::PrimitiveArray | Scan::ReferenceArray => layout::array_size(shape.element_shift, self.array_length()),
            // SAFETY: every mirror has this word.
            Scan::Mirror => unsafe { self.load::<u32>(layout::MIRROR_SIZE) as usize },
        }
    }

    /// Those of its class's owner and the owner that it names which the collection has yet to reach.
    #[inline]
    pub(crate) fn unreached_owners(self) -> impl Iterator<Item = u32> {
        let shape = self.shape();
        // SAFETY: the shape gives the field's offset.
        let named = if shape.owner_field == 0 { 0 } else { unsafe { self.load(shape.owner_field as usize) } };
        // SAFETY: an owner starts with its mark, and outlives what names it.
        [shape.owner, named].into_iter().filter(|&owner| owner != 0 && unsafe { u8::load(owner as usize) } == 0)
    }

    /// Visits every reference but a `Reference`'s referent.
    #[inline]
    pub fn for_each_strong_slot(self, mut visit: impl FnMut(Slot)) {
        let shape = self.shape();
        let (run_start, run_length) = match shape.scan {
            Scan::ReferenceArray => (layout::ARRAY_BASE, self.array_length()),
            Scan::Mirror => {
                // SAFETY: every mirror has this word.
                let count = unsafe { self.load::<u32>(layout::MIRROR_STATIC_REFERENCES) };
                (shape.instance_size as usize, count as usize)
            }
            _ => (0, 0),
        };
        for &offset in &shape.reference_offsets {
            // SAFETY: the shape lists the reference fields.
            visit(unsafe { self.slot(offset as usize) });
        }
        let stride = reference_size();
        for index in 0..run_length {
            // SAFETY: the run is the array's elements or the mirror's static references.
            visit(unsafe { self.slot(run_start + index * stride) });
        }
    }
}
