//! Does a test's compile steps ahead of its attempts, in a warm compiler, and keeps the classes in the build cache.
//!
//! On this host that happens as the test's first attempt starts, on the CPU that it has reserved, so the first tests run
//! while the rest are not yet built. A fleet needs all classes before it starts.
//!
//! This only saves time: a step that is not in the cache, because it failed or might depend on what an earlier program
//! wrote, runs in its turn like any other. A test's entry has a *layer* for the steps before its first program, and one
//! for each later `@build`. A layer is a folder of the files that were written, named for the index of its last step.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use rayon::prelude::*;
use tokio::sync::OnceCell;
use tokio::task::spawn_blocking;

use super::BuildServers;
use super::javac::Tree;
use crate::build::inputs::{Inputs, Lister, Survey};
use crate::build::{Build, Built, Cache, Key};
use crate::catalog::jtreg::{Layout, Work};
use crate::catalog::{DEFAULT_TIMEOUT_MS, Step, Test};
use crate::error::{IoContext, Result};
use crate::files::copy_tree;
use crate::plan::Settings;
use crate::process::text;
use crate::vm::Jdk;

/// How the compiler's options begin that read no file and write only classes.
const PURE_OPTIONS: [&str; 26] = [
    "-g",
    "-XD",
    "-Xlint",
    "-Xdiags",
    "-Xdoclint",
    "-Xmaxerrs",
    "-Xmaxwarns",
    "-Xpkginfo",
    "-Xprefer",
    "--diags",
    "--should-stop",
    "--disable-line-doc-comments",
    "-Werror",
    "-nowarn",
    "-deprecation",
    "-parameters",
    "-implicit",
    "-proc:none",
    "-encoding",
    "-target",
    "--target",
    "--release",
    "--enable-preview",
    "--add-exports",
    "--add-modules",
    "--add-reads",
];

/// The steps of one test that can be done ahead.
struct Job<'a> {
    test: &'a Test,
    layout: &'a Layout,
    steps: Vec<usize>,
}

/// The cache entries that a sitting's jtreg tests lack, and the compilers that make them.
#[derive(Default)]
pub struct Prebuilder {
    pub servers: BuildServers,
    /// By entry. Tests in several cells may share one.
    missing: HashMap<PathBuf, Arc<Missing>>,
}

struct Missing {
    test: Arc<Test>,
    jdk: Jdk,
    support: PathBuf,
    inputs: Inputs,
    /// The entry is named after this survey's digest of `inputs`.
    survey: Arc<Survey>,
    tried: OnceCell<()>,
}

impl Prebuilder {
    /// Points each jtreg test's build at its cache entry, and notes the entries that are missing.
    pub fn plan(&mut self, tests: &[&Arc<Test>], builds: &mut [Build], jdk: &Jdk) -> Result<()> {
        let (mut lister, mut wanted) = (Lister::default(), Vec::new());
        for (&test, build) in tests.iter().zip(builds) {
            if let (Some(job), Ok(built)) = (Job::of(test), build) {
                wanted.push((test, lister.of_prebuild(test, job.layout), job, built));
            }
        }
        let cache = Cache::open()?;
        let survey = Arc::new(Survey::take(wanted.iter().map(|(_, inputs, ..)| inputs), &cache));
        let mut entries = HashMap::new();
        for (test, inputs, job, built) in wanted {
            let (mut key, support) = (Key::default(), built.support.clone());
            key.add(text(&support)).add(job.encode(Path::new("/"), jdk.release()).join("\0"));
            let entry = cache.entry(key.add(survey.digest(&inputs).as_bytes()));
            *built = Arc::new(Built { classes: Some(entry.clone()), support: support.clone(), ..Built::default() });
            let (test, jdk, survey) = (test.clone(), jdk.clone(), survey.clone());
            entries.insert(entry, Arc::new(Missing { test, jdk, support, inputs, survey, tried: OnceCell::new() }));
        }
        self.missing.par_extend(entries.into_par_iter().filter(|(entry, _)| !cache.holds(entry)));
        Ok(())
    }

    /// Tries to make a build's entry, unless that has been tried.
    pub async fn build(&self, built: &Built, settings: &Settings) -> Result<()> {
        match &built.classes {
            Some(entry) => self.build_entry(entry, settings).await,
            None => Ok(()),
        }
    }

