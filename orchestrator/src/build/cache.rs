//! The content-addressed cache of compiled classes, which concurrent runs share.
//!
//! An entry is made in a temporary folder and renamed into place, so one that exists is whole, and it never changes.

use std::path::{Path, PathBuf};

use include_dir::Dir;
use rayon::prelude::*;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::error::{Error, IoContext, Result};
use crate::store::JOURNAL_FILE;

pub const VARIABLE: &str = "STRESSCTL_CACHE";

pub struct Cache {
    root: PathBuf,
}

/// Accumulates everything that an entry depends on.
#[derive(Clone, Default)]
pub struct Key(blake3::Hasher);

impl Cache {
    pub fn location() -> Result<PathBuf> {
        let chosen = std::env::var_os(VARIABLE).filter(|value| !value.is_empty()).map(PathBuf::from);
        let root = chosen.or_else(|| Some(dirs::cache_dir()?.join("stressctl")));
        let root =
            root.ok_or_else(|| Error::Usage(format!("there is no home folder for the build cache; set {VARIABLE}")))?;
        std::path::absolute(&root).cannot("find", &root)
    }

    pub fn open() -> Result<Cache> {
        let root = Cache::location()?;
        std::fs::create_dir_all(&root).cannot("create the build cache", &root)?;
        Ok(Cache { root })
    }

    pub fn entry(&self, key: &Key) -> PathBuf {
        self.root.join(&key.0.finalize().to_hex()[..32])
    }

    pub fn draft(&self) -> Result<TempDir> {
        tempfile::Builder::new().prefix(".draft-").tempdir_in(&self.root).cannot("write to the build cache", &self.root)
    }

    /// If another run has made the same entry meanwhile, that one is as good.
    pub fn publish(&self, draft: TempDir, entry: &Path) -> Result<()> {
        match std::fs::rename(&draft, entry) {
            Err(error) if !entry.is_dir() => Err(error).cannot("write", entry),
            _ => Ok(()),
        }
    }

    /// A folder that holds the embedded files.
    pub fn unpack(&self, embedded: &Dir) -> Result<PathBuf> {
        let entry = self.entry(Key::default().add_embedded(embedded));
        if !entry.is_dir() {
            let draft = self.draft()?;
            std::fs::create_dir_all(draft.path().join(embedded.path()))
                .and_then(|()| embedded.extract(&draft))
                .cannot("write", draft.path())?;
            self.publish(draft, &entry)?;
        }
        Ok(entry.join(embedded.path()))
    }
}

impl Key {
    pub fn add(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.0.update(&bytes.as_ref().len().to_le_bytes()).update(bytes.as_ref());
        self
    }

    /// A well-mixed number that stands for all that was added.
    pub fn number(&self) -> u64 {
        u64::from_le_bytes(*self.0.finalize().as_bytes().first_chunk().expect("a digest has 32 bytes"))
    }

    fn add_embedded(&mut self, folder: &Dir) -> &mut Self {
        for file in folder.files() {
            self.add(file.path().as_os_str().as_encoded_bytes()).add(file.contents());
        }
        folder.dirs().fold(self, Key::add_embedded)
    }
}

/// The digest of what the compiler could read at `path`: a file, or the sources and classes under a folder. Where that
/// lies does not count, so checkouts share entries.
pub fn digest(path: &Path) -> std::io::Result<blake3::Hash> {
    let files = if path.is_dir() { files_under(path, &["java", "class"]) } else { vec![path.to_owned()] };
    let digest_of = |file: &PathBuf| Ok(blake3::Hasher::new().update_reader(std::fs::File::open(file)?)?.finalize());
    let digests: Vec<blake3::Hash> = files.par_iter().map(digest_of).collect::<std::io::Result<_>>()?;
    let mut key = Key::default();
    for (file, digest) in files.iter().zip(digests) {
        let name = if file == path { file.file_name().map(Path::new) } else { file.strip_prefix(path).ok() };
        key.add(name.unwrap_or(file).as_os_str().as_encoded_bytes()).add(digest.as_bytes());
    }
    Ok(key.0.finalize())
}

/// In a fixed order. A hidden folder cannot be a package, and a run folder is not meant as one.
pub fn files_under(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let is_package = |entry: &walkdir::DirEntry| {
        let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0 || !entry.file_type().is_dir() || !(hidden || entry.path().join(JOURNAL_FILE).exists())
    };
    let entries =
        WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_package).flatten();
    let files = entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
    files.filter(|file| file.extension().is_some_and(|end| extensions.iter().any(|wanted| end == *wanted))).collect()
}
