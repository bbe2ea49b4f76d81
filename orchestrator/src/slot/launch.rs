//! Starts a program where it was placed. This is the only place that knows how a test's process comes to be.

use std::collections::BTreeSet;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use nix::errno::Errno;
use nix::libc::{self, c_int, c_ulong};
use nix::sched::{CpuSet, sched_setaffinity};
use nix::sys::prctl;
use nix::sys::signal::{SigHandler, SigSet, Signal, signal};
use nix::unistd::Pid;

use super::protocol::Launch;
use crate::schedule::MemoryPolicy;
use crate::store::LaunchMode;

/// These would add flags or classes, or change the encoding, in ways that no record of the run shows.
pub const UNSET_VARIABLES: [&str; 6] =
    ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH", "LC_ALL", "LC_CTYPE"];

/// The most that the kernel can be built for.
const MAX_NODES: usize = 1024;
const WORD_BITS: usize = c_ulong::BITS as usize;
type NodeMask = [c_ulong; MAX_NODES / WORD_BITS];

/// A child of the slot that leads a session of its own.
pub struct Started {
    pub pid: Pid,
    pub mode: LaunchMode,
    pub stdout: OwnedFd,
    pub stderr: OwnedFd,
}

pub fn start(launch: &Launch) -> io::Result<Started> {
    let (stdout, stdout_end) = io::pipe()?;
    let (stderr, stderr_end) = io::pipe()?;
    let mut cpus = CpuSet::new();
    launch.placement.cpus.iter().try_for_each(|&cpu| cpus.set(cpu))?;
    let policy = match &launch.placement.memory {
        MemoryPolicy::Inherit => None,
        MemoryPolicy::Bind(node) => Some((libc::MPOL_BIND, node_mask(&[*node]))),
        MemoryPolicy::Interleave(nodes) => Some((libc::MPOL_INTERLEAVE, node_mask(nodes))),
    };

    let mut command = Command::new(&launch.command.program);
    for name in UNSET_VARIABLES {
        command.env_remove(name);
    }
    command
        .args(&launch.command.args)
        .env("PWD", &launch.directory)
        .envs(&launch.command.env)
        .current_dir(&launch.directory);
    command.stdin(Stdio::null()).stdout(stdout_end).stderr(stderr_end);
    // SAFETY: between fork and exec the closure only makes system calls, on values that were built before the fork.
    unsafe { command.pre_exec(move || Ok(enter(&cpus, policy.as_ref())?)) };
    let pid = Pid::from_raw(command.spawn()?.id() as i32);
    Ok(Started { pid, mode: LaunchMode::Cold, stdout: stdout.into(), stderr: stderr.into() })
}

fn enter(cpus: &CpuSet, policy: Option<&(c_int, NodeMask)>) -> nix::Result<()> {
    nix::unistd::setsid()?;
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    // Signals that the runner's own parent ignores, as `nohup` and `&` make it, would stay ignored in the test.
    for inherited in [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM, Signal::SIGXFSZ] {
        // SAFETY: the default action runs none of our code.
        unsafe { signal(inherited, SigHandler::SigDfl) }?;
    }
    SigSet::empty().thread_set_mask()?;
    sched_setaffinity(Pid::from_raw(0), cpus)?;
    if let Some((mode, mask)) = policy {
        // SAFETY: the kernel reads one bit fewer than the count that it is given, which is all of `mask`.
        Errno::result(unsafe { libc::syscall(libc::SYS_set_mempolicy, *mode, mask.as_ptr(), MAX_NODES + 1) })?;
    }
    Ok(())
}

fn node_mask(nodes: &[usize]) -> NodeMask {
    let mut mask = NodeMask::default();
    nodes.iter().for_each(|node| mask[node / WORD_BITS] |= 1 << (node % WORD_BITS));
    mask
}

/// The nodes that our cpuset lets us bind memory to. None where a kernel or a container has no memory policies.
pub fn bindable_nodes() -> BTreeSet<usize> {
    const MPOL_F_MEMS_ALLOWED: c_ulong = 1 << 2;
    let mut mask = NodeMask::default();
    // SAFETY: the kernel writes at most `MAX_NODES` bits to `mask`, and no mode, for which we pass a null pointer.
    // A failure leaves the mask empty.
    unsafe {
        libc::syscall(libc::SYS_get_mempolicy, 0usize, mask.as_mut_ptr(), MAX_NODES, 0usize, MPOL_F_MEMS_ALLOWED)
    };
    (0..MAX_NODES).filter(|node| mask[node / WORD_BITS] >> (node % WORD_BITS) & 1 == 1).collect()
}
