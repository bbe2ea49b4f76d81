//! The contents of inputs at one moment.
//!
//! Each input has a *digest* of its contents, and a *stamp* of its files' inodes and change times. Two surveys with equal
//! stamps prove that nothing was written in between, not even an edit that was undone.

use std::collections::{HashMap, HashSet};
use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::{Input, Inputs, Scope};
use crate::build::{Cache, Key};
use crate::files::is_searched;
use crate::units::now_ms;

const CODE: [&str; 5] = ["java", "jasm", "jcod", "class", "jar"];

/// The cache remembers the digest of a larger input under its stamp, so a JDK or a suite is read once.
const READ_EACH_TIME: u64 = 1 << 20;

/// A larger input, such as a checkout with its build folder, is known by its stamp alone.
const MOST_READ: u64 = 2 << 30;

/// A file system's clock may be so coarse that a later write leaves a young file's stamp as it was.
const CLOCK_TICK_MS: u64 = 2000;

pub struct Survey {
    states: HashMap<Input, State>,
    /// The cache may lie among a test's files, and is none of them.
    cache: PathBuf,
}

struct State {
    digest: io::Result<blake3::Hash>,
    stamp: blake3::Hash,
    last_change_ms: u64,
}

/// The regular files of an input, in a fixed order.
struct Listing<'a> {
    root: &'a Path,
    files: Vec<(PathBuf, Metadata)>,
}

impl Survey {
    pub fn take<'a>(lists: impl IntoIterator<Item = &'a Inputs>, cache: &Cache) -> Survey {
        let inputs: HashSet<&Input> = lists.into_iter().flat_map(Inputs::iter).collect();
        let root = cache.real_root();
        let states = inputs.into_par_iter().map(|input| (input.clone(), Listing::of(input, &root).state(cache)));
        Survey { states: states.collect(), cache: root }
    }

    /// Stands for the contents of `inputs`, wherever they lie. That one is missing or unreadable is a content too.
    pub fn digest(&self, inputs: &Inputs) -> blake3::Hash {
        let mut key = Key::default();
        for input in inputs.iter() {
            match &self.states[input].digest {
                Ok(digest) => key.add(digest.as_bytes()),
                Err(error) => key.add(error.kind().to_string()),
            };
        }
        key.digest()
    }

    /// The first of `inputs` that `is_required` and that could not be read.
    pub fn unreadable<'a>(
        &'a self,
        inputs: &'a Inputs,
        is_required: impl Fn(&Path) -> bool,
    ) -> Option<(&'a Path, &'a io::Error)> {
        let required = inputs.iter().filter(|input| is_required(&input.path));
        required.filter_map(|input| Some((&*input.path, self.states[input].digest.as_ref().err()?))).next()
    }

    pub fn last_change_ms(&self, inputs: &Inputs) -> u64 {
        inputs.iter().map(|input| self.states[input].last_change_ms).max().unwrap_or(0)
    }

    /// Those of the inputs that have been written to since this survey.
    pub fn touched<'a>(&self, lists: impl IntoIterator<Item = &'a Inputs>) -> HashSet<&'a Input> {
        let inputs: HashSet<&Input> = lists.into_iter().flat_map(Inputs::iter).collect();
        let is_touched = |input: &&Input| Listing::of(input, &self.cache).stamp() != self.states[*input].stamp;
        inputs.into_par_iter().filter(is_touched).collect()
    }
}

impl<'a> Listing<'a> {
    fn of(Input { path, scope }: &'a Input, cache: &Path) -> Listing<'a> {
        let is_entered = |entry: &DirEntry| {
            let is_cache =
                || entry.file_name() == cache.file_name().unwrap_or_default() && is_same(entry.path(), cache);
            !entry.file_type().is_dir() || is_searched(entry) && !is_cache()
        };
        let counts = |entry: &DirEntry| {
            let is_code = entry.path().extension().is_some_and(|end| CODE.iter().any(|code| end == *code));
            entry.file_type().is_file() && (entry.depth() == 0 || *scope == Scope::Everything || is_code)
        };
        let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_entered);
        let files =
            entries.flatten().filter(counts).filter_map(|it| Some((it.path().to_owned(), it.path().metadata().ok()?)));
        Listing { root: path, files: files.collect() }
    }

    fn state(&self, cache: &Cache) -> State {
        let change_ms = |file: &Metadata| (file.ctime() * 1000 + file.ctime_nsec() / 1_000_000) as u64;
        let last_change_ms = self.files.iter().map(|(_, file)| change_ms(file)).max().unwrap_or(0);
        let (stamp, bytes) = (self.stamp(), self.files.iter().map(|(_, file)| file.len()).sum::<u64>());
        let digest = if bytes > MOST_READ {
            Ok(stamp)
        } else if bytes <= READ_EACH_TIME || now_ms() < last_change_ms + CLOCK_TICK_MS {
            self.read()
        } else {
            cache.remembered_digest(&stamp, || self.read())
        };
        State { digest, stamp, last_change_ms }
    }

    fn stamp(&self) -> blake3::Hash {
        let mut key = Key::default();
        for (path, file) in &self.files {
            let facts = [file.dev(), file.ino(), file.len(), file.ctime() as u64, file.ctime_nsec() as u64];
            key.add(self.name_of(path)).add(facts.map(u64::to_le_bytes).as_flattened());
        }
        key.digest()
    }

    /// One file that cannot be read must not hide changes to the others.
    fn read(&self) -> io::Result<blake3::Hash> {
        let is_folder = self.root.metadata()?.is_dir();
        let digest_of = |path: &Path| Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize());
        let digests: Vec<io::Result<_>> = self.files.par_iter().map(|(path, _)| digest_of(path)).collect();
        let mut key = Key::default();
        for ((path, file), digest) in self.files.iter().zip(digests) {
            let is_executable = file.mode() & 0o100 != 0;
            key.add(self.name_of(path)).add([u8::from(is_executable)]);
            match digest {
                Ok(digest) => key.add(digest.as_bytes()),
                Err(error) if is_folder => key.add(error.kind().to_string()),
                Err(error) => return Err(error),
            };
        }
        Ok(key.digest())
    }

    fn name_of<'p>(&self, file: &'p Path) -> &'p [u8] {
        let name =
            if file == self.root { file.file_name() } else { file.strip_prefix(self.root).ok().map(Path::as_os_str) };
        name.unwrap_or(file.as_os_str()).as_encoded_bytes()
    }
}

fn is_same(path: &Path, real: &Path) -> bool {
    path.canonicalize().is_ok_and(|path| path == real)
}
