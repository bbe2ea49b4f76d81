//! The JDK's tools and the diagnostic flags, on vm-worker and on HotSpot. Tools attach only to VMs that a test started.

mod attach;
mod failures;
mod forked;
mod heap_dumps;
#[path = "../jdks/mod.rs"]
mod jdks;
mod jni_checks;
mod logging;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::sync::LazyLock;

use tempfile::TempDir;
use vm_options::Jdk;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools");

/// Compiled for the oldest library, so that they run on all.
static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tools");
    let files = fs::read_dir(SOURCES).unwrap().map(|entry| entry.unwrap().path());
    let sources = files.filter(|path| path.extension().is_some_and(|extension| extension == "java"));
    succeed(tool(oldest(), "javac").arg("-d").arg(&folder).args(sources));
    folder
});

#[derive(Clone, Copy, Debug)]
enum Vm {
    Worker,
    HotSpot,
}

const BOTH: [Vm; 2] = [Vm::Worker, Vm::HotSpot];

fn oldest() -> &'static Jdk {
    &jdks::ALL[0]
}

/// It runs on HotSpot.
fn tool(jdk: &Jdk, name: &str) -> Command {
    let mut command = Command::new(jdk.home.join("bin").join(name));
    command.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"]);
    command
}

/// A VM that aborts leaves no core file.
fn java(vm: Vm, jdk: &Jdk, folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new("prlimit");
    command.arg("--core=0");
    match vm {
        Vm::Worker => command.arg(env!("CARGO_BIN_EXE_vm-worker")),
        Vm::HotSpot => command.arg(jdk.home.join("bin/java")),
    };
    command.env("JAVA_HOME", &jdk.home).env("CLASSPATH", &*CLASSES).current_dir(folder);
    command.args(shlex::split(arguments).unwrap());
    command
}

fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr[..]].concat()).into_owned()
}

/// Returns what it printed.
fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", printed(&output));
    printed(&output)
}

#[track_caller]
fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// A VM that runs `Target` in a folder of its own, until it is dropped.
struct Target {
    jdk: &'static Jdk,
    folder: TempDir,
    process: Child,
    _stdout: BufReader<ChildStdout>,
}

impl Target {
    fn start(vm: Vm, jdk: &'static Jdk, flags: &str) -> Target {
        let folder = tempfile::tempdir().unwrap();
        let mut command = java(vm, jdk, folder.path(), &format!("{flags} Target one two"));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(process.stdout.take().unwrap());
        assert!((&mut stdout).lines().any(|line| line.unwrap() == "ready"));
        Target { jdk, folder, process, _stdout: stdout }
    }

    fn pid(&self) -> u32 {
        self.process.id()
    }

    /// A tool's command line, in which `PID` stands for the VM.
    fn command(&self, line: &str) -> Command {
        let words = shlex::split(&line.replace("PID", &self.pid().to_string())).unwrap();
        let mut command = tool(self.jdk, &words[0]);
        command.args(&words[1..]).current_dir(&self.folder);
        command
    }

    fn run(&self, line: &str) -> String {
        succeed(&mut self.command(line))
    }

    /// Runs all the commands with one start of `jcmd`.
    fn script(&self, commands: &[&str]) -> String {
        fs::write(self.folder.path().join("script"), commands.join("\n")).unwrap();
        let output = self.run("jcmd PID -f script");
        output.split_once(":\n").unwrap().1.to_owned()
    }

    fn end(&mut self) {
        drop(self.process.stdin.take());
        self.process.wait().unwrap();
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        self.end();
    }
}
