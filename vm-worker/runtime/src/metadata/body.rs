//! A method as the interpreter runs it, and where its frames hold references.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use vm_classfile::bytecode::Instruction;
use vm_classfile::flow::FrameKinds;
use vm_classfile::{Bci, Kind, bytecode, flow, locking};

use super::word::{Cell, Op, Word};
use crate::Method;

pub(crate) struct Body {
    /// One for each instruction, then their data.
    pub(crate) words: Box<[Cell]>,
    pub(crate) max_locals: u16,
    pub(crate) max_stack: u16,
    pub(crate) is_synchronized: bool,
    pub(crate) enters_monitors: bool,
    /// A call has only to push a frame: there is no lock to take, no debugger to tell, and no newer version to run.
    pub(crate) has_plain_entry: AtomicBool,
    /// Under a debugger `words` has only `Observe` and data, and the instructions' own words are here.
    observed: Box<[Cell]>,
    bcis: Box<[Bci]>,
    /// Made when a collection or OSR first needs them.
    maps: OnceLock<Box<Maps>>,
}

struct Maps {
    kinds: FrameKinds,
    /// One for each instruction. Every yield of a virtual thread reads some, so there is no lock.
    references: Box<[OnceLock<Box<References>>]>,
}

/// The indices of the slots that hold references.
pub(crate) struct References {
    pub locals: Box<[u16]>,
    pub stack: Box<[u16]>,
}

impl Body {
    /// `words` has one for each of `bcis`, and then their data.
    pub(crate) fn new(method: &Method, mut words: Vec<Word>, bcis: Vec<Bci>, is_debugged: bool) -> Body {
        let code = method.code().expect("the method has code");
        let observed = if is_debugged { &mut words[..bcis.len()] } else { &mut [] };
        let observed =
            observed.iter_mut().map(|word| Cell::new(std::mem::replace(word, Word::of(Op::Observe)))).collect();
        let has_plain_entry = !method.takes_lock() && !is_debugged && !method.is_superseded.load(Relaxed);
        Body {
            words: words.into_iter().map(Cell::new).collect(),
            max_locals: code.max_locals.max(method.argument_slots),
            max_stack: code.max_stack,
            is_synchronized: method.takes_lock(),
            enters_monitors: locking::has_monitors(code),
            has_plain_entry: has_plain_entry.into(),
            observed,
            bcis: bcis.into(),
            maps: OnceLock::new(),
        }
    }
    pub(crate) fn bci_of(&self, pc: *const Cell) -> Bci {
        self.bcis[self.index_of(pc)]
    }

    fn index_of(&self, pc: *const Cell) -> usize {
        (pc as usize - self.words.as_ptr() as usize) / size_of::<Cell>()
    }

    /// Where the word is kept that does the instruction's work.
    pub(crate) fn linked_cell(&self, pc: *const Cell) -> &Cell {
        self.observed.get(self.index_of(pc)).unwrap_or(&self.words[self.index_of(pc)])
    }

    pub(crate) fn pc_of(&self, bci: Bci) -> *const Cell {
        &self.words[self.bcis.binary_search(&bci).expect("an instruction starts there")]
    }

    fn maps(&self, method: &Method) -> &Maps {
        self.maps.get_or_init(|| {
            let kinds = FrameKinds::analyze(&method.info, method.pool());
            let kinds = kinds.unwrap_or_else(|cause| panic!("{method} runs though it is not valid: {cause}"));
            Box::new(Maps { kinds, references: self.bcis.iter().map(|_| OnceLock::new()).collect() })
        })
    }

    /// What a frame holds before the instruction at `bci`; `None` if none can get there.
    pub(crate) fn frame_at(&self, method: &Method, bci: Bci) -> Option<flow::Frame> {
        self.maps(method).kinds.at(bci)
    }

    pub(crate) fn references_at(&self, method: &Method, pc: *const Cell) -> &References {
        let indices = |slots: Vec<Option<Kind>>| {
            (0_usize..)
                .zip(slots)
                .filter(|(_, kind)| *kind == Some(Kind::Reference))
                .map(|(index, _)| index as u16)
                .collect()
        };
        self.maps(method).references[self.index_of(pc)].get_or_init(|| {
            let frame = self.frame_at(method, self.bci_of(pc)).expect("the frame has got there");
            Box::new(References { locals: indices(frame.locals), stack: indices(frame.stack) })
        })
    }
}

pub(crate) fn instruction_at(method: &Method, bci: Bci) -> Instruction<'_> {
    let code = method.code().expect("the method has code");
    bytecode::decode(&code.bytes, bci).expect("the code was decoded before it ran").0
}
