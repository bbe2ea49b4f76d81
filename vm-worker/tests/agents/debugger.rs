//! The JDK's debuggers, on loopback, against programs that a test has started.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use vm_options::Jdk;

use super::{COMPILED, VM, hotspot, java, jdks, succeed, tool};

/// A process that ends with the test, whatever becomes of that.
struct Process(Child, BufReader<ChildStdout>);

impl Process {
    fn start(command: &mut std::process::Command) -> Process {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        Process(child, output)
    }

    fn finish(mut self) -> String {
        let mut rest = String::new();
        self.1.read_to_string(&mut rest).unwrap();
        assert!(self.0.wait().unwrap().success(), "{rest}");
        rest
    }

    /// What jdb prints up to the prompt of a stopped thread, such as `main[1] `.
    fn answer(&mut self) -> String {
        let mut answer = Vec::new();
        while !matches!(answer[..], [.., b'n', b'[', b'1'..=b'9', b']', b' ']) {
            let mut byte = [0];
            self.1
                .read_exact(&mut byte)
                .unwrap_or_else(|_| panic!("jdb has ended: {}", String::from_utf8_lossy(&answer)));
            answer.extend(byte);
        }
        String::from_utf8(answer).unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// The program, which waits for a debugger, and its port.
fn debuggee(launcher: impl AsRef<Path>, jdk: &Jdk, arguments: &str) -> (Process, String) {
    let agent = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:0";
    let mut process = Process::start(&mut java(launcher, jdk, &format!("{agent} {COMPILED} {arguments}")));
    let mut greeting = String::new();
    process.1.read_line(&mut greeting).unwrap();
    (process, greeting.split_whitespace().last().unwrap().to_owned())
}

#[test]
fn jdb_stops_in_compiled_code_changes_a_local_and_steps_through_invokedynamic() {
    let jdk = &jdks::ALL[0];
    let (program, port) = debuggee(VM, jdk, "-XX:+PrintCompilation Debuggee");
    let mut jdb = Process::start(tool(jdk, "jdb").arg("-attach").arg(format!("127.0.0.1:{port}")));
    jdb.answer();
    for (command, expected) in [
        ("stop in Debuggee.ready", "Deferring breakpoint"),
        ("cont", "Debuggee.ready()"),
        ("stop in Debuggee.inner", "Set breakpoint"),
        ("cont", "Debuggee.inner(), line=8"),
        ("clear Debuggee.inner", "Removed"),
        ("print value", "value = 20"),
        ("set value = 30", "= 30"),
        ("up", ""),
        ("locals", "unused = 25"),
        ("set offset = 7000", "= 7000"),
        ("stop in Debuggee.dynamic", "Set breakpoint"),
        ("cont", "Debuggee.dynamic(), line=25"),
        ("step", "Debuggee.dynamic(), line=28"),
        ("step", "Debuggee.lambda$dynamic$0(), line=26"),
        ("print operand + base", "= 42"),
    ] {
        writeln!(jdb.0.stdin.as_ref().unwrap(), "{command}").unwrap();
        let answer = jdb.answer();
        assert!(answer.contains(expected), "{command}: {answer}");
    }
    writeln!(jdb.0.stdin.as_ref().unwrap(), "cont").unwrap();
    let printed = program.finish();
    let is_optimized = |line: &str| line.contains("Debuggee::outer") && line.split_whitespace().any(|word| word == "4");
    assert!(printed.lines().any(is_optimized) && printed.contains("result 7061\n"), "{printed}");
}

/// What the debugger has seen, and then what the program has printed.
fn session(launcher: &Path, jdk: &Jdk) -> String {
    let (program, port) = debuggee(launcher, jdk, "Debuggee spin");
    succeed(&mut java(hotspot(jdk), jdk, &format!("-XX:TieredStopAtLevel=1 Debugger {port}"))) + &program.finish()
}

#[test]
fn a_debugger_sees_and_does_what_it_does_on_hotspot() {
    for jdk in &*jdks::ALL {
        assert_eq!(session(Path::new(VM), jdk), session(&hotspot(jdk), jdk), "on {}", jdk.version);
    }
}
