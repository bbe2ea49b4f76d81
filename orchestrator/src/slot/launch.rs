//! Starts a program where it was placed: forked from a template if one can serve it, and spawned otherwise.

use std::ffi::OsString;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::process::Stdio;
use std::time::Instant;

use fork_protocol::Request;
use nix::unistd::Pid;

use super::protocol::Launch;
use super::surroundings::{environment, placed_command};
use super::templates::{Order, Templates};
use super::terminal::{self, Keyboard};
use crate::store::LaunchMode;

const WARM_UP: &str = "stressctl.WarmUp";

/// A child of the slot that leads a session of its own.
pub struct Started {
    pub pid: Pid,
    pub mode: LaunchMode,
    /// After any template had booted, which is not the test's time.
    pub began: Instant,
    pub stdout: OwnedFd,
    pub stderr: OwnedFd,
    pub keyboard: Option<Keyboard>,
}

/// Forks the program from a template if one can run it, and spawns it otherwise.
pub fn start(
    launch: &Launch,
    has_terminal: bool,
    templates: &mut Templates,
    runner: BorrowedFd,
) -> io::Result<Started> {
    let (stdout, stdout_end) = io::pipe()?;
    let (stderr, stderr_end) = io::pipe()?;
    let output = [stdout_end.as_fd(), stderr_end.as_fd()];
    let forked = request(launch).and_then(|request| templates.fork(&Order { launch, request, output, runner }));
    let (began, mut stdout, mut keyboard) = (Instant::now(), OwnedFd::from(stdout), None);
    let (pid, mode) = match forked {
        Some(pid) => (pid, LaunchMode::Forked),
        None => {
            let mut command = placed_command(launch)?;
            command.args(&launch.command.args).stdin(Stdio::null()).stdout(stdout_end).stderr(stderr_end);
            if has_terminal && let Some((lent, output)) = terminal::attach(&mut command)? {
                (keyboard, stdout) = (Some(lent), output);
            }
            (Pid::from_raw(command.spawn()?.id() as i32), LaunchMode::Cold)
        }
    };
    Ok(Started { pid, mode, began, stdout, stderr: stderr.into(), keyboard })
}

fn request(launch: &Launch) -> Option<Request> {
    let request = Request {
        warm_up_path: launch.warm_up.clone()?,
        warm_up_class: WARM_UP.into(),
        directory: launch.directory.clone(),
        arguments: launch.command.args.iter().map(OsString::from).collect(),
        environment: environment(launch).into_iter().map(|(name, value)| [name, value].join("=".as_ref())).collect(),
    };
    request.is_sendable().then_some(request)
}
