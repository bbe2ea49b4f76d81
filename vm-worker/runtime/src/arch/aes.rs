//! AES and its modes. Compiled code calls them as it does the [kernels](crate::kernels), and only on a processor that has
//! the instructions. The input may overlap the output, unless it lies before it.

use std::arch::x86_64::*;
use std::slice::from_raw_parts;

/// The library keeps a round key as four big-endian words.
type RoundKey = [u32; 4];

const BLOCK_BYTES: usize = 16;
/// The rounds of so many blocks overlap in the processor.
const BATCH: usize = 8;

/// # Safety
/// The key has so many words, which are those of at least three rounds.
unsafe fn round_keys<'a>(keys: *const RoundKey, words: u32) -> &'a [RoundKey] {
    // SAFETY: a round key is four words.
    unsafe { from_raw_parts(keys, words as usize / 4) }
}

#[inline]
#[target_feature(enable = "ssse3")]
fn swapped(words: &RoundKey) -> __m128i {
    let byte_swaps = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
    // SAFETY: four words are 16 bytes, and the load needs no alignment.
    _mm_shuffle_epi8(unsafe { _mm_loadu_si128(words.as_ptr().cast()) }, byte_swaps)
}

/// To decrypt, the keys are those of the equivalent inverse cipher (FIPS 197, 5.3.5), with the last moved to the front.
#[inline]
#[target_feature(enable = "aes,ssse3")]
fn transform<const DECRYPTS: bool, const COUNT: usize>(
    keys: &[RoundKey],
    mut blocks: [__m128i; COUNT],
) -> [__m128i; COUNT] {
    let (first, middle, last) = match keys {
        [last, first, middle @ ..] if DECRYPTS => (first, middle, last),
        [first, middle @ .., last] => (first, middle, last),
        _ => unreachable!("compiled code has checked the key's length"),
    };
    for block in &mut blocks {
        *block = _mm_xor_si128(*block, swapped(first));
    }
    for key in middle {
        for block in &mut blocks {
            *block =
                if DECRYPTS { _mm_aesdec_si128(*block, swapped(key)) } else { _mm_aesenc_si128(*block, swapped(key)) };
        }
    }
    for block in &mut blocks {
        let key = swapped(last);
        *block = if DECRYPTS { _mm_aesdeclast_si128(*block, key) } else { _mm_aesenclast_si128(*block, key) };
    }
    blocks
}

/// What a mode makes of some blocks.
trait Mode {
    /// # Safety
    /// The processor has the instructions.
    unsafe fn apply<const COUNT: usize>(&mut self, keys: &[RoundKey], blocks: [__m128i; COUNT]) -> [__m128i; COUNT];
}

/// Applies a mode to the whole blocks among so many bytes.
///
/// # Safety
/// Both ranges have that many.
#[inline]
#[target_feature(enable = "aes,ssse3")]
unsafe fn apply_to_all(mode: &mut impl Mode, keys: &[RoundKey], input: *const u8, output: *mut u8, bytes: usize) {
    let batched = bytes - bytes % (BATCH * BLOCK_BYTES);
    // SAFETY: each piece lies inside both ranges, and is read before it is written.
    unsafe {
        for start in (0..batched).step_by(BATCH * BLOCK_BYTES) {
            let blocks = mode.apply::<BATCH>(keys, input.add(start).cast::<[__m128i; BATCH]>().read_unaligned());
            output.add(start).cast::<[__m128i; BATCH]>().write_unaligned(blocks);
        }
        for start in (batched..bytes - bytes % BLOCK_BYTES).step_by(BLOCK_BYTES) {
            let [block] = mode.apply(keys, [_mm_loadu_si128(input.add(start).cast())]);
            _mm_storeu_si128(output.add(start).cast(), block);
        }
    }
}

struct Separate<const DECRYPTS: bool>;

impl<const DECRYPTS: bool> Mode for Separate<DECRYPTS> {
    #[inline(always)]
    unsafe fn apply<const COUNT: usize>(&mut self, keys: &[RoundKey], blocks: [__m128i; COUNT]) -> [__m128i; COUNT] {
        // SAFETY: the caller has the instructions.
        unsafe { transform::<DECRYPTS, COUNT>(keys, blocks) }
    }
}

/// Holds the last encrypted block.
struct Chained<const DECRYPTS: bool>(__m128i);

