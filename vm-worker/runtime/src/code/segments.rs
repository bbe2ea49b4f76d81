//! The code cache's bookkeeping: which addresses of each segment are free, and which blob has each of the others.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::Code;
use super::free_list::FreeList;

/// `as i32` gives HotSpot's blob type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Segment {
    NonProfiled,
    Profiled,
    Stubs,
    /// The only one, unless the cache is segmented.
    All,
}

#[derive(Clone)]
pub enum Contents {
    Stubs,
    /// It only takes up room.
    Dummy,
    /// `None` while it is being installed.
    Method(Option<Arc<Code>>),
}

#[derive(Clone)]
pub struct Blob {
    pub start: usize,
    pub size: usize,
    pub segment: Segment,
    pub contents: Contents,
}

#[derive(Clone)]
pub struct Usage {
    pub segment: Segment,
    pub addresses: Range<usize>,
    pub used: usize,
    pub peak: usize,
}

struct Heap {
    usage: Usage,
    free: FreeList,
}

pub(super) struct Segments {
    heaps: Vec<Heap>,
    blobs: BTreeMap<usize, Blob>,
}

impl Segment {
    pub fn name(self) -> &'static str {
        match self {
            Segment::NonProfiled => "CodeHeap 'non-profiled nmethods'",
            Segment::Profiled => "CodeHeap 'profiled nmethods'",
            Segment::Stubs => "CodeHeap 'non-nmethods'",
            Segment::All => "CodeCache",
        }
    }

    /// Where a blob goes: a full segment spills into the next.
    fn candidates(self) -> &'static [Segment] {
        match self {
            Segment::Profiled => &[Segment::Profiled, Segment::All, Segment::NonProfiled],
            Segment::Stubs => &[Segment::Stubs, Segment::All, Segment::NonProfiled, Segment::Profiled],
            _ => &[Segment::NonProfiled, Segment::All, Segment::Profiled],
        }
    }
}

impl Segments {
    /// They lie one after another from `start` on.
    pub fn new(mut start: usize, sizes: &[(Segment, usize)]) -> Segments {
        let mut heaps = Vec::new();
        for &(segment, size) in sizes {
            let addresses = start..start + size;
            heaps.push(Heap { free: FreeList::new(&addresses), usage: Usage { segment, addresses, used: 0, peak: 0 } });
            start += size;
        }
        Segments { heaps, blobs: BTreeMap::new() }
    }

    fn heap(&mut self, segment: Segment) -> Option<&mut Heap> {
        self.heaps.iter_mut().find(|heap| heap.usage.segment == segment)
    }

    /// `None` if no segment has room.
    pub fn allocate(&mut self, preferred: Segment, size: usize, contents: Contents) -> Option<usize> {
        for &segment in preferred.candidates() {
            let Some(heap) = self.heap(segment) else { continue };
            let Some(start) = heap.free.take(size) else { continue };
            heap.usage.used += size;
            heap.usage.peak = heap.usage.peak.max(heap.usage.used);
            let replaced = self.blobs.insert(start, Blob { start, size, segment, contents });
            debug_assert!(replaced.is_none(), "a free range holds no blob");
            return Some(start);
        }
        None
    }

    pub fn set_contents(&mut self, start: usize, contents: Contents) {
        self.blobs.get_mut(&start).expect("the blob is allocated").contents = contents;
    }

    pub fn free(&mut self, start: usize) -> Blob {
        let blob = self.blobs.remove(&start).expect("the blob is allocated");
        let heap = self.heap(blob.segment).expect("the segment exists");
        heap.free.give_back(start, blob.size);
        heap.usage.used -= blob.size;
        debug_assert_eq!(heap.usage.used + heap.free.free_bytes(), heap.usage.addresses.len(), "no byte is lost");
        blob
    }

    pub fn blob_at(&self, address: usize) -> Option<&Blob> {
        let (_, blob) = self.blobs.range(..=address).next_back()?;
        (address < blob.start + blob.size).then_some(blob)
    }

    /// By address.
    pub fn blobs(&self) -> impl Iterator<Item = &Blob> {
        self.blobs.values()
    }

    pub fn usage(&self) -> Vec<Usage> {
        self.heaps.iter().map(|heap| heap.usage.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Segment::{NonProfiled, Profiled, Stubs};
    use super::*;

    fn segments() -> Segments {
        Segments::new(1000, &[(Stubs, 100), (Profiled, 100), (NonProfiled, 100)])
    }

    #[test]
    fn compiled_code_spills_into_the_other_segment_but_never_among_the_stubs() {
        let mut segments = segments();
        let starts = [(); 3].map(|()| segments.allocate(Profiled, 60, Contents::Dummy));
        assert_eq!(starts, [Some(1100), Some(1200), None]);
        assert_eq!(segments.blob_at(1259).map(|blob| blob.segment), Some(NonProfiled));
        assert!(segments.blob_at(1260).is_none() && segments.blob_at(1099).is_none());
    }

    #[test]
    fn a_freed_blob_gives_its_room_back_and_leaves_the_peak() {
        let mut segments = segments();
        let start = segments.allocate(Stubs, 80, Contents::Dummy).unwrap();
        segments.free(start);
        assert_eq!(segments.allocate(Stubs, 30, Contents::Dummy), Some(start));
        let Usage { used, peak, .. } = segments.usage()[0];
        assert_eq!((used, peak), (30, 80));
    }
}
