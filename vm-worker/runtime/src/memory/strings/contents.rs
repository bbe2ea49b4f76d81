//! Reads and interns strings, neither of which reaches a safepoint.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;
use vm_classfile::text;

use crate::library::field;
use crate::memory::interned;
use crate::memory::oop::Oop;
use crate::{Handle, Thread};

pub(super) const LATIN1: u8 = 0;

pub(super) const UTF16: u8 = 1;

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
    let ascii = thread.no_safepoint(|token| match contents(string.oop(token)) {
        Contents { bytes, coder: LATIN1 } if bytes.is_ascii() => str::from_utf8(bytes).ok().map(String::from),
        _ => None,
    });
    ascii.unwrap_or_else(|| text::from_utf16(&to_utf16(thread, string)))
}

/// `String.intern`. There is no safepoint.
pub fn intern(thread: &Thread, string: Handle) -> Handle {
    thread.no_safepoint(|token| {
        let (string, wanted) = (string.oop(token), contents(string.oop(token)));
        let hash = FxBuildHasher.hash_one(wanted.bytes);
        token.handle(interned::find_or_add(token, hash, string, |other| contents(other) == wanted))
    })
}
