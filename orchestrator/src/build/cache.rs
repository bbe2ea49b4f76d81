//! The content-addressed cache of compiled classes, which concurrent runs share.
//!
//! An entry is made in a temporary folder, sealed and renamed into place. One that no longer matches its seal is made
//! again. Its time of modification says when it was last wanted, to within a day.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use include_dir::Dir;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::{BuildError, seal};
use crate::error::{IoContext, Result};
use crate::files::{is_searched, remove_tree, replace_file};

pub const VARIABLE: &str = "STRESSCTL_CACHE";

/// It is a part of every entry's name. Raise it when the same inputs come to give other contents.
const FORMAT: &str = "2";

const NAME_LENGTH: usize = 32;
const DRAFT_PREFIX: &str = ".draft-";
const DIGESTS: &str = ".digests";
const LAST_TRIM: &str = ".trimmed";
const DAY: Duration = Duration::from_hours(24);
const KEPT_UNUSED: Duration = Duration::from_hours(30 * 24);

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
        let root = root.ok_or(BuildError::NoCacheFolder)?;
        std::path::absolute(&root).cannot("find", &root)
    }

    pub fn open() -> Result<Cache> {
        let root = Cache::location()?;
        std::fs::create_dir_all(&root).cannot("create the build cache", &root)?;
        Ok(Cache { root })
    }

    pub fn entry(&self, key: &Key) -> PathBuf {
        let entry = self.root.join(&key.clone().add(FORMAT).0.finalize().to_hex()[..NAME_LENGTH]);
        if age(&entry).is_some_and(|age| age > DAY) {
            // Another user's entry cannot be touched, and serves all the same.
            let _ = File::open(&entry).and_then(|folder| folder.set_modified(SystemTime::now()));
        }
        entry
    }

    /// Whether the entry is there and intact. A damaged one is removed.
    pub fn holds(&self, entry: &Path) -> bool {
        // One that another run publishes just now is not damaged.
        if !entry.exists() {
            return false;
        }
        let is_intact = seal::is_intact(entry);
        if !is_intact {
            self.discard(entry);
        }
        is_intact
    }

    /// An entry that is half removed must not be found.
    fn discard(&self, entry: &Path) {
        let doomed = self.root.join(format!("{DRAFT_PREFIX}{:x}", fastrand::u64(..)));
        let _ = std::fs::rename(entry, &doomed).and_then(|()| remove_tree(&doomed));
    }

    pub fn real_root(&self) -> PathBuf {
        self.root.canonicalize().unwrap_or_else(|_| self.root.clone())
    }

    /// The digest of the files that have this stamp, from `read` the first time.
    pub fn remembered_digest(
        &self,
        stamp: &blake3::Hash,
        read: impl FnOnce() -> std::io::Result<blake3::Hash>,
    ) -> std::io::Result<blake3::Hash> {
        let folder = self.root.join(DIGESTS);
        let file = folder.join(&stamp.to_hex()[..NAME_LENGTH]);
        if let Some(digest) = std::fs::read(&file).ok().and_then(|text| blake3::Hash::from_hex(text).ok()) {
            return Ok(digest);
        }
        let digest = read()?;
        // It only saves time.
        let _ = std::fs::create_dir_all(folder).map(|()| replace_file(&file, |out| write!(out, "{digest}")));
        Ok(digest)
    }

    pub fn draft(&self) -> Result<TempDir> {
        let stamp = self.root.join(LAST_TRIM);
        if age(&stamp).is_none_or(|age| age > DAY) && File::create(stamp).is_ok() {
            self.trim();
        }
        let draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(&self.root);
        draft.cannot("write to the build cache", &self.root)
    }

    /// Removes what has not been wanted for long. The folder may hold the user's files too, and they stay.
    fn trim(&self) {
        for found in self.root.read_dir().into_iter().flatten().flatten() {
            let name = found.file_name().to_string_lossy().into_owned();
            let is_entry = name.len() == NAME_LENGTH && name.bytes().all(|byte| byte.is_ascii_hexdigit());
            if (is_entry || name.starts_with(DRAFT_PREFIX)) && age(&found.path()).is_some_and(|age| age > KEPT_UNUSED) {
                self.discard(&found.path());
            }
        }
        for digest in self.root.join(DIGESTS).read_dir().into_iter().flatten().flatten().map(|found| found.path()) {
            if age(&digest).is_some_and(|age| age > KEPT_UNUSED) {
                let _ = std::fs::remove_file(digest);
            }
        }
    }

    /// If another run has made the same entry meanwhile, that one is as good.
    pub fn publish(&self, draft: impl AsRef<Path>, entry: &Path) -> Result<()> {
        match seal::affix(draft.as_ref()).and_then(|()| std::fs::rename(&draft, entry)) {
            Err(error) if !seal::is_intact(entry) => Err(error).cannot("write", entry),
            _ => Ok(()),
        }
    }

    /// A folder that holds the embedded files.
    pub fn unpack(&self, embedded: &Dir) -> Result<PathBuf> {
        let entry = self.entry(Key::default().add_embedded(embedded));
        if !self.holds(&entry) {
            let draft = self.draft()?;
            std::fs::create_dir_all(draft.path().join(embedded.path()))
                .and_then(|()| embedded.extract(&draft))
                .cannot("write", draft.path())?;
            self.publish(draft, &entry)?;
        }
        Ok(entry.join(embedded.path()))
    }
}

fn age(path: &Path) -> Option<Duration> {
    path.metadata().ok()?.modified().ok()?.elapsed().ok()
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

    pub fn digest(&self) -> blake3::Hash {
        self.0.finalize()
    }

    pub(super) fn add_embedded(&mut self, folder: &Dir) -> &mut Self {
        for file in folder.files() {
            self.add(file.path().as_os_str().as_encoded_bytes()).add(file.contents());
        }
        folder.dirs().fold(self, Key::add_embedded)
    }
}

/// In a fixed order.
pub fn files_under(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let entries =
        WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_searched).flatten();
    let files = entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
    files.filter(|file| file.extension().is_some_and(|end| extensions.iter().any(|wanted| end == *wanted))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_write_removes_only_what_nobody_has_wanted() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache { root: root.path().to_owned() };
        let entry = |name: &str| cache.entry(Key::default().add(name));
        let folders =
            [entry("wanted"), root.path().join("the user's"), entry("forgotten"), cache.draft().unwrap().keep()];
        let make_old = |path: &Path| File::open(path)?.set_modified(SystemTime::now() - KEPT_UNUSED - DAY);
        for folder in &folders {
            std::fs::create_dir_all(folder.join("content")).and_then(|()| make_old(folder)).unwrap();
        }
        entry("wanted");
        cache.draft().unwrap();
        assert!(folders.iter().all(|folder| folder.exists()), "it was trimmed twice in a day");
        make_old(&root.path().join(LAST_TRIM)).unwrap();
        cache.draft().unwrap();
        assert_eq!(folders.map(|folder| folder.exists()), [true, true, false, false]);
        assert_eq!(root.path().read_dir().unwrap().count(), 3);
    }
}
