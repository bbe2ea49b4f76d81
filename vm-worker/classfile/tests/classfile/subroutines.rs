//! Random nests of `try` and `finally`, compiled with `jsr` and `ret` as before Java 6. HotSpot runs them both ways.

use fastrand::Rng;
use vm_classfile::bytecode::op::*;
use vm_classfile::{Bci, Code, Handler, subroutines};

use crate::verdict::{self, outcome};

const MAX_DEPTH: u8 = 3;

/// Writes a method that hashes its path into local 0 and returns that. Each depth has two more locals.
struct Generator {
    rng: Rng,
    bytes: Vec<u8>,
    handlers: Vec<Handler>,
    /// For each enclosing `finally`, the `jsr`s that await its address.
    calls: Vec<Vec<Bci>>,
}

impl Generator {
    fn method(seed: u64) -> Code {
        let mut it =
            Generator { rng: Rng::with_seed(seed), bytes: vec![ICONST_1, ISTORE_0], handlers: vec![], calls: vec![] };
        let start = it.here();
        it.try_finally(0);
        it.bytes.extend([ILOAD_0, IRETURN]);
        it.catch_here(start, it.here());
        it.bytes.extend([POP, ILOAD_0, INEG, IRETURN]);
        let max_locals = 3 + 2 * u16::from(MAX_DEPTH);
        Code { max_stack: 3, max_locals, bytes: it.bytes.into(), handlers: it.handlers.into(), ..Code::default() }
    }

    fn here(&self) -> Bci {
        self.bytes.len() as Bci
    }

    fn branch(&mut self, opcode: u8) -> Bci {
        self.bytes.extend([opcode, 0, 0]);
        self.here() - 3
    }

    fn land(&mut self, branch: Bci) {
        let offset = (self.here() - branch).to_be_bytes();
        self.bytes[usize::from(branch) + 1..][..2].copy_from_slice(&offset);
    }

    fn catch_here(&mut self, start: Bci, end: Bci) {
        self.handlers.push(Handler { start, end, handler: self.here(), catch_type: 0 });
    }

    fn block(&mut self, depth: u8) {
        for _ in 0..self.rng.u8(1..3) {
            self.bytes.extend([ILOAD_0, BIPUSH, 31, IMUL, BIPUSH, self.rng.u8(..), IADD, ISTORE_0]);
            match self.rng.u8(..if depth < MAX_DEPTH { 6 } else { 3 }) {
                0 => self.bytes.extend([ICONST_1, ILOAD_0, ICONST_3, IAND, IDIV, POP]),
                1 => self.maybe_return(),
                2 => self.switch(),
                3 => self.try_catch(depth),
                _ => self.try_finally(depth),
            }
        }
    }

    fn maybe_return(&mut self) {
        self.bytes.extend([ILOAD_0, BIPUSH, 7, IAND]);
        let skip = self.branch(IFNE);
        for enclosing in (0..self.calls.len()).rev() {
            let call = self.branch(JSR);
            self.calls[enclosing].push(call);
        }
        self.bytes.extend([ILOAD_0, IRETURN]);
        self.land(skip);
    }

    /// Its padding changes as it moves.
    fn switch(&mut self) {
        self.bytes.extend([ILOAD_0, ICONST_1, IAND, LOOKUPSWITCH]);
        let start = self.bytes.len() - 1;
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        let case = (self.bytes.len() + 16 - start) as u32;
        self.bytes.extend([case + 3, 1, 0, case].map(u32::to_be_bytes).concat());
        self.bytes.extend([IINC, 0, 5]);
    }

    fn try_catch(&mut self, depth: u8) {
        let start = self.here();
        self.block(depth + 1);
        let done = self.branch(GOTO);
        self.catch_here(start, done);
        self.bytes.push(POP);
        self.block(depth + 1);
        self.land(done);
    }

