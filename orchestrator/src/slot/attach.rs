//! Asks a JVM for its thread dump over the attach protocol, as `jstack` does.
//!
//! A dump that SIGQUIT brings goes to the VM's standard output, which for a child JVM is a pipe to its parent, a file or
//! nothing. This one comes over a socket, whatever the test has done.

use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use procfs::process::Process;

/// The protocol's version, the command, and its three arguments. `-l` adds the locks of `java.util.concurrent`.
const REQUEST: &[u8] = b"1\0threaddump\0-l\0\0\0";
const POLL: Duration = Duration::from_millis(10);
const LIMIT: u64 = 8 << 20;

/// Where a VM listens, and the file that makes it begin to on SIGQUIT. Both are in its own `/tmp`, under the id that it
/// knows itself by.
fn paths(pid: i32) -> [String; 2] {
    let ids = Process::new(pid).and_then(|process| process.status()).ok().and_then(|status| status.nspid);
    let own_id = ids.and_then(|ids| ids.last().copied()).unwrap_or(pid);
    [".java_pid", ".attach_pid"].map(|name| format!("/proc/{pid}/root/tmp/{name}{own_id}"))
}

pub fn thread_dump(pid: i32, deadline: Instant) -> io::Result<String> {
    let [socket, trigger] = paths(pid);
    let mut vm = UnixStream::connect(&socket).or_else(|_| {
        let connected = wake(pid, Path::new(&trigger), Path::new(&socket), deadline);
        let _ = std::fs::remove_file(trigger);
        connected
    })?;
    vm.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now()).max(POLL)))?;
    vm.write_all(REQUEST)?;
    let mut reply = Vec::new();
    let read = vm.take(LIMIT).read_to_end(&mut reply);
    // The first line is the command's status.
    match String::from_utf8_lossy(&reply).split_once('\n') {
        Some(("0", dump)) => Ok(dump.to_owned()),
        Some((_, refusal)) => Err(io::Error::other(refusal.trim().to_owned())),
        None if read.is_err() => Err(io::Error::new(ErrorKind::TimedOut, "it did not answer")),
        None => Err(io::Error::other("it closed the connection")),
    }
}

/// A VM that is killed cannot remove its socket.
pub fn remove_socket(pid: i32) {
    let [socket, _] = paths(pid);
    let _ = std::fs::remove_file(socket);
}

fn wake(pid: i32, trigger: &Path, socket: &Path, deadline: Instant) -> io::Result<UnixStream> {
    // The signal would end a VM that has no handler for it yet.
    let caught = Process::new(pid).and_then(|process| process.status()).map_err(io::Error::other)?.sigcgt;
    if caught & 1 << (Signal::SIGQUIT as u32 - 1) == 0 {
        return Err(io::Error::other("it does not handle SIGQUIT"));
    }
    // One that is there already serves as well.
    let _ = std::fs::File::create_new(trigger);
    kill(Pid::from_raw(pid), Signal::SIGQUIT)?;
    loop {
        match UnixStream::connect(socket) {
            Ok(vm) => return Ok(vm),
            Err(_) if Instant::now() < deadline => std::thread::sleep(POLL),
            Err(_) => return Err(io::Error::new(ErrorKind::TimedOut, "it cannot be attached to")),
        }
    }
}
