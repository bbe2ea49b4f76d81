//! ChaCha20's key stream (RFC 8439), for a processor that has AVX2. Each lane of a vector works on another block.

use std::arch::x86_64::*;

use vm_compiler::abi::CHACHA20_BATCH_BYTES;

const WORDS: usize = 16;
const BLOCKS: usize = CHACHA20_BATCH_BYTES / size_of::<[u32; WORDS]>();
/// "expand 32-byte k". The library's state leaves them out.
const CONSTANTS: [u32; 4] = [0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574];
const COUNTER: usize = 12;
const DOUBLE_ROUNDS: usize = 10;

/// Adds one word to another, and mixes the sum into a third, which is rotated.
macro_rules! mix {
    ($words:ident, $sum:literal += $addend:literal, $mixed:literal <<< $distance:literal) => {
        $words[$sum] = _mm256_add_epi32($words[$sum], $words[$addend]);
        let bits = _mm256_xor_si256($words[$mixed], $words[$sum]);
        $words[$mixed] =
            _mm256_or_si256(_mm256_slli_epi32::<$distance>(bits), _mm256_srli_epi32::<{ 32 - $distance }>(bits));
    };
}

macro_rules! quarter_rounds {
    ($words:ident, $([$a:literal $b:literal $c:literal $d:literal])*) => {$(
        mix!($words, $a += $b, $d <<< 16);
        mix!($words, $c += $d, $b <<< 12);
        mix!($words, $a += $b, $d <<< 8);
        mix!($words, $c += $d, $b <<< 7);
    )*};
}

#[target_feature(enable = "avx2")]
pub(crate) extern "C" fn key_stream(state: &[u32; WORDS], stream: &mut [[u32; WORDS]; BLOCKS]) {
    let mut initial = [_mm256_setzero_si256(); WORDS];
    for (lanes, &word) in initial.iter_mut().zip(CONSTANTS.iter().chain(&state[CONSTANTS.len()..])) {
        *lanes = _mm256_set1_epi32(word as i32);
    }
    initial[COUNTER] = _mm256_add_epi32(initial[COUNTER], _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    let mut words = initial;
    for _ in 0..DOUBLE_ROUNDS {
        quarter_rounds!(words, [0 4 8 12] [1 5 9 13] [2 6 10 14] [3 7 11 15]);
        quarter_rounds!(words, [0 5 10 15] [1 6 11 12] [2 7 8 13] [3 4 9 14]);
    }
    for index in 0..WORDS {
        // SAFETY: both types are 32 bytes of any bits.
        let lanes =
            unsafe { std::mem::transmute::<__m256i, [u32; BLOCKS]>(_mm256_add_epi32(words[index], initial[index])) };
        for (block, word) in stream.iter_mut().zip(lanes) {
            block[index] = word;
        }
    }
}
