//! `test.jdk`: a JDK whose `bin/java` is the VM under test.

use std::collections::HashMap;
use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::Vm;
use crate::build::{Cache, Key};
use crate::error::{IoContext, Result};
use crate::process::{shell_word, text};

/// The `test.jdk` of each VM of a sitting. Those of the plan's cells are made before the first attempt; a hunt and an
/// agent add theirs as they come to them.
#[derive(Default)]
pub struct TestJdks {
    /// By the VM's launcher and its JDK's home.
    made: Mutex<HashMap<(PathBuf, PathBuf), PathBuf>>,
}

impl TestJdks {
    pub fn of(&self, vm: &Vm) -> Result<PathBuf> {
        let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (vm.launcher.clone(), vm.jdk.home.clone());
        if !made.contains_key(&key) {
            made.insert(key.clone(), make(vm)?);
        }
        Ok(made[&key].clone())
    }
}

/// The VM's own JDK if it is that JDK's launcher. Otherwise a cached folder of links to all of the JDK but `java`.
pub fn make(vm: &Vm) -> Result<PathBuf> {
    if vm.is_launcher_of_its_jdk() {
        return Ok(vm.jdk.home.clone());
    }
    let cache = Cache::open()?;
    let entry = cache.entry(Key::default().add("test.jdk").add(script(vm)).add(&vm.jdk.build));
    if !cache.holds(&entry) {
        let draft = cache.draft()?;
        fill(draft.path(), vm).cannot("write", draft.path())?;
        cache.publish(draft, &entry)?;
    }
    Ok(entry)
}

fn fill(image: &Path, vm: &Vm) -> io::Result<()> {
    let java = image.join("bin/java");
    std::fs::create_dir(image.join("bin"))?;
    std::fs::write(&java, script(vm))?;
    std::fs::set_permissions(java, Permissions::from_mode(0o755))?;
    vm_options::link_rest_of_jdk(&vm.jdk.home, image)
}

/// Through a link, a launcher that finds its files by its own name would look in the wrong place.
fn script(vm: &Vm) -> String {
    let [home, launcher] = [&vm.jdk.home, &vm.launcher].map(|path| shell_word(&text(path)));
    format!("#!/bin/sh\nJAVA_HOME={home} exec {launcher} \"$@\"\n")
}
