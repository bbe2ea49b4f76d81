//! The JDKs on whose libraries the VM is tested.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use vm_options::Jdk;

/// Oldest first: the default one, and those that the VM supports among the folders that `scripts/test` names.
pub static ALL: LazyLock<Vec<Jdk>> = LazyLock::new(|| {
    let named = env::var_os("STRESSCTL_TEST_JDKS").unwrap_or_default();
    let supported = |home: PathBuf| Jdk::find_in(Some(home), OsStr::new(""), Path::new("")).ok();
    let mut jdks: Vec<Jdk> = env::split_paths(&named).filter_map(supported).collect();
    jdks.push(Jdk::find().unwrap());
    jdks.sort_by_key(Jdk::release);
    jdks.dedup_by_key(|jdk| jdk.release());
    jdks
});
