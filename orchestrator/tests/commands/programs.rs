//! The programs that a hunt generates, on the JDKs that they are generated for.

use std::process::Command;
use std::sync::Arc;

use hunt_program::{Grain, Library, Program, Specimen, VECTOR_MODULE};

use crate::jdks::every_jdk;
use crate::sandbox::{Ran, Sandbox, fixture};

const SUPPORT: [&str; 2] = [
    concat!(env!("CARGO_MANIFEST_DIR"), "/java/support/stressctl/Batch.java"),
    concat!(env!("CARGO_MANIFEST_DIR"), "/java/support/stressctl/Intrinsics.java"),
];

fn output(command: &mut Command) -> String {
    Ran::from(command.output().unwrap()).exits(0).stdout
}

fn shrunk(mut program: Program, random: &mut fastrand::Rng) -> Program {
    for _ in 0..3 {
        let grain = random.choice(Grain::ALL).unwrap();
        let place = if grain == Grain::Declarations { 0 } else { random.usize(..12) };
        program = program.simpler(grain, place).and_then(|all| random.choice(all)).unwrap_or(program);
    }
    program
}

/// The second run has the quick compiler only, since the optimizing ones have bugs that these programs find.
#[test]
fn programs_and_all_that_they_shrink_to_compile_end_and_agree_with_themselves() {
    for jdk in every_jdk() {
        let (sandbox, release) = (Sandbox::new(), jdk.release());
        let tool = |name: &str| sandbox.program(jdk.tool(name).to_str().unwrap());
        output(tool("javac").args(["-d", "."]).args(SUPPORT));
        let intrinsics = if release > 8 { output(tool("java").arg("stressctl.Intrinsics")) } else { String::new() };
        let library = Library::new(release, &Vec::from_iter(intrinsics.lines().map(str::to_owned)));
        assert_eq!(library.called().iter().any(|line| line.contains("Integer.bitCount")), release > 8);

        let (mut random, mut classes) = (fastrand::Rng::with_seed(1), Vec::new());
        for seed in (0..12).map(|number| u64::from(release) * 1000 + number * 2) {
            let program = Program::generate(seed, &library);
            assert_eq!(program.source(), Program::generate(seed, &library).source());
            let mut smaller = shrunk(program.clone(), &mut random);
            smaller.seed += 1;
            for program in [program, smaller] {
                sandbox.write(&format!("{}.java", program.class()), program.source());
                classes.push(program.class());
            }
        }
        let modules = (release >= 17).then(|| format!("--add-modules={VECTOR_MODULE}"));
        let sources = classes.iter().map(|class| format!("{class}.java"));
        output(tool("javac").args(["-J-XX:TieredStopAtLevel=1", "-nowarn"]).args(&modules).args(sources));
        let [interpreted, compiled] = ["-Xint", "-XX:TieredStopAtLevel=1"]
            .map(|mode| output(tool("java").args(&modules).args([mode, "stressctl.Batch"]).args(&classes)));
        assert_eq!(interpreted.lines().count(), classes.len());
        assert_eq!(interpreted, compiled);
    }
}

#[test]
fn every_mutant_prints_what_its_original_does() {
    let (sandbox, jdk) = (Sandbox::new(), stressctl::vm::JdkChoice::default().jdk().unwrap());
    let tool = |name: &str| sandbox.program(jdk.tool(name).to_str().unwrap());
    let original = fixture("corpus/Ledger.java");
    let specimen = Arc::new(Specimen::parse("Ledger", &std::fs::read_to_string(&original).unwrap()).unwrap());
    let mutants: Vec<_> = (0..12).map(|seed| Program::mutate(seed, specimen.clone())).collect();
    for mutant in &mutants {
        sandbox.write(&format!("{}.java", mutant.class()), mutant.source());
    }
    let sources = mutants.iter().map(|mutant| mutant.class() + ".java");
    output(tool("javac").args(["-J-XX:TieredStopAtLevel=1", "-d", ".", SUPPORT[0], &original]).args(sources));

    // The status of its exit, and that it exited, follow the output.
    let mixed = output(tool("java").args(["bank.Ledger", "40"])).into_bytes().into_iter().chain([0, 1]);
    let checksum = mixed.fold(0_i64, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    let expected: String = mutants.iter().map(|mutant| format!("{} checksum {checksum}\n", mutant.class())).collect();
    assert_eq!(output(tool("java").arg("stressctl.Batch").args(mutants.iter().map(Program::class))), expected);
}

#[test]
fn a_seed_is_printed_as_the_program_that_a_hunt_ran() {
    let sandbox = Sandbox::new();
    crate::hunting::pretend(&sandbox, "vm", "if has -XX:TieredStopAtLevel=1; then sum=2; fi");
    sandbox.stressctl(&crate::hunting::HUNT.replace("--batch 3", "--batch 1")).exits(1);
    let results = sandbox.results("run");
    let finding = crate::hunting::findings(&results)[0];
    let class = finding["id"].as_str().unwrap().split('-').next().unwrap();
    let printed = sandbox.stressctl(&format!("hunt --print {}", &class["Hunt".len()..])).exits(0).stdout;
    let scratch = finding["attempts"][0]["scratch"].as_str().unwrap();
    assert_eq!(printed, sandbox.read(&format!("run/{scratch}/{class}.java")));
}
