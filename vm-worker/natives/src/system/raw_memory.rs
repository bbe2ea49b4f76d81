//! `Unsafe`'s native memory and bulk operations.
//!
//! The library has checked the sizes. `raw_access` says why the accesses are sound.

use std::ffi::c_void;

use vm_runtime::{Handle, JavaResult, Thread};

use super::Unused;
use super::raw_access::{Base, address};
use crate::declare::native_methods;

/// In a truncated file each access costs a signal, so a bulk operation looks for a fault this often.
const PIECE_BYTES: usize = 256 << 10;

native_methods! {
    "jdk/internal/misc/Unsafe" {
        "allocateMemory0" => |thread: &Thread, this: Unused, size: usize| {
            reallocate(thread, this, std::ptr::null_mut(), size)
        },
        "reallocateMemory0" => reallocate,
        "freeMemory0" => free,
        "setMemory0" => fill,
        "copyMemory0" => copy,
        "copySwapMemory0" => copy_swapped,
        "getLoadAverage0" => load_average,
    }
}

/// The library throws `OutOfMemoryError` for null.
fn reallocate(_: &Thread, _: Unused, memory: *mut c_void, size: usize) -> JavaResult<*mut c_void> {
    // SAFETY: see the module.
    Ok(unsafe { libc::realloc(memory, size) })
}

fn free(_: &Thread, _: Unused, memory: *mut c_void) -> JavaResult<()> {
    // SAFETY: see the module.
    unsafe { libc::free(memory) };
    Ok(())
}

/// The offsets and lengths of an operation's pieces.
fn pieces(size: usize) -> impl DoubleEndedIterator<Item = (usize, usize)> {
    (0..size).step_by(PIECE_BYTES).map(move |offset| (offset, PIECE_BYTES.min(size - offset)))
}

fn fill(thread: &Thread, _: Unused, base: Base, offset: usize, size: usize, value: u8) -> JavaResult<()> {
    let start = address(base, offset);
    pieces(size).try_for_each(|(offset, length)| {
        // SAFETY: see the module.
        unsafe { ((start + offset) as *mut u8).write_bytes(value, length) };
        thread.check_fault()
    })
}

fn copy(
    thread: &Thread,
    _: Unused,
    source: Base,
    from: usize,
    destination: Base,
    to: usize,
    size: usize,
) -> JavaResult<()> {
    let (from, to) = (address(source, from), address(destination, to));
    let copy_piece = |(offset, length)| {
        // SAFETY: see the module.
        unsafe { std::ptr::copy((from + offset) as *const u8, (to + offset) as *mut u8, length) };
        thread.check_fault()
    };
    if (from..from + size).contains(&to) {
        pieces(size).rev().try_for_each(copy_piece)
    } else {
        pieces(size).try_for_each(copy_piece)
    }
}

#[expect(clippy::too_many_arguments, reason = "they are the Java method's")]
fn copy_swapped(
    thread: &Thread,
    this: Unused,
    source: Base,
    from: usize,
    destination: Base,
    to: usize,
    size: usize,
    element_size: usize,
) -> JavaResult<()> {
    copy(thread, this, source, from, destination, to, size)?;
    // SAFETY: see the module.
    let bytes = unsafe { std::slice::from_raw_parts_mut(address(destination, to) as *mut u8, size) };
    bytes.chunks_exact_mut(element_size).for_each(<[u8]>::reverse);
    Ok(())
}

fn load_average(_: &Thread, _: Unused, averages: Handle, count: i32) -> JavaResult<i32> {
    let mut samples = [0.0; 3];
    // SAFETY: there is room for as many samples as are asked for.
    let found = unsafe { libc::getloadavg(samples.as_mut_ptr(), count.min(3)) };
    averages.write_elements(0, &samples[..found.max(0) as usize]);
    Ok(found)
}
