//! Each class in `tests/java` shows one optimization, and its file in `tests/graphs` has the graphs of its public methods.
//! `UPDATE_EXPECT=1` rewrites those files.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use vm_classfile::Bci;
use vm_classfile::bytecode::{Instruction, decode};

use super::classes::Classes;
use super::mock::{History, Mock};
use super::{jdk, request};
use crate::graph::Cfg;
use crate::output::Reason;
use crate::switches::Switches;
use crate::vm::{Level, MethodId, Request, Vm};
use crate::{Compiler, passes, translate};

/// Every loop makes a hundred iterations, or a hundred thousand in a method whose name says that it is long. Every other
/// branch goes both ways alike, unless a way begins by calling `Samples.never`.
/// Receivers are squares, unless the method's name says that they are mixed with circles, many or unprofiled.
struct Steady;

impl History for Steady {
    fn cells(&self, vm: &Mock, method: MethodId, bci: Bci, instruction: Instruction) -> Vec<u32> {
        let info = vm.classes.method(method);
        let code = info.code.as_ref().unwrap();
        let is_never = |bci: Bci| {
            vm.linked_call(method, bci.into()).is_some_and(|call| vm.method(call.method).info.name == "never")
        };
        let receivers = |rows: &[(&str, u32)]| {
            let rows = rows.iter().flat_map(|&(name, count)| [vm.classes.load(name).unwrap().0, count]);
            [0, 0].into_iter().chain(rows).collect()
        };
        let iterations = if info.name.contains("Long") { 100_000_000 } else { 100_000 };
        match instruction {
            Instruction::Goto(_) => vec![iterations],
            Instruction::If { target, .. } => {
                let leaves_loop = matches!(decode(&code.bytes, target.saturating_sub(3)), Ok((Instruction::Goto(header), _)) if header < bci);
                let counts = if leaves_loop { [1_000, iterations] } else { [600, 400] };
                [target, bci + 3]
                    .into_iter()
                    .zip(counts)
                    .map(|(way, count)| if is_never(way) { 0 } else { count })
                    .collect()
            }
            Instruction::Invoke(..) if info.name.contains("Mixed") => {
                receivers(&[("Samples$Square", 600), ("Samples$Circle", 400)])
            }
            Instruction::Invoke(..) if info.name.contains("Many") => {
                receivers(&["Samples$Square", "Samples$Circle", "Samples$Dot", "Samples$Line"].map(|name| (name, 250)))
            }
            Instruction::Invoke(..) if info.name.contains("Unprofiled") => Vec::new(),
            Instruction::Invoke(..) => receivers(&[("Samples$Square", 1_000)]),
            _ => Vec::new(),
        }
    }

    fn exit_count(&self, _: MethodId, _: u32, _: Reason) -> u32 {
        0
    }
}

pub fn sample_vm() -> Mock {
    let mut classes = Classes::default();
    classes.own = SAMPLES.clone();
    Mock::new(classes, Steady)
}

/// Those of `Guards` also show what protects each node.
pub fn graphs_of(name: &str, switches: &Switches) -> String {
    let vm = sample_vm();
    let mut text = String::new();
    for method in
        vm.classes.methods(vm.classes.load(name).unwrap()).filter(|&it| vm.classes.method(it).flags.is_public())
    {
        let request = Request { switches: switches.clone(), ..request(method, Level::Optimized) };
        let mut graph = translate::translate(&vm, &request).unwrap().graph;
        passes::optimize(&vm, &mut graph, switches, true).unwrap_or_else(|error| panic!("{error}"));
        if name == "Guards" {
            let cfg = Cfg::new(&graph);
            passes::guards::run(&vm, &mut graph, &cfg);
        }
        text += &format!("== {}\n{}\n", vm.classes.method(method).name, graph.to_text(&vm));
    }
    text
}

fn check(name: &str) {
    let text = graphs_of(name, &Switches::default());
    expect_test::expect_file![format!("{}/tests/graphs/{name}.txt", env!("CARGO_MANIFEST_DIR"))].assert_eq(&text);
}

#[test]
fn cranelift_keeps_what_each_blackhole_consumes() {
    let vm = sample_vm();
    let mut methods = vm.classes.methods(vm.classes.load("Blackholes").unwrap());
    let method = methods.find(|&it| vm.classes.method(it).name == "twice").unwrap();
    let compiled = Compiler::verifying().compile(&vm, &Request { list: true, ..request(method, Level::Optimized) });
    let listing = compiled.unwrap().listing;
    assert!(listing.contains("imul"), "{listing}");
}

macro_rules! samples {
    ($($test:ident $class:literal,)*) => {
        static SAMPLES: LazyLock<BTreeMap<String, Vec<u8>>> =
            LazyLock::new(|| jdk::class_files(jdk::compile(&["Samples.java", $(concat!($class, ".java")),*]).path()));
        $(#[test] fn $test() { check($class) })*
    };
}

samples! {
    folding "Folding",
    inlining "Inlining",
    branches "Branches",
    bounds "Bounds",
    cleaning "Cleaning",
    loads "Loads",
    escape "Escape",
    merges "Merges",
    sinking "Sinking",
    hoisting "Hoisting",
    predication "Predication",
    guards "Guards",
    strips "Strips",
    monitors "Monitors",
    ordering "Ordering",
    blackholes "Blackholes",
    intrinsics "Intrinsics",
    full_unrolling "FullUnrolling",
    unrolling "Unrolling",
    vectors "Vectors",
    stores "Stores",
    skipping "Skipping",
    versions "Versions",
}
