//! Gives a vector loop's values their registers, and encodes its instructions with VEX prefixes.

use super::{Kernel, VECTOR_BYTES};

const VECTOR_REGISTERS: u8 = 16;
/// The general registers for the arrays' addresses: rdx, rcx and r8 to r11, and then rbx and r12 to r14, which must be
/// saved. The buffer is in rdi, the iterations that are done in rax, and the bound for those in rsi.
const ADDRESS_REGISTERS: [u8; 10] = [2, 1, 8, 9, 10, 11, 3, 12, 13, 14];
const UNSAVED_ADDRESSES: usize = 6;
const BUFFER_REGISTER: u8 = 7;
/// The most vectors in an iteration of the main loop, and the most instructions.
const MAX_FACTOR: usize = 4;
const MAX_INSTRUCTIONS: usize = 48;

/// One of any number, until they are assigned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Register(pub usize);

#[derive(Clone, Copy)]
pub struct Opcode {
    /// The prefix's fields `pp`, `mmmmm` and `W`.
    pub prefix: u8,
    pub map: u8,
    pub w: bool,
    pub byte: u8,
}

#[derive(Clone, Copy)]
pub enum Operand {
    Register(Register),
    /// In the field `reg`: the rest of the opcode.
    Extension(u8),
    /// A slot of the buffer.
    Slot(usize),
    /// An index into [`Program::constants`].
    Constant(usize),
    /// The current vector of the elements at one of [`Program::addresses`], which have so many bytes each.
    Elements(usize, u32),
}

/// Its operands go by the fields that hold them.
#[derive(Clone, Copy)]
pub struct Instruction {
    pub opcode: Opcode,
    /// 256 bits, and not 128.
    pub is_wide: bool,
    pub reg: Operand,
    pub vvvv: Option<Register>,
    pub rm: Operand,
    pub immediate: Option<u8>,
}

#[derive(Default)]
pub struct Program {
    pub constants: Vec<[u8; VECTOR_BYTES as usize]>,
    /// The slots of the buffer that hold addresses.
    pub addresses: Vec<usize>,
    pub registers: usize,
    pub before: Vec<Instruction>,
    /// For one vector.
    pub body: Vec<Instruction>,
    pub after: Vec<Instruction>,
}

impl Instruction {
    fn registers(&self) -> impl Iterator<Item = usize> {
        let in_field = |operand| if let Operand::Register(register) = operand { Some(register) } else { None };
        [in_field(self.reg), self.vvvv, in_field(self.rm)].into_iter().flatten().map(|register| register.0)
    }
}

impl Program {
    pub fn encode(&self, lanes: u32) -> Option<Kernel> {
        let addresses = ADDRESS_REGISTERS.get(..self.addresses.len())?;
        let saved = addresses.get(UNSAVED_ADDRESSES..).unwrap_or_default();
        let mut encoder = Encoder { bytes: self.constants.concat(), assigned: self.assign_registers()? };
        let entry = encoder.bytes.len();
        for &register in saved {
            encoder.push_or_pop(0x50, register);
        }
        for (&register, &slot) in addresses.iter().zip(&self.addresses) {
            encoder.load_address(register, slot);
        }
        encoder.instructions(&self.before, 0);
        // xor eax, eax
        encoder.bytes.extend([0x31, 0xc0]);
        let factor = (MAX_INSTRUCTIONS / self.body.len()).min(MAX_FACTOR) as u32;
        let mut taken_off_bound = 0;
        for factor in Some(factor).filter(|&factor| factor > 1).into_iter().chain([1]) {
            let stride = (factor * lanes) as i32;
            // add rsi, imm32
            encoder.with_word(&[0x48, 0x81, 0xc6], taken_off_bound - stride);
            taken_off_bound = stride;
            encoder.repeat(stride, |encoder| {
                for vector in 0..factor {
                    encoder.instructions(&self.body, vector * lanes);
                }
            });
        }
        encoder.instructions(&self.after, 0);
        // vzeroupper, without which older instructions would be slow.
        encoder.bytes.extend([0xc5, 0xf8, 0x77]);
        for &register in saved.iter().rev() {
            encoder.push_or_pop(0x58, register);
        }
        // ret
        encoder.bytes.push(0xc3);
        Some(Kernel { bytes: encoder.bytes, entry })
    }

