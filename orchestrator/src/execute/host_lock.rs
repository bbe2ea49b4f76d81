//! Makes `exclusive` and `--pin core` hold across the runners on one host, with locks on the bytes of one empty file.
//!
//! A runner shares [`MACHINE`] while it runs any test, holds it alone for an exclusive one, and holds a byte for each CPU
//! that a test owns. It starts a test only while it holds [`TURN`], and keeps that while it waits, so it cannot be
//! starved. The kernel drops the locks of a runner that dies.

use std::collections::BTreeSet;
use std::fs::{File, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::PathBuf;

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, fcntl};
use nix::libc::{self, F_RDLCK, F_UNLCK, F_WRLCK, c_int};

use crate::error::{IoContext, Result};
use crate::schedule::Reservation;

const VARIABLE: &str = "STRESSCTL_HOST_LOCK";

/// Not under `TMPDIR`, which differs between the users and jobs of a host.
const USUAL_PATH: &str = "/tmp/stressctl-host.lock";

const TURN: usize = 0;
const MACHINE: usize = 1;
const FIRST_CPU: usize = 2;

pub struct HostLock {
    path: PathBuf,
    file: File,
}

impl HostLock {
    pub fn location() -> PathBuf {
        std::env::var_os(VARIABLE).filter(|path| !path.is_empty()).map_or(USUAL_PATH.into(), PathBuf::from)
    }

    pub fn open() -> Result<HostLock> {
        let path = HostLock::location();
        let mut options = File::options();
        options.read(true).write(true).custom_flags(libc::O_NOFOLLOW);
        // The kernel may refuse a plain O_CREAT on another user's file in /tmp.
        let file = match options.clone().create_new(true).open(&path) {
            Ok(file) => file.set_permissions(Permissions::from_mode(0o666)).map(|()| file),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => options.open(&path),
            Err(error) => Err(error),
        };
        Ok(HostLock { file: file.cannot_do(&format!("open {} ({VARIABLE} names another)", path.display()))?, path })
    }

    /// Those of `cpus` that other runners' tests own.
    pub(super) fn foreign_cpus(&self, cpus: &[usize]) -> Result<BTreeSet<usize>> {
        let mut foreign = BTreeSet::new();
        for &cpu in cpus {
            let mut holder = byte_lock(FIRST_CPU + cpu, F_WRLCK);
            fcntl(&self.file, FcntlArg::F_OFD_GETLK(&mut holder)).cannot("lock", &self.path)?;
            foreign.extend((c_int::from(holder.l_type) != F_UNLCK).then_some(cpu));
        }
        Ok(foreign)
    }

    /// Keeps other runners from starting tests until we have started one, unless one of them is waiting already.
    pub(super) fn take_turn(&self) -> Result<bool> {
        self.set(TURN, F_WRLCK)
    }

    pub(super) fn try_admit(&self, reservation: &Reservation) -> Result<bool> {
        let cpus = owned_cpus(reservation);
        let mode = if reservation.exclusive { F_WRLCK } else { F_RDLCK };
        if !(self.take_turn()? && self.foreign_cpus(cpus)?.is_empty() && self.set(MACHINE, mode)?) {
            return Ok(false);
        }
        self.set_cpus(cpus, F_WRLCK)?;
        self.set(TURN, F_UNLCK)
    }

    pub(super) fn release(&self, reservation: &Reservation, now_idle: bool) -> Result<()> {
        if now_idle {
            self.set(MACHINE, F_UNLCK)?;
        }
        self.set_cpus(owned_cpus(reservation), F_UNLCK)
    }

    fn set_cpus(&self, cpus: &[usize], mode: c_int) -> Result<()> {
        cpus.iter().try_for_each(|cpu| self.set(FIRST_CPU + cpu, mode).map(drop))
    }

    /// False if another runner is in the way.
    fn set(&self, byte: usize, mode: c_int) -> Result<bool> {
        match fcntl(&self.file, FcntlArg::F_OFD_SETLK(&byte_lock(byte, mode))) {
            Err(Errno::EAGAIN | Errno::EACCES) => Ok(false),
            set => set.map(|_| true).cannot("lock", &self.path),
        }
    }
}

fn owned_cpus(reservation: &Reservation) -> &[usize] {
    if reservation.owns_cpus { &reservation.placement.cpus } else { &[] }
}

fn byte_lock(byte: usize, mode: c_int) -> libc::flock {
    libc::flock { l_type: mode as _, l_whence: libc::SEEK_SET as _, l_start: byte as _, l_len: 1, l_pid: 0 }
}
