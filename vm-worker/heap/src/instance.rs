//! The process's one MMTk instance, and what every part of the heap asks about it.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use mmtk::util::{Address, ObjectReference};
use mmtk::{BarrierSelector, MMTK};

use crate::{Cards, Host, Object};

pub(crate) static HEAP: OnceLock<Heap> = OnceLock::new();
pub(crate) static IS_TRACING_ALL: AtomicBool = AtomicBool::new(false);

pub(crate) struct Heap {
    pub mmtk: &'static MMTK<Binding>,
    pub host: &'static dyn Host,
    pub bump_pointer_offset: usize,
    pub verify: bool,
    /// The addresses of the Immix space. SemiSpace has none.
    pub blocks: Range<usize>,
    pub large_objects: Range<usize>,
    pub cards: Cards,
}

/// The type by which MMTk knows this VM.
#[derive(Default)]
pub(crate) struct Binding;

#[inline]
pub(crate) fn to_mmtk(object: Object) -> ObjectReference {
    // SAFETY: an object's address is aligned and not zero.
    unsafe { ObjectReference::from_raw_address_unchecked(Address::from_usize(object.address())) }
}

#[inline]
pub(crate) fn from_mmtk(object: ObjectReference) -> Object {
    // SAFETY: MMTk's references are the addresses of our objects, and never zero.
    unsafe { Object::from_bits(object.to_raw_address().as_usize()).unwrap_unchecked() }
}

#[inline]
pub(crate) fn heap() -> &'static Heap {
    HEAP.get().expect("the heap is initialized at start-up")
}

/// Whether there are young collections, and so a write barrier.
pub fn is_generational() -> bool {
    heap().mmtk.get_plan().constraints().barrier == BarrierSelector::ObjectBarrier
}

pub(crate) fn is_young_collection() -> bool {
    heap().mmtk.get_plan().generational().is_some_and(|plan| plan.is_current_gc_nursery())
}

/// Whether a full collection is tracing, and so finding out which owners are alive.
#[inline]
pub fn is_tracing_all() -> bool {
    IS_TRACING_ALL.load(Relaxed)
}
