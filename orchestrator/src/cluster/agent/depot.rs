//! An agent's copies of bundles. They lie unpacked in the build cache under their hashes, so each is fetched once.

use std::collections::HashMap;
use std::io::{BufReader, ErrorKind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use crate::build::{Cache, Key};
use crate::cluster::bundle;
use crate::cluster::channel::{Channel, Checked};
use crate::error::{IoContext, Result};

pub struct Depot {
    cache: Cache,
    /// By hash. Jobs that need one bundle wait for one download.
    downloads: Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>,
}

impl Depot {
    pub fn open() -> Result<Depot> {
        Ok(Depot { cache: Cache::open()?, downloads: Mutex::default() })
    }

    pub async fn folder(&self, channel: &Channel, hash: &str) -> Result<Checked<PathBuf>> {
        let entry = self.cache.entry(Key::default().add("bundle").add(hash));
        if entry.is_dir() {
            return Ok(Ok(entry));
        }
        let download = {
            let mut downloads = self.downloads.lock().expect("no holder panics");
            downloads.retain(|_, download| Arc::strong_count(download) > 1);
            downloads.entry(hash.to_owned()).or_default().clone()
        };
        let _turn = download.lock().await;
        if entry.is_dir() {
            return Ok(Ok(entry));
        }
        let file = match channel.fetch(hash).await? {
            Ok(file) => BufReader::new(file),
            Err(refusal) => return Ok(Err(refusal)),
        };
        let draft = self.cache.draft()?;
        let unpacked = tokio::task::spawn_blocking(|| bundle::unpack(file, draft.path()).map(|()| draft)).await;
        match unpacked.cannot_do("unpack a bundle")? {
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                Ok(Err(format!("the bundle {hash} was refused: {error}")))
            }
            draft => self.cache.publish(draft.cannot("write", &entry)?, &entry).map(|()| Ok(entry)),
        }
    }
}
