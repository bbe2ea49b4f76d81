//! Stubs that show a C call's arguments to Rust code and then let the call go on, whatever its signature.

/// The integer and pointer arguments that are passed in registers (System V ABI, 3.2.3).
pub(crate) type Registers = [usize; 6];

pub(crate) const STUB_SIZE: usize = 16;

/// The address of `$count` stubs, each [`STUB_SIZE`] bytes after the one before. A stub calls `$inspect`, an
/// `extern "C" fn(index: usize, &Registers) -> Function`, and jumps to the result with the arguments as they came.
macro_rules! intercepting_stubs {
    ($count:expr, $inspect:path) => {{
        #[unsafe(naked)]
        extern "C" fn stubs() {
            std::arch::naked_asm!(
                ".cfi_startproc",
                ".set .Lstub_index, 0",
                ".rept {count}",
                "mov r11d, OFFSET .Lstub_index",
                // The long form, so that all stubs have one size.
                ".byte 0xe9",
                ".long 2f - . - 4",
                ".skip {size} - 11, 0xcc",
                ".set .Lstub_index, .Lstub_index + 1",
                ".endr",
                "2:",
                // Six integer registers, `rax` with a variadic call's count of vector registers, and eight of those.
                "sub rsp, 120",
                ".cfi_def_cfa_offset 128",
                "mov [rsp], rdi; mov [rsp + 8], rsi; mov [rsp + 16], rdx",
                "mov [rsp + 24], rcx; mov [rsp + 32], r8; mov [rsp + 40], r9; mov [rsp + 48], rax",
                ".irp n, 0, 1, 2, 3, 4, 5, 6, 7; movsd qword ptr [rsp + 56 + 8 * \\n], xmm\\n; .endr",
                "mov rdi, r11",
                "mov rsi, rsp",
                "call {inspect}",
                "mov r11, rax",
                "mov rdi, [rsp]; mov rsi, [rsp + 8]; mov rdx, [rsp + 16]",
                "mov rcx, [rsp + 24]; mov r8, [rsp + 32]; mov r9, [rsp + 40]; mov rax, [rsp + 48]",
                ".irp n, 0, 1, 2, 3, 4, 5, 6, 7; movsd xmm\\n, qword ptr [rsp + 56 + 8 * \\n]; .endr",
                "add rsp, 120",
                ".cfi_def_cfa_offset 8",
                "jmp r11",
                ".cfi_endproc",
                count = const $count,
                size = const $crate::arch::intercept::STUB_SIZE,
                inspect = sym $inspect,
            )
        }
        stubs as *const () as usize
    }};
}

pub(crate) use intercepting_stubs;
