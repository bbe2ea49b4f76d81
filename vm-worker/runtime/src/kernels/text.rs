//! Compares, searches and recodes bytes and chars. A position is −1 if there is none.

use std::slice::{from_raw_parts, from_raw_parts_mut};

pub unsafe extern "C" fn mismatch(left: *const u8, right: *const u8, length: usize) -> i64 {
    // SAFETY: compiled code has checked each range against its array's length, and no object moves in a kernel.
    let [left, right] = [left, right].map(|start| unsafe { from_raw_parts(start, length) });
    let index = match length {
        0..4 => left.iter().zip(right).position(|(left, right)| left != right),
        4..16 => mismatch_in_chunks::<4>(left, right),
        _ => mismatch_in_chunks::<16>(left, right),
    };
    index.map_or(-1, |index| index as i64)
}

/// The slices hold at least one chunk, so the last may overlap the one before it.
#[inline(always)]
fn mismatch_in_chunks<const SIZE: usize>(left: &[u8], right: &[u8]) -> Option<usize> {
    let differing_bits = |left: &[u8; SIZE], right: &[u8; SIZE]| {
        let [left, right] = [left, right].map(|chunk| {
            let mut bytes = [0; size_of::<u128>()];
            bytes[..SIZE].copy_from_slice(chunk);
            u128::from_le_bytes(bytes)
        });
        left ^ right
    };
    let mut chunks = left.as_chunks::<SIZE>().0.iter().zip(right.as_chunks::<SIZE>().0);
    let start = chunks.position(|(left, right)| left != right).map_or(left.len() - SIZE, |chunk| chunk * SIZE);
    let bits = differing_bits(left[start..].first_chunk()?, right[start..].first_chunk()?);
    (bits != 0).then(|| start + bits.trailing_zeros() as usize / 8)
}

pub unsafe extern "C" fn count_positives(bytes: *const u8, count: u32) -> u32 {
    const CHUNK: usize = 64;
    // SAFETY: compiled code has checked each range against its array's length, and no object moves in a kernel.
    let bytes = unsafe { from_raw_parts(bytes, count as usize) };
    let skipped = bytes.chunks(CHUNK).take_while(|chunk| chunk.is_ascii()).count() * CHUNK;
    let Some(rest) = bytes.get(skipped..) else { return count };
    (skipped + rest.iter().take_while(|byte| byte.is_ascii()).count()) as u32
}

pub unsafe extern "C" fn inflate(bytes: *const u8, chars: *mut u16, count: u32) {
    // SAFETY: compiled code has checked each range against its array's length, and no object moves in a kernel.
    let (bytes, chars) = unsafe { (from_raw_parts(bytes, count as usize), from_raw_parts_mut(chars, count as usize)) };
    for (char, &byte) in chars.iter_mut().zip(bytes) {
        *char = byte.into();
    }
}

/// Copies the chars before the first that is above `highest`, and gives their number.
pub unsafe extern "C" fn encode(chars: *const u16, bytes: *mut u8, count: u32, highest: u32) -> u32 {
    // SAFETY: compiled code has checked each range against its array's length, and no object moves in a kernel.
    let (chars, bytes) = unsafe { (from_raw_parts(chars, count as usize), from_raw_parts_mut(bytes, count as usize)) };
    let length = first_char(chars, |char| char > highest as u16).unwrap_or(chars.len());
    for (byte, &char) in bytes.iter_mut().zip(&chars[..length]) {
        *byte = char as u8;
    }
    length as u32
}

/// It tests whole chunks without a branch, so that they become vector code.
#[inline(always)]
fn first_char(chars: &[u16], is_wanted: impl Fn(u16) -> bool) -> Option<usize> {
    const CHUNK: usize = 16;
    let lacks_it = |chunk: &&[u16; CHUNK]| !chunk.iter().fold(false, |found, &char| found | is_wanted(char));
    let skipped = chars.as_chunks().0.iter().take_while(lacks_it).count() * CHUNK;
    chars[skipped..].iter().position(|&char| is_wanted(char)).map(|index| skipped + index)
}

fn position(found: Option<usize>) -> i32 {
    found.map_or(-1, |index| index as i32)
}

pub unsafe extern "C" fn find_byte(bytes: *const u8, count: u32, wanted: u32) -> i32 {
    // SAFETY: compiled code has checked each range against its array's length, and no object moves in a kernel.
    position(memchr::memchr(wanted as u8, unsafe { from_raw_parts(bytes, count as usize) }))
}

pub unsafe extern "C" fn find_char(chars: *const u16, count: u32, wanted: u32) -> i32 {
    // SAFETY: compiled code has checked each range against its array's length, and no object moves in a kernel.
    let chars = unsafe { from_raw_parts(chars, count as usize) };
    position(u16::try_from(wanted).ok().and_then(|wanted| first_char(chars, |char| char == wanted)))
}

pub unsafe extern "C" fn find_bytes(text: *const u8, pattern: *const u8, count: u32, length: u32) -> i32 {
    // SAFETY: compiled code has checked each range against its array's length, and no object moves in a kernel.
    let [text, pattern] = [(text, count), (pattern, length)].map(|it| unsafe { from_raw_parts(it.0, it.1 as usize) });
    // Preparing a search costs more than a short one.
    if text.len() > 32 || pattern.is_empty() {
        return position(memchr::memmem::find(text, pattern));
    }
    position(
        text.windows(pattern.len()).position(|window| window.iter().zip(pattern).all(|(left, right)| left == right)),
    )
}

/// The pattern holds chars or bytes.
pub unsafe extern "C" fn find_in_chars<T: Copy + Into<u16>>(
    text: *const u16,
    pattern: *const T,
    count: u32,
    length: u32,
) -> i32 {
    // SAFETY: compiled code has checked each range against its array's length, and no object moves in a kernel.
    let (text, pattern) = unsafe { (from_raw_parts(text, count as usize), from_raw_parts(pattern, length as usize)) };
    let Some(&first) = pattern.first() else { return 0 };
    let starts = &text[..(text.len() + 1).saturating_sub(pattern.len())];
    let next_from = |from: usize| first_char(&starts[from..], |char| char == first.into()).map(|index| from + index);
    let matches = |&start: &usize| text[start..].iter().zip(pattern).all(|(&char, &wanted)| char == wanted.into());
    position(std::iter::successors(next_from(0), |&start| next_from(start + 1)).find(matches))
}

#[cfg(test)]
mod tests {
    #[test]
    fn mismatch_finds_the_first_difference_at_every_length() {
        for length in 0..50 {
            let left: Vec<u8> = (0..50).collect();
            for first in 0..=length {
                let right: Vec<u8> = left.iter().map(|&byte| if byte < first { byte } else { byte ^ 0x80 }).collect();
                // SAFETY: both have at least that length.
                let found = unsafe { super::mismatch(left.as_ptr(), right.as_ptr(), length.into()) };
                assert_eq!(found, if first == length { -1 } else { first.into() }, "of {length} bytes");
            }
        }
    }
}
