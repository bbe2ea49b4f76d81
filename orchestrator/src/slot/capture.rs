//! A log that keeps the head and the tail of a stream, up to a limit, and says how much it cut.
//!
//! The head goes to the file as it arrives, so a running test can be followed. The tail waits in memory for the end.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::error::{IoContext, Result};
use crate::secrets::{Mask, MaskedStream};
use crate::store::Span;

/// However high the limit is set, a slot stays small: the head gets the rest.
const MAX_TAIL: u64 = 4 << 20;

pub struct Log {
    path: PathBuf,
    file: File,
    span: Span,
    limit: u64,
    head_room: u64,
    tail: VecDeque<u8>,
    tail_size: usize,
    secrets: MaskedStream,
}

impl Log {
    pub fn append_to(path: &Path, limit: u64) -> Result<Log> {
        let file = File::options().create(true).append(true).open(path).cannot("write", path)?;
        let span = Span { offset: file.metadata().cannot("read", path)?.len(), ..Span::default() };
        let tail_size = (limit / 2).min(MAX_TAIL);
        let (tail, head_room, secrets) = (VecDeque::new(), limit - tail_size, MaskedStream::default());
        Ok(Log { path: path.to_owned(), file, span, limit, head_room, tail, tail_size: tail_size as usize, secrets })
    }

    pub fn masking(self, mask: &Mask) -> Log {
        Log { secrets: mask.stream(), ..self }
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<()> {
        let shown = self.secrets.push(bytes);
        self.keep(&shown)
    }

    fn keep(&mut self, bytes: &[u8]) -> Result<()> {
        let (head, rest) = bytes.split_at(self.head_room.min(bytes.len() as u64) as usize);
        self.head_room -= head.len() as u64;
        self.write(head)?;
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(self.tail_size);
        self.tail.drain(..excess);
        self.span.cut += excess as u64;
        Ok(())
    }

    pub fn finish(mut self) -> Result<Span> {
        let held_back = self.secrets.finish();
        self.keep(&held_back)?;
        if self.span.cut > 0 {
            let (cut, limit) = (self.span.cut, self.limit);
            self.write(format!("\n[stressctl: {cut} bytes cut here; --output-limit keeps {limit}]\n").as_bytes())?;
        }
        let tail = Vec::from(std::mem::take(&mut self.tail));
        self.write(&tail)?;
        Ok(self.span)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.span.length += bytes.len() as u64;
        self.file.write_all(bytes).cannot("write", &self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_both_ends_however_the_stream_is_split() {
        let folder = tempfile::tempdir().unwrap();
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let stream: Vec<u8> = (0..random.usize(..300)).map(|_| random.u8(..)).collect();
            let (limit, path) = (random.usize(2..200), folder.path().join(seed.to_string()));
            let mut log = Log::append_to(&path, limit as u64).unwrap();
            stream.chunks(random.usize(1..100)).for_each(|chunk| log.push(chunk).unwrap());
            let (span, kept) = (log.finish().unwrap(), std::fs::read(&path).unwrap());

            assert_eq!((span.length, span.cut), (kept.len() as u64, stream.len().saturating_sub(limit) as u64));
            if span.cut == 0 {
                assert_eq!(kept, stream);
            } else {
                assert!(
                    kept.starts_with(&stream[..limit - limit / 2])
                        && kept.ends_with(&stream[stream.len() - limit / 2..])
                );
                assert!(String::from_utf8_lossy(&kept).contains(&format!(" {} bytes cut", span.cut)));
            }
        }
    }
}
