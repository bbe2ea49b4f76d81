//! Finds, measures and kills the descendants of this process.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use procfs::process::{Process, Stat};

use crate::secrets::Holder;

/// A process in an uninterruptible system call dies only when the call returns. We do not wait longer than this for it.
const KILL_PATIENCE: Duration = Duration::from_millis(800);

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
    let command = if words.is_empty() { stat.comm.clone() } else { words.concealed().join(" ") };
    format!("{} (pid {})", console::truncate_str(&command, 120, "..."), stat.pid)
}
