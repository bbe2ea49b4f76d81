//! Multiplies the magnitudes of `BigInteger`s.

use std::ops::Range;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use smallvec::SmallVec;

use crate::arch::instructions::add_product;

/// Room for magnitudes in 64-bit digits, the least significant first. Java's are 32-bit, the most significant first.
type Scratch = SmallVec<[u64; 256]>;

/// Takes the digits of `words` off the front of the scratch space.
#[inline(always)]
fn read_digits<'a>(words: &[u32], scratch: &mut &'a mut [u64]) -> &'a [u64] {
    let digits = scratch.split_off_mut(..words.len().div_ceil(2)).expect("there is room");
    let (odd, pairs) = words.as_rchunks::<2>();
    let whole = pairs.iter().rev().map(|&[high, low]| u64::from(high) << 32 | u64::from(low));
    for (digit, value) in digits.iter_mut().zip(whole) {
        *digit = value;
    }
    if let [top] = *odd {
        digits[pairs.len()] = top.into();
    }
    digits
}

fn write_words(digits: &[u64], words: &mut [u32]) {
    let (odd, pairs) = words.as_rchunks_mut::<2>();
    for (pair, &digit) in pairs.iter_mut().rev().zip(digits) {
        *pair = [(digit >> 32) as u32, digit as u32];
    }
    if let [top] = odd {
        *top = digits[pairs.len()] as u32;
    }
}

/// Adds a multiple of `number` to as many digits of `sum`, and gives the carry.
fn add_multiple(sum: &mut [u64], number: &[u64], factor: u64) -> u64 {
    sum.iter_mut().zip(number).fold(0, |carry, (sum, &digit)| {
        let (low, high) = digit.carrying_mul_add(factor, *sum, carry);
        *sum = low;
        high
    })
}

/// `product` starts as zero.
fn multiply_digits(left: &[u64], right: &[u64], product: &mut [u64]) {
    let (longer, shorter) = if left.len() < right.len() { (right, left) } else { (left, right) };
    for (place, &factor) in shorter.iter().enumerate() {
        product[place + longer.len()] = add_multiple(&mut product[place..], longer, factor);
    }
}

/// The result may overlap the factors.
pub unsafe extern "C" fn multiply(
    left: *const u32,
    right: *const u32,
    result: *mut u32,
    left_count: u32,
    right_count: u32,
) {
    let (left_count, right_count) = (left_count as usize, right_count as usize);
    let mut scratch = Scratch::new();
    scratch.resize(2 * (left_count.div_ceil(2) + right_count.div_ceil(2)), 0);
    let mut rest = &mut scratch[..];
    // SAFETY: compiled code has checked each range against its array's length, and no object moves in a kernel. The factors are copied before the result is borrowed.
    unsafe {
        let left = read_digits(from_raw_parts(left, left_count), &mut rest);
        let right = read_digits(from_raw_parts(right, right_count), &mut rest);
        multiply_digits(left, right, rest);
        write_words(rest, from_raw_parts_mut(result, left_count + right_count));
    }
}

/// A sum of products of digits, the least significant of its own digits first.
#[derive(Default)]
struct Column([u64; 3]);

impl Column {
    /// The first digits go upward, and the second ones downward, so all products have one weight.
    #[inline(always)]
    fn add_products(&mut self, rising: &[u64], falling: &[u64]) {
        for (&left, &right) in rising.iter().zip(falling.iter().rev()) {
            add_product(&mut self.0, left, right);
        }
    }

    /// Like `add_products` with the same digits twice. Each product but the middle one comes twice.
    #[inline(always)]
    fn add_squares(&mut self, digits: &[u64]) {
        let (mut half, pairs) = (Column::default(), digits.len() / 2);
        half.add_products(&digits[..pairs], &digits[digits.len() - pairs..]);
        for _ in 0..2 {
            let mut carry = false;
            for (digit, addend) in self.0.iter_mut().zip(half.0) {
                (*digit, carry) = digit.carrying_add(addend, carry);
            }
        }
        if digits.len() % 2 == 1 {
            add_product(&mut self.0, digits[pairs], digits[pairs]);
        }
    }

    /// Takes the lowest digit off, which leaves the carry into the next column.
    #[inline(always)]
    fn shift(&mut self) -> u64 {
        let [digit, middle, high] = self.0;
        self.0 = [middle, high, 0];
        digit
    }
}

/// Divides the product by 2 to the power of the modulus's length in bits, modulo the modulus. No `right` squares.
///
/// It adds the multiple of the modulus that clears the lower half, column by column. `result` holds that multiple's
/// digits for as long as a column needs them.
fn multiply_and_reduce(left: &[u64], right: Option<&[u64]>, modulus: &[u64], negated_inverse: u64, result: &mut [u64]) {
    let (length, mut column) = (modulus.len(), Column::default());
    let result = &mut result[..length];
    let add_factors = |column: &mut Column, digits: Range<usize>| match right {
        Some(right) => column.add_products(&left[digits.clone()], &right[digits]),
        None => column.add_squares(&left[digits]),
    };
    for place in 0..length {
        add_factors(&mut column, 0..place + 1);
        column.add_products(&result[..place], &modulus[1..place + 1]);
        result[place] = column.0[0].wrapping_mul(negated_inverse);
        add_product(&mut column.0, result[place], modulus[0]);
        column.shift();
    }
    for place in 0..length {
        add_factors(&mut column, place + 1..length);
        column.add_products(&result[place + 1..], &modulus[place + 1..]);
        result[place] = column.shift();
    }
    if column.shift() != 0 || result.iter().rev().ge(modulus.iter().rev()) {
        let mut borrow = false;
        for (digit, &subtrahend) in result.iter_mut().zip(modulus) {
            (*digit, borrow) = digit.borrowing_sub(subtrahend, borrow);
        }
    }
}

/// The count is even, and the factors are less than the modulus. The result may overlap them.
pub unsafe extern "C" fn montgomery_multiply(
    left: *const u32,
    right: *const u32,
    modulus: *const u32,
    result: *mut u32,
    count: u32,
    negated_inverse: u64,
) {
    let count = count as usize;
    let mut scratch = Scratch::new();
    // Three operands, and the result.
    scratch.resize(4 * (count / 2), 0);
    let mut rest = &mut scratch[..];
    // SAFETY: compiled code has checked each range against its array's length, and no object moves in a kernel. The operands are copied before the result is borrowed.
    unsafe {
        let right = if right == left { None } else { Some(read_digits(from_raw_parts(right, count), &mut rest)) };
        let left = read_digits(from_raw_parts(left, count), &mut rest);
        let modulus = read_digits(from_raw_parts(modulus, count), &mut rest);
        multiply_and_reduce(left, right, modulus, negated_inverse, rest);
        write_words(rest, from_raw_parts_mut(result, count));
    }
}
