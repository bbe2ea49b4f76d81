//! Lends the runner's terminal to a debugger.
//!
//! A slot is in a session of its own, so its program cannot have the user's terminal as its controlling one, and Ctrl-C
//! would stop the run. So the program gets a pseudo-terminal, and the slot passes every key on to it, as `ssh` does.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::errno::Errno;
use nix::libc;
use nix::pty::{OpenptyResult, Winsize, openpty};
use nix::sys::termios::{OutputFlags, SetArg, Termios, cfmakeraw, tcgetattr, tcsetattr};

/// The user's terminal is as it was once this is dropped.
pub struct Keyboard {
    terminal: File,
    modes: Termios,
    program: File,
    is_hung_up: bool,
}

/// Gives the command the runner's standard input. If that is a terminal, also returns the command's standard output.
pub fn attach(command: &mut Command) -> io::Result<Option<(Keyboard, OwnedFd)>> {
    let runners_input = format!("/proc/{}/fd/0", nix::unistd::getppid());
    // Opening a pipe whose writer has finished would wait for another.
    let input = File::options().read(true).custom_flags(libc::O_NOCTTY | libc::O_NONBLOCK).open(runners_input)?;
    if !input.is_terminal() {
        nix::fcntl::fcntl(&input, nix::fcntl::FcntlArg::F_SETFL(nix::fcntl::OFlag::empty()))?;
        command.stdin(input);
        return Ok(None);
    }
    let modes = tcgetattr(&input)?;
    // Line ends are turned into the terminal's by the user's terminal alone, so the log has them as they were printed.
    let (mut inner, mut outer) = (modes.clone(), modes.clone());
    inner.output_flags.remove(OutputFlags::OPOST);
    cfmakeraw(&mut outer);
    outer.output_flags = modes.output_flags;

    let mut size = Winsize { ws_row: 0, ws_col: 0, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: this request writes one `winsize`.
    Errno::result(unsafe { libc::ioctl(input.as_raw_fd(), libc::TIOCGWINSZ, &mut size) })?;
    let OpenptyResult { master, slave } = openpty(&size, &inner)?;
    // Copies, unlike what `openpty` returns, are closed on exec.
    let [output, program] = [master.try_clone()?, master.try_clone()?];
    command.stdin(slave.try_clone()?).stdout(slave.try_clone()?);
    // SAFETY: the closure makes one system call. It runs after the one that starts a new session.
    unsafe { command.pre_exec(|| Ok(Errno::result(libc::ioctl(0, libc::TIOCSCTTY, 0)).map(drop)?)) };
    tcsetattr(&input, SetArg::TCSANOW, &outer)?;
    Ok(Some((Keyboard { terminal: input, modes, program: program.into(), is_hung_up: false }, output)))
}

impl Keyboard {
    pub fn keys(&self) -> Option<BorrowedFd<'_>> {
        (!self.is_hung_up).then(|| self.terminal.as_fd())
    }

    /// Passes on what has been typed, without waiting for more.
    pub fn pass_on(&mut self) {
        let mut keys = [0; 1024];
        match self.terminal.read(&mut keys) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            Ok(0) | Err(_) => self.is_hung_up = true,
            // A program that has ended takes no keys.
            Ok(count) => _ = self.program.write_all(&keys[..count]),
        }
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        let _ = tcsetattr(&self.terminal, SetArg::TCSANOW, &self.modes);
    }
}
