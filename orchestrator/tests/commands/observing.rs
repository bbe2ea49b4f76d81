//! Looking into a test: live output, kept files, wrappers, and what happens at a timeout.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use nix::sys::termios::tcgetattr;
use walkdir::WalkDir;

use crate::sandbox::{Ran, Sandbox, wait_until};

const PRINTS: &str = r#"
public class Prints {
    public static void main(String[] args) {
        System.out.println("word is " + System.getProperty("word") + System.getProperty("more", ""));
    }
}
"#;

/// Starts one VM whose output it never reads, and one whose output is thrown away. They say when they have begun.
const FAMILY: &str = r#"
import java.io.File;

public class Family {
    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            child("piped").start();
            child("muted").redirectOutput(new File("/dev/null")).start().waitFor();
        } else if (args[0].equals("piped")) {
            hangPiped();
        } else {
            hangMuted();
        }
    }

    static ProcessBuilder child(String kind) {
        String java = System.getProperty("test.jdk") + "/bin/java";
        return new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), "Family", kind);
    }

    static void hangPiped() throws Exception {
        new File("piped").createNewFile();
        Thread.sleep(600_000);
    }

    static void hangMuted() throws Exception {
        new File("muted").createNewFile();
        Thread.sleep(600_000);
    }
}
"#;

fn with_prints() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("Prints.java", PRINTS);
    sandbox.write("c.yaml", "tests: [{id: prints, source: Prints.java}]");
    sandbox
}

