//! Writes a heap dump to a file.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use flate2::Compression;
use flate2::write::GzEncoder;
use nix::errno::Errno;
use vm_runtime::{Thread, inspect};

use super::{Contents, create_private, records};

#[derive(Clone, Copy)]
pub struct Options {
    pub contents: Contents,
    /// With gzip.
    pub compression: Option<Compression>,
    pub may_overwrite: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum DumpError {
    #[error("Unable to create {}: {}", .1.display(), self.reason())]
    NotCreated(io::Error, PathBuf),
    #[error("Dump file is incomplete: {}", self.reason())]
    Incomplete(io::Error),
}

impl DumpError {
    /// In the system's words alone, which programs compare: `File exists`.
    pub fn reason(&self) -> String {
        let (DumpError::NotCreated(cause, _) | DumpError::Incomplete(cause)) = self;
        cause.raw_os_error().map_or_else(|| cause.to_string(), |number| Errno::from_raw(number).desc().into())
    }
}

/// `None` unless gzip has such a level.
pub fn compression(level: i64) -> Option<Compression> {
    (1..=9).contains(&level).then(|| Compression::new(level as u32))
}

/// Returns the file's size.
pub fn write(thread: &Thread, path: &Path, options: Options) -> Result<u64, DumpError> {
    let file = thread.blocking(|| create_private(path, options.may_overwrite));
    let file = file.map_err(|cause| DumpError::NotCreated(cause, path.to_owned()))?;
    options.contents.prepare(thread);
    let written = inspect::stopped_heap(thread, |heap| write_file(heap, &file, options.compression));
    written.and_then(|()| Ok(file.metadata()?.len())).map_err(DumpError::Incomplete)
}

fn write_file(heap: &inspect::StoppedHeap, file: &File, compression: Option<Compression>) -> io::Result<()> {
    let mut output = BufWriter::new(file);
    if let Some(level) = compression {
        let mut packed = GzEncoder::new(&mut output, level);
        records::write(heap, &mut packed)?;
        packed.finish()?;
    } else {
        records::write(heap, &mut output)?;
    }
    output.flush()
}

/// The line before a dump, in HotSpot's words.
pub fn announcement(path: &Path) -> String {
    format!("Dumping heap to {} ...", path.display())
}

/// Returns the line after the dump.
pub fn write_and_summarize(thread: &Thread, path: &Path, options: Options) -> String {
    let start = Instant::now();
    match write(thread, path, options) {
        Ok(bytes) => format!("Heap dump file created [{bytes} bytes in {:.3} secs]", start.elapsed().as_secs_f64()),
        Err(error) => error.to_string(),
    }
}

/// Returns both lines.
pub fn write_and_report(thread: &Thread, path: &Path, options: Options) -> String {
    format!("{}\n{}\n", announcement(path), write_and_summarize(thread, path, options))
}
