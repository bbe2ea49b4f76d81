//! Compiles the support library and each test's sources into the cache.
//!
//! Each distinct set of sources is compiled alone, so one test's compile error is that test's verdict and no other's.
//! A cached build equals a fresh one: an entry is named after the contents of all its inputs, is published only if none
//! of them was written to while the compiler ran, and is checked against its seal before it is used.

mod cache;
mod error;
pub mod inputs;
mod javac;
mod library;
mod seal;
mod shared;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::cache::{Cache, Key, files_under};
pub use self::error::BuildError;
use self::inputs::{Inputs, Lister, Survey};
use self::javac::{Diagnostics, Javac, Unit};
pub use self::javac::{OPTIONS as JAVAC_OPTIONS, QUICK_START, compiler_vm};
use self::library::Libraries;
pub use self::library::{sources_of, version as libraries_version};
pub use self::shared::SharedCompiler;
use crate::catalog::Classes;
use crate::error::Result;
use crate::vm::Jdk;
use crate::vm::jdk::MODULAR;

/// How often sources that are saved during their compilation are compiled.
const TRIES: usize = 3;

/// Their inputs are checked together, which costs a walk of each library.
const PUBLISHED_TOGETHER: usize = 128;

/// From this release on, javac runs annotation processors only when it is told to, or warns that it will.
const ASKS_FOR_PROCESSING: u32 = 21;

/// Folders of classes in the cache. Nothing may write to them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Built {
    /// The test's own, with those that it uses from source libraries. None if it has no sources. For a jtreg
    /// test, the entry of [`crate::jtreg::prebuild`].
    pub classes: Option<PathBuf>,
    pub support: PathBuf,
    pub whitebox: Option<PathBuf>,
    /// What its libraries name in `Class-Path`. They end its class path, since an agent's copy of a jar has no neighbours.
    pub named_by_jars: Vec<PathBuf>,
}

/// A test's classes, or the compiler's messages, or the test's `fault`.
pub type Build = Result<Arc<Built>, Arc<str>>;

/// A JDK that compiles, and the key that stands for its files in the names of cache entries.
pub struct Toolchain<'a> {
    pub jdk: &'a Jdk,
    key: Key,
}

