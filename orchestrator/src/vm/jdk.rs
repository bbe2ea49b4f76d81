//! One build of a JDK, as its launcher describes it.

use std::path::{Path, PathBuf};

use super::{VmError, launcher};
use crate::error::Result;

/// The first release that has modules.
pub const MODULAR: u32 = 9;

/// Runs of stressctl 0.1 have only `home` and `version`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Jdk {
    /// The folder that holds `bin`. For JDK 8 it is the one above `jre`.
    pub home: PathBuf,
    /// `java.version`
    pub version: String,
    /// `java.runtime.version`
    pub build: String,
    pub vendor: String,
    /// `release`, `fastdebug` or `slowdebug`.
    pub debug: String,
}

impl Jdk {
    /// The JDK in a folder. `source` is the option or variable that named it.
    pub fn at(folder: &Path, source: &str) -> Result<Jdk> {
        Ok(launcher::identify(&java_in(folder, source)?, None)?.jdk)
    }

    /// 17 for 17.0.2.
    pub fn release(&self) -> u32 {
        major(&self.version)
    }

    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(name)
    }

    /// The folder of the class library and the native libraries.
    pub fn lib(&self) -> PathBuf {
        let of_jre = self.home.join("jre/lib");
        if self.release() < MODULAR && of_jre.is_dir() { of_jre } else { self.home.join("lib") }
    }

    /// The flight recorder's default settings, which only a JDK that has the recorder has.
    pub fn recorder_settings(&self) -> Option<PathBuf> {
        Some(self.lib().join("jfr/default.jfc")).filter(|file| file.is_file())
    }

    pub fn has_module(&self, name: &str) -> Result<bool> {
        Ok(launcher::modules(&self.tool("java"))?.iter().any(|module| module == name))
    }

    /// `25.0.3+9-LTS (Eclipse Adoptium, fastdebug)`
    pub fn describe(&self) -> String {
        let build = if self.build.is_empty() { &self.version } else { &self.build };
        let mut details = vec![self.vendor.as_str(), self.debug.as_str()];
        details.retain(|detail| !["", "release"].contains(detail));
        if details.is_empty() { build.clone() } else { format!("{build} ({})", details.join(", ")) }
    }
}

pub(super) fn java_in(folder: &Path, source: &str) -> Result<PathBuf> {
    let java = folder.canonicalize().map(|home| home.join("bin/java")).ok().filter(|java| java.is_file());
    java.ok_or_else(|| VmError::NotAJdk { named_by: source.to_owned(), folder: folder.to_owned() }.into())
}

/// 17 for `17.0.2`, 8 for `1.8.0`.
pub fn major(version: &str) -> u32 {
    let version = version.strip_prefix("1.").unwrap_or(version);
    version.split(|c: char| !c.is_ascii_digit()).next().and_then(|digits| digits.parse().ok()).unwrap_or(0)
}
