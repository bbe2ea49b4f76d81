//! Base64 in vectors of 16 groups, for a processor that has AVX-512's byte permutations. The method is Muła and Lemire's.

use std::arch::x86_64::*;

const GROUPS: usize = 16;
const INVALID: u8 = 0x80;

/// An alphabet, and the value of each ASCII character in it.
pub(crate) struct Tables {
    symbols: [u8; 64],
    values: [[u8; 64]; 2],
}

impl Tables {
    pub(crate) const fn new(symbols: &[u8; 64]) -> Tables {
        let (mut values, mut value) = ([[INVALID; 64]; 2], 0);
        while value < symbols.len() {
            values[symbols[value] as usize / 64][symbols[value] as usize % 64] = value as u8;
            value += 1;
        }
        Tables { symbols: *symbols, values }
    }
}

/// For each byte of a vector, the byte to take: each group of `N` comes from `stride` bytes, in this order.
const fn shuffle<const N: usize>(order: [u8; N], stride: usize) -> [u8; 64] {
    let (mut sources, mut at) = ([0; 64], 0);
    while at < N * GROUPS {
        sources[at] = (at / N * stride) as u8 + order[at % N];
        at += 1;
    }
    sources
}

pub(crate) fn is_supported() -> bool {
    is_x86_feature_detected!("avx512vbmi")
}

/// The lanes of the first `count` bytes, from 1 to 64.
fn first(count: usize) -> u64 {
    u64::MAX >> (64 - count)
}

/// Fills up with zeros.
#[target_feature(enable = "avx512vbmi")]
fn load(bytes: &[u8]) -> __m512i {
    // SAFETY: the mask covers only the slice, and the other lanes are not accessed.
    unsafe { _mm512_maskz_loadu_epi8(first(bytes.len()), bytes.as_ptr().cast()) }
}

#[target_feature(enable = "avx512vbmi")]
fn store(vector: __m512i, bytes: &mut [u8]) {
    // SAFETY: the mask covers only the slice, and the other lanes are not accessed.
    unsafe { _mm512_mask_storeu_epi8(bytes.as_mut_ptr().cast(), first(bytes.len()), vector) }
}

/// `text` has four characters for each three bytes.
#[target_feature(enable = "avx512vbmi")]
pub(crate) fn encode(tables: &Tables, bytes: &[u8], text: &mut [u8]) {
    let (spread, symbols) = (load(&const { shuffle([1, 0, 2, 1], 3) }), load(&tables.symbols));
    // Where each run of six bits then begins, in a long of two groups.
    let starts = _mm512_set1_epi64(i64::from_le_bytes([10, 4, 22, 16, 42, 36, 54, 48]));
    for (bytes, text) in bytes.chunks(3 * GROUPS).zip(text.chunks_mut(4 * GROUPS)) {
        let values = _mm512_multishift_epi64_epi8(starts, _mm512_permutexvar_epi8(spread, load(bytes)));
        store(_mm512_permutexvar_epi8(values, symbols), text);
    }
}

/// `bytes` has room for all groups of `text`. Returns how many it got, up to the first group with a foreign character.
#[target_feature(enable = "avx512vbmi")]
pub(crate) fn decode(tables: &Tables, text: &[u8], bytes: &mut [u8]) -> usize {
    let (low, high, pack) = (load(&tables.values[0]), load(&tables.values[1]), load(&const { shuffle([2, 1, 0], 4) }));
    let mut done = 0;
    for (text, bytes) in text.chunks(4 * GROUPS).zip(bytes.chunks_mut(3 * GROUPS)) {
        let characters = load(text);
        let values = _mm512_permutex2var_epi8(low, characters, high);
        let pairs = _mm512_maddubs_epi16(values, _mm512_set1_epi16(0x0140));
        let decoded = _mm512_permutexvar_epi8(pack, _mm512_madd_epi16(pairs, _mm512_set1_epi32(0x0001_1000)));
        // The zeros after a short text are foreign too.
        let foreign = _mm512_movepi8_mask(_mm512_or_si512(values, characters));
        if foreign != 0 {
            let count = foreign.trailing_zeros() as usize / 4 * 3;
            if count > 0 {
                store(decoded, &mut bytes[..count]);
            }
            return done + count;
        }
        store(decoded, bytes);
        done += bytes.len();
    }
    done
}
