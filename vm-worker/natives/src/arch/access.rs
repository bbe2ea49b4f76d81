//! Steps over an instruction that accesses memory (Intel's manual, volume 2, chapter 2 and appendix A).

use libc::*;

/// In the order of their encodings.
const REGISTERS: [c_int; 16] = [
    REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI, REG_R8, REG_R9, REG_R10, REG_R11, REG_R12,
    REG_R13, REG_R14, REG_R15,
];

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Access {
    length: usize,
    /// The register that a plain integer load fills.
    loaded: Option<c_int>,
}

impl Access {
    /// `None` for a call or a jump.
    ///
    /// # Safety
    /// An instruction with a memory operand starts there.
    pub(crate) unsafe fn at(start: *const u8) -> Option<Access> {
        // SAFETY: the caller's contract; no byte past the instruction is asked for.
        let byte = |index: usize| unsafe { *start.add(index) };
        let mut at =
            (0..).find(|&at| !matches!(byte(at), 0x26 | 0x2e | 0x36 | 0x3e | 0x64..=0x67 | 0xf0 | 0xf2 | 0xf3))?;
        let has_short_operands = (0..at).any(|at| byte(at) == 0x66);
        let rex = if byte(at) >> 4 == 4 { byte(at) } else { 0 };
        at += usize::from(rex != 0);
        let (map, escape) = match byte(at) {
            0xc5 => (1, 2),
            0xc4 => (byte(at + 1) & 0x1f, 3),
            0x62 => (byte(at + 1) & 7, 4),
            0x0f if byte(at + 1) == 0x38 => (2, 2),
            0x0f if byte(at + 1) == 0x3a => (3, 2),
            0x0f => (1, 1),
            _ => (0, 0),
        };
        let opcode = byte(at + escape);
        at += escape + 1;
        if let (0, 0xa4..=0xa7 | 0xaa..=0xaf) = (map, opcode) {
            return Some(Access { length: at, loaded: None });
        }

        let (mode, register, base) = (byte(at) >> 6, byte(at) >> 3 & 7, byte(at) & 7);
        let has_index = base == 4;
        let base = if has_index { byte(at + 1) & 7 } else { base };
        let displacement = match (mode, base) {
            (0, 5) | (2, _) => 4,
            _ => usize::from(mode),
        };
        let word = if has_short_operands && rex & 8 == 0 { 2 } else { 4 };
        let immediate = match (map, opcode, register) {
            (0, 0xff, 2..=5) => return None,
            (0, 0x69 | 0x81 | 0xc7, _) | (0, 0xf7, 0 | 1) => word,
            (0, 0x6b | 0x80 | 0x83 | 0xc0 | 0xc1 | 0xc6, _) | (0, 0xf6, 0 | 1) => 1,
            (1, 0x70..=0x73 | 0xa4 | 0xac | 0xba | 0xc2 | 0xc4..=0xc6, _) | (3, _, _) => 1,
            _ => 0,
        };
        let is_load = matches!((map, opcode), (0, 0x63 | 0x8b) | (1, 0xb6 | 0xb7 | 0xbe | 0xbf));
        Some(Access {
            length: at + 1 + usize::from(has_index) + displacement + immediate,
            loaded: is_load.then_some(REGISTERS[usize::from(register | (rex & 4) << 1)]),
        })
    }

    /// A load gives zero, since compiled code relies on the range of a narrow value.
    pub(crate) fn skip(&self, context: &mut ucontext_t) {
        let registers = &mut context.uc_mcontext.gregs;
        registers[REG_RIP as usize] += self.length as i64;
        if let Some(loaded) = self.loaded {
            registers[loaded as usize] = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The assembler says how long the instruction is.
    macro_rules! check {
        ($($instruction:literal => $loaded:expr,)*) => {$({
            #[unsafe(naked)]
            extern "C" fn sample() {
                std::arch::naked_asm!(".byte 3f - 2f", "2:", $instruction, "3:")
            }
            let start = sample as *const u8;
            // SAFETY: the function is a length and then an instruction.
            let (length, access) = unsafe { (usize::from(*start), Access::at(start.add(1))) };
            assert_eq!(access, Some(Access { length, loaded: $loaded }), $instruction);
        })*};
    }

    #[test]
    fn finds_the_end_of_each_form_and_the_register_that_it_loads() {
        check! {
            "mov eax, [rdi]" => Some(REG_RAX),
            "mov r13, [r12 + 8]" => Some(REG_R13),
            "movzx esi, byte ptr [rbp + r9 * 4 + 1000]" => Some(REG_RSI),
            "movsx r8, word ptr [r13]" => Some(REG_R8),
            "movsxd rdx, dword ptr [rcx * 8 + 16]" => Some(REG_RDX),
            "mov [rax + rbx], sil" => None,
            "mov byte ptr [rax], 1" => None,
            "mov word ptr [r10 + 2], 1000" => None,
            "mov qword ptr [rax], 100000" => None,
            "add dword ptr [rax], 1" => None,
            "cmp dword ptr [rax], 100000" => None,
            "test byte ptr [rax], 1" => None,
            "test dword ptr [rax], 1000" => None,
            "neg dword ptr [rax]" => None,
            "imul eax, [rdx], 1000" => None,
            "lock cmpxchg [r8], r9" => None,
            "lock xadd [rax], ecx" => None,
            "rep movsb" => None,
            "rep stosq" => None,
            "movbe eax, [rdi]" => None,
            "movsd xmm9, qword ptr [rax + 8]" => None,
            "roundsd xmm1, qword ptr [rax], 1" => None,
            "vmovdqu ymm0, [rsi + 32]" => None,
            "vmovss dword ptr [r9 + r10], xmm1" => None,
            "vcmpsd xmm0, xmm1, qword ptr [rax], 1" => None,
            "vmovdqu64 zmm16, [rsi + rdx - 64]" => None,
        }
    }
}
