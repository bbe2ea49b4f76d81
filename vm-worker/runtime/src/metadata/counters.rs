//! How often each method has been called, and has branched backwards.
//!
//! The counters lie in a table of their own, at a place that follows from the method's address. So a forked child that
//! runs a method writes to a few dense pages, and copies none of the metaspace.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::Method;
use crate::memory::mapping::{COUNTERS, METASPACE};
use crate::memory::{mapping, metaspace};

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
    #[inline(always)]
    pub(crate) fn counters(&self) -> &Counters {
        let index = self.address() as usize / STRETCH - METASPACE.start / STRETCH;
        // SAFETY: a method is reachable only once it is in the metaspace, and the table covers all of that.
        unsafe { &*(COUNTERS.start as *const Counters).add(index) }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub invocations: u32,
    pub back_edges: u32,
}

impl Counts {
    pub fn of(method: &Method) -> Counts {
        Counts {
            invocations: method.counters().invocations.load(Relaxed),
            back_edges: method.counters().back_edges.load(Relaxed),
        }
    }

    pub fn since(self, earlier: Counts) -> Counts {
        Counts {
            invocations: self.invocations.saturating_sub(earlier.invocations),
            back_edges: self.back_edges.saturating_sub(earlier.back_edges),
        }
    }

    pub fn total(self) -> u64 {
        u64::from(self.invocations) + u64::from(self.back_edges)
    }
}
