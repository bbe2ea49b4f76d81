//! What the annotations in some sources say, as javac reads them. `java/outline` has the other side of the protocol.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use indexmap::IndexMap;
use serde::Deserialize;

use crate::build::{self, BuildError, Cache, Key, QUICK_START, files_under};
use crate::error::{Error, IoContext, Result};
use crate::process::{helper_vm, text};
use crate::vm::Jdk;
use crate::vm::jdk::MODULAR;

const SERVER: &str = "stressctl.outline.Server";
const OUTLINE_FILE: &str = "outline.json";

/// What a source may import from this program.
const OWN_LIBRARIES: [&str; 4] = ["bench", "litmus", "support", "whitebox"];

#[derive(Deserialize)]
pub struct Outline {
    /// The concrete ones, nested ones too.
    pub classes: Vec<Class>,
    pub controls: Vec<Control>,
    /// `module/package`, for each package of the JDK that was asked about.
    pub modules: Vec<String>,
    pub is_sound: bool,
}

#[derive(Deserialize)]
pub struct Class {
    /// With dots before nested classes too.
    pub name: String,
    pub binary_name: String,
    /// Its own, and then each superclass's.
    pub marks: Vec<Marks>,
    /// With those that it inherits.
    pub benchmarks: Vec<Method>,
    pub actors: usize,
}

#[derive(Deserialize)]
pub struct Method {
    pub name: String,
    /// The one that declares it.
    pub class: String,
    pub marks: Marks,
    /// The `@Param` fields of all states that it gets to, with their values.
    pub params: IndexMap<String, Vec<String>>,
}

/// A `@CompilerControl`.
#[derive(Deserialize)]
pub struct Control {
    pub mode: String,
    pub class: String,
    /// `*` if it is on the class.
    pub method: String,
}

/// The annotations on one class or method, with only the elements that are written out.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Marks {
    pub benchmark_mode: Option<Single<Vec<String>>>,
    pub output_time_unit: Option<Single<String>>,
    pub fork: Option<Fork>,
    pub warmup: Option<Timing>,
    pub measurement: Option<Timing>,
    pub timeout: Option<Timing>,
    pub threads: Option<Single<i64>>,
    pub group: Option<Single<String>>,
    pub group_threads: Option<Single<i64>>,
    pub operations_per_invocation: Option<Single<i64>>,
    #[serde(rename = "JCStressTest")]
    pub jcstress_test: Option<Single<String>>,
    pub description: Option<Single<String>>,
}

