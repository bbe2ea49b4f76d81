//! The runner's end of a [slot](crate::slot). The slot's process is started when it is first needed, and again if a test
//! has killed it.

use std::process::Stdio;
use std::time::Duration;

use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::{Pid, getsid};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::watch;

use crate::error::{Error, IoContext, Result};
use crate::slot::protocol::{End, Launch, Message, Observation, Outcome, Reply, Source};
use crate::slot::{self, tree};

/// A slot that is this late with a verdict, or with exiting, has been stopped by its test.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct SlotHandle {
    process: Option<Process>,
    stopping: watch::Receiver<bool>,
}

struct Process {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

/// Makes the processes of a slot that dies our children, so that we can find them.
pub fn adopt_orphans() -> Result<()> {
    nix::sys::prctl::set_child_subreaper(true).cannot_do("become a subreaper")
}

impl SlotHandle {
    pub fn new(stopping: watch::Receiver<bool>) -> SlotHandle {
        SlotHandle { process: None, stopping }
    }

    /// Puts the slot at another run's service.
    pub fn stop_with(&mut self, stopping: watch::Receiver<bool>) {
        self.stopping = stopping;
    }

    /// Does a part of an attempt that needs no process. None if the run is stopping.
    pub async fn unless_stopped<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            _ = self.stopping.changed() => None,
            done = work => Some(done),
        }
    }

    /// None if the run is stopping. Either way, none of the program's processes is left.
    pub async fn run(&mut self, launch: &Launch) -> Result<Option<Outcome>> {
        self.run_observed(launch, &Observation::default(), |_, _| ()).await
    }

    /// As [`SlotHandle::run`]. `show` gets the output, if that is live.
    pub async fn run_observed(
        &mut self,
        launch: &Launch,
        observation: &Observation,
        show: impl Fn(Source, &[u8]),
    ) -> Result<Option<Outcome>> {
        let request = serde_json::to_string(&(launch, observation)).cannot_do("encode a command line")? + "\n";
        self.process.take_if(|process| !matches!(process.child.try_wait(), Ok(None)));
        let process = match self.process {
            Some(ref mut running) => running,
            None => self.process.insert(Process::start()?),
        };
        let began = std::time::Instant::now();
        let patience = if launch.warm_up.is_some() { PATIENCE + slot::LONGEST_DELAY } else { PATIENCE };
        let limit = launch.timeout + patience + observation.longest_delay();
        let reply = tokio::select! {
            biased;
            _ = self.stopping.changed() => None,
            reply = tokio::time::timeout(limit, process.exchange(&request, show)) => Some(reply),
        };
        let end = match reply {
            Some(Ok(Some(reply))) => return reply.map(Some).map_err(Error::fault),
            Some(Ok(None)) => Some(End::SlotKilled),
            Some(Err(_)) => process.child.start_kill().cannot_do("kill a slot").map(|()| Some(End::TimedOut))?,
            None => None,
        };
        self.close().await;
        Ok(end.map(|end| Outcome { wall: began.elapsed(), ..Outcome::new(end) }))
    }

    pub async fn close(&mut self) {
        let Some(Process { mut child, requests, replies }) = self.process.take() else { return };
        // A slot that is sending output must not wait for us to read it.
        drop((requests, replies));
        if !tokio::time::timeout(PATIENCE, child.wait()).await.is_ok_and(|exit| exit.is_ok_and(|exit| exit.success())) {
            let _ = child.kill().await;
            kill_orphans();
        }
    }
}

impl Process {
    fn start() -> Result<Process> {
        // This path still leads to our own code after the file has been rebuilt.
        let mut command = Command::new("/proc/self/exe");
        command.arg0(slot::PROCESS_NAME).arg(slot::SUBCOMMAND).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().cannot_do("start a slot")?;
        let (requests, replies) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        Ok(Process { child, requests, replies: BufReader::new(replies) })
    }

    /// None if the slot has died.
    async fn exchange(&mut self, request: &str, show: impl Fn(Source, &[u8])) -> Option<Reply> {
        self.requests.write_all(request.as_bytes()).await.ok()?;
        loop {
            let mut line = String::new();
            self.replies.read_line(&mut line).await.ok()?;
            match serde_json::from_str(&line).ok()? {
                Message::Reply(reply) => return Some(*reply),
                Message::Output(source, length) => {
                    let mut bytes = vec![0; length];
                    self.replies.read_exact(&mut bytes).await.ok()?;
                    show(source, &bytes);
                }
            }
        }
    }
}

/// A slot takes its name before it leaves our session, and no test is ever in our session.
fn kill_orphans() {
    let our_session = getsid(None).map_or(0, Pid::as_raw);
    tree::kill_all(
        |child| child.session != our_session && child.comm != slot::PROCESS_NAME,
        |killed| killed.iter().for_each(|process| _ = waitpid(Pid::from_raw(process.pid), Some(WaitPidFlag::WNOHANG))),
    );
}
