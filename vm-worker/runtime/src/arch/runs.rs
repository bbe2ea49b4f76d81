//! Skips and moves a *run*: the compiled frames between a call from the runtime and the stub that calls it again.
//!
//! A run holds no stack address but its chain of frame pointers, and no reference but those that its sites list.

use std::arch::naked_asm;
use std::mem::offset_of;
use std::ops::Range;

use super::calls::leave_slow_stub;
use super::{FramePointer, SAVED_EXIT_FRAME};
use crate::Thread;
use crate::arch::calls::Results;

/// Below the frame pointer of `call_with_registers`: the registers that it saves, and the earlier exit frame.
pub(crate) const ENTRY_SAVES: usize = 48;

/// What a run needs of the stub that it has called.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Saves {
    /// After a call of a method, and after an exit to the interpreter.
    CalleeSaved,
    /// After any other slow call.
    AllRegisters,
}

impl Saves {
    /// Below the stub's frame pointer.
    pub fn bytes(self) -> usize {
        match self {
            Saves::CalleeSaved => 48,
            Saves::AllRegisters => 368,
        }
    }
}

/// The addresses of a run, with what it needs of its stub. `entry` is the frame that has called it.
pub(crate) fn extent(stub: FramePointer, saves: Saves, entry: FramePointer) -> Range<usize> {
    stub.0 - saves.bytes()..entry.0 - ENTRY_SAVES
}

/// Makes the stub return where the run's oldest frame would.
///
/// # Safety
/// Both are live frames of one run, on this thread, whose caller expects no result.
pub(crate) unsafe fn skip(stub: FramePointer, oldest: FramePointer) {
    // SAFETY: a frame starts with the saved pointer and the return address. `call_with_registers` needs no more.
    unsafe { *(stub.0 as *mut [usize; 2]) = *(oldest.0 as *const [usize; 2]) };
}

/// Mends the frame pointers of a run that was copied to `run` from `distance` bytes below. Returns the stub's frame.
///
/// # Safety
/// `run` holds a copy of an [`extent`] with these saves.
pub(crate) unsafe fn relink(run: Range<usize>, saves: Saves, distance: isize) -> FramePointer {
    let stub = run.start + saves.bytes();
    let mut frame = stub;
    while run.contains(&frame) {
        // SAFETY: the frame is inside the run, and starts with its caller's frame pointer.
        unsafe {
            let saved = frame as *mut usize;
            frame = (*saved).wrapping_add_signed(distance);
            *saved = frame;
        }
    }
    debug_assert_eq!(frame, run.end + ENTRY_SAVES, "the chain of frames ends where the run does");
    FramePointer(stub)
}

/// For a copy that is only walked: stands in for the frame that has called the run.
///
/// # Safety
/// The [`ENTRY_SAVES`] bytes from `run_end` on are writable.
pub(crate) unsafe fn end_copy(run_end: usize) {
    // SAFETY: the word lies among those bytes.
    unsafe { *((run_end + ENTRY_SAVES - SAVED_EXIT_FRAME) as *mut usize) = 0 };
}

/// Goes on with a run that was copied away, and returns the bits of its result, taken from a float register if
/// `has_float_result`. `fill` gets the address at which to put the run, and then does what its stub was called for.
///
/// # Safety
/// `fill` copies and relinks a run of `size` bytes with these saves, and the stack has room for it.
#[inline]
pub(crate) unsafe fn resume<F: FnMut(usize) -> u64>(
    thread: &Thread,
    size: usize,
    saves: Saves,
    has_float_result: bool,
    mut fill: F,
) -> u64 {
    unsafe extern "C" fn call<F: FnMut(usize) -> u64>(fill: *mut (), address: usize) -> u64 {
        // SAFETY: this is the closure that `resume` holds.
        unsafe { (*fill.cast::<F>())(address) }
    }
    // SAFETY: `call::<F>` gets the closure, which outlives the call, and the stack has room for the run.
    let results = unsafe { resume_run((&raw mut fill).cast(), call::<F>, size, thread, saves) };
    if has_float_result { results.float.to_bits() } else { results.integer }
}

/// Builds the frame of `call_with_registers`, since the run returns to the end of that function.
#[unsafe(naked)]
unsafe extern "C" fn resume_run(
    context: *mut (),
    fill: unsafe extern "C" fn(*mut (), usize) -> u64,
    size: usize,
    thread: &Thread,
    saves: Saves,
) -> Results {
    naked_asm!(
        "push rbp",
        "mov rbp, rsp",
        "push r15",
        "mov r15, rcx",
        "push qword ptr [r15 + {exit_frame}]",
        ".irp register, rbx, r12, r13, r14",
        "push \\register",
        ".endr",
        "mov ebx, r8d",
        "sub rsp, rdx",
        "mov rax, rsi",
        "mov rsi, rsp",
        "call rax",
        "cmp ebx, {all_registers}",
        "je {leave_slow_stub}",
        // A call takes its result from a register, and an exit from the thread.
        "movq xmm0, rax",
        "mov [r15 + {result}], rax",
        ".irp register, rcx, r14, r13, r12, rbx, rcx, rbp",
        "pop \\register",
        ".endr",
        "ret",
        exit_frame = const offset_of!(Thread, stack.exit_frame),
        result = const offset_of!(Thread, call_result),
        all_registers = const Saves::AllRegisters as u32,
        leave_slow_stub = sym leave_slow_stub,
    )
}
