//! `java.lang.String` objects.
//!
//! Rust text here is in the class file crate's form, which keeps lone surrogates.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;
use vm_classfile::{BasicType, text};

use super::{allocate, interned};
use crate::library::{class, field};
use crate::{Handle, JavaResult, Thread};

const LATIN1: u8 = 0;
const UTF16: u8 = 1;

pub fn new(thread: &Thread, text: &str) -> JavaResult<Handle> {
    if text.is_ascii() { wrap(thread, text.as_bytes(), LATIN1) } else { from_utf16(thread, &text::to_utf16(text)) }
}

pub fn from_utf16(thread: &Thread, units: &[u16]) -> JavaResult<Handle> {
    match units.iter().map(|&unit| u8::try_from(unit)).collect::<Result<Vec<u8>, _>>() {
        Ok(bytes) => wrap(thread, &bytes, LATIN1),
        Err(_) => wrap(thread, &units.iter().flat_map(|unit| unit.to_ne_bytes()).collect::<Vec<u8>>(), UTF16),
    }
}

fn wrap(thread: &Thread, bytes: &[u8], coder: u8) -> JavaResult<Handle> {
    let value = allocate::primitive_array(thread, BasicType::Byte, bytes)?;
    let string = allocate::instance(thread, &class::STRING)?;
    string.set_reference(thread, &field::STRING_VALUE, value);
    string.set(&field::STRING_CODER, coder);
    Ok(string)
}

/// `read` must not reach a safepoint.
fn with_contents<R: Send>(thread: &Thread, string: Handle, read: impl FnOnce(&[u8], u8) -> R) -> R {
    thread.scope(|| {
        let value = string.get_reference(thread, &field::STRING_VALUE);
        // SAFETY: there is no safepoint while the slice lives.
        read(value.map_or(&[], |value| unsafe { &*value.elements::<u8>() }), string.get(&field::STRING_CODER))
    })
}

/// In UTF-16 code units.
pub fn length(thread: &Thread, string: Handle) -> usize {
    with_contents(thread, string, |bytes, coder| bytes.len() >> coder)
}

pub fn to_utf16(thread: &Thread, string: Handle) -> Vec<u16> {
    units_in(thread, string, 0..length(thread, string))
}

/// The range lies within the string's [`length`].
pub fn units_in(thread: &Thread, string: Handle, range: Range<usize>) -> Vec<u16> {
    with_contents(thread, string, |bytes, coder| match coder {
        LATIN1 => bytes[range].iter().map(|&byte| u16::from(byte)).collect(),
        _ => bytes.as_chunks().0[range].iter().map(|&pair| u16::from_ne_bytes(pair)).collect(),
    })
}

pub fn to_text(thread: &Thread, string: Handle) -> String {
    text::from_utf16(&to_utf16(thread, string))
}

/// `String.intern`. There is no safepoint.
pub fn intern(thread: &Thread, string: Handle) -> Handle {
    let hash = with_contents(thread, string, |bytes, _| FxBuildHasher.hash_one(bytes));
    let is_equal = |other| {
        with_contents(thread, thread.handle(other), |b, c| {
            with_contents(thread, string, |bytes, coder| (bytes, coder) == (b, c))
        })
    };
    thread.handle(interned::find_or_add(hash, string.object(), is_equal))
}

pub fn new_interned(thread: &Thread, text: &str) -> JavaResult<Handle> {
    Ok(intern(thread, new(thread, text)?))
}
