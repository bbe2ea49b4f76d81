//! Which locals may still be read at each instruction, by a handler too. Dead ones stay out of merges and exits.

use vm_classfile::bytecode::Instruction;
use vm_classfile::{Bci, Code};

pub struct Liveness {
    words: usize,
    /// By bci: the instruction's position.
    positions: Vec<u16>,
    /// `words` for each instruction.
    bits: Vec<u64>,
}

impl Liveness {
    /// With `shown_arguments`, that many slots are live throughout, and so is each named variable in its scope.
    pub fn new(code: &Code, instructions: &[(Bci, Instruction)], shown_arguments: Option<usize>) -> Liveness {
        let words = usize::from(code.max_locals).div_ceil(64);
        let mut positions = vec![0; code.bytes.len()];
        for (position, &(bci, _)) in instructions.iter().enumerate() {
            positions[usize::from(bci)] = position as u16;
        }
        let mut liveness = Liveness { words, positions, bits: vec![0; words * (instructions.len() + 1)] };
        let has_cycles = !code.handlers.is_empty()
            || instructions.iter().any(|(bci, instruction)| instruction.targets().any(|target| target <= *bci));
        while liveness.sweep(code, instructions, shown_arguments) && has_cycles {}
        liveness
    }

    pub fn position(&self, bci: Bci) -> usize {
        self.positions[usize::from(bci)].into()
    }

    pub fn is_live(&self, bci: Bci, local: usize) -> bool {
        self.row(self.position(bci))[local / 64] >> (local % 64) & 1 != 0
    }

    fn row(&self, position: usize) -> &[u64] {
        &self.bits[position * self.words..][..self.words]
    }

    /// Says whether anything changed.
    fn sweep(&mut self, code: &Code, instructions: &[(Bci, Instruction)], shown_arguments: Option<usize>) -> bool {
        let mut changed = false;
        let mut live = vec![0; self.words];
        for (position, (bci, instruction)) in instructions.iter().enumerate().rev() {
            let include =
                |live: &mut [u64], position| live.iter_mut().zip(self.row(position)).for_each(|(a, b)| *a |= b);
            live.fill(0);
            if instruction.falls_through() {
                include(&mut live, position + 1);
            }
            for target in instruction.targets() {
                include(&mut live, self.position(target));
            }
            match *instruction {
                Instruction::Store(_, local) => live[usize::from(local / 64)] &= !(1 << (local % 64)),
                Instruction::Load(_, local) | Instruction::Increment { local, .. } => {
                    live[usize::from(local / 64)] |= 1 << (local % 64);
                }
                _ => {}
            }
            if let Some(arguments) = shown_arguments {
                let named = code.local_variables.iter().filter(|it| *bci >= it.start && *bci - it.start < it.length);
                let shown = named.map(|variable| usize::from(variable.slot)).chain(0..arguments);
                for local in shown.filter(|&local| local < code.max_locals.into()) {
                    live[local / 64] |= 1 << (local % 64);
                }
            }
            for handler in code.handlers.iter().filter(|handler| handler.covers(*bci)) {
                include(&mut live, self.position(handler.handler));
            }
            changed |= self.row(position) != live;
            self.bits[position * self.words..][..self.words].copy_from_slice(&live);
        }
        changed
    }
}
