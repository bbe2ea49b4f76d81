//! The VM's memory as pools: the heap, which is one whatever the collector, the metaspace and the code cache.

use parking_lot::Mutex;
use vm_runtime::code::cache;
use vm_runtime::code::cache::Segment;
use vm_runtime::flags;
use vm_runtime::memory::{collection, metaspace};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pool {
    Heap,
    Metaspace,
    Code(Segment),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Manager {
    Code,
    Metaspace,
    Collector { full: bool },
}

/// In bytes.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub initial: usize,
    pub used: usize,
    pub committed: usize,
    pub maximum: Option<usize>,
}

/// The most that each pool was seen to use.
static PEAKS: Mutex<Vec<(Pool, usize)>> = Mutex::new(Vec::new());

impl Usage {
    pub(super) fn with_used(self, used: usize) -> Usage {
        Usage { used, committed: self.committed.max(used), ..self }
    }

    pub(super) fn plus(self, other: Usage) -> Usage {
        Usage {
            initial: self.initial + other.initial,
            used: self.used + other.used,
            committed: self.committed + other.committed,
            maximum: self.maximum.zip(other.maximum).map(|(first, second)| first + second),
        }
    }
}

impl Pool {
    pub(super) fn all() -> Vec<Pool> {
        cache::usage().into_iter().map(|usage| Pool::Code(usage.segment)).chain([Pool::Metaspace, Pool::Heap]).collect()
    }

    pub(super) fn name(self) -> String {
        match self {
            Pool::Heap => format!("{} Heap", flags::COLLECTOR.get()),
            Pool::Metaspace => "Metaspace".into(),
            Pool::Code(segment) => segment.name().into(),
        }
    }

    pub(super) fn usage(self) -> Usage {
        // Outside the heap, memory is committed as it is first used.
        let on_demand = |used, maximum| Usage { initial: 0, used, committed: used, maximum };
        let usage = match self {
            Pool::Heap => {
                let vm_heap::Usage { used, committed, maximum, .. } = vm_heap::usage();
                Usage { initial: flags::INITIAL_HEAP_SIZE.get() as usize, used, committed, maximum: Some(maximum) }
            }
            Pool::Metaspace => {
                let limit = &flags::MAX_METASPACE_SIZE;
                on_demand(metaspace::used_bytes(), (!limit.is_default()).then(|| limit.get() as usize))
            }
            Pool::Code(segment) => {
                let usage = cache::usage().into_iter().find(|usage| usage.segment == segment).expect("it has a pool");
                on_demand(usage.used, Some(usage.addresses.len()))
            }
        };
        self.raise_peak(usage.used);
        usage
    }

    fn raise_peak(self, used: usize) -> usize {
        let mut peaks = PEAKS.lock();
        let earlier = peaks.extract_if(.., |(pool, _)| *pool == self).next().map_or(0, |(_, peak)| peak);
        peaks.push((self, earlier.max(used)));
        earlier.max(used)
    }

    pub(super) fn peak_usage(self) -> Usage {
        self.usage().with_used(self.raise_peak(if self == Pool::Heap { collection::take_peak() } else { 0 }))
    }

    pub(super) fn reset_peak(self) {
        self.peak_usage();
        PEAKS.lock().retain(|(pool, _)| *pool != self);
    }

    /// `None` for a pool that is not collected.
    pub(super) fn usage_after_collection(self) -> Option<Usage> {
        let last = [false, true].into_iter().filter_map(collection::last).max_by_key(|last| last.end);
        (self == Pool::Heap).then(|| self.usage().with_used(last.map_or(0, |last| last.details.used_after)))
    }
}

impl Manager {
    pub(super) fn all() -> impl Iterator<Item = Manager> {
        let young = vm_heap::is_generational().then_some(Manager::Collector { full: false });
        [Manager::Code, Manager::Metaspace].into_iter().chain(young).chain([Manager::Collector { full: true }])
    }

    pub(super) fn name(self) -> String {
        match self {
            Manager::Code => "CodeCacheManager".into(),
            Manager::Metaspace => "Metaspace Manager".into(),
            Manager::Collector { full } => {
                format!("{} {}", flags::COLLECTOR.get(), if full { "Full" } else { "Young" })
            }
        }
    }

    pub(super) fn manages(self, pool: Pool) -> bool {
        matches!(
            (self, pool),
            (Manager::Code, Pool::Code(_))
                | (Manager::Metaspace, Pool::Metaspace)
                | (Manager::Collector { .. }, Pool::Heap)
        )
    }
}
