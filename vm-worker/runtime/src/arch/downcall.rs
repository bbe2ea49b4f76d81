//! The stub through which compiled code calls a C function for the foreign function API.

use std::arch::naked_asm;
use std::mem::offset_of;

use super::foreign::Registers;
use crate::Thread;
use crate::arch::calls::Results;
use crate::arch::foreign::DowncallHeader;

/// What compiled code calls. It cannot call the function itself, since the stack must end in a frame that is known.
pub(crate) fn downcall_entry(is_critical: bool) -> *const () {
    if is_critical { downcall_stub::<true> as *const () } else { downcall_stub::<false> as *const () }
}

#[unsafe(naked)]
unsafe extern "C" fn downcall_stub<const IS_CRITICAL: bool>() {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        ".if {is_critical} == 0",
        "mov [r15 + {exit_frame}], rbp",
        ".endif",
        "lea rax, [rbp + 16]",
        "push rax",
        "push r15",
        "call {enter}",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
        is_critical = const IS_CRITICAL as u8,
        exit_frame = const offset_of!(Thread, stack.exit_frame),
        enter = sym enter_downcall::<IS_CRITICAL>,
    )
}

/// Its parameters name the registers, so that they stay where they are for the function.
#[rustfmt::skip]
unsafe extern "C" fn enter_downcall<const IS_CRITICAL: bool>(
    rdi: u64, rsi: u64, rdx: u64, rcx: u64, r8: u64, r9: u64,
    xmm0: f64, xmm1: f64, xmm2: f64, xmm3: f64, xmm4: f64, xmm5: f64, xmm6: f64, xmm7: f64,
    thread: &Thread, header: *const DowncallHeader,
) -> Results {
    let floats = [xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7];
    let registers = Registers { integers: [rdi, rsi, rdx, rcx, r8, r9], floats };
    // SAFETY: compiled code has placed the function's arguments, and the header with the stack words after it.
    let returned = unsafe {
        let stack = std::slice::from_raw_parts(header.add(1).cast(), (*header).stack_words);
        crate::native::downcall::perform(thread, &*header, &registers, stack, IS_CRITICAL)
    };
    Results { integer: returned.integers[0], float: returned.floats[0] }
}
