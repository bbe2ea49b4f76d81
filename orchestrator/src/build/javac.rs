//! The JDK's compiler, in one long-lived process: `CompileServer`, in `java/compiler`, describes the protocol.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use super::BuildError;
use super::cache::{Cache, Key, files_under};
use super::library::embedded;
use crate::error::{Error, IoContext, Result};
use crate::process::{helper_vm, text};
use crate::vm::Jdk;
use crate::vm::jdk::MODULAR;

const SERVER: &str = "stressctl.compiler.CompileServer";

/// For every compilation, here or in a `compile` step.
pub const OPTIONS: [&str; 4] = ["-g", NO_PROCESSORS, "-nowarn", "-Xprefer:source"];
const NO_PROCESSORS: &str = "-proc:none";

/// A compiler lives for seconds: the quick JIT and the simple collector serve it best.
pub const QUICK_START: [&str; 4] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xss8m"];

/// The JDK's VM, to run a compiler that we speak to through pipes. Ctrl-C reaches it only through us.
pub fn compiler_vm(jdk: &Jdk) -> Command {
    let mut command = helper_vm(&jdk.tool("java"));
    command.args(QUICK_START).env("LC_ALL", "C.UTF-8").process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped());
    command
}

/// One call of the compiler.
#[derive(Default)]
pub struct Unit {
    /// Searched for sources as well as classes.
    pub class_path: Vec<PathBuf>,
    pub options: Vec<String>,
    pub sources: Vec<PathBuf>,
    /// What annotation processors write is kept with the classes.
    pub runs_processors: bool,
}

/// What the compiler printed about a unit that it rejected.
pub struct Diagnostics(pub String);

pub struct Javac<'a> {
    pub jdk: &'a Jdk,
    pub cache: &'a Cache,
    threads: usize,
    server: Option<Server>,
}

pub(super) struct Server {
    pub requests: ChildStdin,
    pub replies: Replies,
}

pub(super) struct Replies {
    process: Child,
    stream: BufReader<ChildStdout>,
}

impl<'a> Javac<'a> {
    pub fn new(jdk: &'a Jdk, cache: &'a Cache, threads: usize) -> Self {
        Javac { jdk, cache, threads, server: None }
    }

    /// For each unit, a draft of a cache entry or the compiler's messages.
    pub async fn compile(
        &mut self,
        units: &[&Unit],
        mut on_each: impl FnMut(),
    ) -> Result<Vec<Result<TempDir, Diagnostics>>> {
        let (cache, in_flight) = (self.cache, self.threads + 1);
        let mut outputs = BTreeMap::new();
        let mut waiting = units.iter().enumerate();
        let mut drafts = HashMap::<usize, TempDir>::new();
        loop {
            // Few requests are outstanding, so neither side can fill a pipe while the other is not reading.
            for (number, unit) in waiting.by_ref().take(in_flight - drafts.len()) {
                let draft = cache.draft()?;
                let request = encode(number, unit, draft.path());
                drafts.insert(number, draft);
                let server = self.server().await?;
                if server.requests.write_all(&request).await.is_err() {
                    return Err(server.replies.last_words().await);
                }
            }
            if drafts.is_empty() {
                return Ok(outputs.into_values().collect());
            }
            let server = self.server().await?;
            let reply = server
                .replies
                .next()
                .await
                .ok()
                .and_then(|(number, messages)| Some((drafts.remove_entry(&number)?, messages)));
            let Some(((number, draft), messages)) = reply else { return Err(server.replies.last_words().await) };
            if messages.is_some() {
                crate::files::check_space(draft.path())?;
            }
            outputs.insert(number, messages.map(Diagnostics).map_or(Ok(draft), Err));
            on_each();
        }
    }

    /// The next compilation starts a new server.
    pub fn stop(&mut self) {
        self.server = None;
    }

    /// A run whose classes are all in the cache never starts it.
    async fn server(&mut self) -> Result<&mut Server> {
        match self.server {
            Some(ref mut running) => Ok(running),
            None => Ok(self.server.insert(Server::start(self.jdk, self.cache, self.threads).await?)),
        }
    }
}

impl Server {
    pub async fn start(jdk: &Jdk, cache: &Cache, threads: usize) -> Result<Server> {
        let mut command = compiler_vm(jdk);
        // Standard output carries the replies alone.
        command.arg("-XX:+DisplayVMOutputToStderr").args((jdk.release() >= MODULAR).then_some("-Xlog:disable"));
        command.arg("-cp").arg(server_classes(jdk, cache).await?).arg(SERVER).arg(threads.to_string());
        let mut process = command.stderr(Stdio::piped()).spawn().cannot("start", &jdk.tool("java"))?;
        let (requests, replies) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok(Server { requests, replies: Replies { process, stream: BufReader::new(replies) } })
    }
}

/// Compiled by the plain `javac`, once for each JDK.
async fn server_classes(jdk: &Jdk, cache: &Cache) -> Result<PathBuf> {
    let folder = cache.unpack(embedded("compiler")?)?;
    let entry = cache.entry(Key::default().add(text(&folder)).add(&jdk.build));
    if !cache.holds(&entry) {
        let (draft, javac) = (cache.draft()?, jdk.tool("javac"));
        let mut command = helper_vm(&javac);
        command.args(QUICK_START.map(|flag| format!("-J{flag}"))).arg(NO_PROCESSORS).process_group(0);
        let output = command
            .arg("-d")
            .arg(draft.path())
            .args(files_under(&folder, &["java"]))
            .output()
            .await
            .cannot("start", &javac)?;
        if !output.status.success() {
            crate::files::check_space(draft.path())?;
            return Err(BuildError::of_tool(javac, &output.stderr).into());
        }
        cache.publish(draft, &entry)?;
    }
    Ok(entry)
}

impl Replies {
    /// A request's number, and the messages if it failed.
    pub async fn next(&mut self) -> std::io::Result<(usize, Option<String>)> {
        let number = self.stream.read_u32().await? as usize;
        let compiled = self.stream.read_u8().await? != 0;
        let length = self.stream.read_u32().await?;
        let mut messages = String::new();
        (&mut self.stream).take(length.into()).read_to_string(&mut messages).await?;
        Ok((number, (!compiled).then_some(messages)))
    }

    pub async fn last_words(&mut self) -> Error {
        let _ = self.process.start_kill();
        let mut said = String::new();
        if let Some(stderr) = &mut self.process.stderr {
            let _ = stderr.read_to_string(&mut said).await;
        }
        BuildError::CompilerStopped { said: said.trim_end().to_owned() }.into()
    }
}

pub(super) fn encode(number: usize, unit: &Unit, output: &Path) -> Vec<u8> {
    fn bytes_of(paths: &[PathBuf]) -> Vec<&[u8]> {
        paths.iter().map(|path| path.as_os_str().as_encoded_bytes()).collect()
    }
    let usual = OPTIONS.into_iter().filter(|&option| option != NO_PROCESSORS || !unit.runs_processors);
    let options = usual.chain(unit.options.iter().map(String::as_str)).map(str::as_bytes).collect();
    let mut request = Vec::from((number as u32).to_be_bytes());
    for list in [bytes_of(&[output.to_owned()]), bytes_of(&unit.class_path), options, bytes_of(&unit.sources)] {
        request.extend((list.len() as u32).to_be_bytes());
        for string in list {
            request.extend((string.len() as u32).to_be_bytes());
            request.extend(string);
        }
    }
    request
}
