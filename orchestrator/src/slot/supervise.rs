//! Watches one program from its start until none of its processes is left.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::libc;
use nix::poll::{PollFd, PollFlags, ppoll};
use nix::sys::signal::{Signal, killpg};
use nix::sys::signalfd::SignalFd;
use nix::unistd::Pid;

use super::capture::Log;
use super::dump::ThreadDump;
use super::family::Family;
use super::patterns::Patterns;
use super::protocol::{End, Launch, Message, Observation, Outcome, Output, Source};
use super::templates::Templates;
use super::terminal::Keyboard;
use super::{launch, tree};
use crate::error::{IoContext, Result};
use crate::secrets::{Mask, MaskedStream};

const MEMORY_INTERVAL: Duration = Duration::from_millis(50);

/// Searching all of `/proc` for new descendants costs more than measuring the known ones, so it is done less often.
const SEARCH_INTERVAL: Duration = Duration::from_millis(500);

const MAX_LEAKS_NAMED: usize = 10;
const CHUNK: usize = 64 << 10;

/// None if the runner went away first.
pub fn run(
    launch: &Launch,
    observation: &Observation,
    runner: BorrowedFd,
    child_exits: &SignalFd,
    templates: &mut Templates,
) -> Result<Option<Outcome>> {
    let mask = Mask::of_command(&launch.command);
    let mut stdout = Stream::new(&launch.stdout, launch.output_limit, &mask, &launch.expect.stdout)?;
    let mut stderr = Stream::new(&launch.stderr, launch.output_limit, &mask, &launch.expect.stderr)?;
    if observation.is_live {
        (stdout.shown_as, stderr.shown_as) = (Some(Source::Stdout), Some(Source::Stderr));
    }
    let mut outcome = Outcome::new(End::TimedOut);
    match launch::start(launch, observation.has_terminal, templates, runner) {
        Err(error) => outcome.end = End::NotStarted(error.to_string()),
        Ok(started) => {
            (outcome.pid, outcome.launch) = (started.pid.as_raw(), started.mode);
            let began = started.began;
            let mut watch = Watch::new(launch, started.pid, began, Family::new(templates), &mut stdout, &mut stderr);
            watch.keyboard = started.keyboard;
            let end = watch.until_end([started.stdout, started.stderr], runner, child_exits);
            outcome.wall = began.elapsed();
            if let (Some(dump), Ok(Some(_))) = (&mut watch.dump, &end) {
                dump.complete(launch, observation, started.pid, runner);
            }
            outcome.leaked = watch.kill_the_rest();
            let Some(end) = end? else { return Ok(None) };
            watch.read_the_rest()?;
            outcome.cpu = watch.family.cpu;
            outcome.peak_memory = watch.family.largest_resident.max(watch.memory.peak);
            // A peak between two samples counts too, so that the verdict does not depend on when we looked.
            let over_memory = launch.memory_limit.is_some_and(|limit| outcome.peak_memory > limit);
            outcome.end = if over_memory { End::OverMemory } else { end };
        }
    }
    Ok(Some(Outcome { stdout: stdout.finish()?, stderr: stderr.finish()?, ..outcome }))
}

struct Watch<'a> {
    launch: &'a Launch,
    root: Pid,
    deadline: Instant,
    stdout: &'a mut Stream,
    stderr: &'a mut Stream,
    /// How the root process ended, once it has.
    exit: Option<End>,
    family: Family<'a>,
    memory: MemoryMeter,
    dump: Option<ThreadDump>,
    keyboard: Option<Keyboard>,
    buffer: Vec<u8>,
}

impl<'a> Watch<'a> {
    fn new(
        launch: &'a Launch,
        root: Pid,
        began: Instant,
        family: Family<'a>,
        stdout: &'a mut Stream,
        stderr: &'a mut Stream,
    ) -> Self {
        let memory = MemoryMeter {
            members: vec![root.as_raw()],
            next_sample: began + MEMORY_INTERVAL,
            next_search: began + SEARCH_INTERVAL,
            peak: 0,
        };
        let (deadline, buffer) = (began + launch.timeout, vec![0; CHUNK]);
        Watch { launch, root, deadline, stdout, stderr, exit: None, family, memory, dump: None, keyboard: None, buffer }
    }

    /// The root's exit ends the step. The end of its output does not: a leaked process may hold the pipes open.
    fn until_end(&mut self, pipes: [OwnedFd; 2], runner: BorrowedFd, child_exits: &SignalFd) -> Result<Option<End>> {
        for (stream, pipe) in [&mut *self.stdout, &mut *self.stderr].into_iter().zip(pipes) {
            fcntl(&pipe, FcntlArg::F_SETFL(OFlag::O_NONBLOCK)).cannot_do("set up a pipe")?;
            stream.pipe = Some(pipe.into());
        }
        loop {
            let [runner_gone, child_exited] = self.wait(runner, child_exits)?;
            if runner_gone {
                return Ok(None);
            }
            if let Some(keyboard) = &mut self.keyboard {
                keyboard.pass_on();
            }
            self.read_once()?;
            if child_exited {
                self.reap(child_exits);
            }
            let now = Instant::now();
            match &self.dump {
                Some(dump) if self.exit.is_some() || now >= dump.deadline() => return Ok(Some(End::TimedOut)),
                None if self.exit.is_some() => return Ok(self.exit.clone()),
                None if now >= self.deadline => {
                    self.dump = Some(ThreadDump::request(self.launch, self.root, &self.family.members())?)
                }
                _ => {}
            }
            if self.launch.memory_limit.is_some_and(|limit| self.memory.sample(now, &self.family) > limit) {
                return Ok(Some(End::OverMemory));
            }
        }
    }

