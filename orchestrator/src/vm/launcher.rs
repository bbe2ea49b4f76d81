//! Asks a launcher what it is. Files cannot tell: it may be a script, an exploded build, or a JDK without `release`.
//!
//! Each question is put once in a process. No answer is stored, since a script may start another VM tomorrow.

use std::collections::HashMap;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::{Jdk, VM_WORKER, VmError};
use crate::error::{Error, Result};
use crate::process::UNSET_VARIABLES;

/// Enough for a slowdebug build on a loaded host.
const PATIENCE: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(1);
const LINES_QUOTED: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    pub jdk: Jdk,
    /// `java.vm.name`
    pub vm_name: String,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Question {
    launcher: PathBuf,
    java_home: Option<PathBuf>,
    options: &'static [&'static str],
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum NoAnswer {
    #[error("it does not start: {0}")]
    DoesNotStart(String),
    #[error("it did not finish in {} s", PATIENCE.as_secs())]
    Hangs,
    #[error("it ended with {status}{output}")]
    Fails { status: std::process::ExitStatus, output: String },
    #[error("it does not print the property {0}")]
    Lacks(&'static str),
}

/// `java_home` is for vm-worker, which takes its library from that variable.
pub fn identify(launcher: &Path, java_home: Option<&Path>) -> Result<Identity> {
    let options = &["-XshowSettings:properties", "-version"];
    let question = Question { launcher: launcher.to_owned(), java_home: java_home.map(Path::to_owned), options };
    let output = question.answer().map_err(|cause| question.refusal(&cause))?;
    let identity = parse(&output).map_err(|cause| question.refusal(&cause))?;
    if java_home.is_none() && identity.vm_name.starts_with(VM_WORKER) {
        // It would say the same if it were given the library that it has found by itself.
        answers().insert(Question { java_home: Some(identity.jdk.home.clone()), ..question }, Ok(output));
    }
    Ok(identity)
}

pub fn modules(java: &Path) -> Result<Vec<String>> {
    let question = Question { launcher: java.to_owned(), java_home: None, options: &["--list-modules"] };
    let output = question.answer().map_err(|cause| question.refusal(&cause))?;
    Ok(output.lines().filter_map(|line| line.split(['@', ' ']).next()).map(str::to_owned).collect())
}

/// Whether it implements the compile command `blackhole`. Only one that does objects when that is not unlocked.
pub fn has_blackholes(launcher: &Path, java_home: &Path) -> bool {
    let options = &["-XX:CompileCommand=blackhole,None.none", "-version"];
    let question = Question { launcher: launcher.to_owned(), java_home: Some(java_home.to_owned()), options };
    question.answer().is_ok_and(|output| output.contains("Blackhole compile option is experimental"))
}

/// Makes later questions start the launchers again. A process that outlives builds calls this.
pub fn forget_answers() {
    answers().clear();
}

type Answers = HashMap<Question, Result<Arc<str>, NoAnswer>>;

fn answers() -> std::sync::MutexGuard<'static, Answers> {
    static ANSWERS: LazyLock<Mutex<Answers>> = LazyLock::new(Mutex::default);
    ANSWERS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Question {
    fn answer(&self) -> Result<Arc<str>, NoAnswer> {
        answers().entry(self.clone()).or_insert_with(|| self.ask()).clone()
    }

    fn ask(&self) -> Result<Arc<str>, NoAnswer> {
        let (status, output) = self.run().map_err(|error| NoAnswer::DoesNotStart(error.to_string()))?;
        match status {
            None => Err(NoAnswer::Hangs),
            Some(status) if status.success() => Ok(output.into()),
            Some(status) => {
                let lines = output.lines().map(str::trim).filter(|line| !line.is_empty());
                Err(NoAnswer::Fails {
                    status,
                    output: lines.take(LINES_QUOTED).flat_map(|line| ["\n", line]).collect(),
                })
            }
        }
    }

    /// The output goes to a file, so a process that a script leaves behind holds nothing up.
    fn run(&self) -> std::io::Result<(Option<std::process::ExitStatus>, String)> {
        let mut log = tempfile::tempfile()?;
        let mut command = Command::new(&self.launcher);
        for name in UNSET_VARIABLES {
            command.env_remove(name);
        }
        command.env("LANG", "C.UTF-8").envs(self.java_home.iter().map(|home| ("JAVA_HOME", home)));
        command.args(self.options).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        let (mut child, deadline) = (command.spawn()?, Instant::now() + PATIENCE);
        while child.try_wait()?.is_none() && Instant::now() < deadline {
            std::thread::sleep(POLL);
        }
        let status = child.try_wait()?;
        if status.is_none() {
            child.kill().and_then(|()| child.wait())?;
        }
        let mut output = Vec::new();
        log.rewind().and_then(|()| log.read_to_end(&mut output))?;
        Ok((status, String::from_utf8_lossy(&output).into_owned()))
    }

    fn refusal(&self, cause: &NoAnswer) -> Error {
        VmError::Unidentified { launcher: self.launcher.clone(), options: self.options, cause: cause.clone() }.into()
    }
}

fn parse(output: &str) -> Result<Identity, NoAnswer> {
    let properties: HashMap<&str, &str> =
        output.lines().filter_map(|line| line.strip_prefix("    ")?.split_once(" = ")).collect();
    let get = |name| properties.get(name).map(|&value| value.to_owned()).ok_or(NoAnswer::Lacks(name));
    let (mut java_home, vm_name) = (PathBuf::from(get("java.home")?), get("java.vm.name")?);
    // That of vm-worker is a folder of links, which it makes so that it is its own `bin/java`.
    if vm_name.starts_with(VM_WORKER) {
        java_home = PathBuf::from(get("sun.boot.library.path")?);
        java_home.pop();
    }
    let home = match java_home.parent() {
        Some(outer) if java_home.ends_with("jre") && outer.join("bin/java").is_file() => outer,
        _ => &java_home,
    };
    // JDK 8 has no `jdk.debug`, and says it in the VM's version.
    let vm_version = get("java.vm.version")?;
    let debug = get("jdk.debug").unwrap_or_else(|_| match vm_version.rsplit('-').next() {
        Some("fastdebug") => "fastdebug".to_owned(),
        Some("debug") => "slowdebug".to_owned(),
        _ => "release".to_owned(),
    });
    let jdk = Jdk {
        home: home.canonicalize().unwrap_or_else(|_| home.to_owned()),
        version: get("java.version")?,
        build: get("java.runtime.version")?,
        vendor: get("java.vendor")?,
        debug,
    };
    Ok(Identity { jdk, vm_name })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_debug_build_of_jdk_8_is_told_by_its_vm_version_and_lives_above_its_jre() {
        let home = tempfile::tempdir().unwrap();
        std::fs::create_dir(home.path().join("bin")).unwrap();
        std::fs::write(home.path().join("bin/java"), "").unwrap();
        let output = format!(
            "Property settings:\n    java.home = {}/jre\n    java.runtime.version = 1.8.0_472-b08\n    \
             java.vendor = A, Inc.\n    java.version = 1.8.0_472\n    java.vm.name = OpenJDK 64-Bit Server VM\n    \
             java.vm.version = 25.472-b08-fastdebug\n",
            home.path().display()
        );
        let jdk = parse(&output).unwrap().jdk;
        assert_eq!((jdk.release(), &jdk.home), (8, &home.path().canonicalize().unwrap()));
        assert_eq!(jdk.describe(), "1.8.0_472-b08 (A, Inc., fastdebug)");
        assert!(matches!(parse(&output.replace("java.version", "x")), Err(NoAnswer::Lacks("java.version"))));
    }
}
