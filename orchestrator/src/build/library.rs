//! The Java libraries that this program embeds. Each JDK compiles them for itself, so they are written in Java 8.

use std::path::PathBuf;

use include_dir::{Dir, include_dir};

use super::javac::{Diagnostics, Javac, Unit};
use super::{BuildError, Cache, Key, entry_name, files_under};
use crate::catalog::Classes;
use crate::error::Result;

static JAVA: Dir = include_dir!("$CARGO_MANIFEST_DIR/java");

/// The folders of the support library as a test with a harness gets it.
const WITH_HARNESS: &[&str] = &["support", "bench", "litmus"];

/// Folders of classes in the cache. Only those that some test wants are built.
pub struct Libraries {
    support: PathBuf,
    support_with_harness: Option<PathBuf>,
    whitebox: Option<PathBuf>,
}

impl Libraries {
    /// `compiler` stands for the JDK that `javac` runs.
    pub async fn build(wanted: &[&Classes], compiler: &Key, javac: &mut Javac<'_>) -> Result<Libraries> {
        let support = compile(&["support"], compiler, javac).await?;
        let mut libraries = Libraries { support, support_with_harness: None, whitebox: None };
        if wanted.iter().any(|classes| classes.whitebox) {
            libraries.whitebox = Some(compile(&["whitebox"], compiler, javac).await?);
        }
        if wanted.iter().any(|classes| classes.bench) {
            libraries.support_with_harness = Some(compile(WITH_HARNESS, compiler, javac).await?);
        }
        Ok(libraries)
    }

    pub fn support_for(&self, classes: &Classes) -> PathBuf {
        self.support_with_harness.as_ref().filter(|_| classes.bench).unwrap_or(&self.support).clone()
    }

    pub fn whitebox_for(&self, classes: &Classes) -> Option<PathBuf> {
        if classes.whitebox { self.whitebox.clone() } else { None }
    }
}

/// The source root of the `support` or the `whitebox` library.
pub fn sources_of(library: &str) -> Result<PathBuf> {
    Cache::open()?.unpack(embedded(library)?)
}

/// Stands for all the embedded sources.
pub fn version() -> Key {
    Key::default().add_embedded(&JAVA).clone()
}

pub fn embedded(folder: &str) -> Result<&'static Dir<'static>> {
    JAVA.get_dir(folder).ok_or_else(|| BuildError::NotEmbedded(folder.to_owned()).into())
}

/// Compiles several libraries into one folder.
async fn compile(names: &[&str], compiler: &Key, javac: &mut Javac<'_>) -> Result<PathBuf> {
    let (cache, mut key, mut sources) = (javac.cache, compiler.clone(), Vec::new());
    for name in names {
        let folder = cache.unpack(embedded(name)?)?;
        key.add(name).add(entry_name(folder.parent().unwrap_or(&folder)));
        sources.extend(files_under(&folder, &["java"]));
    }
    let entry = cache.entry(&key);
    if cache.holds(&entry) {
        return Ok(entry);
    }
    if javac.jdk.recorder_settings().is_none() {
        sources.retain(|source| !source.ends_with("RecordingDigest.java"));
    }
    // Concatenation through invokedynamic would add its bootstrap to the start-up of every test.
    let options = vec!["-XDstringConcat=inline".to_owned()];
    let unit = Unit { options, sources, ..Unit::default() };
    match javac.compile(&[&unit], || ()).await?.remove(0) {
        Ok(draft) => cache.publish(draft, &entry).map(|()| entry),
        Err(Diagnostics(messages)) => {
            let (names, jdk) = (names.join(" and "), javac.jdk.describe());
            Err(BuildError::LibraryFails { names, jdk, messages }.into())
        }
    }
}
