//! Finding a VM, attaching to it, and the diagnostic commands.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use crate::{BOTH, Target, Vm, assert_contains, java, jdks, oldest, printed, succeed};

pub fn socket_of(pid: u32) -> PathBuf {
    format!("/tmp/.java_pid{pid}").into()
}

pub fn counters_of(pid: u32) -> PathBuf {
    let user = nix::unistd::User::from_uid(nix::unistd::geteuid()).unwrap().unwrap();
    format!("/tmp/hsperfdata_{}/{pid}", user.name).into()
}

/// The line that `jps` has for it, without the process ID.
pub fn listing(pid: u32, jps_output: &str) -> Option<String> {
    jps_output.lines().find_map(|line| line.strip_prefix(&format!("{pid} "))).map(String::from)
}

fn exchange(target: &Target, request: &[u8]) -> String {
    let mut socket = UnixStream::connect(socket_of(target.pid())).unwrap();
    socket.write_all(request).unwrap();
    socket.shutdown(std::net::Shutdown::Write).unwrap();
    let mut reply = String::new();
    socket.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn each_jdks_tools_work() {
    for jdk in &*jdks::ALL {
        let target = Target::start(Vm::Worker, jdk, "-Xmx64m -Dcolour=red");
        assert_eq!(listing(target.pid(), &target.run("jps -m -v")).unwrap(), "Target one two -Xmx64m -Dcolour=red");
        let lock = "(a java.util.concurrent.locks.ReentrantLock$NonfairSync)";
        assert_contains(
            &target.run("jstack -l PID"),
            &["\tat Target.main(Target.java:", "ownable synchronizers:", lock],
        );
        assert_contains(
            &target.run("jinfo PID"),
            &["colour=red", "-XX:MaxHeapSize=67108864", "java_command: Target one"],
        );
        let histogram = target.run("jmap -histo:live PID");
        assert!(histogram.lines().any(|line| line.contains(" 1234 ") && line.ends_with(" Target$Leaf")), "{histogram}");

        let recording = ["JFR.start name=one", "JFR.check", "JFR.dump name=one filename=one.jfr", "JFR.stop name=one"];
        assert_contains(
            &target.script(&recording),
            &["Started recording 1", "name=one", "Dumped", "Stopped recording"],
        );
        assert!(fs::read(target.folder.path().join("one.jfr")).unwrap().starts_with(b"FLR\0"));
        let others = ["help", "help JFR.start", "JFR.configure", "JFR.stop name=none", "GC.finalizer_info"];
        let expected = ["\nGC.heap_dump\n", "dumponexit", "Stack depth: 64", "Could not stop", "No instances"];
        assert_contains(&target.script(&others), &expected);
    }
}

#[test]
fn commands_answer_as_on_hotspot() {
    let commands = [
        "VM.command_line",
        "VM.set_flag HeapDumpPath 'a b'",
        "VM.set_flag MaxHeapSize 1",
        "VM.set_flag Unheard 1",
        "VM.set_flag HeapDumpOnOutOfMemoryError 7",
        "VM.class_hierarchy -s -i java.util.concurrent.locks.ReentrantLock",
        "GC.run",
        "GC.run_finalization",
        "GC.heap_dump -gz=10 never.hprof",
        "help Unheard",
    ];
    let [actual, expected] = BOTH.map(|vm| {
        let target = Target::start(vm, oldest(), "-Xmx64m");
        let mut text = target.script(&commands);
        for line in [
            "jinfo -flag +HeapDumpOnOutOfMemoryError PID",
            "jinfo -flag HeapDumpOnOutOfMemoryError PID",
            "jinfo -flag HeapDumpPath PID",
            "jinfo -flag MaxHeapSize=1 PID",
            "jcmd PID Unheard",
            "jcmd PID GC.heap_dump",
            "jcmd PID VM.flags -x",
        ] {
            let output = target.command(line).output().unwrap();
            text += &format!("{}: {}", output.status, printed(&output).replace(&target.pid().to_string(), "PID"));
        }
        text
    });
    assert_eq!(actual, expected);
}

#[test]
fn the_compilers_commands_show_code_and_take_directives() {
    let target = Target::start(Vm::Worker, oldest(), "-Xcomp -XX:CompileCommand=compileonly,Target::fill");
    fs::write(target.folder.path().join("directives"), "\u{feff}[{match: \"A.b\",\r\n Exclude: true}]\r\n").unwrap();
    let commands = ["Compiler.codelist", "Compiler.codecache", "Compiler.queue", "Compiler.directives_add directives"];
    let expected = [" Target.fill()V [0x", "nmethods=", "C2 compile queue:\nEmpty\n", "1 compiler directives added"];
    assert_contains(&target.script(&commands), &expected);
    let classes = target.script(&["VM.classloaders", "VM.classloader_stats", "GC.heap_info", "VM.uptime"]);
    assert_contains(
        &classes,
        &["      +-- \"app\", jdk.internal.loader", "<boot class loader>", " heap   total ", " s\n"],
    );
}

#[test]
fn the_beans_do_what_they_do_on_hotspot() {
    for jdk in &*jdks::ALL {
        let [actual, expected] =
            BOTH.map(|vm| succeed(&mut java(vm, jdk, tempfile::tempdir().unwrap().path(), "Beans")));
        assert_eq!(actual, expected, "on {}", jdk.version);
    }
}

#[test]
fn the_files_are_private_and_go_with_the_process() {
    let mut target = Target::start(Vm::Worker, oldest(), "");
    assert!(!socket_of(target.pid()).exists());
    target.run("jcmd PID VM.version");
    // A cleaner of `/tmp` may take the socket.
    fs::remove_file(socket_of(target.pid())).unwrap();
    assert_contains(&target.run("jcmd PID VM.version"), &["vm-worker"]);
    let files = [socket_of(target.pid()), counters_of(target.pid())];
    assert_eq!(files.each_ref().map(|file| file.metadata().unwrap().mode() & 0o777), [0o600; 2]);
    target.end();
    assert_eq!(files.map(|file| file.exists()), [false; 2]);
}

#[test]
fn the_next_vm_removes_the_counters_of_a_killed_one() {
    let mut killed = Target::start(Vm::Worker, oldest(), "");
    assert!(counters_of(killed.pid()).exists());
    killed.process.kill().unwrap();
    killed.end();
    let _next = Target::start(Vm::Worker, oldest(), "");
    assert!(!counters_of(killed.pid()).exists());
}

#[test]
fn flags_hide_the_vm_or_refuse_tools() {
    for flag in ["-XX:-UsePerfData", "-XX:+PerfDisableSharedMem"] {
        let hidden = Target::start(Vm::Worker, oldest(), flag);
        assert!(!counters_of(hidden.pid()).exists(), "{flag}");
    }
    let closed = Target::start(Vm::Worker, oldest(), "-XX:+DisableAttachMechanism -XX:+StartAttachListener");
    assert_contains(&printed(&closed.command("jstack PID").output().unwrap()), &["does not support the attach"]);
    assert!(!socket_of(closed.pid()).exists());
}

#[test]
fn a_wrong_request_is_refused_and_the_listener_goes_on() {
    let target = Target::start(Vm::Worker, oldest(), "-Xrs");
    assert!(exchange(&target, b"7\0").starts_with("101\n"));
    assert_contains(&exchange(&target, b"1\0jcmd\0"), &["-1\n", "incomplete"]);
    assert_eq!(exchange(&target, b"1\0unheard\0\0\0\0"), "-1\nOperation unheard not recognized!\n");
    assert_eq!(exchange(&target, b"1\0printflag\0ReduceSignalUsage\0\0\0"), "0\n-XX:+ReduceSignalUsage\n");
}

#[test]
fn jps_runs_on_vm_worker_too() {
    let target = Target::start(Vm::Worker, oldest(), "");
    let jps = succeed(&mut java(Vm::Worker, oldest(), target.folder.path(), "-m jdk.jcmd/sun.tools.jps.Jps -m"));
    assert_eq!(listing(target.pid(), &jps).unwrap(), "Target one two");
}
