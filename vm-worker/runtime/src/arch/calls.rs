//! Calls from the runtime to compiled code and to C, and the stubs through which compiled code calls the runtime.

use std::arch::naked_asm;
use std::mem::{MaybeUninit, offset_of};

use smallvec::SmallVec;
use vm_classfile::Kind;

use crate::Thread;
use crate::arch::SAVED_EXIT_FRAME;

const INTEGER_REGISTERS: usize = 6;

const FLOAT_REGISTERS: usize = 8;

#[repr(C)]
pub(crate) struct Registers {
    pub(super) integers: [MaybeUninit<u64>; INTEGER_REGISTERS],
    pub(super) floats: [MaybeUninit<u64>; FLOAT_REGISTERS],
}

/// The arguments of an outgoing call.
pub(crate) struct Arguments {
    registers: Registers,
    stack: SmallVec<[u64; 8]>,
    integers: usize,
    floats: usize,
}

#[repr(C)]
pub(super) struct Results {
    pub(super) integer: u64,
    pub(super) float: f64,
}

impl Arguments {
    #[inline(always)]
    pub fn new() -> Arguments {
        let registers = Registers { integers: [MaybeUninit::uninit(); _], floats: [MaybeUninit::uninit(); _] };
        Arguments { registers, stack: SmallVec::new(), integers: 0, floats: 0 }
    }

    #[inline]
    pub fn push_integer(&mut self, bits: u64) {
        self.push(Kind::Long, bits);
    }

    #[inline]
    pub fn push(&mut self, kind: Kind, bits: u64) {
        let (places, used) = match kind {
            Kind::Float | Kind::Double if self.floats < FLOAT_REGISTERS => {
                (&mut self.registers.floats[..], &mut self.floats)
            }
            Kind::Int | Kind::Long | Kind::Reference if self.integers < INTEGER_REGISTERS => {
                (&mut self.registers.integers[..], &mut self.integers)
            }
            _ => return self.stack.push(bits),
        };
        places[*used].write(bits);
        *used += 1;
    }

    /// Returns the result's bits.
    ///
    /// # Safety
    /// `function` is C or compiled code that takes these arguments.
    #[inline]
    pub unsafe fn call(&self, thread: &Thread, function: usize, result: Option<Kind>) -> u64 {
        // SAFETY: the function takes what was pushed, and `stack` has that many words.
        let results =
            unsafe { call_with_registers(&self.registers, self.stack.len(), function, thread, self.stack.as_ptr()) };
        if matches!(result, Some(Kind::Float | Kind::Double)) { results.float.to_bits() } else { results.integer }
    }
}

#[unsafe(naked)]
unsafe extern "C" fn call_with_registers(
    registers: &Registers,
    stacked: usize,
    function: usize,
    thread: &Thread,
    stack: *const u64,
) -> Results {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "push r15",
        "mov r15, rcx",
        "push qword ptr [r15 + {exit_frame}]",
        ".irp register, rbx, r12, r13, r14",
        "push \\register",
        ".endr",
        "mov r11, rdx",
        "test rsi, rsi",
        "jz 3f",
        "test sil, 1",
        "jz 2f",
        "push rax",
        "2:",
        "push qword ptr [r8 + 8 * rsi - 8]",
        "dec rsi",
        "jnz 2b",
        "3:",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movq xmm\\n, qword ptr [rdi + 48 + 8 * \\n]",
        ".endr",
        "mov r9, [rdi + 40]",
        "mov r8, [rdi + 32]",
        "mov rcx, [rdi + 24]",
        "mov rdx, [rdi + 16]",
        "mov rsi, [rdi + 8]",
        "mov rdi, [rdi]",
        "call r11",
        "mov rcx, [rbp - {saved}]",
        "mov [r15 + {exit_frame}], rcx",
        "mov r15, [rbp - 8]",
        "mov rbx, [rbp - 24]",
        "mov r12, [rbp - 32]",
        "mov r13, [rbp - 40]",
        "mov r14, [rbp - 48]",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
        exit_frame = const offset_of!(Thread, stack.exit_frame),
        saved = const SAVED_EXIT_FRAME,
    )
}

/// A runtime function behind a stub that preserves every register.
pub(crate) type SlowFunction = unsafe extern "C" fn(u64, u64, &Thread) -> u64;

/// The code of a stub, which can be placed anywhere.
pub(crate) fn slow_stub(function: SlowFunction) -> Vec<u8> {
    const PUSH_RBP_SET_RBP_PUSH_RAX: &[u8] = &[0x55, 0x48, 0x89, 0xe5, 0x50];
    const LOAD_RAX: &[u8] = &[0x48, 0xb8];
    const JUMP_THROUGH_NEXT_WORD: &[u8] = &[0xff, 0x25, 0, 0, 0, 0];
    let (function, tail) = ((function as usize).to_ne_bytes(), (slow_stub_tail as *const () as usize).to_ne_bytes());
    [PUSH_RBP_SET_RBP_PUSH_RAX, LOAD_RAX, &function, JUMP_THROUGH_NEXT_WORD, &tail].concat()
}

#[unsafe(naked)]
unsafe extern "C" fn slow_stub_tail() {
    naked_asm!(
        ".irp register, rbx, r12, r13, r14, rcx, rdx, rsi, rdi, r8, r9, r10, r11",
        "push \\register",
        ".endr",
        "sub rsp, 264",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
        "movups [rsp + 16 * \\n], xmm\\n",
        ".endr",
        "mov [r15 + {exit_frame}], rbp",
        "mov rdx, r15",
        "call rax",
        "jmp {leave}",
        exit_frame = const offset_of!(Thread, stack.exit_frame),
        leave = sym leave_slow_stub,
    )
}

/// The end of a slow stub, with the function's result in `rax`.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn leave_slow_stub() {
    naked_asm!(
        "mov [r15 + {result}], rax",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
        "movups xmm\\n, [rsp + 16 * \\n]",
        ".endr",
        "add rsp, 264",
        ".irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, r14, r13, r12, rbx, rax, rbp",
        "pop \\register",
        ".endr",
        "ret",
        result = const offset_of!(Thread, call_result),
    )
}
