//! AES and GHASH. Compiled code calls them as it does the [kernels](crate::kernels), and only on a processor that has
//! the instructions.

use std::arch::x86_64::*;
use std::slice::from_raw_parts;

type Block = [u8; 16];
/// The library keeps a round key as four big-endian words.
type RoundKey = [u32; 4];

#[target_feature(enable = "ssse3")]
fn round_key(words: &RoundKey) -> __m128i {
    let byte_swaps = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
    // SAFETY: four words are 16 bytes, and the load needs no alignment.
    _mm_shuffle_epi8(unsafe { _mm_loadu_si128(words.as_ptr().cast()) }, byte_swaps)
}

/// The input may overlap the output.
#[target_feature(enable = "aes,ssse3")]
pub(crate) unsafe extern "C" fn encrypt_block(
    keys: *const RoundKey,
    input: *const Block,
    output: *mut Block,
    words: u32,
) {
    // SAFETY: compiled code has checked that the key has so many words, and that the input is inside its array.
    let (keys, input) = unsafe { (from_raw_parts(keys, words as usize / 4), _mm_loadu_si128(input.cast())) };
    let [first, middle @ .., last] = keys else { unreachable!("compiled code has checked the key's length") };
    let mut state = _mm_xor_si128(input, round_key(first));
    for key in middle {
        state = _mm_aesenc_si128(state, round_key(key));
    }
    // SAFETY: compiled code has checked that the output is inside its array.
    unsafe { _mm_storeu_si128(output.cast(), _mm_aesenclast_si128(state, round_key(last))) };
}

/// The keys are those of the equivalent inverse cipher (FIPS 197, 5.3.5), with the last one moved to the front.
#[target_feature(enable = "aes,ssse3")]
pub(crate) unsafe extern "C" fn decrypt_block(
    keys: *const RoundKey,
    input: *const Block,
    output: *mut Block,
    words: u32,
) {
    // SAFETY: compiled code has checked that the key has so many words, and that the input is inside its array.
    let (keys, input) = unsafe { (from_raw_parts(keys, words as usize / 4), _mm_loadu_si128(input.cast())) };
    let [last, first, middle @ ..] = keys else { unreachable!("compiled code has checked the key's length") };
    let mut state = _mm_xor_si128(input, round_key(first));
    for key in middle {
        state = _mm_aesdec_si128(state, round_key(key));
    }
    // SAFETY: compiled code has checked that the output is inside its array.
    unsafe { _mm_storeu_si128(output.cast(), _mm_aesdeclast_si128(state, round_key(last))) };
}

#[target_feature(enable = "pclmulqdq")]
fn carryless_product(left: u64, right: u64) -> u128 {
    let product = _mm_clmulepi64_si128::<0>(_mm_cvtsi64_si128(left as i64), _mm_cvtsi64_si128(right as i64));
    // SAFETY: both types are 16 bytes of any bits.
    unsafe { std::mem::transmute::<__m128i, u128>(product) }
}

/// Multiplies modulo x^128 + x^7 + x^2 + x + 1. GCM has the lowest power in the highest bit, so a shift to the right
/// multiplies by x.
#[target_feature(enable = "pclmulqdq")]
fn field_product(left: u128, right: u128) -> u128 {
    let [[left_low, left_high], [right_low, right_high]] = [left, right].map(|it| [it as u64, (it >> 64) as u64]);
    let middle = carryless_product(left_low, right_high) ^ carryless_product(left_high, right_low);
    let low = carryless_product(left_low, right_low) ^ middle << 64;
    let high = carryless_product(left_high, right_high) ^ middle >> 64;
    // The product of two reflected numbers has 255 bits.
    let (kept, excess) = (high << 1 | low >> 127, low << 1);
    let folded = excess ^ excess << 127 ^ excess << 126 ^ excess << 121;
    kept ^ folded ^ folded >> 1 ^ folded >> 2 ^ folded >> 7
}

/// The state and the subkey are two longs each, the higher first.
#[target_feature(enable = "pclmulqdq")]
pub(crate) unsafe extern "C" fn ghash(state: *mut [u64; 2], subkey: *const [u64; 2], data: *const Block, blocks: u32) {
    // SAFETY: compiled code has checked each range against its array's length.
    let (halves, blocks) = unsafe { ([*state, *subkey], from_raw_parts(data, blocks as usize)) };
    let [mut hash, subkey] = halves.map(|[high, low]| u128::from(high) << 64 | u128::from(low));
    for &block in blocks {
        hash = field_product(hash ^ u128::from_be_bytes(block), subkey);
    }
    // SAFETY: the state was read from there.
    unsafe { *state = [(hash >> 64) as u64, hash as u64] };
}
