//! Keeps the collector's threads off each other's CPUs.
//!
//! One of MMTk's workers spins while it waits for another. In a virtual machine Linux often wakes the other on the same
//! CPU, where it cannot run until the next tick. A pause of 0.4 ms then takes over 2.

use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
use nix::unistd::Pid;

/// Confines the calling thread to every `count`-th of the process's CPUs, if there are enough. It is only a matter of
/// speed, so a system that refuses is left alone.
pub(crate) fn take_share(index: usize, count: usize) {
    let Ok(allowed) = sched_getaffinity(Pid::this()) else { return };
    let cpus: Vec<usize> = (0..CpuSet::count()).filter(|&cpu| allowed.is_set(cpu) == Ok(true)).collect();
    let mut share = CpuSet::new();
    if cpus.len() >= count && cpus.into_iter().skip(index).step_by(count).all(|cpu| share.set(cpu).is_ok()) {
        let _ = sched_setaffinity(Pid::from_raw(0), &share);
    }
}
