//! Chooses the instructions for a vector loop's accesses, counter and reduction, and keeps its invariants out of it.

use vm_classfile::BasicType::{self, Boolean, Byte, Char, Double, Float, Int, Long, Short};
use vm_classfile::bytecode::BinaryOp;

use super::VECTOR_BYTES;
use super::encoding::{Instruction, Opcode, Operand, Program, Register};
use crate::graph::vector::{Action, Elements, Reduction, Step, VectorLoop, size_of};
use crate::graph::{Math, Op};

/// The three maps of opcodes, with the prefix 66.
pub const fn op_0f(byte: u8) -> Opcode {
    Opcode { prefix: 1, map: 1, w: false, byte }
}

pub const fn op_0f38(byte: u8) -> Opcode {
    Opcode { map: 2, ..op_0f(byte) }
}

pub const fn op_0f3a(byte: u8) -> Opcode {
    Opcode { map: 3, ..op_0f(byte) }
}

pub const fn op_f3_0f(byte: u8) -> Opcode {
    Opcode { prefix: 2, ..op_0f(byte) }
}

pub const VMOVDQU_LOAD: Opcode = op_f3_0f(0x6f);
const VMOVDQU_STORE: Opcode = op_f3_0f(0x7f);
const VMOVD_STORE: Opcode = op_0f(0x7e);
const VMOVQ_STORE: Opcode = op_0f(0xd6);
pub const VPSHUFB: Opcode = op_0f38(0x00);
const VPERMD: Opcode = op_0f38(0x36);

pub struct Selector<'a> {
    pub steps: &'a [Step],
    lanes: u32,
    program: Program,
    /// By step. A store has none.
    values: Vec<Option<Register>>,
    /// By register: whether it is the same in every iteration.
    is_invariant: Vec<bool>,
    /// By constant of the program.
    constants: Vec<Register>,
    /// The type of the current step's lanes.
    pub lane: BasicType,
}

pub fn select(vector_loop: &VectorLoop) -> Option<Program> {
    let VectorLoop { lanes, ref steps, ref reduction } = *vector_loop;
    let (program, values, is_invariant, constants) = Default::default();
    let mut selector = Selector { steps, lanes, program, values, is_invariant, constants, lane: Int };
    let mut counters = Vec::new();
    for step in steps {
        selector.lane = step.lane;
        let value = match step.action {
            Action::Constant(bits) => Some(selector.splat(step.lane, bits)),
            Action::Splat(slot) => Some(selector.broadcast(slot)),
            Action::Counter(slot) => Some(counters.push_mut((selector.counter(slot)?, step.lane)).0),
            Action::Load(elements) => Some(selector.load(elements)),
            Action::Store(elements, stored) => {
                selector.store(elements, selector.value(stored));
                None
            }
            Action::Compute(op, ref operands) => Some(selector.compute(op, operands)?),
        };
        selector.values.push(value);
    }
    if let Some(reduction) = reduction {
        selector.reduce(reduction)?;
    }
    for (counter, lane) in counters {
        selector.lane = lane;
        let stride = selector.splat(lane, lanes.into());
        let next = selector.arithmetic(Op::Binary(BinaryOp::Add), &[counter, stride])?;
        selector.assign(counter, next);
    }
    selector.program.registers = selector.is_invariant.len();
    Some(selector.program)
}

