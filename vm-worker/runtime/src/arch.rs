//! What the runtime knows about x86-64 and the System V calling convention.
//!
//! Compiled code keeps the thread in `r15`. A stub through which it leaves records its own frame pointer in the
//! thread, and the stack walker goes on from there.
//!
//! The frame that calls compiled code and the stubs that it calls all save the callee-saved registers. So a run of
//! compiled frames depends on no frame around it, and a continuation can skip it or move it: see [`runs`].

pub(crate) mod adapter;
pub(crate) mod aes;
pub(crate) mod bits;
pub(crate) mod calls;
pub(crate) mod chacha20;
pub(crate) mod downcall;
pub(crate) mod foreign;
pub(crate) mod ghash;
pub(crate) mod runs;

use std::arch::asm;

/// In the frame of `call_with_registers`: the thread's exit frame from before the call.
const SAVED_EXIT_FRAME: usize = 16;

/// `int3`: what unused code memory is filled with.
pub(crate) const TRAP: u8 = 0xcc;

/// Makes a direct call reach its target. `displacement` will lie at `address`, and Cranelift has adjusted `target` for that.
pub(crate) fn link_call(displacement: &mut [u8], address: usize, target: i64) {
    let distance = i32::try_from(target - address as i64).expect("the code cache lies below 2 GiB");
    displacement[..size_of::<i32>()].copy_from_slice(&distance.to_ne_bytes());
}

/// After these addresses have been written through another mapping. x86-64 keeps its instruction cache coherent itself.
pub(crate) fn flush_instructions(_: std::ops::Range<usize>) {}

#[inline(always)]
pub(crate) fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: it only reads a register.
    unsafe { asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags)) };
    pointer
}

/// Defines an exported function that jumps through a static pointer.
#[macro_export]
macro_rules! exported_jump {
    ($symbol:ident, $pointer:ident) => {
        #[unsafe(no_mangle)]
        #[unsafe(naked)]
        extern "C" fn $symbol() {
            ::std::arch::naked_asm!("jmp qword ptr [rip + {}]", sym $pointer)
        }
    };
}

/// A frame on the OS stack that keeps a frame pointer.
#[derive(Clone, Copy)]
pub(crate) struct FramePointer(pub usize);

impl FramePointer {
    /// The caller's frame, and the address at which it goes on.
    ///
    /// # Safety
    /// The frame is live.
    pub unsafe fn caller(self) -> (FramePointer, usize) {
        // SAFETY: a frame starts with the saved pointer and the return address.
        let [saved, return_address] = unsafe { *(self.0 as *const [usize; 2]) };
        (FramePointer(saved), return_address)
    }

    /// Where the next older run of compiled frames ends, or zero.
    ///
    /// # Safety
    /// This is the live frame from which the runtime called compiled code.
    pub unsafe fn earlier_exit_frame(self) -> usize {
        // SAFETY: `call_with_registers` saved it there.
        unsafe { *((self.0 - SAVED_EXIT_FRAME) as *const usize) }
    }
}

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
    use std::arch::x86_64::{_mm_cmpeq_epi8, _mm_loadu_si128, _mm_movemask_epi8};
    // SAFETY: both have 16 bytes, the loads need no alignment, and every x86-64 has SSE2.
    let equal = unsafe {
        _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(left.as_ptr().cast()), _mm_loadu_si128(right.as_ptr().cast())))
    } as u16;
    (equal != u16::MAX).then(|| equal.trailing_ones() as usize)
}
