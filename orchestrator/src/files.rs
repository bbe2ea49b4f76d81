//! What every stage does with folders: replace a file whole, search, copy or remove a tree, notice a full disk.

use std::io::{BufWriter, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use nix::errno::Errno;
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

use crate::error::{IoContext, Result};

/// A folder that holds this is a run, which no search for sources or tests enters.
pub const JOURNAL_FILE: &str = "journal.jsonl";
pub const RESULTS_FILE: &str = "results.json";

/// Whether a search for sources or tests looks at an entry: not if it is hidden, or is a run.
pub fn is_searched(entry: &DirEntry) -> bool {
    let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
    entry.depth() == 0 || !(is_hidden || entry.file_type().is_dir() && entry.path().join(JOURNAL_FILE).exists())
}

/// `purpose` becomes a part of its name.
pub fn temporary_folder(purpose: &str) -> Result<TempDir> {
    tempfile::Builder::new().prefix(&format!("stressctl-{purpose}-")).tempdir().cannot_do("create a temporary folder")
}

/// Writes a file so that a reader sees the old one or the new one, never a part.
pub fn replace_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
    let replace = || -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let as_the_umask_allows = std::fs::Permissions::from_mode(0o666);
        let draft = tempfile::Builder::new().permissions(as_the_umask_allows).tempfile_in(folder)?;
        let mut out = BufWriter::new(draft.as_file());
        write(&mut out)?;
        out.flush()?;
        drop(out);
        draft.persist(path)?;
        Ok(())
    };
    replace().cannot("write", path)
}

/// Copies a folder's contents into another, which is made if it is missing.
pub fn copy_tree(from: &Path, to: &Path) -> std::io::Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        if entry.file_type().is_dir() { std::fs::create_dir_all(copy)? } else { _ = std::fs::copy(entry.path(), copy)? }
    }
    Ok(())
}

/// Removes a folder that a test has had its way with: it may have made parts of it read-only. Links are not followed.
pub fn remove_tree(folder: &Path) -> std::io::Result<()> {
    fn make_writable(folder: &Path) {
        let _ = std::fs::set_permissions(folder, std::fs::Permissions::from_mode(0o700));
        let entries = folder.read_dir().into_iter().flatten().flatten();
        entries
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .for_each(|it| make_writable(&it.path()));
    }
    match std::fs::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            make_writable(folder);
            std::fs::remove_dir_all(folder)
        }
        removed => removed,
    }
}

/// What is left for us on a file system.
pub struct Room {
    pub bytes: u64,
    pub files: u64,
}

/// None if the file system does not say.
pub fn room(path: &Path) -> Option<Room> {
    let disk = nix::sys::statvfs::statvfs(path).ok()?;
    let free_blocks = if nix::unistd::geteuid().is_root() { disk.blocks_free() } else { disk.blocks_available() };
    // A file system that does not count blocks or inodes reports a total of zero.
    Some(Room {
        bytes: if disk.blocks() > 0 { free_blocks.saturating_mul(disk.fragment_size()) } else { u64::MAX },
        files: if disk.files() > 0 { disk.files_free() } else { u64::MAX },
    })
}

/// Fails if the disk is full. A test or a compiler that failed then has not earned that verdict.
pub fn check_space(path: &Path) -> Result<()> {
    const AS_GOOD_AS_FULL: u64 = 32 << 10;
    let is_full = room(path).is_some_and(|room| room.bytes < AS_GOOD_AS_FULL || room.files == 0);
    if is_full { Err(Errno::ENOSPC).cannot("write to", path) } else { Ok(()) }
}
