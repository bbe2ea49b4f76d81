//! `java.lang.String` objects and the table of interned ones.
//!
//! Rust text here is in the class file crate's form, which keeps lone surrogates.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;
use vm_classfile::{BasicType, text};

use super::allocate;
use crate::jdk17::{class, field};
use crate::{Handle, JavaResult, Thread, WeakRoot};

const LATIN1: u8 = 0;
const UTF16: u8 = 1;

static INTERNED: Mutex<HashTable<(u64, WeakRoot)>> = Mutex::new(HashTable::new());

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
    with_contents(thread, string, |bytes, coder| match coder {
        LATIN1 => bytes.iter().map(|&byte| u16::from(byte)).collect(),
        _ => bytes.as_chunks().0.iter().map(|&pair| u16::from_ne_bytes(pair)).collect(),
    })
}

pub fn to_text(thread: &Thread, string: Handle) -> String {
    text::from_utf16(&to_utf16(thread, string))
}

/// `String.intern`. There is no safepoint.
pub fn intern(thread: &Thread, string: Handle) -> Handle {
    let hash = with_contents(thread, string, |bytes, _| FxBuildHasher.hash_one(bytes));
    let is_equal = |other: Handle| {
        with_contents(thread, string, |bytes, coder| with_contents(thread, other, |b, c| (bytes, coder) == (b, c)))
    };
    let mut table = INTERNED.lock();
    let found = table.find(hash, |(other_hash, root)| *other_hash == hash && root.get(thread).is_some_and(is_equal));
    if let Some(interned) = found.and_then(|(_, root)| root.get(thread)) {
        return interned;
    }
    if table.len() == table.capacity() {
        table.retain(|(_, root)| root.object().is_some());
        let live = table.len();
        table.reserve(live, |(hash, _)| *hash);
    }
    table.insert_unique(hash, (hash, WeakRoot::new(string)), |(hash, _)| *hash);
    string
}

pub fn new_interned(thread: &Thread, text: &str) -> JavaResult<Handle> {
    Ok(intern(thread, new(thread, text)?))
}
