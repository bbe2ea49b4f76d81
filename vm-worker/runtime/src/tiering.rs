//! The seam between the core and the compilers. The interpreter and the linker report here, and `tier` listens from above.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use vm_classfile::Bci;
use vm_compiler::level::Level;

use crate::{Class, MethodRef, Thread};

/// The interpreter polls at its notifications, so they come at least this often.
pub(crate) const MAX_INTERPRETER_MASK: u32 = 1023;

static SEAM: Seam = Seam {
    tiers: OnceLock::new(),
    invocation_mask: AtomicU32::new(MAX_INTERPRETER_MASK),
    back_edge_mask: AtomicU32::new(MAX_INTERPRETER_MASK),
};

struct Seam {
    tiers: OnceLock<&'static dyn Tiers>,
    invocation_mask: AtomicU32,
    back_edge_mask: AtomicU32,
}

/// Each call may reach a safepoint.
pub(crate) trait Tiers: Sync {
    /// The method's invocation counter is due. With `-Xbatch` this waits for the compilation that it starts.
    fn invocation_event(&self, thread: &Thread, method: MethodRef);

    /// The back-edge counter is due in code of this level. Returns the entry of better code for the loop, if there is
    /// any, which stays valid until the next safepoint.
    fn back_edge_event(&self, thread: &Thread, method: MethodRef, bci: Bci, level: Level) -> Option<usize>;

    /// The class is verified, and has no instance yet. When this returns, no code assumes that it does not exist.
    fn add_class(&self, thread: &Thread, class: &Class);
}

pub(crate) fn install(tiers: &'static dyn Tiers) {
    assert!(SEAM.tiers.set(tiers).is_ok(), "the tiers are installed twice");
}

#[inline]
pub(crate) fn tiers() -> &'static dyn Tiers {
    *SEAM.tiers.get().expect("the tiers are installed at start-up")
}

pub(crate) fn set_masks(invocations: u32, back_edges: u32) {
    SEAM.invocation_mask.store(invocations, Relaxed);
    SEAM.back_edge_mask.store(back_edges, Relaxed);
}

/// The interpreter reports a counter when it has none of these bits.
#[inline(always)]
pub(crate) fn invocation_mask() -> u32 {
    SEAM.invocation_mask.load(Relaxed)
}

#[inline(always)]
pub(crate) fn back_edge_mask() -> u32 {
    SEAM.back_edge_mask.load(Relaxed)
}
