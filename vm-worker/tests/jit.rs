//! What compiled frames owe the rest of the VM: safepoints, leaving when asked, their locks and locals, and blackholes.
//!
//! `-Xbatch` makes sure that the code is compiled by the time that a program tests it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use vm_options::Jdk;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/jit");
const QUIETLY: &str = "-Xbatch -XX:+VerifyCompiler -XX:CompileCommand=quiet";

static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
    let classes = Path::new(env!("CARGO_TARGET_TMPDIR")).join("jit");
    let mut javac = Command::new(Jdk::find().unwrap().home.join("bin/javac"));
    javac.arg("-d").arg(&classes).args(fs::read_dir(SOURCES).unwrap().map(|entry| entry.unwrap().path()));
    assert!(javac.status().unwrap().success(), "the programs do not compile");
    classes
});

/// The stdout and stderr of a run that succeeds.
fn run(arguments: &str) -> (String, String) {
    let scratch = tempfile::tempdir().unwrap();
    let mut command = Command::new("timeout");
    command.args(["--signal=QUIT", "--kill-after=2s", "180s", env!("CARGO_BIN_EXE_vm-worker")]);
    command.args(QUIETLY.split(' ')).arg("-cp").arg(&*CLASSES).args(arguments.split_whitespace());
    let output = command.current_dir(&scratch).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{arguments}: {}\n{stdout}{stderr}", output.status);
    (stdout, stderr)
}

#[test]
fn a_counted_loop_reaches_safepoints_before_its_end() {
    assert_eq!(run("EndlessLoops").0, "arithmetic running\nfunctions running\ncopies running\n");
}

#[test]
fn a_load_leaves_its_loop_in_a_method_that_a_handle_selects() {
    let (listing, _) = run("-XX:CompileCommand=print,*DMH*::invokeStatic AssumedClass");
    let optimized = listing.split("b0(").find(|graph| graph.contains(" = Mul ")).expect("level 4 inlines the target");
    let (before_loop, rest) = optimized.split_once("Jump").unwrap();
    assert!(before_loop.contains("Load Field") && !rest.contains("Load Field"), "{optimized}");
}

#[test]
fn only_a_check_that_keeps_failing_throws_without_a_stack_trace() {
    let classes = ["ArrayIndexOutOfBounds", "Arithmetic", "ClassCast", "ArrayStore", "NullPointer"];
    for (flag, outcome) in [("", "at first false"), ("-XX:-OmitStackTraceInFastThrow", "always true")] {
        let expected = classes.map(|class| format!("{class}Exception {outcome}\n")).concat();
        assert_eq!(run(&format!("{flag} FastThrow")).0, expected);
    }
}

#[test]
fn a_thread_dump_shows_the_lock_of_a_removed_object() {
    let (frame, _) = run("-XX:CompileCommand=dontinline,*::dumpIf EliminatedLock");
    assert_eq!(frame, "\t- eliminated <owner is scalar replaced> (a EliminatedLock)\n");
}

#[test]
fn closing_a_shared_scope_reaches_every_frame_of_one_compilation() {
    assert_eq!(run("--add-modules=jdk.incubator.foreign SharedScope").0, "4 refused\n");
}

#[test]
fn an_exit_without_room_for_its_objects_releases_its_locks() {
    let flags = "-Xmx16m -XX:Collector=SemiSpace -XX:CompileCommand=dontinline,*::fillHeap";
    assert_eq!(run(&format!("{flags} StarvedExit")).0, "starved\n");
}

#[test]
fn a_compiled_live_frame_has_its_locals_and_monitors() {
    let expected =
        "callee 3 0 1099511627776 fresh, holds\ncaller 1073741824 null fresh constant, holds fresh constant\n";
    for flags in ["-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation -XX:CompileThreshold=2000"] {
        assert_eq!(
            run(&format!("{flags} --add-opens=java.base/java.lang=ALL-UNNAMED LiveLocals")).0,
            expected,
            "{flags}"
        );
    }
}

#[test]
fn a_blackhole_keeps_the_allocation_that_escape_analysis_removes() {
    let blackhole = "-XX:+UnlockExperimentalVMOptions -XX:CompileCommand=blackhole,Consumer::consume";
    for (flags, expected) in [
        ("", "0 bytes\n"),
        ("-XX:-DoEscapeAnalysis", "24 bytes\n"),
        (blackhole, "24 bytes\n"),
        (&format!("{blackhole} -XX:TieredStopAtLevel=1"), "24 bytes\n"),
    ] {
        assert_eq!(run(&format!("{flags} Consumer")), (expected.into(), String::new()), "{flags}");
    }
}

#[test]
fn a_blackhole_that_cannot_apply_draws_a_warning() {
    let (bytes, warning) = run("-XX:CompileCommand=blackhole,Consumer::consume Consumer");
    assert!(
        bytes == "0 bytes\n" && warning.contains("must be enabled via -XX:+UnlockExperimentalVMOptions"),
        "{warning}"
    );
    let (_, warning) = run("-XX:+UnlockExperimentalVMOptions -XX:CompileCommand=blackhole,Consumer::notVoid Consumer");
    assert!(warning.ends_with("only works for methods with void type: Consumer.notVoid()I\n"), "{warning}");
}

#[test]
fn compile_commands_are_echoed_with_the_rest_of_the_vms_output() {
    let arguments = ["-XX:+DisplayVMOutputToStderr", "-XX:CompileCommand=exclude,Absent::*", "-version"];
    let output = Command::new(env!("CARGO_BIN_EXE_vm-worker")).args(arguments).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(stdout.is_empty() && stderr.contains("CompileCommand: exclude"), "{stdout}{stderr}");
}

#[test]
fn flags_and_commands_turn_an_intrinsic_off() {
    let logging = "-XX:+UnlockDiagnosticVMOptions -XX:+PrintInlining -XX:CompileCommand=compileonly,Consumer*::*";
    for (flags, is_on) in [
        ("", true),
        ("-XX:ControlIntrinsic=-_Object_init,+_Object_init -XX:DisableIntrinsic=_clone", true),
        ("-XX:DisableIntrinsic=_clone,_Object_init -XX:ControlIntrinsic=+_Object_init", false),
        ("-XX:ControlIntrinsic=-_Object_init", false),
        ("-XX:CompileCommand=DisableIntrinsic,Consumer*::*,_Object_init", false),
        ("-XX:-InlineNatives", false),
    ] {
        let (log, _) = run(&format!("{logging} {flags} Consumer"));
        let decisions: Vec<&str> = log.lines().filter(|line| line.contains("java.lang.Object::<init>")).collect();
        assert!(
            !decisions.is_empty() && decisions.iter().all(|it| it.ends_with("intrinsic") == is_on),
            "{flags}\n{log}"
        );
    }
}
