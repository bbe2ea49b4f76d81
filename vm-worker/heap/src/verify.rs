//! Walks the reachable objects, and for `-XX:+VerifyHeap` finds a stale or wild reference close to where it was made.

use mmtk::memory_manager;

use crate::instance::{heap, to_mmtk};
use crate::{Mutator, Object, ObjectSet, Scan, layout, reference_size};

/// The lock word's bits that say that an object has moved.
const FORWARDING_BITS: u32 = 3;

/// Panics unless every strongly reachable object is a well-formed one inside the heap. The world is stopped.
pub(crate) fn reachable_objects(when: &str) {
    walk(|object, holder| {
        if let Some(fault) = fault(object) {
            panic!("heap verification {when}: {object:x?}, held by {holder:x?}, {fault}");
        }
    });
}

/// Panics if a store of a young object into an old one has escaped the write barrier. The world is stopped.
pub(crate) fn write_barrier() {
    let Some(generations) = heap().mmtk.get_plan().generational() else { return };
    let is_young = |object: Object| generations.is_object_in_nursery(to_mmtk(object));
    walk(|object, _| {
        let has_cards = object.shape().scan == Scan::ReferenceArray && heap().cards.covers(object.address());
        let mut element = object.address() + layout::ARRAY_BASE;
        object.for_each_strong_slot(|slot| {
            let is_skipped = object.is_unlogged() || has_cards && !heap().cards.is_dirty(element);
            if is_skipped && slot.get().is_some_and(is_young) {
                panic!("heap verification: the write barrier has missed a store to {slot:x?} of {object:x?}");
            }
            element += reference_size();
        });
    });
}

/// Visits every strongly reachable object once. The world is stopped.
pub fn for_each_reachable(mut visit: impl FnMut(Object)) {
    walk(|object, _| visit(object));
}

/// `visit` also gets the object through which each was reached.
fn walk(mut visit: impl FnMut(Object, Option<Object>)) {
    let mut roots = Vec::new();
    heap().host.global_roots(false, &mut roots);
    heap().host.owned_roots(&mut roots);
    for mutator in Mutator::all() {
        heap().host.thread_roots(mutator.owner(), &mut roots);
    }
    let mut unchecked: Vec<(Object, Option<Object>)> =
        roots.into_iter().filter_map(|root| Some((root.get()?, None))).collect();
    let mut seen = ObjectSet::default();
    while let Some((object, holder)) = unchecked.pop() {
        // One that is not aligned must be visited, though it shares the bit of one that is.
        if !seen.insert(object.address()) && object.address().is_multiple_of(layout::ALIGNMENT) {
            continue;
        }
        visit(object, holder);
        object.for_each_strong_slot(|slot| unchecked.extend(slot.get().map(|child| (child, Some(object)))));
    }
}

/// What shows that this is no well-formed object, if anything does.
pub fn fault(object: Object) -> Option<&'static str> {
    if !object.address().is_multiple_of(layout::ALIGNMENT) || !memory_manager::is_in_mmtk_spaces(to_mmtk(object)) {
        Some("is outside the heap")
    } else if object.lock_word().load(std::sync::atomic::Ordering::Relaxed) & FORWARDING_BITS != 0 {
        Some("has moved")
    } else if object.class_address() == 0 {
        Some("has no class")
    } else {
        None
    }
}