    /// A register is taken from its first mention to its last, or throughout if it lives into the loop.
    fn assign_registers(&self) -> Option<Vec<u8>> {
        let instructions: Vec<&Instruction> = self.before.iter().chain(&self.body).chain(&self.after).collect();
        let mut spans = vec![(usize::MAX, 0); self.registers];
        for (time, instruction) in instructions.iter().enumerate() {
            for register in instruction.registers() {
                let first = spans[register].0.min(time);
                spans[register] =
                    (first, if first < self.before.len() && time >= self.before.len() { usize::MAX } else { time });
            }
        }
        let mut order: Vec<usize> = (0..self.registers).collect();
        order.sort_by_key(|&register| spans[register].0);
        // An instruction reads its operands before it writes its result.
        let (mut assigned, mut free_from) = (vec![0; self.registers], [0; VECTOR_REGISTERS as usize]);
        for register in order {
            let (first, last) = spans[register];
            assigned[register] = (0..VECTOR_REGISTERS).find(|&number| free_from[usize::from(number)] <= first)?;
            free_from[usize::from(assigned[register])] = last;
        }
        Some(assigned)
    }
}

struct Encoder {
    bytes: Vec<u8>,
    assigned: Vec<u8>,
}

fn mod_rm(mode: u8, reg: u8, rm: u8) -> u8 {
    mode << 6 | (reg & 7) << 3 | rm & 7
}

impl Encoder {
    fn with_word(&mut self, start: &[u8], word: i32) {
        self.bytes.extend(start);
        self.bytes.extend(word.to_le_bytes());
    }

    fn push_or_pop(&mut self, opcode: u8, register: u8) {
        self.bytes.extend([0x40 | register >> 3, opcode | register & 7]);
    }

    fn load_address(&mut self, register: u8, slot: usize) {
        self.with_word(&[0x48 | register >> 3 << 2, 0x8b, mod_rm(2, register, BUFFER_REGISTER)], 8 * slot as i32);
    }

    /// `while (rax <= rsi) { body; rax += stride; }`
    fn repeat(&mut self, stride: i32, body: impl FnOnce(&mut Encoder)) {
        const COMPARE: [u8; 3] = [0x48, 0x39, 0xf0];
        self.bytes.extend(COMPARE);
        // jg
        self.with_word(&[0x0f, 0x8f], 0);
        let top = self.bytes.len();
        body(self);
        // add rax, imm32
        self.with_word(&[0x48, 0x05], stride);
        self.bytes.extend(COMPARE);
        // jle
        let length = (self.bytes.len() + 6 - top) as i32;
        self.with_word(&[0x0f, 0x8e], -length);
        self.bytes[top - 4..top].copy_from_slice(&length.to_le_bytes());
    }

    /// Their elements are those of the iteration that is `ahead` of rax.
    fn instructions(&mut self, instructions: &[Instruction], ahead: u32) {
        for instruction in instructions {
            self.instruction(instruction, ahead);
        }
    }

    fn number(&self, operand: Operand) -> u8 {
        match operand {
            Operand::Register(register) => self.assigned[register.0],
            Operand::Extension(bits) => bits,
            Operand::Slot(_) => BUFFER_REGISTER,
            Operand::Constant(_) => 0,
            Operand::Elements(address, _) => ADDRESS_REGISTERS[address],
        }
    }

    fn instruction(&mut self, instruction: &Instruction, ahead: u32) {
        let Instruction { opcode, is_wide, immediate, .. } = *instruction;
        let (reg, rm) = (self.number(instruction.reg), self.number(instruction.rm));
        let vvvv = instruction.vvvv.map_or(0, |register| self.assigned[register.0]);
        // The prefix has the registers' high bits, and all of `vvvv`, inverted.
        let high_bits = !(reg >> 3 << 7 | rm >> 3 << 5) & 0xe0;
        let last = u8::from(opcode.w) << 7 | (!vvvv & 0xf) << 3 | u8::from(is_wide) << 2 | opcode.prefix;
        self.bytes.extend([0xc4, high_bits | opcode.map, last, opcode.byte]);
        match instruction.rm {
            Operand::Register(_) | Operand::Extension(_) => self.bytes.push(mod_rm(3, reg, rm)),
            Operand::Slot(slot) => self.with_word(&[mod_rm(2, reg, rm)], 8 * slot as i32),
            Operand::Constant(index) => {
                let end = self.bytes.len() + 5 + immediate.iter().len();
                self.with_word(&[mod_rm(0, reg, 5)], index as i32 * VECTOR_BYTES as i32 - end as i32);
            }
            Operand::Elements(_, size) => {
                let scaled_by_rax = mod_rm(size.ilog2() as u8, 0, rm);
                self.with_word(&[mod_rm(2, reg, 4), scaled_by_rax], (ahead * size) as i32);
            }
        }
        self.bytes.extend(immediate);
    }
}
