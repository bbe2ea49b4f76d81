//! Each program in `programs/` must print what it prints on HotSpot, and end with the same status, in every mode.
//!
//! A test is named `mode::Program`. A program's first line may be `// flags: ...`, which both VMs get.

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

/// `-Xbatch` makes sure that the compiled code runs before a short program ends.
const MODES: &[(&str, &str)] = &[
    ("interpreted", "-Xint"),
    ("mixed", ""),
    ("compiled", "-Xcomp"),
    ("level_1", "-Xbatch -XX:TieredStopAtLevel=1"),
    ("level_2", "-Xbatch -XX:TieredStopAtLevel=2"),
    ("level_3", "-Xbatch -XX:TieredStopAtLevel=3"),
    ("level_4", "-Xbatch -XX:CompileThresholdScaling=0.2"),
    ("untiered", "-Xbatch -XX:-TieredCompilation -XX:CompileThreshold=1000 -XX:-UseCompressedOops"),
    ("interpreted_collecting", "-Xint -XX:+GCALot -XX:GCALotInterval=20000 -XX:+VerifyHeap"),
    ("mixed_collecting", "-Xbatch -XX:+GCALot -XX:GCALotInterval=10000"),
    (
        "compiled_collecting",
        "-Xcomp -XX:TieredStopAtLevel=1 -XX:+GCALot -XX:GCALotInterval=20000 -XX:Collector=SemiSpace",
    ),
    ("deoptimizing", "-Xbatch -XX:+DeoptimizeALot -XX:DeoptimizeALotInterval=50 -XX:Collector=StickyImmix"),
    (
        "random",
        "-XX:+UnlockDiagnosticVMOptions -XX:StressSeed=1 -XX:+StressTiers -XX:+StressInlining -XX:Collector=Immix",
    ),
];

/// Under plain `-Xcomp` most of the time goes into the same library methods, so only these programs compile them.
const LIBRARY_PROGRAMS: &str = "CollectionLibrary ConcurrentLibrary DynamicLinkage Handles LambdasAndStreams \
    LibraryKernels StackOverflow StackTraces Strings VariableHandles";
const WITHOUT_LIBRARY: &str = "-XX:CompileCommand=quiet -XX:CompileCommand=exclude,java.*::* \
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
    on_hotspot: OnceLock<Output>,
}

fn sources() -> Vec<PathBuf> {
    let mut sources: Vec<PathBuf> = fs::read_dir(SOURCES).unwrap().map(|entry| entry.unwrap().path()).collect();
    sources.sort();
    sources
}

impl Program {
    fn read(source: PathBuf) -> Program {
        let text = fs::read_to_string(&source).unwrap();
        let flags = text.lines().next().and_then(|line| line.strip_prefix("// flags:")).unwrap_or_default().into();
        Program { name: source.file_stem().unwrap().to_str().unwrap().into(), flags, on_hotspot: OnceLock::new() }
    }

    fn run(&self, launcher: &Path, mode_flags: &str) -> Output {
        let scratch = tempfile::tempdir().unwrap();
        let mut command = Command::new("timeout");
        command.args(["--signal=QUIT", "--kill-after=2s", TIME_LIMIT]).arg(launcher).args(EXPORTS);
        command.args(mode_flags.split_whitespace()).args(self.flags.split_whitespace());
        command.arg("-cp").arg(&*CLASSES).arg(&self.name).env("LANG", "C.UTF-8").current_dir(&scratch).output().unwrap()
    }

    fn check(&self, mode_flags: &str) -> Result<(), Failed> {
        let spares_library = mode_flags == "-Xcomp" && !LIBRARY_PROGRAMS.split(' ').any(|name| name == self.name);
        let mode_flags = &format!("{mode_flags} {}", if spares_library { WITHOUT_LIBRARY } else { "" });
        let expected = self.on_hotspot.get_or_init(|| self.run(&JDK_TOOLS.join("java"), ""));
        assert!(!expected.stdout.is_empty(), "{} prints nothing on HotSpot", self.name);
        let actual = self.run(Path::new(env!("CARGO_BIN_EXE_vm-worker")), mode_flags);
        if (actual.status, &actual.stdout) == (expected.status, &expected.stdout) {
            return Ok(());
        }
        let [wanted, printed, errors] =
            [&expected.stdout, &actual.stdout, &actual.stderr].map(|bytes| String::from_utf8_lossy(bytes));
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
    let trials = MODES.iter().flat_map(|&(mode, flags)| {
        let trial =
            move |program: Arc<Program>| Trial::test(format!("{mode}::{}", program.name), move || program.check(flags));
        programs.iter().cloned().map(trial)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
