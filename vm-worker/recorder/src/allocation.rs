//! Allocation events: those of the slow path, which hands out buffers, and the samples that level 4 code counts down to.

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use vm_runtime::thread::safepoint::StoppedWorld;
use vm_runtime::{Class, Handle, Thread};

use super::{Event, Kind, encoder, state, ticks};

/// The tick before which no `ObjectAllocationSample` is taken.
static NEXT_SAMPLE: AtomicI64 = AtomicI64::new(0);

pub(crate) fn sample_optimized(thread: &Thread, object: Handle) {
    let class = object.class();
    let kind = if class.is_array() { Kind::OptoArrayObjectAllocation } else { Kind::OptoInstanceObjectAllocation };
    if let Some(event) = Event::begin(kind) {
        let values = [
            ("objectClass", class.into()),
            ("isArray", class.is_array().into()),
            ("objectSize", encoder::instance_size(&class).into()),
            ("allocationSize", object.object().size().into()),
        ];
        event.commit(thread, &values);
    }
}

/// The object at this address did not fit in the thread's buffer.
pub(crate) fn overflowed(thread: &Thread, class: &Class, address: usize, size: usize) {
    let (free, object_class) = (thread.mutator.buffer(), ("objectClass", class.to_ref().into()));
    let is_in_buffer = free.start == address + size;
    let kind = if is_in_buffer { Kind::ObjectAllocationInNewTLAB } else { Kind::ObjectAllocationOutsideTLAB };
    if let Some(event) = Event::begin(kind) {
        event
            .commit(thread, &[object_class, ("allocationSize", size.into()), ("tlabSize", (size + free.len()).into())]);
    }
    if Kind::ObjectAllocationSample.is_enabled()
        && passes_throttle()
        && let Some(event) = Event::begin(Kind::ObjectAllocationSample)
    {
        let allocated = thread.mutator.allocated_bytes();
        let weight = allocated - state(thread).weighed_bytes.swap(allocated, Relaxed);
        event.commit(thread, &[object_class, ("weight", weight.into())]);
    }
}

fn passes_throttle() -> bool {
    let (gap, now) = (Kind::ObjectAllocationSample.setting().gap.load(Relaxed), ticks());
    // A gap that overflows lets nothing through.
    let advance = |next| if now >= next { now.checked_add(gap) } else { None };
    gap == 0 || NEXT_SAMPLE.try_update(Relaxed, Relaxed, advance).is_ok()
}

/// What was allocated before a recording weighs nothing in it.
pub(super) fn reset_weights(world: &StoppedWorld) {
    NEXT_SAMPLE.store(0, Relaxed);
    for thread in world.threads() {
        state(thread).weighed_bytes.store(thread.mutator.allocated_bytes(), Relaxed);
    }
}
