//! `test.jdk`: a JDK whose `bin/java` is the VM under test.

use std::collections::BTreeSet;
use std::fs::Permissions;
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::Vm;
use crate::build::{Cache, Key};
use crate::error::{IoContext, Result};
use crate::process::{shell_word, text};

/// The VM's own JDK if it is that JDK's launcher. Otherwise a cached folder of links to all of the JDK but `java`.
pub fn home(vm: &Vm) -> Result<PathBuf> {
    if vm.launcher.canonicalize().ok() == vm.jdk.home.join("bin/java").canonicalize().ok() {
        return Ok(vm.jdk.home.clone());
    }
    let cache = Cache::open()?;
    let entry = cache.entry(Key::default().add("test.jdk").add(script(vm)).add(&vm.jdk.build));
    // Every attempt asks, and the check reads each link.
    static CHECKED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    let is_new = CHECKED.lock().unwrap_or_else(PoisonError::into_inner).insert(entry.clone());
    if !entry.is_dir() || is_new && !cache.holds(&entry) {
        let draft = cache.draft()?;
        fill(draft.path(), vm).cannot("write", draft.path())?;
        cache.publish(draft, &entry)?;
    }
    Ok(entry)
}

fn fill(image: &Path, vm: &Vm) -> io::Result<()> {
    link_all_but("bin", &vm.jdk.home, image)?;
    std::fs::create_dir(image.join("bin"))?;
    link_all_but("java", &vm.jdk.home.join("bin"), &image.join("bin"))?;
    let java = image.join("bin/java");
    std::fs::write(&java, script(vm))?;
    std::fs::set_permissions(java, Permissions::from_mode(0o755))
}

/// Through a link, a launcher that finds its files by its own name would look in the wrong place.
fn script(vm: &Vm) -> String {
    let [home, launcher] = [&vm.jdk.home, &vm.launcher].map(|path| shell_word(&text(path)));
    format!("#!/bin/sh\nJAVA_HOME={home} exec {launcher} \"$@\"\n")
}

fn link_all_but(name: &str, original: &Path, copy: &Path) -> io::Result<()> {
    for entry in original.read_dir()? {
        let entry = entry?;
        if entry.file_name() != name {
            symlink(entry.path(), copy.join(entry.file_name()))?;
        }
    }
    Ok(())
}
