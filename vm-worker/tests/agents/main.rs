//! Agents and the debugger, on every supported library. What they see on vm-worker is compared with HotSpot.

mod debugger;
#[path = "../jdks/mod.rs"]
mod jdks;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use vm_options::Jdk;

const VM: &str = env!("CARGO_BIN_EXE_vm-worker");
const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");
/// Callers reach level 4 within a test's warm-up, and nothing else is compiled.
const COMPILED: &str = "-Xbatch -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,Debuggee::* \
    -XX:CompileCommand=compileonly,Redefinition*::* -XX:CompileCommand=compileonly,S*::* \
    -XX:CompileCommand=compileonly,java.lang.invoke.*::*";

/// Holds the classes in `agents`, their second versions in `redefined`, the Java agent's jar and the native agent.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let (folder, jdk) = (Path::new(env!("CARGO_TARGET_TMPDIR")).join("agents"), &jdks::ALL[0]);
    for name in ["agents", "redefined"] {
        let files = fs::read_dir(Path::new(TESTS).join(name)).unwrap().map(|entry| entry.unwrap().path());
        let sources = files.filter(|path| path.extension().is_some_and(|extension| extension == "java"));
        succeed(tool(jdk, "javac").args(["-g", "-d"]).arg(folder.join(name)).args(sources));
    }
    succeed(tool(jdk, "jar").arg("cfm").arg(folder.join("agent.jar")).arg(format!("{TESTS}/agents/manifest.txt")));
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-Wall", "-Werror", "-o"]).arg(folder.join("libinspector.so"));
    cc.args(["include", "include/linux"].map(|headers| format!("-I{}", jdk.home.join(headers).display())));
    succeed(cc.arg(format!("{TESTS}/agents/inspector.c")));
    folder
});

/// It runs on HotSpot.
fn tool(jdk: &Jdk, name: &str) -> Command {
    let mut command = Command::new(jdk.home.join("bin").join(name));
    command.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"]);
    command
}

fn java(launcher: impl AsRef<Path>, jdk: &Jdk, arguments: &str) -> Command {
    let mut command = Command::new(launcher.as_ref());
    command.env("JAVA_HOME", &jdk.home).env("LD_LIBRARY_PATH", &*BUILT).current_dir(&*BUILT);
    command.args(["-cp", "agents"]).args(arguments.split_whitespace());
    command
}

fn hotspot(jdk: &Jdk) -> PathBuf {
    jdk.home.join("bin/java")
}

fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{command:?} ended with {}\n{stdout}{stderr}", output.status);
    stdout
}

fn assert_same_as_hotspot(jdk: &Jdk, arguments: &str, modes: &[&str]) {
    let expected = succeed(&mut java(hotspot(jdk), jdk, arguments));
    for flags in modes {
        assert_eq!(
            succeed(&mut java(VM, jdk, &format!("{flags} {arguments}"))),
            expected,
            "{flags} on {}",
            jdk.version
        );
    }
}

#[test]
fn a_java_agent_redefines_running_and_compiled_methods() {
    for jdk in &*jdks::ALL {
        assert_same_as_hotspot(jdk, "-javaagent:agent.jar=early Redefinition redefined", &[COMPILED]);
    }
}

#[test]
fn an_agent_that_attaches_redefines_what_was_compiled_before_it_came() {
    let arguments = "-Djdk.attach.allowAttachSelf Redefinition redefined agent.jar";
    assert_same_as_hotspot(jdks::ALL.last().unwrap(), arguments, &[COMPILED]);
}

#[test]
fn a_native_agent_sees_what_it_sees_on_hotspot() {
    for jdk in &*jdks::ALL {
        assert_same_as_hotspot(jdk, "-agentlib:inspector=some=thing Inspected", &[""]);
    }
    let stressed = "-XX:+GCALot -XX:GCALotInterval=300 -XX:Collector=SemiSpace";
    assert_same_as_hotspot(&jdks::ALL[0], "-agentpath:./libinspector.so Inspected", &[stressed]);
}

#[test]
fn an_agent_that_cannot_start_stops_the_vm_with_the_cause() {
    for (option, cause) in [
        ("-agentlib:absent", "Could not find agent library absent on the library path"),
        ("-agentpath:/absent.so", "Could not find agent library /absent.so in absolute path"),
        ("-agentlib:zip", "Could not find Agent_OnLoad function in the agent library: zip"),
        ("-agentlib:inspector=refuse", "agent library failed to init: inspector"),
        ("-javaagent:absent.jar", "agent library failed to init: instrument"),
    ] {
        let output = java(VM, &jdks::ALL[0], &format!("{option} Inspected")).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.code() == Some(1) && printed.contains(cause), "{option}: {printed}");
    }
}
