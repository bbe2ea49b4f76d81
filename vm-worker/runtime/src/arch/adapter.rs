//! The way from compiled code into the interpreter.

use std::arch::naked_asm;
use std::mem::offset_of;

use vm_classfile::Kind;

use crate::Thread;
use crate::arch::calls::Registers;

/// The arguments of a call from compiled code, as the adapter has saved them.
pub(crate) struct Incoming {
    registers: *const Registers,
    stack: *const u64,
    integers: usize,
    floats: usize,
}

impl Incoming {
    /// # Safety
    /// The next argument is of this kind.
    #[inline]
    pub unsafe fn next(&mut self, kind: Kind) -> u64 {
        // SAFETY: the adapter has saved every argument register, and further arguments lie on the stack in order.
        unsafe {
            let (places, used) = match kind {
                Kind::Float | Kind::Double => (&(&*self.registers).floats[..], &mut self.floats),
                _ => (&(&*self.registers).integers[..], &mut self.integers),
            };
            *used += 1;
            places.get(*used - 1).map(|bits| bits.assume_init()).unwrap_or_else(|| {
                self.stack = self.stack.add(1);
                *self.stack.sub(1)
            })
        }
    }
}

/// The entry of every method that has no compiled code.
#[inline(always)]
pub(crate) fn interpreter_adapter() -> usize {
    adapter as *const () as usize
}

#[unsafe(naked)]
unsafe extern "C" fn adapter() {
    unsafe extern "C" fn enter(thread: &Thread, registers: *const Registers, stack: *const u64) -> u64 {
        // SAFETY: compiled code passes the method, and then its arguments.
        unsafe { crate::interpreter::call_from_compiled(thread, Incoming { registers, stack, integers: 0, floats: 0 }) }
    }
    naked_asm!(
        "push rbp",
        "mov rbp, rsp",
        "mov [r15 + {exit_frame}], rbp",
        ".irp register, rax, rbx, r12, r13, r14",
        "push \\register",
        ".endr",
        "sub rsp, 72",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movq qword ptr [rsp + 8 * \\n], xmm\\n",
        ".endr",
        ".irp register, r9, r8, rcx, rdx, rsi, rdi",
        "push \\register",
        ".endr",
        "mov rdi, r15",
        "mov rsi, rsp",
        "lea rdx, [rbp + 16]",
        "call {enter}",
        "movq xmm0, rax",
        "leave",
        "ret",
        exit_frame = const offset_of!(Thread, stack.exit_frame),
        enter = sym enter,
    )
}
