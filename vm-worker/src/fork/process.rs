//! Forks, and gives the child what `exec` would have: its session, streams, directory, environment and command line.

use std::ffi::{OsString, c_char, c_int};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use fork_protocol::{Reply, Request};

use super::segments::Segments;

unsafe extern "C" {
    static mut environ: *const *const c_char;
}

pub enum Forked {
    Parent,
    Child,
}

fn check(result: impl Into<i64> + Copy) -> io::Result<i64> {
    if result.into() < 0 { Err(io::Error::last_os_error()) } else { Ok(result.into()) }
}

fn redirect(stream: c_int, to: impl AsFd) -> io::Result<()> {
    // SAFETY: a standard stream stays open, and nothing owns it.
    check(unsafe { libc::dup2(to.as_fd().as_raw_fd(), stream) }).map(drop)
}

/// Moves the socket out of standard input, which is empty from then on.
pub fn take_socket() -> io::Result<UnixStream> {
    let socket = io::stdin().as_fd().try_clone_to_owned()?;
    redirect(libc::STDIN_FILENO, File::open("/dev/null")?)?;
    Ok(socket.into())
}

/// Sends standard output and error to a file in memory.
pub fn capture_output() -> io::Result<File> {
    // SAFETY: the name is a C string, and the descriptor is new.
    let file = unsafe { File::from_raw_fd(check(libc::memfd_create(c"output".as_ptr(), libc::MFD_CLOEXEC))? as c_int) };
    redirect(libc::STDOUT_FILENO, &file)?;
    redirect(libc::STDERR_FILENO, &file)?;
    Ok(file)
}

/// The kernel still lists a thread for a moment after it has been joined.
pub fn has_one_thread() -> bool {
    let deadline = Instant::now() + Duration::from_secs(2);
    while std::fs::read_dir("/proc/self/task").map_or(0, Iterator::count) != 1 {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_micros(100));
    }
    true
}

/// The new process is a child of our parent, which can so wait for it as for one that it spawned.
///
/// # Safety
/// The process has one thread. The C library is not told of the fork, so it resets no lock; it also keeps our id for
/// the child's first thread, which must do no more than start others and wait.
pub unsafe fn fork_sibling() -> io::Result<Forked> {
    // SAFETY: without a stack or shared memory, `clone` returns twice as `fork` does.
    let pid = check(unsafe { libc::syscall(libc::SYS_clone, libc::CLONE_PARENT | libc::SIGCHLD, 0_usize, 0_usize) })?;
    Ok(if pid == 0 { Forked::Child } else { Forked::Parent })
}

/// Replies in the template's place, so a program that the slot has given up on never runs.
///
/// # Safety
/// The process has one thread, and neither uses nor drops `socket` afterwards.
pub unsafe fn become_program(
    request: &Request,
    socket: &UnixStream,
    [stdout, stderr]: [OwnedFd; 2],
    segments: Option<&Segments>,
) -> io::Result<()> {
    // SAFETY: neither call has preconditions.
    unsafe {
        check(libc::setsid())?;
        check(libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong))?;
    }
    Reply::Forked(std::process::id() as i32).send(socket)?;
    // SAFETY: nothing in the child uses the socket again, and it is never dropped there.
    unsafe { libc::close(socket.as_raw_fd()) };
    redirect(libc::STDOUT_FILENO, stdout)?;
    redirect(libc::STDERR_FILENO, stderr)?;
    std::env::set_current_dir(&request.directory)?;

    let arguments = c_strings(std::env::args_os().take(1).collect::<Vec<_>>().iter().chain(&request.arguments));
    let variables = c_strings(&request.environment);
    let entries = variables.split_inclusive(|&byte| byte == 0).map(|entry| entry.as_ptr().cast());
    // SAFETY: no other thread reads it, and the array and its strings are never freed.
    unsafe { environ = entries.chain([std::ptr::null()]).collect::<Vec<_>>().leak().as_ptr() };
    if let Some(segments) = segments {
        segments.publish(arguments, variables);
    }
    Ok(())
}

/// Each word with a NUL after it.
fn c_strings<'a>(words: impl IntoIterator<Item = &'a OsString>) -> &'static [u8] {
    words.into_iter().flat_map(|word| [word.as_bytes(), b"\0"]).collect::<Vec<_>>().concat().leak()
}
