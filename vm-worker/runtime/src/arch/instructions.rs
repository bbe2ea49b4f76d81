//! The few instructions that the [kernels](crate::kernels) need, and that Rust does not choose by itself.

use std::arch::asm;
use std::arch::x86_64::*;

/// Runs `work` with the widest vectors that the processor has. That takes effect on what is inlined into it.
#[inline(always)]
pub(crate) fn with_wide_vectors<R>(work: impl FnOnce() -> R) -> R {
    #[target_feature(enable = "avx2")]
    fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
    // SAFETY: the processor has just been found to have the instructions.
    if is_x86_feature_detected!("avx2") { unsafe { with_avx2(work) } } else { work() }
}

/// The index of the first byte in which they differ.
#[inline(always)]
pub(crate) fn different_byte(left: &[u8; 16], right: &[u8; 16]) -> Option<usize> {
    // SAFETY: both have 16 bytes, the loads need no alignment, and every x86-64 has SSE2.
    let equal = unsafe {
        _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(left.as_ptr().cast()), _mm_loadu_si128(right.as_ptr().cast())))
    } as u16;
    (equal != u16::MAX).then(|| equal.trailing_ones() as usize)
}

/// A bit for each of the chars, which is set if that is the wanted one.
#[inline(always)]
pub(crate) fn equal_chars(chars: &[u16; 8], wanted: u16) -> u8 {
    // SAFETY: the chars have 16 bytes, the load needs no alignment, and every x86-64 has SSE2.
    unsafe {
        let equal = _mm_cmpeq_epi16(_mm_loadu_si128(chars.as_ptr().cast()), _mm_set1_epi16(wanted as i16));
        _mm_movemask_epi8(_mm_packs_epi16(equal, equal)) as u8
    }
}

/// Adds a product to a number of three digits, the least significant first.
#[inline(always)]
pub(crate) fn add_product(sum: &mut [u64; 3], left: u64, right: u64) {
    // SAFETY: it only computes, in the registers that it names.
    unsafe {
        asm!(
            "mul {right}",
            "add {low}, rax",
            "adc {middle}, rdx",
            "adc {high}, 0",
            right = in(reg) right,
            low = inout(reg) sum[0],
            middle = inout(reg) sum[1],
            high = inout(reg) sum[2],
            inout("rax") left => _,
            out("rdx") _,
            options(pure, nomem, nostack),
        );
    }
}
