//! One warm compiler for each JDK, which all attempts of a sitting share. `BuildServer.java` describes the protocol.
//!
//! Nothing depends on it. A request that gets no answer, for whatever reason, is carried out in a process of its own.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout};
use tokio::sync::{mpsc, oneshot};

use crate::build::{Cache, compiler_vm};
use crate::vm::Jdk;
use crate::vm::jdk::MODULAR;

const SERVER: &str = "stressctl.jtreg.BuildServer";

/// javac's exit statuses up to this one judge the sources or the options. Higher ones say that it broke down.
const LAST_ORDINARY_STATUS: i32 = 2;

/// A server starts with its first request, and ends with this value.
#[derive(Default)]
pub struct BuildServers(Mutex<HashMap<Jdk, Arc<Server>>>);

pub struct Reply {
    pub status: i32,
    pub cpu: Duration,
    pub output: Vec<u8>,
}

struct Server {
    requests: mpsc::UnboundedSender<Vec<u8>>,
    callers: Arc<Mutex<Callers>>,
    _process: Child,
    _directory: TempDir,
}

#[derive(Default)]
struct Callers {
    requests_made: u32,
    waiting: HashMap<u32, oneshot::Sender<Reply>>,
    is_server_gone: bool,
}

impl BuildServers {
    /// `support` is the JDK's build of the support library. None unless the compiler came to an ordinary end in time.
    pub async fn ask(&self, jdk: &Jdk, support: &Path, words: &[String], limit: Duration) -> Option<Reply> {
        let server = self.server(jdk, support)?;
        let reply = tokio::time::timeout(limit, server.ask(words)).await.ok().flatten();
        let reply = reply.filter(|reply| reply.status <= LAST_ORDINARY_STATUS);
        if reply.is_none() {
            // It may have a thread that spins, or a full heap. It is killed when its other callers have their answers.
            lock(&self.0).retain(|_, other| !Arc::ptr_eq(other, &server));
        }
        reply
    }

    fn server(&self, jdk: &Jdk, support: &Path) -> Option<Arc<Server>> {
        let mut servers = lock(&self.0);
        if !servers.contains_key(jdk) {
            servers.insert(jdk.clone(), Arc::new(Server::start(jdk, support)?));
        }
        servers.get(jdk).cloned()
    }
}

impl Server {
    fn start(jdk: &Jdk, support: &Path) -> Option<Server> {
        let directory = Cache::open().and_then(|cache| cache.draft()).ok()?;
        let mut command = compiler_vm(jdk);
        command.arg("-XX:+DisplayVMOutputToStderr").args((jdk.release() >= MODULAR).then_some("-Xlog:disable"));
        command.arg("-cp").arg(support).arg(SERVER).current_dir(&directory).stderr(Stdio::null());
        let mut process = command.spawn().ok()?;
        let (input, output) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        let ((requests, unsent), callers) = (mpsc::unbounded_channel(), Arc::<Mutex<Callers>>::default());
        // A caller may be cancelled at any point, so none touches the pipes itself.
        tokio::spawn(send_requests(unsent, input));
        tokio::spawn(hand_out_replies(BufReader::new(output), callers.clone()));
        Some(Server { requests, callers, _process: process, _directory: directory })
    }

    async fn ask(&self, words: &[String]) -> Option<Reply> {
        let (caller, reply) = oneshot::channel();
        let number = lock(&self.callers).enter(caller)?;
        let mut request = [number, words.len() as u32].map(u32::to_be_bytes).concat();
        for word in words {
            request.extend((word.len() as u32).to_be_bytes());
            request.extend(word.as_bytes());
        }
        self.requests.send(request).ok()?;
        reply.await.ok()
    }
}

impl Callers {
    /// The number of the caller's request.
    fn enter(&mut self, caller: oneshot::Sender<Reply>) -> Option<u32> {
        if self.is_server_gone {
            return None;
        }
        self.requests_made += 1;
        self.waiting.insert(self.requests_made, caller);
        Some(self.requests_made)
    }
}

async fn send_requests(mut unsent: mpsc::UnboundedReceiver<Vec<u8>>, mut input: ChildStdin) -> io::Result<()> {
    while let Some(request) = unsent.recv().await {
        input.write_all(&request).await?;
    }
    Ok(())
}

async fn hand_out_replies(mut output: BufReader<ChildStdout>, callers: Arc<Mutex<Callers>>) {
    while let Ok((number, reply)) = read_reply(&mut output).await {
        let Some(caller) = lock(&callers).waiting.remove(&number) else { break };
        let _ = caller.send(reply);
    }
    *lock(&callers) = Callers { is_server_gone: true, ..Callers::default() };
}

async fn read_reply(stream: &mut BufReader<ChildStdout>) -> io::Result<(u32, Reply)> {
    let (number, status) = (stream.read_u32().await?, stream.read_i32().await?);
    let cpu = Duration::from_micros(stream.read_u64().await?);
    let mut output = vec![0; stream.read_u32().await? as usize];
    stream.read_exact(&mut output).await?;
    Ok((number, Reply { status, cpu, output }))
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