fn script(sandbox: &Sandbox, name: &str, body: &str) {
    sandbox.write(name, format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(sandbox.path(name), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn live_output_comes_while_the_test_runs_and_is_logged_too() {
    let sandbox = Sandbox::new();
    let waits = r#"echo early; echo aside >&2; until [ -e "$BOX/go" ]; do sleep 0.05; done; rm "$BOX/go""#;
    sandbox.shell_catalog(&[("waits", waits)]);
    for line in ["run c.yaml --vm hotspot --live --out run", "repro run waits"] {
        let mut runner = sandbox.start(line, "log");
        assert_eq!(runner.read_line(), "early");
        wait_until(|| sandbox.read("log").contains("/waits@hotspot <==\naside\n"));
        sandbox.write("go", "");
        runner.finish().exits(0);
    }
    let results = sandbox.results("run");
    assert_eq!(results.read(&results.test("waits")["stdout"]), "early\n");
    sandbox.write("go", "");
    assert!(!sandbox.stressctl("repro run waits --no-live").exits(0).stderr.contains("aside"));
}

#[test]
fn repro_takes_more_flags_and_a_wrapper() {
    let sandbox = with_prints();
    script(&sandbox, "tool", r#"echo "wrapped $1"; shift; exec "$@""#);
    sandbox.stressctl("run c.yaml --vm hotspot --vm-flag -Dword=old --out run").exits(0);
    let again = "repro run prints --wrapper './tool \"by me\"' --vm-flag -Dword=new";
    sandbox.stressctl(&format!("{again} -- -Dmore=er")).exits(0).says("wrapped by me\nword is newer\n");
    let printed = sandbox.stressctl(&format!("{again} --print")).exits(0).stdout;
    Ran::from(sandbox.program("sh").args(["-c", &printed]).output().unwrap()).says("wrapped by me\nword is new\n");
    sandbox.stressctl("run c.yaml --vm hotspot --wrapper ./absent").exits(2).says("absent is not an executable");
}

#[test]
fn repro_waits_for_a_java_debugger_on_either_vm() {
    let sandbox = with_prints();
    for vm in ["hotspot", "vm-worker"] {
        sandbox.stressctl(&format!("run c.yaml --vm {vm} --vm-flag -Dword=resumed --out {vm}")).exits(0);
        let mut runner = sandbox.start(&format!("repro {vm} prints --debug=0"), "log");
        let greeting = runner.read_line();
        let port = greeting.strip_prefix("Listening for transport dt_socket at address: ").unwrap();
        let mut debugger = std::net::TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
        let mut answer = *b"JDWP-Handshake";
        std::io::Write::write_all(&mut debugger, &answer).unwrap();
        std::io::Read::read_exact(&mut debugger, &mut answer).unwrap();
        assert_eq!(&answer, b"JDWP-Handshake");
        // The first event says that the VM has started and is suspended. It goes on when its debugger leaves.
        std::io::Read::read_exact(&mut debugger, &mut [0; 4]).unwrap();
        drop(debugger);
        runner.finish().exits(0).says("word is resumed");
    }
}

#[test]
fn a_pass_keeps_only_the_files_that_are_asked_for() {
    let sandbox = Sandbox::new();
    let writes = "mkdir -p a/b traces/0 empty; touch gc.log a/b/gc.log a/other traces/0/data x.hprof junk";
    sandbox.shell_catalog(&[("writes", writes), ("idle", "touch junk")]);
    sandbox.stressctl("run c.yaml --vm hotspot --out run --retain gc.log --retain traces --retain '*.hprof'").exits(0);
    let results = sandbox.results("run");
    let scratch = results.folder.join(results.test("writes")["attempts"][0]["scratch"].as_str().unwrap());
    let entries = WalkDir::new(&scratch).min_depth(1).sort_by_file_name().into_iter().flatten();
    let kept = Vec::from_iter(entries.map(|it| it.path().strip_prefix(&scratch).unwrap().display().to_string()));
    assert_eq!(kept, ["a", "a/b", "a/b/gc.log", "gc.log", "traces", "traces/0", "traces/0/data", "x.hprof"]);
    assert!(results.test("idle")["attempts"][0]["scratch"].is_null());
    sandbox.stressctl("run c.yaml --retain '[a'").exits(2).says("--retain");
}

#[test]
fn a_debugger_has_the_terminal_and_no_timeout() {
    let sandbox = with_prints();
    sandbox.write("c.yaml", "tests: [{id: prints, source: Prints.java, timeout: 1ms}]");
    let asks = r#"trap 'echo interrupted >"$BOX/state"' INT; [ -t 0 ] && [ -t 1 ] && echo asking >"$BOX/state"
        until read -r word; do :; done; shift 2; vm=$1; shift; exec "$vm" "-Dword=$word" "$@""#;
    script(&sandbox, "gdb", asks);
    let terminal = nix::pty::openpty(None, None).unwrap();
    let modes = tcgetattr(&terminal.slave).unwrap();
    let mut command = sandbox.command("run c.yaml --vm hotspot --wrapper ./gdb --out run");
    let runner = sandbox.spawn(command.stdin(Stdio::from(terminal.slave.try_clone().unwrap())), "log");
    let mut keyboard = std::fs::File::from(terminal.master);
    for (state, keys) in [("asking\n", "\x03"), ("interrupted\n", "typed\r")] {
        wait_until(|| sandbox.read("state") == state);
        keyboard.write_all(keys.as_bytes()).unwrap();
    }
    runner.finish().exits(0).says("word is typed\n");
    assert_eq!(tcgetattr(&terminal.slave).unwrap(), modes);
}

/// No test can wait for its children before its time runs out, so one whose children were late gets more.
fn dump_of_family(sandbox: &Sandbox, options: &str) -> String {
    sandbox.write("Family.java", FAMILY);
    sandbox.write("c.yaml", "tests: [{id: family, source: Family.java, timeout: 3s}]");
    let mut dump = String::new();
    for factor in [1, 4, 16] {
        sandbox.stressctl(&format!("run c.yaml {options} --timeout-factor {factor} --out run{factor}")).exits(1);
        let results = sandbox.results(&format!("run{factor}"));
        dump = results.read(&results.test("family")["thread_dump"]);
        if ["at Family.hangPiped(", "at Family.hangMuted(", ".waitFor("].iter().all(|frame| dump.contains(frame)) {
            return dump;
        }
    }
    panic!("a VM gave no dump:\n{dump}");
}

#[test]
fn at_a_timeout_every_hotspot_is_dumped_and_examined_alive() {
    let sandbox = Sandbox::new();
    script(&sandbox, "hook", r#"for pid in $STRESSCTL_JVM_PIDS; do kill -0 $pid && printf 'alive '; done; exit $1"#);
    let dump = dump_of_family(&sandbox, "--vm hotspot --on-timeout './hook 7'");
    assert!(dump.ends_with("Output of --on-timeout:\nalive alive alive [it ended with exit status: 7]\n"), "{dump}");
    let debugged = if which::which("gdb").is_ok() { 3 } else { 0 };
    assert_eq!(dump.matches("Native stacks of").count(), debugged);
}

#[test]
fn at_a_timeout_every_vm_worker_is_dumped() {
    assert!(!dump_of_family(&Sandbox::new(), "--no-native-stacks").contains("Native stacks of"));
}
