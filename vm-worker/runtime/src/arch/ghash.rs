//! GCM's hash, for a processor that multiplies without carries.
//!
//! With its bytes reversed, and its key times x, it is POLYVAL (RFC 8452, appendix A), which needs no bits reflected.

use std::arch::x86_64::*;
use std::slice::from_raw_parts;

/// The products of so many blocks are reduced together.
const BATCH: usize = 4;
/// x^127 + x^126 + x^121 + 1: the modulus without its highest power.
const MODULUS: u128 = 0xc2 << 120 | 1;

#[inline]
#[target_feature(enable = "sse2")]
fn vector(bits: u128) -> __m128i {
    _mm_set_epi64x((bits >> 64) as i64, bits as i64)
}

/// The sum of the pairs' products, divided by x^128 modulo the modulus.
#[inline]
#[target_feature(enable = "pclmulqdq")]
fn dot(left: &[__m128i], right: &[__m128i]) -> __m128i {
    let [mut low, mut middle, mut high] = [_mm_setzero_si128(); 3];
    for (&left, &right) in left.iter().zip(right) {
        low = _mm_xor_si128(low, _mm_clmulepi64_si128::<0x00>(left, right));
        middle = _mm_xor_si128(middle, _mm_clmulepi64_si128::<0x01>(left, right));
        middle = _mm_xor_si128(middle, _mm_clmulepi64_si128::<0x10>(left, right));
        high = _mm_xor_si128(high, _mm_clmulepi64_si128::<0x11>(left, right));
    }
    // Adding a multiple of the modulus clears the low half, which then makes room by changing places with the other.
    let fold = |bits| {
        let multiple = _mm_clmulepi64_si128::<0x10>(bits, vector(MODULUS));
        _mm_xor_si128(_mm_shuffle_epi32::<0b01_00_11_10>(bits), multiple)
    };
    _mm_xor_si128(high, fold(_mm_xor_si128(middle, fold(low))))
}

/// The state and the subkey are two longs each, the higher first.
#[target_feature(enable = "pclmulqdq,ssse3")]
pub(crate) unsafe extern "C" fn ghash(
    state: *mut [u64; 2],
    subkey: *const [u64; 2],
    data: *const [u8; 16],
    blocks: u32,
) {
    // SAFETY: compiled code has checked each range against its array's length.
    let (halves, blocks) = unsafe { ([*state, *subkey], from_raw_parts(data, blocks as usize)) };
    let [hash, subkey] = halves.map(|[high, low]| u128::from(high) << 64 | u128::from(low));
    let (mut hash, key) = (vector(hash), vector((subkey << 1) ^ ((subkey >> 127) * MODULUS)));
    let reversal = _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    // SAFETY: a block has 16 bytes, and the load needs no alignment.
    let reversed = |block: &[u8; 16]| _mm_shuffle_epi8(unsafe { _mm_loadu_si128(block.as_ptr().cast()) }, reversal);

    let (batches, rest) = blocks.as_chunks::<BATCH>();
    if !batches.is_empty() {
        let square = dot(&[key], &[key]);
        let powers: [__m128i; BATCH] = [dot(&[square], &[square]), dot(&[square], &[key]), square, key];
        for [first, second, third, fourth] in batches {
            let terms = [_mm_xor_si128(hash, reversed(first)), reversed(second), reversed(third), reversed(fourth)];
            hash = dot(&terms, &powers);
        }
    }
    for block in rest {
        hash = dot(&[_mm_xor_si128(hash, reversed(block))], &[key]);
    }
    // SAFETY: the state was read from there.
    unsafe { _mm_storeu_si128(state.cast(), _mm_shuffle_epi32::<0b01_00_11_10>(hash)) };
}