impl<'a> Toolchain<'a> {
    pub fn survey(jdk: &'a Jdk) -> Result<Toolchain<'a>> {
        Ok(Toolchain::surveyed(jdk, &Survey::take([&Inputs::of_jdk(jdk)], &Cache::open()?)))
    }

    /// `survey` covers the JDK.
    pub fn surveyed(jdk: &'a Jdk, survey: &Survey) -> Toolchain<'a> {
        let mut key = Key::default();
        key.add(&jdk.build).add(survey.digest(&Inputs::of_jdk(jdk)).as_bytes()).add(JAVAC_OPTIONS.join(" "));
        Toolchain { jdk, key }
    }
}

/// Builds each of `wanted`. `progress` hears how many compilations are done, and of how many.
pub async fn build(
    wanted: &[&Classes],
    toolchain: &Toolchain<'_>,
    threads: usize,
    mut progress: impl FnMut(usize, usize),
) -> Result<Vec<Build>> {
    let (cache, compiler) = (Cache::open()?, toolchain.key.clone());
    let mut javac = Javac::new(toolchain.jdk, &cache, threads);
    let libraries = Libraries::build(wanted, &compiler, &mut javac).await?;
    let mut builder = Builder { javac, compiler, libraries, builds: HashMap::new() };

    let mut pending: IndexSet<&Classes> = wanted.iter().copied().collect();
    for _ in 0..TRIES {
        builder.try_to_build(&pending, &mut progress).await?;
        pending.retain(|classes| !builder.builds.contains_key(classes));
    }
    let still_changing =
        || Err(format!("error: its sources changed each of the {TRIES} times that they were compiled").into());
    Ok(wanted.iter().map(|classes| builder.builds.get(classes).cloned().unwrap_or_else(still_changing)).collect())
}

/// A test's own options for this compiler. JDK 8's hides the library's internals in its own way.
pub fn javac_options(classes: &Classes, compiler: &Jdk) -> Vec<String> {
    if compiler.release() < MODULAR && !classes.modules.is_empty() {
        return ["-XDignore.symbol.file".to_owned()].into_iter().chain(classes.options.iter().cloned()).collect();
    }
    let mut options = classes.compile_options();
    // Previews are those of the compiler's own release, which has to be named.
    if options.last().is_some_and(|option| option == "--enable-preview") {
        options.extend(["-source".to_owned(), compiler.release().to_string()]);
    }
    options
}

/// Copies an entry's classes into a folder that a test may write to.
pub fn copy_classes(entry: &Path, copy: &Path) -> std::io::Result<()> {
    crate::files::copy_tree(entry, copy)?;
    // A hunt's classes are in no entry, and have no seal.
    let _ = std::fs::remove_file(copy.join(seal::FILE));
    Ok(())
}

fn entry_name(entry: &Path) -> &[u8] {
    entry.file_name().unwrap_or_default().as_encoded_bytes()
}

struct Builder<'a> {
    javac: Javac<'a>,
    /// Stands for the JDK that compiles.
    compiler: Key,
    libraries: Libraries,
    builds: HashMap<&'a Classes, Build>,
}

/// A compilation, with the tests that wait for it. Tests in different places may have equal inputs.
struct Job<'a> {
    unit: Unit,
    inputs: Inputs,
    wanted_by: Vec<(&'a Classes, Arc<Built>)>,
}

impl<'a> Builder<'a> {
    /// Leaves out of `builds` those whose inputs were written to meanwhile.
    async fn try_to_build(
        &mut self,
        pending: &IndexSet<&'a Classes>,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<()> {
        let (cache, mut lister) = (self.javac.cache, Lister::default());
        let lists: Vec<Inputs> = pending.iter().map(|classes| lister.of_build(classes)).collect();
        let survey = Survey::take(&lists, cache);
        let mut jobs = IndexMap::<PathBuf, Job>::new();
        for (&classes, inputs) in pending.iter().zip(lists) {
            match self.plan(classes, &inputs, &survey, &mut lister) {
                Err(messages) => _ = self.builds.insert(classes, Err(messages)),
                Ok((built, unit)) => match built.classes.clone() {
                    None => _ = self.builds.insert(classes, Ok(Arc::new(built))),
                    Some(entry) => {
                        let job = Job { unit, inputs, wanted_by: Vec::new() };
                        jobs.entry(entry).or_insert(job).wanted_by.push((classes, Arc::new(built)));
                    }
                },
            }
        }
        let jobs = Vec::from_iter(jobs);
        let (held, missing): (Vec<_>, Vec<_>) = jobs.into_par_iter().partition(|(entry, _)| cache.holds(entry));
        for (_, job) in &held {
            self.settle(job, Ok(()));
        }

        let mut done = 0;
        for batch in missing.chunks(PUBLISHED_TOGETHER) {
            progress(done, missing.len());
            let count_one = || {
                done += 1;
                progress(done, missing.len());
            };
            let units: Vec<_> = batch.iter().map(|(_, job)| &job.unit).collect();
            let outputs = self.javac.compile(&units, count_one).await?;
            let touched: HashSet<_> = survey.touched(batch.iter().map(|(_, job)| &job.inputs));
            for ((entry, job), output) in batch.iter().zip(outputs) {
                if job.inputs.iter().any(|input| touched.contains(input)) {
                    // The compiler keeps jars open, and would go on reading the old ones.
                    self.javac.stop();
                    continue;
                }
                let outcome = match output {
                    Ok(draft) => cache.publish(draft, entry).map(Ok)?,
                    Err(Diagnostics(messages)) => Err(messages.into()),
                };
                self.settle(job, outcome);
            }
        }
        Ok(())
    }

    fn settle(&mut self, job: &Job<'a>, outcome: Result<(), Arc<str>>) {
        for (classes, built) in &job.wanted_by {
            self.builds.insert(classes, outcome.clone().map(|()| built.clone()));
        }
    }

    /// Where a test's classes belong, and the compilation that makes them.
    fn plan(
        &self,
        classes: &Classes,
        inputs: &Inputs,
        survey: &Survey,
        lister: &mut Lister,
    ) -> Result<(Built, Unit), Arc<str>> {
        let is_named = |path: &Path| classes.sources.iter().chain(&classes.libraries).any(|named| named == path);
        if let Some((path, error)) = survey.unreadable(inputs, is_named) {
            return Err(format!("error: cannot read {}: {error}", path.display()).into());
        }
        let (support, whitebox) = (self.libraries.support_for(classes), self.libraries.whitebox_for(classes));
        let mut named_by_jars = lister.class_path(classes);
        named_by_jars.retain(|entry| !classes.libraries.contains(entry) && entry.exists());
        let mut built = Built { classes: None, support, whitebox, named_by_jars };
        let has_processor = lister.has_processor(classes);
        let mut options = javac_options(classes, self.javac.jdk);
        if has_processor && self.javac.jdk.release() >= ASKS_FOR_PROCESSING {
            options.push("-proc:full".to_owned());
        }
        let ours: Vec<PathBuf> = built.whitebox.iter().chain([&built.support]).cloned().collect();
        if !classes.sources.is_empty() {
            let mut key = self.compiler.clone();
            key.add(options.join("\0")).add(classes.sources.len().to_le_bytes()).add(survey.digest(inputs).as_bytes());
            for library in &ours {
                key.add(entry_name(library));
            }
            built.classes = Some(self.javac.cache.entry(&key));
        }
        let class_path = ours.into_iter().chain(classes.libraries.iter().cloned()).collect();
        Ok((built, Unit { class_path, options, sources: classes.sources.clone(), runs_processors: has_processor }))
    }
}
