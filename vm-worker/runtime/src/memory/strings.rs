//! `java.lang.String` objects.
//!
//! Rust text here is in the class file crate's form, which keeps lone surrogates.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;
use vm_classfile::{BasicType, text};

use super::oop::Oop;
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

#[derive(PartialEq)]
struct Contents<'a> {
    bytes: &'a [u8],
    coder: u8,
}

/// A string whose constructor has not run is empty.
fn contents(string: Oop<'_>) -> Contents<'_> {
    let bytes = string.reference(&field::STRING_VALUE).map_or(&[][..], Oop::elements);
    Contents { bytes, coder: string.bits(&field::STRING_CODER) as u8 }
}

/// In UTF-16 code units.
pub fn length(thread: &Thread, string: Handle) -> usize {
    thread.no_safepoint(|token| {
        let Contents { bytes, coder } = contents(string.oop(token));
        bytes.len() >> coder
    })
}

pub fn to_utf16(thread: &Thread, string: Handle) -> Vec<u16> {
    units_in(thread, string, 0..length(thread, string))
}

/// The range lies within the string's [`length`].
pub fn units_in(thread: &Thread, string: Handle, range: Range<usize>) -> Vec<u16> {
    thread.no_safepoint(|token| match contents(string.oop(token)) {
        Contents { bytes, coder: LATIN1 } => bytes[range].iter().map(|&byte| u16::from(byte)).collect(),
        Contents { bytes, .. } => bytes.as_chunks().0[range].iter().map(|&pair| u16::from_ne_bytes(pair)).collect(),
    })
}

pub fn to_text(thread: &Thread, string: Handle) -> String {
    text::from_utf16(&to_utf16(thread, string))
}

/// `String.intern`. There is no safepoint.
pub fn intern(thread: &Thread, string: Handle) -> Handle {
    thread.no_safepoint(|token| {
        let (string, wanted) = (string.oop(token), contents(string.oop(token)));
        let hash = FxBuildHasher.hash_one(wanted.bytes);
        token.handle(interned::find_or_add(token, hash, string, |other| contents(other) == wanted))
    })
}

pub fn new_interned(thread: &Thread, text: &str) -> JavaResult<Handle> {
    Ok(intern(thread, new(thread, text)?))
}
