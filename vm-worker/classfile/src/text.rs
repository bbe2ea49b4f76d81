//! Converts between Rust strings, UTF-16 and the class file's modified UTF-8 (JVMS 4.4.7), without loss.
//!
//! A Java string may hold a lone surrogate and a Rust string may not. Each one is escaped as the private-use character
//! U+10F800 + (unit − 0xD800). A real pair that means a character in that range is kept as two escapes.

use std::borrow::Cow;

const FIRST_SURROGATE: u32 = 0xD800;
const FIRST_ESCAPE: u32 = 0x10_F800;

/// `None` if the bytes are not modified UTF-8. Needlessly long encodings are accepted.
pub fn from_modified_utf8(bytes: &[u8]) -> Option<Cow<'_, str>> {
    if is_plain_ascii(bytes) {
        return str::from_utf8(bytes).ok().map(Cow::Borrowed);
    }
    let mut units = Vec::with_capacity(bytes.len());
    let mut rest = bytes.iter().map(|&byte| u16::from(byte));
    while let Some(first) = rest.next() {
        let mut continuation = || rest.next().filter(|byte| byte & 0xC0 == 0x80).map(|byte| byte & 0x3F);
        units.push(match first {
            0x01..=0x7F => first,
            0xC0..=0xDF => (first & 0x1F) << 6 | continuation()?,
            0xE0..=0xEF => (first & 0x0F) << 12 | continuation()? << 6 | continuation()?,
            _ => return None,
        });
    }
    Some(Cow::Owned(from_utf16(&units)))
}

/// The UTF-16 that HotSpot makes of a C string, which need not be modified UTF-8.
///
/// A byte that starts no sequence stands for itself, so Latin-1 text mostly survives. There are as many units as bytes
/// that continue no sequence.
pub fn units_of_c_string(bytes: &[u8]) -> Vec<u16> {
    let continues = |byte: u8| byte & 0xC0 == 0x80;
    let bits = |byte: u8, mask: u8| u16::from(byte & mask);
    let count = bytes.iter().filter(|&&byte| !continues(byte)).count();
    let mut units = Vec::with_capacity(count);
    let mut rest = bytes;
    while units.len() < count {
        let (unit, length) = match *rest {
            [first @ 0xC0..=0xDF, second, ..] if continues(second) => (bits(first, 0x1F) << 6 | bits(second, 0x3F), 2),
            [first @ 0xE0..=0xEF, second, third, ..] if continues(second) && continues(third) => {
                (bits(first, 0x0F) << 12 | bits(second, 0x3F) << 6 | bits(third, 0x3F), 3)
            }
            _ => (u16::from(rest[0]), 1),
        };
        units.push(unit);
        rest = &rest[length..];
    }
    units
}

pub fn to_modified_utf8(text: &str) -> Cow<'_, [u8]> {
    if is_plain_ascii(text.as_bytes()) {
        return Cow::Borrowed(text.as_bytes());
    }
    let continuation = |bits: u16| 0x80 | (bits & 0x3F) as u8;
    let mut bytes = Vec::with_capacity(text.len());
    for unit in utf16_units(text) {
        match unit {
            0x01..=0x7F => bytes.push(unit as u8),
            0 | 0x80..=0x7FF => bytes.extend([0xC0 | (unit >> 6) as u8, continuation(unit)]),
            _ => bytes.extend([0xE0 | (unit >> 12) as u8, continuation(unit >> 6), continuation(unit)]),
        }
    }
    Cow::Owned(bytes)
}

pub fn from_utf16(units: &[u16]) -> String {
    let escape = |unit: u16| char::from_u32(u32::from(unit) - FIRST_SURROGATE + FIRST_ESCAPE);
    let mut text = String::with_capacity(units.len());
    for decoded in char::decode_utf16(units.iter().copied()) {
        match decoded {
            Ok(plain) if u32::from(plain) < FIRST_ESCAPE => text.push(plain),
            Ok(pair) => text.extend(pair.encode_utf16(&mut [0; 2]).iter().copied().filter_map(escape)),
            Err(lone) => text.extend(escape(lone.unpaired_surrogate())),
        }
    }
    text
}

pub fn to_utf16(text: &str) -> Vec<u16> {
    if text.is_ascii() { text.bytes().map(u16::from).collect() } else { utf16_units(text).collect() }
}

fn utf16_units(text: &str) -> impl Iterator<Item = u16> {
    text.chars().flat_map(|character| {
        let mut units = [0; 2];
        let count = match u32::from(character).checked_sub(FIRST_ESCAPE) {
            Some(offset) => {
                units[0] = (FIRST_SURROGATE + offset) as u16;
                1
            }
            None => character.encode_utf16(&mut units).len(),
        };
        units.into_iter().take(count)
    })
}

/// Whether both encodings spell these bytes alike. It has no early exit, so that it is vectorized.
pub(crate) fn is_plain_ascii(bytes: &[u8]) -> bool {
    bytes.iter().fold(true, |plain, &byte| plain & (byte as i8 > 0))
}
