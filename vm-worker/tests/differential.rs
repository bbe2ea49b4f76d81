//! Each program in `programs/` must print what it prints on HotSpot, and end with the same status, in every mode.
//!
//! A test is named `mode::Program`. A program may begin with the lines `// flags: ...`, which both VMs get, and
//! `// status: N`, if it does not end with 0.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};
use std::sync::{Arc, LazyLock, OnceLock};

use libtest_mimic::{Arguments, Failed, Trial};
use vm_options::Jdk;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");
const EXPORTS: [&str; 2] = [
    "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED",
    "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
];
const TIME_LIMIT: &str = "180s";

struct Mode {
    name: &'static str,
    flags: &'static str,
    /// The level at which one of the program's own methods must be seen to be compiled.
    level: Option<u8>,
}

const fn mode(name: &'static str, level: Option<u8>, flags: &'static str) -> Mode {
    Mode { name, flags, level }
}

/// `-Xbatch` makes sure that the compiled code runs before a short program ends.
const MODES: &[Mode] = &[
    mode("interpreted", None, "-Xint"),
    mode("mixed", None, ""),
    mode("compiled", Some(4), "-Xcomp"),
    mode("level_1", Some(1), "-Xbatch -XX:TieredStopAtLevel=1"),
    mode("level_2", Some(2), "-Xbatch -XX:TieredStopAtLevel=2 -XX:+UnlockDiagnosticVMOptions -XX:-InlineNatives"),
    mode("level_3", Some(3), "-Xbatch -XX:TieredStopAtLevel=3 -XX:+VerifyCompiler"),
    mode("level_4", Some(4), "-Xbatch -XX:CompileThresholdScaling=0.2 -XX:+VerifyCompiler"),
    mode(
        "untiered",
        Some(4),
        "-Xbatch -XX:-TieredCompilation -XX:CompileThreshold=1000 -XX:-UseCompressedOops -XX:LoopStripMiningIter=21",
    ),
    mode("interpreted_collecting", None, "-Xint -XX:+GCALot -XX:GCALotInterval=20000 -XX:+VerifyHeap"),
    mode("mixed_collecting", None, "-Xbatch -XX:+GCALot -XX:GCALotInterval=10000 -XX:+VerifyHeap"),
    mode(
        "compiled_collecting",
        Some(1),
        "-Xcomp -XX:TieredStopAtLevel=1 -XX:+GCALot -XX:GCALotInterval=20000 -XX:Collector=SemiSpace",
    ),
    mode("deoptimizing", None, "-Xbatch -XX:+DeoptimizeALot -XX:DeoptimizeALotInterval=50 -XX:Collector=StickyImmix"),
    mode(
        "random",
        None,
        "-XX:+UnlockDiagnosticVMOptions -XX:StressSeed=1 -XX:+StressTiers -XX:+StressInlining -XX:Collector=Immix",
    ),
];

const LOG_COMPILATIONS: &str = "-XX:+PrintCompilation -XX:+DisplayVMOutputToStderr";
/// For a program with no hot method: its own are compiled before their first call.
const EAGERLY: &str = "-Xcomp -XX:CompileCommand=quiet -XX:CompileCommand=exclude,java.*::* \
    -XX:CompileCommand=exclude,jdk.*::* -XX:CompileCommand=exclude,sun.*::*";

static JDK_TOOLS: LazyLock<PathBuf> = LazyLock::new(|| Jdk::find().unwrap().home.join("bin"));

static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
    let classes = Path::new(env!("CARGO_TARGET_TMPDIR")).join("differential");
    let mut javac = Command::new(JDK_TOOLS.join("javac"));
    javac.args(EXPORTS).args(["-g", "-encoding", "UTF-8", "-d"]).arg(&classes).args(sources());
    assert!(javac.status().unwrap().success(), "the programs do not compile");
    classes
});

struct Program {
    name: String,
    flags: String,
    status: i32,
    on_hotspot: OnceLock<Output>,
}

fn sources() -> Vec<PathBuf> {
    let mut sources: Vec<PathBuf> = fs::read_dir(SOURCES).unwrap().map(|entry| entry.unwrap().path()).collect();
    sources.sort();
    sources
}

