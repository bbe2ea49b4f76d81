//! What the runtime knows about x86-64 and the System V calling convention.
//!
//! Compiled code keeps the thread in `r15`. A stub through which it leaves records its own frame pointer in the
//! thread, and the stack walker goes on from there.
//!
//! The frame that calls compiled code and the stubs that it calls all save the callee-saved registers. So a run of
//! compiled frames depends on no frame around it, and a continuation can skip it or move it: see [`runs`].

pub(crate) mod adapter;
pub(crate) mod aes;
pub(crate) mod base64;
pub(crate) mod bits;
pub(crate) mod calls;
pub(crate) mod chacha20;
pub(crate) mod downcall;
pub(crate) mod foreign;
pub(crate) mod ghash;
pub(crate) mod instructions;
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