    /// Sleeps until something happens or is due, and says whether the runner's pipe and the signals are ready.
    fn wait(&self, runner: BorrowedFd, child_exits: &SignalFd) -> Result<[bool; 2]> {
        let mut due = self.dump.as_ref().map_or(self.deadline, ThreadDump::deadline);
        if self.launch.memory_limit.is_some() {
            due = due.min(self.memory.next_sample);
        }
        let pipes = [&self.stdout.pipe, &self.stderr.pipe].into_iter().flatten().map(AsFd::as_fd);
        let sources = [runner, child_exits.as_fd()]
            .into_iter()
            .chain(pipes)
            .chain(self.keyboard.as_ref().and_then(Keyboard::keys));
        let mut polled: Vec<_> = sources.map(|fd| PollFd::new(fd, PollFlags::POLLIN)).collect();
        match ppoll(&mut polled, Some(due.saturating_duration_since(Instant::now()).into()), None) {
            Ok(_) | Err(Errno::EINTR) => Ok([0, 1].map(|source| polled[source].any() == Some(true))),
            Err(error) => Err(error).cannot_do("wait for a test"),
        }
    }

    fn reap(&mut self, child_exits: &SignalFd) {
        while let Ok(Some(_)) = child_exits.read_signal() {}
        while let Some((pid, status)) = self.family.reap() {
            if pid == self.root {
                let signalled = libc::WIFSIGNALED(status).then(|| End::Signalled(libc::WTERMSIG(status)));
                self.exit = signalled.or(Some(End::Exited(libc::WEXITSTATUS(status))));
            }
        }
    }

    /// Reads a chunk of each stream, so that a flood cannot hold off the limits, and says whether there was any.
    fn read_once(&mut self) -> Result<bool> {
        let out = self.stdout.read(&mut self.buffer)?;
        match &mut self.dump {
            Some(dump) if !out.is_empty() => dump.push(out, &mut self.stdout.log)?,
            _ => self.stdout.log.push(out)?,
        }
        let any_out = !out.is_empty();
        let err = self.stderr.read(&mut self.buffer)?;
        self.stderr.log.push(err)?;
        Ok(any_out || !err.is_empty())
    }

    /// Bounded by the most that a pipe can hold, since a process that we could not kill may go on writing.
    fn read_the_rest(&mut self) -> Result<()> {
        const MAX_PIPE_CHUNKS: usize = 64;
        for _ in 0..MAX_PIPE_CHUNKS {
            if !self.read_once()? {
                break;
            }
        }
        self.dump.take().map_or(Ok(()), |dump| dump.finish(&mut self.stdout.log))
    }

    /// Names the processes that outlived a root that ended by itself. Most tests leave none, which is cheap to see.
    fn kill_the_rest(&mut self) -> Vec<String> {
        let mut leaked = Vec::new();
        if self.exit.is_none() {
            let _ = killpg(self.root, Signal::SIGKILL);
        } else if self.family.is_gone() {
            return leaked;
        } else if self.dump.is_none() {
            let alive = self.family.members().into_iter().filter(|process| process.state != 'Z');
            leaked.extend(alive.take(MAX_LEAKS_NAMED).map(|process| tree::describe(&process)));
        }
        self.family.kill();
        leaked
    }
}

/// The resident memory of the whole process tree.
struct MemoryMeter {
    members: Vec<i32>,
    next_sample: Instant,
    next_search: Instant,
    peak: u64,
}

impl MemoryMeter {
    /// Measures if that is due, and returns the peak so far.
    fn sample(&mut self, now: Instant, family: &Family) -> u64 {
        // A child that has not yet called exec shares its parent's pages, which must not count twice.
        const FORKED_WITHOUT_EXEC: u32 = 0x40;
        if now >= self.next_search {
            let us = Pid::this().as_raw();
            let processes = family.members().into_iter();
            let distinct = processes.filter(|process| process.ppid == us || process.flags & FORKED_WITHOUT_EXEC == 0);
            self.members = distinct.map(|process| process.pid).collect();
            self.next_search = now + SEARCH_INTERVAL;
        }
        if now >= self.next_sample {
            self.peak = self.peak.max(self.members.iter().copied().map(tree::resident_bytes).sum());
            self.next_sample = now + MEMORY_INTERVAL;
        }
        self.peak
    }
}

struct Stream {
    pipe: Option<File>,
    log: Log,
    patterns: Patterns,
    shown_as: Option<Source>,
    shown: MaskedStream,
}

impl Stream {
    fn new(log: &Path, limit: u64, mask: &Mask, expected: &[String]) -> Result<Stream> {
        Ok(Stream {
            pipe: None,
            log: Log::append_to(log, limit)?.masking(mask),
            patterns: Patterns::new(expected)?,
            shown_as: None,
            shown: mask.stream(),
        })
    }

    /// What is in the pipe now, which may be nothing.
    fn read<'b>(&mut self, buffer: &'b mut [u8]) -> Result<&'b [u8]> {
        let Some(pipe) = &mut self.pipe else { return Ok(&[]) };
        let length = match pipe.read(buffer) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(&[]),
            // This is how a terminal ends.
            Err(error) if error.raw_os_error() == Some(libc::EIO) => 0,
            read => read.cannot_do("read a test's output")?,
        };
        if length == 0 {
            self.pipe = None;
        }
        if let Some(source) = self.shown_as {
            let shown = if length > 0 { self.shown.push(&buffer[..length]) } else { self.shown.finish() };
            if !shown.is_empty() {
                // If the runner has gone, its pipe says so.
                let _ = Message::Output(source, shown.len()).send(&shown);
            }
        }
        self.patterns.push(&buffer[..length]);
        Ok(&buffer[..length])
    }

    fn finish(self) -> Result<Output> {
        Ok(Output { span: self.log.finish()?, unmatched: self.patterns.finish() })
    }
}
