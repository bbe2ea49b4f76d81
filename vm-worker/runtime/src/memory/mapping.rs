//! Address space. Metadata, root slots and code lie below 2 GiB, so that 32 bits name them.

use std::io;
use std::ops::Range;

const WRITABLE: i32 = libc::PROT_READ | libc::PROT_WRITE;
const MIB: usize = 1 << 20;
pub(crate) const COUNTERS: Range<usize> = 32 * MIB..64 * MIB;
pub(crate) const STRONG_ROOTS: Range<usize> = 64 * MIB..128 * MIB;
pub(crate) const CONDITIONAL_ROOTS: Range<usize> = 128 * MIB..192 * MIB;
pub(crate) const WEAK_ROOTS: Range<usize> = 192 * MIB..256 * MIB;
pub(crate) const METASPACE: Range<usize> = 256 * MIB..768 * MIB;
pub const CODE: Range<usize> = 768 * MIB..2048 * MIB;

/// Zeroed, private memory that costs nothing until it is touched.
pub struct Mapping {
    start: usize,
    size: usize,
}

impl Mapping {
    pub fn anywhere(size: usize) -> io::Result<Mapping> {
        Mapping::new(0, size, WRITABLE, 0)
    }

    /// Only addresses, which count against no limit on a process's data until they are committed.
    pub fn reserved(size: usize) -> io::Result<Mapping> {
        Mapping::new(0, size, libc::PROT_NONE, 0)
    }

    /// Makes whole pages writable.
    pub fn commit(&self, range: Range<usize>) -> io::Result<()> {
        if range.start < self.start || range.end > self.end() {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        // SAFETY: the range is this value's own, and only gains access.
        match unsafe { libc::mprotect(range.start as _, range.len(), WRITABLE) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }

    fn new(address: usize, size: usize, protection: i32, flags: i32) -> io::Result<Mapping> {
        let flags = flags | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: an anonymous mapping that replaces no other.
        let start = unsafe { libc::mmap(address as _, size, protection, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        Ok(Mapping { start: start as usize, size })
    }

    pub fn start(&self) -> usize {
        self.start
    }

    pub fn end(&self) -> usize {
        self.start + self.size
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the range is this value's own.
        unsafe { libc::munmap(self.start as _, self.size) };
    }
}

/// Maps the counters, the roots and the metaspace, for the life of the process.
pub(crate) fn reserve_low_memory() -> io::Result<()> {
    let size = METASPACE.end - COUNTERS.start;
    Mapping::new(COUNTERS.start, size, WRITABLE, libc::MAP_FIXED_NOREPLACE).map(std::mem::forget)
}

/// Makes the pages writable now, in one call. A kernel before 5.14 refuses, and they fault as ever.
pub(crate) fn populate(range: Range<usize>) {
    // SAFETY: this advice keeps the memory's contents.
    unsafe { libc::madvise(range.start as _, range.len(), libc::MADV_POPULATE_WRITE) };
}

/// Gives the pages back, which then read as zeroes.
///
/// # Safety
/// The range is whole pages of the low memory, whose users expect that.
pub(crate) unsafe fn discard(range: Range<usize>) {
    // SAFETY: the low memory is private and anonymous, so the pages stay mapped and only turn to zeroes.
    unsafe { libc::madvise(range.start as _, range.len(), libc::MADV_DONTNEED) };
}
