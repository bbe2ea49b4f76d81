//! Allocation events: those of the slow path, which hands out buffers, and the samples that level 4 code counts down to.

use std::cell::Cell;
use std::sync::LazyLock;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use super::{Event, Kind, encoder, ticks};
use crate::thread::registry;
use crate::{Class, Handle, Thread, process};

/// `Some` with `sampleobjectallocations`. It is first read when something is compiled, so never in a template.
pub(crate) static INTERVAL: LazyLock<Option<u32>> = LazyLock::new(|| process::options().recorder.allocation_interval);
/// The tick before which no `ObjectAllocationSample` is taken.
static NEXT_SAMPLE: AtomicI64 = AtomicI64::new(0);

/// A thread's own, but for a change while the world is stopped.
#[derive(Default)]
pub(crate) struct Sampling {
    /// For instances and for arrays: how many more level 4 allocations pass unsampled. Compiled code counts them down,
    /// and calls the runtime below zero.
    pub(crate) countdowns: [Cell<i32>; 2],
    /// How many follow the next sample in its interval. `None` before the first is chosen.
    rests: [Cell<Option<u32>>; 2],
    /// What the thread had allocated at its last `ObjectAllocationSample`.
    weighed_bytes: Cell<u64>,
}

impl Sampling {
    /// Takes one allocation from each `interval`, at random: a fixed stride would miss the sites that alternate with it.
    fn settle(&self, is_array: bool, interval: u32, mut random: impl FnMut() -> u64) -> bool {
        let (countdown, rest) = (&self.countdowns[usize::from(is_array)], &self.rests[usize::from(is_array)]);
        let mut choose = || {
            let before = (random() % u64::from(interval)) as u32;
            rest.replace(Some(interval - 1 - before)).unwrap_or(0) as i32 + before as i32
        };
        if rest.get().is_none() {
            countdown.set(choose() - 1);
        }
        let is_due = countdown.get() < 0;
        if is_due {
            countdown.set(choose());
        }
        is_due
    }
}

/// Does for an allocation that level 4 code leaves to the runtime what it does itself for the others.
pub(crate) fn count_down(thread: &Thread, is_array: bool) {
    thread.recorder.allocations.countdowns[usize::from(is_array)].update(|left| left - 1);
}

/// Whether the allocation that compiled code is about to ask for is to be sampled.
#[inline]
pub(crate) fn take_turn(thread: &Thread, is_array: bool) -> bool {
    let sampling = &thread.recorder.allocations;
    sampling.countdowns[usize::from(is_array)].get() < 0
        && INTERVAL.is_some_and(|interval| sampling.settle(is_array, interval, || thread.next_random()))
}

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
        let weight = allocated - thread.recorder.allocations.weighed_bytes.replace(allocated);
        event.commit(thread, &[object_class, ("weight", weight.into())]);
    }
}

fn passes_throttle() -> bool {
    let (gap, now) = (Kind::ObjectAllocationSample.setting().gap.load(Relaxed), ticks());
    // A gap that overflows lets nothing through.
    gap == 0 || NEXT_SAMPLE.try_update(Relaxed, Relaxed, |next| now.checked_add(gap).filter(|_| now >= next)).is_ok()
}

/// The world is stopped. What was allocated before a recording weighs nothing in it.
pub(super) fn reset_weights() {
    NEXT_SAMPLE.store(0, Relaxed);
    registry::all().iter().for_each(|it| it.recorder.allocations.weighed_bytes.set(it.mutator.allocated_bytes()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_one_allocation_from_each_interval_and_favours_no_place() {
        let mut random = fastrand::Rng::with_seed(3);
        for interval in [1, 2, 7, 50] {
            let (sampling, mut hits) = (Sampling::default(), vec![0; interval as usize]);
            for _ in 0..400 * interval {
                let mut allocate = |_: &usize| {
                    sampling.countdowns[0].update(|left| left - 1);
                    sampling.countdowns[0].get() < 0 && sampling.settle(false, interval, || random.u64(..))
                };
                let sampled: Vec<usize> = (0..hits.len()).filter(&mut allocate).collect();
                assert_eq!(sampled.len(), 1);
                hits[sampled[0]] += 1;
            }
            assert!(hits.iter().all(|count| (320..480).contains(count)), "{hits:?}");
        }
    }
}
