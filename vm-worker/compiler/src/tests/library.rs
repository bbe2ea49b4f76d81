//! A sample of java.base compiles at every level, from its start and from its loops, to IR that Cranelift verifies.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use vm_classfile::bytecode::Instruction;
use vm_classfile::flow::FrameKinds;
use vm_classfile::{Bci, locking};

use super::classes::Classes;
use super::mock::{History, Mock};
use super::{jdk, request};
use crate::Compiler;
use crate::output::{Compiled, Reason};
use crate::vm::{Level, MethodId, OsrEntry, Request, Vm};

/// Every so many classes are compiled, unless `LIBRARY_STRIDE` says otherwise.
const STRIDE: usize = 60;

struct Arbitrary;

fn random(key: impl std::hash::Hash) -> fastrand::Rng {
    fastrand::Rng::with_seed(FxBuildHasher.hash_one(key))
}

impl History for Arbitrary {
    fn cells(&self, vm: &Mock, method: MethodId, bci: Bci, instruction: Instruction) -> Vec<u32> {
        let mut random = random((method, bci));
        let mut count = || if random.u8(..8) == 0 { 0 } else { random.u32(..20_000) };
        match instruction {
            Instruction::Goto(_) => vec![count()],
            Instruction::If { .. } => vec![count(), count()],
            Instruction::Switch(_) => instruction.targets().map(|_| count()).collect(),
            _ => {
                let classes = ["java/lang/String", "java/util/ArrayList"].map(|name| vm.boot_class(name).unwrap().0);
                let first = if matches!(instruction, Instruction::ArrayStore(_)) { 0 } else { count() };
                vec![count() % 2, 0, classes[0], first, classes[1], first * (count() % 2)]
            }
        }
    }

    fn exit_count(&self, method: MethodId, bci: u32, reason: Reason) -> u32 {
        (random((method, bci, reason)).u8(..6) == 0).into()
    }
}

fn loop_entries(vm: &Mock, method: MethodId) -> Vec<OsrEntry> {
    let (info, class) = (vm.classes.method(method), vm.classes.get(vm.classes.holder(method)));
    let kinds = FrameKinds::analyze(&info, &class.file.as_ref().unwrap().pool).unwrap();
    let instructions = info.code.as_ref().unwrap().instructions().map(Result::unwrap);
    let headers =
        instructions.flat_map(|(bci, instruction)| instruction.targets().filter(move |&target| target <= bci));
    let entry = |bci: Bci| {
        let frame = kinds.at(bci).filter(|it| it.stack.is_empty())?;
        let monitors = locking::held_at(info.code.as_ref()?, &class.file.as_ref()?.pool, bci)?;
        Some(OsrEntry { bci: bci.into(), locals: frame.locals, monitors })
    };
    headers.filter_map(entry).take(2).collect()
}

fn check_tables(compiled: &Compiled) {
    assert!(compiled.sites.is_sorted_by(|first, second| first.return_offset < second.return_offset));
    let barrier =
        Mock::new(Classes::default(), Arbitrary).runtime_address(crate::abi::RuntimeCall::WriteBarrier) as i64;
    for relocation in compiled.relocations.iter().filter(|relocation| relocation.target + 4 != barrier) {
        assert!(
            compiled.sites.iter().any(|site| site.return_offset == relocation.offset + 4),
            "a stub call has no site"
        );
    }
    assert!(compiled.sites.iter().flat_map(|site| &site.references).all(|&offset| offset < 0 && offset % 8 == 0));
    // A continuation's frames move, so no register may hold an address inside one.
    assert!(!compiled.listing.contains("leaq <offset"), "a frame slot's address is taken");
}

fn compile_sample(level: Level) {
    let (vm, mut compiler) = (Mock::new(Classes::default(), Arbitrary), Compiler::verifying());
    let stride = std::env::var("LIBRARY_STRIDE").map_or(STRIDE, |stride| stride.parse().unwrap());
    let classes = jdk::JAVA_BASE.keys().skip(level as usize).step_by(stride).filter_map(|name| vm.classes.load(name));
    let mut compilations = 0;
    for method in classes.flat_map(|class| vm.classes.methods(class)).filter(|&it| vm.classes.method(it).code.is_some())
    {
        let (holder, info) = (vm.class(vm.classes.holder(method)).name, vm.classes.method(method));
        for osr in loop_entries(&vm, method).into_iter().map(Some).chain([None]) {
            // Shown only if the test fails.
            println!("{holder}.{}{} at {:?}", info.name, info.descriptor, osr.as_ref().map(|entry| entry.bci));
            let request = Request { osr, records_locals: compilations % 5 == 0, list: true, ..request(method, level) };
            check_tables(&compiler.compile(&vm, &request).unwrap_or_else(|error| panic!("{error}")));
            compilations += 1;
        }
    }
    assert!(compilations > 300);
}

#[test]
fn plain_code_compiles() {
    compile_sample(Level::Plain);
}

#[test]
fn profiled_code_compiles() {
    compile_sample(Level::Profiled);
}

#[test]
fn optimized_code_compiles() {
    compile_sample(Level::Optimized);
}
