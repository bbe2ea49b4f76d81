//! A log file and its archives, `NAME.0` and on. An earlier run's log is archived too, unless there are to be none.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::{fs, io};

use vm_options::log::Rotation;

use super::clock;
use crate::process;

pub(super) struct LogFile {
    path: PathBuf,
    file: File,
    written: u64,
    /// `None` until an archive is first needed.
    next_archive: Option<u32>,
}

impl LogFile {
    pub fn open(name: &str, rotation: Rotation) -> io::Result<LogFile> {
        let name = name.replace("%t", &clock::start_stamp()).replace("%hn", &process::host_name());
        let path = PathBuf::from(process::expand_pid(&name));
        let file = File::options().append(true).create(true).open(&path)?;
        let earlier = file.metadata()?;
        let mut log = LogFile { path, file, written: earlier.len(), next_archive: None };
        if earlier.is_file() && rotation.file_count == 0 {
            log.file.set_len(0)?;
        } else if log.written > 0 {
            log.rotate(rotation)?;
        }
        Ok(log)
    }

    pub fn write(&mut self, text: &str, rotation: Rotation) -> io::Result<()> {
        self.file.write_all(text.as_bytes())?;
        self.written += text.len() as u64;
        if rotation.file_size > 0 && self.written >= rotation.file_size {
            self.rotate(rotation)?;
        }
        Ok(())
    }

    /// What is not a plain file, such as a pipe or `/dev/stdout`, is left as it is.
    pub fn rotate(&mut self, Rotation { file_count, .. }: Rotation) -> io::Result<()> {
        self.written = 0;
        if file_count == 0 || !self.path.symlink_metadata()?.is_file() {
            return Ok(());
        }
        let digits = (file_count - 1).to_string().len();
        let archive = |number: u32| PathBuf::from(format!("{}.{number:0digits$}", self.path.display()));
        // One that does not exist counts as the oldest.
        let age = |&number: &u32| archive(number).metadata().and_then(|found| found.modified()).ok();
        let number = self.next_archive.or_else(|| (0..file_count).min_by_key(age)).unwrap_or(0) % file_count;
        fs::rename(&self.path, archive(number))?;
        self.file = File::options().append(true).create(true).open(&self.path)?;
        self.next_archive = Some(number + 1);
        Ok(())
    }
}
