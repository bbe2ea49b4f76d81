//! The JDKs and launchers of a run's cells, as bundles. Two builds are the same if their bundles are, wherever they lie
//! and whatever they are called: a version string cannot tell one engineer's build from the next.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use stressctl_cluster::bundle;
use walkdir::DirEntry;

use super::wire::Bundled;
use crate::error::{IoContext, Result};
use crate::vm::{Cell, Vm};

/// What every JDK's folder is called in its bundle.
const JDK: &str = "jdk";

/// No program reads these, and distributions package them apart.
const DOCUMENTATION: [&str; 3] = ["docs", "man", "src.zip"];

/// The JDK's own launcher is named by its place in the JDK, since it travels as a part of that.
pub fn as_submitted(cell: &Cell) -> Cell {
    let mut cell = cell.clone();
    let launcher = cell.vm.launcher.canonicalize().ok().filter(|launcher| launcher.starts_with(&cell.vm.jdk.home));
    cell.vm.launcher = launcher.unwrap_or(cell.vm.launcher);
    cell
}

pub fn homes(vm: &Vm) -> impl Iterator<Item = &PathBuf> {
    [&vm.jdk.home].into_iter().chain(vm.compile_jdk.iter().map(|jdk| &jdk.home))
}

/// vm-worker, or a script.
pub fn separate_launcher(vm: &Vm) -> Option<&PathBuf> {
    Some(&vm.launcher).filter(|launcher| !launcher.starts_with(&vm.jdk.home))
}

pub fn each_path(vm: &mut Vm, visit: impl FnMut(&mut PathBuf)) {
    let compiler = vm.compile_jdk.iter_mut().map(|jdk| &mut jdk.home);
    [&mut vm.launcher, &mut vm.jdk.home].into_iter().chain(compiler).for_each(visit);
}

/// A launcher that this host lacks is left out. It is then each agent's own.
pub fn of_cells(cells: &[Cell]) -> Result<Vec<Bundled>> {
    let mut names = BTreeMap::new();
    for Cell { vm, .. } in cells {
        names.extend(homes(vm).map(|home| (home, PathBuf::from(JDK))));
        if let Some(launcher) = separate_launcher(vm).filter(|launcher| launcher.exists()) {
            names.insert(launcher, launcher.file_name().unwrap_or_default().into());
        }
    }
    let bundled = |(path, name): (&PathBuf, PathBuf)| {
        Ok(Bundled { hash: hash(path, &name).cannot("read", path)?, path: path.clone(), name, is_build: true })
    };
    names.into_par_iter().map(bundled).collect()
}

pub fn hash(path: &Path, name: &Path) -> io::Result<String> {
    let mut hasher = blake3::Hasher::new();
    pack(path, name, &mut hasher)?;
    Ok(hasher.finalize().to_string())
}

/// What we may not read, such as a JDK's file of JMX passwords, our tests could not read either.
pub fn pack(path: &Path, name: &Path, out: impl Write) -> io::Result<()> {
    let is_wanted = |entry: &DirEntry| {
        let is_documentation = entry.depth() <= 2 && DOCUMENTATION.iter().any(|name| entry.file_name() == *name);
        !is_documentation && (!entry.file_type().is_file() || File::open(entry.path()).is_ok())
    };
    // The hasher is fastest on large blocks.
    let mut out = io::BufWriter::with_capacity(1 << 20, out);
    bundle::pack_input(path, name, is_wanted, &mut out)?;
    out.flush()
}
