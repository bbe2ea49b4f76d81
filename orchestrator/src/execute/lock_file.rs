//! Numbered locks that processes share through a path, and that go on excluding when the file is deleted.
//!
//! Each lock is a byte of the file. But cleaners of temporary folders delete files, and whoever comes next then locks a
//! new one. So each lock is also taken on the file's folder. The file is still needed, for containers that share it and
//! not its folder.
//!
//! A folder cannot be opened for writing, so it takes only read locks. There a lock is two bytes, one to mark holding it
//! and one to mark holding it alone. A process sets its mark, then looks for others', and withdraws if one is in the way. Of
//! two that race, at least one sees the other.

use std::collections::HashMap;
use std::fs::{File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, fcntl};
use nix::libc::{self, F_RDLCK, F_UNLCK, F_WRLCK, c_int};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Free,
    Shared,
    Exclusive,
}

pub struct LockFile {
    file: File,
    folder: File,
    /// Where this file's marks begin in the folder, which may hold other lock files.
    first_mark: i64,
    held: HashMap<usize, Mode>,
}

impl Mode {
    fn kind(self) -> c_int {
        match self {
            Mode::Free => F_UNLCK,
            Mode::Shared => F_RDLCK,
            Mode::Exclusive => F_WRLCK,
        }
    }
}

impl LockFile {
    pub fn open(path: &Path) -> io::Result<LockFile> {
        let mut options = File::options();
        options.read(true).write(true).custom_flags(libc::O_NOFOLLOW);
        // The kernel may refuse a plain O_CREAT on another user's file in a sticky folder.
        let file = match options.clone().create_new(true).open(path) {
            Ok(file) => file.set_permissions(Permissions::from_mode(0o666)).map(|()| file)?,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => options.open(path)?,
            Err(error) => return Err(error),
        };
        let name = blake3::hash(path.file_name().unwrap_or_default().as_encoded_bytes());
        let &[a, b, c, d, ..] = name.as_bytes();
        let first_mark = i64::from(u32::from_le_bytes([a, b, c, d])) << 24;
        Ok(LockFile { file, folder: File::open(path.with_file_name("."))?, first_mark, held: HashMap::new() })
    }

    pub fn is_held_by_another(&self, lock: usize) -> nix::Result<bool> {
        let [holding, _] = self.marks(lock);
        Ok(is_locked(&self.file, lock as i64)? || is_locked(&self.folder, holding)?)
    }

    /// False if another process is in the way; the lock then stays as it was.
    pub fn set(&mut self, lock: usize, mode: Mode) -> nix::Result<bool> {
        let before = self.held.get(&lock).copied().unwrap_or(Mode::Free);
        if mode == before {
            return Ok(true);
        }
        match set_byte(&self.file, lock as i64, mode.kind()) {
            Err(Errno::EAGAIN | Errno::EACCES) => return Ok(false),
            set => set?,
        }
        self.mark(lock, mode)?;
        let [holding, alone] = self.marks(lock);
        let is_refused = match mode {
            Mode::Shared if before == Mode::Free => is_locked(&self.folder, alone)?,
            Mode::Exclusive => is_locked(&self.folder, holding)?,
            _ => false,
        };
        if is_refused {
            self.mark(lock, before)?;
            set_byte(&self.file, lock as i64, before.kind())?;
        } else {
            self.held.insert(lock, mode);
        }
        Ok(!is_refused)
    }

    fn mark(&self, lock: usize, mode: Mode) -> nix::Result<()> {
        let [holding, alone] = self.marks(lock);
        set_byte(&self.folder, holding, if mode == Mode::Free { F_UNLCK } else { F_RDLCK })?;
        set_byte(&self.folder, alone, if mode == Mode::Exclusive { F_RDLCK } else { F_UNLCK })
    }

    fn marks(&self, lock: usize) -> [i64; 2] {
        let holding = self.first_mark + 2 * lock as i64;
        [holding, holding + 1]
    }
}

fn set_byte(file: &File, byte: i64, kind: c_int) -> nix::Result<()> {
    fcntl(file, FcntlArg::F_OFD_SETLK(&byte_lock(byte, kind))).map(drop)
}

/// By another process.
fn is_locked(file: &File, byte: i64) -> nix::Result<bool> {
    let mut holder = byte_lock(byte, F_WRLCK);
    fcntl(file, FcntlArg::F_OFD_GETLK(&mut holder))?;
    Ok(c_int::from(holder.l_type) != F_UNLCK)
}

fn byte_lock(byte: i64, kind: c_int) -> libc::flock {
    libc::flock { l_type: kind as _, l_whence: libc::SEEK_SET as _, l_start: byte, l_len: 1, l_pid: 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn locks_exclude_as_a_model_does_however_often_the_file_is_deleted() {
        for seed in 0..50 {
            let (mut random, folder) = (fastrand::Rng::with_seed(seed), tempfile::tempdir().unwrap());
            let path = folder.path().join("host.lock");
            let mut other_file = LockFile::open(&folder.path().join("other.lock")).unwrap();
            assert!(other_file.set(0, Mode::Exclusive).unwrap());
            let mut holders = [(); 3].map(|()| {
                if random.bool() {
                    let _ = std::fs::remove_file(&path);
                }
                LockFile::open(&path).unwrap()
            });
            let mut model = [Mode::Free; 3];
            for _ in 0..100 {
                let who = random.usize(..3);
                let wanted = random.choice([Mode::Free, Mode::Shared, Mode::Exclusive]).unwrap();
                let mut others = (0..3).filter(|&other| other != who).map(|other| model[other]);
                let is_allowed = match wanted {
                    Mode::Free => true,
                    Mode::Shared => others.all(|held| held != Mode::Exclusive),
                    Mode::Exclusive => others.all(|held| held == Mode::Free),
                };
                assert_eq!(holders[who].set(0, wanted).unwrap(), is_allowed, "seed {seed}");
                if is_allowed {
                    model[who] = wanted;
                }
            }
        }
    }
}
