//! The `vm-worker` command as a process: what it starts, and how it ends.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use vm_options::Jdk;

const VM: &str = env!("CARGO_BIN_EXE_vm-worker");
const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/launcher");

static JDK_HOME: LazyLock<PathBuf> = LazyLock::new(|| Jdk::find().unwrap().home);

/// Holds the compiled programs in `classes`, and again in `app.jar`. Every command runs there.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("launcher");
    fs::create_dir_all(&folder).unwrap();
    let build = |command: &mut Command| assert!(command.current_dir(&folder).status().unwrap().success());
    let sources = ["module-info", "app/Children", "app/Echo", "app/Endings", "app/Nest"]
        .map(|name| format!("{SOURCES}/{name}.java"));
    // javac warns of every use of `sun.misc.Signal` unless it ignores its list of internal classes.
    build(tool("javac").args(["-Xlint:all", "-Werror", "-XDignore.symbol.file", "-d", "classes"]).args(sources));
    build(tool("jar").args(["--create", "--file=app.jar", "--main-class=app.Echo", "-C", "classes", "."]));
    folder
});

#[derive(Debug, PartialEq)]
struct Outcome {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

fn tool(name: &str) -> Command {
    Command::new(JDK_HOME.join("bin").join(name))
}

fn outcome_of(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

fn in_built(mut command: Command, arguments: &str) -> Command {
    command.current_dir(&*BUILT).env("CLASSPATH", "classes").args(arguments.split_whitespace());
    command
}

fn vm(arguments: &str) -> Command {
    in_built(Command::new(VM), arguments)
}

/// Each command line must end with `status`, and print what it prints on HotSpot.
fn check_like_hotspot(status: i32, command_lines: &[&str]) {
    for arguments in command_lines {
        let outcome = outcome_of(&mut vm(arguments));
        assert_eq!(outcome, outcome_of(&mut in_built(tool("java"), arguments)), "{arguments}");
        assert_eq!(outcome.status, Some(status), "{arguments}");
    }
}

#[test]
fn starts_a_class_a_jar_and_a_module() {
    check_like_hotspot(
        0,
        &[
            "-Dgreeting=hello -ea:app... app.Echo one -two",
            "-jar app.jar one",
            "-p app.jar -m app one",
            "--module-path classes --module app/app.Echo",
            "app.Endings$Heir return",
        ],
    );
}

#[test]
fn starts_a_source_file() {
    let outcome = outcome_of(vm("").arg(Path::new(SOURCES).join("app/Echo.java")).arg("one"));
    assert_eq!(outcome.stdout, "[one] in null\nnull, assertions false\n", "{outcome:?}");
}

#[test]
fn answers_questions_without_running_anything() {
    check_like_hotspot(0, &["--list-modules", "--dry-run app.Endings$Broken"]);
    // The lines come from sets, whose order changes from one process to the next.
    let [ours, theirs] = [Command::new(VM), tool("java")].map(|launcher| {
        let Outcome { stdout, .. } = outcome_of(&mut in_built(launcher, "-p app.jar --describe-module app"));
        stdout.lines().map(String::from).collect::<BTreeSet<_>>()
    });
    assert!(ours == theirs && ours.contains("contains app"), "{ours:?}\n{theirs:?}");
}

#[test]
fn names_itself_and_its_mode_in_the_version() {
    let Outcome { status, stdout, stderr } = outcome_of(&mut vm("-Xint -version"));
    assert_eq!((status, stdout.as_str()), (Some(0), ""));
    let last_line = stderr.lines().last().unwrap();
    assert!(last_line.starts_with("vm-worker 64-Bit Server VM (build 17") && last_line.ends_with("interpreted mode)"));
    assert!(outcome_of(&mut vm("--version")).stdout.ends_with("mixed mode)\n"));
}

#[test]
fn shows_the_sizes_that_it_was_given() {
    let Outcome { stderr, .. } = outcome_of(&mut vm("-XshowSettings:vm -Xss2m -Xmx64m -version"));
    assert!(stderr.contains("Stack Size: 2.00M") && stderr.contains("Max. Heap Size: 64.00M"), "{stderr}");
}

#[test]
fn refuses_what_it_cannot_start() {
    check_like_hotspot(
        1,
        &[
            "Missing",
            "app.Endings$Idle",
            "app.Endings$Broken",
            "-jar missing.jar",
            "-jar classes/module-info.class",
            "-m missing",
            "-XX:+Missing app.Echo",
        ],
    );
    let Outcome { status, stderr, .. } = outcome_of(&mut vm(""));
    assert_eq!((status, stderr.as_str()), (Some(1), vm_options::HELP));
}

#[test]
fn records_a_module_for_the_jdks_tool() {
    let line = "-Xlog:jfr+startup=off -XX:StartFlightRecording=filename=module.jfr -p classes -m app/app.Echo";
    let recorded = outcome_of(&mut vm(line));
    assert!(recorded.status == Some(0) && !recorded.stdout.contains("Started recording"), "{recorded:?}");
    let printed = outcome_of(&mut in_built(tool("jfr"), "print module.jfr"));
    assert!(printed.stdout.contains("jvmName = \"vm-worker"), "{}", printed.stderr);
}

#[test]
fn names_what_keeps_a_recording_from_starting() {
    for (option, cause) in [
        ("-XX:StartFlightRecording=filename=missing/a.jfr", "not able to write to file missing/a.jfr"),
        ("-XX:StartFlightRecording=settings=missing.jfc", "missing.jfc"),
        ("-XX:FlightRecorderOptions=repository=app.jar/chunks", "app.jar"),
        ("-XX:FlightRecorderOptions=objectallocationssamplinginterval=0", "must be a number from 1 to"),
        ("-XX:FlightRecorderOptions=sampleobjectallocations=yes", "must be true or false, not 'yes'"),
        ("-XX:FlightRecorderOptions=depth=3", "unknown option 'depth'"),
        ("-XX:-FlightRecorder -XX:StartFlightRecording", "turned off"),
    ] {
        let Outcome { status, stdout, stderr } = outcome_of(&mut vm(&format!("{option} app.Echo")));
        assert!(status == Some(1) && (stdout.contains(cause) || stderr.contains(cause)), "{option}: {stdout}{stderr}");
    }
}

#[test]
fn warns_once_of_a_code_cache_that_keeps_filling() {
    let arguments =
        "-Xcomp -XX:TieredStopAtLevel=3 -XX:InitialCodeCacheSize=1m -XX:ReservedCodeCacheSize=1m app.Echo one";
    let Outcome { status, stdout, stderr } = outcome_of(&mut vm(arguments));
    assert_eq!((status, stderr.matches("CodeCache is full").count()), (Some(0), 1), "{stderr}");
    assert!(stdout.contains("[one]"), "{stdout}");
}

#[test]
fn inlines_in_a_hot_loop_that_has_no_profile() {
    let printing = "-Xcomp -XX:+UnlockDiagnosticVMOptions -XX:+PrintInlining -XX:CompileOnly=app.Nest::main app.Nest";
    let stdout = outcome_of(&mut vm(printing)).stdout;
    let verdicts = stdout.lines().filter_map(|line| line.split_once("Mixer::mix (12 bytes)")).map(|it| it.1.trim());
    assert_eq!(verdicts.collect::<BTreeSet<_>>(), BTreeSet::from(["inline"]));
}

#[test]
fn prints_the_code_cache_at_exit() {
    let Outcome { stdout, .. } = outcome_of(&mut vm("-XX:+PrintCodeCache app.Echo"));
    assert!(stdout.contains("CodeHeap 'profiled nmethods': size="), "{stdout}");
}

#[test]
fn runs_on_when_its_own_lines_cannot_be_written() {
    let full = || fs::File::options().write(true).open("/dev/full").unwrap();
    let logs = "-verbose:class -verbose:gc -XX:+PrintCodeCache -XX:+PrintCompilation -XX:CompileCommand=print,app.*::*";
    let status =
        vm(&format!("{logs} -Xcomp -XX:TieredStopAtLevel=1 -XX:+GCALot -XX:GCALotInterval=500 app.Endings exit"))
            .stdout(full())
            .stderr(full())
            .status();
    assert_eq!(status.unwrap().code(), Some(7));
}

#[test]
fn says_what_a_damaged_jdk_lacks() {
    let home = tempfile::tempdir().unwrap();
    fs::create_dir(home.path().join("lib")).unwrap();
    fs::write(home.path().join("lib/modules"), "").unwrap();
    fs::write(home.path().join("release"), "JAVA_VERSION=\"17.0.1\"\n").unwrap();
    let outcome = outcome_of(vm("app.Echo").env("JAVA_HOME", home.path()));
    assert!(outcome.status == Some(1) && outcome.stdout.contains("lib/libjava.so"), "{outcome:?}");
}

#[test]
fn refuses_a_java_home_of_another_version() {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("release"), "JAVA_VERSION=\"1.8.0_412\"\n").unwrap();
    let outcome = outcome_of(vm("app.Echo").env("JAVA_HOME", home.path()));
    assert!(outcome.status == Some(1) && outcome.stderr.contains("which is version 1.8.0_412"), "{outcome:?}");
}

#[test]
fn a_child_jvm_is_this_vm_on_the_same_library() {
    let outcome = outcome_of(&mut vm("app.Children"));
    let lines: Vec<&str> = outcome.stdout.lines().collect();
    assert!(lines[0].starts_with("vm-worker") && lines == [lines[0]; 3], "{outcome:?}");
}

#[test]
fn ends_with_the_status_of_the_program() {
    check_like_hotspot(0, &["app.Endings return", "app.Endings raise"]);
    check_like_hotspot(1, &["app.Endings throw"]);
    check_like_hotspot(7, &["app.Endings exit"]);
    check_like_hotspot(9, &["app.Endings halt"]);
}

#[test]
fn dumps_threads_on_sigquit_and_runs_hooks_on_sigterm() {
    let mut child = vm("app.Endings wait").stdout(Stdio::piped()).spawn().unwrap();
    let mut stdout = BufReader::new(child.stdout.take().unwrap());
    let mut await_line = |part: &str| assert!((&mut stdout).lines().any(|line| line.unwrap().contains(part)), "{part}");
    // SAFETY: the child has not been waited for, so the id is still its own.
    let send = |signal| assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
    await_line("ready");
    send(libc::SIGQUIT);
    await_line("at app.Endings.main");
    send(libc::SIGTERM);
    let mut rest = String::new();
    stdout.read_to_string(&mut rest).unwrap();
    assert!(rest.ends_with("hook\n"), "{rest}");
    assert_eq!(child.wait().unwrap().code(), Some(128 + libc::SIGTERM));
}

#[test]
fn never_maps_hotspot() {
    let maps = outcome_of(&mut vm("app.Endings maps")).stdout;
    assert!(maps.contains("/libjava.so") && maps.contains("/libnio.so") && !maps.contains("/libjvm.so"), "{maps}");
}
