//! Finds, measures, reaps and kills the descendants of this process.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use nix::libc;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use procfs::process::{Process, Stat};

/// A process in an uninterruptible system call dies only when the call returns. We do not wait longer than this for it.
const KILL_PATIENCE: Duration = Duration::from_millis(800);

/// What the children that have been reaped used, with the children that they reaped.
#[derive(Default)]
pub struct Usage {
    pub cpu: Duration,
    pub largest_resident: u64,
}

pub enum Reaped {
    Child { pid: Pid, status: libc::c_int },
    StillRunning,
    NoChildren,
}

/// The children that `wanted` accepts, with all their descendants.
pub fn descendants(wanted: impl Fn(&Stat) -> bool) -> Vec<Stat> {
    let mut by_parent = HashMap::<i32, Vec<Stat>>::new();
    for stat in procfs::process::all_processes().into_iter().flatten().filter_map(|process| process.ok()?.stat().ok()) {
        by_parent.entry(stat.ppid).or_default().push(stat);
    }
    let mut found = by_parent.remove(&Pid::this().as_raw()).unwrap_or_default();
    found.retain(wanted);
    let mut next = 0;
    while let Some(parent) = found.get(next) {
        found.extend(by_parent.remove(&parent.pid).unwrap_or_default());
        next += 1;
    }
    found
}

/// Kills what [`descendants`] finds, until it finds nothing: a process may fork between the search and the signal.
/// `reap` is called after each round, with the processes that were signalled.
pub fn kill_all(wanted: impl Fn(&Stat) -> bool, mut reap: impl FnMut(&[Stat])) {
    let deadline = Instant::now() + KILL_PATIENCE;
    loop {
        let found = descendants(&wanted);
        for process in &found {
            // It may have ended since the search.
            let _ = kill(Pid::from_raw(process.pid), Signal::SIGKILL);
        }
        if found.is_empty() || Instant::now() > deadline {
            return;
        }
        std::thread::sleep(Duration::from_millis(2));
        reap(&found);
    }
}

pub fn resident_bytes(pid: i32) -> u64 {
    Process::new(pid).and_then(|process| process.statm()).map_or(0, |statm| statm.resident * procfs::page_size())
}

/// `sleep 1000 (pid 42)`
pub fn describe(stat: &Stat) -> String {
    let words = Process::new(stat.pid).and_then(|process| process.cmdline()).unwrap_or_default();
    let command = if words.is_empty() { stat.comm.clone() } else { words.join(" ") };
    format!("{} (pid {})", console::truncate_str(&command, 120, "..."), stat.pid)
}

impl Usage {
    /// Reaps one child that has ended, without waiting.
    pub fn reap(&mut self) -> Reaped {
        // SAFETY: `rusage` is a struct of integers, for which zero is a value.
        let (mut status, mut used) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
        // SAFETY: both pointers are to locals that outlive the call.
        let pid = match unsafe { libc::wait4(-1, &mut status, libc::WNOHANG, &mut used) } {
            0 => return Reaped::StillRunning,
            ..0 => return Reaped::NoChildren,
            pid => Pid::from_raw(pid),
        };
        let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        self.cpu += time(used.ru_utime) + time(used.ru_stime);
        self.largest_resident = self.largest_resident.max(used.ru_maxrss as u64 * 1024);
        Reaped::Child { pid, status }
    }

    /// Reaps every child that has ended, and says whether any is left.
    pub fn reap_all(&mut self) -> bool {
        loop {
            match self.reap() {
                Reaped::Child { .. } => {}
                Reaped::StillRunning => return true,
                Reaped::NoChildren => return false,
            }
        }
    }
}