impl Selector<'_> {
    pub fn value(&self, step: usize) -> Register {
        self.values[step].expect("nothing uses a store")
    }

    /// Beside longs or doubles, ints and floats fill only half a register.
    fn is_wide(&self) -> bool {
        self.lanes * size_of(self.lane) == VECTOR_BYTES
    }

    /// Adds the instruction that `make` builds for a new register. It runs before the loop if its operands allow.
    pub fn emit(&mut self, operands: &[Operand], make: impl FnOnce(Register, bool) -> Instruction) -> Register {
        let is_invariant = operands.iter().all(|operand| match operand {
            Operand::Register(register) => self.is_invariant[register.0],
            other => !matches!(other, Operand::Elements(..)),
        });
        let result = Register(self.is_invariant.len());
        self.is_invariant.push(is_invariant);
        let instruction = make(result, self.is_wide());
        if is_invariant { &mut self.program.before } else { &mut self.program.body }.push(instruction);
        result
    }

    pub fn general(&mut self, opcode: Opcode, first: Option<Register>, rm: Operand, immediate: Option<u8>) -> Register {
        let operands: Vec<Operand> = first.map(Operand::Register).into_iter().chain([rm]).collect();
        self.emit(&operands, |result, is_wide| Instruction {
            opcode,
            is_wide,
            reg: Operand::Register(result),
            vvvv: first,
            rm,
            immediate,
        })
    }

    pub fn unary(&mut self, opcode: Opcode, operand: Register) -> Register {
        self.general(opcode, None, Operand::Register(operand), None)
    }

    pub fn binary(&mut self, opcode: Opcode, left: Register, right: Register) -> Register {
        self.general(opcode, Some(left), Operand::Register(right), None)
    }

    /// Runs `select` for lanes of another type.
    pub fn in_lanes<T>(&mut self, lane: BasicType, select: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.lane, lane);
        let result = select(self);
        self.lane = outer;
        result
    }

    /// A copy that the loop may overwrite. It is made in each iteration if `is_made_anew`, and otherwise before the first.
    pub fn variable(&mut self, initial: Register, is_made_anew: bool) -> Register {
        let copy = Register(self.is_invariant.len());
        self.is_invariant.push(false);
        let instruction = self.copying(copy, initial);
        if is_made_anew { &mut self.program.body } else { &mut self.program.before }.push(instruction);
        copy
    }

    /// An instruction of the loop whose first operand is its result too.
    pub fn update(&mut self, opcode: Opcode, variable: Register, first: Register, second: Register) {
        self.program.body.push(Instruction { opcode, vvvv: Some(first), ..self.copying(variable, second) });
    }

    fn assign(&mut self, variable: Register, value: Register) {
        self.program.body.push(self.copying(variable, value));
    }

    fn copying(&self, to: Register, from: Register) -> Instruction {
        let [reg, rm] = [to, from].map(Operand::Register);
        Instruction { opcode: VMOVDQU_LOAD, is_wide: self.is_wide(), reg, vvvv: None, rm, immediate: None }
    }

    /// A whole register of lanes of this type, each with the low bits of `content(its index)`.
    pub fn constant(&mut self, lane: BasicType, content: impl Fn(usize) -> i64) -> Register {
        let size = size_of(lane) as usize;
        let bytes = std::array::from_fn(|index| content(index / size).to_le_bytes()[index % size]);
        let index = self.program.constants.iter().position(|known| *known == bytes).unwrap_or(self.constants.len());
        if index == self.constants.len() {
            self.program.constants.push(bytes);
            let register = self.general(VMOVDQU_LOAD, None, Operand::Constant(index), None);
            self.program.before.last_mut().expect("a constant is invariant").is_wide = true;
            self.constants.push(register);
        }
        self.constants[index]
    }

    pub fn splat(&mut self, lane: BasicType, bits: i64) -> Register {
        self.constant(lane, |_| bits)
    }

    fn broadcast(&mut self, slot: usize) -> Register {
        // vpbroadcastb, w, d and q.
        let opcode = op_0f38([0x78, 0x79, 0x58, 0x59][size_of(self.lane).ilog2() as usize]);
        self.general(opcode, None, Operand::Slot(slot), None)
    }

    fn counter(&mut self, slot: usize) -> Option<Register> {
        let (start, indices) = (self.broadcast(slot), self.constant(self.lane, |index| index as i64));
        let first = self.arithmetic(Op::Binary(BinaryOp::Add), &[start, indices])?;
        Some(self.variable(first, false))
    }

    fn operand_for(&mut self, elements: Elements) -> Operand {
        self.program.addresses.push(elements.base);
        Operand::Elements(self.program.addresses.len() - 1, size_of(elements.element))
    }

    fn load(&mut self, elements: Elements) -> Register {
        // vpmovsxbd, vpmovzxbd, vpmovsxwd and vpmovzxwd.
        let opcode = match (elements.element, self.lane) {
            (Byte, Int) => op_0f38(0x21),
            (Boolean, Int) => op_0f38(0x31),
            (Short, Int) => op_0f38(0x23),
            (Char, Int) => op_0f38(0x33),
            _ => VMOVDQU_LOAD,
        };
        let operand = self.operand_for(elements);
        self.general(opcode, None, operand, None)
    }

    fn store(&mut self, elements: Elements, mut value: Register) {
        let size = size_of(elements.element) as usize;
        if size < size_of(self.lane) as usize {
            // Each half of the register packs the low bytes of its four ints, and then the halves come together.
            let low_bytes = self.constant(Byte, |index| (index % 16 / size * 4 + index % size) as i64);
            value = self.binary(VPSHUFB, value, low_bytes);
            if self.is_wide() {
                value = self.permute_ints(value, |index| index / size * 4 + index % size);
            }
        }
        let bytes = self.lanes * size as u32;
        let opcode = match bytes {
            4 => VMOVD_STORE,
            8 => VMOVQ_STORE,
            _ => VMOVDQU_STORE,
        };
        let (rm, is_wide) = (self.operand_for(elements), bytes == VECTOR_BYTES);
        self.program.body.push(Instruction { opcode, is_wide, rm, ..self.copying(value, value) });
    }

    /// Each of a whole register's eight ints comes from `source(its index)`.
    pub fn permute_ints(&mut self, value: Register, source: impl Fn(usize) -> usize) -> Register {
        let indices = self.constant(Int, |index| source(index) as i64);
        self.binary(VPERMD, indices, value)
    }

    fn reduce(&mut self, reduction: &Reduction) -> Option<()> {
        self.lane = self.steps[reduction.steps[0]].lane;
        debug_assert!(!matches!(self.lane, Float | Double), "the order of a float's operations matters");
        let least = if self.lane == Long { i64::MIN } else { i32::MIN.into() };
        let identity = match reduction.op {
            Op::Binary(BinaryOp::Mul) => 1,
            Op::Binary(BinaryOp::And) => -1,
            Op::Math(Math::Min) => !least,
            Op::Math(Math::Max) => least,
            _ => 0,
        };
        let identity = self.splat(self.lane, identity);
        let accumulator = self.variable(identity, false);
        let mut result = accumulator;
        for &step in &reduction.steps {
            result = self.arithmetic(reduction.op, &[result, self.value(step)])?;
        }
        self.assign(accumulator, result);
        let store =
            Instruction { opcode: VMOVDQU_STORE, rm: Operand::Slot(0), ..self.copying(accumulator, accumulator) };
        self.program.after.push(store);
        Some(())
    }
}
