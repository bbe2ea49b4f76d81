//! The thread dump of a program that has timed out. In order, it holds: what the program itself prints on SIGQUIT, if it
//! is a VM; the dump of each other VM among its processes; what the kernel knows of each thread, which is there even
//! when a VM is too stuck to answer; the native stacks; and the output of the user's command.

use std::fmt::Write;
use std::io;
use std::os::fd::BorrowedFd;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use procfs::process::{Process, Stat};

use super::capture::Log;
use super::protocol::{Launch, Observation};
use super::{attach, examine, tree};
use crate::error::Result;
use crate::vm::VM_WORKER;

/// How long a VM gets to answer. With the time to kill it, this keeps a verdict within 3 s of the limit.
const PATIENCE: Duration = Duration::from_millis(1800);

/// A dump that has paused for this long is over.
const SILENCE: Duration = Duration::from_millis(250);

const FIRST_WORDS: &[u8] = b"Full thread dump";
const LIMIT: u64 = 32 << 20;
const MAX_PROCESSES: usize = 100;

pub struct ThreadDump {
    log: Log,
    vms: Vec<Stat>,
    /// The VMs that are asked over a socket, each with a thread that waits for its answer.
    attached: Vec<(String, JoinHandle<io::Result<String>>)>,
    /// The sections that follow the program's own dump.
    sections: String,
    kernels_view: String,
    has_any_answer: bool,
    deadline: Instant,
    last_heard: Option<Instant>,
    /// The end of the output so far, in which the dump's first words may have begun.
    undecided: Vec<u8>,
}

impl ThreadDump {
    pub fn request(launch: &Launch, root: Pid, processes: &[Stat]) -> Result<ThreadDump> {
        let (now, log) = (Instant::now(), Log::append_to(&launch.thread_dump, LIMIT)?);
        let kernels_view = processes.iter().take(MAX_PROCESSES).map(threads_of).collect();
        let is_own_vm = |process: &Stat| launch.is_vm && process.pid == root.as_raw();
        let vms = processes.iter().filter(|process| is_own_vm(process) || is_vm(process));
        let vms: Vec<Stat> = vms.take(MAX_PROCESSES).cloned().collect();
        let ask = |vm: &Stat| {
            let pid = vm.pid;
            (tree::describe(vm), std::thread::spawn(move || attach::thread_dump(pid, now + PATIENCE)))
        };
        let attached = vms.iter().filter(|vm| !is_own_vm(vm)).map(ask).collect();
        let is_signalled = launch.is_vm && kill(root, Signal::SIGQUIT).is_ok();
        Ok(ThreadDump {
            log,
            vms,
            attached,
            sections: String::new(),
            kernels_view,
            has_any_answer: false,
            deadline: if is_signalled { now + PATIENCE } else { now },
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
        (self.last_heard, self.has_any_answer) = (Some(Instant::now()), true);
        self.log.push(self.undecided.drain(..).as_slice())
    }

    /// Does all that needs the processes alive. gdb stops a VM, so it comes after the VM's own answer.
    pub fn complete(&mut self, launch: &Launch, observation: &Observation, root: Pid, runner: BorrowedFd) {
        for (vm, answer) in self.attached.drain(..) {
            let _ = match answer.join().expect("asking does not panic") {
                Ok(dump) => {
                    self.has_any_answer = true;
                    write!(self.sections, "\nThreads of {vm}:\n{dump}")
                }
                Err(cause) => writeln!(self.sections, "\nNo thread dump from {vm}: {cause}"),
            };
        }
        self.sections += &format!("\nThreads as the kernel saw them:\n{}", self.kernels_view);
        if observation.native_stacks {
            self.sections += &examine::native_stacks(launch, &self.vms, runner);
        }
        if let Some(hook) = &observation.on_timeout {
            self.sections += &examine::run_hook(launch, hook, root, &self.vms, runner);
        }
        for vm in &self.vms {
            attach::remove_socket(vm.pid);
        }
    }

    pub fn finish(mut self, stdout: &mut Log) -> Result<()> {
        stdout.push(&self.undecided)?;
        let preface = if self.has_any_answer { "" } else { "No VM printed a thread dump.\n" };
        self.log.push(format!("{preface}{}", self.sections).as_bytes())?;
        self.log.finish().map(drop)
    }
}

/// By what it has mapped, since `javac`, `jshell` and a launcher of a test's own are VMs too.
fn is_vm(process: &Stat) -> bool {
    let maps = std::fs::read(format!("/proc/{}/maps", process.pid)).unwrap_or_default();
    let has_mapped = |file: &str| memchr::memmem::find(&maps, format!("/{file}\n").as_bytes()).is_some();
    has_mapped("libjvm.so") || has_mapped("libjava.so") || has_mapped(VM_WORKER)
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
