//! A place that holds a reference. This is the one type that knows how wide references are.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

use crate::Object;

const COMPRESSION_SHIFT: u32 = 3;
/// Set in a slot's address when it holds 32 bits. Slots are aligned, so the bit is free.
const NARROW: usize = 1;

static COMPRESSED: AtomicBool = AtomicBool::new(false);

pub(crate) fn set_compressed_references(compressed: bool) {
    COMPRESSED.store(compressed, Relaxed);
}

#[inline]
pub fn compressed_references() -> bool {
    COMPRESSED.load(Relaxed)
}

/// The size of a reference in a field or an array element.
#[inline]
pub fn reference_size() -> usize {
    if compressed_references() { 4 } else { 8 }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(usize);

enum Cell<'a> {
    Narrow(&'a AtomicU32),
    Wide(&'a AtomicUsize),
}

impl Slot {
    /// # Safety
    /// For as long as the slot is used, `address` is an aligned word that holds null or an object's address.
    #[inline]
    pub unsafe fn root(address: *const usize) -> Slot {
        Slot(address as usize)
    }

    /// # Safety
    /// `address` is a reference field or element of a live object, and the slot is not used after a safepoint.
    #[inline]
    pub unsafe fn in_heap(address: usize) -> Slot {
        Slot(address | usize::from(compressed_references()))
    }

    /// Of the place itself.
    #[inline]
    pub fn address(self) -> usize {
        self.0 & !NARROW
    }

    #[inline]
    fn cell(&self) -> Cell<'_> {
        // SAFETY: both constructors demand an aligned, live location of the width that the tag records.
        unsafe {
            if self.0 & NARROW == 0 {
                Cell::Wide(AtomicUsize::from_ptr(self.0 as *mut usize))
            } else {
                Cell::Narrow(AtomicU32::from_ptr((self.0 - NARROW) as *mut u32))
            }
        }
    }

    #[inline]
    pub fn get(self) -> Option<Object> {
        decode(match self.cell() {
            Cell::Narrow(cell) => widen(cell.load(Acquire)),
            Cell::Wide(cell) => cell.load(Acquire),
        })
    }

    /// Stores with no write barrier.
    #[inline]
    pub fn set(self, value: Option<Object>) {
        match self.cell() {
            Cell::Narrow(cell) => cell.store(narrow(value), Release),
            Cell::Wide(cell) => cell.store(Object::bits(value), Release),
        }
    }

    /// Returns what the slot held. There is no write barrier.
    pub fn compare_and_exchange(self, expected: Option<Object>, value: Option<Object>) -> Option<Object> {
        decode(match self.cell() {
            Cell::Narrow(cell) => {
                widen(cell.compare_exchange(narrow(expected), narrow(value), SeqCst, SeqCst).unwrap_or_else(|old| old))
            }
            Cell::Wide(cell) => cell
                .compare_exchange(Object::bits(expected), Object::bits(value), SeqCst, SeqCst)
                .unwrap_or_else(|old| old),
        })
    }
}

#[inline]
fn narrow(value: Option<Object>) -> u32 {
    (Object::bits(value) >> COMPRESSION_SHIFT) as u32
}

#[inline]
fn widen(bits: u32) -> usize {
    (bits as usize) << COMPRESSION_SHIFT
}

#[inline]
fn decode(address: usize) -> Option<Object> {
    // SAFETY: the address was read from a slot, which holds null or an object.
    unsafe { Object::from_bits(address) }
}
