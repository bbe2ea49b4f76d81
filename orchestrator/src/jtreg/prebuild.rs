//! Does tests' compile steps ahead, in one warm compiler, and keeps the classes in the build cache.
//!
//! This only saves time: a step that is not in the cache, because it failed or might depend on what an earlier program
//! wrote, runs in its turn like any other. A test's entry has a *layer* for the steps before its first program, and one
//! for each later `@build`. A layer is a folder of the files that were written, named for the index of its last step.

use std::collections::{HashMap, HashSet};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use rayon::prelude::*;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::javac::Tree;
use crate::build::{Build, Built, Cache, Key, compiler_vm, files_under};
use crate::catalog::jtreg::{Layout, Work};
use crate::catalog::{Step, Test};
use crate::error::{IoContext, Result};
use crate::files::copy_tree;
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
    let inputs: HashSet<&Path> = jobs.iter().flat_map(|(job, _)| job.inputs()).collect();
    let stamps: HashMap<PathBuf, _> = inputs.into_par_iter().map(|path| (path.to_owned(), stamp(path))).collect();
    let (cache, release) = (Cache::open()?, jdk.release());
    let mut missing = HashMap::new();
    for (job, built) in jobs {
        let mut key = Key::default();
        key.add(text(&support)).add(job.encode(Path::new("/"), release));
        job.inputs().for_each(|input| _ = key.add(stamps[input].as_bytes()));
        let entry = cache.entry(&key);
        *built = Arc::new(Built { classes: Some(entry.clone()), support: support.clone(), ..Built::default() });
        if !entry.is_dir() {
            missing.insert(entry, job);
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    let batch = cache.draft()?;
    for (number, (entry, job)) in missing.iter().enumerate() {
        let file = batch.path().join(format!("{number}.job"));
        let encoded = job.encode(&batch.path().join(format!("{number}.work")), release);
        std::fs::write(&file, format!("{}\0{encoded}", text(entry))).cannot("write", &file)?;
    }
    compile(batch.path(), missing.len(), &support, jdk, threads, progress).await
}

/// `Prebuilder` describes the files, and prints a line for each job that it has finished.
async fn compile(
    batch: &Path,
    count: usize,
    support: &Path,
    jdk: &Jdk,
    threads: usize,
    mut progress: impl FnMut(usize, usize),
) -> Result<()> {
    let java = jdk.tool("java");
    let mut command = compiler_vm(jdk);
    command.arg("-cp").arg(support).args([PREBUILDER, &count.to_string(), &threads.to_string()]);
    let mut process = command.current_dir(batch).stderr(Stdio::null()).spawn().cannot("start", &java)?;
    let mut lines = BufReader::new(process.stdout.take().expect("it is piped")).lines();
    for done in 0..=count {
        progress(done, count);
        if !matches!(lines.next_line().await, Ok(Some(_))) {
            break;
        }
    }
    process.kill().await.cannot("stop", &java)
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

    /// Every file that the compiler could read is one of these, or under one.
    fn inputs(&self) -> impl Iterator<Item = &'a Path> + use<'a> {
        let Layout { own, libraries, jars, frameworks, assembler, .. } = self.layout;
        let compiled = self.test.steps.iter().filter_map(|step| match &step.action.jtreg()?.work {
            Work::Compile(compilation) => Some(&compilation.sources),
            _ => None,
        });
        let named = compiled.flatten().filter(|source| source.unless.is_none()).map(|source| &source.file);
        let folders = [own].into_iter().chain(libraries).map(|place| &place.sources);
        folders.chain(jars).chain(frameworks).chain(assembler).chain(named).map(PathBuf::as_path)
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

/// Tells whether any source at `path` has changed. A library can be a whole suite, which is too much to read each time.
fn stamp(path: &Path) -> blake3::Hash {
    let kinds = ["java", "jasm", "jcod", "class", "jar", "sh"];
    let files = if path.is_dir() { files_under(path, &kinds) } else { vec![path.to_owned()] };
    let mut hasher = blake3::Hasher::new();
    for file in files {
        let state = file.metadata().ok().map(|file| (file.len(), file.ino(), file.ctime(), file.ctime_nsec()));
        hasher.update(format!("{}{state:?}", file.strip_prefix(path).unwrap_or(&file).display()).as_bytes());
    }
    hasher.finalize()
}

/// Copies a step's layer into a class tree. False if the entry has no such layer.
pub fn install(entry: &Path, step: usize, tree: &Path) -> io::Result<bool> {
    let layer = entry.join(step.to_string());
    if layer.is_dir() { copy_tree(&layer, tree).map(|()| true) } else { Ok(false) }
}
