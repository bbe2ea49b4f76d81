//! The slot's templates: booted vm-workers that fork a child of the slot for each test.
//!
//! Only a template knows which command lines it can serve, so a request goes to each in turn, the last used first. One
//! that fails in any way is killed, and the test gets a new template or a cold start.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use fork_protocol::{Reply, Request};
use nix::poll::{PollFd, PollFlags, ppoll};
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::waitpid;
use nix::unistd::Pid;

use super::protocol::Launch;
use super::surroundings::placed_command;
use crate::schedule::{CpuMask, Placement};

/// How long a new template may take to boot.
const BOOT_PATIENCE: Duration = Duration::from_secs(20);
/// A booted template that takes longer to answer has been stopped.
const PATIENCE: Duration = Duration::from_secs(3);
const MAX_TEMPLATES: usize = 4;

/// The longest that templates can hold up a test. It does not count against the test's own time.
pub const LONGEST_DELAY: Duration = BOOT_PATIENCE.saturating_add(PATIENCE.saturating_mul(MAX_TEMPLATES as u32));

/// The last used comes first.
#[derive(Default)]
pub struct Templates(Vec<Template>);

struct Template {
    /// `None` once it has been reaped, since the number may then be another process's.
    pid: Option<Pid>,
    socket: UnixStream,
    program: PathBuf,
    placement: Placement,
}

/// One test's wish for a process.
pub struct Order<'a> {
    pub launch: &'a Launch,
    pub request: Request,
    pub output: [BorrowedFd<'a>; 2],
    /// Readable once the runner has gone.
    pub runner: BorrowedFd<'a>,
}

impl Templates {
    /// `None` if the program has to start cold.
    pub fn fork(&mut self, order: &Order) -> Option<Pid> {
        let mut index = 0;
        while let Some(template) = self.0.get_mut(index) {
            match if template.suits(order.launch) { template.ask(order, PATIENCE) } else { Ok(Reply::Mismatch) } {
                Ok(Reply::Mismatch) => index += 1,
                Ok(reply) => {
                    self.0[..=index].rotate_right(1);
                    return child_in(reply);
                }
                Err(_) => drop(self.0.remove(index)),
            }
        }
        let mut template = Template::start(order.launch).ok()?;
        let reply = template.ask(order, BOOT_PATIENCE).ok()?;
        self.0.insert(0, template);
        self.0.truncate(MAX_TEMPLATES);
        child_in(reply)
    }

    pub fn contains(&self, pid: i32) -> bool {
        self.0.iter().any(|template| template.pid == Some(Pid::from_raw(pid)))
    }

    /// Says whether a child that has been reaped was a template, and forgets it if so.
    pub fn note_exit(&mut self, pid: Pid) -> bool {
        let before = self.0.len();
        self.0.retain_mut(|template| template.pid.take_if(|own| *own == pid).is_none());
        self.0.len() < before
    }
}

fn child_in(reply: Reply) -> Option<Pid> {
    if let Reply::Forked(pid) = reply { Some(Pid::from_raw(pid)) } else { None }
}

impl Template {
    fn start(launch: &Launch) -> io::Result<Template> {
        let (socket, its_end) = UnixStream::pair()?;
        socket.set_write_timeout(Some(PATIENCE))?;
        let mut command = placed_command(launch)?;
        command.arg(fork_protocol::OPTION).stdin(OwnedFd::from(its_end)).stdout(Stdio::null()).stderr(Stdio::null());
        let pid = Some(Pid::from_raw(command.spawn()?.id() as i32));
        Ok(Template { pid, socket, program: launch.command.program.clone(), placement: launch.placement.clone() })
    }

    /// A template can move to other CPUs, but its memory stays where it is.
    fn suits(&self, Launch { command, placement, .. }: &Launch) -> bool {
        self.program == command.program
            && self.placement.memory == placement.memory
            && self.placement.cpus.len() == placement.cpus.len()
    }

    fn ask(&mut self, order: &Order, patience: Duration) -> io::Result<Reply> {
        let placement = &order.launch.placement;
        if let Some(pid) = self.pid
            && self.placement.cpus != placement.cpus
        {
            CpuMask::of(&placement.cpus)?.bind(pid)?;
            self.placement = placement.clone();
        }
        order.request.send(&self.socket, order.output)?;
        let sources = [self.socket.as_fd(), order.runner];
        let mut polled = sources.map(|source| PollFd::new(source, PollFlags::POLLIN));
        ppoll(&mut polled, Some(patience.into()), None)?;
        if polled[0].any() == Some(true) { Reply::receive(&self.socket) } else { Err(io::ErrorKind::TimedOut.into()) }
    }
}

impl Drop for Template {
    fn drop(&mut self) {
        if let Some(pid) = self.pid {
            let _ = kill(pid, Signal::SIGKILL).and_then(|()| waitpid(pid, None));
        }
    }
}
