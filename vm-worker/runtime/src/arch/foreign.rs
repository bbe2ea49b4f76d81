//! Calls between Java and C functions of any signature (System V ABI, 3.2.3), for the foreign function API.

use std::arch::{asm, naked_asm};
use std::mem::MaybeUninit;

use vm_compiler::arch::{FLOAT_ARGUMENT_REGISTERS, INTEGER_ARGUMENT_REGISTERS};
use vm_compiler::foreign::Storage;

/// The argument registers. A `float` is in the low half of its own.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Registers {
    pub integers: [u64; INTEGER_ARGUMENT_REGISTERS],
    pub floats: [f64; FLOAT_ARGUMENT_REGISTERS],
}

/// The result registers.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Returned {
    pub integers: [u64; 2],
    pub floats: [f64; 2],
}

/// The library's layout of a result of two registers: it gives a float register 16 bytes, and an integer register 8.
#[repr(C)]
pub(crate) struct ReturnBuffer([u64; 4]);

/// For each of the two results: whether it is a float, its index among its registers, and its word in the buffer.
fn result_places(float_results: u8) -> [(bool, usize, usize); 2] {
    let (is_first_float, is_second_float) = (float_results & 1 != 0, float_results & 2 != 0);
    let second_register = if is_first_float == is_second_float { 1 } else { 0 };
    [(is_first_float, 0, 0), (is_second_float, second_register, if is_first_float { 2 } else { 1 })]
}

impl Returned {
    /// # Safety
    /// The library has made the buffer for these results.
    #[inline]
    pub unsafe fn store(&self, buffer: *mut u64, float_results: u8) {
        for (is_float, register, word) in result_places(float_results) {
            let bits = if is_float { self.floats[register].to_bits() } else { self.integers[register] };
            // SAFETY: the buffer has this word.
            unsafe { buffer.add(word).write_unaligned(bits) };
        }
    }

    /// A result of one register, whichever kind the caller looks in.
    pub fn single(bits: u64) -> Returned {
        Returned { integers: [bits, 0], floats: [f64::from_bits(bits), 0.0] }
    }

    /// A function that returns a struct in memory hands back its address, which was the first argument.
    pub fn nothing(arguments: &Registers) -> Returned {
        Returned::single(arguments.integers[0])
    }
}

impl ReturnBuffer {
    pub fn new() -> ReturnBuffer {
        ReturnBuffer([0; _])
    }

    pub fn load(&self, float_results: u8) -> Returned {
        let mut returned = Returned::default();
        for (is_float, register, word) in result_places(float_results) {
            if is_float {
                returned.floats[register] = f64::from_bits(self.0[word]);
            } else {
                returned.integers[register] = self.0[word];
            }
        }
        returned
    }
}

/// The types of the library's `VMStorage`.
const INTEGER: i8 = 0;
const VECTOR: i8 = 1;
const STACK: i8 = 3;
const PLACEHOLDER: i8 = 4;
/// The encodings of `rdi`, `rsi`, `rdx`, `rcx`, `r8` and `r9`.
const INTEGER_ARGUMENTS: [i32; INTEGER_ARGUMENT_REGISTERS] = [7, 6, 2, 1, 8, 9];
/// It tells a variadic function how many float registers to save, and [`call`] always says all.
const RAX: i32 = 0;

/// What a `VMStorage` of this type and index stands for, as the place of an argument.
pub fn argument_storage(storage_type: i8, index: i32) -> Option<Storage> {
    match (storage_type, index) {
        (INTEGER, RAX) => Some(Storage::Unused),
        (INTEGER, _) => Some(Storage::Integer(INTEGER_ARGUMENTS.iter().position(|&it| it == index)? as u8)),
        (VECTOR, _) if (index as usize) < FLOAT_ARGUMENT_REGISTERS => Some(Storage::Float(index as u8)),
        (STACK, _) if index % 8 == 0 => Some(Storage::Stack(u16::try_from(index / 8).ok()?)),
        (PLACEHOLDER, 0) => Some(Storage::Target),
        (PLACEHOLDER, 1) => Some(Storage::ReturnBuffer),
        (PLACEHOLDER, 2) => Some(Storage::CapturedState),
        _ => None,
    }
}

pub fn is_float_storage(storage_type: i8) -> bool {
    storage_type == VECTOR
}

