//! What the flags do when the memory runs out or the VM crashes.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};

use tempfile::TempDir;

use crate::{BOTH, Vm, assert_contains, heap_dumps, java, oldest, printed, succeed};

struct Outcome {
    status: ExitStatus,
    /// With `PID` for the process ID.
    output: String,
    pid: u32,
    folder: TempDir,
}

fn hoard(vm: Vm, flags: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("dumps")).unwrap();
    let mut command = java(vm, oldest(), folder.path(), &format!("-Xmx16m {flags} Hoard"));
    let process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (pid, output) = (process.id(), process.wait_with_output().unwrap());
    Outcome { status: output.status, output: printed(&output).replace(&pid.to_string(), "PID"), pid, folder }
}

#[test]
fn the_first_error_dumps_the_heap_and_runs_the_commands() {
    let flags = "-XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dumps '-XX:OnOutOfMemoryError=echo %p; ls dumps'";
    let [actual, expected] = BOTH.map(|vm| {
        let Outcome { status, output, pid, folder } = hoard(vm, flags);
        // Sizes and times differ, and HotSpot prints one command's text twice.
        let is_stable = |line: &&str| !line.contains(" secs]") && !line.contains("Executing");
        let lines: Vec<String> = output.lines().filter(is_stable).map(String::from).collect();
        (status, lines, heap_dumps::report(folder.path(), &format!("dumps/java_pid{pid}.hprof")))
    });
    assert_eq!(actual, expected);
    assert_contains(
        &actual.1.join("\n"),
        &["Dumping heap to dumps/java_pidPID.hprof ...", "\nPID\njava_pidPID.hprof\n"],
    );
}

#[test]
fn the_error_can_end_the_process() {
    let [actual, expected] = BOTH.map(|vm| hoard(vm, "-XX:+ExitOnOutOfMemoryError"));
    assert_eq!((actual.status, actual.output), (expected.status, expected.output));
    for vm in BOTH {
        let crash = hoard(vm, "-XX:+CrashOnOutOfMemoryError '-XX:OnError=ls hs_err_pid%p.log >found'");
        assert_eq!(crash.status.signal(), Some(libc::SIGABRT), "{vm:?}");
        let cause = "fatal error: OutOfMemory encountered: Java heap space";
        assert_contains(&crash.output, &["Aborting due to java.lang.OutOfMemoryError: Java heap space", cause]);
        let found = fs::read_to_string(crash.folder.path().join("found")).unwrap();
        assert_eq!(found, format!("hs_err_pid{}.log\n", crash.pid));
    }
}

#[test]
fn max_ram_sizes_the_heap() {
    let [actual, expected] = BOTH.map(|vm| {
        let arguments = "-XX:MaxRAM=1g -XX:MaxRAMPercentage=50 -XX:+PrintFlagsFinal -version";
        let flags = succeed(&mut java(vm, oldest(), &std::env::temp_dir(), arguments));
        flags.split_whitespace().skip_while(|word| *word != "MaxHeapSize").nth(2).map(String::from)
    });
    assert_eq!((actual.as_deref(), expected.as_deref()), (Some("536870912"), Some("536870912")));
}
