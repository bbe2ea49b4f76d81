//! The loops over arrays that compiled code hands to the runtime. None reaches a safepoint.
//!
//! # Safety
//! Compiled code passes the addresses of ranges that it has checked. A range that is written overlaps no other, unless
//! its function says so.

use std::slice::{from_raw_parts, from_raw_parts_mut};

use smallvec::{SmallVec, smallvec};

/// A magnitude in 64-bit digits, the least significant first. Java's are 32-bit, the most significant first.
type Digits = SmallVec<[u64; 36]>;

pub(super) unsafe extern "C" fn mismatch(left: *const u8, right: *const u8, length: usize) -> i64 {
    const CHUNK: usize = 16;
    // SAFETY: the module's contract.
    let [left, right] = [left, right].map(|start| unsafe { from_raw_parts(start, length) });
    let chunks = left.as_chunks::<CHUNK>().0.iter().zip(right.as_chunks::<CHUNK>().0);
    let equal = chunks.take_while(|(left, right)| left == right).count() * CHUNK;
    (equal..length).find(|&index| left[index] != right[index]).map_or(-1, |index| index as i64)
}

pub(super) unsafe extern "C" fn has_negatives(bytes: *const u8, count: u32) -> i32 {
    // SAFETY: the module's contract.
    (!unsafe { from_raw_parts(bytes, count as usize) }.is_ascii()).into()
}

pub(super) unsafe extern "C" fn inflate(bytes: *const u8, chars: *mut u16, count: u32) {
    // SAFETY: the module's contract.
    let (bytes, chars) = unsafe { (from_raw_parts(bytes, count as usize), from_raw_parts_mut(chars, count as usize)) };
    chars.iter_mut().zip(bytes).for_each(|(char, &byte)| *char = byte.into());
}

pub(super) unsafe extern "C" fn compress(chars: *const u16, bytes: *mut u8, count: u32) -> u32 {
    const CHUNK: usize = 256;
    // SAFETY: the module's contract.
    let (chars, bytes) = unsafe { (from_raw_parts(chars, count as usize), from_raw_parts_mut(bytes, count as usize)) };
    let fits = |(chars, bytes): (&[u16], &mut [u8])| {
        bytes.iter_mut().zip(chars).for_each(|(byte, &char)| *byte = char as u8);
        chars.iter().fold(0, |bits, &char| bits | char) <= u8::MAX.into()
    };
    if chars.chunks(CHUNK).zip(bytes.chunks_mut(CHUNK)).all(fits) { count } else { 0 }
}

fn digits(words: &[u32]) -> Digits {
    words.rchunks(2).map(|pair| pair.iter().fold(0, |digit, &word| digit << 32 | u64::from(word))).collect()
}

fn write_words(digits: &[u64], words: &mut [u32]) {
    let halves = digits.iter().flat_map(|&digit| [digit as u32, (digit >> 32) as u32]);
    words.iter_mut().rev().zip(halves).for_each(|(word, half)| *word = half);
}

/// Adds a multiple of `number` to as many digits of `sum`, and gives the carry.
fn add_multiple(sum: &mut [u64], number: &[u64], factor: u64) -> u64 {
    sum.iter_mut().zip(number).fold(0, |carry, (sum, &digit)| {
        let (low, high) = digit.carrying_mul_add(factor, *sum, carry);
        *sum = low;
        high
    })
}

/// It has one digit to spare.
fn product(left: &[u64], right: &[u64]) -> Digits {
    let (longer, shorter) = if left.len() < right.len() { (right, left) } else { (left, right) };
    let mut product: Digits = smallvec![0; longer.len() + shorter.len() + 1];
    for (place, &factor) in shorter.iter().enumerate() {
        product[place + longer.len()] = add_multiple(&mut product[place..], longer, factor);
    }
    product
}

/// The result may overlap the factors.
pub(super) unsafe extern "C" fn multiply(
    left: *const u32,
    right: *const u32,
    result: *mut u32,
    left_count: u32,
    right_count: u32,
) {
    let (left_count, right_count) = (left_count as usize, right_count as usize);
    // SAFETY: the module's contract. The factors are copied before the result is borrowed.
    unsafe {
        let product = product(&digits(from_raw_parts(left, left_count)), &digits(from_raw_parts(right, right_count)));
        write_words(&product, from_raw_parts_mut(result, left_count + right_count));
    }
}

/// The product divided by 2 to the power of the modulus's length in bits, modulo the modulus.
fn reduce(mut number: Digits, modulus: &[u64], negated_inverse: u64) -> Digits {
    let length = modulus.len();
    let mut overflow = false;
    for place in 0..length {
        let factor = number[place].wrapping_mul(negated_inverse);
        let carry = add_multiple(&mut number[place..], modulus, factor);
        (number[place + length], overflow) = number[place + length].carrying_add(carry, overflow);
    }
    let mut result = Digits::from_slice(&number[length..2 * length]);
    if overflow || result.iter().rev().ge(modulus.iter().rev()) {
        let mut borrow = false;
        for (digit, &subtrahend) in result.iter_mut().zip(modulus) {
            (*digit, borrow) = digit.borrowing_sub(subtrahend, borrow);
        }
    }
    result
}

/// The count is even, and the factors are less than the modulus. The result may overlap them.
pub(super) unsafe extern "C" fn montgomery_multiply(
    left: *const u32,
    right: *const u32,
    modulus: *const u32,
    result: *mut u32,
    count: u32,
    negated_inverse: u64,
) {
    // SAFETY: the module's contract. The operands are copied before the result is borrowed.
    unsafe {
        let [left, right, modulus] = [left, right, modulus].map(|start| digits(from_raw_parts(start, count as usize)));
        let reduced = reduce(product(&left, &right), &modulus, negated_inverse);
        write_words(&reduced, from_raw_parts_mut(result, count as usize));
    }
}
