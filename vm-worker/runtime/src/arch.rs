//! What the runtime knows about x86-64 and the System V calling convention.
//!
//! Compiled code keeps the thread in `r15`. A stub through which it leaves records its own frame pointer in the
//! thread, and the stack walker goes on from there.
//!
//! The frame that calls compiled code and the stubs that it calls all save the callee-saved registers. So a run of
//! compiled frames depends on no frame around it, and a continuation can skip it or move it: see [`runs`].

pub(crate) mod runs;

pub(crate) mod bits;
pub(crate) mod foreign;

use std::arch::{asm, naked_asm};
use std::mem::{MaybeUninit, offset_of};

use smallvec::SmallVec;
use vm_classfile::Kind;

use crate::Thread;

const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;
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

#[repr(C)]
pub(crate) struct Registers {
    integers: [MaybeUninit<u64>; INTEGER_REGISTERS],
    floats: [MaybeUninit<u64>; FLOAT_REGISTERS],
}

/// The arguments of an outgoing call.
pub(crate) struct Arguments {
    registers: Registers,
    stack: SmallVec<[u64; 8]>,
    integers: usize,
    floats: usize,
}

#[repr(C)]
struct Results {
    integer: u64,
    float: f64,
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
unsafe extern "C" fn leave_slow_stub() {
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
