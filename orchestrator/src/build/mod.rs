//! Compiles the support library and each test's sources into the cache.
//!
//! Each distinct set of sources is compiled alone, so one test's compile error is that test's verdict and no other's.

mod cache;
mod javac;
mod shared;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::cache::{Cache, Key, files_under};
use self::javac::{Javac, Unit};
pub use self::javac::{OPTIONS as JAVAC_OPTIONS, QUICK_START, compiler_vm};
pub use self::shared::SharedCompiler;
use crate::catalog::Classes;
use crate::error::{Error, Result};
use crate::vm::Jdk;
use crate::vm::jdk::MODULAR;

static JAVA: Dir = include_dir!("$CARGO_MANIFEST_DIR/java");

/// Folders of classes in the cache. Nothing may write to them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Built {
    /// The test's own, with those that it uses from source libraries. None if it has no sources. For a jtreg
    /// test, the entry of [`crate::jtreg::prebuild`].
    pub classes: Option<PathBuf>,
    pub support: PathBuf,
    pub whitebox: Option<PathBuf>,
    /// Stands for the contents of a catalog test's sources and libraries.
    pub digest: u64,
}

/// A test's classes, or the compiler's messages, or the test's `fault`.
pub type Build = Result<Arc<Built>, Arc<str>>;

/// Builds each of `wanted`. `progress` hears how many compilations are done, and of how many.
pub async fn build(
    wanted: &[&Classes],
    jdk: &Jdk,
    threads: usize,
    mut progress: impl FnMut(usize, usize),
) -> Result<Vec<Build>> {
    let cache = Cache::open()?;
    let mut javac = Javac::new(jdk, &cache, threads);
    let mut base = Key::default();
    base.add(&jdk.build).add(crate::process::text(&jdk.home)).add(JAVAC_OPTIONS.join(" "));
    let support = own_library(&["support"], &base, &cache, &mut javac).await?;
    let whitebox = match wanted.iter().any(|classes| classes.whitebox) {
        true => Some(own_library(&["whitebox"], &base, &cache, &mut javac).await?),
        false => None,
    };
    let support_with_harness = match wanted.iter().any(|classes| classes.bench) {
        true => Some(own_library(&["support", "bench"], &base, &cache, &mut javac).await?),
        false => None,
    };

    let inputs: HashSet<&Path> = wanted.iter().flat_map(|classes| inputs_of(classes)).collect();
    let digests = inputs.into_par_iter().map(|path| (path, cache::digest(path))).collect();
    let planner = Planner { cache: &cache, jdk, base, support, support_with_harness, whitebox, digests };
    let (mut builds, mut missing) = (HashMap::<&Classes, Build>::new(), HashMap::new());
    for &classes in wanted {
        builds.entry(classes).or_insert_with(|| {
            let (built, unit) = planner.plan(classes)?;
            missing.extend(unit.filter(|unit| !unit.entry.is_dir()).map(|unit| (unit.entry.clone(), unit)));
            Ok(Arc::new(built))
        });
    }

    let (units, mut done): (Vec<Unit>, usize) = (missing.into_values().collect(), 0);
    progress(0, units.len());
    let count_one = || {
        done += 1;
        progress(done, units.len());
    };
    let failures = javac.compile(&units, count_one).await?;
    let result_of = |classes: &&Classes| {
        let built = builds[classes].clone()?;
        let messages = built.classes.as_ref().and_then(|entry| failures.get(entry));
        messages.map_or(Ok(built.clone()), |messages| Err(messages.as_str().into()))
    };
    Ok(wanted.iter().map(result_of).collect())
}

/// A test's own options for this compiler. JDK 8's hides the library's internals in its own way.
pub fn javac_options(classes: &Classes, compiler: &Jdk) -> Vec<String> {
    if compiler.release() >= MODULAR || classes.modules.is_empty() {
        return classes.compile_options();
    }
    ["-XDignore.symbol.file".to_owned()].into_iter().chain(classes.options.iter().cloned()).collect()
}

/// The source root of the `support` or the `whitebox` library.
pub fn sources_of(library: &str) -> Result<PathBuf> {
    Cache::open()?.unpack(embedded(library)?)
}

fn embedded(folder: &str) -> Result<&'static Dir<'static>> {
    JAVA.get_dir(folder).ok_or_else(|| Error::Fault(format!("this program was built without java/{folder}")))
}

/// Compiles libraries that are embedded in this program into one folder.
async fn own_library(names: &[&str], base: &Key, cache: &Cache, javac: &mut Javac<'_>) -> Result<PathBuf> {
    let (mut key, mut folders) = (base.clone(), Vec::new());
    for name in names {
        let sources = cache.unpack(embedded(name)?)?;
        key.add(name).add(entry_name(sources.parent().unwrap_or(&sources)));
        folders.push(sources);
    }
    let (entry, name) = (cache.entry(&key), names.join(" and "));
    if entry.is_dir() {
        return Ok(entry);
    }
    // Concatenation through invokedynamic would add its bootstrap to the start-up of every test.
    let options = vec!["-XDstringConcat=inline".to_owned()];
    let mut sources: Vec<_> = folders.iter().flat_map(|folder| cache::files_under(folder, &["java"])).collect();
    if javac.jdk.recorder_settings().is_none() {
        sources.retain(|source| !source.ends_with("RecordingDigest.java"));
    }
    let unit = Unit { entry: entry.clone(), class_path: Vec::new(), options, sources };
    match javac.compile(&[unit], || ()).await?.into_values().next() {
        Some(messages) => Err(Error::Fault(format!("the {name} library does not compile:\n{messages}"))),
        None => Ok(entry),
    }
}

fn entry_name(entry: &Path) -> &[u8] {
    entry.file_name().unwrap_or_default().as_encoded_bytes()
}

fn inputs_of(classes: &Classes) -> impl Iterator<Item = &Path> {
    classes.sources.iter().chain(&classes.libraries).map(PathBuf::as_path)
}

struct Planner<'a> {
    cache: &'a Cache,
    jdk: &'a Jdk,
    base: Key,
    support: PathBuf,
    support_with_harness: Option<PathBuf>,
    whitebox: Option<PathBuf>,
    digests: HashMap<&'a Path, std::io::Result<blake3::Hash>>,
}

impl Planner<'_> {
    /// Where a test's classes belong, and the compilation that puts them there.
    fn plan(&self, classes: &Classes) -> Result<(Built, Option<Unit>), Arc<str>> {
        let whitebox = self.whitebox.clone().filter(|_| classes.whitebox);
        let support = self.support_with_harness.as_ref().filter(|_| classes.bench).unwrap_or(&self.support);
        let options = javac_options(classes, self.jdk);
        let mut key = self.base.clone();
        key.add(options.join(" ")).add(classes.sources.len().to_le_bytes());
        for input in inputs_of(classes) {
            let digest = self.digests[input].as_ref();
            key.add(digest.map_err(|error| format!("error: cannot read {}: {error}", input.display()))?.as_bytes());
        }
        let built = Built { classes: None, support: support.clone(), whitebox, digest: key.number() };
        if classes.sources.is_empty() {
            return Ok((built, None));
        }
        let ours = || built.whitebox.iter().chain([&built.support]);
        ours().for_each(|library| _ = key.add(entry_name(library)));
        let entry = self.cache.entry(&key);
        let class_path = ours().chain(&classes.libraries).cloned().collect();
        let unit = Unit { entry: entry.clone(), class_path, options, sources: classes.sources.clone() };
        Ok((Built { classes: Some(entry), ..built }, Some(unit)))
    }
}
