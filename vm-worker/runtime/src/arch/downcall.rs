//! The stub through which compiled code calls a C function for the foreign function API.

use crate::thread::safepoint;
use std::arch::naked_asm;
use std::mem::offset_of;
use vm_compiler::arch::FLOAT_ARGUMENT_REGISTERS;

use super::foreign::Registers;
use crate::Thread;
use crate::arch::calls::Results;
use crate::arch::foreign::DowncallHeader;

/// What compiled code calls. It cannot call the function itself, since the stack must end in a frame that is known.
pub(crate) fn downcall_entry(is_critical: bool) -> *const () {
    if is_critical { quick_critical_stub as *const () } else { quick_stub as *const () }
}

/// Where a word of the header lies when a stub is entered.
macro_rules! header_word {
    ($field:ident) => {
        size_of::<usize>() + offset_of!(DowncallHeader, $field)
    };
}

/// Most functions take and give registers only, and so need nothing but a jump.
#[unsafe(naked)]
unsafe extern "C" fn quick_critical_stub() {
    naked_asm!(
        "mov rax, [rsp + {return_buffer}]",
        "or rax, [rsp + {captured_state}]",
        "or rax, [rsp + {stack_words}]",
        "jnz {general}",
        "mov eax, {float_registers}",
        "jmp qword ptr [rsp + {target}]",
        target = const header_word!(target),
        return_buffer = const header_word!(return_buffer),
        captured_state = const header_word!(captured_state),
        stack_words = const header_word!(stack_words),
        float_registers = const FLOAT_ARGUMENT_REGISTERS,
        general = sym downcall_stub::<true>,
    )
}

/// Likewise, between the common cases of [`Thread::leave_vm`] and [`Thread::enter_vm`].
#[unsafe(naked)]
unsafe extern "C" fn quick_stub() {
    extern "C" fn wait(thread: &Thread) {
        thread.wait_for_resumption();
    }
    naked_asm!(
        ".cfi_startproc",
        "movzx eax, byte ptr [rip + {is_requested}]",
        "or eax, [r15 + {critical_regions}]",
        "or rax, [rsp + {return_buffer}]",
        "or rax, [rsp + {captured_state}]",
        "or rax, [rsp + {stack_words}]",
        "jnz {general}",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "mov [r15 + {exit_frame}], rbp",
        "mov byte ptr [r15 + {in_foreign_code}], 1",
        "mov byte ptr [r15 + {is_running}], 0",
        "mov eax, {float_registers}",
        "call qword ptr [rbp + 8 + {target}]",
        "mov byte ptr [r15 + {in_foreign_code}], 0",
        "mov ecx, 1",
        "xchg [r15 + {is_running}], cl",
        // It must wait if it was safe, which is 0, and a stop is requested, which is 1.
        "cmp cl, [rip + {is_requested}]",
        "jae 2f",
        "push rax",
        "movq rax, xmm0",
        "push rax",
        "mov rdi, r15",
        "call {wait}",
        "pop rax",
        "movq xmm0, rax",
        "pop rax",
        "2:",
        "pop rbp",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
        target = const header_word!(target),
        return_buffer = const header_word!(return_buffer),
        captured_state = const header_word!(captured_state),
        stack_words = const header_word!(stack_words),
        float_registers = const FLOAT_ARGUMENT_REGISTERS,
        critical_regions = const offset_of!(Thread, critical_regions),
        exit_frame = const offset_of!(Thread, stack.exit_frame),
        in_foreign_code = const offset_of!(Thread, in_foreign_code),
        is_running = const offset_of!(Thread, shared.is_running),
        is_requested = sym safepoint::IS_REQUESTED,
        general = sym downcall_stub::<false>,
        wait = sym wait,
    )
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
