//! A test that fills the disk with its own files has failed. Its files go, so that the run can go on.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use nix::errno::Errno;
use walkdir::{DirEntry, WalkDir};

use super::Order;
use super::verdict::read_from;
use crate::error::{Error, IoContext, Result};
use crate::files;
use crate::store::{Attempt, Status};
use crate::units::{count, show_bytes};

const SIGNATURE: &str = "filled the disk";

/// With less than these, a test only happened to write when the disk was full anyway.
const FEWEST_BYTES: u64 = 256 << 10;
const FEWEST_FILES: u64 = 256;

/// A test has filled the disk if it holds this many times what is left. A write can fail well before the last block.
const TIMES_THE_REST: u64 = 20;

/// For an attempt that failed. If its files fill the disk, they are removed but for the logs, and its verdict says so.
pub fn clear_if_filled(order: &Order, attempt: &mut Attempt) -> Result<bool> {
    let folder = &order.folder();
    let below = || WalkDir::new(folder).min_depth(2).into_iter().flatten();
    let blocks = |entry: DirEntry| entry.path().symlink_metadata().map_or(0, |file| file.blocks());
    let (files, bytes) = below().map(blocks).fold((0, 0), |(files, bytes), blocks| (files + 1, bytes + blocks * 512));
    let Some(room) = files::room(folder) else { return Ok(false) };
    let fills = |own: u64, fewest: u64, free: u64| own >= fewest && own / TIMES_THE_REST >= free;
    if !fills(bytes, FEWEST_BYTES, room.bytes) && !fills(files, FEWEST_FILES, room.files) {
        return Ok(false);
    }
    if let Some(crash_file) = &mut attempt.crash_file {
        let (run, name) = (&order.context.folder, Path::new(crash_file).file_name().unwrap_or_default());
        let kept = folder.join(name);
        std::fs::rename(run.join(&crash_file), &kept).cannot("write", &kept)?;
        *crash_file = order.context.relative(&kept).unwrap_or_default();
    }
    for entry in folder.read_dir().cannot("read", folder)?.flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files::remove_tree(&entry.path()).cannot("remove", &entry.path())?;
        }
    }
    let (files, bytes) = (count(files as usize, "file"), show_bytes(bytes));
    let cause = attempt.reason.take().map(|reason| format!("\n{reason}")).unwrap_or_default();
    attempt.reason = Some(format!("{SIGNATURE} with {bytes} in {files}, which were removed{cause}"));
    // A core dump is a crash's effect, and not its cause.
    if attempt.status != Status::Crashed {
        (attempt.status, attempt.signature) = (Status::Failed, Some(SIGNATURE.to_owned()));
    }
    Ok(true)
}

impl Order {
    /// The verdict of an attempt that ended in `error`, if that came of the test's filling the disk.
    pub async fn blame_for(&self, error: Error) -> Result<Attempt> {
        let mut attempt = self.context.blank(self.turn.clone(), self.fingerprint.clone());
        if !(mentions_full_disk(&error.to_string()) && clear_if_filled(self, &mut attempt)?) {
            return Err(error);
        }
        self.conceal(&mut attempt).await?;
        Ok(attempt)
    }
}

/// Whether an attempt went wrong for lack of space, be it through its own fault or another test's.
pub fn ran_out_of_space(run: &Path, attempt: &Result<Option<Attempt>>) -> bool {
    match attempt {
        Err(error) => mentions_full_disk(&error.to_string()),
        Ok(Some(attempt)) if attempt.status.is_failure() => {
            let reason = attempt.reason.as_deref().unwrap_or_default();
            reason.starts_with(SIGNATURE)
                || mentions_full_disk(reason)
                || mentions_full_disk(&read_from(&run.join(&attempt.stderr), 0))
        }
        Ok(_) => false,
    }
}

/// A slot and a test tell of it only in the C library's words.
fn mentions_full_disk(text: &str) -> bool {
    text.contains(Errno::ENOSPC.desc())
}