#[derive(Deserialize)]
pub struct Single<T> {
    pub value: Option<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Fork {
    pub value: Option<i64>,
    pub warmups: Option<i64>,
    pub jvm: Option<String>,
    pub jvm_args: Option<Vec<String>>,
    pub jvm_args_prepend: Option<Vec<String>>,
    pub jvm_args_append: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Timing {
    pub iterations: Option<i64>,
    pub time: Option<i64>,
    pub time_unit: Option<String>,
    pub batch_size: Option<i64>,
}

pub struct Outliner {
    jdk: Jdk,
    /// The sources of [`OWN_LIBRARIES`], and then those of the server.
    own_sources: Vec<PathBuf>,
    server: Option<Child>,
}

impl Outliner {
    pub fn new(jdk: Jdk) -> Outliner {
        Outliner { jdk, own_sources: Vec::new(), server: None }
    }

    pub fn outline(&mut self, sources: &[PathBuf], libraries: &[PathBuf], packages: &[String]) -> Result<Outline> {
        if self.own_sources.is_empty() {
            let names = OWN_LIBRARIES.into_iter().chain(["compiler", "outline"]);
            self.own_sources = names.map(build::sources_of).collect::<Result<_>>()?;
        }
        let (cache, mut key) = (Cache::open()?, self.key());
        for source in sources {
            let content = std::fs::read(source).map_err(|error| Error::unreadable(source, error))?;
            key.add(source.file_name().unwrap_or_default().as_encoded_bytes()).add(content);
        }
        // The key does not cover what libraries hold.
        let entry = libraries.is_empty().then(|| cache.entry(&key));
        let cached = entry
            .as_ref()
            .filter(|entry| cache.holds(entry))
            .and_then(|entry| std::fs::read(entry.join(OUTLINE_FILE)).ok());
        if let Some(outline) = cached.and_then(|json| serde_json::from_slice(&json).ok()) {
            return Ok(outline);
        }
        let class_path = self.own_sources.iter().chain(libraries).map(text).collect();
        let json = self.ask(&cache, [sources.iter().map(text).collect(), class_path, packages.to_vec()])?;
        // Where an element's value does not compile, javac gives a text in its place.
        let outline = serde_json::from_str(&json).unwrap_or_else(|_| Outline::unsound());
        if let Some(entry) = entry
            && outline.is_sound
        {
            let draft = cache.draft()?;
            std::fs::write(draft.path().join(OUTLINE_FILE), json).cannot("write to", draft.path())?;
            cache.publish(draft, &entry)?;
        }
        Ok(outline)
    }

    /// Stands for the JDK, and for our own sources, whose folders are named after their contents.
    fn key(&self) -> Key {
        let mut key = Key::default();
        key.add(&self.jdk.build).add(text(&self.jdk.home)).add(crate::process::search_path(&self.own_sources));
        key
    }

    fn ask(&mut self, cache: &Cache, lists: [Vec<String>; 3]) -> Result<String> {
        let server = match self.server.take() {
            Some(running) => running,
            None => self.start(cache)?,
        };
        let server = self.server.insert(server);
        let (requests, replies) = server.stdin.as_mut().zip(server.stdout.as_mut()).expect("both are piped");
        let request: String =
            lists.iter().map(|list| list.iter().map(|it| format!("{it}\0")).collect::<String>() + "\0").collect();
        let mut reply = String::new();
        let exchange =
            requests.write_all(request.as_bytes()).and_then(|()| BufReader::new(replies).read_line(&mut reply));
        if exchange.is_err() || !reply.ends_with('\n') {
            let file = lists[0].last().map_or("", String::as_str);
            return Err(BuildError::CompilerStoppedReading(file.to_owned()).into());
        }
        Ok(reply)
    }

    fn start(&self, cache: &Cache) -> Result<Child> {
        let mut command = self.tool("java");
        // Standard output carries the replies alone.
        command.args(QUICK_START).arg("-XX:+DisplayVMOutputToStderr");
        command.args((self.jdk.release() >= MODULAR).then_some("-Xlog:disable"));
        command.arg("-cp").arg(self.server_classes(cache)?).arg(SERVER).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.spawn().cannot("start", &self.jdk.tool("java"))
    }

    fn server_classes(&self, cache: &Cache) -> Result<PathBuf> {
        let entry = cache.entry(&self.key());
        if !cache.holds(&entry) {
            let (draft, javac) = (cache.draft()?, self.jdk.tool("javac"));
            let sources = self.own_sources[OWN_LIBRARIES.len()..].iter().flat_map(|it| files_under(it, &["java"]));
            let mut command = self.tool("javac");
            command.args(QUICK_START.map(|flag| format!("-J{flag}"))).args([Path::new("-d"), draft.path()]);
            let output = command.args(sources).output().cannot("start", &javac)?;
            if !output.status.success() {
                return Err(BuildError::of_tool(javac, &output.stderr).into());
            }
            cache.publish(draft, &entry)?;
        }
        Ok(entry)
    }

    fn tool(&self, name: &str) -> Command {
        helper_vm(&self.jdk.tool(name)).into_std()
    }
}

impl Drop for Outliner {
    fn drop(&mut self) {
        if let Some(server) = &mut self.server {
            // Waiting closes its input, with which it ends.
            let _ = server.wait();
        }
    }
}

impl Outline {
    fn unsound() -> Outline {
        Outline { classes: Vec::new(), controls: Vec::new(), modules: Vec::new(), is_sound: false }
    }
}