/// # Safety
/// `target` is a C function that takes these arguments.
#[inline(always)]
pub(crate) unsafe fn call(target: u64, registers: &Registers, stack: &[u64]) -> Returned {
    let (Registers { integers, floats }, mut returned) = (registers, Returned::default());
    // SAFETY: the function keeps the ABI, so `r12` and `r15` survive it. The stack is aligned again for the call.
    unsafe {
        asm!(
            "mov r12, rsp",
            "test r10, r10",
            "jz 3f",
            "test r10b, 1",
            "jz 2f",
            "push r10",
            "2:",
            "push qword ptr [rax + 8 * r10 - 8]",
            "dec r10",
            "jnz 2b",
            "3:",
            "mov eax, {float_registers}",
            "call r11",
            "mov rsp, r12",
            float_registers = const FLOAT_ARGUMENT_REGISTERS,
            in("r10") stack.len(),
            in("r11") target,
            out("r12") _,
            inout("rax") stack.as_ptr() as u64 => returned.integers[0],
            in("rdi") integers[0],
            in("rsi") integers[1],
            inout("rdx") integers[2] => returned.integers[1],
            in("rcx") integers[3],
            in("r8") integers[4],
            in("r9") integers[5],
            inout("xmm0") floats[0] => returned.floats[0],
            inout("xmm1") floats[1] => returned.floats[1],
            in("xmm2") floats[2],
            in("xmm3") floats[3],
            in("xmm4") floats[4],
            in("xmm5") floats[5],
            in("xmm6") floats[6],
            in("xmm7") floats[7],
            clobber_abi("C"),
        );
    }
    returned
}

/// What a downcall has beside the function's own arguments. Compiled code puts the stack words right after it.
#[derive(Default)]
#[repr(C)]
pub(crate) struct DowncallHeader {
    pub target: u64,
    /// Zero if there is none. So is the next.
    pub return_buffer: u64,
    pub captured_state: u64,
    pub float_results: u64,
    pub stack_words: usize,
}

/// Gets its context, the argument registers and the stack words, and fills in the result registers.
pub(crate) type UpcallEntry<T> = unsafe extern "C" fn(*const T, &Registers, *const u64, &mut MaybeUninit<Returned>);

/// The code of a C function that passes its arguments on to `enter`. It can be placed anywhere, and freed while the call
/// is under way.
pub(crate) fn upcall_stub<T>(enter: UpcallEntry<T>, context: *const T) -> Vec<u8> {
    const LOAD_R10: &[u8] = &[0x49, 0xba];
    const LOAD_R11: &[u8] = &[0x49, 0xbb];
    const JUMP_THROUGH_NEXT_WORD: &[u8] = &[0xff, 0x25, 0, 0, 0, 0];
    let [context, enter, tail] =
        [context.addr(), enter as usize, (upcall_tail as *const ()).addr()].map(usize::to_ne_bytes);
    [LOAD_R10, &context, LOAD_R11, &enter, JUMP_THROUGH_NEXT_WORD, &tail].concat()
}

#[unsafe(naked)]
unsafe extern "C" fn upcall_tail() {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "sub rsp, {returned} + 64",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movq qword ptr [rsp + 8 * \\n], xmm\\n",
        ".endr",
        ".irp register, r9, r8, rcx, rdx, rsi, rdi",
        "push \\register",
        ".endr",
        "mov rdi, r10",
        "mov rsi, rsp",
        "lea rdx, [rbp + 16]",
        "lea rcx, [rbp - {returned}]",
        "call r11",
        "mov rax, [rbp - {returned}]",
        "mov rdx, [rbp - {returned} + 8]",
        "movq xmm0, qword ptr [rbp - {returned} + 16]",
        "movq xmm1, qword ptr [rbp - {returned} + 24]",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
        returned = const size_of::<Returned>(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variadic_function_gets_its_registers_and_an_odd_or_even_number_of_stack_words() {
        for (format, expected) in [(c"%g %d%d%d%d", "0.5 1234"), (c"%g %d%d%d%d%d", "0.5 12345")] {
            let mut text = [0_u8; 16];
            let integers = [text.as_mut_ptr() as u64, text.len() as u64, format.as_ptr() as u64, 1, 2, 3];
            let stack = &[4, 5][..expected.len() - 7];
            // SAFETY: the arguments fit the format, and the text has the room that is given.
            let returned =
                unsafe { call(libc::snprintf as *const () as u64, &Registers { integers, floats: [0.5; _] }, stack) };
            assert_eq!(&text[..returned.integers[0] as i32 as usize], expected.as_bytes());
        }
    }

    #[test]
    fn a_pair_of_results_has_the_librarys_layout() {
        let returned = Returned { integers: [1, 2], floats: [3, 4].map(f64::from_bits) };
        for (float_results, words) in (0..).zip([[1, 2, 0, 0], [3, 0, 1, 0], [1, 3, 0, 0], [3, 0, 4, 0]]) {
            let (mut buffer, mut copy) = (ReturnBuffer::new(), ReturnBuffer::new());
            // SAFETY: a buffer has room for any pair.
            unsafe {
                returned.store(buffer.0.as_mut_ptr(), float_results);
                buffer.load(float_results).store(copy.0.as_mut_ptr(), float_results);
            }
            assert_eq!((buffer.0, copy.0), (words, words));
        }
    }
}
