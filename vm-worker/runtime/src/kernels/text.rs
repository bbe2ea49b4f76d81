//! Compares, searches and recodes bytes and chars. A position is −1 if there is none.

use std::slice::{from_raw_parts, from_raw_parts_mut};

use crate::arch::instructions::{different_byte, equal_chars, with_wide_vectors};

/// From so many bytes on, wider vectors pay for choosing them.
const LONG: usize = 96;
/// Comparing may end early, so it takes more.
const VERY_LONG: usize = 512;

pub unsafe extern "C" fn mismatch(left: *const u8, right: *const u8, length: usize) -> i64 {
    // SAFETY: compiled code has checked each range against its array's length, and no object moves in a kernel.
    let [left, right] = [left, right].map(|start| unsafe { from_raw_parts(start, length) });
    let index = match length {
        0..4 => left.iter().zip(right).position(|(left, right)| left != right),
        4..8 => mismatch_in_chunks(left, right, different_byte_in_word::<4>),
        8..16 => mismatch_in_chunks(left, right, different_byte_in_word::<8>),
        16..VERY_LONG => mismatch_in_chunks(left, right, different_byte),
        _ => long_mismatch(left, right),
    };
    index.map_or(-1, |index| index as i64)
}

#[inline(never)]
fn long_mismatch(left: &[u8], right: &[u8]) -> Option<usize> {
    mismatch_in_chunks(&left[..LONG], &right[..LONG], different_byte).or_else(|| {
        let same = with_wide_vectors(
            #[inline(always)]
            || equal_prefix(left, right),
        )
        .min(left.len() - 16);
        mismatch_in_chunks(&left[same..], &right[same..], different_byte).map(|index| same + index)
    })
}

/// The bytes in the whole chunks before the first that differs.
#[inline(always)]
fn equal_prefix(left: &[u8], right: &[u8]) -> usize {
    const CHUNK: usize = 64;
    let is_equal = |(left, right): &(&[u8; CHUNK], &[u8; CHUNK])| {
        left.iter().zip(*right).fold(0, |differences, (left, right)| differences | (left ^ right)) == 0
    };
    left.as_chunks().0.iter().zip(right.as_chunks().0).take_while(is_equal).count() * CHUNK
}

/// Runs `work` with wider vectors if it has so many bytes to go through that they pay.
#[inline(always)]
fn sized_for<R>(bytes: usize, work: impl FnOnce() -> R) -> R {
    if bytes < LONG { work() } else { with_wide_vectors(work) }
}

#[inline(always)]
fn different_byte_in_word<const SIZE: usize>(left: &[u8; SIZE], right: &[u8; SIZE]) -> Option<usize> {
    let [left, right] = [left, right].map(|word| {
        let mut bytes = [0; size_of::<u64>()];
        bytes[..SIZE].copy_from_slice(word);
        u64::from_le_bytes(bytes)
    });
    (left != right).then(|| (left ^ right).trailing_zeros() as usize / 8)
}

/// The slices hold at least one chunk, so the last may overlap the one before it.
#[inline(always)]
fn mismatch_in_chunks<const SIZE: usize>(
    left: &[u8],
    right: &[u8],
    compare: impl Fn(&[u8; SIZE], &[u8; SIZE]) -> Option<usize>,
) -> Option<usize> {
    for (index, (left, right)) in left.as_chunks().0.iter().zip(right.as_chunks().0).enumerate() {
        if let Some(position) = compare(left, right) {
            return Some(index * SIZE + position);
        }
    }
    Some(left.len() - SIZE + compare(left.last_chunk()?, right.last_chunk()?)?)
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
    sized_for(
        size_of_val(chars),
        #[inline(always)]
        || {
            for (char, &byte) in chars.iter_mut().zip(bytes) {
                *char = byte.into();
            }
        },
    );
}

/// Copies the chars before the first that is above `highest`, and gives their number.
pub unsafe extern "C" fn encode(chars: *const u16, bytes: *mut u8, count: u32, highest: u32) -> u32 {
    // SAFETY: compiled code has checked each range against its array's length, and no object moves in a kernel.
    let (chars, bytes) = unsafe { (from_raw_parts(chars, count as usize), from_raw_parts_mut(bytes, count as usize)) };
    sized_for(
        size_of_val(chars),
        #[inline(always)]
        || {
            let length = first_char(chars, |char| char > highest as u16).unwrap_or(chars.len());
            for (byte, &char) in bytes.iter_mut().zip(&chars[..length]) {
                *byte = char as u8;
            }
            length as u32
        },
    )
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
    let found = unsafe { libc::memchr(bytes.cast(), wanted as i32, count as usize) };
    if found.is_null() { -1 } else { (found.addr() - bytes.addr()) as i32 }
}

pub unsafe extern "C" fn find_char(chars: *const u16, count: u32, wanted: u32) -> i32 {
    // SAFETY: compiled code has checked each range against its array's length, and no object moves in a kernel.
    let chars = unsafe { from_raw_parts(chars, count as usize) };
    let Ok(wanted) = u16::try_from(wanted) else { return -1 };
    position(sized_for(
        size_of_val(chars),
        #[inline(always)]
        || first_char(chars, |char| char == wanted),
    ))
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
    let (Some(&first), Some(&last)) = (pattern.first(), pattern.last()) else { return 0 };
    let Some(ends) = text.get(pattern.len() - 1..) else { return -1 };
    let matches = |&start: &usize| text[start..].iter().zip(pattern).all(|(&char, &wanted)| char == wanted.into());
    // Few places have both the pattern's first char and its last.
    let (end_chunks, rest) = ends.as_chunks();
    for (index, (starts, ends)) in text.as_chunks().0.iter().zip(end_chunks).enumerate() {
        let mut places = equal_chars(starts, first.into()) & equal_chars(ends, last.into());
        while places != 0 {
            let start = index * starts.len() + places.trailing_zeros() as usize;
            if matches(&start) {
                return start as i32;
            }
            places &= places - 1;
        }
    }
    position((ends.len() - rest.len()..ends.len()).find(matches))
}

#[cfg(test)]
mod tests {
    #[test]
    fn mismatch_finds_the_first_difference_at_every_length() {
        let left: Vec<u8> = (0..700).map(|index| index as u8).collect();
        for length in (0..50).chain([511, 512, 577, 700]) {
            for first in 0..=length {
                let mut right = left.clone();
                right.iter_mut().skip(first).step_by(3).for_each(|byte| *byte ^= 0x80);
                // SAFETY: both have at least that length.
                let found = unsafe { super::mismatch(left.as_ptr(), right.as_ptr(), length) };
                assert_eq!(found, if first == length { -1 } else { first as i64 }, "of {length} bytes");
            }
        }
    }
}
