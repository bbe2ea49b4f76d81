//! What a new process starts with, be it a test or a template: its environment, session, signals, CPUs and memory.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use nix::errno::Errno;
use nix::libc::{self, c_int};
use nix::sys::prctl;
use nix::sys::signal::{SigHandler, SigSet, Signal, signal};
use nix::unistd::Pid;

use super::protocol::Launch;
use crate::process::UNSET_VARIABLES;
use crate::schedule::numa::{MAX_NODES, NodeMask, node_mask};
use crate::schedule::{CpuMask, MemoryPolicy};

pub fn environment(launch: &Launch) -> BTreeMap<OsString, OsString> {
    let inherited = std::env::vars_os().filter(|(name, _)| !UNSET_VARIABLES.iter().any(|unset| name == unset));
    let own = launch.command.env.iter().map(|(name, value)| (name.into(), value.into()));
    inherited.chain([("PWD".into(), launch.directory.clone().into())]).chain(own).collect()
}

/// The program without its arguments, in its directory and environment, on its CPUs and memory.
pub fn placed_command(launch: &Launch) -> io::Result<Command> {
    placed_program(launch, &launch.command.program)
}

/// Another program, in the same surroundings.
pub fn placed_program(launch: &Launch, program: &Path) -> io::Result<Command> {
    let cpus = CpuMask::of(&launch.placement.cpus)?;
    let policy = match &launch.placement.memory {
        MemoryPolicy::Inherit => None,
        MemoryPolicy::Bind(node) => Some((libc::MPOL_BIND, node_mask(&[*node]))),
        MemoryPolicy::Interleave(nodes) => Some((libc::MPOL_INTERLEAVE, node_mask(nodes))),
    };
    let mut command = Command::new(program);
    command.env_clear().envs(environment(launch)).current_dir(&launch.directory);
    // SAFETY: between fork and exec the closure only makes system calls, on values that were built before the fork.
    unsafe { command.pre_exec(move || Ok(enter(&cpus, policy.as_ref())?)) };
    Ok(command)
}

fn enter(cpus: &CpuMask, policy: Option<&(c_int, NodeMask)>) -> nix::Result<()> {
    nix::unistd::setsid()?;
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    // Signals that the runner's own parent ignores, as `nohup` and `&` make it, would stay ignored in the test.
    for inherited in [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM, Signal::SIGXFSZ] {
        // SAFETY: the default action runs none of our code.
        unsafe { signal(inherited, SigHandler::SigDfl) }?;
    }
    SigSet::empty().thread_set_mask()?;
    cpus.bind(Pid::from_raw(0))?;
    if let Some((mode, mask)) = policy {
        // SAFETY: the kernel reads one bit fewer than the count that it is given, which is all of `mask`.
        Errno::result(unsafe { libc::syscall(libc::SYS_set_mempolicy, *mode, mask.as_ptr(), MAX_NODES + 1) })?;
    }
    Ok(())
}
