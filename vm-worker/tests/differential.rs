//! Each program in `programs/` must print what it prints on HotSpot, and end with the same status, in every mode.
//!
//! A test is named `jdk17::mode::Program`. The programs in a folder such as `programs/21` need that release or a later
//! one. A program may begin with the lines `// flags: ...`, which both VMs get, `// status: N`, if it does not end with
//! 0, and `// until: N`, if later releases cannot run it.

mod jdks;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};
use std::sync::{Arc, OnceLock};
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};
use vm_options::Jdk;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");
const EXPORTS: [&str; 3] = [
    "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED",
    "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
    "--add-exports=java.base/jdk.internal.vm=ALL-UNNAMED",
];
/// The release that the programs outside the folders need.
const OLDEST_RELEASE: u16 = 17;
/// The package with which some of those write bytecode. Newer libraries lack it, and get it on the class path.
const ASSEMBLER: &str = "regex:/java.base/jdk/internal/org/objectweb/.*";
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

/// Those that a program runs in on the libraries after its first. The rest differ in what no library changes.
const MODES_ON_LATER_LIBRARIES: [&str; 2] = ["level_4", "mixed_collecting"];

const LOG_COMPILATIONS: &str = "-XX:+PrintCompilation -XX:+DisplayVMOutputToStderr";
/// For a program with no hot method: its own are compiled before their first call.
const EAGERLY: &str = "-Xcomp -XX:CompileCommand=quiet -XX:CompileCommand=exclude,java.*::* \
    -XX:CompileCommand=exclude,jdk.*::* -XX:CompileCommand=exclude,sun.*::*";

/// The programs that need one release, as one JDK compiles them.
struct Folder {
    release: u16,
    compiler: &'static Jdk,
    sources: Vec<PathBuf>,
    class_path: OnceLock<OsString>,
}

/// A program on one library.
struct Program {
    folder: Arc<Folder>,
    jdk: &'static Jdk,
    name: String,
    flags: String,
    status: i32,
    on_hotspot: OnceLock<Output>,
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// The value of a line such as `// flags: ...` at the source's start.
fn header(source: &Path, key: &str) -> Option<String> {
    let text = fs::read_to_string(source).unwrap();
    text.lines().map_while(|line| line.strip_prefix("// ")).find_map(|line| Some(line.strip_prefix(key)?.trim().into()))
}

fn runs_on(source: &Path, jdk: &Jdk) -> bool {
    header(source, "until:").is_none_or(|release| jdk.release() <= release.parse().unwrap())
}

impl Folder {
    fn new(release: u16, compiler: &'static Jdk, sources: &[PathBuf]) -> Arc<Folder> {
        let sources = sources.iter().filter(|source| runs_on(source, compiler)).cloned().collect();
        Arc::new(Folder { release, compiler, sources, class_path: OnceLock::new() })
    }

    /// The tests may be several processes, so one of them compiles, under a lock and only if a source has changed.
    fn class_path(&self) -> &OsString {
        self.class_path.get_or_init(|| {
            let jdk = self.compiler;
            let built = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!(
                "differential/{}-by-{}",
                self.release,
                jdk.release()
            ));
            fs::create_dir_all(&built).unwrap();
            let lock = fs::File::create(built.join("lock")).unwrap();
            lock.lock().unwrap();
            let texts: String = self.sources.iter().map(|source| fs::read_to_string(source).unwrap()).collect();
            let (inputs, stamp) = (format!("{jdk:?}\n{texts}"), built.join("inputs"));
            if fs::read_to_string(&stamp).ok().as_ref() != Some(&inputs) {
                self.compile(jdk, &built);
                fs::write(stamp, inputs).unwrap();
            }
            env::join_paths([built.join("classes"), built.join("java.base")]).unwrap()
        })
    }

    fn compile(&self, jdk: &Jdk, built: &Path) {
        let mut javac = Command::new(jdk.home.join("bin/javac"));
        javac.args(EXPORTS).args(["-g", "-encoding", "UTF-8", "-d"]).arg(built.join("classes")).args(&self.sources);
        javac.args(["--enable-preview", "-source", &jdk.release().to_string()]);
        let mut jimage = Command::new(jdk.home.join("bin/jimage"));
        jimage.args(["extract", "--include", ASSEMBLER, "--dir"]).arg(built).arg(jdk.home.join("lib/modules"));
        for mut command in [javac, jimage] {
            let output = command.output().unwrap();
            assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
        }
    }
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
    fn read(folder: &Arc<Folder>, source: &Path, jdk: &'static Jdk) -> Program {
        Program {
            folder: folder.clone(),
            jdk,
            name: source.file_stem().unwrap().to_str().unwrap().into(),
            flags: header(source, "flags:").unwrap_or_default(),
            status: header(source, "status:").map_or(0, |status| status.parse().unwrap()),
            on_hotspot: OnceLock::new(),
        }
    }

    fn trials(self) -> impl Iterator<Item = Trial> {
        // Continuations and foreign calls differ among the libraries in every mode.
        let has_all_modes = self.folder.release != OLDEST_RELEASE || self.jdk.release() == OLDEST_RELEASE;
        let program = Arc::new(self);
        MODES.iter().filter(move |mode| has_all_modes || MODES_ON_LATER_LIBRARIES.contains(&mode.name)).map(
            move |mode| {
                let program = program.clone();
                let name = format!("jdk{}::{}::{}", program.jdk.release(), mode.name, program.name);
                Trial::test(name, move || program.check(mode))
            },
        )
    }

    fn run(&self, launcher: &Path, mode_flags: &str) -> Output {
        let scratch = tempfile::tempdir().unwrap();
        let mut command = Command::new("timeout");
        command.args(["--signal=QUIT", "--kill-after=2s", TIME_LIMIT]).arg(launcher).args(EXPORTS);
        command.args(mode_flags.split_whitespace()).args(self.flags.split_whitespace());
        command.arg("-cp").arg(self.folder.class_path()).arg(&self.name);
        command.env("JAVA_HOME", &self.jdk.home).env("LANG", "C.UTF-8").current_dir(&scratch).output().unwrap()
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
        let expected = self.on_hotspot.get_or_init(|| self.run(&self.jdk.home.join("bin/java"), ""));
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
    let (newer, oldest): (Vec<_>, _) = entries(Path::new(SOURCES)).into_iter().partition(|path| path.is_dir());
    let oldest = Folder::new(
        OLDEST_RELEASE,
        jdks::ALL.iter().find(|jdk| jdk.release() == OLDEST_RELEASE).expect("these tests need JDK 17"),
        &oldest,
    );
    let mut trials = Vec::new();
    for jdk in jdks::ALL.iter() {
        let mut folders = vec![oldest.clone()];
        for path in &newer {
            // A class that uses a preview feature runs only on the release that has compiled it.
            let release = path.file_name().unwrap().to_str().unwrap().parse().unwrap();
            if release <= jdk.release() {
                folders.push(Folder::new(release, jdk, &entries(path)));
            }
        }
        for folder in folders {
            for source in folder.sources.iter().filter(|source| runs_on(source, jdk)) {
                trials.extend(Program::read(&folder, source, jdk).trials());
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
