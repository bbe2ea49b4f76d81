//! The VM from the outside: JNI through a C library, thread dumps, crash files and the guard of WhiteBox.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

use vm_options::Jdk;

const VM: &str = env!("CARGO_BIN_EXE_vm-worker");
const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/natives");
const EXPORT: &str = "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED";
const FOREIGN: &str = "--add-modules=jdk.incubator.foreign";

static JDK_HOME: LazyLock<PathBuf> = LazyLock::new(|| Jdk::find().unwrap().home);
static HOTSPOT: LazyLock<PathBuf> = LazyLock::new(|| JDK_HOME.join("bin/java"));

/// Holds the classes and the library.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("natives");
    let sources = ["Downcall.java", "Probe.java", "Stuck.java", "WildStore.java", "sun/hotspot/WhiteBox.java"];
    let mut javac = Command::new(JDK_HOME.join("bin/javac"));
    javac.args([EXPORT, "-d"]).arg(&folder).args(sources);
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-pthread", "-Wall", "-Werror", "probe.c", "-o"]).arg(folder.join("libprobe.so"));
    cc.args(["include", "include/linux"].map(|headers| format!("-I{}", JDK_HOME.join(headers).display())));
    for mut command in [javac, cc] {
        assert!(command.current_dir(SOURCES).status().unwrap().success(), "{command:?}");
    }
    folder
});

/// A VM that aborts leaves no core file.
fn java(launcher: impl AsRef<Path>, arguments: &str) -> Command {
    let mut command = Command::new("prlimit");
    command.arg("--core=0").arg(launcher.as_ref()).args(arguments.split_whitespace());
    command.env("CLASSPATH", &*BUILT).env("LD_LIBRARY_PATH", &*BUILT);
    command
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}

#[test]
fn every_jni_function_does_what_it_does_on_hotspot() {
    let expected = java(&*HOTSPOT, "Probe").output().unwrap();
    assert!(expected.status.success(), "{expected:?}");
    let (stdout, stderr) = (text(expected.stdout), text(expected.stderr));
    for flags in [
        "",
        "-Xint -XX:+GCALot -XX:GCALotInterval=200 -XX:Collector=SemiSpace",
        "-Xcomp -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,Probe*::* -XX:-UseCompressedOops",
    ] {
        let actual = java(VM, &format!("{flags} Probe")).output().unwrap();
        let printed = text(actual.stdout);
        printed.lines().zip(stdout.lines()).for_each(|(line, wanted)| assert_eq!(line, wanted, "{flags}"));
        assert_eq!((text(actual.stderr), printed, actual.status), (stderr.clone(), stdout.clone(), expected.status));
    }
}

/// The states, frames and locks of the threads of `Stuck`, and the verdict, without addresses and hidden frames.
fn dump_of(launcher: &Path) -> Vec<String> {
    let mut child = java(launcher, "Stuck").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "stuck");
    // SAFETY: the child has not been reaped, so the id is still its own.
    unsafe { libc::kill(child.id() as i32, libc::SIGQUIT) };
    let dump: Vec<String> = lines.by_ref().take_while(|line| line != "Found 1 deadlock.").collect();
    drop(child.stdin.take());
    lines.for_each(drop);
    assert!(child.wait().unwrap().success() && dump.iter().any(|line| line.starts_with("Full thread dump ")));
    let dump = dump.join("\n");
    let blocks = dump.split("\n\n").filter(|block| block.starts_with("\"stuck ") || block.starts_with("Java stack"));
    let is_kept = |line: &&str| line.starts_with(['\t', ' ']) && !line.contains("$$Lambda") && !line.starts_with("  w");
    let without_address =
        |line: &str| line.split(' ').filter(|word| !word.starts_with("<0x")).collect::<Vec<_>>().join(" ");
    blocks.flat_map(str::lines).filter(is_kept).map(without_address).collect()
}

#[test]
fn sigquit_prints_stacks_locks_and_deadlocks() {
    let dump = dump_of(Path::new(VM));
    assert!(dump.contains(&"\t- locked (a java.lang.Class for Stuck)".to_owned()), "{dump:#?}");
    assert_eq!(dump.join("\n"), dump_of(&HOTSPOT).join("\n"));
}

