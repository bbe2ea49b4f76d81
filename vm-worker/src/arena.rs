//! Makes the `malloc` arena that holds the first classes quick to fill, and cheap to fork. Nothing here changes what a
//! program does.

use std::ffi::c_int;
use std::hint::black_box;

/// glibc aligns each arena but the first to this, which is also its largest size.
const ARENA_SIZE: usize = 64 << 20;
const HUGE_PAGE: usize = 2 << 20;
const BATCH: usize = 2048;
const LARGER_THAN_A_GAP: usize = 100 << 10;
/// Without it glibc grows a thread's arena page by page, which costs start-up some 1,600 system calls. Every arena
/// has this much writable memory, and a machine with many CPUs has an arena for each thread.
pub const PADDING: usize = 512 << 10;
/// About what start-up allocates.
const BOOT_BYTES: usize = 14 << 20;

/// An arena that is made from now on starts with so many bytes, and none gives back its last so many.
pub fn pad(bytes: usize) {
    // SAFETY: `mallopt` has no preconditions.
    unsafe { libc::mallopt(libc::M_TOP_PAD, bytes as c_int) };
}

/// Call before the thread that boots is started.
pub fn make_room_for_boot() {
    pad(BOOT_BYTES);
}

/// Runs `boot` on huge pages, since page faults would be a quarter of its time. A kernel that has none refuses.
pub fn boot_on_huge_pages<R>(boot: impl FnOnce() -> R) -> R {
    let start = black_box(Box::into_raw(Box::new(0_u8))).addr().next_multiple_of(HUGE_PAGE);
    // SAFETY: this advice keeps the memory's contents, wherever it is applied.
    unsafe { libc::madvise(start as _, BOOT_BYTES - HUGE_PAGE, libc::MADV_HUGEPAGE) };
    let result = boot();
    pad(PADDING);
    result
}

/// Call on the next thread after the one that booted, which inherits that one's arena, as a child's main thread will.
pub fn prepare_to_fork() {
    let end = fill_gaps() / HUGE_PAGE * HUGE_PAGE;
    let start = end / ARENA_SIZE * ARENA_SIZE;
    // A fork copies one entry for each huge page. A kernel that has none refuses.
    // SAFETY: this advice keeps the memory's contents, wherever it is applied.
    unsafe { libc::madvise(start as _, end - start, libc::MADV_COLLAPSE) };
}

/// In a child, each allocation from a gap would copy another page. Returns about where the arena's contents end.
fn fill_gaps() -> usize {
    let leak = |size| black_box(Vec::<u8>::with_capacity(size).leak()).as_ptr().addr();
    let mut before = c_int::MAX;
    loop {
        // The smallest gaps go first.
        (0..BATCH).for_each(|_| _ = leak(1));
        // SAFETY: `mallinfo` has no preconditions.
        let gaps = unsafe { libc::mallinfo() }.ordblks;
        if gaps >= std::mem::replace(&mut before, gaps) {
            return leak(LARGER_THAN_A_GAP);
        }
    }
}
