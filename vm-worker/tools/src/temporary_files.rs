//! The files in `/tmp` by which tools find this process. None outlives it, unless it is killed.

use std::io;
use std::path::Path;
use std::path::PathBuf;

use parking_lot::Mutex;

/// Tools look here whatever `java.io.tmpdir` says.
pub const FOLDER: &str = "/tmp";

/// `None` once the process is ending.
static CREATED: Mutex<Option<Vec<PathBuf>>> = Mutex::new(Some(Vec::new()));

/// Runs `make`, which puts a file at `path`, unless the process is ending. The end waits for it.
pub fn create<R>(path: &Path, make: impl FnOnce() -> io::Result<R>) -> io::Result<R> {
    let mut created = CREATED.lock();
    let paths = created.as_mut().ok_or_else(|| io::Error::other("the process is ending"))?;
    let made = make()?;
    paths.push(path.to_owned());
    Ok(made)
}

pub fn remove_all() {
    for path in CREATED.lock().take().into_iter().flatten() {
        // Somebody else may have cleaned up.
        _ = std::fs::remove_file(path);
    }
}
