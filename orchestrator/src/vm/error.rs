//! Why a VM or a JDK that the user named cannot be used.

use std::path::PathBuf;

use super::launcher::NoAnswer;
use super::{HOTSPOT, OLDEST_RELEASE, VM_WORKER};
use crate::error::Error;

#[derive(Debug, thiserror::Error)]
pub enum VmError {
    #[error("no JDK: JAVA_HOME is not set, and there is no java on PATH; name one with --jdk")]
    NoJdk,
    #[error("{named_by} names {folder}, which has no bin/java")]
    NotAJdk { named_by: String, folder: PathBuf },
    #[error("--jdk is for hotspot and vm-worker; each --vm here has its own JDK")]
    JdkIsIdle,
    #[error("--vm {0}: not {VM_WORKER}, {HOTSPOT}, a program on PATH, a launcher or a JDK's folder")]
    Unknown(String),
    #[error("the VM {0} is not an executable file")]
    NotExecutable(PathBuf),
    #[error(
        "the VM {0} is not an executable file; build it with `cargo build --release`, or name another VM with --vm"
    )]
    NotBuilt(PathBuf),
    #[error("cannot identify the VM {launcher} with `{}`: {cause}", options.join(" "))]
    Unidentified { launcher: PathBuf, options: &'static [&'static str], cause: NoAnswer },
    #[error("{launcher} does not run on the JDK {version} in {home}; use --vm hotspot, or name another JDK with --jdk{}", cause.iter().map(|cause| format!("\n{cause}")).collect::<String>())]
    UnsupportedLibrary { launcher: PathBuf, version: String, home: PathBuf, cause: Option<Box<Error>> },
    #[error("{vm} is Java {release}, and stressctl needs {OLDEST_RELEASE} or later")]
    TooOld { vm: String, release: u32 },
    #[error("{home} has no bin/javac to compile the tests of {vm}; name a whole JDK with --compile-jdk")]
    NoCompiler { vm: String, home: PathBuf },
    #[error("{vm} is Java {release}, and cannot load what Java {compiler_release} in {home} compiles")]
    CompilerTooNew { vm: String, release: u32, compiler_release: u32, home: PathBuf },
    #[error("--record: the JDK in {0} has no flight recorder")]
    NoRecorder(PathBuf),
}

impl From<VmError> for Error {
    fn from(cause: VmError) -> Error {
        Error::usage(cause)
    }
}
