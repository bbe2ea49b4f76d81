//! Arrays.

use std::ops::Range;

use vm_heap::layout;
use vm_runtime::library::error;
use vm_runtime::memory::{allocate, arrays};
use vm_runtime::{Class, ClassRef, Handle, JavaResult, Thread};

use super::loans;
use super::types::{self, Element, IsCopy, region};

/// The modes of `Release…ArrayElements`: write back and keep the copy, or free it and write nothing.
const COMMIT: i32 = 1;
const ABORT: i32 = 2;

pub(super) fn length(_: &Thread, array: Handle) -> JavaResult<i32> {
    Ok(array.length() as i32)
}

pub(super) fn new_of_objects(
    thread: &Thread,
    length: i32,
    component: ClassRef,
    initial: Option<Handle>,
) -> JavaResult<Handle> {
    component.innermost_element().initialize(thread)?;
    let array = allocate::array(thread, &*component.array_class(thread)?, length)?;
    if initial.is_some() {
        (0..array.length()).for_each(|index| array.set_element(thread, index, initial));
    }
    Ok(array)
}

fn checked_index(thread: &Thread, array: Handle, index: i32) -> JavaResult<usize> {
    let checked = usize::try_from(index).ok().filter(|&index| index < array.length());
    checked.ok_or_else(|| arrays::index_out_of_bounds(thread, index, array.length()))
}

pub(super) fn object_at(thread: &Thread, array: Handle, index: i32) -> JavaResult<Option<Handle>> {
    Ok(array.element(thread, checked_index(thread, array, index)?).reference())
}

pub(super) fn set_object_at(thread: &Thread, array: Handle, index: i32, value: Option<Handle>) -> JavaResult<()> {
    let index = checked_index(thread, array, index)?;
    let component = array.class().component.expect("it has a length, so it is an array");
    if let Some(misfit) = value.filter(|value| !value.is_instance_of(&component)) {
        let inner_dimensions = "[]".repeat(component.name.bytes().take_while(|&byte| byte == b'[').count());
        let element = format!("{}[{index}]{inner_dimensions}", component.innermost_element());
        let message = format!("type mismatch: can not store {} to {element}", misfit.class());
        return Err(thread.throw(&error::ARRAY_STORE, message));
    }
    array.set_element(thread, index, value);
    Ok(())
}

pub(super) fn new<T: Element>(thread: &Thread, length: i32) -> JavaResult<Handle> {
    allocate::array(thread, &Class::primitive_array(T::TYPE), length)
}

pub(super) fn copy_elements<T: Element>(thread: &Thread, array: Handle, is_copy: IsCopy) -> JavaResult<*mut T::Stored> {
    let copy = thread.no_safepoint(|token| types::copy_for_c(array.oop(token).elements()));
    is_copy.lend_copy(thread, copy)
}

pub(super) fn release_elements<T: Element>(
    _: &Thread,
    array: Handle,
    copy: *mut T::Stored,
    mode: i32,
) -> JavaResult<()> {
    // SAFETY: C code gives back what `copy_elements` made of this array.
    unsafe {
        if mode != ABORT {
            array.write_elements(0, std::slice::from_raw_parts(copy, array.length()));
        }
        if mode != COMMIT {
            loans::free(copy.cast());
        }
    }
    Ok(())
}

fn checked_region(thread: &Thread, array: Handle, start: i32, length: i32) -> JavaResult<Range<usize>> {
    let Some(region) = region(start, length, array.length()) else {
        let end = i64::from(start) + i64::from(length);
        let message = match length {
            ..0 => format!("Length {length} is negative"),
            _ => format!("Array region {start}..{end} out of bounds for length {}", array.length()),
        };
        return Err(thread.throw(&error::ARRAY_INDEX_OUT_OF_BOUNDS, message));
    };
    Ok(region)
}

pub(super) fn get_region<T: Element>(
    thread: &Thread,
    array: Handle,
    start: i32,
    length: i32,
    to: *mut u8,
) -> JavaResult<()> {
    let region = checked_region(thread, array, start, length)?;
    thread.no_safepoint(|token| {
        let elements: &[T::Stored] = &array.oop(token).elements()[region];
        // SAFETY: C code passes a buffer of the region's size.
        unsafe { to.copy_from(elements.as_ptr().cast(), size_of_val(elements)) };
    });
    Ok(())
}

pub(super) fn set_region<T: Element>(
    thread: &Thread,
    array: Handle,
    start: i32,
    length: i32,
    from: *const T::Stored,
) -> JavaResult<()> {
    let region = checked_region(thread, array, start, length)?;
    if !region.is_empty() {
        // SAFETY: C code passes that many elements.
        array.write_elements(region.start, unsafe { std::slice::from_raw_parts(from, region.len()) });
    }
    Ok(())
}

/// The array stays in place because no collection starts until the release.
pub(super) fn get_critical(thread: &Thread, array: Handle, is_copy: IsCopy) -> JavaResult<usize> {
    is_copy.set(false);
    thread.enter_critical_region();
    Ok(array.object().address() + layout::ARRAY_BASE)
}

pub(super) fn release_critical(thread: &Thread) -> JavaResult<()> {
    thread.leave_critical_region();
    Ok(())
}
