//! The VMs that tests run on: what `--vm` and `--jdk` name.
//!
//! A cell's VM is resolved once, before the plan, into all that later stages need: its launcher, its JDK's build and its
//! compiler. Nothing after the plan looks for a JDK.

mod cell;
mod choice;
mod error;
pub mod jdk;
mod launcher;
pub mod test_jdk;

use std::path::{Path, PathBuf};

pub use self::cell::Cell;
pub use self::choice::{JdkChoice, JdkOptions, NamedJdk, split_label};
pub use self::error::VmError;
pub use self::jdk::Jdk;
pub use self::launcher::forget_answers;
use crate::error::{Error, Result};

pub const VM_WORKER: &str = "vm-worker";
pub const HOTSPOT: &str = "hotspot";

#[derive(Clone, Debug, PartialEq)]
pub struct Vm {
    /// What results call it: its kind, a script's file name, or the user's label.
    pub name: String,
    /// `vm.name` in `requires`: `vm-worker`, `hotspot`, `openj9`, or the file name of any other VM's launcher.
    pub kind: String,
    /// A program that takes the command line of `java`.
    pub launcher: PathBuf,
    /// The JDK whose class library it runs.
    pub jdk: Jdk,
    /// `--compile-jdk`
    pub compile_jdk: Option<Jdk>,
}

impl Vm {
    /// Reads `NAME`, `PATH` or `LABEL=PATH`. Whether vm-worker can run is left to [`Vm::check`], since listing tests does
    /// not need it.
    pub fn resolve(text: &str, choice: &JdkChoice) -> Result<Vm> {
        let (label, target) = split_label(text);
        let vm = match target {
            VM_WORKER => Vm::of_launcher(vm_worker(), choice)?,
            HOTSPOT => {
                let vm = Vm::of_launcher(choice.java()?, choice)?;
                Vm { name: vm.kind.clone(), ..vm }
            }
            _ => Vm::of_launcher(find_launcher(target)?, choice)?,
        };
        Ok(Vm { name: label.map_or(vm.name, str::to_owned), ..vm })
    }

    /// Several VMs, each with a name of its own.
    pub fn resolve_all(texts: &[String], choice: &JdkChoice) -> Result<Vec<Vm>> {
        let mut vms: Vec<Vm> = Vec::new();
        for text in texts {
            let vm = Vm::resolve(text, choice)?;
            let name = unused_name(&vm.name, |name| vms.iter().any(|other| other.name == name));
            vms.push(Vm { name, ..vm });
        }
        Ok(vms)
    }

    /// Whether `--jdk` decides the JDK of what this text names. Any other launcher brings its own.
    pub fn takes_a_jdk(text: &str) -> bool {
        let (_, target) = split_label(text);
        target == HOTSPOT || is_vm_worker(Path::new(target)) && !Path::new(target).join("bin/java").is_file()
    }

    /// The VM that `text` names, on this one's JDK and with its compiler.
    pub fn sibling(&self, text: &str) -> Result<Vm> {
        let choice = JdkChoice { home: Some(self.jdk.home.clone()), compile_jdk: Some(self.compiler().clone()) };
        Vm::resolve(text, &choice)
    }

    /// A recorded VM as the build that is at its paths now.
    pub fn as_it_is_now(&self) -> Result<Vm> {
        let compile_jdk = self.compile_jdk.as_ref().map(|jdk| Jdk::at(&jdk.home, "the run's --compile-jdk"));
        let choice = JdkChoice { home: Some(self.jdk.home.clone()), compile_jdk: compile_jdk.transpose()? };
        Ok(Vm { name: self.name.clone(), ..Vm::of_launcher(self.launcher.clone(), &choice)? })
    }

    fn of_launcher(launcher: PathBuf, choice: &JdkChoice) -> Result<Vm> {
        let compile_jdk = choice.compile_jdk.clone();
        if is_vm_worker(&launcher) {
            let jdk = match choice.named_home()? {
                Some(home) => library_of(&launcher, &home)?,
                // Only then may vm-worker look further than `PATH`, for a library that it supports.
                None => launcher::identify(&launcher, None).or_else(|_| launcher::identify(&choice.java()?, None))?.jdk,
            };
            return Ok(Vm { name: VM_WORKER.to_owned(), kind: VM_WORKER.to_owned(), launcher, jdk, compile_jdk });
        }
        let launcher::Identity { jdk, vm_name } = launcher::identify(&launcher, None)?;
        let file_name = launcher.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let kinds = [(VM_WORKER, VM_WORKER), ("OpenJ9", "openj9"), ("OpenJDK", HOTSPOT), ("HotSpot", HOTSPOT)];
        let kind = kinds.into_iter().find(|(mark, _)| vm_name.contains(mark));
        let kind = kind.map_or(file_name.clone(), |(_, kind)| kind.to_owned());
        let name = if file_name == "java" { kind.clone() } else { file_name };
        Ok(Vm { name, kind, launcher, jdk, compile_jdk })
    }

