//! The counters' files, `/tmp/hsperfdata_USER/PID`.
//!
//! `/tmp` is everybody's, so the folder is used only if it is a real folder that no other user can change. A VM holds a
//! lock on its file, which tells VMs that share `/tmp` but not the process ids that the file is not stale.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::sys::signal::kill;
use nix::unistd::{Pid, User, geteuid};
use parking_lot::Mutex;

use super::buffer::{self, Region};
use crate::temporary_files::{self, FOLDER};

const PREFIX: &str = "hsperfdata_";
const WRITABLE_BY_OTHERS: u32 = 0o022;

/// The counters of other processes that Java code has attached to.
static OTHERS: Mutex<Vec<Region>> = Mutex::new(Vec::new());

pub fn publish() -> io::Result<()> {
    let user = User::from_uid(geteuid())?.ok_or(ErrorKind::NotFound)?;
    let folder = Path::new(FOLDER).join(format!("{PREFIX}{}", user.name));
    // It usually exists. The next line finds out if it is of no use.
    _ = DirBuilder::new().mode(0o755).create(&folder);
    let found = folder.symlink_metadata()?;
    if !found.is_dir() || found.uid() != user.uid.as_raw() || found.mode() & WRITABLE_BY_OTHERS != 0 {
        return Err(ErrorKind::PermissionDenied.into());
    }
    remove_stale(&folder)?;
    let path = folder.join(std::process::id().to_string());
    let create = || File::options().read(true).write(true).create_new(true).mode(0o600).open(&path);
    let file = temporary_files::create(&path, create)?;
    // The mapping keeps the lock once the descriptor is closed.
    file.lock()?;
    buffer::move_into(&file)
}

fn open_regular(path: &Path) -> io::Result<File> {
    let file = File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(ErrorKind::InvalidData.into()) }
}

/// Those of killed VMs.
fn remove_stale(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten() {
        let pid = entry.file_name().to_str().and_then(|name| name.parse::<i32>().ok());
        let Some(pid) = pid.filter(|&pid| pid > 0).map(Pid::from_raw) else { continue };
        let is_gone = pid == Pid::this() || kill(pid, None) == Err(Errno::ESRCH);
        if is_gone && open_regular(&entry.path()).is_ok_and(|file| file.try_lock().is_ok()) {
            // Another VM may be cleaning up too.
            _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}

/// The newest file of this name, as a killed VM of another user may have had the same id.
fn find(pid: i32) -> io::Result<Option<PathBuf>> {
    let is_for_counters = |entry: &fs::DirEntry| {
        entry.file_name().to_string_lossy().starts_with(PREFIX) && entry.file_type().is_ok_and(|kind| kind.is_dir())
    };
    let paths =
        fs::read_dir(FOLDER)?.flatten().filter(is_for_counters).map(|folder| folder.path().join(pid.to_string()));
    let dated = paths.filter_map(|path| Some((path.symlink_metadata().ok()?.ctime(), path)));
    Ok(dated.max().map(|(_, path)| path))
}

/// For reading. `None` if there is no such process, or it has no counters.
pub fn map_other(pid: i32) -> io::Result<Option<Region>> {
    if pid < 0 || kill(Pid::from_raw(pid), None) == Err(Errno::ESRCH) {
        return Ok(None);
    }
    let Some(path) = find(pid)? else { return Ok(None) };
    let file = open_regular(&path)?;
    let size = i32::try_from(file.metadata()?.len()).map_err(|_| ErrorKind::FileTooLarge)? as usize;
    // SAFETY: the kernel chooses the addresses.
    let start =
        unsafe { libc::mmap(std::ptr::null_mut(), size, libc::PROT_READ, libc::MAP_SHARED, file.as_raw_fd(), 0) };
    if start == libc::MAP_FAILED {
        return Err(io::Error::last_os_error());
    }
    let region = Region { start: start as usize, size };
    OTHERS.lock().push(region);
    Ok(Some(region))
}

/// Does nothing unless [`map_other`] has returned this address.
pub fn unmap_other(start: usize) {
    for region in OTHERS.lock().extract_if(.., |region| region.start == start) {
        // SAFETY: the region is a whole mapping, and the library detaches once its buffer is unreachable.
        unsafe { libc::munmap(region.start as _, region.size) };
    }
}
