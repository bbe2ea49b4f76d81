//! Puts a journal on the disk about once a second, since a test may crash its host.
//!
//! A sync can take long on a busy disk, so it has a thread of its own and the dispatcher never waits for it.

use std::fs::File;
use std::io;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

const INTERVAL: Duration = Duration::from_secs(1);

/// Its thread ends when it is dropped.
pub struct Syncer {
    requests: SyncSender<()>,
    failures: Receiver<io::Error>,
}

impl Syncer {
    /// `folder` is the one that holds `file`.
    pub fn start(file: File, folder: File) -> io::Result<Syncer> {
        // One waiting request stands for all the writes since the last sync.
        let (requests, waiting) = mpsc::sync_channel(1);
        let (report, failures) = mpsc::channel();
        std::thread::Builder::new().name("journal-sync".into()).spawn(move || {
            // This keeps a new file's name. Not every file system can sync a folder.
            let _ = folder.sync_all();
            for () in waiting {
                if let Err(error) = file.sync_data() {
                    let _ = report.send(error);
                }
                std::thread::sleep(INTERVAL);
            }
        })?;
        Ok(Syncer { requests, failures })
    }

    /// Has all that is written so far synced soon. It fails if an earlier sync did, which the kernel tells only once.
    pub fn request(&self) -> io::Result<()> {
        let _ = self.requests.try_send(());
        self.failures.try_recv().map_or(Ok(()), Err)
    }
}
