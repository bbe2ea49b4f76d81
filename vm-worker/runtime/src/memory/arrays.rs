//! `System.arraycopy`, and the checks and messages of array accesses.

use std::ops::Range;

use vm_heap::{Object, Primitive, Scan, Slot, layout};

use crate::library::error;
use crate::{Class, Handle, JavaResult, Thread, Thrown};

/// Below this, glibc's `memmove` may copy single bytes or unaligned pieces, which would tear an element.
const SHORT_COPY: usize = 16;

/// Copies a multiple of four bytes between ranges that are aligned to four and may overlap.
///
/// # Safety
/// Both ranges are valid.
pub(crate) unsafe fn copy_words(from: usize, to: usize, bytes: usize) {
    // SAFETY: each arm touches `bytes` bytes of both ranges, needs at most their alignment, and reads before it writes.
    unsafe {
        if bytes >= SHORT_COPY {
            return std::ptr::copy(from as *const u8, to as *mut u8, bytes);
        }
        match bytes {
            4 => u32::load(from).store(to),
            8 => (to as *mut u64).write_unaligned((from as *const u64).read_unaligned()),
            12 => (to as *mut [u32; 3]).write((from as *const [u32; 3]).read()),
            _ => {}
        }
    }
}

/// Copies references for as long as the destination can hold them, and says whether that was all of them.
///
/// # Safety
/// The addresses are elements of two different arrays of references.
unsafe fn copy_instances(thread: &Thread, from: Range<usize>, destination: Object, to: usize) -> bool {
    let wanted = Class::of(destination).component.expect("it is an array");
    let (start, bytes) = (from.start, from.len());
    let mut is_complete = true;
    for address in from.step_by(vm_heap::reference_size()) {
        // SAFETY: both addresses are as many elements into ranges of the same length.
        let [source, target] = [address, to + (address - start)].map(|address| unsafe { Slot::in_heap(address) });
        let element = source.get();
        is_complete = element.is_none_or(|element| Class::of(element).is_subtype_of(&wanted));
        if !is_complete {
            break;
        }
        target.set(element);
    }
    thread.mutator.write_barrier_for_elements(destination, to..to + bytes);
    is_complete
}

/// Says whether it copied everything. If not, it has done at most what comes before the exception. There is no safepoint.
pub(crate) fn try_copy(thread: &Thread, source: Object, from: i32, destination: Object, to: i32, length: i32) -> bool {
    let (source_class, destination_class) = (Class::of(source), Class::of(destination));
    let fits = |array: Object, start: i32| start as usize + length as usize <= array.array_length();
    let is_subtype = source_class.is_subtype_of(&destination_class);
    if !destination_class.is_array()
        || !(is_subtype || [source, destination].iter().all(|array| array.shape().scan == Scan::ReferenceArray))
        || (from | to | length) < 0
        || !fits(source, from)
        || !fits(destination, to)
    {
        return false;
    }
    let shift = destination_class.shape.element_shift;
    let address = |array: Object, index: i32| array.address() + layout::ARRAY_BASE + ((index as usize) << shift);
    let (from, to, bytes) = (address(source, from), address(destination, to), (length as usize) << shift);
    if !is_subtype {
        // SAFETY: both ranges were checked, and both arrays hold references.
        return unsafe { copy_instances(thread, from..from + bytes, destination, to) };
    }
    // SAFETY: both ranges were checked, and the element types agree.
    unsafe {
        if destination_class.shape.scan == Scan::ReferenceArray {
            copy_words(from, to, bytes);
            thread.mutator.write_barrier_for_elements(destination, to..to + bytes);
        } else {
            std::ptr::copy(from as *const u8, to as *mut u8, bytes);
        }
    }
    true
}

pub fn copy(thread: &Thread, source: Handle, from: i32, destination: Handle, to: i32, length: i32) -> JavaResult<()> {
    if try_copy(thread, source.object(), from, destination.object(), to, length) {
        return Ok(());
    }
    if let Some(message) = type_mismatch(&source.class(), &destination.class()) {
        return Err(thread.throw(&error::ARRAY_STORE, format!("arraycopy: {message}")));
    }
    if let Some(message) = bad_range(source, from, destination, to, length) {
        return Err(thread.throw(&error::ARRAY_INDEX_OUT_OF_BOUNDS, format!("arraycopy: {message}")));
    }
    let wanted = destination.class().component.expect("it is an array");
    for index in 0..length as usize {
        thread.scope(|| {
            let element = source.element(thread, from as usize + index).reference();
            if element.is_some_and(|element| !element.is_instance_of(&wanted)) {
                return Err(element_mismatch(thread, &source.class().component.expect("it is an array"), &wanted));
            }
            destination.set_element(thread, to as usize + index, element);
            Ok(())
        })?;
    }
    Ok(())
}

fn element_name(array_class: &Class) -> &'static str {
    match array_class.element_type() {
        Some(element) if array_class.shape.scan == Scan::PrimitiveArray => element.java_name(),
        _ => "object array",
    }
}

fn type_mismatch(source: &Class, destination: &Class) -> Option<String> {
    if !source.is_array() {
        Some(format!("source type {source} is not an array"))
    } else if !destination.is_array() {
        Some(format!("destination type {destination} is not an array"))
    } else if source.element_type() != destination.element_type() {
        Some(format!("type mismatch: can not copy {}[] into {}[]", element_name(source), element_name(destination)))
    } else {
        None
    }
}

fn bad_range(source: Handle, from: i32, destination: Handle, to: i32, length: i32) -> Option<String> {
    let ends = [("source", source, from), ("destination", destination, to)];
    let outside = |what: String, array: Handle| {
        format!("{what} out of bounds for {}[{}]", element_name(&array.class()), array.length())
    };
    if let Some((role, array, start)) = ends.into_iter().find(|&(_, _, start)| start < 0) {
        return Some(outside(format!("{role} index {start}"), array));
    }
    if length < 0 {
        return Some(format!("length {length} is negative"));
    }
    ends.into_iter().find_map(|(role, array, start)| {
        let end = start as usize + length as usize;
        (end > array.length()).then(|| outside(format!("last {role} index {end}"), array))
    })
}

fn element_mismatch(thread: &Thread, source: &Class, wanted: &Class) -> Thrown {
    let message = if wanted.is_subtype_of(source) {
        format!(
            "arraycopy: element type mismatch: can not cast one of the elements of {source}[] to the type of the \
             destination array, {wanted}"
        )
    } else {
        format!("arraycopy: type mismatch: can not copy {source}[] into {wanted}[]")
    };
    thread.throw(&error::ARRAY_STORE, message)
}

pub fn index_out_of_bounds(thread: &Thread, index: i32, length: usize) -> Thrown {
    thread.throw(&error::ARRAY_INDEX_OUT_OF_BOUNDS, format!("Index {index} out of bounds for length {length}"))
}
