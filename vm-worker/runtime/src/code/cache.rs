//! The code cache: executable memory in segments, written through a second mapping that is not executable.
//!
//! It is mapped at its first use, so that a template of the fork server shares none of it with its children. The lock of
//! the retired code comes before that of the segments.

use std::io;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};
use std::sync::{Arc, LazyLock};

use parking_lot::{Mutex, MutexGuard};
use vm_compiler::abi::INLINE_CACHE_EMPTY;

use super::Code;
use super::segments::Segments;
pub use crate::code::segments::{Blob, Contents, Segment, Usage};
use crate::memory::mapping::{CODE, Mapping};
use crate::{arch, flags, process};

/// Every blob starts at a multiple of this.
pub(crate) const GRANULE: usize = vm_compiler::abi::CODE_ALIGNMENT as usize;

static CACHE: LazyLock<CodeCache> = LazyLock::new(|| {
    CodeCache::new().unwrap_or_else(|cause| process::fail(&format!("Could not reserve the code cache: {cause}")))
});

struct CodeCache {
    segments: Mutex<Segments>,
    /// The addresses of the writable view.
    writable: Range<usize>,
    /// For each granule, the code that lies there. Stack walks read it without a lock.
    owners: Mapping,
    /// No call enters this code, but frames may still run it.
    retired: Mutex<Vec<Arc<Code>>>,
    /// Nothing is compiled until something has been freed.
    is_full: AtomicBool,
    overflows: AtomicU32,
}

fn segment_sizes() -> Vec<(Segment, usize)> {
    let page = process::page_size();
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
        .map(|(segment, size)| (segment, size as usize / page * page))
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

impl CodeCache {
    fn new() -> io::Result<CodeCache> {
        let sizes = segment_sizes();
        let size = sizes.iter().map(|&(_, size)| size).sum();
        let writable = map_views(size)?;
        Ok(CodeCache {
            segments: Mutex::new(Segments::new(CODE.start, &sizes)),
            writable: writable..writable + size,
            owners: Mapping::anywhere(CODE.len() / GRANULE * size_of::<usize>())?,
            retired: Mutex::default(),
            is_full: AtomicBool::new(false),
            overflows: AtomicU32::new(0),
        })
    }

    /// The segments stand for their lock.
    fn write(&self, _: &mut Segments, addresses: Range<usize>, write: impl FnOnce(&mut [u8])) {
        let start = self.writable.start + (addresses.start - CODE.start);
        assert!(start + addresses.len() <= self.writable.end, "a blob lies inside the cache");
        // SAFETY: the view stays mapped, and only the holder of the segments' lock uses it.
        write(unsafe { std::slice::from_raw_parts_mut(start as *mut u8, addresses.len()) });
        arch::flush_instructions(addresses);
    }

    fn owner_slot(&self, address: usize) -> &AtomicPtr<Code> {
        assert!(CODE.contains(&address));
        // SAFETY: the table has an entry for each granule, and stays mapped.
        unsafe { &*(self.owners.start() as *const AtomicPtr<Code>).add((address - CODE.start) / GRANULE) }
    }
}

pub fn is_mapped() -> bool {
    LazyLock::get(&CACHE).is_some()
}

pub(crate) fn is_full() -> bool {
    is_mapped() && CACHE.is_full.load(Relaxed)
}

pub(crate) fn mark_full() {
    CACHE.is_full.store(true, Relaxed);
}

/// A compilation has found no room. Returns how many have, with this one.
pub(crate) fn count_overflow() -> u32 {
    CACHE.overflows.fetch_add(1, Relaxed) + 1
}

/// `None` if no segment has room.
pub fn allocate(segment: Segment, size: usize, contents: Contents) -> Option<usize> {
    let unit = (flags::CODE_CACHE_SEGMENT_SIZE.get() as usize).next_multiple_of(GRANULE);
    let size = size.max(unit * flags::CODE_CACHE_MIN_BLOCK_LENGTH.get() as usize).checked_next_multiple_of(unit)?;
    CACHE.segments.lock().allocate(segment, size, contents)
}

pub(crate) fn fill(start: usize, code: &[u8], contents: Contents) {
    let mut segments = CACHE.segments.lock();
    CACHE.write(&mut segments, start..start + code.len(), |bytes| bytes.copy_from_slice(code));
    segments.set_contents(start, contents);
}

/// The address of a copy of this code. `None` if the cache is full.
pub(crate) fn add_stub(code: &[u8]) -> Option<usize> {
    let start = allocate(Segment::Stubs, code.len(), Contents::Stubs)?;
    fill(start, code, Contents::Stubs);
    Some(start)
}

/// No frame runs the blob's code.
pub(crate) fn free(start: usize) {
    let mut segments = CACHE.segments.lock();
    let blob = segments.free(start);
    if !matches!(blob.contents, Contents::Dummy) {
        CACHE.write(&mut segments, start..start + blob.size, |bytes| bytes.fill(arch::TRAP));
    }
    drop(segments);
    CACHE.is_full.store(false, Relaxed);
}

/// Null if no code lies at this address.
pub(super) fn owner(address: usize) -> *const Code {
    if CODE.contains(&address) { CACHE.owner_slot(address).load(Acquire) } else { std::ptr::null() }
}

pub(super) fn set_owner(addresses: Range<usize>, owner: *const Code) {
    for address in addresses.step_by(GRANULE) {
        CACHE.owner_slot(address).store(owner.cast_mut(), Release);
    }
}

pub(crate) fn retired() -> MutexGuard<'static, Vec<Arc<Code>>> {
    CACHE.retired.lock()
}

/// Does nothing unless a dummy blob starts there.
pub fn free_dummy(start: usize) {
    if blob_at(start).is_some_and(|blob| blob.start == start && matches!(blob.contents, Contents::Dummy)) {
        free(start);
    }
}

pub fn blob_at(address: usize) -> Option<Blob> {
    CACHE.segments.lock().blob_at(address).cloned()
}

/// By address.
pub fn blobs() -> Vec<Blob> {
    if is_mapped() { CACHE.segments.lock().blobs().cloned().collect() } else { Vec::new() }
}

pub fn usage() -> Vec<Usage> {
    CACHE.segments.lock().usage()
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

impl Code {
    /// The code at an address. The reference is good while a frame runs that code, or until the next safepoint.
    pub fn containing<'a>(address: usize) -> Option<&'a Code> {
        // SAFETY: the cache keeps the code alive until its entries are cleared, which is at a safepoint.
        unsafe { owner(address).as_ref() }
    }

    pub(crate) fn set_owner(&self, owner: *const Code) {
        // A call at the very end returns to the byte after it.
        set_owner(self.start..self.start + self.size + 1, owner);
    }

    /// Says whether it was in use. The caller has taken it off its method.
    pub(crate) fn mark_retired(self: &Arc<Code>) -> bool {
        let was_in_use = !self.is_retired.swap(true, SeqCst);
        if was_in_use {
            retired().push(self.clone());
        }
        was_in_use
    }
}

/// Every compilation in the cache, retired ones too.
pub fn all() -> Vec<Arc<Code>> {
    let code_of = |blob: Blob| if let Contents::Method(code) = blob.contents { code } else { None };
    blobs().into_iter().filter_map(code_of).collect()
}

/// A cache must not outlive its class, whose address the next class may get.
pub(crate) fn clear_inline_caches() {
    for inline_cache in all().iter().flat_map(|code| &code.inline_caches) {
        inline_cache.store(INLINE_CACHE_EMPTY as u64, Relaxed);
    }
}
