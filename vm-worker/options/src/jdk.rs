//! Finds the installed JDK whose class library and native libraries the VM runs.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs, iter};

const MAJOR: &str = "17";
const DISTRIBUTION_FOLDER: &str = "/usr/lib/jvm";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Jdk {
    /// Without symbolic links.
    pub home: PathBuf,
    /// Such as `17.0.9`.
    pub version: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "Error: no JDK {MAJOR} in JAVA_HOME, on PATH or in {DISTRIBUTION_FOLDER}{}.\n\
     Install one (on Debian or Ubuntu: apt install openjdk-{MAJOR}-jdk-headless), or point JAVA_HOME at it.",
    others.iter().map(|jdk| format!("; {} is version {}", jdk.home.display(), jdk.version)).collect::<String>()
)]
pub struct JdkError {
    /// The JDKs of other versions that were found.
    pub others: Vec<Jdk>,
}

impl Jdk {
    /// Looks in `JAVA_HOME`, then on `PATH`, then in the distribution's folder.
    pub fn find() -> Result<Jdk, JdkError> {
        let path = env::var_os("PATH").unwrap_or_default();
        Jdk::find_in(env::var_os("JAVA_HOME").map(PathBuf::from), &path, Path::new(DISTRIBUTION_FOLDER))
    }

    pub fn find_in(java_home: Option<PathBuf>, path: &OsStr, distribution_folder: &Path) -> Result<Jdk, JdkError> {
        let home_of = |bin: PathBuf| Some(bin.join("java").canonicalize().ok()?.ancestors().nth(2)?.to_owned());
        let installed = iter::once_with(|| {
            let entries = fs::read_dir(distribution_folder).into_iter().flatten().flatten();
            let mut homes: Vec<_> = entries.map(|entry| entry.path()).collect();
            homes.sort();
            homes
        });
        let homes = java_home.into_iter().chain(env::split_paths(path).filter_map(home_of)).chain(installed.flatten());
        let mut others = Vec::new();
        for jdk in homes.filter_map(|home| Jdk::at(&home)) {
            if jdk.version.split(['.', '-', '+']).next() == Some(MAJOR) {
                return Ok(jdk);
            }
            if !others.contains(&jdk) {
                others.push(jdk);
            }
        }
        Err(JdkError { others })
    }

    /// A folder without the module image is what a removed package leaves behind.
    fn at(home: &Path) -> Option<Jdk> {
        let release = fs::read_to_string(home.join("release")).ok().filter(|_| home.join("lib/modules").is_file())?;
        let version = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="))?;
        Some(Jdk { home: home.canonicalize().ok()?, version: version.trim_matches('"').into() })
    }
}
