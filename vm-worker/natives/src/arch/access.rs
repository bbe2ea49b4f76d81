//! Steps over an instruction that accesses memory.

use libc::*;
use yaxpeax_x86::long_mode::{InstDecoder, Instruction, Opcode, Operand, register_class};

const LONGEST_INSTRUCTION: usize = 15;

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
    /// The instruction at which the thread has faulted. `None` for a call or a jump.
    pub(crate) fn faulting(context: &ucontext_t) -> Option<Access> {
        // SAFETY: the processor has just decoded an instruction there.
        unsafe { Access::at(context.uc_mcontext.gregs[REG_RIP as usize] as *const u8) }
    }

    /// # Safety
    /// An instruction starts there.
    unsafe fn at(start: *const u8) -> Option<Access> {
        // The instruction may end its mapping, so the decoder gets one more byte at a time.
        let (length, instruction) = (1..=LONGEST_INSTRUCTION).find_map(|length| {
            // SAFETY: no shorter run of bytes was an instruction, so all of these belong to it.
            let bytes = unsafe { std::slice::from_raw_parts(start, length) };
            Some((length, InstDecoder::default().decode_slice(bytes).ok()?))
        })?;
        match instruction.opcode() {
            Opcode::CALL | Opcode::CALLF | Opcode::JMP | Opcode::JMPF => None,
            _ => Some(Access { length, loaded: loaded_register(&instruction) }),
        }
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

fn loaded_register(instruction: &Instruction) -> Option<c_int> {
    if !matches!(instruction.opcode(), Opcode::MOV | Opcode::MOVZX | Opcode::MOVSX | Opcode::MOVSXD) {
        return None;
    }
    let Operand::Register { reg: register } = instruction.operand(0) else { return None };
    let fills_register = [register_class::D, register_class::Q].contains(&register.class());
    fills_register.then(|| REGISTERS[usize::from(register.num())])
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