impl<const DECRYPTS: bool> Mode for Chained<DECRYPTS> {
    #[inline(always)]
    unsafe fn apply<const COUNT: usize>(&mut self, keys: &[RoundKey], blocks: [__m128i; COUNT]) -> [__m128i; COUNT] {
        // SAFETY: the caller has the instructions.
        unsafe {
            let mut results = if DECRYPTS { transform::<true, COUNT>(keys, blocks) } else { blocks };
            for (result, block) in results.iter_mut().zip(blocks) {
                *result = _mm_xor_si128(*result, self.0);
                if !DECRYPTS {
                    [*result] = transform::<false, 1>(keys, [*result]);
                }
                self.0 = if DECRYPTS { block } else { *result };
            }
            results
        }
    }
}

/// Holds the next counter, and the encryption of the last.
struct Counting(u128, __m128i);

impl Mode for Counting {
    #[inline(always)]
    unsafe fn apply<const COUNT: usize>(
        &mut self,
        keys: &[RoundKey],
        mut blocks: [__m128i; COUNT],
    ) -> [__m128i; COUNT] {
        let mut counters = blocks;
        // SAFETY: the caller has the instructions.
        unsafe {
            for counter in &mut counters {
                let bytes = self.0.swap_bytes();
                *counter = _mm_set_epi64x((bytes >> 64) as i64, bytes as i64);
                self.0 = self.0.wrapping_add(1);
            }
            for (block, stream) in blocks.iter_mut().zip(transform::<false, COUNT>(keys, counters)) {
                (*block, self.1) = (_mm_xor_si128(*block, stream), stream);
            }
        }
        blocks
    }
}

#[target_feature(enable = "aes,ssse3")]
pub(crate) unsafe extern "C" fn separately<const DECRYPTS: bool>(
    keys: *const RoundKey,
    input: *const u8,
    output: *mut u8,
    words: u32,
    bytes: u32,
) {
    // SAFETY: compiled code has checked each range against its array's length.
    unsafe { apply_to_all(&mut Separate::<DECRYPTS>, round_keys(keys, words), input, output, bytes as usize) };
}

#[target_feature(enable = "aes,ssse3")]
pub(crate) unsafe extern "C" fn chained<const DECRYPTS: bool>(
    keys: *const RoundKey,
    input: *const u8,
    output: *mut u8,
    previous: *mut __m128i,
    words: u32,
    bytes: u32,
) {
    // SAFETY: compiled code has checked each range against its array's length.
    unsafe {
        let mut mode = Chained::<DECRYPTS>(_mm_loadu_si128(previous));
        apply_to_all(&mut mode, round_keys(keys, words), input, output, bytes as usize);
        _mm_storeu_si128(previous, mode.0);
    }
}

/// Goes on with the key stream in `stream`, of which `used` bytes are spent, and gives how many are spent in the end.
#[target_feature(enable = "aes,ssse3")]
pub(crate) unsafe extern "C" fn counting(
    keys: *const RoundKey,
    input: *const u8,
    output: *mut u8,
    counter: *mut [u8; BLOCK_BYTES],
    stream: *mut [u8; BLOCK_BYTES],
    words: u32,
    bytes: u32,
    used: u32,
) -> u32 {
    let (bytes, used) = (bytes as usize, BLOCK_BYTES.min(used as usize));
    let head = bytes.min(BLOCK_BYTES - used);
    let tail = (bytes - head) % BLOCK_BYTES;
    // SAFETY: compiled code has checked each range against its array's length, and the pieces add up to `bytes`.
    unsafe {
        let mix = |start: usize, key_bytes: &[u8]| {
            for (index, key_byte) in (start..).zip(key_bytes) {
                *output.add(index) = *input.add(index) ^ key_byte;
            }
        };
        mix(0, &stream.read()[used..used + head]);
        if head == bytes {
            return (used + head) as u32;
        }
        let (keys, mut mode) = (round_keys(keys, words), Counting(u128::from_be_bytes(*counter), _mm_setzero_si128()));
        apply_to_all(&mut mode, keys, input.add(head), output.add(head), bytes - head);
        if tail > 0 {
            mode.apply(keys, [_mm_setzero_si128()]);
        }
        *counter = mode.0.to_be_bytes();
        _mm_storeu_si128(stream.cast(), mode.1);
        mix(bytes - tail, &stream.read()[..tail]);
    }
    (if tail > 0 { tail } else { BLOCK_BYTES }) as u32
}
