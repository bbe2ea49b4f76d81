//! The code cache: executable memory in segments, written through a second mapping that is not executable.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

use super::code::Code;
use super::free_list::FreeList;
use crate::memory::mapping::CODE;
use crate::{arch, flags, process};

/// Every blob starts at a multiple of this.
pub(super) const GRANULE: usize = 32;
const PAGE: usize = 4096;

static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(|| {
    Mutex::new(
        Cache::new().unwrap_or_else(|cause| process::fail(&format!("Could not reserve the code cache: {cause}"))),
    )
});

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

struct Cache {
    heaps: Vec<Heap>,
    blobs: BTreeMap<usize, Blob>,
    /// The start of the writable view.
    writable: usize,
    size: usize,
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

fn segment_sizes() -> Vec<(Segment, usize)> {
    let sizes = match flags::SEGMENTED_CODE_CACHE.get() {
        false => vec![(Segment::All, flags::RESERVED_CODE_CACHE_SIZE.get())],
        true => vec![
            (Segment::Stubs, flags::NON_N_METHOD_CODE_HEAP_SIZE.get()),
            (Segment::Profiled, flags::PROFILED_CODE_HEAP_SIZE.get()),
            (Segment::NonProfiled, flags::NON_PROFILED_CODE_HEAP_SIZE.get()),
        ],
    };
    sizes
        .into_iter()
        .map(|(segment, size)| (segment, size as usize / PAGE * PAGE))
        .filter(|&(_, size)| size > 0)
        .collect()
}

/// The cache is mapped at its first use, so its size is checked beforehand.
pub(crate) fn check_size() -> Result<(), String> {
    let reserved = flags::RESERVED_CODE_CACHE_SIZE.get() as usize;
    if reserved > CODE.len() {
        return Err(format!(
            "Invalid ReservedCodeCacheSize={}M. Must be at most {}M.",
            reserved >> 20,
            CODE.len() >> 20
        ));
    }
    Ok(())
}

/// Maps one piece of memory twice: executable at the cache's addresses, and writable at the address that it returns.
/// It is anonymous, because `perf` consults its map of compiled code for no other kind.
fn map_views(size: usize) -> io::Result<usize> {
    use libc::{
        MAP_ANONYMOUS, MAP_NORESERVE, MAP_SHARED, MREMAP_FIXED, MREMAP_MAYMOVE, PROT_EXEC, PROT_READ, PROT_WRITE,
    };
    let checked = |address| if address == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(address) };
    let (flags, executable) = (MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, CODE.start as *mut libc::c_void);
    // SAFETY: the cache's addresses are claimed without replacing anything. An old size of zero duplicates a mapping.
    unsafe {
        checked(libc::mmap(executable, size, libc::PROT_NONE, flags | libc::MAP_FIXED_NOREPLACE, -1, 0))?;
        let writable = checked(libc::mmap(std::ptr::null_mut(), size, PROT_READ | PROT_WRITE, flags, -1, 0))?;
        checked(libc::mremap(writable, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, executable))?;
        if libc::mprotect(executable, size, PROT_READ | PROT_EXEC) != 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(writable as usize)
    }
}

impl Cache {
    fn new() -> io::Result<Cache> {
        let mut end = CODE.start;
        let heap = |(segment, size)| {
            let addresses = end..end + size;
            end += size;
            Heap { free: FreeList::new(&addresses), usage: Usage { segment, addresses, used: 0, peak: 0 } }
        };
        let heaps = segment_sizes().into_iter().map(heap).collect();
        let size = end - CODE.start;
        let writable = map_views(size)?;
        Ok(Cache { heaps, blobs: BTreeMap::new(), writable, size })
    }

    fn bytes(&mut self, start: usize, size: usize) -> &mut [u8] {
        // SAFETY: the view stays mapped, and only the holder of the cache's lock uses it.
        let view = unsafe { std::slice::from_raw_parts_mut(self.writable as *mut u8, self.size) };
        &mut view[start - CODE.start..][..size]
    }
}

pub fn is_mapped() -> bool {
    LazyLock::get(&CACHE).is_some()
}

/// `None` if no segment has room.
pub fn allocate(segment: Segment, size: usize, contents: Contents) -> Option<usize> {
    let unit = (flags::CODE_CACHE_SEGMENT_SIZE.get() as usize).next_multiple_of(GRANULE);
    let size = size.max(unit * flags::CODE_CACHE_MIN_BLOCK_LENGTH.get() as usize).checked_next_multiple_of(unit)?;
    let cache = &mut *CACHE.lock();
    segment.candidates().iter().find_map(|&segment| {
        let heap = cache.heaps.iter_mut().find(|heap| heap.usage.segment == segment)?;
        let start = heap.free.take(size)?;
        heap.usage.used += size;
        heap.usage.peak = heap.usage.peak.max(heap.usage.used);
        cache.blobs.insert(start, Blob { start, size, segment, contents: contents.clone() });
        Some(start)
    })
}

pub(super) fn fill(start: usize, bytes: &[u8], contents: Contents) {
    let mut cache = CACHE.lock();
    cache.bytes(start, bytes.len()).copy_from_slice(bytes);
    cache.blobs.get_mut(&start).expect("the blob is allocated").contents = contents;
}

/// No frame runs the blob's code.
pub(super) fn free(start: usize) {
    let mut cache = CACHE.lock();
    let blob = cache.blobs.remove(&start).expect("the blob is allocated");
    if !matches!(blob.contents, Contents::Dummy) {
        cache.bytes(start, blob.size).fill(arch::TRAP);
    }
    let heap = cache.heaps.iter_mut().find(|heap| heap.usage.segment == blob.segment).expect("the segment exists");
    heap.free.give_back(start, blob.size);
    heap.usage.used = heap.usage.addresses.len() - heap.free.free_bytes();
    drop(cache);
    crate::tier::code_was_freed();
}

/// Does nothing unless a dummy blob starts there.
pub fn free_dummy(start: usize) {
    if blob_at(start).is_some_and(|blob| blob.start == start && matches!(blob.contents, Contents::Dummy)) {
        free(start);
    }
}

pub fn blob_at(address: usize) -> Option<Blob> {
    let cache = CACHE.lock();
    cache
        .blobs
        .range(..=address)
        .next_back()
        .map(|(_, blob)| blob)
        .filter(|blob| address < blob.start + blob.size)
        .cloned()
}

/// By address.
pub fn blobs() -> Vec<Blob> {
    CACHE.lock().blobs.values().cloned().collect()
}

pub fn usage() -> Vec<Usage> {
    CACHE.lock().heaps.iter().map(|heap| heap.usage.clone()).collect()
}

/// What `-XX:+PrintCodeCache` prints.
pub fn summary() -> String {
    let describe = |Usage { segment, addresses, used, peak }| {
        let [size, used, peak, free] =
            [addresses.len(), used, peak, addresses.len() - used].map(|bytes: usize| bytes >> 10);
        let (name, Range { start, end }) = (Segment::name(segment), addresses);
        format!(
            "{name}: size={size}Kb used={used}Kb max_used={peak}Kb free={free}Kb\n bounds [{start:#018x}, {end:#018x}]\n"
        )
    };
    let blobs = blobs();
    let methods = blobs.iter().filter(|blob| matches!(blob.contents, Contents::Method(_))).count();
    let heaps: String = usage().into_iter().map(describe).collect();
    format!("{heaps} total_blobs={} nmethods={methods}\n", blobs.len())
}
