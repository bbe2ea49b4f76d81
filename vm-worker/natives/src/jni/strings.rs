//! Strings. C code always gets a copy, since the heap holds most of them in Latin-1.

use std::ffi::c_void;

use vm_classfile::text;
use vm_runtime::library::jni::STRING_INDEX_OUT_OF_BOUNDS;
use vm_runtime::memory::strings;
use vm_runtime::{Handle, JavaResult, Thread};

use super::loans;
use super::types::{CText, IsCopy, region};

pub(super) fn from_utf16(thread: &Thread, units: *const u16, length: i32) -> JavaResult<Handle> {
    // SAFETY: C code passes that many units.
    let units = if length > 0 { unsafe { std::slice::from_raw_parts(units, length as usize) } } else { &[] };
    strings::from_utf16(thread, units)
}

pub(super) fn from_utf8(thread: &Thread, text: CText) -> JavaResult<Option<Handle>> {
    text.java_string(thread)
}

pub(super) fn length(thread: &Thread, string: Handle) -> JavaResult<i32> {
    Ok(strings::length(thread, string) as i32)
}

pub(super) fn utf8_length(thread: &Thread, string: Handle) -> JavaResult<i32> {
    Ok(long_utf8_length(thread, string)?.try_into().unwrap_or(i32::MAX))
}

pub(super) fn long_utf8_length(thread: &Thread, string: Handle) -> JavaResult<usize> {
    Ok(text::to_modified_utf8(&strings::to_text(thread, string)).len())
}

pub(super) fn copy_utf16(thread: &Thread, string: Handle, is_copy: IsCopy) -> JavaResult<*mut u16> {
    is_copy.lend_text(thread, strings::to_utf16(thread, string))
}

pub(super) fn copy_utf8(thread: &Thread, string: Handle, is_copy: IsCopy) -> JavaResult<*mut u8> {
    is_copy.lend_text(thread, text::to_modified_utf8(&strings::to_text(thread, string)).to_vec())
}

pub(super) fn release(_: &Thread, _string: usize, copy: *mut c_void) -> JavaResult<()> {
    // SAFETY: C code gives back what `lend_text` made.
    unsafe { loans::free(copy.cast()) };
    Ok(())
}

fn units(thread: &Thread, string: Handle, start: i32, length: i32) -> JavaResult<Vec<u16>> {
    let region = region(start, length, strings::length(thread, string));
    let region = region.ok_or_else(|| thread.throw_without_message(&STRING_INDEX_OUT_OF_BOUNDS))?;
    Ok(strings::units_in(thread, string, region))
}

pub(super) fn utf16_region(thread: &Thread, string: Handle, start: i32, length: i32, to: *mut u16) -> JavaResult<()> {
    let units = units(thread, string, start, length)?;
    // SAFETY: C code passes a buffer with room for the region.
    unsafe { to.copy_from_nonoverlapping(units.as_ptr(), units.len()) };
    Ok(())
}

pub(super) fn utf8_region(thread: &Thread, string: Handle, start: i32, length: i32, to: *mut u8) -> JavaResult<()> {
    let text = text::from_utf16(&units(thread, string, start, length)?);
    let bytes = text::to_modified_utf8(&text);
    if !to.is_null() {
        // SAFETY: C code passes a buffer with room for the region and, as HotSpot needs, for a zero.
        unsafe {
            to.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            to.add(bytes.len()).write(0);
        }
    }
    Ok(())
}
