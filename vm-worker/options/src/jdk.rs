//! Finds the installed JDK whose class library and native libraries the VM runs.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs, iter};

use crate::java_home::JDK_LINK;

const RELEASES: [u16; 3] = [17, 21, 25];
const NAMES: &str = "17, 21 or 25";
const DISTRIBUTION_FOLDER: &str = "/usr/lib/jvm";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Jdk {
    /// Without symbolic links.
    pub home: PathBuf,
    /// Such as `17.0.9`.
    pub version: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum JdkError {
    #[error(
        "Error: JAVA_HOME names {}, which is version {}. vm-worker runs on the class library of JDK {NAMES} only.",
        .0.home.display(), .0.version
    )]
    Unsupported(Jdk),
    #[error(
        "Error: JAVA_HOME names {}, which is not a JDK {NAMES}: it lacks lib/modules, or a release file with a version.",
        .0.display()
    )]
    NotAJdk(PathBuf),
    /// With the JDKs of other versions that were found.
    #[error(
        "Error: no JDK {NAMES} on PATH or in {DISTRIBUTION_FOLDER}{}.\n\
         Install one (on Debian or Ubuntu: apt install default-jdk-headless), or point JAVA_HOME at it.",
        .0.iter().map(|jdk| format!("; {} is version {}", jdk.home.display(), jdk.version)).collect::<String>()
    )]
    NotFound(Vec<Jdk>),
}

impl Jdk {
    /// The JDK behind the `java.home` whose `bin/java` started this process, or else the one in `JAVA_HOME`. Only
    /// without either does it look on `PATH`, and then in the distribution's folder.
    pub fn find() -> Result<Jdk, JdkError> {
        let command = PathBuf::from(env::args_os().next().unwrap_or_default());
        let own_home = command.ancestors().nth(2).filter(|home| home.join(JDK_LINK).is_symlink());
        let variable = || env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let path = env::var_os("PATH").unwrap_or_default();
        Jdk::find_in(own_home.map(Path::to_owned).or_else(variable), &path, Path::new(DISTRIBUTION_FOLDER))
    }

    pub fn find_in(java_home: Option<PathBuf>, path: &OsStr, distribution_folder: &Path) -> Result<Jdk, JdkError> {
        if let Some(home) = java_home {
            return match Jdk::at(&home) {
                Some(jdk) if !jdk.is_supported() => Err(JdkError::Unsupported(jdk)),
                Some(jdk) if jdk.has_modules() => Ok(jdk),
                _ => Err(JdkError::NotAJdk(home)),
            };
        }
        let home_of = |bin: PathBuf| Some(bin.join("java").canonicalize().ok()?.ancestors().nth(2)?.to_owned());
        let installed = iter::once_with(|| {
            let entries = fs::read_dir(distribution_folder).into_iter().flatten().flatten();
            let mut homes: Vec<_> = entries.map(|entry| entry.path()).collect();
            homes.sort();
            homes
        });
        let homes = env::split_paths(path).filter_map(home_of).chain(installed.flatten());
        let mut others = Vec::new();
        for jdk in homes.filter_map(|home| Jdk::at(&home)).filter(Jdk::has_modules) {
            if jdk.is_supported() {
                return Ok(jdk);
            }
            if !others.contains(&jdk) {
                others.push(jdk);
            }
        }
        Err(JdkError::NotFound(others))
    }

    fn at(home: &Path) -> Option<Jdk> {
        let home = home.join(JDK_LINK).canonicalize().or_else(|_| home.canonicalize()).ok()?;
        let release = fs::read_to_string(home.join("release")).ok()?;
        let version = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="))?;
        Some(Jdk { home, version: version.trim_matches('"').into() })
    }

    /// The first number of the version, or zero if it starts with none.
    pub fn release(&self) -> u16 {
        self.version.split(['.', '-', '+']).next().and_then(|number| number.parse().ok()).unwrap_or(0)
    }

    /// The major version of the newest class files that it runs.
    pub fn class_file_version(&self) -> u16 {
        self.release() + 44
    }

    fn is_supported(&self) -> bool {
        RELEASES.contains(&self.release())
    }

    /// A folder without the module image is what a removed package leaves behind.
    fn has_modules(&self) -> bool {
        self.home.join("lib/modules").is_file()
    }
}
