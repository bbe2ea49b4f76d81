//! `java.lang.ref`: references are discovered while tracing, and settled once the strong closure is known.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::instance::{from_mmtk, heap, is_tracing_all, is_young_collection, to_mmtk};
use crate::{Object, Slot, Strength};

/// The offsets of `java.lang.ref.Reference`'s fields.
#[derive(Clone, Copy, Debug)]
pub struct ReferenceOffsets {
    pub referent: usize,
    pub next: usize,
    pub discovered: usize,
}

static OFFSETS: OnceLock<ReferenceOffsets> = OnceLock::new();
static DISCOVERED: [Mutex<Vec<Object>>; 4] = [const { Mutex::new(Vec::new()) }; 4];
/// Whether this collection has revived the objects that wait for their finalizers.
static REVIVED: AtomicBool = AtomicBool::new(false);

static CLEARS_SOFT: AtomicBool = AtomicBool::new(false);

/// Makes the next full collection clear soft references, as it would if the heap were full.
pub fn clear_soft_references_once() {
    CLEARS_SOFT.store(true, Relaxed);
}

/// Whether the collection that is tracing does.
pub(crate) fn clears_soft_references() -> bool {
    CLEARS_SOFT.load(Relaxed) && is_tracing_all()
}

/// Call before the first `Reference` is allocated.
pub fn set_reference_offsets(offsets: ReferenceOffsets) {
    OFFSETS.get_or_init(|| offsets);
}

fn field(reference: Object, offset: fn(&ReferenceOffsets) -> usize) -> Slot {
    // SAFETY: callers pass instances of `Reference`, and the offsets are those of its fields.
    unsafe { reference.slot(offset(OFFSETS.get().expect("Reference is loaded"))) }
}

/// Notes a reference that tracing has reached. Returns its referent's slot if that is to be traced like any other.
pub(crate) fn discover(reference: Object, strength: Strength) -> Option<Slot> {
    let referent = field(reference, |offsets| offsets.referent);
    referent.get()?;
    let strong = match strength {
        Strength::Soft => !clears_soft_references(),
        // Once enqueued, it keeps its referent for the finalizer.
        Strength::Final => field(reference, |offsets| offsets.next).get().is_some() || REVIVED.load(Relaxed),
        Strength::Weak | Strength::Phantom => false,
    };
    if strong {
        return Some(referent);
    }
    DISCOVERED[strength as usize].lock().push(reference);
    None
}

/// Returns whether it traced objects and must be called again after their closure.
pub(crate) fn process(trace: &mut dyn FnMut(Object) -> Object) -> bool {
    clear_unreachable(Strength::Soft);
    clear_unreachable(Strength::Weak);
    if !REVIVED.swap(true, Relaxed) && revive_finalizable(trace) {
        return true;
    }
    clear_unreachable(Strength::Phantom);
    heap().host.sweep_weak_roots(is_young_collection(), &survivor);
    REVIVED.store(false, Relaxed);
    CLEARS_SOFT.fetch_and(!is_tracing_all(), Relaxed);
    false
}

fn survivor(object: Object) -> Option<Object> {
    let object = to_mmtk(object);
    object.is_live().then(|| from_mmtk(object.get_forwarded_object().unwrap_or(object)))
}

/// The discovered references whose referents are dead. The others are updated.
fn take_unreachable(strength: Strength) -> Vec<Object> {
    let mut references = std::mem::take(&mut *DISCOVERED[strength as usize].lock());
    references.sort_unstable_by_key(|reference| reference.address());
    references.dedup();
    references.retain(|&reference| {
        let referent = field(reference, |offsets| offsets.referent);
        let Some(old) = referent.get() else { return false };
        survivor(old).inspect(|&new| referent.set(Some(new))).is_none()
    });
    references
}

fn clear_unreachable(strength: Strength) {
    for reference in take_unreachable(strength) {
        field(reference, |offsets| offsets.referent).set(None);
        enqueue(reference);
    }
}

fn revive_finalizable(trace: &mut dyn FnMut(Object) -> Object) -> bool {
    let references = take_unreachable(Strength::Final);
    for &reference in &references {
        let referent = field(reference, |offsets| offsets.referent);
        referent.set(referent.get().map(&mut *trace));
        field(reference, |offsets| offsets.next).set(Some(reference));
        enqueue(reference);
    }
    !references.is_empty()
}

/// Every survivor of a collection is old, so these stores need no barrier.
fn enqueue(reference: Object) {
    field(reference, |offsets| offsets.discovered).set(heap().host.swap_pending_references(reference));
}