    fn try_finally(&mut self, depth: u8) {
        let (thrown, address) = (1 + 2 * depth, 2 + 2 * depth);
        let start = self.here();
        self.calls.push(Vec::new());
        self.block(depth + 1);
        let (normal, done) = (self.branch(JSR), self.branch(GOTO));
        self.catch_here(start, normal);
        self.bytes.extend([ASTORE, thrown]);
        let exceptional = self.branch(JSR);
        self.bytes.extend([ALOAD, thrown, ATHROW]);
        for call in self.calls.pop().unwrap().into_iter().chain([normal, exceptional]) {
            self.land(call);
        }
        self.bytes.extend([ASTORE, address]);
        self.block(depth + 1);
        self.bytes.extend([RET, address]);
        self.land(done);
    }
}

/// A public class of version 49 whose one method is `public static int run()`.
fn class_file(code: &Code) -> Vec<u8> {
    let words = |words: &[u16]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>();
    let utf8 = |text: &str| [&[1], &words(&[text.len() as u16])[..], text.as_bytes()].concat();
    let pool = [["Old", "java/lang/Object", "run", "()I", "Code"].map(utf8).concat(), vec![7, 0, 1, 7, 0, 2]].concat();
    let handlers: Vec<_> = code.handlers.iter().flat_map(|it| [it.start, it.end, it.handler, it.catch_type]).collect();
    let attribute = [
        words(&[code.max_stack, code.max_locals, 0, code.bytes.len() as u16]),
        code.bytes.to_vec(),
        words(&[&[code.handlers.len() as u16], &handlers[..], &[0]].concat()),
    ]
    .concat();
    let (header, class, method) = ([0xCAFE, 0xBABE, 0, 49, 8], [0x21, 6, 7, 0, 0, 1], [0x9, 3, 4, 1, 5]);
    let length = (attribute.len() as u32).to_be_bytes().to_vec();
    [words(&header), pool, words(&class), words(&method), length, attribute, words(&[0])].concat()
}

#[test]
fn inlined_code_computes_the_same() {
    let mut classes = Vec::new();
    for code in (0..500).map(Generator::method) {
        let inlined = subroutines::inline(&code).unwrap().unwrap();
        assert_eq!(subroutines::inline(&inlined), Ok(None));
        classes.extend([class_file(&code), class_file(&inlined)]);
    }
    let mut compared = 0;
    for (classes, results) in classes.chunks(2).zip(verdict::hotspots(&classes, &["run"]).chunks(2)) {
        assert_eq!((verdict::ours(&classes[0]).as_str(), outcome(&results[1])), ("Accepted", "Accepted"));
        // HotSpot merges the states of a subroutine's callers, and so rejects some code that is safe.
        if outcome(&results[0]) == "Accepted" {
            assert_eq!(results[0], results[1]);
            compared += 1;
        }
    }
    assert!(compared > 250, "{compared}");
}

#[test]
fn damaged_code_passes_only_if_its_inlined_form_is_safe() {
    let rng = &mut Rng::with_seed(3);
    let mut classes = Vec::new();
    for mut code in (0..3000).map(Generator::method) {
        let byte = rng.choice([JSR, RET, GOTO, ASTORE, ALOAD, POP, DUP, SWAP, NOP, 1, 2, 4]).unwrap();
        code.bytes[rng.usize(..code.bytes.len())] = byte;
        let inlined = subroutines::inline(&code).ok().flatten();
        classes.extend([class_file(&code), class_file(inlined.as_ref().unwrap_or(&code))]);
    }
    let mut rejected = 0;
    for (classes, theirs) in classes.chunks(2).zip(verdict::hotspots(&classes, &[]).chunks(2)) {
        let ours = verdict::ours(&classes[0]);
        if ours == "Accepted" {
            assert_eq!(theirs[1], "Accepted");
        } else {
            assert_ne!(theirs[0], "Accepted", "{ours}");
            rejected += 1;
        }
    }
    assert!((1000..2900).contains(&rejected), "{rejected}");
}
