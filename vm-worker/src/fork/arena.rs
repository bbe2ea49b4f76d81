//! Makes the `malloc` arena that holds the template's classes cheap to fork. Nothing here changes what a child does.

use std::ffi::c_int;
use std::hint::black_box;

/// glibc aligns each arena but the first to this, which is also its largest size.
const ARENA_SIZE: usize = 64 << 20;
const HUGE_PAGE: usize = 2 << 20;
const BATCH: usize = 2048;
const LARGER_THAN_A_GAP: usize = 100 << 10;

/// Call on the next thread after the one that booted, which inherits that one's arena, as a child's main thread will.
pub fn prepare() {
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