/// The output, and the files that were left, each with its name.
fn crash(arguments: &str) -> (String, Vec<(String, String)>) {
    let scratch = tempfile::tempdir().unwrap();
    let child = java(VM, arguments).current_dir(&scratch).stdout(Stdio::piped()).spawn().unwrap();
    let pid = child.id().to_string();
    let Output { status, stdout, .. } = child.wait_with_output().unwrap();
    assert_eq!(status.signal(), Some(libc::SIGABRT), "{}", text(stdout));
    let read = |file: fs::DirEntry| {
        (file.file_name().to_str().unwrap().replace(&pid, "PID"), fs::read_to_string(file.path()).unwrap())
    };
    (text(stdout), fs::read_dir(&scratch).unwrap().map(Result::unwrap).map(read).collect())
}

fn check_crash_file(arguments: &str, name: &str, in_heading: &[&str], in_details: &[&str]) {
    let (stdout, files) = crash(arguments);
    let [(actual_name, report)] = &files[..] else { panic!("{files:?}") };
    assert_eq!(actual_name, name);
    for part in in_heading.iter().chain(&["# A fatal error has been detected by the Java Runtime Environment:"]) {
        assert!(stdout.contains(part) && report.contains(part), "{part} is not in {stdout}");
    }
    for part in in_details.iter().chain(&["JavaThread \"main\"", ".main([Ljava/lang/String;)V+", "END."]) {
        assert!(report.contains(part), "{part} is not in {report}");
    }
}

#[test]
fn a_fault_names_the_signal_the_frame_the_java_stack_and_the_flags() {
    check_crash_file(
        "-Xss2m Probe fault",
        "hs_err_pidPID.log",
        &["SIGSEGV (0xb) at pc=", "# Problematic frame:\n# C  [libprobe.so+0x", "Java_Probe_fault"],
        &["si_addr: 0x0000000000000018", "j  Probe.fault(J)V+0", "ThreadStackSize = 2048"],
    );
}

#[test]
fn a_native_stack_overflow_is_reported_where_error_file_says() {
    check_crash_file("-XX:ErrorFile=crash-%p.txt Probe overflow", "crash-PID.txt", &["Java_Probe_overflow"], &[]);
}

#[test]
fn a_fault_in_compiled_code_names_the_method_and_its_level() {
    let heading = ["# Problematic frame:\n# J ", " level 4 WildStore.store(J)V"];
    check_crash_file(&format!("-Xbatch {EXPORT} WildStore"), "hs_err_pidPID.log", &heading, &[]);
}

#[test]
fn a_panic_is_reported_as_an_internal_error() {
    let heading = ["Internal Error (", "fatal error: a java.lang.Class is not an array", "# V  [libjvm.so+0x"];
    check_crash_file("Probe misuse", "hs_err_pidPID.log", &heading, &["Java_Probe_misuse"]);
}

#[test]
fn fatal_error_prints_the_stack_and_aborts() {
    let (stdout, files) = crash("Probe giveUp");
    assert!(
        stdout.starts_with("FATAL ERROR in native method: giving up\n\tat Probe.giveUp(Native Method)\n"),
        "{stdout}"
    );
    assert_eq!(files, []);
}

#[test]
fn whitebox_needs_its_flag_and_the_boot_class_path() {
    let run = |flags: &str| {
        text(java(VM, &format!("{flags} sun.hotspot.WhiteBox")).current_dir(&*BUILT).output().unwrap().stdout)
    };
    let (flag, boot) = ("-XX:+UnlockDiagnosticVMOptions -XX:+WhiteBoxAPI", "-Xbootclasspath/a:.");
    assert_eq!(run(flag), "refused\n");
    assert_eq!(run(boot), "refused\n");
    assert_eq!(run(&format!("{flag} {boot}")), "2 null\nvm-worker does not implement WhiteBox.NMTMalloc\n");
}

#[test]
fn the_foreign_linker_is_refused_by_name() {
    let output = java(VM, &format!("{FOREIGN} --enable-native-access=ALL-UNNAMED Downcall")).output().unwrap();
    assert_eq!(text(output.stdout), "vm-worker does not implement the foreign linker; use JNI\n");
}
