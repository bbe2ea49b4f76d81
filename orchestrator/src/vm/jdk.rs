//! Finds the JDK 17 whose compiler builds the tests and whose class library vm-worker runs.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

const MAJOR: u32 = 17;
const DISTRIBUTION_FOLDER: &str = "/usr/lib/jvm";

#[derive(Clone, Debug)]
pub struct Jdk {
    pub home: PathBuf,
    pub version: String,
}

impl Jdk {
    /// Looks in `JAVA_HOME`, then on `PATH`, then in the distribution's folder.
    pub fn find() -> Result<Jdk> {
        let from_variable = std::env::var_os("JAVA_HOME").map(PathBuf::from);
        let on_path = which::which_all("javac").into_iter().flatten().filter_map(|javac| home_of(&javac));
        let mut installed: Vec<_> = Path::new(DISTRIBUTION_FOLDER)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        installed.sort();
        let homes = from_variable.into_iter().chain(on_path).chain(installed);
        homes
            .filter_map(|home| Jdk::at(&home))
            .find(|jdk| major(&jdk.version) == MAJOR && jdk.tool("javac").is_file())
            .ok_or_else(|| {
                Error::Usage(format!(
                    "no JDK {MAJOR} in JAVA_HOME, on PATH or in {DISTRIBUTION_FOLDER}; \
                     on Debian or Ubuntu, install openjdk-{MAJOR}-jdk-headless"
                ))
            })
    }

    /// The JDK or JRE in a folder, of any version.
    pub fn at(home: &Path) -> Option<Jdk> {
        let release = std::fs::read_to_string(home.join("release")).ok()?;
        let version = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="))?.trim_matches('"');
        Some(Jdk { home: home.canonicalize().ok()?, version: version.to_owned() })
    }

    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(name)
    }

    pub fn has_module(&self, name: &str) -> bool {
        let release = std::fs::read_to_string(self.home.join("release")).unwrap_or_default();
        let modules = release.lines().find_map(|line| line.strip_prefix("MODULES="));
        modules.is_none_or(|modules| modules.split(['"', ' ']).any(|module| module == name))
    }
}

/// The folder above the `bin` that really holds a tool.
pub(super) fn home_of(tool: &Path) -> Option<PathBuf> {
    Some(tool.canonicalize().ok()?.parent()?.parent()?.to_owned())
}

/// 17 for `17.0.2`, 8 for `1.8.0`.
pub fn major(version: &str) -> u32 {
    let version = version.strip_prefix("1.").unwrap_or(version);
    version.split(|c: char| !c.is_ascii_digit()).next().and_then(|digits| digits.parse().ok()).unwrap_or(0)
}
