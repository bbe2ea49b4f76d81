//! The copies of strings and arrays that C code borrows. Under `-Xcheck:jni` each is registered and has guard bytes on
//! both sides, so that its release finds a write past its ends, a second release and a wrong pointer.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use vm_runtime::flags;

/// As large as `malloc`'s alignment.
const GUARD: [u8; 16] = [0xab; 16];

/// The size of each, by its address.
static CHECKED: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());

pub(super) enum Damage {
    NotLent,
    Overrun,
}

/// Null if there is no memory.
pub(super) fn allocate(size: usize) -> *mut u8 {
    if !flags::CHECK_JNI_CALLS.get() {
        // SAFETY: `malloc` has no preconditions. It may answer a size of zero with null.
        return unsafe { libc::malloc(size.max(1)) }.cast();
    }
    // SAFETY: the block has room for both guards.
    unsafe {
        let block = libc::malloc(size + 2 * GUARD.len()).cast::<u8>();
        if block.is_null() {
            return block;
        }
        let copy = block.add(GUARD.len());
        for guard in [block, copy.add(size)] {
            guard.copy_from_nonoverlapping(GUARD.as_ptr(), GUARD.len());
        }
        CHECKED.lock().insert(copy as usize, size);
        copy
    }
}

/// # Safety
/// `copy` is null, or comes from [`allocate`] and is not used again.
pub(super) unsafe fn free(copy: *mut u8) {
    let has_guards = flags::CHECK_JNI_CALLS.get() && CHECKED.lock().remove(&(copy as usize)).is_some();
    // SAFETY: a registered copy follows the guard at which its block starts, and any other is its block.
    unsafe { libc::free(if has_guards { copy.sub(GUARD.len()) } else { copy }.cast()) }
}

/// Returns the copy's size.
pub(super) fn inspect(copy: usize) -> Result<usize, Damage> {
    let checked = CHECKED.lock();
    let &size = checked.get(&copy).ok_or(Damage::NotLent)?;
    // SAFETY: a copy that is registered has not been freed, and the lock keeps it so.
    let is_intact = |guard: usize| unsafe { (guard as *const [u8; GUARD.len()]).read() } == GUARD;
    if is_intact(copy - GUARD.len()) && is_intact(copy + size) { Ok(size) } else { Err(Damage::Overrun) }
}
