//! The thread dump of a program that has timed out: what its VMs print on SIGQUIT, then what the kernel knows of each
//! thread, which is there even when the VM is too stuck to answer.

use std::fmt::Write;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use procfs::process::{Process, Stat};

use super::capture::Log;
use super::protocol::Launch;
use super::tree;
use crate::error::Result;

/// How long a VM gets to answer. With the time to kill it, this keeps a verdict within 3 s of the limit.
const PATIENCE: Duration = Duration::from_millis(1800);

/// A dump that has paused for this long is over.
const SILENCE: Duration = Duration::from_millis(250);

const FIRST_WORDS: &[u8] = b"Full thread dump";
const LIMIT: u64 = 8 << 20;
const MAX_PROCESSES: usize = 100;

pub struct ThreadDump {
    log: Log,
    kernels_view: String,
    deadline: Instant,
    last_heard: Option<Instant>,
    /// The end of the output so far, in which the dump's first words may have begun.
    undecided: Vec<u8>,
}

impl ThreadDump {
    pub fn request(launch: &Launch, root: Pid, processes: &[Stat]) -> Result<ThreadDump> {
        let now = Instant::now();
        let kernels_view = processes.iter().take(MAX_PROCESSES).map(threads_of).collect();
        // SIGQUIT would end any other program, with a core dump.
        let is_vm = |stat: &&Stat| {
            (launch.is_vm && stat.pid == root.as_raw()) || ["java", crate::vm::VM_WORKER].contains(&stat.comm.as_str())
        };
        let asked =
            processes.iter().filter(is_vm).filter(|vm| kill(Pid::from_raw(vm.pid), Signal::SIGQUIT).is_ok()).count();
        Ok(ThreadDump {
            log: Log::append_to(&launch.thread_dump, LIMIT)?,
            kernels_view,
            deadline: if asked == 0 { now } else { now + PATIENCE },
            last_heard: None,
            undecided: Vec::new(),
        })
    }

    /// When to stop listening, unless more is heard.
    pub fn deadline(&self) -> Instant {
        self.last_heard.map_or(self.deadline, |heard| self.deadline.min(heard + SILENCE))
    }

    /// Takes standard output: what comes before the dump goes on to the program's own log.
    pub fn push(&mut self, bytes: &[u8], stdout: &mut Log) -> Result<()> {
        self.undecided.extend(bytes);
        if self.last_heard.is_none() {
            let begins = memchr::memmem::find(&self.undecided, FIRST_WORDS);
            let before = begins.unwrap_or(self.undecided.len().saturating_sub(FIRST_WORDS.len()));
            stdout.push(self.undecided.drain(..before).as_slice())?;
            if begins.is_none() {
                return Ok(());
            }
        }
        self.last_heard = Some(Instant::now());
        self.log.push(self.undecided.drain(..).as_slice())
    }

    pub fn finish(mut self, stdout: &mut Log) -> Result<()> {
        stdout.push(&self.undecided)?;
        let preface = if self.last_heard.is_some() { "" } else { "No VM printed a thread dump.\n" };
        self.log.push(format!("{preface}\nThreads as the kernel saw them:\n{}", self.kernels_view).as_bytes())?;
        self.log.finish().map(drop)
    }
}

fn threads_of(process: &Stat) -> String {
    let mut text = format!("\n{}\n", tree::describe(process));
    let tasks = Process::new(process.pid).and_then(|process| process.tasks()).into_iter().flatten();
    for thread in tasks.filter_map(|task| task.ok()?.stat().ok()) {
        let waits_in = std::fs::read_to_string(format!("/proc/{}/wchan", thread.pid)).unwrap_or_default();
        let cpu_ms = (thread.utime + thread.stime) * 1000 / procfs::ticks_per_second();
        let _ = writeln!(
            text,
            "  {:>7} {:<16} state {} cpu {cpu_ms} ms {}",
            thread.pid,
            thread.comm,
            thread.state,
            waits_in.trim_start_matches('0')
        );
    }
    text
}
