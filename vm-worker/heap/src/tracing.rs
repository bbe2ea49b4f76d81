//! Follows an object's references during a collection.
//!
//! MMTk hands out objects in packets, and what one packet reaches makes the next. In a linked list that would be a
//! packet for each link. So from a small packet the tracer runs ahead, through objects that MMTk will hand out again.
//! Tracing a slot twice is harmless, even from two threads: an object that has been reached is not moved again.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use mmtk::vm::ObjectTracer;

use crate::instance::{from_mmtk, heap, is_tracing_all, to_mmtk};
use crate::{Object, Scan, Slot, blocks, layout, reference_size, references, room};

/// A packet of fewer objects costs more than scanning them twice.
const SMALL_PACKET: usize = 256;
/// The most objects that the tracer runs ahead of a packet.
const LEAD: usize = 2048;
/// It leaves longer arrays alone, since they fill a packet by themselves.
const LONGEST_ARRAY_AHEAD: usize = 256;

thread_local! {
    static PACKET_SIZE: Cell<usize> = const { Cell::new(0) };
    static SCANNED: Cell<usize> = const { Cell::new(0) };
    /// What a small packet has reached, in that order.
    static AHEAD: RefCell<VecDeque<Object>> = const { RefCell::new(VecDeque::new()) };
}

/// MMTk asks about each object of a packet before it has any of them scanned.
#[inline]
pub(crate) fn count_into_packet() {
    PACKET_SIZE.set(PACKET_SIZE.get() + 1);
}

#[inline]
pub(crate) fn scan(object: Object, tracer: &mut impl ObjectTracer) {
    let packet_size = PACKET_SIZE.get();
    SCANNED.set(SCANNED.get() + 1);
    debug_assert!(SCANNED.get() <= packet_size, "an object is scanned outside a packet");
    let is_last = SCANNED.get() == packet_size;
    if is_last {
        PACKET_SIZE.set(0);
        SCANNED.set(0);
    }

    if heap().large_objects.contains(&object.address()) {
        scan_large(object, tracer);
    } else if packet_size < SMALL_PACKET {
        AHEAD.with_borrow_mut(|ahead| trace_and_note(object, tracer, ahead));
    } else {
        object.for_each_strong_slot(|slot| trace(slot, tracer));
    }
    if let Scan::Reference(strength) = object.shape().scan
        && let Some(referent) = references::discover(object, strength)
    {
        trace(referent, tracer);
    }
    if is_tracing_all() {
        for owner in object.unreached_owners() {
            heap().host.reach_owner(owner, &mut |slot| trace(slot, tracer));
        }
    }
    if is_last && packet_size < SMALL_PACKET {
        AHEAD.with_borrow_mut(|ahead| run_ahead(tracer, ahead));
    }
}

#[inline(always)]
fn trace(slot: Slot, tracer: &mut impl ObjectTracer) {
    if let Some(target) = slot.get() {
        trace_target(slot, target, tracer);
    }
}

/// Returns where the target is now.
#[inline(always)]
fn trace_target(slot: Slot, target: Object, tracer: &mut impl ObjectTracer) -> Object {
    let moved = from_mmtk(tracer.trace_object(to_mmtk(target)));
    if moved != target {
        slot.set(Some(moved));
    }
    moved
}

/// Stops once it has found enough for a packet that is not small. Referents and owners wait for their objects' packet.
fn run_ahead(tracer: &mut impl ObjectTracer, ahead: &mut VecDeque<Object>) {
    for _ in 0..LEAD {
        match ahead.pop_front() {
            Some(object) if ahead.len() < SMALL_PACKET => trace_and_note(object, tracer, ahead),
            _ => break,
        }
    }
    ahead.clear();
}

#[inline]
fn trace_and_note(object: Object, tracer: &mut impl ObjectTracer, ahead: &mut VecDeque<Object>) {
    let blocks = &heap().blocks;
    object.for_each_strong_slot(|slot| {
        let Some(target) = slot.get() else { return };
        let is_unmarked = blocks.contains(&target.address()) && !blocks::is_marked(target);
        let moved = trace_target(slot, target, tracer);
        // An object that another path has moved passes for new too, which only wastes a step.
        let is_new = is_unmarked || moved != target;
        if is_new && (moved.shape().scan != Scan::ReferenceArray || moved.array_length() <= LONGEST_ARRAY_AHEAD) {
            ahead.push_back(moved);
        }
    });
}

fn scan_large(object: Object, tracer: &mut impl ObjectTracer) {
    let cards = &heap().cards;
    if is_tracing_all() {
        room::count_large_survivor(object.size());
    }
    if object.shape().scan != Scan::ReferenceArray || !cards.covers(object.address()) {
        return object.for_each_strong_slot(|slot| trace(slot, tracer));
    }
    let start = object.address() + layout::ARRAY_BASE;
    let elements = start..start + object.array_length() * reference_size();
    if is_tracing_all() {
        cards.mark_all(elements.clone());
    }
    cards.take_dirty(elements, |written| {
        for address in written.step_by(reference_size()) {
            // SAFETY: the address is an element's.
            trace(unsafe { Slot::in_heap(address) }, tracer);
        }
    });
}
