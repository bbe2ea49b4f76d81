//! An agent's copies of bundles, unpacked in the build cache.
//!
//! A test has its agent's rights, so no permission keeps it from writing to a copy. Instead a copy is *sealed*: its
//! contents are checked against the bundle's hash when this process first takes it, and the times and sizes of its
//! files before and after each attempt. A copy whose seal is broken is never lent again.

use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::io::{self, BufReader, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use stressctl_cluster::{Channel, bundle};
use tokio::task::spawn_blocking;
use walkdir::WalkDir;

use crate::build::{Cache, Key};
use crate::error::{IoContext, Result};
use crate::files::remove_tree;
use crate::fleet::error::{Checked, Obstacle};
use crate::fleet::wire::{Bundled, Notice, Supply};

/// The kernel dates a change by a clock that may lag this much. A write any sooner might not break a new seal.
const TIMESTAMP_STEP: Duration = Duration::from_millis(11);

const SUPPLY_POLL: Duration = Duration::from_millis(250);

/// The copy that attempts share. Those that need one bundle wait for one download.
type Shelf = Arc<tokio::sync::Mutex<Option<Arc<Unpacked>>>>;

pub struct Depot {
    cache: Cache,
    /// By hash.
    shelves: Mutex<HashMap<String, Shelf>>,
}

struct Unpacked {
    folder: PathBuf,
    seal: blake3::Hash,
    /// How many loans of it have begun, and how many of those have not ended.
    loans: AtomicU64,
    open_loans: AtomicU64,
    /// Keeps other agents that use this cache, and our own next copy, out of the folder.
    _lock: File,
}

/// One attempt's use of a copy.
pub struct Loan {
    copy: Arc<Unpacked>,
    number: u64,
    began_alone: bool,
}

impl Depot {
    pub fn open() -> Result<Depot> {
        Ok(Depot { cache: Cache::open()?, shelves: Mutex::default() })
    }

    /// A copy that is whole now, and that other attempts may have too.
    pub async fn lend(&self, channel: &Channel, bundle: &Bundled) -> Result<Checked<Loan>> {
        let shelf = self.shelves.lock().expect("no holder panics").entry(bundle.hash.clone()).or_default().clone();
        let mut shelved = shelf.lock().await;
        if let Some(copy) = shelved.clone()
            && copy.is_intact().await
        {
            return Ok(Ok(Loan::of(copy)));
        }
        *shelved = None;
        Ok(self.unpack(channel, bundle).await?.map(|copy| Loan::of(shelved.insert(copy).clone())))
    }

    pub async fn lend_alone(&self, channel: &Channel, bundle: &Bundled) -> Result<Checked<Loan>> {
        Ok(self.unpack(channel, bundle).await?.map(Loan::of))
    }

    /// Lets go of the copies that no attempt has. They stay in the cache, and are checked in full before their next use.
    pub fn release_idle(&self) {
        let is_in_use = |shelf: &Shelf| match shelf.try_lock() {
            Ok(copy) => copy.as_ref().is_some_and(|copy| Arc::strong_count(copy) > 1),
            Err(_) => true,
        };
        self.shelves.lock().expect("no holder panics").retain(|_, shelf| is_in_use(shelf));
    }

    async fn unpack(&self, channel: &Channel, bundle: &Bundled) -> Result<Checked<Arc<Unpacked>>> {
        let hash = &bundle.hash;
        let (entry, lock) = self.claim_entry(hash)?;
        let folder = entry.canonicalize().cannot("find", &entry)?.join("files");
        let found = in_background(&folder, bundle::hash_of_unpacked).await;
        if !found.is_ok_and(|found| found.to_hex().as_str() == hash) {
            let file = match obtain(channel, bundle).await? {
                Ok(file) => BufReader::new(file),
                Err(refusal) => return Ok(Err(refusal)),
            };
            let draft = self.cache.draft()?;
            let replace = move |folder: &Path| {
                remove_tree(folder)?;
                bundle::unpack(file, draft.path())?;
                std::fs::rename(&draft, folder)
            };
            match in_background(&folder, replace).await {
                Err(error) if error.kind() == ErrorKind::InvalidData => {
                    return Ok(Err(Obstacle::BadBundle { hash: hash.clone(), cause: error }));
                }
                unpacked => unpacked.cannot("write", &folder)?,
            }
            tokio::time::sleep(TIMESTAMP_STEP).await;
        }
        let seal = in_background(&folder, seal_of).await.cannot("read", &folder)?;
        Ok(Ok(Arc::new(Unpacked { folder, seal, loans: 0.into(), open_loans: 0.into(), _lock: lock })))
    }

    /// The first of a bundle's entries in the cache that nobody holds.
    fn claim_entry(&self, hash: &str) -> Result<(PathBuf, File)> {
        let mut number = 0_u64;
        loop {
            let entry = self.cache.entry(Key::default().add("bundle").add(hash).add(number.to_le_bytes()));
            let lock = std::fs::create_dir_all(&entry).and_then(|()| File::create(entry.join("lock")));
            let lock = lock.cannot("write", &entry)?;
            match lock.try_lock() {
                Ok(()) => return Ok((entry, lock)),
                Err(TryLockError::WouldBlock) => number += 1,
                Err(TryLockError::Error(error)) => return Err(error).cannot("lock", &entry),
            }
        }
    }
}

impl Unpacked {
    async fn is_intact(&self) -> bool {
        in_background(&self.folder, seal_of).await.is_ok_and(|seal| seal == self.seal)
    }
}

impl Loan {
    fn of(copy: Arc<Unpacked>) -> Loan {
        let number = copy.loans.fetch_add(1, Ordering::Relaxed) + 1;
        let began_alone = copy.open_loans.fetch_add(1, Ordering::Relaxed) == 0;
        Loan { copy, number, began_alone }
    }

    pub fn folder(&self) -> &Path {
        &self.copy.folder
    }

    /// Whether the attempt may have seen what another wrote. What it wrote by itself is its own affair.
    pub async fn is_tainted(&self) -> bool {
        let had_company = !self.began_alone || self.copy.loans.load(Ordering::Relaxed) != self.number;
        had_company && !self.copy.is_intact().await
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.copy.open_loans.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Fetches a bundle. It first asks the submitter for a build that the server lacks.
async fn obtain(channel: &Channel, Bundled { hash, is_build, .. }: &Bundled) -> Result<Checked<File>> {
    while *is_build && !channel.holds(hash).await? {
        match channel.ask_submitter("ask the submitter for a build", &Notice::Wanted(hash.clone())).await? {
            Supply::Coming => tokio::time::sleep(SUPPLY_POLL).await,
            Supply::Stored => break,
            Supply::Refused(reason) => return Ok(Err(Obstacle::NotSupplied(reason))),
        }
    }
    Ok(channel.fetch(hash).await?.map_err(Obstacle::from))
}

/// No program can set a file's `ctime`, so this changes even if a test puts a file back as it was.
fn seal_of(folder: &Path) -> io::Result<blake3::Hash> {
    let mut seal = blake3::Hasher::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        let file = entry.path().symlink_metadata()?;
        seal.update(entry.path().as_os_str().as_encoded_bytes());
        for fact in [file.ino(), file.len(), file.ctime() as u64, file.ctime_nsec() as u64] {
            seal.update(&fact.to_le_bytes());
        }
    }
    Ok(seal.finalize())
}

async fn in_background<T: Send + 'static>(
    folder: &Path,
    work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    let folder = folder.to_owned();
    spawn_blocking(move || work(&folder)).await?
}
