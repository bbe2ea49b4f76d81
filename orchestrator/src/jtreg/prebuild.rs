//! Does tests' compile steps ahead, in one warm compiler, and keeps the classes in the build cache.
//!
//! This only saves time: a step that is not in the cache, because it failed or might depend on what an earlier program
//! wrote, runs in its turn like any other. A test's entry has a *layer* for the steps before its first program, and one
//! for each later `@build`. A layer is a folder of the files that were written, named for the index of its last step.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::javac::Tree;
use crate::build::inputs::{Inputs, Lister, Survey};
use crate::build::{Build, Built, Cache, Key, PUBLISHED_TOGETHER, compiler_vm};
use crate::catalog::jtreg::{Layout, Work};
use crate::catalog::{Step, Test};
use crate::error::{IoContext, Result};
use crate::files::{copy_tree, remove_tree};
use crate::process::text;
use crate::vm::Jdk;

const PREBUILDER: &str = "stressctl.jtreg.Prebuilder";

/// How the compiler's options begin that read no file and write only classes.
const PURE_OPTIONS: [&str; 18] = [
    "-g",
    "-XD",
    "-Xlint",
    "-Xdiags",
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

/// Points each jtreg test's build at its cache entry, and fills the entries that are missing.
pub async fn prebuild(
    tests: &[&Test],
    builds: &mut [Build],
    jdk: &Jdk,
    threads: usize,
    progress: impl FnMut(usize, usize),
) -> Result<()> {
    let jobs = tests.iter().zip(builds).filter_map(|(test, build)| Some((Job::of(test)?, build.as_mut().ok()?)));
    let jobs: Vec<_> = jobs.collect();
    let Some(support) = jobs.first().map(|(_, built)| built.support.clone()) else { return Ok(()) };
    let (cache, release, mut lister) = (Cache::open()?, jdk.release(), Lister::default());
    let lists: Vec<_> = jobs.iter().map(|(job, _)| lister.of_prebuild(job.test, job.layout)).collect();
    let survey = Survey::take(&lists, &cache);
    let mut entries = IndexMap::new();
    for ((job, built), inputs) in jobs.into_iter().zip(lists) {
        let mut key = Key::default();
        key.add(text(&support)).add(job.encode(Path::new("/"), release)).add(survey.digest(&inputs).as_bytes());
        let entry = cache.entry(&key);
        *built = Arc::new(Built { classes: Some(entry.clone()), support: support.clone(), ..Built::default() });
        entries.insert(entry.clone(), Missing { entry, job, inputs });
    }
    let entries = Vec::from_iter(entries.into_values());
    let missing: Vec<_> = entries.into_par_iter().filter(|wanted| !cache.holds(&wanted.entry)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let batch = Batch { folder: cache.draft()?, cache: &cache, survey, missing };
    for (number, Missing { job, .. }) in batch.missing.iter().enumerate() {
        let (file, encoded) = (batch.path(number, "job"), job.encode(&batch.path(number, "work"), release));
        std::fs::write(&file, format!("{}\0{encoded}", text(batch.path(number, "draft")))).cannot("write", &file)?;
    }
    batch.compile(&support, jdk, threads, progress).await
}

struct Missing<'a> {
    entry: PathBuf,
    job: Job<'a>,
    inputs: Inputs,
}

/// The jobs of one `Prebuilder`, which describes the files.
struct Batch<'a> {
    folder: TempDir,
    cache: &'a Cache,
    survey: Survey,
    missing: Vec<Missing<'a>>,
}

impl Batch<'_> {
    fn path(&self, job: usize, extension: &str) -> PathBuf {
        self.folder.path().join(format!("{job}.{extension}"))
    }

    async fn compile(
        &self,
        support: &Path,
        jdk: &Jdk,
        threads: usize,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<()> {
        let (java, count) = (jdk.tool("java"), self.missing.len());
        let mut command = compiler_vm(jdk);
        command.arg("-cp").arg(support).args([PREBUILDER, &count.to_string(), &threads.to_string()]);
        let mut process = command.current_dir(&self.folder).stderr(Stdio::null()).spawn().cannot("start", &java)?;
        let mut lines = BufReader::new(process.stdout.take().expect("it is piped")).lines();
        let (mut done, mut unpublished) = (0, Vec::new());
        progress(done, count);
        while let Ok(Some(line)) = lines.next_line().await {
            // The VM may print lines of its own.
            let Some(job) = line.parse().ok().filter(|&job| job < count) else { continue };
            unpublished.push(job);
            done += 1;
            progress(done, count);
            if unpublished.len() == PUBLISHED_TOGETHER {
                self.publish(&std::mem::take(&mut unpublished))?;
            }
        }
        process.kill().await.cannot("stop", &java)?;
        self.publish(&unpublished)
    }

    /// A job whose inputs were written to meanwhile gets no entry, and its test compiles in its turn.
    fn publish(&self, jobs: &[usize]) -> Result<()> {
        let touched = self.survey.touched(jobs.iter().map(|&job| &self.missing[job].inputs));
        for &job in jobs {
            let (Missing { entry, inputs, .. }, draft) = (&self.missing[job], self.path(job, "draft"));
            if draft.is_dir() && !inputs.iter().any(|input| touched.contains(input)) {
                self.cache.publish(draft, entry)?;
            }
            let _ = remove_tree(&self.path(job, "work"));
        }
        Ok(())
    }
}

impl<'a> Job<'a> {
    /// It goes on past programs, up to the first step that must see what they did.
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
        Some(Job { test, layout: test.jtreg.as_ref()?, steps })
    }

    fn encode(&self, root: &Path, release: u32) -> String {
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
        words.join("\0")
    }
}

/// How many of the first steps do nothing but make and delete classes, from sources alone.
pub fn leading_steps(steps: &[Step]) -> usize {
    let is_pure = |flag: &String| match flag.starts_with(['-', '@']) {
        true => {
            ["-source", "--source"].contains(&&flag[..]) || PURE_OPTIONS.iter().any(|start| flag.starts_with(start))
        }
        false => true,
    };
    let only_builds = |step: &&Step| match step.action.jtreg().map(|action| &action.work) {
        Some(Work::Compile(compilation)) => {
            let is_plain = step.expect.exit.is_none() && compilation.reference.is_none();
            let has_no_variable = compilation.sources.iter().all(|source| source.file.is_absolute());
            is_plain && has_no_variable && step.flags.iter().all(|flag| is_pure(flag) && !flag.contains("${"))
        }
        work => matches!(work, Some(Work::Clean(_))),
    };
    steps.iter().take_while(only_builds).count()
}

/// Copies a step's layer into a class tree. False if the entry has no such layer.
pub fn install(entry: &Path, step: usize, tree: &Path) -> io::Result<bool> {
    let layer = entry.join(step.to_string());
    if layer.is_dir() { copy_tree(&layer, tree).map(|()| true) } else { Ok(false) }
}
