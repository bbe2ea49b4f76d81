//! The programs that look at a test that has timed out, before it is killed: gdb, and the user's own command.
//!
//! They are children of the slot, so whatever they leave running is killed with the test.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::BorrowedFd;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags, poll};
use nix::unistd::Pid;
use procfs::process::Stat;

use super::protocol::{GDB_LIMIT, HOOK_LIMIT, Hook, Launch};
use super::surroundings::placed_program;
use super::tree;

const POLL_MS: u8 = 10;
const MOST_DEBUGGERS: usize = 8;
const MOST_OUTPUT: u64 = 2 << 20;

/// A program that has been started, with the file that takes both of its streams.
struct Examiner(io::Result<(Child, File)>);

/// A section of the dump for each VM. There is none if gdb is not installed.
pub fn native_stacks(launch: &Launch, vms: &[Stat], runner: BorrowedFd) -> String {
    let Ok(gdb) = which::which("gdb") else { return String::new() };
    let start = |vm: &Stat| {
        Examiner::start(placed_program(launch, &gdb).map(|mut gdb| {
            // It must neither run the scripts that lie beside a program, nor fetch symbols from the network.
            gdb.args(["-nx", "-batch", "-iex", "set auto-load off"]).env("DEBUGINFOD_URLS", "");
            gdb.args(["-p", &vm.pid.to_string(), "-ex", "thread apply all backtrace 64"]);
            gdb
        }))
    };
    let (debuggers, began) = (Vec::from_iter(vms.iter().take(MOST_DEBUGGERS).map(start)), Instant::now());
    let section = |(vm, gdb): (&Stat, Examiner)| {
        format!("\nNative stacks of {}:\n{}", tree::describe(vm), gdb.finish(began, GDB_LIMIT, runner))
    };
    vms.iter().zip(debuggers).map(section).collect()
}

/// A section of the dump, with what the command of `--on-timeout` printed.
pub fn run_hook(launch: &Launch, hook: &Hook, root: Pid, vms: &[Stat], runner: BorrowedFd) -> String {
    let vms: Vec<_> = vms.iter().map(|vm| vm.pid.to_string()).collect();
    let hook = Examiner::start(placed_program(launch, "/bin/sh".as_ref()).map(|mut shell| {
        shell.args(["-c", &hook.command]).env("STRESSCTL_TEST", &hook.test);
        shell.env("STRESSCTL_PID", root.to_string()).env("STRESSCTL_JVM_PIDS", vms.join(" "));
        shell
    }));
    format!("\nOutput of --on-timeout:\n{}", hook.finish(Instant::now(), HOOK_LIMIT, runner))
}

impl Examiner {
    fn start(command: io::Result<Command>) -> Examiner {
        Examiner(command.and_then(|mut command| {
            let output = tempfile::tempfile()?;
            command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
            Ok((command.spawn()?, output))
        }))
    }

    /// What it printed, and how it ended unless that was well.
    fn finish(self, began: Instant, limit: Duration, runner: BorrowedFd) -> String {
        let finish = || -> io::Result<String> {
            let (mut child, mut output) = self.0?;
            let ending = loop {
                match child.try_wait()? {
                    Some(status) if status.success() => break String::new(),
                    Some(status) => break format!("[it ended with {status}]\n"),
                    None => {}
                }
                let is_runner_gone = poll(&mut [PollFd::new(runner, PollFlags::POLLIN)], POLL_MS)? > 0;
                if is_runner_gone || began.elapsed() > limit {
                    child.kill()?;
                    break format!("[it was killed after {} s]\n", began.elapsed().as_secs());
                }
            };
            let mut printed = Vec::new();
            output.rewind()?;
            output.take(MOST_OUTPUT).read_to_end(&mut printed)?;
            Ok(String::from_utf8_lossy(&printed).into_owned() + &ending)
        };
        finish().unwrap_or_else(|error| format!("[it could not be run: {error}]\n"))
    }
}
