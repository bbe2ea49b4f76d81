//! Overwrites secrets' values in what a test prints and leaves behind.
//!
//! Each byte becomes a `*`. Lengths stay as they were, so a flight recording or a heap dump can still be read.

use std::fs::{File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::LazyLock;

use indexmap::IndexMap;
use memchr::memmem;
use walkdir::WalkDir;

use super::Holder;
use crate::catalog::Test;
use crate::process::{CommandLine, shell_word};

/// A shorter value would turn up everywhere by chance, so it is sought only after its name.
const SHORTEST_VALUE: usize = 4;
const CHUNK: usize = 256 << 10;

/// Every test inherits these.
static INHERITED: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let as_text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    let variables: IndexMap<_, _> = std::env::vars_os().map(|(name, value)| (as_text(name), as_text(value))).collect();
    variables.secrets()
});

#[derive(Clone, Default)]
pub struct Mask {
    /// None is empty.
    needles: Vec<String>,
}

/// Masks a stream, wherever it is cut into chunks.
#[derive(Default)]
pub struct MaskedStream {
    mask: Mask,
    /// The end of the stream so far, where it may be the start of a secret: as it came, and as it will be shown.
    held: Vec<u8>,
    shown: Vec<u8>,
    has_masked: bool,
}

impl Mask {
    /// For the secrets that reach one process.
    pub fn of_command(command: &CommandLine) -> Mask {
        Mask::of(&command.secrets())
    }

    /// For the secrets that reach any step of a test which runs with these VM flags.
    pub fn of_test(test: &Test, flags: &[String]) -> Mask {
        let mut mask =
            Mask::of(&[test.steps.iter().flat_map(Holder::secrets).collect(), flags.to_vec().secrets()].concat());
        // Scripts get the flags in a shell's quotes, which may break a value up.
        for flag in flags {
            let quoted = shell_word(flag);
            if vec![flag.clone()].secrets().iter().any(|(_, value)| !quoted.contains(value)) {
                mask.needles.push(quoted);
            }
        }
        mask
    }

    fn of(secrets: &[(String, String)]) -> Mask {
        let mut needles = Vec::new();
        for (name, value) in secrets.iter().chain(&*INHERITED) {
            if value.len() < SHORTEST_VALUE {
                needles.push(format!("{name}={value}"));
                continue;
            }
            // In a URL or an agent's options, more may follow the secret itself.
            let first_part = value.split(['&', ',', ';']).next().filter(|part| part.len() >= SHORTEST_VALUE);
            needles.extend([value.clone()].into_iter().chain(first_part.map(str::to_owned)));
        }
        needles.sort();
        needles.dedup();
        Mask { needles }
    }

    pub fn is_empty(&self) -> bool {
        self.needles.is_empty()
    }

    pub fn stream(&self) -> MaskedStream {
        MaskedStream { mask: self.clone(), ..MaskedStream::default() }
    }

    pub fn apply(&self, text: &mut String) {
        if self.is_empty() {
            return;
        }
        let mut masked = text.clone().into_bytes();
        if self.overwrite(text.as_bytes(), &mut masked) {
            *text = String::from_utf8_lossy(&masked).into_owned();
        }
    }

    /// Masks every regular file under `folder`. One that cannot be masked is removed.
    pub fn apply_to_files(&self, folder: &Path) -> io::Result<()> {
        // A folder that is closed to us is closed to whoever copies the run for us, too.
        for entry in WalkDir::new(folder).follow_root_links(false).into_iter().flatten() {
            let path = entry.path();
            if entry.file_type().is_file() && self.apply_to_file(path).is_err() {
                if let Some(parent) = path.parent() {
                    std::fs::set_permissions(parent, Permissions::from_mode(0o700))?;
                }
                self.apply_to_file(path).or_else(|_| std::fs::remove_file(path))?;
            }
        }
        Ok(())
    }

    /// The file is replaced, not changed: it may be a hard link to one of the user's own.
    fn apply_to_file(&self, path: &Path) -> io::Result<()> {
        if !self.copy(path, &mut io::sink())? {
            return Ok(());
        }
        let mut draft = tempfile::NamedTempFile::new_in(path.with_file_name("."))?;
        self.copy(path, &mut draft)?;
        draft.as_file().set_permissions(path.metadata()?.permissions())?;
        Ok(draft.persist(path).map(drop)?)
    }

    /// Says whether the file holds a secret.
    fn copy(&self, path: &Path, out: &mut impl Write) -> io::Result<bool> {
        let (mut file, mut stream, mut chunk) = (File::open(path)?, self.stream(), Vec::new());
        while (&mut file).take(CHUNK as u64).read_to_end(&mut chunk)? > 0 {
            out.write_all(&stream.push(&chunk))?;
            chunk.clear();
        }
        out.write_all(&stream.finish())?;
        Ok(stream.has_masked)
    }

    /// Seeks in `original` and overwrites in its copy, so that secrets which overlap are all found.
    fn overwrite(&self, original: &[u8], copy: &mut [u8]) -> bool {
        let mut has_found = false;
        for needle in &self.needles {
            let (finder, mut from) = (memmem::Finder::new(needle), 0);
            while let Some(at) = finder.find(&original[from..]) {
                copy[from + at..][..needle.len()].fill(b'*');
                (from, has_found) = (from + at + 1, true);
            }
        }
        has_found
    }

    /// The length of the longest end of `bytes` that a secret begins with.
    fn open_end(&self, bytes: &[u8]) -> usize {
        let of = |needle: &[u8]| (1..needle.len()).rev().find(|&length| bytes.ends_with(&needle[..length]));
        self.needles.iter().filter_map(|needle| of(needle.as_bytes())).max().unwrap_or(0)
    }
}

impl MaskedStream {
    /// What can be shown now.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.held.extend_from_slice(bytes);
        self.shown.extend_from_slice(bytes);
        self.has_masked |= self.mask.overwrite(&self.held, &mut self.shown);
        let settled = self.held.len() - self.mask.open_end(&self.held);
        self.held.drain(..settled);
        let rest = self.shown.split_off(settled);
        std::mem::replace(&mut self.shown, rest)
    }

    /// What was held back.
    pub fn finish(&mut self) -> Vec<u8> {
        self.held.clear();
        std::mem::take(&mut self.shown)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_loses_its_secrets_and_nothing_else_however_it_is_cut() {
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut text = |lengths: std::ops::Range<usize>| {
                String::from_iter((0..random.usize(lengths)).map(|_| random.char('a'..='c')))
            };
            let (mask, original) = (Mask { needles: vec![text(2..5), text(2..7)] }, text(0..80));
            let is_covered = |at: usize| {
                let covers =
                    |needle: &String, start: usize| original[start..].starts_with(needle) && at < start + needle.len();
                mask.needles.iter().any(|needle| (0..=at).any(|start| covers(needle, start)))
            };
            let expected = original.bytes().enumerate().map(|(at, byte)| if is_covered(at) { b'*' } else { byte });

            let mut stream = mask.stream();
            let mut shown: Vec<u8> =
                original.as_bytes().chunks(random.usize(1..9)).flat_map(|it| stream.push(it)).collect();
            shown.extend(stream.finish());
            assert_eq!(shown, Vec::from_iter(expected), "seed {seed}");
        }
    }
}
