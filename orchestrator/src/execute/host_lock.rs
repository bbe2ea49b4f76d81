//! Makes `exclusive` and `--pin core` hold across the runners on one host, with the locks of one [`LockFile`].
//!
//! A runner shares [`MACHINE`] while it runs any test, holds it alone for an exclusive one, and holds a lock for each CPU
//! that a test owns. It starts a test only while it holds [`TURN`], and keeps that while it waits, so it cannot be
//! starved. The kernel drops the locks of a runner that dies.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::lock_file::{LockFile, Mode};
use crate::error::{IoContext, Result};
use crate::schedule::Reservation;

const VARIABLE: &str = "STRESSCTL_HOST_LOCK";
const FILE_NAME: &str = "stressctl-host.lock";

/// Every user may write here, and every service sees the same one, which systemd's `PrivateTmp` denies to `/tmp`.
const SHARED_FOLDER: &str = "/dev/shm";

const TURN: usize = 0;
const MACHINE: usize = 1;
const FIRST_CPU: usize = 2;

pub struct HostLock {
    path: PathBuf,
    locks: LockFile,
}

impl HostLock {
    pub fn location() -> PathBuf {
        match std::env::var_os(VARIABLE).filter(|path| !path.is_empty()) {
            Some(path) => path.into(),
            None if Path::new(SHARED_FOLDER).is_dir() => Path::new(SHARED_FOLDER).join(FILE_NAME),
            None => Path::new("/tmp").join(FILE_NAME),
        }
    }

    pub fn open() -> Result<HostLock> {
        let path = HostLock::location();
        let locks = LockFile::open(&path).cannot_do(&format!("open {} ({VARIABLE} names another)", path.display()))?;
        Ok(HostLock { path, locks })
    }

    /// Those of `cpus` that other runners' tests own.
    pub(super) fn foreign_cpus(&self, cpus: &[usize]) -> Result<BTreeSet<usize>> {
        let mut foreign = BTreeSet::new();
        for &cpu in cpus {
            if self.locks.is_held_by_another(FIRST_CPU + cpu).cannot("lock", &self.path)? {
                foreign.insert(cpu);
            }
        }
        Ok(foreign)
    }

    /// Keeps other runners from starting tests until we have started one, unless one of them is waiting already.
    pub(super) fn take_turn(&mut self) -> Result<bool> {
        self.set(TURN, Mode::Exclusive)
    }

    pub(super) fn try_admit(&mut self, reservation: &Reservation) -> Result<bool> {
        let cpus = owned_cpus(reservation);
        let mode = if reservation.exclusive { Mode::Exclusive } else { Mode::Shared };
        if !(self.take_turn()? && self.foreign_cpus(cpus)?.is_empty() && self.set(MACHINE, mode)?) {
            return Ok(false);
        }
        self.set_cpus(cpus, Mode::Exclusive)?;
        self.set(TURN, Mode::Free)
    }

    pub(super) fn release(&mut self, reservation: &Reservation, now_idle: bool) -> Result<()> {
        if now_idle {
            self.set(MACHINE, Mode::Free)?;
        }
        self.set_cpus(owned_cpus(reservation), Mode::Free)
    }

    fn set_cpus(&mut self, cpus: &[usize], mode: Mode) -> Result<()> {
        cpus.iter().try_for_each(|cpu| self.set(FIRST_CPU + cpu, mode).map(drop))
    }

    /// False if another runner is in the way.
    fn set(&mut self, lock: usize, mode: Mode) -> Result<bool> {
        self.locks.set(lock, mode).cannot("lock", &self.path)
    }
}

fn owned_cpus(reservation: &Reservation) -> &[usize] {
    if reservation.owns_cpus { &reservation.placement.cpus } else { &[] }
}
