//! How often each method has been called, and has branched backwards.
//!
//! The counters lie in a table of their own, at a place that follows from the method's address. So a forked child that
//! runs a method writes to a few dense pages, and copies none of the metaspace.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::memory::mapping::{self, COUNTERS, METASPACE};
use crate::memory::metaspace;
use crate::memory::owner::Owner;
use crate::{Method, MethodRef};

/// No two methods start in one stretch of this many bytes.
const STRETCH: usize = 128;

const _: () = assert!(STRETCH <= size_of::<Method>());
const _: () =
    assert!((METASPACE.end - METASPACE.start) / STRETCH * size_of::<Counters>() <= COUNTERS.end - COUNTERS.start);

/// Compiled code knows this layout.
#[repr(C)]
pub(crate) struct Counters {
    pub invocations: AtomicU32,
    pub back_edges: AtomicU32,
}

impl Counters {
    pub fn clear(&self) {
        self.invocations.store(0, Relaxed);
        self.back_edges.store(0, Relaxed);
    }

    /// No other thread runs Java code.
    pub fn clear_all() {
        // SAFETY: the table holds only atomics, for which zero is a value.
        unsafe { mapping::discard(COUNTERS) };
    }

    /// In a forked child. Each page would otherwise fault twice, for a read and then for a write.
    pub fn populate() {
        mapping::populate(COUNTERS.start..COUNTERS.start + metaspace::extent() / STRETCH * size_of::<Counters>());
    }
}

impl Method {
    /// Moves it into the metaspace, where an unloaded method may have counted before.
    pub(crate) fn place(self, owner: &Owner) -> MethodRef {
        let method = owner.allocate(self);
        method.counters().clear();
        method
    }

    #[inline(always)]
    pub(crate) fn counters(&self) -> &Counters {
        let index = self.address() as usize / STRETCH - METASPACE.start / STRETCH;
        // SAFETY: a method is reachable only once it is in the metaspace, and the table covers all of that.
        unsafe { &*(COUNTERS.start as *const Counters).add(index) }
    }
}
