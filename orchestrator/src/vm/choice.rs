//! Which JDK `hotspot` and vm-worker stand for: `--jdk`, then `JAVA_HOME`, then `PATH`.

use std::path::{Path, PathBuf};

use super::jdk::java_in;
use super::{Cell, Jdk, Vm, VmError, launcher, unused_name};
use crate::error::Result;

#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct JdkOptions {
    /// The JDK of hotspot and the library of vm-worker, or LABEL=DIR; repeatable [default: JAVA_HOME, then PATH]
    #[arg(long, value_name = "DIR")]
    pub jdk: Vec<String>,
    /// Compile with this JDK, not with each cell's own
    #[arg(long, value_name = "DIR")]
    pub compile_jdk: Option<PathBuf>,
}

/// What one VM is resolved with.
#[derive(Clone, Debug, Default)]
pub struct JdkChoice {
    /// Without it, the environment decides.
    pub home: Option<PathBuf>,
    pub compile_jdk: Option<Jdk>,
}

/// A JDK among several: `jdk25`, or the user's label.
#[derive(Clone, Debug)]
pub struct NamedJdk {
    pub name: String,
    pub folder: PathBuf,
}

/// Reads `LABEL=TARGET` or `TARGET`. A path may hold `=` too.
pub fn split_label(text: &str) -> (Option<&str>, &str) {
    match text.split_once('=') {
        Some((label, target)) if !label.is_empty() && !label.contains('/') => (Some(label), target),
        _ => (None, text),
    }
}

impl JdkOptions {
    pub fn is_empty(&self) -> bool {
        self.jdk.is_empty() && self.compile_jdk.is_none()
    }

    /// The choice before any `--jdk`.
    pub fn base(&self) -> Result<JdkChoice> {
        let compile_jdk = self.compile_jdk.as_ref().map(|folder| Jdk::at(folder, "--compile-jdk")).transpose()?;
        Ok(JdkChoice { home: None, compile_jdk })
    }

    pub fn named(&self) -> Result<Vec<NamedJdk>> {
        let mut jdks: Vec<NamedJdk> = Vec::new();
        for (label, folder) in self.jdk.iter().map(|text| split_label(text)) {
            let jdk = NamedJdk::new(label, Path::new(folder), "--jdk")?;
            let name = unused_name(&jdk.name, |name| jdks.iter().any(|other| other.name == name));
            jdks.push(NamedJdk { name, ..jdk });
        }
        Ok(jdks)
    }

    /// A cell for each VM on each JDK. Its name says which JDK if there are several, or if the JDK has a label.
    pub fn cells(&self, vms: &[String]) -> Result<Vec<Cell>> {
        let base = self.base()?;
        let home = self.jdk.first().map(|text| PathBuf::from(split_label(text).1));
        if let Some(home) = &home {
            java_in(home, "--jdk")?;
            if !vms.iter().any(|text| Vm::takes_a_jdk(text)) {
                return Err(VmError::JdkIsIdle.into());
            }
        }
        // Finding a JDK's name may start its launcher.
        let jdks = if self.names_cells() { self.named()? } else { Vec::new() };
        let mut cells = Vec::new();
        for (text, vm) in vms.iter().zip(Vm::resolve_all(vms, &JdkChoice { home, ..base.clone() })?) {
            if !Vm::takes_a_jdk(text) || jdks.is_empty() {
                cells.push(Cell::new(vm, Vec::new()));
                continue;
            }
            for jdk in &jdks {
                let vm = Vm { name: vm.name.clone(), ..Vm::resolve(text, &base.with(jdk))? };
                cells.push(Cell::new(vm, Vec::new()).on_jdk(&jdk.name));
            }
        }
        Ok(cells)
    }

    pub fn names_cells(&self) -> bool {
        self.jdk.len() > 1 || self.jdk.iter().any(|text| split_label(text).0.is_some())
    }
}

impl NamedJdk {
    pub fn new(label: Option<&str>, folder: &Path, source: &str) -> Result<NamedJdk> {
        java_in(folder, source)?;
        let name = match label {
            Some(label) => label.to_owned(),
            None => format!("jdk{}", Jdk::at(folder, source)?.release()),
        };
        Ok(NamedJdk { name, folder: folder.to_owned() })
    }
}

impl JdkChoice {
    pub fn with(&self, jdk: &NamedJdk) -> JdkChoice {
        JdkChoice { home: Some(jdk.folder.clone()), compile_jdk: self.compile_jdk.clone() }
    }

    /// The folder of `--jdk` or of `JAVA_HOME`. One that is no JDK is an error, never passed over.
    pub fn named_home(&self) -> Result<Option<PathBuf>> {
        let (home, source) = match (&self.home, std::env::var_os("JAVA_HOME").filter(|home| !home.is_empty())) {
            (Some(home), _) => (home.clone(), "--jdk"),
            (None, Some(home)) => (home.into(), "JAVA_HOME"),
            (None, None) => return Ok(None),
        };
        java_in(&home, source).map(|_| Some(home))
    }

    /// The launcher of `hotspot`.
    pub fn java(&self) -> Result<PathBuf> {
        if let Some(home) = self.named_home()? {
            return java_in(&home, "--jdk");
        }
        let on_path = which::which("java").map_err(|_| VmError::NoJdk)?;
        // A version manager's shim may choose by the working folder, which each test has its own of.
        Ok(launcher::identify(&on_path.canonicalize().unwrap_or(on_path), None)?.jdk.tool("java"))
    }

    pub fn jdk(&self) -> Result<Jdk> {
        Ok(launcher::identify(&self.java()?, None)?.jdk)
    }
}