/// The level and the method in a line of `-XX:+PrintCompilation`.
fn compilation(line: &str) -> Option<(u8, &str)> {
    let words: Vec<&str> = line.contains(" bytes)").then(|| line.split_whitespace().collect())?;
    let method = words.iter().position(|word| word.contains("::"))?;
    Some((words[..method].last()?.parse().ok()?, words[method]))
}

/// Only the programs' classes are in no package.
fn has_compiled_program(output: &Output, level: u8) -> bool {
    let log = String::from_utf8_lossy(&output.stderr);
    let own = || log.lines().filter(|line| compilation(line).is_some_and(|it| it.0 == level && !it.1.contains('.')));
    own().filter(|line| line.ends_with(" bytes)")).count() > own().filter(|line| line.contains("SKIPPED")).count()
}

impl Program {
    fn read(source: PathBuf) -> Program {
        let text = fs::read_to_string(&source).unwrap();
        let header =
            |key| text.lines().take_while(|line| line.starts_with("//")).find_map(|line| line.strip_prefix(key));
        Program {
            name: source.file_stem().unwrap().to_str().unwrap().into(),
            flags: header("// flags:").unwrap_or_default().into(),
            status: header("// status: ").map_or(0, |status| status.parse().unwrap()),
            on_hotspot: OnceLock::new(),
        }
    }

    fn run(&self, launcher: &Path, mode_flags: &str) -> Output {
        let scratch = tempfile::tempdir().unwrap();
        let mut command = Command::new("timeout");
        command.args(["--signal=QUIT", "--kill-after=2s", TIME_LIMIT]).arg(launcher).args(EXPORTS);
        command.args(mode_flags.split_whitespace()).args(self.flags.split_whitespace());
        command.arg("-cp").arg(&*CLASSES).arg(&self.name).env("LANG", "C.UTF-8").current_dir(&scratch).output().unwrap()
    }

    fn check(&self, mode: &Mode) -> Result<(), Failed> {
        let Some(level) = mode.level else { return self.compare(mode.flags).map(drop) };
        for extra in ["", EAGERLY] {
            if has_compiled_program(&self.compare(&format!("{} {LOG_COMPILATIONS} {extra}", mode.flags))?, level) {
                return Ok(());
            }
        }
        Err(Failed::from(format!("none of the program's methods was compiled at level {level}")))
    }

    fn compare(&self, mode_flags: &str) -> Result<Output, Failed> {
        let expected = self.on_hotspot.get_or_init(|| self.run(&JDK_TOOLS.join("java"), ""));
        if expected.status.code() != Some(self.status) || expected.stdout.is_empty() {
            let errors = String::from_utf8_lossy(&expected.stderr);
            return Err(Failed::from(format!(
                "it fails or prints nothing on HotSpot ({}):\n{errors}",
                expected.status
            )));
        }
        let actual = self.run(Path::new(env!("CARGO_BIN_EXE_vm-worker")), mode_flags);
        if (actual.status, &actual.stdout) == (expected.status, &expected.stdout) {
            return Ok(actual);
        }
        let [wanted, printed, errors] =
            [&expected.stdout, &actual.stdout, &actual.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        let errors = errors.lines().filter(|line| compilation(line).is_none()).collect::<Vec<_>>().join("\n");
        let same = wanted.lines().zip(printed.lines()).take_while(|(left, right)| left == right).count();
        let from_difference = |text: &str, count| text.lines().skip(same).take(count).collect::<Vec<_>>().join("\n");
        Err(Failed::from(format!(
            "flags: {mode_flags} {}\nfrom line {}, HotSpot ({}):\n{}\nvm-worker ({}):\n{}\nits stderr:\n{errors}",
            self.flags,
            same + 1,
            expected.status,
            from_difference(&wanted, 3),
            actual.status,
            from_difference(&printed, 20),
        )))
    }
}

fn main() -> ExitCode {
    let programs: Vec<Arc<Program>> = sources().into_iter().map(Program::read).map(Arc::new).collect();
    let trials = MODES.iter().flat_map(|mode| {
        let trial = move |program: Arc<Program>| {
            Trial::test(format!("{}::{}", mode.name, program.name), move || program.check(mode))
        };
        programs.iter().cloned().map(trial)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
