//! Keeps disk space allocated beyond the journal's end, so that it can be written while a test has filled the disk.

use std::fs::File;
use std::path::Path;

use nix::fcntl::{FallocateFlags, fallocate};

use crate::error::{IoContext, Result};
use crate::files::JOURNAL_FILE;

const BYTES: i64 = 256 << 10;

/// Only the journal's writer may hold one.
pub struct Reserve {
    journal: File,
}

impl Reserve {
    pub fn open(run: &Path) -> Result<Reserve> {
        let path = run.join(JOURNAL_FILE);
        Ok(Reserve { journal: File::options().write(true).open(&path).cannot("write", &path)? })
    }

    /// Not every file system can do this, and a full one cannot. The run goes on without it.
    pub fn top_up(&self) {
        if let Ok(journal) = self.journal.metadata() {
            let _ = fallocate(&self.journal, FallocateFlags::FALLOC_FL_KEEP_SIZE, journal.len() as i64, BYTES);
        }
    }
}

impl Drop for Reserve {
    /// Truncating a file to its own length frees what lies beyond.
    fn drop(&mut self) {
        let _ = self.journal.metadata().and_then(|journal| self.journal.set_len(journal.len()));
    }
}
