//! The VMs that tests run on: what `--vm` names. A VM is identified from its files, without being started.

mod cell;
pub mod jdk;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::cell::Cell;
pub use self::jdk::Jdk;
use crate::error::{Error, Result};

pub const VM_WORKER: &str = "vm-worker";
pub const HOTSPOT: &str = "hotspot";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vm {
    /// What results call it: its kind, unless the user chose a label or two VMs are of one kind.
    pub name: String,
    /// `vm.name` in `requires`: `vm-worker`, `hotspot`, `openj9`, or the file name of any other launcher.
    pub kind: String,
    /// A program that takes the command line of `java`.
    pub launcher: PathBuf,
    /// The JDK whose class library it runs.
    pub home: PathBuf,
    pub version: String,
}

impl Vm {
    /// Reads `NAME`, `PATH` or `LABEL=PATH`. Whether the launcher exists is left to [`Vm::check`], since listing tests
    /// does not need it.
    pub fn resolve(text: &str, jdk: &Jdk) -> Result<Vm> {
        if let Some((label, target)) =
            text.split_once('=').filter(|(label, _)| !label.is_empty() && !label.contains('/'))
        {
            return Ok(Vm { name: label.to_owned(), ..Vm::resolve(target, jdk)? });
        }
        let launcher = match text {
            VM_WORKER => vm_worker(),
            HOTSPOT => jdk.tool("java"),
            _ => find_launcher(text)?,
        };
        let own_jdk = jdk::home_of(&launcher).and_then(|home| Jdk::at(&home));
        let file_name = launcher.file_stem().unwrap_or_default().to_string_lossy();
        let kind = match &own_jdk {
            _ if file_name == VM_WORKER => VM_WORKER,
            Some(own) if own.home.join("lib/j9vm").exists() => "openj9",
            Some(_) => HOTSPOT,
            None => &file_name,
        };
        let Jdk { home, version } = own_jdk.unwrap_or_else(|| jdk.clone());
        if jdk::major(&version) < jdk::major(&jdk.version) {
            return Err(Error::Usage(format!("{text} is Java {version}; tests are compiled for Java {}", jdk.version)));
        }
        Ok(Vm { name: kind.to_owned(), kind: kind.to_owned(), launcher, home, version })
    }

    /// Several VMs, each with a name of its own.
    pub fn resolve_all(texts: &[String], jdk: &Jdk) -> Result<Vec<Vm>> {
        let mut vms: Vec<Vm> = Vec::new();
        for text in texts {
            let mut vm = Vm::resolve(text, jdk)?;
            let first_name = vm.name.clone();
            for number in 2.. {
                if vms.iter().all(|other| other.name != vm.name) {
                    break;
                }
                vm.name = format!("{first_name}-{number}");
            }
            vms.push(vm);
        }
        Ok(vms)
    }

    pub fn check(&self) -> Result<()> {
        if which::which(&self.launcher).is_ok() {
            return Ok(());
        }
        let advice = if self.kind == VM_WORKER {
            "; build it with `cargo build --release`, or name another VM with --vm"
        } else {
            ""
        };
        Err(Error::Usage(format!("the VM {} is not an executable file{advice}", self.launcher.display())))
    }
}

/// The one beside this program, then the one on `PATH`.
fn vm_worker() -> PathBuf {
    let beside = std::env::current_exe().unwrap_or_default().with_file_name(VM_WORKER);
    if beside.is_file() { beside } else { which::which(VM_WORKER).unwrap_or(beside) }
}

fn find_launcher(text: &str) -> Result<PathBuf> {
    let in_home = Path::new(text).join("bin/java");
    let found = which::which(text).ok().or_else(|| [in_home, text.into()].into_iter().find(|path| path.is_file()));
    found.and_then(|path| std::path::absolute(path).ok()).ok_or_else(|| {
        Error::Usage(format!(
            "--vm {text}: not {VM_WORKER}, {HOTSPOT}, a program on PATH, a launcher or a JDK's folder"
        ))
    })
}