    /// What `--vm` takes to name a VM of this kind, on whichever JDK is chosen.
    pub fn as_option(&self) -> String {
        if self.kind == HOTSPOT && self.is_launcher_of_its_jdk() {
            HOTSPOT.to_owned()
        } else {
            crate::process::text(&self.launcher)
        }
    }

    fn is_launcher_of_its_jdk(&self) -> bool {
        self.launcher.canonicalize().ok() == self.jdk.tool("java").canonicalize().ok()
    }

    /// The JDK whose javac builds the tests.
    pub fn compiler(&self) -> &Jdk {
        self.compile_jdk.as_ref().unwrap_or(&self.jdk)
    }

    /// Whether its compilers can keep a value alive for a benchmark, at no cost.
    pub fn has_compiler_blackholes(&self) -> bool {
        [HOTSPOT, VM_WORKER].contains(&self.kind.as_str()) && launcher::has_blackholes(&self.launcher, &self.jdk.home)
    }

    /// Whether the launcher is vm-worker itself, which a script that starts it is not.
    pub fn can_fork(&self) -> bool {
        self.kind == VM_WORKER && is_vm_worker(&self.launcher)
    }

    /// Fails unless tests can be built for it and run on it, on the JDK that it claims.
    pub fn check(&self) -> Result<()> {
        let launcher = self.launcher.clone();
        if which::which(&launcher).is_err() {
            let is_ours = self.kind == VM_WORKER;
            return Err(if is_ours { VmError::NotBuilt(launcher) } else { VmError::NotExecutable(launcher) }.into());
        }
        if self.can_fork() {
            let answer = self.is_on_its_jdk();
            if !matches!(answer, Ok(true)) {
                let (Jdk { version, home, .. }, cause) = (self.jdk.clone(), answer.err().map(Box::new));
                return Err(VmError::UnsupportedLibrary { launcher, version, home, cause }.into());
            }
        }
        Ok(self.check_compiler()?)
    }

    /// `java.vm.name`
    pub fn product(&self) -> Result<String> {
        Ok(launcher::identify(&self.launcher, self.can_fork().then_some(&self.jdk.home))?.vm_name)
    }

    fn is_on_its_jdk(&self) -> Result<bool> {
        Ok(launcher::identify(&self.launcher, Some(&self.jdk.home))?.jdk.home == self.jdk.home)
    }

    fn check_compiler(&self) -> Result<(), VmError> {
        let (vm, home) = (self.name.clone(), self.compiler().home.clone());
        let (release, compiler_release) = (self.jdk.release(), self.compiler().release());
        if release.min(compiler_release) < OLDEST_RELEASE {
            Err(VmError::TooOld { vm, release: release.min(compiler_release) })
        } else if !self.compiler().tool("javac").is_file() {
            Err(VmError::NoCompiler { vm, home })
        } else if compiler_release > release {
            Err(VmError::CompilerTooNew { vm, release, compiler_release, home })
        } else {
            Ok(())
        }
    }
}

/// What the support library is written for.
const OLDEST_RELEASE: u32 = 8;

/// The JDK in `home`, as vm-worker sees it. The JDK's own launcher is started only if vm-worker does not run on it, which
/// [`Vm::check`] reports.
fn library_of(vm_worker: &Path, home: &Path) -> Result<Jdk> {
    let home = home.canonicalize().map_err(|error| Error::unreadable(home, error))?;
    match launcher::identify(vm_worker, Some(&home)) {
        Ok(identity) if identity.jdk.home == home => Ok(identity.jdk),
        _ => Jdk::at(&home, "--jdk"),
    }
}

fn is_vm_worker(launcher: &Path) -> bool {
    launcher.file_stem().is_some_and(|name| name == VM_WORKER)
}

/// `wanted`, or that with the first free number.
fn unused_name(wanted: &str, is_used: impl Fn(&str) -> bool) -> String {
    let mut names = std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{wanted}-{number}")));
    names.find(|name| !is_used(name)).expect("there is no last number")
}

/// The one beside this program, then the one on `PATH`.
fn vm_worker() -> PathBuf {
    let beside = std::env::current_exe().unwrap_or_default().with_file_name(VM_WORKER);
    if beside.is_file() { beside } else { which::which(VM_WORKER).unwrap_or(beside) }
}

fn find_launcher(text: &str) -> Result<PathBuf> {
    let in_home = Path::new(text).join("bin/java");
    let found = which::which(text).ok().or_else(|| [in_home, text.into()].into_iter().find(|path| path.is_file()));
    found.and_then(|path| std::path::absolute(path).ok()).ok_or_else(|| VmError::Unknown(text.to_owned()).into())
}
