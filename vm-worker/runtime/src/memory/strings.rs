//! `java.lang.String` objects.
//!
//! Rust text here is in the class file crate's form, which keeps lone surrogates.

mod contents;

pub use contents::{intern, length, to_text, to_utf16, units_in};
use vm_classfile::{BasicType, text};

use super::allocate;
use crate::library::{class, field};
use crate::memory::strings::contents::{LATIN1, UTF16};
use crate::{Handle, JavaResult, Thread};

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

pub fn new_interned(thread: &Thread, text: &str) -> JavaResult<Handle> {
    Ok(intern(thread, new(thread, text)?))
}