    pub async fn build_all(
        &self,
        settings: &Settings,
        threads: usize,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<()> {
        let builds = stream::iter(self.missing.keys()).map(|entry| self.build_entry(entry, settings));
        let (mut builds, mut done) = (builds.buffer_unordered(threads), 0);
        progress(done, self.missing.len());
        while builds.next().await.transpose()?.is_some() {
            done += 1;
            progress(done, self.missing.len());
        }
        Ok(())
    }

    async fn build_entry(&self, entry: &Path, settings: &Settings) -> Result<()> {
        let Some(missing) = self.missing.get(entry) else { return Ok(()) };
        missing.tried.get_or_try_init(|| self.compile(missing.clone(), entry.to_owned(), settings)).await?;
        Ok(())
    }

    /// If the compiler breaks down, or an input has been written to since the survey, there is no entry.
    async fn compile(&self, missing: Arc<Missing>, entry: PathBuf, settings: &Settings) -> Result<()> {
        let cache = Cache::open()?;
        let (folder, job) = (cache.draft()?, Job::of(&missing.test).expect("it had one when it was planned"));
        let mut words = vec!["prebuild".to_owned(), text(folder.path())];
        words.extend(job.encode(&folder.path().join("work"), missing.jdk.release()));
        let limits = job.steps.iter().map(|&step| job.test.steps[step].timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS));
        let limit = settings.limit(limits.sum());
        if self.servers.ask(&missing.jdk, &missing.support, &words, limit).await.is_none() {
            return Ok(());
        }
        let publish = move || {
            let is_untouched = missing.survey.touched([&missing.inputs]).is_empty();
            if is_untouched { cache.publish(folder.path().join("entry"), &entry) } else { Ok(()) }
        };
        spawn_blocking(publish).await.cannot_do("store a test's classes")?
    }
}

impl<'a> Job<'a> {
    /// It goes on past programs, up to the first step that must see what they did. None if no step can be done ahead.
    fn of(test: &'a Test) -> Option<Job<'a>> {
        let leading = leading_steps(&test.steps);
        let mut steps: Vec<_> = (0..leading).collect();
        for (index, step) in test.steps.iter().enumerate().skip(leading) {
            match &step.action.jtreg()?.work {
                Work::Run(_) | Work::Shell(_) => {}
                Work::Compile(build) if build.sources.first().is_some_and(|first| first.unless.is_some()) => {
                    steps.push(index)
                }
                Work::Compile(_) | Work::Clean(_) => break,
            }
        }
        let layout = test.jtreg.as_ref()?;
        (!steps.is_empty()).then_some(Job { test, layout, steps })
    }

    fn encode(&self, root: &Path, release: u32) -> Vec<String> {
        let (tree, leading) = (Tree { test: self.test, layout: self.layout, root }, leading_steps(&self.test.steps));
        let mut words = Vec::new();
        for &index in &self.steps {
            let step = &self.test.steps[index];
            let arguments = match step.action.jtreg().map(|action| (action, &action.work)) {
                Some((action, Work::Compile(compilation))) => tree.compile(action, compilation, &step.flags, release),
                Some((_, Work::Clean(files))) => tree.clean(files),
                _ => continue,
            };
            let layer = if index + 1 < leading { String::new() } else { index.to_string() };
            words.extend([layer, arguments.len().to_string()].into_iter().chain(arguments));
        }
        words
    }
}

/// How many of the first steps do nothing but make and delete classes, from sources alone.
pub fn leading_steps(steps: &[Step]) -> usize {
    let only_builds = |step: &&Step| {
        let has_reference = |work: &Work| matches!(work, Work::Compile(compilation) if compilation.reference.is_some());
        let judges_output = step.action.jtreg().is_some_and(|action| has_reference(&action.work));
        needs_no_process(step) && step.expect.exit.is_none() && !judges_output
    };
    steps.iter().take_while(only_builds).count()
}

/// Whether a step only cleans or compiles, and depends on no property, working folder or annotation processor.
pub fn needs_no_process(step: &Step) -> bool {
    match step.action.jtreg().map(|action| &action.work) {
        Some(Work::Compile(compilation)) => {
            compilation.sources.iter().all(|source| source.file.is_absolute()) && are_pure(&step.flags)
        }
        work => matches!(work, Some(Work::Clean(_))),
    }
}

pub fn are_pure(options: &[String]) -> bool {
    let is_known =
        |word: &str| ["-source", "--source"].contains(&word) || PURE_OPTIONS.iter().any(|it| word.starts_with(it));
    options.iter().all(|word| !word.contains("${") && (!word.starts_with(['-', '@']) || is_known(word)))
}

/// Copies a step's layer into a class tree. False if the entry has no such layer.
pub fn install(entry: &Path, step: usize, tree: &Path) -> io::Result<bool> {
    let layer = entry.join(step.to_string());
    if layer.is_dir() { copy_tree(&layer, tree).map(|()| true) } else { Ok(false) }
}
